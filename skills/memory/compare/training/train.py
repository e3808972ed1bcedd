"""The pair network's lesson. The distiller's retraining command runs it."""

import random
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from skills.distil.builtin.training.corpus import Chat
from skills.distil.builtin.training.network import padded
from skills.memory.compare.pairs import Spell, Verdict, shown
from skills.memory.compare.training import examples

OUTPUTS = len(Verdict)
SMOOTHING = 0.03
LONGEST_FACT = 130  # Characters.


class Row(NamedTuple):
    pieces: list[int]
    types: list[int]
    right: examples.Label

    @staticmethod
    def loss(outputs: Tensor, rows: Sequence["Row"]) -> Tensor:
        shares = padded([[1 / len(row.pieces)] * len(row.pieces) for row in rows], 0.0)
        logs = (outputs * shares[..., None]).sum(1).log_softmax(-1)
        wrong = torch.tensor([[0.0 if each in row.right else -1e4 for each in Verdict] for row in rows])
        return -((1 - SMOOTHING) * (logs + wrong).logsumexp(-1) + SMOOTHING * logs.mean(-1)).mean()


def lesson(chats: Sequence[Chat], spell: Spell, table: Tensor) -> Callable[[random.Random], list[Row]]:
    """What draws the rows of one pass. Of the English chats given, only the invented are used."""
    facts = [
        [
            examples.Fact(text.rstrip("."), *mark.labels[1:3])
            for mark in chat.marks
            if len(mark.labels) > 2
            and 0 < len(text := (mark.wording or "").replace("{", "").replace("}", "")) < LONGEST_FACT
        ]
        for chat in chats
        if chat.source != "real"
    ]

    @cache
    def vector(text: str) -> Tensor:
        pieces = [piece for word in text.split() for piece in spell(word)]
        return torch.nn.functional.normalize(table[pieces].sum(0), dim=0)

    def draw(chance: random.Random) -> list[Row]:
        drawn = examples.draw(facts, lambda one, other: float(vector(one) @ vector(other)), chance)
        return [Row(*shown(earlier, later, spell), label) for label, earlier, later in drawn]

    return draw
