"""Which words are a fact's own, and where it is said again in others."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence

from skills.text.matching import forms, is_unspaced, placed, tokens, words
from skills.text.spans import Span
from skills.text.wording import DENIALS, FILLERS, listed, read, stem

# Alone, none of these gives anything away, however seldom a small history uses it.
EVERYDAY = listed(
    """able add after again ago almost already always another answer anything around ask away back bad before begin
    best better between big bring build buy call change check choose come day decide different down during each early
    easy else end enjoy enough even ever every everything example far feel few find first full give go good great
    happy hard hate help high home idea important instead keep kind know large last late later learn least leave less
    let life list little live long look love low main make many mean mind month more morning most move much name near
    need new next nice night number off often old once one only open other part people place plan point prefer
    problem put question rather read ready real recent recently remember right run same say see seem set several short
    show side simple small something sometimes soon start stay step stop sure take talk tell thing think through time
    today together tomorrow try turn two three type under until use usual usually want way week while whole without
    word work write year yes yesterday yet don didn doesn isn aren wasn won haven dont didnt doesnt isnt arent wasnt
    wont cant ive whenever actual bit four five six"""
)
_EVERYDAY_STEMS = frozenset(map(stem, EVERYDAY))
_PERSONS = listed("i my we our your ve")  # The last is of "you've".
_BEFORE = 3  # So many words before a mention may say whose it is, as in "your two old cats".
_WORTH_KEEPING = 6  # Words, besides the fact's own.
_HIRAGANA = re.compile("[\u3040-\u309f]")
_CLAUSE = re.compile(r"[,;:.!?()\n，、。；—–]| (?:and|but|so|because) ")
# An errand is known only by how it opens. Where that fails, the whole sentence goes.
_ERRAND = re.compile(
    r"""(?i)(?:[,;:—–]|\ -|(?=\ (?:so|and|but)\ )) \s* ((?:(?:so|and|but)\ )?
    (?: (please|pls|(?:can|could|would)\ (?:you|u)|(?:give|tell|show|help|find|make|write|teach)\ (?:me|us)
        |(?<!and\ )(?<!but\ )(?:suggest|recommend|explain|imagine|write|draft|create|list)(?=\ (?:an?|some|how|you)\b))
      | what|which|how|where|when|why|who|is|are|do|does|should|can|could|would|will|any )\b)""",
    re.VERBOSE,
)


def _carries_meaning(word: str) -> bool:
    if is_unspaced(word):
        return not _HIRAGANA.search(word) and FILLERS.isdisjoint(word)
    return len(word) > 2 and word not in FILLERS and word not in DENIALS


def _rare(found: Collection[str]) -> set[str]:
    return {stem(word) for word in found if _carries_meaning(word)} - _EVERYDAY_STEMS


def errand(text: str, sentence: Span, is_fact: Callable[[str], bool]) -> Span | None:
    """The request that ends a sentence and has nothing of the fact, as after "I have two cats,"."""
    start, end = sentence
    for found in _ERRAND.finditer(text, start, end):
        if (found[2] or text[end - 1] == "?") and not is_fact(text[found.start(1) : end]):
            return found.start(1), end
    return None


class Echo:
    """The words by which a memory is recognised when it is said in another way.

    They are those of its wordings. A quote is often a whole sentence, whose other words are about something else.
    """

    def __init__(self, texts: Sequence[str], quotes: Sequence[str], about: str, *, delicate: bool) -> None:
        """`texts` are its wordings, now and before. `about` is the name of whom it is about, if it has one.

        Of a `delicate` fact, such as an illness, even advice around a blank would tell too much.
        """
        self._delicate = delicate
        claimed = {word for text in texts for word in tokens(text)}
        stems, rare = {stem(word) for word in claimed if _carries_meaning(word)}, _rare(claimed)
        self._quotes = quotes
        self.names = {name for text in texts for name in read(text).names}
        self._about = set(map(stem, named := tokens(about)))
        self.names |= self._about
        self._numbers = {number for text in texts for number in read(text).numbers}
        for quote in self._quotes:
            own = [each for each in _CLAUSE.split(quote) if stems & set(map(stem, tokens(each)))] or [quote]
            self.names.update(*(read(each).names for each in own))
            named |= {word for word in tokens(quote) if stem(word) in self.names}
            # A paraphrase has words of its own for what the quote says, so there the quote's count too.
            if len(rare - _rare(tokens(quote))) * 2 >= max(1, len(rare)):
                claimed.update(*map(tokens, own))
        self._words = {each for each in claimed | named if _carries_meaning(each) or self._is_name(each)}
        self._stems = set(map(stem, self._words))
        self.discount(())

    def _is_name(self, word: str) -> bool:
        return len(word) > 1 and stem(word) in self.names

    def discount(self, common: Collection[str]) -> None:
        """Settle the telling words: none that everyone or this person uses all the time, unless it is a name."""
        plain = {word for word in self._words if word in common or stem(word) in _EVERYDAY_STEMS}
        self.telling = {word for word in self._words if word not in plain or self._is_name(word)}
        self._plain_names = set(map(stem, plain & self.telling)) - self._about
        self._roots = {stem(form) for word in self.telling for form in forms(word)}
        # A long word is still itself with another ending, or inside a compound.
        self._cores = {word[: max(6, len(word) - 2)] for word in self.telling if len(word) > 5}

    def touches(self, text: str) -> bool:
        """Whether any word of the fact is in it."""
        return not self._stems or not self._stems.isdisjoint(map(stem, tokens(text))) or self.heard_in(text)

    def _tells(self, word: str) -> bool:
        return stem(word) in self._roots or any(core in word for core in self._cores)

    def _mostly(self, found: Iterable[str]) -> bool:
        return len(self._stems.intersection(map(stem, found))) >= max(2, 0.6 * len(self._stems))

    def heard_in(self, sentence: str) -> bool:
        found = tokens(sentence)
        return any(map(self._tells, found)) or self._mostly(found)

    def cuts(self, sentence: str) -> list[Span]:
        """What goes of a sentence: all of one that says the fact again, and of one on its subject only its words."""
        if not self.heard_in(sentence):
            return []
        whole, found = [(0, len(sentence))], placed(sentence)
        said = [word for word, _ in found]
        if self._delicate or any(map(is_unspaced, said)):
            return whole
        runs, mostly = self._runs(said), self._mostly(said)
        # A name that is also a plain word, as in "Best Buy", is known by its capital.
        telling = {
            at
            for at, (word, (start, _)) in enumerate(found)
            if self._tells(word) and (stem(word) not in self._plain_names or not sentence[start].islower())
        }
        if not (mentions := [run for run in runs if mostly or telling.intersection(run)]):
            return []
        restated = (mostly and len(runs) > 1) or self._numbers & read(sentence).numbers
        personal = any(_PERSONS.intersection(said[max(0, run[0] - _BEFORE) : run[0]]) for run in mentions)
        if restated or personal or len(said) - sum(map(len, mentions)) < _WORTH_KEEPING:
            return whole
        return [(found[run[0]][1][0], found[run[-1]][1][1]) for run in mentions]

    def _runs(self, said: Sequence[str]) -> list[range]:
        """The stretches of the fact's words. A little word does not part them, as in "Ticket to Ride"."""
        runs: list[range] = []
        for at in (at for at, word in enumerate(said) if self._tells(word) or stem(word) in self._stems):
            joins = runs and at - runs[-1].stop <= 1 and FILLERS.issuperset(said[runs[-1].stop : at])
            runs.append(range(runs.pop().start if joins else at, at + 1))
        return runs

    def opens(self, title: str) -> bool:
        """Whether a title is words of a quote, cut off anywhere, with some of the fact in them."""
        said = words(title)
        return len(said) > 3 and self.touches(title) and any(" ".join(said) in " ".join(words(q)) for q in self._quotes)

    def own(self, quote: str) -> str:
        """A quote without the errand that it ends in."""
        found = errand(quote, (0, len(quote)), self.touches)
        return quote[: found[0]].rstrip(" ,;:—–-") if found and self.touches(quote[: found[0]]) else quote
