"""A fact's wording: the person's own words in their own order, with the edits that the writer chose.

The writer can drop a word, mend a capital or an apostrophe, put in one of a fixed list of small phrases, and copy one
stretch from earlier in the conversation. It cannot make up a word, and a number or a denial is never dropped.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from skills.distil.builtin import outputs as out
from skills.distil.builtin.windows import LINE, Role, View, Word
from skills.text.english import among
from skills.text.vectors import Vectors

SLOT = "{}"
LONGEST_REFERENT = 8  # Words.
LIKELY_REFERENT = 0.5
INSERTING = 0.37  # Times the chance of a phrase within the sentence. One too many jars more than one too few.
AS_TYPED = np.array([1.5, 0, 0, 0])  # Log-odds for each case. A missing capital jars less than a wrong one.
_NEVER_DROPPED = re.compile(r"(?i).*\d.*|not|never|cannot|without|stop|avoid|\w+n['’]t|(?:do|ca|wo|is|does|did|have)nt")
_FILLERS = among("also just really actually basically currently still now btw lol like um already")
_OTHERS = among("his her their")
_NO_NAME = {LINE, *among("is are was were has")}  # A referent names something, so it ends before these.
_TAKES_AN = re.compile(r"(?i:(?!uni|us[eu]|eu|one\b|uk)[aeiou]|hour|honest)|[FHLMNRSX][A-Z]|8|1[18]\b")


@dataclass(frozen=True, slots=True)
class Worded:
    text: str
    sure: float  # The chance that every edit is right.
    borrowed: tuple[Word, ...] = ()  # The earlier words that were copied in.
    borrowed_from: Role | None = None


class Leaning(NamedTuple):
    """The writer chooses each edit alone, so its likeliest ones may not fit together. These give other drafts."""

    drop: float = 0  # Added to the log-odds of dropping each word.
    opening: int = 0  # Which of the likeliest phrases opens it.


def chances(scores: Vectors) -> Vectors:
    raised = np.exp(scores - scores.max())
    spread: Vectors = raised / raised.sum()
    return spread


def word(view: View, output: Vectors, phrases: Sequence[str], leaning: Leaning) -> Worded:
    borrowed, pointing = _referent(view, output)
    copied = _copied(borrowed, output)
    own = {said.text.lower() for said, _ in view.judged()}
    may_borrow = pointing >= LIKELY_REFERENT and not own.issuperset(said.text.lower() for said, _ in borrowed)
    text, sure = "", 1.0
    used = lost = disowned = False
    instead = np.zeros(len(phrases), np.float32)
    last: Word | None = None
    for said, at in [*view.judged(), (None, len(view.pieces) - 1)]:
        if said and not _NEVER_DROPPED.fullmatch(said.text):
            odds = float(output[at, out.DROP.start])
            dropped = odds + leaning.drop > 0
            sure /= 1 + math.exp(-odds if dropped else odds)
            if dropped:
                lost |= bool(text) and said.text.isalpha() and said.text.lower() not in _FILLERS
                disowned |= said.text.lower() in _OTHERS
                instead += output[at, out.PHRASE_INSTEAD][: len(phrases)]
                last = None
                continue
        spelt = _spelt(said, output[at]) if said else ""
        likely = chances(output[at, out.PHRASE_BEFORE][: len(phrases)] + instead)
        if not text and SLOT in phrases[int(likely.argmax())] and pointing < LIKELY_REFERENT:
            return Worded("", 0.0)  # It is about someone, and there is no telling who.
        instead[:] = 0
        wanted = likely * (np.where(np.arange(len(phrases)), INSERTING, 1) if text else 1)
        fitting = (
            (float(likely[each]), phrases[each])
            for each in np.argsort(-wanted)
            if (SLOT not in phrases[each] or (may_borrow and not used))
            and not _stutters(text, phrases[each].replace(SLOT, copied), spelt)
        )
        chance, phrase = next(islice(fitting, 0 if text else leaning.opening, None))
        # A word that goes from the middle, with nothing in its place, mostly takes some of the sense along.
        sure, lost = sure * chance * (0.5 if lost and said and not phrase else 1), False
        if phrase:
            used |= SLOT in phrase
            phrase = re.sub(r"\ba (?=(\S+))", _article, f"{phrase.replace(SLOT, copied)} {spelt}").rpartition(" ")[0]
            text, last = _joined(text, phrase), None
        if said:
            text, last = text + _gap(last, said) + spelt if last else _joined(text, spelt), said
    text = _tidy(text)
    if not used:
        return Worded(text, 0.0 if disowned else sure)  # "His wife" may become "Colin's wife", but not "my wife".
    role = next(role for _, role, at in view.words if at == borrowed[0][1])
    return Worded(text, sure * pointing, tuple(each for each, _ in borrowed), role)


def respell(view: View, output: Vectors) -> str:
    """Every word kept, with only capitals and apostrophes mended."""
    return _tidy(_copied(view.judged(), output))


def _tidy(text: str) -> str:
    return sentence(re.sub(r"(?<![\w./-])i(?=$|[ ,'’])", "I", text.strip(" ,;:.-")))


def _stutters(before: str, phrase: str, after: str) -> bool:
    """Whether the phrase would put one word twice in a row."""
    words = f"{before.rpartition(' ')[2]} {phrase} {after}".lower().split()
    return bool(phrase) and any(one == other for one, other in pairwise(words))


def sentence(text: str) -> str:
    """With a first capital, unless it opens with a name such as iPhone."""
    text = " ".join(text.split())
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


def _referent(view: View, output: Vectors) -> tuple[list[tuple[Word, int]], float]:
    """The likeliest stretch of earlier words for the fact to point at, and how likely it is."""
    earlier = [each for each in view.words if each[1] in (Role.EARLIER, Role.ASSISTANT)]
    if not earlier:
        return [], 0.0
    starts, ends = (chances(scores) for scores in output[[at for *_, at in earlier], out.REFERENT].T)
    first = int(starts.argmax())
    last = first
    for index in range(first + 1, min(len(earlier), first + LONGEST_REFERENT)):
        (before, role, _), (after, next_role, _) = earlier[index - 1 : index + 1]
        if (before.turn, role) != (after.turn, next_role) or after.start - before.end > 1 or after.text in _NO_NAME:
            break
        last = index if ends[index] > ends[last] else last
    chance = float(starts[first] * ends[first : first + LONGEST_REFERENT].max()) ** 0.5
    return [(said, at) for said, _, at in earlier[first : last + 1]], chance


def _copied(words: Sequence[tuple[Word, int]], output: Vectors) -> str:
    gaps = ["", *(_gap(before, after) for (before, _), (after, _) in pairwise(words))]
    return "".join(gap + _spelt(said, output[at]) for gap, (said, at) in zip(gaps, words, strict=False))


def _spelt(said: Word, output: Vectors) -> str:
    if not said.text.isalpha():
        return said.text * (1 if said.text[0].isalnum() or said.text == LINE else said.end - said.start)
    spelt = out.CASES[int((output[out.CASE] + AS_TYPED).argmax())](said.text)
    tail = int(output[out.APOSTROPHE].argmax())
    return f"{spelt[:-tail]}'{spelt[-tail:]}" if 0 < tail < len(spelt) else spelt


def _gap(before: Word, after: Word) -> str:
    return "" if before.end == after.start else " "


def _joined(text: str, more: str) -> str:
    return text + more if not text or more[0] in ",.;:)'’" or text[-1] == "(" else f"{text} {more}"


def _article(found: re.Match[str]) -> str:
    return "an " if _TAKES_AN.match(found[1]) else "a "
