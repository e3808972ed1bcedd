"""The writer's second lesson: whether a wording is a whole, correct sentence.

The good ones are the examples' wordings. The bad ones are the same, spoilt in the ways in which edits go wrong.
`examples/drafts/` adds what an earlier writer made of examples that it had not seen, sorted by how they read.
"""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from skills.distil.builtin import outputs as out
from skills.distil.builtin.training.corpus import EXAMPLES, Chat
from skills.distil.builtin.training.writer import wording_of
from skills.distil.builtin.windows import Spell, alone
from skills.text.english import among

DRAFTS = {"good": 1.0, "slips": 0.7, "bad": 0.0}
OPENINGS = ("I", "My", "I'm", "I have a", "I have", "I'm a", "We have a", "I've", "We're a", "Our", "I use", "I like")
SMALL = ("is", "is", "is", "a", "are", "at", "has", "I", "my")
_OWNERS, _SUBJECTS = among("my our"), among("i we i'm we're i've we've")
_VERBS = among("is are was has have lives works runs needs uses")
_HANGING = among("a an the to of for with and but that which who where because my our in at is are as")
_RELATIVE = among("that which who where because when")
_BEING = among("am is are was were have has")


class Row(NamedTuple):
    pieces: list[int]
    types: list[int]
    good: float

    @staticmethod
    def loss(outputs: Tensor, rows: Sequence["Row"]) -> Tensor:
        wanted = torch.tensor([row.good for row in rows])
        return binary_cross_entropy_with_logits(outputs[:, 0, out.READS_WELL], wanted, reduction="sum") / 50


def spoilt(wording: str, said: str, chance: random.Random) -> Iterator[str]:
    words = wording.split()
    first, lower = words[0].lower(), [word.lower() for word in words]
    at = chance.randrange(1, len(words))
    if first in _OWNERS and _VERBS.intersection(lower[1:5]):
        yield " ".join([chance.choice([each for each in OPENINGS if each.lower() not in _OWNERS]), *words[1:]])
        yield " ".join(word for word in words if word not in _VERBS)
    if first in _SUBJECTS:
        yield " ".join([chance.choice(("My", "Our", "I have a", "I'm a", "We're a")), *words[1:]])
        yield " ".join(words[chance.choice((2, 3)) :])
    if first in ("i", "we") and lower[1] in ("am", "have", "was"):
        yield " ".join([words[0], chance.choice(("is", "has", "be", "having")), *words[2:]])
    if first not in _OWNERS | _SUBJECTS and _VERBS.intersection(lower[1:4]):
        yield " ".join([chance.choice(OPENINGS), *words])
    if _BEING.isdisjoint(lower[at - 1 : at + 1]):
        yield " ".join([*words[:at], chance.choice(SMALL), *words[at:]])
    if ends := [end + 1 for end, word in enumerate(lower[:-1]) if end > 1 and word in _HANGING]:
        yield " ".join(words[: chance.choice(ends)])
    if ends := [end + 2 for end, word in enumerate(lower[:-3]) if word in _RELATIVE]:
        yield " ".join(words[: chance.choice(ends)])
    if len(said.split()) < len(words) and said.split()[0].lower() != first:
        yield said


def draw(chats: Sequence[Chat], spell: Spell, chance: random.Random, share: float) -> Iterator[Row]:
    """Real wordings are few and the most like what is judged, so all are drawn, and `share` of the invented."""

    def row(text: str, good: float) -> Row:
        view = alone(text[:1].upper() + text[1:], spell)
        return Row(view.pieces, view.types, good)

    for name, good in DRAFTS.items():
        _, *drafts = (EXAMPLES / "drafts" / f"{name}.txt").read_text("utf-8").splitlines()
        yield from (row(draft, good) for draft in drafts)
    for chat in chats:
        for mark in chat.marks:
            wording = (wording_of(chat, mark) or "").replace("{", "").replace("}", "").rstrip(". ")
            if len(wording.split()) > 2 and (chat.source == "real" or chance.random() < share):
                wording = " ".join("I" + w[1:] if w in ("i", "i'm", "i've") else w for w in wording.split())
                bad = [
                    each for each in spoilt(wording, chat.turns[mark.turn].text[mark.start : mark.end], chance) if each
                ]
                yield row(wording, 1.0)
                yield from (row(each, 0.0) for each in chance.sample(bad, min(1, len(bad))))
        for lure in chat.lures:
            said = chat.turns[lure.turn].text[lure.start : lure.end]
            if len(said.split()) > 5 and said.split()[0].lower() not in _OWNERS | _SUBJECTS and chance.random() < 0.3:
                yield row(f"{chance.choice(OPENINGS)} {said}", 0.1)
