"""A review page: as many waiting memories of one sort as a phone shows without much scrolling."""

import unicodedata
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import Field

from skills.core.commands import Arguments, Ids
from skills.core.context import Context
from skills.core.replies import Button, Item, Reply
from skills.memory import gate, milestones, rounds
from skills.memory.cards import approve_button, first_quotes, sides, space_label
from skills.memory.showing import edit_button, last_said, limits, memory_json, veiled
from skills.text.strings import count, squeeze
from store.database import SpaceTransaction
from store.records import Kind, Memory, Status

Sort = Literal["conflicts", "plain", "single"]
# Also the order of the sorts. A menu holds 25 boxes, and a conflict takes two. "single" is never decided in bulk.
MOST: dict[Sort, int] = {"conflicts": 12, "plain": 20, "single": 3}
ROWS, ROW_WIDTH = 44, 34  # Of text, on a screen 390 pixels wide.

HEADINGS = {
    "About you": ("name", "age", "background", "language", "contact"),
    "People and pets": ("people", "pet"),
    "Home": ("home", "vehicle", "possession"),
    "Health and food": ("health", "allergy", "diet", "food"),
    "Money": ("money",),
    "Work and study": ("job", "study", "skill"),
    "Projects": ("project",),
    "Machines and software": ("device", "software"),
    "Tastes and habits": ("hobby", "taste", "routine", "travel"),
    "How to answer you": ("answers",),
    "Coming up": ("event",),
}
_HEADING_OF = {topic: heading for heading, topics in HEADINGS.items() for topic in topics}
_WARNINGS = {gate.ASSISTANT: "an assistant's words", gate.PASTED: "pasted text", gate.INFERRED: "inferred"}
_ASKS: dict[Sort, str] = {
    "conflicts": "These seem to have changed. Say where the old one still holds, then keep the new for the rest.",
    "plain": "Reject the wrong ones, then approve the rest.",
    "single": "Each of these needs an answer of its own.",
}
_MENUS: dict[Sort, str] = {
    "conflicts": "Tick what still holds…",
    "plain": "Tick the wrong ones…",
    "single": "",
}


class View(Arguments):
    """Which page a button is on."""

    page: Ids = Field(default_factory=list)
    sort: Sort = "single"
    kind: Kind | None = None
    skipped: int = 0  # How many at the head of the queue were passed over.
    staged: bool = False  # Whether the portrait's core goes first. It is fixed at the start, so that `skipped` holds.
    core: bool = False

    def turn(self, label: str, style: Literal["yes", "no", "plain"] = "plain", **press: Any) -> Button:
        return Button(label, "turn", self.model_dump(include=set(View.model_fields)) | press, style)


@dataclass(frozen=True)
class _Queue:
    memories: list[Memory]
    core: set[int]
    contested: set[int]
    hidden: bool

    @classmethod
    async def of(cls, ctx: Context, space_tx: SpaceTransaction, kind: Kind | None) -> "_Queue":
        core, rest = await rounds.line_up(space_tx)
        waiting = {each.id: each for each in await space_tx.memories.all([Status.PENDING], kind=kind, bare=True)}
        memories = [waiting[each] for each in core + rest if each in waiting]
        pairs = await space_tx.memories.rivalries([each.id for each in memories])
        rivals = await space_tx.memories.some(rival for _, rival in pairs)
        # For the whole queue, because a page that stays in the chat could not be replaced by one that may not.
        return cls(memories, set(core), {one for one, _ in pairs}, veiled(ctx.caller.place, memories + rivals))

    def sort(self, memory: Memory) -> Sort:
        return "single" if memory.grants_power else "conflicts" if memory.id in self.contested else "plain"


async def first(ctx: Context, kind: Kind | None) -> Reply:
    async with ctx.write() as space_tx:
        await rounds.line_up(space_tx, save=True)
    async with ctx.read() as space_tx:
        queue = await _Queue.of(ctx, space_tx, kind)
        if not queue.memories:
            return Reply(f"No {f'{kind} ' if kind else ''}memory waits for review.", data=[])
        details = sum(each.id not in queue.core for each in queue.memories)
        return await _following(ctx, space_tx, queue, View(kind=kind, staged=details > rounds.FEW))


async def following(ctx: Context, view: View) -> Reply:
    async with ctx.read() as space_tx:
        reply = await _following(ctx, space_tx, await _Queue.of(ctx, space_tx, view.kind), view)
    return replace(reply, replaces=True)


async def again(ctx: Context, view: View) -> Reply:
    async with ctx.read() as space_tx:
        queue = await _Queue.of(ctx, space_tx, view.kind)
        return replace(await _draw(ctx, space_tx, queue, view, await space_tx.memories.some(view.page)), replaces=True)


async def _following(ctx: Context, space_tx: SpaceTransaction, queue: _Queue, view: View) -> Reply:
    def group(memory: Memory) -> tuple[bool, int]:
        return not (view.staged and memory.id in queue.core), list(MOST).index(queue.sort(memory))

    if not (ahead := sorted(queue.memories, key=group)[view.skipped :]):
        return await milestones.closing(space_tx)
    core, sort = not group(ahead[0])[0], queue.sort(ahead[0])
    if view.core and not core:
        onward = view.turn("Continue", "yes", page=[], core=False, onward=True)
        return (await milestones.halfway(space_tx, ctx.caller.place, len(ahead), [onward]))[0]
    alike = [each.id for each in ahead[: MOST[sort]] if group(each) == group(ahead[0])]
    memories = [each async for each in _fitting(space_tx, await space_tx.memories.some(alike))]
    headings = [_heading(each) for each in memories]
    memories.sort(key=lambda each: headings.index(_heading(each)))
    view = view.model_copy(update={"page": [each.id for each in memories], "sort": sort, "core": core})
    return await _draw(ctx, space_tx, queue, view, memories)


def _rows(text: str) -> int:
    widths = (sum(1 + (unicodedata.east_asian_width(each) == "W") for each in line) for line in text.splitlines())
    return sum(-(-width // ROW_WIDTH) for width in widths)


async def _fitting(space_tx: SpaceTransaction, memories: Sequence[Memory]) -> AsyncIterator[Memory]:
    """A long memory takes more of a page. It is never cut, since nobody should approve words that they cannot see."""
    room, headings = float(ROWS), set[str]()
    for memory in memories:
        rivals = await space_tx.memories.some(memory.conflicts_with)
        room -= _rows(f"{_words(memory, rivals)} {_warning(memory)}") + (1 if rivals else 0)
        if memory.grants_power:
            room -= sum(_rows(each.text) + 2 for side in (memory, *rivals) for each in first_quotes(side)) + 5
        room -= 0 if _heading(memory) in headings else 2
        if room < 0 and headings:
            return
        headings.add(_heading(memory))
        yield memory


def _heading(memory: Memory) -> str:
    return _HEADING_OF.get(memory.topic or "", "Other")


def _words(memory: Memory, rivals: Sequence[Memory]) -> str:
    if not rivals:
        return squeeze(memory.text)
    return "\n".join(f"{age}: {squeeze(each.text)} ({_month(each)})" for age, each in sides(memory, rivals))


def _month(memory: Memory) -> str:
    said = last_said(memory)
    return "undated" if said is None else f"{datetime.fromtimestamp(said, UTC):%b %Y}"


def _warning(memory: Memory) -> str:
    """What the words alone do not tell."""
    if memory.reason in (gate.STALE, gate.AGED):
        why = f"said {_month(memory)}"
    else:
        why = "" if memory.reason in gate.ROUTINE else _WARNINGS.get(memory.reason, memory.reason)
    inferred = "inferred" if memory.inferred and not why else ""
    return ", ".join(filter(None, (why, inferred, limits(memory))))


def _entry(view: View, memory: Memory, rivals: Sequence[Memory]) -> Item:
    def button(label: str, act: str, style: Literal["yes", "no", "plain"] = "plain", tick: str = "") -> Button:
        return replace(view.turn(label, style, ids=[memory.id], act=act), tick=tick)

    words = _words(memory, rivals)
    if memory.status != Status.PENDING:
        out = memory.status != Status.ACTIVE
        undo = button("Undo", "undo", tick=words if out or view.sort == "conflicts" else "")
        outcome = {Status.ACTIVE: "kept", Status.SUPERSEDED: "the other one holds"}.get(memory.status, memory.status)
        return Item(squeeze(memory.text), outcome, buttons=(replace(undo, ticked=True),), struck=out)
    if rivals:
        old = squeeze(sides(memory, rivals)[0][1].text)
        buttons = [
            button("Keep new", "new", "yes"),
            button("Keep old", "old", "no", f"Only the old: {old}"),
            button("Keep both", "both", tick=f"Both are true: {old}"),
        ]
    else:
        approve = button("Approve", "approve", "yes")
        if memory.grants_power:
            limiting = approve_button(memory)
            where = view.model_dump(include=set(View.model_fields))
            approve = replace(limiting, arguments={**limiting.arguments, "view": where})
        buttons = [approve, button("Reject", "reject", "no", words), edit_button(memory)]
    if view.sort == "single":
        quotes = tuple(quote for each in (*rivals, memory) for quote in first_quotes(each))
        return Item(words, gate.why_it_waits(memory), quotes, tuple(buttons))
    opening = Button("Open", "show", {"id": memory.id}, opens_item=True)
    return Item(words, _warning(memory), buttons=(*buttons, opening))


def _buttons(queue: _Queue, view: View, open_here: int) -> Iterator[Button]:
    rest: dict[str, Any] = {"ids": view.page, "onward": True}
    if open_here and view.sort == "plain":
        yield view.turn("Approve the rest", "yes", act="approve", **rest)
        yield view.turn("Reject the rest", "no", act="reject", **rest)
    elif open_here and view.sort == "conflicts":
        yield view.turn("Keep new for the rest", "yes", act="new", **rest)
    if not open_here or view.skipped or len(queue.memories) > open_here:
        yield view.turn("Next", "plain" if open_here else "yes", **rest)
    if view.sort == "plain" and (plain := sum(queue.sort(each) == "plain" for each in queue.memories)) > open_here:
        yield Button(f"Approve all {plain:,}", "review", {"kind": view.kind, "all": "approve"})


async def _draw(
    ctx: Context, space_tx: SpaceTransaction, queue: _Queue, view: View, memories: Sequence[Memory]
) -> Reply:
    items, heading, shown = [], "", list(memories)
    for memory in memories:
        shown += (rivals := await space_tx.memories.some(memory.conflicts_with))
        item = _entry(view, memory, rivals)
        if ctx.local:  # The command line decides by id.
            item = replace(item, note=", ".join(filter(None, (f"#{memory.id}", item.note))))
        items.append(replace(item, heading="" if _heading(memory) == heading else _heading(memory)))
        heading = _heading(memory)
    open_here = sum(memory.status == Status.PENDING for memory in memories)
    waiting = count(len(queue.memories), f"{view.kind} memory" if view.kind else "memory")
    lead = "First, what matters most. " if view.core else ""
    return Reply(
        lead + _ASKS[view.sort] if open_here else "All of these are decided.",
        f"{waiting} to review{await space_label(space_tx)}",
        items=tuple(items),
        checklist=_MENUS[view.sort],
        buttons=tuple(_buttons(queue, view, open_here)),
        ephemeral=queue.hidden or veiled(ctx.caller.place, shown),
        data=[memory_json(memory) for memory in memories],
    )
