"""A history as patterns are looked for in it: the person's sentences, each with what the heads make of it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from skills.dream.patterns.heads import Heads
from skills.memory.evidence import FEWEST_FOR_PATTERN
from skills.text.spans import overlaps
from skills.text.vectors import Vectors, unpack
from store.records import Conversation, Evidence, Kind
from store.search.history import Passage
from store.search.words import STOP_WORDS

MOST_SENTENCES = 4  # Of a message. What follows is mostly pasted.
LONGEST_CORRECTION = 300  # Characters of its whole message.
SURE_OF_WISH = 0.7
_WORD = re.compile(r"[A-Za-zÀ-ɏЀ-ӿ][A-Za-zÀ-ɏЀ-ӿ\d+#]*(?:\.(?:js|net)\b|['’]\w+)?")


@dataclass(frozen=True, slots=True, eq=False)
class Sentence:
    chat: Conversation
    message_id: int
    turn: int  # Among the person's messages.
    start: int
    text: str
    said_at: float
    packed: bytes
    wish: str | None
    setting: str | None

    @property
    def vector(self) -> Vectors:
        return unpack(self.packed)


@dataclass(frozen=True)
class Pattern:
    key: str  # The same whenever it is found again, however it is then worded.
    text: str
    kind: Kind
    shown_by: list[Sentence]  # One for each conversation.
    quoted: list[Sentence] = field(default_factory=list)  # Those that the parts of its text rest on.


def spellings(text: str) -> Iterable[tuple[str, int]]:
    """Each word that may name something, and each pair of them, as written and with where it begins."""
    found = [each for each in _WORD.finditer(text) if len(each[0]) > 1 and each[0].lower() not in STOP_WORDS]
    found = [each for each in found if not re.search("['’]", each[0])]
    yield from ((each[0], each.start()) for each in found)
    yield from ((f"{a[0]} {b[0]}", a.start()) for a, b in pairwise(found) if text[a.end() : b.start()] == " ")


def words_of(text: str) -> set[str]:
    return {word.lower() for word, _ in spellings(text)}


def one_each(sentences: Iterable[Sentence]) -> list[Sentence]:
    """The first from each conversation, oldest first."""
    first: dict[int, Sentence] = {}
    for each in sentences:
        first.setdefault(each.chat.id, each)
    return sorted(first.values(), key=lambda each: each.said_at)


class History:
    def __init__(self, heads: Heads) -> None:
        self.heads = heads
        self.chats: list[list[Sentence]] = []
        self._seen: set[tuple[str, float, str]] = set()

    @property
    def enough(self) -> int:
        """How many conversations make a habit. In a long history, anything turns up three times."""
        return max(FEWEST_FOR_PATTERN, round(math.sqrt(len(self.chats)) / 4))

    def add(self, chats: Sequence[Conversation], passages: Sequence[Passage]) -> None:
        """It blocks."""
        inside = defaultdict(list)
        for each in sorted(passages, key=lambda each: (each.position, each.id)):
            inside[each.conversation_id].append(each)
        for chat in chats:
            said = []
            for turn, passage in enumerate(inside[chat.id]):
                # A branch of a conversation repeats its beginning, which was still said only once.
                mark = (inside[chat.id][0].text or "")[:100], passage.said_at or 0, (passage.text or "")[:100]
                if mark not in self._seen:
                    self._seen.add(mark)
                    said += self._sentences(chat, turn, passage)
            if said:
                self.chats.append(said)

    def leave_out(self, quotes: Iterable[Evidence]) -> None:
        spans = defaultdict(list)
        for quote in quotes:
            spans[quote.message_id].append((quote.start, quote.end))

        def stays(each: Sentence) -> bool:
            return not overlaps((each.start, each.start + len(each.text)), spans.get(each.message_id, ()))

        self.chats = [kept for said in self.chats if (kept := list(filter(stays, said)))]

    def _sentences(self, chat: Conversation, turn: int, passage: Passage) -> list[Sentence]:
        text, packed = passage.text or "", passage.vectors
        if not packed or not passage.spans:
            return []
        width = len(packed) // len(passage.spans)
        vectors = unpack(packed[: MOST_SENTENCES * width]).reshape(-1, width)
        wishes, settings = (
            self.heads.wish.sure(vectors, SURE_OF_WISH),
            self.heads.setting.sure(vectors, 0),
        )
        found = []
        for at, (start, end) in enumerate(passage.spans[:MOST_SENTENCES]):
            corrects = (turn or at) and len(text) <= LONGEST_CORRECTION and wishes[at] != "none"
            wish, own = wishes[at] if corrects else None, packed[at * width : (at + 1) * width]
            if end <= len(text):
                said_at = passage.said_at or 0
                found.append(Sentence(chat, passage.id, turn, start, text[start:end], said_at, own, wish, settings[at]))
        return found
