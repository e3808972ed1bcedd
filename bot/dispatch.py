"""From a caller's words or press to a command's reply, through the one error boundary."""

import asyncio
import logging
import os
from collections.abc import Coroutine, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bot import loops
from skills.core import parsing
from skills.core.app import App
from skills.core.chat import Caller, Sent, Suggestion, Upload, Usage, Verdict
from skills.core.commands import COMMANDS, FILE, LOCAL_ONLY, Command
from skills.core.context import LOCAL, Context, Visit
from skills.core.errors import Refusal, Unavailable, log_fault
from skills.core.replies import SHORTCUT, Reply, cmd
from skills.forget import chat_replies
from skills.help import suggestions
from skills.help.commands import listed
from skills.ingest import screening
from skills.memory.calling import bound
from skills.memory.joining import NOT_ADMITTED, enter, known
from skills.talk import answering, captions
from skills.text.strings import clean
from store.errors import DiskFull, StoreError, lacks_room

log = logging.getLogger(__name__)
# Said in the same words for someone else's button and for one that no longer exists.
NOT_YOURS = "That button is not yours, or it is too old."


class Notes:
    def __init__(self, app: App, platform: str) -> None:
        self._db = app.db
        self._prefix = f"{platform}:"

    async def get(self, key: str) -> Any:
        async with self._db.read() as tx:
            return await tx.notes.get(self._prefix + key)

    async def put(self, key: str, value: Any) -> None:
        async with self._db.write() as tx:
            await tx.notes.put(self._prefix + key, value)


class Dispatcher:
    """The `skills.core.chat.Host` of every platform, and of the terminal."""

    def __init__(self, app: App) -> None:
        self.app = app

    def usages(self) -> Sequence[Usage]:
        return [suggestions.marked(self.app, each) for each in listed(local=False)]

    def notebook(self, platform: str) -> Notes:
        return Notes(self.app, platform)

    async def accounts(self, platform: str) -> list[str]:
        async with self.app.db.read() as tx:
            peers = [peer for profile in await tx.profiles.all() for peer in await tx.profiles.aliases(profile.id)]
        return [peer for peer in peers if peer.startswith(f"{platform}:")]

    async def answered(self, sent: Sent, reply: Reply, at: float) -> None:
        await loops.run_logging_faults("noting an answer", lambda: chat_replies.note(self.app, sent, reply, at))

    async def outdated(self, peer: str, at: float) -> bool:
        async with self.app.db.read() as tx:
            return await chat_replies.outdated(tx, peer, at)

    async def run(
        self, caller: Caller, command: str, arguments: Mapping[str, Any], *, space: str | None = None
    ) -> Reply:
        return await _boundary(caller, self._run(caller, command, arguments, space))

    async def suggest(
        self, caller: Caller, command: str, parameter: str, typed: str, space: str | None
    ) -> Sequence[Suggestion]:
        async def find() -> Reply:
            async with self.app.db.read() as tx:
                if not await known(tx, caller):
                    return Reply()
            ctx, usage = await enter(self.app, caller, space=space), self._command(caller, command).usage(local=False)
            return Reply(data=await suggestions.suggest(ctx, usage, parameter, typed))

        return (await _boundary(caller, find())).data or ()

    async def typed(self, caller: Caller, line: str, uploads: Sequence[Upload] = ()) -> Reply:
        return await _boundary(caller, self._typed(caller, clean(line), uploads, None))

    async def said(
        self, caller: Caller, text: str, uploads: Sequence[Upload] = (), *, space: str | None = None
    ) -> Reply | None:
        async with screening.meant_for_bot(self.app, caller, uploads) as meant:
            # The words beside someone else's file are not for the bot either.
            if not meant and not (text.strip() and all(each.offered for each in uploads)):
                return None
            return await _boundary(caller, self._said(caller, clean(text).strip(), meant, space))

    async def read_reply(self, text: str) -> Verdict:
        from skills.review import card_replies  # It loads NumPy.

        return await asyncio.to_thread(card_replies.read, self.app.ports.embedder(), text)

    async def press(self, caller: Caller, token: str, values: Mapping[str, str] | None = None) -> Reply:
        return await _boundary(caller, self._press(caller, token, values or {}))

    def _command(self, caller: Caller, name: str) -> Command:
        offered = {each.name: each for each in listed(local=caller.place.platform == LOCAL)}
        if name in offered:
            return offered[name]
        raise parsing.unknown(name, offered)

    async def _run(self, caller: Caller, name: str, values: Mapping[str, Any], space: str | None) -> Reply:
        command = self._command(caller, name)
        return await self._call(caller, command, typeable(caller, command, values), space)

    async def _typed(self, caller: Caller, line: str, uploads: Sequence[Upload], space: str | None) -> Reply:
        local = caller.place.platform == LOCAL
        name, rest = parsing.split_name(line, COMMANDS)
        command = self._command(caller, name or "".join(line.lower().split()[:1]) or "help")
        if rest.strip() == "--help":
            return await self._run(caller, "help", {"command": command.name}, space)
        values = parsing.parse(command.usage(local=local), rest, local=local)
        if uploads:
            values |= {name: list(uploads) for name in command.marked(FILE)}
        return await self._run(caller, command.name, values, space)

    async def _said(self, caller: Caller, text: str, uploads: Sequence[Upload], space: str | None) -> Reply:
        if text[:1] in ("/", "!") and text[1:2].isalpha():
            return await self._typed(caller, text[1:], uploads, space)
        if uploads:
            options = await captions.import_options(self.app, caller, text)
            reply = await self._run(caller, "import", {"file": list(uploads)} | options, space)
            return replace(reply, text=captions.understood(options) + reply.text)
        ctx = await enter(self.app, caller, space=space, greets=caller.place.audience != "direct")
        return await bound(ctx, await answering.answer(ctx, text))

    async def _press(self, caller: Caller, token: str, values: Mapping[str, str]) -> Reply:
        if token.startswith(SHORTCUT):
            return await self._run(caller, token.removeprefix(SHORTCUT), {}, None)
        async with self.app.db.read() as tx:
            profile = await known(tx, caller)
            action = await tx.owned_action(token, profile.id) if profile else None
        if not action or action.command not in COMMANDS:
            return Reply(NOT_YOURS, private=False, refused=True)
        command = COMMANDS[action.command]
        arguments = typeable(caller, command, values) | action.arguments
        return await self._call(caller, command, arguments, action.space_id)

    async def _call(
        self, caller: Caller, command: Command, values: Mapping[str, Any], space: str | int | None
    ) -> Reply:
        if command.where == "terminal" and caller.place.platform != LOCAL:
            raise Refusal("Only the operator can do that, at the machine's terminal.")
        arguments = parsing.validated(command, values, local=caller.place.platform == LOCAL)
        if command.context not in (Context, Visit):
            raise Refusal(f"Leave this chat first, then run `hearthkeep {command.name}`.")
        if not command.needs_profile:
            return await command.handler(Visit(self.app, caller), arguments)
        space = getattr(arguments, "space", None) or space
        ctx = await enter(self.app, caller, space=space, creates=command.creates, greets=command.name != "join")
        return await bound(ctx, await command.handler(ctx, arguments))


def typeable(caller: Caller, command: Command, values: Mapping[str, Any]) -> dict[str, Any]:
    """Only what this caller may set. In particular, chat never names a file on this machine."""
    local = caller.place.platform == LOCAL
    allowed = {each.name: each for each in command.usage(local=local).parameters}
    taken: dict[str, Any] = {}
    for name, value in values.items():
        if name not in allowed:
            raise Refusal(f"That takes no “{name}”. See {cmd(f'help {command.name}')}.")
        if allowed[name].type == "file":
            files = [_file(each, local) for each in (value if isinstance(value, list | tuple) else [value])]
            taken[name] = files if allowed[name].many else files[0]
        elif name in command.marked(LOCAL_ONLY) and isinstance(value, str):
            # A path keeps every byte, or it would name another file.
            taken[name] = os.path.expanduser(value)  # noqa: PTH111
        elif value is not None:
            taken[name] = clean(value) if isinstance(value, str) else value
    return taken


def _file(value: object, local: bool) -> Path | Upload:
    if isinstance(value, Upload):
        return replace(value, name=clean(value.name))
    if local and isinstance(value, str | Path):
        if not str(value).strip():  # Such as an unset shell variable. It would mean the whole current folder.
            raise Refusal("A path is empty. Name a file or folder.")
        return Path(os.path.expanduser(value)).absolute()  # noqa: PTH111  Unlike Path's, it never raises.
    raise Refusal("Attach the file to your message.")


def system_refusal(error: OSError) -> str:
    """For the operator only, as it names a path on this machine."""
    if lacks_room(error):
        return str(DiskFull())
    return f"I cannot use {error.filename or 'that'}: {error.strerror or error}. Check the path, and who may use it."


async def _boundary(caller: Caller, work: Coroutine[Any, Any, Reply]) -> Reply:
    """Tell a person's mistake from a fault in the bot. A stranger gets nothing but the reason."""
    if not caller.admitted:
        work.close()
        return Reply(NOT_ADMITTED, private=False, refused=True)
    try:
        return await work
    except (Refusal, StoreError, Unavailable) as error:
        return Reply(str(error), refused=True)
    except Exception as error:
        if isinstance(error, OSError) and (caller.place.platform == LOCAL or lacks_room(error)):
            return Reply(system_refusal(error), refused=True)
        reference = log_fault(log, "a command", error)
        return Reply(f"Something went wrong in the bot. Tell the operator: fault {reference}.", refused=True)
