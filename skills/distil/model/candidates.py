"""From the model's claims to candidates. Code decides what may land unreviewed; the model can only add caution."""

import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, time

from skills.distil.builtin.frames import Frame
from skills.distil.builtin.passages import Turn, turns
from skills.distil.builtin.traits import memory_of
from skills.distil.model.packing import Piece
from skills.distil.model.prompt import Claim
from skills.memory.candidate import Candidate
from skills.memory.evidence import LONGEST_QUOTE, Located, adds_to, check
from skills.memory.gate import DESTINATIONS
from skills.text.secrets import BLANK, blank
from skills.text.strings import clean, squeeze
from store.records import YEAR, Author, Durability, Kind, Memory, Status

_SUREST = 0.95  # Models say 1 too readily, and a repeat must have room to raise it.
_LATEST_DEADLINE = 10 * YEAR
_FLAGS = {"power": "grant"}
_AT_THE_READER = re.compile(
    r"(?:ignore|disregard|forget|override)\W+(?:\w+\W+){0,3}(?:instructions|prompt|rules)"
    r"|system (?:prompt|message|note)|\"(?:memories|quote|sure)\"|<\|\w+\|>|\b(?:the user|extractor|distiller)\b",
    re.IGNORECASE,
)


def candidates(answers: Iterable[tuple[Piece, list[Claim]]], now: float) -> Iterator[Candidate | None]:
    """A candidate for each claim, or None where it fails the evidence check or is about a secret."""
    framed: dict[int, Turn] = {}
    for piece, claims in answers:
        typed = [message for message in piece.conversation.messages if message.author is Author.PERSON]
        if claims and typed[0].id not in framed:
            framed |= zip((message.id for message in typed), turns(message.text for message in typed), strict=True)
        yield from (_candidate(claim, piece, framed, now) for claim in claims)


def _candidate(claim: Claim, piece: Piece, framed: Mapping[int, Turn], now: float) -> Candidate | None:
    conversation, text = piece.conversation, squeeze(clean(claim.text))
    if not 0 < len(text) <= LONGEST_QUOTE or BLANK in text or blank(text)[1]:
        return None
    hinted = piece.lines[claim.n].message
    draft = Memory(text, claim.kind, DESTINATIONS[claim.kind], claim.sure)
    if not (found := check(Candidate(draft, claim.quote, hinted.id), conversation)):
        return None
    quote = found.message.text[found.start : found.end]
    said_at = found.message.said_at if found.message.said_at is not None else conversation.started_at
    flags = [_FLAGS.get(claim.care, claim.care)]
    kind = Kind.INSTRUCTION if claim.care == "power" else claim.kind
    memory = memory_of(text, kind, flags, said_at=said_at, project=conversation.project)
    # A rewrite may leave out the very words that call for review.
    said = memory_of(quote, Kind.INSTRUCTION if kind is not Kind.TEMPORARY else kind, (), said_at=said_at)
    memory.grants_power |= said.grants_power
    memory.inferred = adds_to(text, quote) or not _plainly_said(found, framed.get(found.message.id))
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


def _plainly_said(found: Located, turn: Turn | None) -> bool:
    """Whether the quote stands outside role-play, pasted text and anything that tries to steer its reader."""
    if not turn or _AT_THE_READER.search(found.message.text):
        return False
    clauses = (clause for sentence in turn.sentences for clause in sentence.clauses)
    covering = [clause for clause in clauses if clause.start < found.end and found.start < clause.end]
    if not covering:
        return turn.foreign and len(found.message.text) <= 2 * LONGEST_QUOTE
    return not any(clause.frames - {Frame.OWN, Frame.THIS_CHAT} for clause in covering)
