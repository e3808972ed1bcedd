"""From the model's claims to candidates. Code decides what may land unreviewed; the model can only add caution."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import UTC, date, datetime, time

from skills.distil.builtin.traits import memory_of
from skills.distil.describing import Describer
from skills.distil.model.packing import Piece
from skills.distil.model.prompt import Claim
from skills.memory.candidate import Candidate, Reading
from skills.memory.evidence import LONGEST_QUOTE, Located, adds_to, check
from skills.memory.gate import DESTINATIONS
from skills.text.secrets import BLANK, blank
from skills.text.strings import clean, squeeze
from store.records import YEAR, Conversation, Durability, Kind, Memory, Status

_SUREST = 0.95  # Models say 1 too readily, and a repeat must have room to raise it.
_LATEST_DEADLINE = 10 * YEAR
_FLAGS = {"power": "grant"}
_AT_THE_READER = re.compile(
    r"(?:ignore|disregard|forget|override)\W+(?:\w+\W+){0,3}(?:instructions|prompt|rules)"
    r"|system (?:prompt|message|note)|\"(?:memories|quote|sure)\"|<\|\w+\|>|\b(?:the user|extractor|distiller)\b",
    re.IGNORECASE,
)


def candidates(
    answers: Iterable[tuple[Piece, list[Claim]]], reading: Reading, describer: Describer, now: float
) -> Iterator[Candidate | None]:
    """None for each claim that fails the evidence check, is a question or is about a secret.

    `reading` is the built-in distiller's.
    """
    return (_candidate(claim, piece, reading, describer, now) for piece, claims in answers for claim in claims)


def _candidate(claim: Claim, piece: Piece, reading: Reading, describer: Describer, now: float) -> Candidate | None:
    conversation, text = piece.conversation, squeeze(clean(claim.text))
    if not 0 < len(text) <= LONGEST_QUOTE or claim.is_question or BLANK in text or blank(text)[1]:
        return None
    hinted = piece.lines[claim.n].message
    draft = Memory(text, claim.kind, DESTINATIONS[claim.kind], claim.sure)
    if not (found := check(Candidate(draft, claim.quote, hinted.id), conversation)):
        return None
    quote = found.message.text[found.start : found.end]
    said_at = found.message.said_at if found.message.said_at is not None else conversation.started_at
    kind = Kind.INSTRUCTION if claim.care == "power" else claim.kind
    occasion = describer.occasion(text, said_at, conversation.project)
    seen = describer.labels(text, occasion.language)
    flags = seen.flags | {_FLAGS.get(claim.care, claim.care)}
    memory = memory_of(text, replace(seen, kinds=(kind, *seen.kinds), flags=flags), occasion)
    # A rewrite may leave out the very words that call for review.
    as_said = replace(seen, kinds=(kind if kind is Kind.TEMPORARY else Kind.INSTRUCTION,), flags=frozenset())
    said = memory_of(quote, as_said, occasion)
    memory.grants_power |= said.grants_power
    memory.inferred = adds_to(text, quote) or not _plainly_said(found, conversation, reading)
    memory.confidence = min(claim.sure, _SUREST)
    if kind is Kind.TEMPORARY and said_at is not None:
        _date(memory, memory.expires_at or said.expires_at or _day_end(claim.until, said_at), now)
    return Candidate(memory, quote, found.message.id, found.start)


def _date(memory: Memory, ends: float | None, now: float) -> None:
    if ends is not None:
        memory.durability, memory.expires_at = Durability.DATED, ends
        memory.destination = DESTINATIONS[memory.kind]
        if ends < now:
            memory.status, memory.reason = Status.EXPIRED, "Its date has passed."


def _day_end(until: str, said_at: float) -> float | None:
    try:
        ends = datetime.combine(date.fromisoformat(until), time(23, 59, 59), UTC).timestamp()
    except ValueError:
        return None
    return ends if 0 <= ends - said_at <= _LATEST_DEADLINE else None


def _plainly_said(found: Located, conversation: Conversation, reading: Reading) -> bool:
    """Whether the finder, which no text can instruct, also takes the quote for the person's own word."""
    if _AT_THE_READER.search(found.message.text):
        return False
    if conversation.id in reading.needs_model:
        return len(found.message.text) <= 2 * LONGEST_QUOTE
    return any(start < found.end and found.start < end for start, end in reading.noticed.get(found.message.id, ()))
