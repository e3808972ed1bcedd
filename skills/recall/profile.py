"""Who the bot thinks someone is."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.paging import PAGE, Page
from skills.core.replies import Button, Item, Reply, cmd
from skills.distil.model.choice import chosen
from skills.memory import portrait
from skills.memory.portrait import Clause, Line, Portrait, outline, rewordings
from skills.memory.portrait.lines import fill
from skills.memory.showing import item, limits, memory_json, veiled
from skills.recall.people import mentions, people
from skills.text.strings import count, shorten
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
OVER = "Over by now"
# What fits in one chat message. The terminal shows everything.
IN_CHAT, LINES_TO_A_PAGE, LONGEST_LINE = 3000, 8, 450


async def current(ctx: Context) -> list[Memory]:
    """The surest first."""
    async with ctx.read() as space_tx:
        standing = {each.memory_id for each in await space_tx.cues.all(None, Filters(), time.time())}
        active = await space_tx.memories.all([Status.ACTIVE])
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


def _line_json(line: Line) -> dict[str, Any]:
    return {"section": line.section, "label": line.label, "text": line.text, "memories": line.ids}


def _data(ctx: Context, memories: Sequence[Memory], whole: Portrait) -> dict[str, Any]:
    # A project's detail is a note: it is listed under its project, and is no part of who someone is.
    by_kind = {kind: found for kind in HEADINGS if (found := [m for m in memories if m.kind == kind and not m.project])}
    return {
        "profile": ctx.profile.name,
        "kinds": {kind: [{"id": m.id, "text": m.text, "limits": limits(m)} for m in by_kind[kind]] for kind in by_kind},
        "people": [asdict(each) for each in people(memories)],
        "projects": [{"name": name, "memories": ids} for name, ids in projects(memories).items()],
        "portrait": [_line_json(each) for each in whole.lines],
        "over": [each.id for each in whole.over],
    }


async def ranked(ctx: Context, memories: Sequence[Memory]) -> list[Clause]:
    async with ctx.read() as space_tx:
        reworded = await rewordings.load(space_tx)
    return await asyncio.to_thread(portrait.ranked, memories, reworded=reworded)


def _showing(ctx: Context, reply: Reply, memories: Sequence[Memory]) -> Reply:
    return replace(reply, retells=tuple(each.text for each in memories), ephemeral=veiled(ctx.caller.place, memories))


async def overview(ctx: Context) -> Reply:
    """The portrait: in chat about as much as an agent gets, and at the terminal all of it."""
    memories = await current(ctx)
    clauses = await ranked(ctx, memories)
    whole = fill(clauses, None)
    data = await asyncio.to_thread(_data, ctx, memories, whole)
    if not memories:
        advice = f"Start with {cmd('import')} or {cmd('remember')}, and see what waits in {cmd('review')}."
        return Reply(f"I know nothing about you yet. {advice}", data=data)
    shown = whole if ctx.local else fill(clauses, IN_CHAT, wanted=lambda each: not portrait.is_on_request(each))
    drawn, items = shown.sections(), []
    for name, lines in whole.sections().items():
        told = [each.text + (f" ({_numbers(each.ids)})" if ctx.local else "") for each in drawn.get(name, ())]
        rest = len(
            {key for each in lines for key in each.ids} - {key for each in drawn.get(name, ()) for key in each.ids}
        )
        opens = () if ctx.local else (Button("Open", "profile", {"section": name}),)
        items.append(Item("\n".join([name, *told]), f"and {rest:,} more" if rest else "", buttons=opens))
    buttons = [Button(f"{OVER} ({len(whole.over):,})", "profile", {"section": OVER})] if whole.over else []
    if not ctx.local and await chosen(ctx.app, ctx.profile, "answer"):
        buttons.append(Button("Reword", "profile", {"wording": "model"}))
    correcting = f"{cmd('edit ID')} corrects a memory" if ctx.local else "Open a section to correct a line"
    reply = Reply(
        f"From {count(len(memories), 'memory')}. {correcting}, and {cmd('profile NAME')} opens a person or a project.",
        "Who I think you are",
        items=tuple(items),
        note="It is written for an agent to read, so “they” is you.",
        buttons=tuple(buttons),
        data=data,
    )
    return _showing(ctx, reply, shown.memories)


def _numbers(ids: Sequence[int]) -> str:
    return " ".join(f"#{each}" for each in ids)


def _section_named(words: str) -> str:
    fitting = [each for each in (*outline.SECTIONS, OVER) if words.casefold() in each.casefold()]
    if not fitting:
        raise Refusal(f"There is no such section. They are: {'; '.join((*outline.SECTIONS, OVER))}.")
    return min(fitting, key=len)


async def section(ctx: Context, words: str, asked: int | None) -> tuple[Reply, Page]:
    """All the lines of one section, also those for which an agent's portrait has no room."""
    name, whole = _section_named(words), fill(await ranked(ctx, await current(ctx)), None)
    if name == OVER:
        text = f"Time has passed these by, so the portrait leaves them out. {cmd('pin ID')} puts one back."
        return _listing(ctx, name, whole.over, asked, text)
    lines = whole.sections().get(name, [])
    page = Page.of(ctx, asked, len(lines), LINES_TO_A_PAGE)
    items = (
        Item(
            each.text if ctx.local else shorten(each.text, LONGEST_LINE),
            _numbers(each.ids) if ctx.local or len(each.ids) <= PAGE else count(len(each.ids), "memory"),
            buttons=(Button("Correct", "profile", {"line": each.clauses[0].memory.id}),),
        )
        for each in page.cut(lines)
    )
    reply = Reply(
        "" if lines else "Nothing is in this section yet.",
        name,
        items=tuple(items),
        data=[_line_json(each) for each in page.cut(lines)],
    )
    return _showing(ctx, reply, [memory for each in page.cut(lines) for memory in each.memories]), page


async def line(ctx: Context, memory_id: int, asked: int | None) -> tuple[Reply, Page]:
    """The memories behind the line that has this one, each to be edited or removed."""
    lines = fill(await ranked(ctx, await current(ctx)), None).lines
    if not (found := next((each for each in lines if memory_id in each.ids), None)):
        raise Refusal(f"Memory {memory_id} is not in your portrait now. {cmd('profile')} shows it as it is.")
    text = "The line is made from these memories, and changes when you edit or remove one."
    reply, page = _listing(ctx, found.label, found.memories, asked, text, quoted=True)
    return replace(reply, retells=tuple(each.text for each in filter(None, [found.heading.source]))), page


def _listing(
    ctx: Context, title: str, memories: Sequence[Memory], asked: int | None, text: str = "", *, quoted: bool = False
) -> tuple[Reply, Page]:
    page = Page.of(ctx, asked, len(memories))
    reply = Reply(
        text,
        f"{title}: {count(len(memories), 'memory')}",
        items=tuple(item(each, quoted=quoted) for each in page.cut(memories)),
        ephemeral=veiled(ctx.caller.place, page.cut(memories)),
        data=[memory_json(each) for each in page.cut(memories)],
    )
    return reply, page


async def about(ctx: Context, name: str, asked: int | None) -> tuple[Reply, Page]:
    memories, wanted = await current(ctx), name.casefold().removeprefix("my ").removeprefix("your ")
    ids = {key for project, keys in projects(memories).items() if project.casefold() == name.casefold() for key in keys}
    for person in people(memories):
        ids.update(person.memories if wanted in ((person.name or "").casefold(), person.relation) else ())
    if not (ids := ids or {each.id for each in memories if mentions(each.text, name)}):
        raise Refusal(f"None of your memories names that. {cmd('profile')} lists the people and projects that I know.")
    return _listing(ctx, name, sorted((each for each in memories if each.id in ids), key=lambda m: -m.id), asked)
