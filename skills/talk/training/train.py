"""The talk network's shape and lesson. The distiller's retraining command runs it."""

import random
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from skills.distil.builtin.training.corpus import Chat
from skills.distil.builtin.training.network import Network, padded
from skills.talk.network import INTENTS, LONGEST, PARTS, Spell, shown
from skills.talk.training import examples
from skills.text.english import FINITE

OUTPUTS = len(INTENTS) + len(PARTS)
LAYERS, LAST_WIDTH = 4, 1120  # What keeps the file near 7 MB.
SMOOTHING = 0.03
UNMARKED = -100
_FACT = re.compile(rf"(?i)(?:i|im|ive|we|(?:my|our)(?=.* (?:{'|'.join(sorted(FINITE))}) ))\b[^\n?]{{8,80}}")
# Asked of an assistant these are errands, but asked of this bot they might not be.
_OURS = re.compile(r"(?i)rem[ei]|forg[eo]t|memor|\bchat|conversation|export|import|\blist\b|about me|undo|delete")


class Row(NamedTuple):
    pieces: list[int]
    types: list[int]
    intent: int
    parts: list[int]

    @staticmethod
    def loss(outputs: Tensor, rows: Sequence["Row"]) -> Tensor:
        shares = padded([[1 / len(row.pieces)] * len(row.pieces) for row in rows], 0.0)
        scores = (outputs[..., : len(INTENTS)] * shares[..., None]).sum(1)
        intents = cross_entropy(scores, torch.tensor([row.intent for row in rows]), label_smoothing=SMOOTHING)
        parts = padded([row.parts for row in rows], UNMARKED)
        return intents + cross_entropy(outputs[..., len(INTENTS) :].transpose(1, 2), parts, ignore_index=UNMARKED)


def shrink(network: Network) -> None:
    """Keep the first layers, and of the last of those the units with the largest weights."""
    network.layers = network.layers[:LAYERS]
    network.places = nn.Parameter(network.places.data[:LONGEST].clone())
    widens, narrows = network.layers[-1].widens, network.layers[-1].narrows
    kept = (widens.weight.norm(dim=1) * narrows.weight.norm(dim=0)).topk(LAST_WIDTH).indices
    widens.weight, widens.bias = nn.Parameter(widens.weight.data[kept]), nn.Parameter(widens.bias.data[kept])
    narrows.weight = nn.Parameter(narrows.weight.data[:, kept])


def row_of(intent: str, message: examples.Message, spell: Spell) -> Row:
    seen = shown("".join(text for text, _ in message), spell)
    by_letter = [part for text, part in message for _ in text]
    parts = [by_letter[seen.words[at][0]] if at in seen.words else UNMARKED for at in range(len(seen.pieces))]
    return Row(seen.pieces, seen.types, INTENTS.index(intent), parts)


def lesson(
    messages: Sequence[examples.Example], chats: Sequence[Chat], spell: Spell
) -> Callable[[random.Random], list[Row]]:
    """What draws the rows of one pass. Of the English chats given, only the invented are used."""
    chats = [chat for chat in chats if chat.source != "real"]
    marked = (chat.turns[m.turn].text[m.start : m.end] for chat in chats for m in chat.marks if not m.doubtful)
    facts = sorted({text.rstrip(".") for text in marked if _FACT.fullmatch(text)})
    openings = {chat.turns[0].text for chat in chats if not chat.marks}
    errands = sorted(text for text in openings if 20 < len(text) < 80 and not _OURS.search(text))

    def draw(chance: random.Random) -> list[Row]:
        return [row_of(*each, spell) for each in examples.draw(messages, facts, errands, chance)]

    return draw
