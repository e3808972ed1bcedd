"""The finder's lesson: which words are in a fact, and where one begins and ends."""

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from skills.distil.builtin.finding import statements
from skills.distil.builtin.training.corpus import Chat, Mark, answered
from skills.distil.builtin.training.framing import framed
from skills.distil.builtin.training.network import Network, batches, padded
from skills.distil.builtin.windows import Spell, Turn, View, windows

UNKNOWN = -1.0
DOUBTFUL = 0.5
LURING = 0.03  # A finder knows its own training text too well to be tempted more than faintly.
MOST_LURES = 5000
NEAR = 14  # Words on each side of a mark from which its edges are learned.
_FIRST_PERSON = re.compile(r"(?i)(i|im|ive|my|we|our|me)(['’]\w+)?")
_SLOPPY = str.maketrans(".,?!;:", " " * 6)


@dataclass
class Window:
    pieces: list[int]
    types: list[int]
    targets: tuple[list[float], ...]  # For each piece: worth keeping, within a statement, opening one, closing one.

    @staticmethod
    def loss(outputs: Tensor, rows: Sequence["Window"]) -> Tensor:
        total = outputs.new_zeros(())
        for column, weight in enumerate((1.0, 0.4, 1.2, 1.2)):
            wanted = padded([row.targets[column] for row in rows], UNKNOWN)
            losses = binary_cross_entropy_with_logits(outputs[..., column], wanted.clamp(min=0), reduction="none")
            total = total + weight * (losses * (wanted >= 0)).sum()
        return total / 400


def labelled(view: View, chat: Chat) -> Window:
    keep, within, opens, closes = ([UNKNOWN] * len(view.pieces) for _ in range(4))
    judged = view.judged()
    marks = [next((mark for mark in chat.marks if mark.overlaps(*word[:3])), None) for word, _ in judged]
    for index, ((word, at), mark) in enumerate(zip(judged, marks, strict=True)):
        around = marks[max(0, index - NEAR) : index + NEAR + 1]
        for piece in range(at, at + len(word.pieces)):
            keep[piece] = DOUBTFUL if mark and mark.doubtful else float(bool(mark))
        if any(each and each.turn == word.turn for each in around):
            within[at] = float(bool(mark))
            opens[at] = float(bool(mark and (not index or marks[index - 1] is not mark)))
            closes[at] = float(bool(mark and marks[index + 1 : index + 2] != [mark]))
    return Window(view.pieces, view.types, (keep, within, opens, closes))


def varied(chats: Sequence[Chat], chance: random.Random) -> Iterator[Chat]:
    """Some invented chats lose their capitals and stops, and some run on from others, as a long chat does."""
    for chat in chats:
        if chat.source != "real" and chat.language == "en" and chance.random() < 0.12:
            turns = [Turn(text.translate(_SLOPPY).lower(), reply) for text, reply in chat.turns]
            chat = replace(chat, turns=turns) if all(turn.text.isascii() for turn in turns) else chat
        runs_on = 0.9 if chance.random() < 0.04 else 0.2
        while chat.source != "real" and len(chat.turns) < 24 and chance.random() < runs_on:
            other = chance.choice(chats)
            short = sum(len(turn.text) for turn in other.turns) < 400
            # A game or a request to translate would govern the turns that were put after it.
            if other.language == chat.language and short and not other.lures:
                marks = [replace(mark, turn=mark.turn + len(other.turns)) for mark in chat.marks]
                chat = replace(chat, turns=other.turns + chat.turns, marks=other.marks + marks)
        yield chat


def draw(chats: list[Chat], spell: Spell, chance: random.Random, share: float = 1.0) -> list[Window]:
    """One pass. Real facts count most, and real text that has never misled the finder is mostly left out."""
    rows = []
    for chat in varied(list(answered([*chats, *framed(chats, chance)], chance)), chance):
        for view in windows(chat.turns, spell):
            row = labelled(view, chat)
            if chat.source != "real":
                times = chat.share
            elif 1.0 in row.targets[0]:
                times = 1.3
            elif DOUBTFUL in row.targets[0] or any(m.overlaps(*w[:3]) for m in chat.lures for w, _ in view.judged()):
                times = 0.8
            elif chat.language != "en" or any(_FIRST_PERSON.fullmatch(word.text) for word, _ in view.judged()):
                times = 0.15
            else:
                times = 0.04
            rows += [row] * int(times * share + chance.random())
    return rows


@torch.no_grad()
def note_lures(network: Network, chats: Sequence[Chat], spell: Spell) -> None:
    """Sets each chat's `lures` to the unmarked statements that tempt this finder most."""
    views = [list(windows(chat.turns, spell)) for chat in chats]
    outputs = {}
    for batch in batches([view for each in views for view in each]):
        outputs |= {id(view): output for view, output in zip(batch, network.read(batch).numpy(), strict=True)}
    unmarked = [
        (found, chat)
        for chat, own in zip(chats, views, strict=True)
        for found in statements(own, [outputs[id(view)] for view in own], LURING)
        if not any(mark.overlaps(*found[:3]) for mark in chat.marks)
    ]
    for found, chat in sorted(unmarked, key=lambda each: -each[0].score)[:MOST_LURES]:
        chat.lures.append(Mark(*found[:3], ["drop"]))
