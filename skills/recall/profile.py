"""Who the bot thinks someone is."""

import time
from collections import defaultdict
from collections.abc import Sequence

from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.paging import Page
from skills.core.replies import Item, Reply, cmd
from skills.memory.showing import item, limits, memory_json, veiled
from skills.recall.people import mentions, people
from skills.text.strings import count, shorten, squeeze
from store.records import Kind, Memory, Status
from store.search.filters import Filters

HEADINGS = {
    Kind.IDENTITY: "About you",
    Kind.CAREER: "Work and study",
    Kind.PREFERENCE: "What you like",
    Kind.INSTRUCTION: "How to answer you",
    Kind.PROJECT: "What you are working on",
    Kind.DECISION: "What you have decided",
    Kind.ENVIRONMENT: "Your machines and tools",
    Kind.PROCEDURE: "How you do things",
    Kind.TEMPORARY: "Coming up",
}
# What fits in one chat message. The terminal shows everything.
PER_KIND, LONGEST_LINE, MOST_NAMES, MOST_LINKS = 3, 90, 8, 5


async def _current(ctx: Context) -> list[Memory]:
    """The surest first, without their evidence."""
    async with ctx.read() as space_tx:
        standing = {each.memory_id for each in await space_tx.cues.all(None, Filters(), time.time())}
        active = await space_tx.memories.all([Status.ACTIVE], bare=True)
    return sorted(
        (each for each in active if each.id in standing), key=lambda each: (not each.pinned, -each.confidence)
    )


def projects(memories: Sequence[Memory]) -> dict[str, list[int]]:
    """Each project's own notes, and the other memories that name it. The largest first."""
    names = {each.project.casefold(): each.project for each in memories if each.project}
    ids = defaultdict(list)
    for memory in memories:
        for key in (
            [memory.project.casefold()] if memory.project else (key for key in names if mentions(memory.text, key))
        ):
            ids[names[key]].append(memory.id)
    return dict(sorted(ids.items(), key=lambda pair: -len(pair[1])))


def _cut(lines: list[str], most: int | None, joiner: str = "\n") -> str:
    rest = len(lines[most:]) if most else 0
    return joiner.join([*lines[:most], *([f"and {rest:,} more"] if rest else [])])


def _line(memory: Memory, longest: int) -> str:
    return f"{shorten(squeeze(memory.text), longest)} ({', '.join(filter(None, (f'#{memory.id}', limits(memory))))})"


async def overview(ctx: Context) -> Reply:
    memories = await _current(ctx)
    # A project's detail is a note: it is listed under its project, and is no part of who someone is.
    by_kind = {kind: found for kind in HEADINGS if (found := [m for m in memories if m.kind == kind and not m.project])}
    known, notes = people(memories), projects(memories)
    data = {
        "profile": ctx.profile.name,
        "kinds": {kind: [{"id": m.id, "text": m.text, "limits": limits(m)} for m in by_kind[kind]] for kind in by_kind},
        "people": [{"name": each.name, "relation": each.relation, "memories": each.memories} for each in known],
        "projects": [{"name": name, "memories": ids} for name, ids in notes.items()],
    }
    if not memories:
        advice = f"Start with {cmd('import')} or {cmd('remember')}, and see what waits in {cmd('review')}."
        return Reply(f"I know nothing about you yet. {advice}", data=data)
    per_kind, names, links = (None, None, None) if ctx.local else (PER_KIND, MOST_NAMES, MOST_LINKS)
    longest = 1000 if ctx.local else LONGEST_LINE
    sections = {HEADINGS[kind]: _cut([_line(m, longest) for m in by_kind[kind]], per_kind) for kind in by_kind}
    linked = {"People and pets": [(p.label, list(p.memories)) for p in known], "Projects": list(notes.items())}
    for heading, entries in linked.items():
        lines = [f"{shorten(name, 40)}: {_cut([f'#{each}' for each in ids], links, ' ')}" for name, ids in entries]
        sections[heading] = _cut(lines, names)
    more = f"{cmd('profile NAME')} opens a person or a project, and {cmd('why ID')} shows a memory's evidence."
    return Reply(
        f"From {count(len(memories), 'memory')}. {more}",
        "Who I think you are",
        items=tuple(Item(f"{heading}\n{lines}") for heading, lines in sections.items() if lines),
        ephemeral=veiled(ctx.caller.place, memories),
        data=data,
    )


async def about(ctx: Context, name: str, asked: int | None) -> tuple[Reply, Page]:
    memories, wanted = await _current(ctx), name.casefold().removeprefix("my ").removeprefix("your ")
    ids = {key for project, keys in projects(memories).items() if project.casefold() == name.casefold() for key in keys}
    for person in people(memories):
        ids.update(person.memories if wanted in ((person.name or "").casefold(), person.relation) else ())
    if not (ids := ids or {each.id for each in memories if mentions(each.text, name)}):
        raise Refusal(f"None of your memories names that. {cmd('profile')} lists the people and projects that I know.")
    page = Page.of(ctx, asked, len(ids))
    async with ctx.read() as space_tx:
        found = await space_tx.memories.some(page.cut(sorted(ids, reverse=True)))
    reply = Reply(
        title=f"{name}: {count(len(ids), 'memory')}",
        items=tuple(item(memory, quoted=False) for memory in found),
        ephemeral=veiled(ctx.caller.place, found),
        data=[memory_json(memory) for memory in found],
    )
    return reply, page
