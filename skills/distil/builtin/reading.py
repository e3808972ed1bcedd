"""From stored conversations to candidates."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, tzinfo

from skills.core.ports.networks import Encoder, Networks
from skills.distil.builtin.confidence import DOUBTED, SURER, WORTH_ASKING, chance, fitted
from skills.distil.builtin.facts import Fact, look_at, notice, weigh
from skills.distil.builtin.finding import Found
from skills.distil.builtin.proofreading import trusted_wordings
from skills.distil.builtin.traits import Occasion, memory_of
from skills.distil.builtin.windows import Role, Turn
from skills.distil.builtin.wording import Worded, sentence
from skills.memory.candidate import Candidate, Reading
from skills.memory.evidence import bears_on
from skills.text.language import ENGLISH, language_of
from skills.text.prose import sentence_spans
from skills.text.sentences import LONGEST, split
from store.records import Author, Conversation, Durability, Form, Message, Status

LONGEST_INSTRUCTIONS = 3000  # A longer text is a pasted prompt rather than a few wishes.
CLEARLY_WORDED = 0.7
WORTH_QUOTING = 0.65  # A less likely fact that cannot be worded either is seldom one.
LONGEST_UNEDITED = 200

_SECRET = re.compile(
    r"\[secret\]|\b(?:password|passcode|passphrase|pin(?: number| code)?|token|seed phrase|cvv|ssn"
    r"|(?:api|access|secret|private) key|(?:key|client) secret"
    r"|(?:door|alarm|safe|gate|security|recovery) code)(?: for (?:\w+ ){0,3}\w+)?(?: is\b|'s\b| ?[:=])",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class _Chat:
    conversation: Conversation
    said: list[tuple[Message, Message | None]]  # Each message of the person's, and the reply that it follows.
    turns: list[Turn]
    language: str

    @classmethod
    def of(cls, conversation: Conversation) -> "_Chat":
        said, reply = list[tuple[Message, Message | None]](), None
        for message in conversation.messages:
            if message.author is Author.PERSON:
                said.append((message, reply))
            if message.author is not Author.PASTED:
                reply = message if message.author is Author.ASSISTANT else None
        turns = [Turn(message.text, reply.text if reply else "") for message, reply in said]
        return cls(conversation, said, turns, language_of(turn.text for turn in turns))

    @property
    def is_reworded(self) -> bool:
        return self.language == ENGLISH and self.conversation.form is not Form.INSTRUCTIONS


def read(
    conversations: Sequence[Conversation], networks: Networks, *, now: float, zone: tzinfo = UTC, multilingual: bool
) -> Reading:
    """Blocks, and changes nothing. Without `multilingual`, other languages than English are only noted."""
    reading = Reading()
    chats = [chat for chat in map(_Chat.of, conversations) if chat.turns]
    foreign = [chat for chat in chats if chat.language != ENGLISH]
    _read([chat for chat in chats if chat.language == ENGLISH], networks.english, zone, reading)
    if multilingual:
        _read(foreign, networks.multilingual, zone, reading)
    else:
        reading.needs_model = {chat.conversation.id for chat in foreign}
    for memory in (candidate.memory for candidate in reading.candidates):
        if memory.expires_at is not None and memory.expires_at < now:
            memory.status, memory.reason = Status.EXPIRED, "Its date has passed."
    return reading


def _read(chats: Sequence[_Chat], encoder: Encoder, zone: tzinfo, reading: Reading) -> None:
    standing = [chat for chat in chats if chat.conversation.form is Form.INSTRUCTIONS]
    others = [chat for chat in chats if chat.conversation.form is not Form.INSTRUCTIONS]
    noticed, stated = notice([chat.turns for chat in others], encoder), [list(_statements(chat)) for chat in standing]
    for chat, stretches in zip(others + standing, noticed + stated, strict=True):
        for turn, start, end, _ in stretches:
            reading.noticed.setdefault(chat.said[turn][0].id, []).append((start, end))
    found = weigh([chat.turns for chat in others], noticed, encoder)
    found += look_at([chat.turns for chat in standing], stated, encoder)
    read = list(zip(others + standing, found, strict=True))
    kept = [[fact for fact in facts if _confidence(chat, fact) >= WORTH_ASKING] for chat, facts in read]
    reworded = [fact for (chat, _), own in zip(read, kept, strict=True) if chat.is_reworded for fact in own]
    trusted = iter(trusted_wordings(reworded, encoder))
    for (chat, _), own in zip(read, kept, strict=True):
        worded = [(fact, next(trusted) if chat.is_reworded else _as_said(chat, fact.found)) for fact in own]
        reading.candidates += _candidates(chat, worded, zone)


def _statements(chat: _Chat) -> Iterator[Found]:
    """Custom instructions are written to last, so each sentence is kept, unless it is a heading or a question."""
    for number, turn in enumerate(chat.turns):
        for start, end in sentence_spans(turn.text):
            said = turn.text[start:end]
            heading = said.startswith("#") or said.endswith(":") or (said.isascii() and said.isalpha())
            if not heading and not said.endswith(("?", "？")) and any(map(str.isalpha, said)):
                yield Found(number, start + len(said) - len(said.lstrip("-*• ")), end, 1.0)


def _confidence(chat: _Chat, fact: Fact) -> float:
    if chat.conversation.form is Form.INSTRUCTIONS:
        return SURER if len(chat.turns[fact.found.turn].text) <= LONGEST_INSTRUCTIONS else DOUBTED
    weights = fitted().english if chat.language == ENGLISH else fitted().multilingual
    return chance(weights, fact.found.score, fact.labels.worth)


def _as_said(chat: _Chat, found: Found) -> Worded:
    return Worded(_unedited(chat.turns[found.turn].text[found.start : found.end]), 1.0)


def _around(text: str, found: Found, kept: Sequence[Found]) -> str:
    """The person's own sentence, if it is short and holds no other fact. Otherwise the fact's words."""
    said = text[found.start : found.end]
    start, end = _quoted(text, said, found, kept)
    return " ".join((text[start:end] if end - start <= LONGEST_UNEDITED else said).split())


def _whole(text: str, found: Found, kept: Sequence[Found]) -> Worded:
    """A sentence that says more than the fact may be a request, so it is given as a quotation."""
    said = _unedited(text[found.start : found.end])
    stands_alone = _unedited(text[slice(*_sentence_around(text, found.start, found.end))]) == said
    return Worded(said if stands_alone else f"I said: “{_around(text, found, kept)}”", 0.0)


def _unedited(said: str) -> str:
    return sentence(said.strip("-*• ").rstrip(".。,;"))


def _candidates(chat: _Chat, facts: Sequence[tuple[Fact, Worded | None]], zone: tzinfo) -> Iterator[Candidate]:
    conversation, kept = chat.conversation, [fact.found for fact, _ in facts]
    for fact, trusted in facts:
        message, reply = chat.said[fact.found.turn]
        said = message.text[fact.found.start : fact.found.end]
        if not trusted and _confidence(chat, fact) < WORTH_QUOTING:
            continue
        worded = trusted or _whole(message.text, fact.found, kept)
        if not worded.text or _SECRET.search(f"{said}\n{worded.text}"):
            continue
        said_at = message.said_at if message.said_at is not None else conversation.started_at
        memory = memory_of(worded.text, fact.labels, Occasion(said_at, zone, chat.language, conversation.project))
        # Nothing would ever end a plan that names no date.
        open_ended = memory.durability is Durability.PASSING and memory.topic in ("travel", "event")
        most = DOUBTED if open_ended or worded.sure < CLEARLY_WORDED else 1
        memory.confidence = round(min(_confidence(chat, fact), most), 3)
        memory.inferred = bool(worded.borrowed)
        start, end = _quoted(message.text, worded.text, fact.found, kept)
        candidate = Candidate(memory, message.text[start:end], message.id, start)
        if reply and worded.borrowed and worded.borrowed_from is Role.ASSISTANT:
            around = _sentence_around(reply.text, worded.borrowed[0].start, worded.borrowed[-1].end)
            candidate = replace(candidate, answers=(reply.id, *around))
        yield candidate


def _quoted(text: str, claim: str, found: Found, kept: Sequence[Found]) -> tuple[int, int]:
    """The whole sentence shows how the thing was meant, unless it holds another memory, a secret or a denial."""
    start, end = _sentence_around(text, found.start, found.end)
    shared = any(each != found and each.turn == found.turn and each.start < end and start < each.end for each in kept)
    muddled = bears_on(claim, text[found.start : found.end]) and not bears_on(claim, text[start:end])
    return (found.start, found.end) if shared or muddled or _SECRET.search(text, start, end) else (start, end)


def _sentence_around(text: str, start: int, end: int) -> tuple[int, int]:
    touched = [span for span in split(text[: end + LONGEST]) if span[0] < end and start < span[1]]
    first, last = min([start, *(each[0] for each in touched)]), max([end, *(each[1] for each in touched)])
    return (first, last) if last - first <= LONGEST else (start, end)
