"""Cards: one private message for each memory that waits. A few are out at a time, the most important first."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from skills.core import outbox
from skills.core.app import App
from skills.core.chat import Place
from skills.core.replies import Button, Item, Quote, Reply, cmd
from skills.memory import disclosure, milestones
from skills.memory.evidence import is_pattern
from skills.memory.gate import why_it_waits
from skills.memory.rounds import FEW, Round, line_up
from skills.memory.showing import edit_button, last_said, limits, quote, veiled
from skills.text.strings import shorten, squeeze
from store.database import SpaceTransaction
from store.records import Author, Memory, Status, TaskStatus

_DECIDED = {Status.ACTIVE: "Kept", Status.PENDING: "Skipped"}
_ONE_LINE = 60
PATTERN_QUOTES = 5


def is_newest(memory: Memory, rivals: Iterable[Memory]) -> bool:
    return all((last_said(memory) or 0, memory.id) > (last_said(each) or 0, each.id) for each in rivals)


def approve_button(memory: Memory) -> Button:
    if memory.grants_power:
        return Button("Approve", "limit", {"id": memory.id, "card": True}, "yes", opens_form=True)
    return Button("Approve", "approve", {"ids": [memory.id], "card": True}, "yes")


def old_and_new(memory: Memory, rivals: Sequence[Memory]) -> tuple[list[Memory], list[Memory]]:
    """The two sides of a conflict, by the day each was last said. Nothing old is later than anything new.

    In a chain of changes, a later one that waits is left to its own card, or "Keep new" would keep two that disagree.
    """
    ordered = sorted([memory, *rivals], key=lambda each: (last_said(each) or 0, each.id))
    if not (at := ordered.index(memory)):
        return ordered[:1], ordered[1:]
    return ordered[:at], [memory, *(each for each in ordered[at + 1 :] if each.status != Status.PENDING)]


def sides(memory: Memory, rivals: Sequence[Memory]) -> list[tuple[str, Memory]]:
    old, new = old_and_new(memory, rivals)
    return [("Old", each) for each in old] + [("New", each) for each in new]


def first_quotes(memory: Memory) -> tuple[Quote, ...]:
    """Where the person took up the assistant's words, those come first. Of one that is the memory, only its source."""
    if is_pattern(memory):
        return tuple(map(quote, memory.evidence[:PATTERN_QUOTES]))
    first, offers = memory.evidence[:1], memory.evidence[1:2]
    if offers and offers[0].author is not first[0].author and offers[0].conversation_id == first[0].conversation_id:
        return tuple(map(quote, offers + first))
    return tuple(replace(each, text="") if _same(each.text, memory.text) else each for each in map(quote, first))


def _same(one: str, other: str) -> bool:
    """Whether they differ only in case, spacing, apostrophes and a full stop."""
    bare = [squeeze(re.sub("['’]", "", each)).casefold().rstrip(".!。") for each in (one, other)]
    return bare[0] == bare[1]


def _one_line(memory: Memory, *, veil: bool) -> Reply:
    """All that is left of a card once it is decided or skipped."""
    words = "a sensitive memory" if veil else shorten(squeeze(memory.text), _ONE_LINE)
    aside = ", ".join(filter(None, (f"#{memory.id}", "" if veil else limits(memory))))
    undo = Button("Undo", "undo", {"ids": [memory.id], "card": True})
    if memory.status == Status.PENDING:
        undo = Button("Undo", "skip-card", {"id": memory.id, "back": True})
    return Reply(f"{_DECIDED.get(memory.status, memory.status.capitalize())}: {words} ({aside})", buttons=(undo,))


def _veiled(memory: Memory) -> Reply:
    text = "It is sensitive. Show displays it for you alone, and it is not kept here."
    return Reply(text, "Keep this?", buttons=(Button("Show", "show", {"id": memory.id}),))


def _waiting(memory: Memory) -> Reply:
    facts = {"Limits": limits(memory), "Why it waits": why_it_waits(memory)}
    reject = Button("Reject", "reject", {"ids": [memory.id], "card": True}, "no")
    return Reply(
        memory.text,
        "Keep this?",
        quotes=first_quotes(memory),
        facts=tuple((label, value) for label, value in facts.items() if value),
        buttons=(approve_button(memory), reject, edit_button(memory)),
    )


def _conflict(memory: Memory, rivals: Sequence[Memory]) -> Reply:
    this = {"id": memory.id, "card": True}
    return Reply(
        "The one that you do not keep stays in your history, with its dates.",
        "Which is true now?",
        items=tuple(
            Item(f"{age}: {each.text}", limits(each), first_quotes(each)) for age, each in sides(memory, rivals)
        ),
        buttons=(
            Button("Keep new", "keep", this | {"which": "new"}, "yes"),
            Button("Keep old", "keep", this | {"which": "old"}, "no"),
            Button("Keep both", "keep", this | {"which": "both"}),
            Button("Reject", "reject", {"ids": [memory.id], "card": True}),
            edit_button(memory),
        ),
    )


async def space_label(space_tx: SpaceTransaction) -> str:
    """Such as " · work" for a title, or nothing if its owner has only this space."""
    owner = await space_tx.tx.profiles.owner(space_tx.space_id)
    spaces = await space_tx.tx.profiles.spaces(owner.id) if owner else []
    return "".join(f" · {each.name}" for each in spaces if each.id == space_tx.space_id and len(spaces) > 1)


async def card(space_tx: SpaceTransaction, memory: Memory, place: Place | None) -> Reply:
    """The memory's card as it may be kept at `place`. With None, nothing is veiled or skipped."""
    rivals = await space_tx.memories.some(memory.conflicts_with)
    veil = place is not None and veiled(place, [memory, *rivals])
    if memory.status != Status.PENDING:
        return await disclosure.with_question(space_tx, _one_line(memory, veil=veil), [memory])
    progress = await Round.of(space_tx)
    if place and memory.id in progress.later:
        return _one_line(memory, veil=veil)
    reply = _veiled(memory) if veil else _conflict(memory, rivals) if rivals else _waiting(memory)
    said_in = {each.conversation_id for each in memory.evidence if each.author == Author.PERSON}
    notes = [f"Memory {memory.id}", f"{memory.kind} → {memory.destination}"]
    notes += [f"said in {len(said_in)} conversations"] if len(said_in) > 1 else []
    title = reply.title
    if number := progress.place(memory.id):
        title += f" {number:,} of {progress.total:,}"
        if number % 5 == 0 and progress.total - number > FEW:
            notes.append(f"{cmd('review')} shows many at once")
    skip = Button("Skip", "skip-card", {"id": memory.id})
    return replace(
        reply, title=title + await space_label(space_tx), note=" · ".join(notes), buttons=(*reply.buttons, skip)
    )


async def _post(app: App, space_tx: SpaceTransaction, memory: Memory, place: Place) -> None:
    reply = await card(space_tx, memory, place)
    about = [memory.id, *memory.conflicts_with]
    await outbox.post(app, space_tx, place, reply, key=f"card:{memory.id}", card=memory.id, about=about)


async def refresh(app: App, space_tx: SpaceTransaction, memory_ids: Iterable[int]) -> None:
    """Redraw the cards that show these memories, so that one decided anywhere shows as decided everywhere."""
    places = {post.card: Place(**post.place) for post in await space_tx.posts.showing(memory_ids) if post.card}
    for memory in await space_tx.memories.some(places):
        await _post(app, space_tx, memory, places[memory.id])


async def deal(app: App, space_tx: SpaceTransaction, *, early: bool = False, settled: bool = False) -> None:
    """Post cards until as many are out as the platform shows at once. Only a process that serves it does so.

    `early` is for an import that will find more, so only the portrait's core is dealt, or else one card. Once it has
    `settled`, the cards that are out get the right total.
    """
    if not app.platforms or not (place := await outbox.home(space_tx)) or place.platform not in app.platforms:
        return
    out, progress = await space_tx.posts.open_cards(), await Round.of(space_tx)
    if astray := [post for post in out if post.place["peer"] != place.peer]:
        await space_tx.posts.withdraw(post.id for post in astray)
    held = [post.card for post in out if post.card and post not in astray and post.card not in progress.later]
    if (room := app.platforms[place.platform].cards_at_once - len(held)) <= 0 and not settled:
        return
    important, others = await line_up(space_tx, save=True)
    progress.later = sorted({*important, *others}.intersection(progress.later))
    shown = {*held, *progress.later, *(rival for _, rival in await space_tx.memories.rivalries(held))}
    core, rest = ([each for each in ids if each not in shown] for ids in (important, others))
    opens = not {*held, *core}.isdisjoint(important)
    will_pause = len(rest) > FEW and (progress.stage == "core" or (opens and not progress.stage))
    due = core if will_pause else core + rest
    if early:
        due = core or ([] if held else rest[:1])
    new = due[: max(room, 0)]
    if not (held or new):
        if progress.stage and not early and (settled or not await _is_importing(space_tx)):
            await _pause_or_close(app, space_tx, place, progress, rest)
        await progress.save(space_tx)
        return
    progress.dealt = list(dict.fromkeys(progress.dealt + held + new))
    progress.total = 0 if early else len({*progress.dealt, *core, *rest})
    if not early:
        progress.stage = progress.stage or ("core" if opens else "rest")
    stale = settled and progress.total != progress.shown_total
    if settled or not held:
        progress.shown_total = progress.total
    await progress.save(space_tx)
    if stale and progress.total > 1:
        await refresh(app, space_tx, held)
    for memory in await space_tx.memories.some(new):
        await _post(app, space_tx, memory, place)


async def _is_importing(space_tx: SpaceTransaction) -> bool:
    running = await space_tx.tasks.all([TaskStatus.RUNNING])
    return any(task.kind for task in running) and bool(await space_tx.conversations.count_waiting())


async def _pause_or_close(app: App, space_tx: SpaceTransaction, place: Place, progress: Round, rest: list[int]) -> None:
    if rest:
        progress.stage, progress.later = "", progress.later + rest
        ways = (Button("Continue", "put-off", {"back": True}, "yes"), Button("Many at once", "review"))
        reply, about = await milestones.halfway(space_tx, place, len(rest), ways)
        await outbox.post(app, space_tx, place, reply, about=about)
    else:
        # One card needs no closing words, and nor do cards that went because their memories were forgotten.
        reviewed = await space_tx.memories.some(progress.dealt[-FEW:])
        progress.restart()
        if len(reviewed) > 1:
            await outbox.post(app, space_tx, place, await milestones.closing(space_tx))
