"""How a memory is shown wherever it is listed: as a list entry, and as JSON."""

from collections.abc import Iterable
from typing import Any

from skills.core.chat import Place
from skills.core.replies import Button, Item, Quote
from skills.text.strings import day, shorten, squeeze
from store.records import Author, Evidence, Memory, Sensitivity, Status

# Discord's developer policy asks bots not to send it health or financial data.
VEILING_PLATFORMS = ("discord",)
_WHO = {Author.PERSON: "", Author.PASTED: "pasted text, ", Author.ASSISTANT: "the assistant's words, "}


def veiled(place: Place, memories: Iterable[Memory]) -> bool:
    """Whether any of these is sensitive on a platform where that may be shown only in an ephemeral message."""
    return place.platform in VEILING_PLATFORMS and any(each.sensitivity != Sensitivity.NONE for each in memories)


def last_said(memory: Memory) -> float | None:
    return max((each.said_at for each in memory.evidence if each.said_at), default=memory.said_at)


def quote(evidence: Evidence) -> Quote:
    caption = f"{_WHO[evidence.author]}{day(evidence.said_at) or 'undated'}, {shorten(squeeze(evidence.title), 80)}"
    return Quote(evidence.quote, caption, evidence.url)


def limits(memory: Memory) -> str:
    """The bounds that travel with a memory into recall and every export."""
    parts = [f"only in project {memory.project}"] if memory.project else []
    parts += [f"until {day(memory.expires_at)}"] if memory.expires_at else []
    parts += ["ask first"] if memory.ask_first else []
    return ", ".join(parts)


def note(memory: Memory) -> str:
    status = "" if memory.status == Status.ACTIVE else memory.status.value
    ended = f"ended {day(memory.ended_at)}" if memory.ended_at else ""
    parts = (f"#{memory.id}", memory.kind.value, day(memory.said_at), limits(memory), status, ended)
    return " · ".join(filter(None, parts))


def edit_button(memory: Memory) -> Button:
    return Button("Edit", "edit", {"id": memory.id}, opens_form=True)


def item(memory: Memory, *, quoted: bool = True) -> Item:
    live = memory.status in (Status.ACTIVE, Status.PENDING)
    buttons = (edit_button(memory), Button("Remove", "reject", {"ids": [memory.id]}, "no")) if live else ()
    return Item(memory.text, note(memory), tuple(map(quote, memory.evidence[:quoted])), buttons)


def memory_json(memory: Memory) -> dict[str, Any]:
    plain = ("id", "text", "kind", "status", "reason", "conflicts_with", "destination", "project", "durability")
    marks = ("inferred", "sensitivity", "grants_power", "ask_first", "pinned", "superseded_by", "subject", "topic")
    return {name: getattr(memory, name) for name in plain + marks} | {
        "confidence": round(memory.confidence, 3),
        "date": day(memory.said_at),
        "expires": day(memory.expires_at),
        "ended": day(memory.ended_at),
        "evidence": [
            {name: getattr(each, name) for name in ("quote", "conversation", "title", "source", "url", "author")}
            | {"date": day(each.said_at)}
            for each in memory.evidence
        ],
    }
