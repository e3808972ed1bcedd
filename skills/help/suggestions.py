"""What to offer while someone types an argument that names a memory, a task, a space or a project."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from functools import partial

from skills.core.app import App
from skills.core.chat import Parameter, Suggestion, Usage
from skills.core.commands import Command
from skills.core.context import Context
from skills.text.strings import squeeze
from store.memories import LIVE
from store.records import Kind, Status, TaskStatus
from store.tasks import OPEN

Source = Callable[[Context], Awaitable[list[Suggestion]]]


async def _memories(ctx: Context, statuses: Iterable[Status] = LIVE, kind: Kind | None = None) -> list[Suggestion]:
    """The live ones first, then the newest."""
    async with ctx.read() as space_tx:
        found = await space_tx.memories.all(statuses, kind=kind, bare=True)
    found.sort(key=lambda each: (each.status not in LIVE, -each.id))
    marks = {status: "" if status == Status.ACTIVE else f"({status}) " for status in Status}
    return [Suggestion(str(each.id), marks[each.status] + squeeze(each.text)) for each in found]


async def _conflicts(ctx: Context) -> list[Suggestion]:
    waiting = await _memories(ctx, [Status.PENDING])
    async with ctx.read() as space_tx:
        contested = {str(one) for one, _ in await space_tx.memories.rivalries([int(each.value) for each in waiting])}
    return [each for each in waiting if each.value in contested]


async def _tasks(
    ctx: Context, statuses: Iterable[TaskStatus] = TaskStatus, kind: str | None = None
) -> list[Suggestion]:
    async with ctx.read() as space_tx:
        found = await space_tx.tasks.all(statuses, kind=kind)
    found.sort(key=lambda each: (each.status not in OPEN, -each.id))
    return [Suggestion(str(each.id), f"{squeeze(each.title)} ({each.status})") for each in found]


async def _spaces(ctx: Context) -> list[Suggestion]:
    async with ctx.app.db.read() as tx:
        return [Suggestion(each.name) for each in await tx.profiles.spaces(ctx.profile.id)]


async def _projects(ctx: Context) -> list[Suggestion]:
    async with ctx.read() as space_tx:
        found = await space_tx.memories.all(bare=True)
    return [Suggestion(name) for name in sorted({each.project for each in found if each.project})]


_ANY, _ACTIVE = partial(_memories, statuses=Status), partial(_memories, statuses=[Status.ACTIVE])
_BY_NAME: dict[str, Source] = {"space": _spaces, "project": _projects}
# For the first argument of these commands.
_BY_COMMAND: dict[str, Source] = {
    "approve": partial(_memories, statuses=[each for each in Status if each != Status.ACTIVE]),
    "keep": _conflicts,
    "limit": partial(_memories, kind=Kind.INSTRUCTION),
    **dict.fromkeys(("reject", "edit"), _memories),
    **dict.fromkeys(("undo", "why", "source", "history", "forget"), _ANY),
    **dict.fromkeys(("pin", "unpin", "share-memory", "unshare-memory", "allow", "withhold"), _ACTIVE),
    **dict.fromkeys(("skill show", "skill restore"), partial(_memories, statuses=[Status.ACTIVE], kind=Kind.PROCEDURE)),
    **dict.fromkeys(("task show", "task comment", "task move"), _tasks),
    **dict.fromkeys(("task done", "task cancel", "snooze"), partial(_tasks, statuses=OPEN)),
    "task retry": partial(_tasks, statuses=[TaskStatus.BLOCKED, TaskStatus.CANCELLED]),
    "undo-import": partial(_tasks, kind="import"),
    "space": _spaces,
    "profile": _projects,
}
_OTHERS: dict[tuple[str, str], Source] = {("forget", "import_"): partial(_tasks, kind="import")}


def _source(usage: Usage, parameter: Parameter) -> Source | None:
    if parameter is next((each for each in usage.parameters if each.positional), None) and usage.name in _BY_COMMAND:
        return _BY_COMMAND[usage.name]
    return _BY_NAME.get(parameter.name) or _OTHERS.get((usage.name, parameter.name))


def marked(app: App, command: Command) -> Usage:
    """Its usage in chat, saying which parameters have suggestions, and with the choices that only an adapter knows."""
    usage = command.usage(local=False)
    parameters = (
        replace(each, suggested=bool(_source(usage, each)), choices=each.choices or command.choices(app, each.name))
        for each in usage.parameters
    )
    return replace(usage, parameters=tuple(parameters))


async def suggest(ctx: Context, usage: Usage, name: str, typed: str) -> list[Suggestion]:
    """Those that hold every typed word, the likeliest first. A number matches an id by its start."""
    source = next((_source(usage, each) for each in usage.parameters if each.name == name), None)
    words = typed.casefold().replace("#", " ").split()

    def matches(each: Suggestion) -> bool:
        text = (each.words or each.value).casefold()
        return all(word in text or each.value.startswith(word) for word in words)

    found = filter(matches, await source(ctx) if source else ())
    return sorted(found, key=lambda each: [each.value] != words)
