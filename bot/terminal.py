"""Commands at the terminal: one from the command line, or many in a chat."""

import os
import sys
import time
from dataclasses import replace

from adapters.console.presses import labelled, presses_in
from adapters.console.screen import Screen, ask
from bot.process import Bot
from skills.core import parsing
from skills.core.chat import Caller
from skills.core.errors import Refusal
from skills.core.hooks import TERMINAL_JOBS
from skills.core.replies import Button, Reply, cmd
from skills.memory.joining import find
from skills.talk.commands import Understood
from skills.talk.understanding import is_command


class Terminal:
    def __init__(self, bot: Bot, caller: Caller, space: str | None, screen: Screen) -> None:
        self.bot = bot
        self.caller = caller
        self.space = space
        self.screen = screen

    async def follow(self, reply: Reply) -> Reply:
        """Wait for the task that a reply started, and give its report instead."""
        if reply.task is not None and not reply.refused:
            async with self.bot.app.db.read() as tx:
                space_id = await tx.queue.space_of(reply.task)
            try:
                reply = await self.bot.worker.finish(space_id or 0, reply.task, self.screen)
            finally:
                self.screen.clear()
        await self._run_waiting()
        return reply

    async def _run_waiting(self) -> None:
        """There may be no running bot to do what the command has queued."""
        for kind, reporter in TERMINAL_JOBS.items():
            began = time.time()
            if await self.bot.worker.drain([kind]):
                async with self.bot.app.db.read() as tx:
                    profile = await find(tx, self.caller.name)
                    for report in await reporter(tx, profile, began) if profile else ():
                        self.screen.tell(report)

    async def press(self, button: Button, text: str | None = None) -> Reply:
        reply = await self.bot.host.press(self.caller, button.token, {"text": text} if text else None)
        if reply.form:
            values = {}
            for each in reply.form.inputs:
                hint = f" ({', '.join(each.choices)})" if each.choices else ""
                if each.value:
                    hint += f" [{each.value}]"
                values[each.name] = ask(f"{each.label}{hint}: ", each.secret) or each.value
            reply = await self.bot.host.press(self.caller, button.token, values)
        return await self.follow(reply)

    async def settle(self, reply: Reply, *, yes: bool) -> Reply:
        """See a command through its task and its questions."""
        first, reply = reply, await self.follow(reply)
        while reply.question and reply.buttons and (yes or sys.stdin.isatty()):
            self.screen.show(reply, sys.stderr, buttons=False)
            if not (button := reply.buttons[0] if yes else self._choose(reply.buttons)):
                break
            answered, reply = reply, await self.press(button)
            if reply == answered:
                break
        if reply.question:
            self.screen.show(reply, sys.stderr, buttons=False)
            return Reply("That needs your answer. Add --yes to go on.", refused=True)
        if isinstance(first.data, Understood) and reply is not first:
            return replace(reply, data=first.data | {"result": reply.data, "message": reply.text})
        return reply

    def _choose(self, buttons: tuple[Button, ...]) -> Button | None:
        menu = ", ".join(f"{number} {button.label}" for number, button in enumerate(buttons, 1))
        while answer := ask(f"{menu}: ").strip():
            if answer.isdecimal() and 0 < int(answer) <= len(buttons):
                return buttons[int(answer) - 1]
            if button := labelled(buttons, answer):
                return button
        return None

    async def chat(self) -> None:
        """Lines are commands, with or without a slash, or plain words. A button is pressed by typing its label."""
        hint = (
            f"Try {cmd('import --example')}, then {cmd('review')}, or just say what you want. "
            f"{cmd('help')} lists more, and {cmd('quit')} leaves."
        )
        buttons = "To press a [button], type its label without a slash, and its item's number if it has one: approve 2"
        self.screen.show(Reply(f"{hint}\n{buttons}", f"Hearthkeep, as {self.caller.name}"), self.screen.out)
        last = numbered = Reply()
        try:
            while (line := ask("> ").strip()).lstrip("/!").lower() not in ("quit", "exit"):
                if line and (reply := await self._answer(line, last, numbered)):
                    self.screen.show(reply, self.screen.out)
                    # A question is answered at once or not at all, so that a later "yes" cannot reach it.
                    last = reply if reply.buttons or reply.items or last.question else last
                    # Its numbers hold until the next list. Otherwise "reject 2" would turn on memory 2 after a form.
                    if not reply.question and any(item.buttons for item in reply.items):
                        numbered = reply
        except EOFError:
            pass

    async def _answer(self, line: str, last: Reply, numbered: Reply) -> Reply | None:
        try:
            if presses := presses_in(line, last) or presses_in(line, numbered):
                return [await self.press(button, text) for button, text in presses][-1]
        except Refusal as refusal:
            return Reply(str(refusal), refused=True)
        line = line.removeprefix("hearthkeep ")
        if line[:1] in "/~'\"" and all(map(os.path.isfile, parsing.paths(line))):  # A file dragged into the window.
            line = f"import {line}"
        bare = await is_command(self.bot.app, line)
        reply = await self.bot.host.said(self.caller, f"/{line}" if bare else line, space=self.space)
        return reply and await self.follow(reply)
