"""The writer's second lesson: whether a wording is a whole, correct sentence.

The good ones are the examples' wordings. The bad ones are the same, spoilt in the ways in which edits go wrong.
`examples/drafts/` adds what an earlier writer made of examples that it had not seen, sorted by how they read.
"""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from skills.distil.builtin import outputs as out
from skills.distil.builtin.training.corpus import EXAMPLES, Chat
from skills.distil.builtin.training.network import padded
from skills.distil.builtin.training.writer import wording_of
from skills.distil.builtin.windows import Spell, alone
from skills.text.english import among

DRAFTS = {"good": 1.0, "slips": 0.55, "bad": 0.0}
OPENINGS = ("I", "My", "I'm", "I have a", "I have", "I'm a", "We have a", "I've", "We're a", "Our", "I use", "I like")
SMALL = ("is", "is", "is", "a", "are", "at", "has", "I", "my")
_OWNERS, _SUBJECTS = among("my our"), among("i we i'm we're i've we've")
_VERBS = among("is are was has have lives works runs needs uses")
_HANGING = among("a an the to of for with and but that which who where because my our in at is are as")
_RELATIVE = among("that which who where because when")
_ARTICLES = ("a", "a", "a", "an", "the")
_BINDING = among("to of for with in at on as and is are am")
_BEING = among("am is are was were have has")


class Row(NamedTuple):
    pieces: list[int]
    types: list[int]
    good: float
    fault: int  # The piece at which it goes wrong, or 0 if that is not known.

    @staticmethod
    def loss(outputs: Tensor, rows: Sequence["Row"]) -> Tensor:
        wanted = torch.tensor([row.good for row in rows])
        faults = outputs[..., out.FAULT] + padded([[0.0] * len(row.pieces) for row in rows], -1e4)
        places = torch.tensor([row.fault or -1 for row in rows])
        total = binary_cross_entropy_with_logits(-faults.logsumexp(1), wanted, reduction="sum")
        return (total + 0.3 * cross_entropy(faults, places, ignore_index=-1, reduction="sum")) / 50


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
        yield " ".join([*words[:at], chance.choice((*OPENINGS[:7], *_ARTICLES)), *words[at:]])
    if needed := [place for place in range(1, len(words) - 1) if lower[place] in _BINDING or lower[place - 1] == "to"]:
        gone = chance.choice(needed)
        yield " ".join(words[:gone] + words[gone + 1 :])
    if ends := [end + 1 for end, word in enumerate(lower[:-1]) if end > 1 and word in _HANGING]:
        yield " ".join(words[: chance.choice(ends)])
    if ends := [end + 2 for end, word in enumerate(lower[:-3]) if word in _RELATIVE]:
        yield " ".join(words[: chance.choice(ends)])
    if len(said.split()) < len(words) and said.split()[0].lower() != first:
        yield said


def draw(chats: Sequence[Chat], spell: Spell, chance: random.Random, share: float) -> Iterator[Row]:
    """Real wordings are few and the most like what is judged, so all are drawn, and `share` of the invented."""

    def row(text: str, good: float, right: Sequence[int] = ()) -> Row:
        view = alone(text[:1].upper() + text[1:], spell)
        differing = (at for at, (one, other) in enumerate(zip(view.pieces, right, strict=False)) if one != other)
        return Row(view.pieces, view.types, good, next(differing, 0))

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
                yield (right := row(wording, 1.0))
                yield from (row(each, 0.0, right.pieces) for each in chance.sample(bad, min(1, len(bad))))
        for lure in chat.lures:
            said = chat.turns[lure.turn].text[lure.start : lure.end]
            if len(said.split()) > 5 and said.split()[0].lower() not in _OWNERS | _SUBJECTS and chance.random() < 0.3:
                yield row(f"{chance.choice(OPENINGS)} {said}", 0.1)
