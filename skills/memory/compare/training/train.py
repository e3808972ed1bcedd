"""The pair network's lesson. The distiller's retraining command runs it."""

import random
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor

from skills.distil.builtin.training.corpus import Chat
from skills.distil.builtin.training.network import Network, batches, padded
from skills.memory.compare.pairs import Spell, Verdict, shown
from skills.memory.compare.training import examples

OUTPUTS = len(Verdict)
SMOOTHING = 0.03
LURES = 1200  # In one pass.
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


def _hardest(rows: Sequence[Row], network: Network) -> list[Row]:
    network.eval()
    with torch.no_grad():
        scored = [
            (float(outputs[: len(row.pieces)].mean(0).softmax(0)[list(row.right)].sum()), row)
            for batch in batches(rows)
            for row, outputs in zip(batch, network.read(batch), strict=True)
        ]
    return [row for _, row in sorted(scored)[:LURES]]


def lesson(chats: Sequence[Chat], spell: Spell, network: Network) -> Callable[[random.Random], list[Row]]:
    """What draws the rows of one pass, with the network's latest mistakes. Only invented chats are used."""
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
        return torch.nn.functional.normalize(network.table[pieces].sum(0), dim=0)

    def likeness(one: str, other: str) -> float:
        return float(vector(one) @ vector(other))

    def rows(drawn: Iterable[examples.Example]) -> list[Row]:
        return [Row(*shown(earlier, later, spell), label) for label, earlier, later in drawn]

    def draw(chance: random.Random) -> list[Row]:
        lures = _hardest(rows(dict.fromkeys(examples.strangers(likeness, chance))), network)
        return rows(examples.draw(facts, likeness, chance)) + lures

    return draw
