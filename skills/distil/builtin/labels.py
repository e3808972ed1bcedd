"""What the writer says of a fact, apart from its wording."""

from dataclasses import dataclass

import numpy as np

from skills.distil.builtin import outputs as out
from skills.distil.builtin.windows import View
from skills.text.vectors import Vectors

# The least log-odds for each flag. A missed one lets a memory land unreviewed, so these lean to caution.
_FLAGGED = {"health": -1.0, "money": -0.5, "passing": 0.0, "grant": -0.5, "direction": 0.0}


@dataclass(frozen=True, slots=True)
class Labels:
    kinds: tuple[str, ...]  # The likeliest first.
    topic: str
    subject: str
    name: str | None  # Of the subject.
    flags: frozenset[str]
    worth: float  # Log-odds that it is worth keeping.


def labels_of(view: View, output: Vectors) -> Labels:
    pieces = [at + step for word, at in view.judged() for step in range(len(word.pieces))]
    whole = output[pieces or [0]].mean(axis=0)
    names = {0: None} | {at: word.text for word, _, at in view.words}
    return Labels(
        kinds=tuple(out.KINDS[each] for each in np.argsort(-whole[out.KIND])),
        topic=out.TOPICS[whole[out.TOPIC].argmax()],
        subject=out.SUBJECTS[whole[out.SUBJECT].argmax()],
        name=names[max(names, key=lambda at: output[at, out.NAME.start])],
        flags=frozenset(flag for flag, odds in zip(out.FLAGS, whole[out.FLAG], strict=True) if odds > _FLAGGED[flag]),
        worth=float(whole[out.WORTH.start]),
    )
