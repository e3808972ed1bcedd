"""The log of what was done to memories: when, by whom, and what it changed."""

from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any

from skills.core.replies import Item
from skills.memory import erasures
from skills.memory.showing import quote
from skills.review.memory_commands import change_json
from skills.text.redline import redline, replacement
from skills.text.strings import day
from skills.timeline.drawing import day_in, links
from skills.timeline.steps import ROUTINE, Step, Steps
from store.database import SpaceTransaction
from store.records import Change, Memory, Status

_SHOWN = {"status": "", "kind": "kind ", "destination": "goes to ", "project": "project ", "expires_at": "until "}


@dataclass(frozen=True)
class Entry:
    at: float
    item: Item
    data: dict[str, Any]
    shows: tuple[Memory, ...] = ()


def _exchange(change: Change, step: Step | None) -> tuple[Step, Step] | None:
    """The old and the new, if this change put one in the other's place and that still stands."""
    if step and change.action == "approved" and step.memory.status != Status.PENDING and step.replaces:
        return step.replaces[-1], step
    if step and step.replaced_by and change.after.get("status") == Status.SUPERSEDED:
        return step, step.replaced_by
    return None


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


def _when(at: float, zone: tzinfo) -> str:
    return f"{datetime.fromtimestamp(at, zone):%Y-%m-%d %H:%M}"


def _entry(change: Change, memory: Memory, text: str, step: Step | None, zone: tzinfo) -> Entry:
    said, shows = day_in(memory.said_at, zone), (memory,)
    dated = said and f"said {said}"
    if exchange := _exchange(change, step):
        old, new = exchange
        if old is step:
            text, dated = f"[-{text}-]", f"held from {said or 'an unknown day'} to {day_in(old.ended, zone)}"
            text += f"\nThen: {new.memory.text}"
        else:
            text = replacement(old.memory.text, text)
    marked = _redline(change, text)
    note = " · ".join(filter(None, (_when(change.at, zone), f"#{memory.id} {change.action} by {change.by}", dated)))
    data = change_json(change) | {"memory": memory.id, "time": _when(change.at, zone), "redline": marked, "said": said}
    return Entry(
        change.at,
        Item(marked, note, tuple(map(quote, memory.evidence[:1])) if exchange else ()),
        data | (links(step, zone) if step else {}),
        shows + tuple(each.memory for each in exchange or ()),
    )


async def entries(
    space_tx: SpaceTransaction, steps: Steps, zone: tzinfo, memory_id: int | None, most: int | None
) -> list[Entry]:
    """Newest first: everything of one memory, or else the decisions about all of them."""
    changes = await space_tx.journal.newest(most, leaving_out=() if memory_id else ROUTINE, memory_id=memory_id)
    memories = {each.id: each for each in await space_tx.memories.some(change.memory_id for change in changes)}
    texts, found = {key: memory.text for key, memory in memories.items()}, []
    for change in changes:
        key = change.memory_id
        found.append(_entry(change, memories[key], texts[key], steps.get(key), zone))
        # Going back in time, so that each entry shows the wording of its own day.
        texts[key] = change.before.get("text", texts[key])
    for at, by, counts in [] if memory_id else await erasures.all(space_tx):
        data = {"date": day(at), "time": _when(at, zone), "by": by, "action": "forgotten", "counts": counts}
        found.append(Entry(at, Item(erasures.summary(counts), f"{_when(at, zone)} · forgotten by {by}"), data))
    return sorted(found, key=lambda entry: -entry.at)
