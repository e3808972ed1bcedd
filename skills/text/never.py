"""A person's `never` rules: words and topics that are kept out of the store altogether."""

import re
import unicodedata
from collections.abc import Iterable

from skills.text.strings import squeeze
from skills.text.topics import ALIASES, FIGURES, SHAPES, TOPICS

# A full stop after a short form ends no sentence, or the rest of a sentence that matched would stay.
_SHORT_FORMS = ("Dr", "Mr", "Mrs", "Ms", "Prof", "St", "approx", "e.g", "i.e", "vs")
_SENTENCE = re.compile(
    "(?<=[.!?])" + "".join(rf"(?<!\b{re.escape(each)}\.)" for each in _SHORT_FORMS) + r"(?=\s)|(?<=[。！？\n])"
)
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_FIGURE = rf"(?x)(?<![^\W_])(?:{FIGURES})"
_GAP = re.compile(r"[_-]* [ _-]*")  # A dash beside a space is part of it, or a line of dashes would take minutes.
MOST_RULES = 200


def normalised(text: str) -> str:
    """A rule as it is kept: a topic's name, or a word or phrase in lower case."""
    text = squeeze(text).strip("\"'“”").lower()
    return ALIASES.get(text, text)


def _folded(text: str) -> str:
    """The text in lower case, with accents and apostrophes written in one way, since keyboards differ."""
    return text.lower() if text.isascii() else unicodedata.normalize("NFC", text).replace("’", "'").lower()


def _any_word(starts: Iterable[str]) -> list[str]:
    # Grouping by first letter saves trying every term at every word.
    by_letter: dict[str, list[str]] = {}
    for start in starts:
        cut = 2 if start.startswith("\\") else 1
        by_letter.setdefault(start[:cut], []).append(start[cut:])
    whole = "|".join(f"{letter}(?:{'|'.join(rests)})" for letter, rests in by_letter.items())
    return [rf"(?<![^\W_])(?:{whole})(?![^\W_])"] if whole else []


def _either(patterns: list[str]) -> re.Pattern[str] | None:
    return re.compile("|".join(patterns)) if patterns else None


class Never:
    def __init__(self, rules: Iterable[str]) -> None:
        rules = [normalised(each) for each in rules]
        terms = [squeeze(term) for each in rules if each in TOPICS for term in TOPICS[each].split(",")]
        starts = [re.escape(term.lower()).replace(r"\*", r"\w{0,20}").replace(r"\ ", r"\s+") for term in terms]
        self._topics = _either(_any_word(starts) + [SHAPES[each] for each in rules if each in SHAPES])
        words = [_folded(each) for each in rules if each not in TOPICS]
        starts = [r"[\s_-]*+".join(map(re.escape, filter(None, _GAP.split(each)))) + "(?:e?s)?" for each in words]
        self._words = _either(_any_word(starts) + [re.escape(each) for each in words if _UNSPACED.search(each)])

    def __bool__(self) -> bool:
        return bool(self._topics or self._words)

    def matches(self, text: str) -> bool:
        """Whether a rule covers it. A person's own word counts in any sense, a topic's not in a figure of speech."""
        if not self:
            return False
        text = _folded(text)
        if self._words and self._words.search(text):
            return True
        topics = self._topics
        return bool(topics and topics.search(text) and topics.search(re.sub(_FIGURE, "~", text)))

    def keep(self, text: str) -> tuple[str, int]:
        """The text without the sentences that match, and how many those were."""
        if not self.matches(text):
            return text, 0
        sentences = _SENTENCE.split(text)
        kept = "".join(
            ("\n" if sentence.endswith("\n") else "") if self.matches(sentence) else sentence for sentence in sentences
        ).strip()
        # A phrase can run over a line's end, where no one sentence holds it.
        return "" if self.matches(kept) else kept, max(1, sum(map(self.matches, sentences)))
