"""Candidates from a vendor's or an agent's own memories of the person. They need no distilling, and always wait."""

from collections.abc import Iterator
from dataclasses import replace

from skills.distil.describing import Describer
from skills.memory.candidate import Candidate
from skills.memory.gate import DESTINATIONS
from skills.text.sentences import split
from skills.text.strings import squeeze
from store.records import Conversation, Destination, Kind

LONGEST_QUOTE = 400
_CONFIDENCE = {"high": 0.8, "medium": 0.65, "low": 0.45}


def _pieces(text: str) -> Iterator[tuple[int, int]]:
    """An entry whole if it can be quoted whole, and otherwise by sentence."""
    for start, end in [(0, len(text))] if len(text) <= LONGEST_QUOTE else split(text):
        yield start, min(end, start + LONGEST_QUOTE)


def read_summary(summary: Conversation, describer: Describer) -> Iterator[Candidate]:
    for message in summary.messages:
        hints = {name: value.lower() for name, value in (message.hints or {}).items()}
        for start, end in _pieces(message.text) if message.id > summary.distilled_through else ():
            quote = message.text[start:end]
            memory = describer.describe(squeeze(quote), message.said_at or summary.started_at)
            if hints.get("kind") in list(Kind):
                memory.kind = Kind(hints["kind"])
                memory.destination = DESTINATIONS[memory.kind]
            if hints.get("destination") in list(Destination):
                memory.destination = Destination(hints["destination"])
            confidence = _CONFIDENCE.get(hints.get("confidence", ""), _CONFIDENCE["medium"])
            memory = replace(memory, inferred=True, confidence=confidence, project=summary.project or memory.project)
            yield Candidate(memory, quote, message.id, start)
