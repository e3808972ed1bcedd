"""Runs every command as one person on the in-memory platforms, and collects all that comes back."""

from skills.core import outbox
from skills.core.commands import FILE
from skills.core.replies import Button, Reply
from skills.registry import commands
from tests.canary.attempts import attempts, line
from tests.canary.keeper import BAIT, readable
from tests.support.chatgpt import chat, write_export


def buttons_of(reply):
    return [*reply.buttons, *(button for item in reply.items for button in item.buttons)]


def shown(reply):
    return [reply, *(readable(path.read_bytes()) for path in reply.files if path.is_file())]


class Sweep:
    def __init__(self, member, handles):
        self.member = member
        self.handles = handles
        self.answers = []  # Each thing tried, its reply, and all that the reply shows.
        self._pressed = set()
        # It has the key of her conversation, as if the two had exported the same one.
        self._export = write_export(member.home.scratch / "theirs.zip", chat("her-chat", f"I breed {BAIT}."))

    async def type_everything(self, ways=None, presses=2, between=None):
        """Each command in that many ways, or in all. The buttons of its answer are followed `presses` deep."""
        for command in commands().values():
            for arguments in attempts(command, self.handles)[:ways]:
                typed, files = line(command, arguments), [self._export] * bool(command.marked(FILE))
                await self._note(typed, await self.member.do(typed, *files, drain=False), presses)
            await self.member.home.bot.drain()
            if between:
                await self.member.do(between, drain=False)
        for words in self.handles.words:
            await self._note(words, await self.member.say(f"What do you know about {words}?"), presses)

    async def press(self, buttons, presses=0):
        for button in buttons:
            if button.token not in self._pressed:
                self._pressed.add(button.token)
                reply = await self.member.home.bot.host.press(self.member.caller, button.token)
                await self._note(f"{button.label} ({button.command})", reply, presses)

    async def _note(self, tried, reply, presses):
        if reply:
            self.answers.append((tried, reply, shown(reply)))
            if presses:
                await self.press(buttons_of(reply)[:4], presses - 1)


async def forge(owner, command, handles):
    """Real buttons of `owner` for a command, aimed at what is hers, with arguments that nobody can type."""
    buttons = tuple(Button("Forged", command.name, each) for each in attempts(command, handles, hidden=True))
    ctx = await owner.context()
    async with ctx.write() as space_tx:
        return (await outbox.bind(ctx.app, space_tx, Reply(buttons=buttons))).buttons
