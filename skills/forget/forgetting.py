"""One act of forgetting from end to end: the preview, the erasure, reading back, and the report."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skills.core.app import App
from skills.core.context import Context
from skills.core.hooks import Line
from skills.core.replies import Button, Item, Quote, Reply, cmd
from skills.forget import sweep
from skills.forget.erasing import carry_out, worded
from skills.forget.plan import Plan
from skills.ingest.payload import ImportPayload
from skills.ingest.uploads import kept_originals
from skills.memory import erasures, portrait
from skills.memory.changes import editing
from skills.memory.intake import RULES
from skills.memory.showing import note
from skills.share.files import delete_copies
from skills.text.fingerprints import Forgotten, digest
from skills.text.matching import Needles, bare, fold, pattern, strings
from skills.text.strings import count, shorten, squeeze
from store.database import SpaceTransaction
from store.records import Form
from store.traces import Cell

# Table, row, column, which of the cell's strings, start and end.
Pointer = tuple[str, int, str, int, int, int]

SHOWN = 5


@dataclass
class Sighting:
    """Where the words were seen."""

    needles: Needles
    rows: Counter[str] = field(default_factory=Counter)
    conversations: set[int] = field(default_factory=set)
    memories: set[int] = field(default_factory=set)
    pointers: dict[str, Pointer] = field(default_factory=dict)  # To one occurrence of each of the topics' words.

    def look(self, cell: Cell, conversation_id: int | None = None) -> None:
        if not self.needles.holds(worded(cell)):
            return
        self.rows[cell.table] += 1
        if cell.table == "conversations" or conversation_id:
            self.conversations.add(conversation_id or cell.id)
        elif cell.table == "memories":
            self.memories.add(cell.id)
        for number, text in enumerate(strings(cell.value)):
            for word in {word for topic in self.needles.topics for word in topic} - self.pointers.keys():
                if found := pattern((word,)).search(fold(text)):
                    self.pointers[word] = (cell.table, cell.id, cell.column, number, *found.span(1))

    @property
    def topics(self) -> list[list[Pointer]]:
        """The topics that were seen, as a button may hold them: with no word in them."""
        seen = [topic for topic in sorted(self.needles.topics) if all(word in self.pointers for word in topic)]
        return [[self.pointers[word] for word in topic] for topic in seen]


async def look_for(space_tx: SpaceTransaction, *sought: Needles) -> list[Sighting]:
    traces = space_tx.traces
    sightings = [Sighting(each) for each in sought]

    def look(cells: Iterable[tuple[Cell, int | None]]) -> None:
        for cell, conversation_id in cells:
            for each in (each for each in sightings if each.needles):
                each.look(cell, conversation_id)

    async for batch in traces.messages():
        await asyncio.to_thread(look, ((Cell("messages", m.id, "text", m.text), m.conversation_id) for m in batch))
    await asyncio.to_thread(look, [(cell, None) for cell in await traces.cells()])
    return sightings


async def follow(space_tx: SpaceTransaction, topics: Iterable[Iterable[Pointer]]) -> list[list[str]]:
    """The words that the pointers lead to now."""
    traces = space_tx.traces

    async def word(table: str, row: int, column: str, number: int, start: int, end: int) -> str:
        return "".join(bare(fold(text)[start:end]) for text in _nth(await traces.value(table, row, column), number))

    return [[await word(*pointer) for pointer in topic] for topic in topics]


def _nth(value: Any, number: int) -> Iterator[str]:
    return (text for at, text in enumerate(strings(value)) if at == number)


def out_of_reach(app: App) -> list[str]:
    held = len(list((app.options.data / "backups").glob("[!.]*")))
    return [
        "Backups made before now"
        + (f" (the data folder has {held:,})" if held else "")
        + ", and your own export files.",
        "What you typed or uploaded in chat.",
    ]


def counts(plan: Plan) -> dict[str, int]:
    def seen(ids: Iterable[int]) -> int:
        return sum(not plan.headings[each].folded_into for each in ids)

    return {
        "memories": len(plan.going),
        "conversations": seen(plan.conversations),
        "passages": sum(len(each.spans) for each in plan.cuts.values() if seen([each.said.conversation_id])),
        "titles": seen(plan.titles),
        "board": len(plan.board),
    }


def summary(plan: Plan) -> str:
    places = len({plan.root(each) for each in plan.touched})
    return erasures.summary(counts(plan)) + (f" (cut from {count(places, 'conversation')})" if places else "")


def preview(plan: Plan, *, whole: bool) -> Reply:
    """Show what a plan would erase. With `whole`, every memory is listed."""
    items = [
        Item(
            each.text,
            note(each) + (" · goes too, as its words do" if each.id not in plan.asked and plan.asked else ""),
        )
        for each in sorted(plan.going, key=lambda each: each.id in plan.asked and len(plan.going) > SHOWN)
    ]
    headings = [plan.headings[each] for each in sorted(plan.conversations) if not plan.headings[each].folded_into]
    chats = [Item(shorten(squeeze(each.title), 100), f"{each.source} conversation {each.key}") for each in headings]
    shown = [*chats[:SHOWN], *(items if whole else items[:SHOWN])]
    if more := len(items) + len(chats) - len(shown):
        shown.append(Item(f"And {more:,} more."))
    passages = [
        Quote(shorten(squeeze(cut.said.text[start:end]), 200), shorten(squeeze(heading.title), 80))
        for cut in plan.cuts.values()
        if not (heading := plan.headings[cut.said.conversation_id]).folded_into
        for start, end in cut.spans
    ]
    text = f"This erases {summary(plan)}. It cannot be undone."
    if reworded := len(plan.reworded.keys() - plan.memories - plan.folded.keys()):
        text += f" {count(reworded, 'memory')} that you also said elsewhere will take the wording from there."
    return Reply(text, "Forget this?", quotes=tuple(passages[:SHOWN]), items=tuple(shown), ephemeral=True)


def _holder(ctx: Context, plan: Plan) -> Callable[[str], bool]:
    forgotten = Forgotten(ctx.app.db.key, plan.prints)
    return lambda text: plan.derived.holds(text) or forgotten.holds(text)


async def doomed_files(ctx: Context, plan: Plan) -> list[Path]:
    async with ctx.read() as space_tx:
        roots = await sweep.profile_folders(ctx.app, space_tx.tx, ctx.profile)
        task = await space_tx.tasks.get(plan.task or 0)
    uploads = {each.path for each in ImportPayload.of(task).uploads} if task else set()

    def find() -> list[Path]:
        found = sweep.files_holding(roots, _holder(ctx, plan))
        found += [path for root in roots for path in kept_originals(root, task.id)] if task else []
        return sorted({*found, *(path for path in sweep.original_files(roots) if str(path) in uploads)})

    return await asyncio.to_thread(find)


async def _delete_share_files(ctx: Context, plan: Plan) -> list[Line]:
    """Delete the files of fetched shares. They go first, as their link is known only until the erasure."""
    async with ctx.read() as space_tx:
        roots = await sweep.profile_folders(ctx.app, space_tx.tx, ctx.profile)
    changed = [plan.headings[each] for each in plan.conversations | plan.touched]
    urls = [each.url for each in changed if each.form == Form.SHARE]
    deleted = sum([await asyncio.to_thread(delete_copies, root, urls) for root in roots])
    return [Line(f"Deleted {count(deleted, 'file')} of fetched shares.")] if deleted else []


async def forget(ctx: Context, plan: Plan, *, bar: bool) -> Reply:
    """Carry out a plan, read back, and report. Raises Outdated, with nothing changed, if the plan no longer fits."""
    shares = await _delete_share_files(ctx, plan)
    doomed = [sweep.path_fingerprint(ctx.app, path) for path in await doomed_files(ctx, plan)]
    async with ctx.write() as space_tx, editing(ctx.app, space_tx, ctx.by) as editor:
        answered = await carry_out(editor, plan, bar=bar)
        pending = await sweep.schedule(
            space_tx.tx, spaces=[space_tx.space_id], memories=sorted(plan.memories), files=doomed
        )
        await erasures.add(space_tx, ctx.by, counts(plan))
    # An agent's files hold the portrait, which tells a memory in other words.
    holds, retold = _holder(ctx, plan), Needles(map(portrait.retelling, plan.going))
    lines = [*shares, *await sweep.run(ctx.app, [pending], lambda text: holds(text) or retold.holds(text))]
    left, elsewhere, unreached = await _read_back(ctx, plan)
    unreached = [each.text for each in lines if not each.reached] + left + unreached
    confirmed = not left and all(each.reached for each in lines)
    said = [f"I erased {summary(plan)}.", *(each.text for each in lines if each.reached)]
    if answered:
        said.append(f"I am taking {count(answered, 'answer')} that showed it out of the chat.")
    if confirmed:
        barred = " No import into this space will bring it back." if bar else ""
        said.append(f"I read everything back, and it is gone.{barred}")
    buttons: tuple[Button, ...] = ()
    others = {"conversations": len(elsewhere.conversations), "memories": len(elsewhere.memories)}
    if where := whereabouts(elsewhere):
        said.append(f"Some of its words are also in {where} that you did not ask me to forget.")
        buttons = (Button("Look at those", "forget", button_arguments(ctx, elsewhere) | {"choose": True}),)
    unreached += out_of_reach(ctx.app)
    return Reply(
        "\n".join(said),
        "Forgotten" if confirmed else "Not all forgotten",
        facts=(("Out of my reach", "\n".join(unreached)),),
        buttons=buttons,
        replaces=True,
        data={"forgotten": len(plan.going), **counts(plan)}
        | {"confirmed": confirmed, "elsewhere": others, "out_of_reach": unreached},
    )


def whereabouts(sighting: Sighting) -> str:
    """In how many conversations, memories and board entries the words were seen, as a phrase."""
    numbers = {"conversation": len(sighting.conversations), "memory": len(sighting.memories)}
    numbers["board entry"] = sighting.rows["tasks"] + sighting.rows["comments"]
    return " and ".join(count(number, noun) for noun, number in numbers.items() if number)


def topics_fingerprint(ctx: Context, topics: Iterable[Iterable[str]]) -> str:
    return digest(ctx.app.db.key, repr(sorted(map(list, topics))))[:6]


def button_arguments(ctx: Context, sighting: Sighting) -> dict[str, Any]:
    """A button's arguments for the topics that were seen."""
    seen = [topic for topic in sighting.needles.topics if all(word in sighting.pointers for word in topic)]
    return {"places": sighting.topics, "check": topics_fingerprint(ctx, seen)}


async def _read_back(ctx: Context, plan: Plan) -> tuple[list[str], Sighting, list[str]]:
    """What should be gone and is not, where else its telling words are, and what was never within reach.

    It reads only this person's rows and files. Searching the database's bytes would tell them what others have said.
    """
    async with ctx.read() as space_tx:
        still, elsewhere = await look_for(space_tx, plan.needles, Needles(topics=[[word] for word in plan.telling]))
        now = await Plan.of(space_tx.traces)
        roots = await sweep.profile_folders(ctx.app, space_tx.tx, ctx.profile)
        rules = (await space_tx.tx.profiles.preferences(ctx.profile.id)).get(RULES)
        others = [each for each in await space_tx.tx.profiles.spaces(ctx.profile.id) if each.id != ctx.space.id]
        apart = [each.name for each in others if (await look_for(space_tx.tx.space(each.id), plan.needles))[0].rows]
    elsewhere.conversations = {now.root(each) for each in elsewhere.conversations}
    elsewhere.memories -= now.folded.keys()
    still.rows.update(memories=len(now.known.keys() & plan.memories))
    still.rows.update(conversations=len(now.headings.keys() & plan.conversations))
    left = [
        f"{count(number, 'row')} of {table.replace('_', ' ')}, in use or just arrived. Try {cmd('forget')} again later."
        for table, number in still.rows.items()
        if number
    ]
    if stuck := await asyncio.to_thread(sweep.files_holding, roots, _holder(ctx, plan)):
        left.append(f"{count(len(stuck), 'file')} in your folder that I could not delete. Ask the operator.")
    unreached = [f"Your space “{name}” has the same words. Forget them there too." for name in apart]
    if plan.needles.holds(rules):
        unreached.append(f"Your own rule that keeps these words out. {cmd('never')} lists it.")
    if kept := len(sweep.original_files(roots)):
        unreached.append(
            f"{count(kept, 'original file')} in your uploads, inbox or originals folder. The operator can delete them."
        )
    return left, elsewhere, unreached
