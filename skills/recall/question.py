"""A question, read once for all the ways in which it is matched."""

import asyncio
import re
import time
from collections.abc import Container
from dataclasses import dataclass

from skills.core.ports.embedder import MULTILINGUAL, Embedder, NoEmbedder
from skills.recall.periods import Period, period
from skills.text.vectors import Vectors
from skills.text.wording import listed, stem
from store.search.words import STOP_WORDS, segment, terms, unspaced

LONGEST = 2000
# These say how something is asked for, and are seldom in the answer.
_FRAMING = listed(
    """total number amount average combined compared different ago days weeks months years times passed between first
    last order earliest latest currently current previous previously recently recent long often suggest recommend tips
    advice suggestions ideas happened remember remind mentioned said say tell told conversation chat talked discussed
    wondering thinking talk discuss ask asked asking talking"""
)
_WORD = re.compile(r"[^\W_]+")
_NOT_LATIN = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]")
# A model that knows only English puts all Chinese or Russian text close together, whatever it says.
_ALIKE_IF_MULTILINGUAL = ("I like drinking tea.", "我喜欢喝茶。", "Я люблю пить чай.")
# Unrelated sentences lie nearer in this model: one pair in a thousand reaches 0.48, where the default's reach 0.42.
_MARGINS: dict[str | None, float] = {MULTILINGUAL: 0.06}
ENGLISH_ONLY = "I matched keywords only, because the embedding model does not know this language."
NO_MODEL = "I matched keywords only, because the embedding model could not be loaded. The operator can run `doctor`."


@dataclass
class Question:
    text: str
    terms: list[str]
    period: Period | None
    only_when: bool  # It names a time and no subject: "what did I say last week?"
    model: str | None = None
    vectors: Vectors | None = None  # Of the whole question, and of its terms alone.
    caveat: str = ""

    @property
    def terse(self) -> bool:
        """Whether it has at most two words. Those lie near many things, even when they are nonsense."""
        words = sum(bool(_WORD.search(each)) for each in self.text.split())
        return max(words, unspaced(self.text) / 2) <= 2  # A Chinese or Japanese word is about two characters.

    @property
    def margin(self) -> float:
        """How much higher than the default model's its cosines must be, to be as sure a sign."""
        return _MARGINS.get(self.model, 0.0)

    def blend(self, gist: float) -> Vectors:
        """Its vector, with this share taken from the terms alone. Only a question with a model has one."""
        assert self.vectors is not None
        blended: Vectors = (1 - gist) * self.vectors[0] + gist * self.vectors[1]
        return blended

    def share_in(self, text: str, common: Container[str] = ()) -> float:
        """How much of the question a text repeats. A longer word counts for more, and a `common` stem for nothing."""
        text = segment(text.lower())
        stems = {each for each in map(stem, _WORD.findall(text)) if each not in common}
        held = [each for each in self.terms if stem(each) in stems or (not each.isascii() and each in text)]
        return sum(map(len, held)) / max(1, sum(map(len, self.terms)))


def read(text: str, today: float | None = None) -> Question:
    text = text[:LONGEST]
    when = period(text, time.time() if today is None else today)
    undated = " ".join(text.lower().split()).replace(when.words, " ") if when else text
    telling = [each for each in terms(undated) if each not in _FRAMING and each not in STOP_WORDS]
    # "Cyberpunk 2077" and "Windows 2019" are names, so a year is looked for as a word too.
    years = re.findall(r"^\d{4}$", when.words) if when and telling else []
    return Question(text, telling + years or terms(text), when, only_when=bool(when and not telling))


async def embed(embedder: Embedder, question: Question) -> None:
    """Give the question its vectors, or else a caveat that says why not."""
    if not question.terms:
        return
    foreign = 2 * len(_NOT_LATIN.findall(question.text)) > sum(map(str.isalpha, question.text))
    # Chinese and Japanese terms are overlapping pairs of characters, which read as nonsense.
    gist = question.text if unspaced(question.text) else " ".join(question.terms)
    texts = [question.text, gist, *_ALIKE_IF_MULTILINGUAL * foreign]
    try:
        vectors = await asyncio.to_thread(embedder.embed, texts)
    except NoEmbedder:
        question.caveat = NO_MODEL
        return
    if foreign and (vectors[3:] @ vectors[2]).min() < 0.6:
        question.caveat = ENGLISH_ONLY
    else:
        question.model, question.vectors = embedder.name, vectors[:2]
