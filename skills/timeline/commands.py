"""The `history` command: a timeline for a topic or a question, and the log of decisions."""

import re
from dataclasses import replace
from datetime import tzinfo
from typing import TYPE_CHECKING, Annotated

from pydantic import BeforeValidator, Field

from skills.commitments.clock import zone_of
from skills.core.commands import HIDDEN, POSITIONAL, Arguments, InSpace, command
from skills.core.context import Context
from skills.core.paging import PAGE
from skills.core.replies import Button, Reply, cmd
from skills.memory.decisions import find
from skills.memory.showing import veiled
from skills.recall.days import LastDay
from skills.text.strings import count, shorten
from skills.timeline import drawing, log
from skills.timeline.steps import Step, Steps, lineage, load, threads_of

if TYPE_CHECKING:
    from skills.timeline.asking import Answer

STEPS_IN_CHAT = 5  # Each has a quote and a button.
_NUMBER = re.compile(r"#?([0-9]{1,30})")
_HINT = f"For a timeline, name a topic or ask: {cmd('history home')}, {cmd('history what did I decide last month')}."


class History(Arguments):
    # Buttons that are already in chats hold a number here.
    id: Annotated[str | None, BeforeValidator(lambda v: str(v) if isinstance(v, int) else v), POSITIONAL] = Field(
        None, max_length=2000, description="A topic, a question, or a memory's number. Without it, all decisions."
    )
    limit: int = Field(PAGE, ge=0, description="How many to show. At the terminal, 0 is all.")
    page: int = Field(1, ge=1, le=100_000, description="Which page.")
    today: LastDay = Field(None, description="The day from which words like “two weeks ago” are counted.")
    space: InSpace = None
    timeline: Annotated[bool, HIDDEN] = False  # Of a memory's subject and topic, in place of its log.

    def cut(self, ctx: Context, in_chat: int) -> slice:
        size = self.limit if ctx.local else min(self.limit or in_chat, in_chat)
        return slice(size * (self.page - 1), size * self.page or None)

    def turn(self, label: str, cut: slice, total: int) -> tuple[Button, ...]:
        more = cut.stop is not None and total > cut.stop
        return (Button(label, "history", self.model_dump(mode="json") | {"page": self.page + 1}),) if more else ()


@command("history", "Show what held and when, what replaced it, and the words that changed.", topic="Find")
async def history(ctx: Context, args: History) -> Reply:
    zone, number = zone_of(ctx.app, ctx.preferences), _NUMBER.fullmatch(args.id or "")
    memory_id = int(number[1]) if number else None
    async with ctx.read() as space_tx:
        await find(space_tx, [] if memory_id is None else [memory_id])
        steps = await load(space_tx)
    if args.timeline and memory_id in steps:
        return _timeline(ctx, args, lineage(steps, threads_of(steps, [steps[memory_id]])), zone)
    if number or not args.id:
        return await _log(ctx, args, steps, memory_id, zone)
    from skills.timeline.asking import answer  # It loads NumPy.

    found = await answer(ctx.app, ctx.space.id, steps, args.id, zone, args.today)
    reply = _timeline(ctx, args, found.steps, zone, close=found.close)
    search = () if found.steps and found.close else (Button("Search my history", "search", {"query": args.id}),)
    return replace(reply, text=f"{_opening(found)} {reply.text}".strip(), buttons=reply.buttons + search)


def _opening(found: "Answer") -> str:
    if not found.steps:
        return f"None of your memories fits that. {cmd('search')} looks through your whole history. {found.caveat}"
    if not found.days:
        return found.caveat
    return f"For {found.when}." if found.close else f"I have nothing for {found.when}. This is the nearest."


def _timeline(ctx: Context, args: History, steps: list[Step], zone: tzinfo, *, close: bool = True) -> Reply:
    shown = steps[cut := args.cut(ctx, STEPS_IN_CHAT)]
    later = len(steps[cut.start :]) - len(shown)
    text = f"{count(later, 'more step')} on the next page." if later else ""
    named = [other.memory for each in shown for other in (each, *each.replaces, each.replaced_by) if other]
    return Reply(
        "There is no such page." if steps and not shown else text,
        "Timeline",
        items=tuple(drawing.item(each, zone, shown) for each in shown),
        buttons=args.turn("More", cut, len(steps)),
        ephemeral=veiled(ctx.caller.place, named),
        data=[drawing.step_json(each, zone) | {"close": close} for each in shown],
    )


async def _log(ctx: Context, args: History, steps: Steps, memory_id: int | None, zone: tzinfo) -> Reply:
    cut = args.cut(ctx, PAGE)
    async with ctx.read() as space_tx:
        entries = await log.entries(space_tx, steps, zone, memory_id, cut.stop and min(cut.stop + 1, 2**31))
    shown, buttons = entries[cut], args.turn("Older", cut, len(entries))
    text = "" if shown else "There is nothing older." if entries else "Nothing has been decided yet."
    line: list[Step] = []
    if memory_id in steps and args.page == 1:
        line = lineage(steps, [steps[memory_id]])[-PAGE:]
        buttons += (Button("Timeline", "history", {"id": args.id, "timeline": True, "space": args.space}),)
    elif memory_id is None and args.page == 1:
        text = f"{text} {_HINT}".strip()
    named = [each.memory for each in line] + [memory for entry in shown for memory in entry.shows]
    return Reply(
        text,
        f"History of memory {memory_id}" if memory_id else "History",
        facts=tuple((drawing.span(each, zone), shorten(f"#{each.memory.id} {each.redline}", 400)) for each in line),
        items=tuple(each.item for each in shown),
        buttons=buttons,
        ephemeral=veiled(ctx.caller.place, named),
        data=[each.data for each in shown],
    )
