"""What the networks are shown: a conversation in windows for the finder, and one fact in its context for the writer.

Training builds its inputs with these same functions, so a change here needs the networks retrained.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

Spell = Callable[[str], Sequence[int]]  # The pieces of one word.

OPENS, BREAK, LINE = "[CLS]", "[SEP]", "\n"
READ = 20_000  # Characters of one message. Beyond this it is a pasted document.
WINDOW = 176  # Pieces that are judged at once.
REMINDER = 24  # Pieces of each earlier stretch that a window opens with.
FRAMED_TURNS = 12  # For so many turns, how a conversation opened still says how to take it.
SHORT_ANSWER = 48  # Words. A longer turn explains itself without the question.
SHORT_TURN = 160  # Characters. In a longer turn, only the first words point at an earlier one.
FIRST_WORDS = 40  # Characters.
LOOK_BACK = 48  # Pieces of the person's earlier words in which to find who "she" is.
ADVICE = 40  # Pieces from each end of the reply that a turn answers.
LOOK_ON = 14  # Pieces that follow a fact.
LONGEST_FACT = 120  # Pieces.

_WORD = re.compile(r"\w{1,40}(?:['’]\w{1,12})?|\n\s*|([^\w\s])\1*")
_ENDS = frozenset(".?!\n。？！")


class Role(IntEnum):
    JUDGED = 0
    EARLIER = 1
    ASSISTANT = 2
    LATER = 3


class Turn(NamedTuple):
    text: str
    reply: str = ""  # What the assistant had said just before.


class Word(NamedTuple):
    turn: int
    start: int
    end: int
    text: str
    pieces: Sequence[int]


@dataclass(slots=True)
class View:
    """One input to a network."""

    pieces: list[int] = field(default_factory=list)
    types: list[int] = field(default_factory=list)  # The role, and whether the word has a capital.
    words: list[tuple[Word, Role, int]] = field(default_factory=list)  # Each with the place of its first piece.

    def add(self, words: Sequence[Word], role: Role) -> None:
        for word in words:
            self.words.append((word, role, len(self.pieces)))
            self.pieces += word.pieces
            self.types += [2 * role + word.text[0].isupper()] * len(word.pieces)

    def mark(self, pieces: Sequence[int], role: Role = Role.EARLIER) -> None:
        self.pieces += pieces
        self.types += [2 * role] * len(pieces)

    def judged(self) -> list[tuple[Word, int]]:
        return [(word, at) for word, role, at in self.words if role is Role.JUDGED]


def words_of(text: str, turn: int, spell: Spell, start: int = 0, end: int = READ) -> list[Word]:
    """A run of one sign, or of line breaks, is read as one."""
    found = ((each, each[1] or (LINE if each[0][0] == LINE else each[0])) for each in _WORD.finditer(text, start, end))
    return [Word(turn, *each.span(), word, pieces) for each, word in found if (pieces := spell(word))]


def windows(turns: Sequence[Turn], spell: Spell) -> Iterator[View]:
    """Every word of the person's is judged in exactly one window, and short turns share one."""
    view, used = View(), WINDOW
    opening: list[Word] = []
    before: list[Word] = []
    for number, turn in enumerate(turns):
        words = words_of(turn.text, number, spell)
        opening = opening or _first(words, REMINDER)
        for index, part in enumerate(_parts(words)):
            question = _question(turn.reply, number, spell) if len(words) <= SHORT_ANSWER else []
            size = _size(part) + _size(question) + 1
            if used + size > WINDOW:
                if view.words:
                    yield view
                view, used = View(), 0
                view.mark(spell(OPENS))
                reminders = [
                    opening if before and number < FRAMED_TURNS else [],
                    _first(words, REMINDER) if index else [],
                ]
                _remind(view, [*reminders, _last(before, REMINDER)], spell)
            view.add(question, Role.ASSISTANT)
            view.add(part, Role.JUDGED)
            if part[-1] is words[-1]:
                view.mark(spell(BREAK), Role.JUDGED)
            used += size
            before = before[-REMINDER:] + part
    if view.words:
        yield view


def in_context(turns: Sequence[Turn], number: int, start: int, end: int, spell: Spell) -> View:
    """The words of one fact between what led up to them and what follows. The last piece stands for its end."""
    turn = turns[number]
    lead = _last(words_of(turn.text, number, spell, max(0, start - 8 * LOOK_BACK), start), LOOK_BACK)
    view = View()
    view.mark(spell(OPENS))
    room, earlier = LOOK_BACK - _size(lead), list[list[Word]]()
    short, first = len(turn.text) < SHORT_TURN, start < FIRST_WORDS
    for back in range(number - 1, max(-1, number - 4), -1) if short or first else ():
        # People name what a turn is about as it opens.
        if said := _first(words_of(turns[back].text, back, spell, end=8 * LOOK_BACK), min(room, 36)):
            earlier.insert(0, said)
            room -= _size(said)
    _remind(view, earlier, spell)
    if short and first and turn.reply:
        reply = words_of(turn.reply, number, spell)
        head = _first(reply, ADVICE)
        view.add(head + _last(reply[len(head) :], ADVICE), Role.ASSISTANT)
    view.add(lead, Role.EARLIER)
    view.add(_first(words_of(turn.text, number, spell, start, end), LONGEST_FACT), Role.JUDGED)
    view.add(_first(words_of(turn.text, number, spell, end, end + 8 * LOOK_ON), LOOK_ON), Role.LATER)
    view.mark(spell(BREAK), Role.JUDGED)
    return view


def alone(text: str, spell: Spell) -> View:
    """A finished wording, for the writer to say how well it reads."""
    view = View()
    view.mark(spell(OPENS), Role.LATER)
    view.add(_first(words_of(text, 0, spell), LONGEST_FACT), Role.LATER)
    view.mark(spell(BREAK), Role.LATER)
    return view


def _remind(view: View, stretches: Sequence[Sequence[Word]], spell: Spell) -> None:
    shown = {word[:2] for word, _, _ in view.words}
    for stretch in stretches:
        if new := [word for word in stretch if word[:2] not in shown]:
            view.add(new, Role.EARLIER)
            view.mark(spell(BREAK))
            shown.update(word[:2] for word in new)


def _question(reply: str, turn: int, spell: Spell) -> list[Word]:
    """The last question near the end of a reply."""
    end = max(reply.rfind("?"), reply.rfind("？")) + 1
    if not end or len(reply) - end > 120:
        return []
    words = words_of(reply, turn, spell, max(0, end - 8 * REMINDER), end)
    start = max((at + 1 for at, word in enumerate(words[:-6]) if word.text in _ENDS), default=0)
    return _last(words[start:], REMINDER)


def _parts(words: list[Word]) -> Iterator[list[Word]]:
    """A turn in stretches that fit a window, cut between sentences where that can be done."""
    while words:
        part = _first(words[:WINDOW], WINDOW - 1) or words[:1]
        if len(part) < len(words):
            ends = (at for at in range(len(part), len(part) // 3, -1) if part[at - 1].text in _ENDS)
            part = part[: next(ends, len(part))]
        yield part
        words = words[len(part) :]


def _size(words: Sequence[Word]) -> int:
    return sum(len(word.pieces) for word in words)


def _first(words: Sequence[Word], room: int) -> list[Word]:
    for count, word in enumerate(words):
        room -= len(word.pieces)
        if room < 0:
            return list(words[:count])
    return list(words)


def _last(words: Sequence[Word], room: int) -> list[Word]:
    return _first(words[: -room - 1 : -1], room)[::-1]
