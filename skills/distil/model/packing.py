"""Fills each call with as many conversations as fit, and cuts a long one into pieces rather than short."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from skills.core.ports.chat_models import tokens
from skills.core.ports.endpoint import Endpoint
from skills.distil.model import prompt
from skills.distil.model.structured import escaped
from skills.distil.model.triage import FRAME, GAP, Line, triage
from skills.text import sentences
from skills.text.strings import checksum, day
from store.records import Conversation

MOST_TOKENS_IN = 4500  # Models overlook more as the text grows, whatever their window.
MOST_TOKENS_OUT = 8000
_LINE_TOKENS = 8  # The JSON around a line.


@dataclass(frozen=True, slots=True)
class Piece:
    """A conversation or a part of one. The model's answers are cached by piece."""

    conversation: Conversation
    lines: tuple[Line, ...]
    tokens: int

    @property
    def date(self) -> str | None:
        return day(self.lines[-1].message.said_at or self.conversation.started_at)

    @property
    def transcript(self) -> prompt.Transcript:
        return prompt.Transcript(self.date, [(line.message.author.value, line.text) for line in self.lines])

    def digest(self, endpoint: Endpoint) -> str:
        """The key of a piece in the cache.

        Equal for the same words, read by the same model under the same instructions.
        """
        content = "\0".join((endpoint.url, endpoint.model, prompt.INSTRUCTIONS, prompt.render([self.transcript])))
        return checksum(content)


def room(endpoint: Endpoint) -> tuple[int, int]:
    """The tokens of conversation that one call may carry, and the tokens that its answer may take."""
    free = endpoint.context - tokens(prompt.INSTRUCTIONS + prompt.REPAIR) - 100
    carried = min(MOST_TOKENS_IN, free * 55 // 100)
    return carried, min(MOST_TOKENS_OUT, free - carried)


def pieces(conversation: Conversation, limit: int) -> list[Piece]:
    """Cut a conversation into pieces that fit a call.

    Each later piece begins with the conversation's opening, which says what sort of talk it is.
    """
    lines = triage(conversation)
    if not lines:
        return []
    opening = Line(lines[0].message, lines[0].text[:FRAME] + GAP)
    groups: list[list[Line]] = [[]]
    used = 0
    for part in (part for line in lines for part in _parts(line, limit - _size(opening))):
        if groups[-1] and used + _size(part) > limit:
            groups.append([opening])
            used = _size(opening)
        groups[-1].append(part)
        used += _size(part)
    return [Piece(conversation, tuple(group), sum(map(_size, group)) + _LINE_TOKENS) for group in groups]


def pack(waiting: Iterable[Piece], limit: int) -> Iterator[list[Piece]]:
    current: list[Piece] = []
    used = 0
    for piece in waiting:
        if current and used + piece.tokens > limit:
            yield current
            current, used = [], 0
        current.append(piece)
        used += piece.tokens
    if current:
        yield current


def _size(line: Line) -> int:
    return tokens(escaped(line.text)) + _LINE_TOKENS


def _parts(line: Line, limit: int) -> Iterator[Line]:
    if _size(line) <= limit:
        yield line
        return
    begin = used = 0
    for start, end in sentences.split(line.text):
        size = tokens(escaped(line.text[start : end + 1]))
        if used and used + size + _LINE_TOKENS > limit:
            yield Line(line.message, line.text[begin:start].rstrip())
            begin, used = start, 0
        used += size
    yield Line(line.message, line.text[begin:])
