"""A step as an entry of a reply, and as JSON."""

from datetime import datetime, tzinfo
from typing import Any

from skills.core.replies import Button, Item
from skills.memory.showing import limits, memory_json, quote
from skills.text.redline import redline
from skills.timeline.steps import Step
from store.records import SELF, Status

MOST_EDITS = 3


def day_in(at: float | None, zone: tzinfo) -> str | None:
    return None if at is None else datetime.fromtimestamp(at, zone).date().isoformat()


def span(step: Step, zone: tzinfo) -> str:
    """When it held."""
    began, ended = day_in(step.began, zone), day_in(step.ended, zone)
    if step.memory.status == Status.PENDING:
        return f"Said {began or 'on an unknown day'}, not yet reviewed"
    if step.memory.status == Status.ACTIVE:
        return f"Since {began}" if began else "Undated"
    return f"{began or 'Undated'} to {ended or 'an unknown day'}"


def _heading(step: Step) -> str:
    subject, topic = step.thread
    return topic if subject == SELF else f"{subject.rpartition(':')[2]}: {topic}"


def item(step: Step, zone: tzinfo, shown: list[Step]) -> Item:
    """`shown` is all on its page. What replaced it is spelt out only if that is not among them."""
    memory, successor = step.memory, step.replaced_by
    lines = [f"{span(step, zone)}: {step.redline}"]
    for edit in step.edits[-MOST_EDITS:]:
        marked = redline(edit.before["text"], edit.after["text"])
        lines.append(f"{edit.action.capitalize()} {day_in(edit.at, zone)}: {marked}")
    if successor and successor not in shown:
        lines.append(f"Then: {successor.memory.text}")
    earlier = ", ".join(f"#{each.memory.id}" for each in step.replaces)
    verb = "would replace" if memory.status == Status.PENDING else "replaced"
    ending = f"replaced by #{successor.memory.id}" if successor else memory.status.value if step.ended else ""
    parts = (f"#{memory.id}", _heading(step), limits(memory), earlier and f"{verb} {earlier}", ending)
    source = (Button("Source", "source", {"id": f"#{memory.id}"}),) if memory.evidence else ()
    return Item("\n".join(lines), " · ".join(filter(None, parts)), tuple(map(quote, memory.evidence[:1])), source)


def links(step: Step, zone: tzinfo) -> dict[str, Any]:
    """When it held, and between what."""

    def brief(other: Step) -> dict[str, Any]:
        return {"id": other.memory.id, "text": other.memory.text, "from": day_in(other.began, zone)}

    return {
        "from": day_in(step.began, zone),
        "to": day_in(step.ended, zone),
        "replaces": [brief(each) for each in step.replaces],
        "replaced_by": step.replaced_by and brief(step.replaced_by),
    }


def step_json(step: Step, zone: tzinfo) -> dict[str, Any]:
    edits = [{"date": day_in(e.at, zone), "redline": redline(e.before["text"], e.after["text"])} for e in step.edits]
    return memory_json(step.memory) | links(step, zone) | {"redline": step.redline, "edits": edits}
