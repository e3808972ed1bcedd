"""Commands at the terminal: one from the command line, or many in a chat."""

import os
import re
import sys
from collections.abc import Iterable

from adapters.console.screen import Screen, ask
from bot.process import Bot
from skills import lines
from skills.chat import Caller
from skills.declare import COMMANDS
from skills.errors import Refusal
from skills.replies import Button, Reply, cmd

_PRESS = re.compile(r"(?P<label>[^\d/!]+?)(?P<numbers>(?:[\s,]+\d{1,9}\b)*)(?:(?<=\d)\s+(?P<text>.+))?")
# These are commands too, which count memories. Beside a numbered list they must count its items.
_DECISIONS = ("approve", "reject", "edit", "keep", "undo", "remove")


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
            reply = await self.bot.worker.finish(space_id or 0, reply.task, self.screen)
        # There may be no running bot to carry what changed to an agent's files.
        await self.bot.worker.drain(["sync"])
        return reply

    async def press(self, button: Button, text: str | None = None) -> Reply:
        reply = await self.bot.host.press(self.caller, button.token, {"text": text} if text else None)
        if reply.form:
            values = {}
            for each in reply.form.inputs:
                hint = f" ({', '.join(each.choices)})" * bool(each.choices) + f" [{each.value}]" * bool(each.value)
                values[each.name] = ask(f"{each.label}{hint}: ") or each.value
            reply = await self.bot.host.press(self.caller, button.token, values)
        return await self.follow(reply)

    async def settle(self, reply: Reply, *, yes: bool) -> Reply:
        """See a command through its task and its questions."""
        reply = await self.follow(reply)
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
        return reply

    def _choose(self, buttons: tuple[Button, ...]) -> Button | None:
        menu = ", ".join(f"{number} {button.label}" for number, button in enumerate(buttons, 1))
        while answer := ask(f"{menu}: ").strip():
            if answer.isdecimal() and 0 < int(answer) <= len(buttons):
                return buttons[int(answer) - 1]
            if button := _labelled(buttons, answer):
                return button
        return None

    async def chat(self) -> None:
        """Lines are commands, with or without a slash. A button is pressed by its label, and its item's number."""
        hint = (
            f"Try {cmd('import --example')}, then {cmd('review')}. {cmd('help')} lists more, and {cmd('quit')} leaves."
        )
        buttons = "To press a [button], type its label without a slash, and its item's number if it has one: approve 2"
        self.screen.show(Reply(f"{hint}\n{buttons}", f"Hearthkeep, as {self.caller.name}"), self.screen.out)
        last = Reply()
        try:
            while (line := ask("> ").strip()).lstrip("/!").lower() not in ("quit", "exit"):
                if line and (reply := await self._answer(line, last)):
                    self.screen.show(reply, self.screen.out)
                    # A question is answered at once or not at all, so that a later "yes" cannot reach it.
                    last = reply if reply.buttons or reply.items or last.question else last
        except EOFError:
            pass

    async def _answer(self, line: str, last: Reply) -> Reply | None:
        try:
            if presses := _meant(line, last):
                return [await self.press(button, text) for button, text in presses][-1]
        except Refusal as refusal:
            return Reply(str(refusal), refused=True)
        line = line.removeprefix("hearthkeep ")
        if line[:1] in "/~'\"" and all(map(os.path.isfile, lines.paths(line))):  # A file dragged into the window.
            line = f"import {line}"
        bare = lines.split_name(line, {name.split()[0] for name in COMMANDS})[0]
        reply = await self.bot.host.said(self.caller, f"/{line}" if bare else line, space=self.space)
        return reply and await self.follow(reply)


def _labelled(buttons: Iterable[Button], label: str) -> Button | None:
    return next((button for button in buttons if button.label.lower() == label.lower()), None)


def _meant(line: str, last: Reply) -> list[tuple[Button, str | None]]:
    """The buttons of the last reply that a line presses, each with the text typed for its form."""
    if button := _labelled(last.buttons, line):
        return [(button, None)]
    if last.question and line.lower() in ("y", "yes", "n", "no"):
        return [(last.buttons[0 if line[0] in "yY" else -1], None)]
    if not (match := _PRESS.fullmatch(line)) or not any(item.buttons for item in last.items):
        return []
    presses = []
    for number in list(map(int, re.findall(r"\d+", match["numbers"]))) or [1] * (len(last.items) == 1):
        buttons = last.items[number - 1].buttons if 0 < number <= len(last.items) else ()
        if (button := _labelled(buttons, match["label"])) and (button.opens_form or not match["text"]):
            presses.append((button, match["text"]))
        elif match["label"].split()[0].lower() in _DECISIONS:
            has = (
                f"Item {number} has {', '.join(each.label for each in buttons)}."
                if buttons
                else f"There is no item {number}."
            )
            raise Refusal(f"{has} Nothing was changed. To name a memory by its own number, start with a slash.")
        else:
            return []
    return presses
