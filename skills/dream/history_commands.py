"""What was decided, when, by whom, and what it changed."""

from datetime import datetime, tzinfo
from typing import Annotated, Any

from pydantic import Field

from skills.commitments.clock import zone_of
from skills.core.commands import POSITIONAL, Arguments, Id, command
from skills.core.context import Context
from skills.core.paging import PAGE
from skills.core.replies import Button, Item, Reply
from skills.dream.pages import redline
from skills.memory import erasures
from skills.memory.decisions import find
from skills.memory.showing import veiled
from skills.review.memory_commands import change_json
from skills.text.strings import day
from store.records import Change, Memory

# These are no decisions, and an import makes thousands of them.
ROUTINE = ("found", "confirmed", "held", "extended")
_SHOWN = {"status": "", "kind": "kind ", "destination": "goes to ", "project": "project ", "expires_at": "until "}


class History(Arguments):
    id: Annotated[Id | None, POSITIONAL] = Field(None, description="One memory's number. Without it, all decisions.")
    limit: int = Field(PAGE, ge=0, description="How many, newest first. At the terminal, 0 is all.")
    page: int = Field(1, ge=1, le=100_000, description="Which page.")


def _redline(change: Change, text: str) -> str:
    lines = [redline(change.before["text"], change.after["text"]) if "text" in change.before else text]
    for name, label in _SHOWN.items():
        if name in change.after:
            old, new = (
                day(each.get(name)) if name == "expires_at" else each.get(name)
                for each in (change.before, change.after)
            )
            lines.append(label + redline(old or "", new or ""))
    return "\n".join(lines)


def _entries(changes: list[Change], memories: dict[int, Memory], zone: tzinfo) -> list[tuple[float, Item, Any]]:
    texts, entries = {key: memory.text for key, memory in memories.items()}, []
    for change in changes:
        marked = _redline(change, texts[change.memory_id])
        # Going back in time, so that each entry shows the wording of its own day.
        texts[change.memory_id] = change.before.get("text", texts[change.memory_id])
        note = f"{_when(change.at, zone)} · #{change.memory_id} {change.action} by {change.by}"
        data = change_json(change) | {"memory": change.memory_id, "time": _when(change.at, zone), "redline": marked}
        entries.append((change.at, Item(marked, note), data))
    return entries


def _when(at: float, zone: tzinfo) -> str:
    return f"{datetime.fromtimestamp(at, zone):%Y-%m-%d %H:%M}"


@command("history", "Show what was decided about your memories, when and by whom, with the redline.", topic="Tidy")
async def history(ctx: Context, args: History) -> Reply:
    size = args.limit if ctx.local else min(args.limit or PAGE, PAGE)
    end, zone = size * args.page or None, zone_of(ctx.app, ctx.preferences)
    async with ctx.read() as space_tx:
        await find(space_tx, [args.id] if args.id is not None else [])
        journal = space_tx.journal
        changes = await journal.newest(
            end and min(end + 1, 2**31), leaving_out=() if args.id else ROUTINE, memory_id=args.id
        )
        memories = {each.id: each for each in await space_tx.memories.some(change.memory_id for change in changes)}
        erased = [] if args.id else await erasures.all(space_tx)
    entries = _entries(changes, memories, zone)
    for at, by, counts in erased:
        data = {"date": day(at), "time": _when(at, zone), "by": by, "action": "forgotten", "counts": counts}
        entries.append((at, Item(erasures.summary(counts), f"{_when(at, zone)} · forgotten by {by}"), data))
    entries.sort(key=lambda entry: -entry[0])
    shown = entries[size * (args.page - 1) : end]
    older = Button("Older", "history", args.model_dump() | {"page": args.page + 1})
    return Reply(
        "" if shown else "There is nothing older." if entries else "Nothing has been decided yet.",
        f"History of memory {args.id}" if args.id else "History",
        items=tuple(item for _, item, _ in shown),
        buttons=(older,) if end is not None and len(entries) > end else (),
        ephemeral=veiled(ctx.caller.place, memories.values()),
        data=[data for _, _, data in shown],
    )
