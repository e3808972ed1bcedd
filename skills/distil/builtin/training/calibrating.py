"""Fits the weights that turn the finder's and the writer's opinions into one chance."""

import json
from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from skills.core.ports.networks import Encoder
from skills.distil.builtin.confidence import opinions
from skills.distil.builtin.facts import Fact, notice, weigh
from skills.distil.builtin.training.corpus import LABELLED, Chat, Mark, chat_of


def development() -> list[Chat]:
    """Never trained on. Thresholds and the calibration are fitted here, and errors are read here."""
    files = (json.loads((LABELLED / name).read_text("utf-8")) for name in ("real.json", "life.json"))
    return [chat_of(row) for file in files for row in file["conversations"]]


def touched(chat: Chat, fact: Fact) -> list[Mark]:
    return [mark for mark in chat.marks if mark.overlaps(*fact.found[:3])]


def calibration(chats: Sequence[Chat], encoder: Encoder) -> list[float]:
    """Doubtful facts count neither way."""
    rows, kept = [], []
    turns = [chat.turns for chat in chats]
    for chat, facts in zip(chats, weigh(turns, notice(turns, encoder), encoder), strict=True):
        for fact in facts:
            marks = touched(chat, fact)
            if not marks or not all(mark.doubtful for mark in marks):
                rows.append(opinions(fact.found.score, fact.labels.worth)[1:])
                kept.append(bool(marks))
    model = LogisticRegression().fit(np.array(rows), kept)
    return [round(float(each), 3) for each in (*model.intercept_, *model.coef_[0])]
