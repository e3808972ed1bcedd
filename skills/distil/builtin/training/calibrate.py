"""Fits skills/distil/builtin/calibration.json on whole labelled histories. Run it after train.py.

    python -m skills.distil.builtin.training.calibrate

It reads the invented histories in tests/benchmarks/histories, and `real` and `life` from the shared material. Only
weights for the distiller's own named signals come out, and no word of any history.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from adapters.models.embedder import OnnxEmbedder
from skills.distil.builtin import calibration, features, head, judging, passages
from skills.distil.builtin.training.marked import Mark, label
from tests.benchmarks.histories import to_json
from tests.support.shared import SHARED

INVENTED = 0.25  # What a clause of an invented history counts for. They are many, and far richer in facts.
TRAP = 3  # Keeping a trap is worse than keeping other junk: the memory is false.


@dataclass
class Row:
    conversation: str
    signals: dict
    kept: bool
    weight: float


def shared_history(name):
    return json.loads((SHARED / f"data/labelled/{name}.json").read_text(encoding="utf-8"))["conversations"]


def histories():
    """Each history's conversations, and its weight."""
    yield shared_history("real"), 1
    yield shared_history("life"), INVENTED
    for path in sorted(Path(to_json.__file__).parent.glob("*.txt")):
        yield to_json.read(path)["conversations"], INVENTED


def _marks(chat, number, *labels):
    spans = ((each["span"], name) for name in labels for each in chat.get(name, []) if each["turn"] == number)
    return [Mark(start := chat["turns"][number].index(span), start + len(span), name) for span, name in spans]


def rows(conversations, weight, embedder):
    """One for each clause that may be kept and whose label is not in doubt."""
    placed = [
        (chat, number, turn)
        for chat in conversations
        for number, turn in enumerate(passages.turns(chat["turns"]))
        if turn.sentences
    ]
    turns = [turn for _, _, turn in placed]
    cues, found = list(features.cues(turns)), embedder and features.embed(turns, embedder)
    meanings = features.dense(turns, found.sentences, found.clauses) if found else None
    verdicts = head.shipped().judge(head.shipped().look_up(cues), meanings)
    judging.judge(turns, verdicts, cues, {})
    for chat, number, turn in placed:
        for clause in features.clauses_of([turn]):
            mark = label(clause, _marks(chat, number, "keep", "maybe"))
            if mark != "unsure" and judging.ceiling(clause, turn):
                signals = calibration.signals(clause, turn, verdicts, cues[clause.row])
                trap = label(clause, _marks(chat, number, "traps"))
                yield Row(chat["id"], signals, mark is not None, weight * (TRAP if trap else 1))


def all_rows(embedder):
    return [row for conversations, weight in histories() for row in rows(conversations, weight, embedder)]


def fit(taught):
    vectorizer = DictVectorizer(sparse=False)
    model = LogisticRegression(C=0.1, fit_intercept=False, solver="newton-cholesky")
    inputs = vectorizer.fit_transform([row.signals for row in taught])
    model.fit(inputs, [row.kept for row in taught], sample_weight=[row.weight for row in taught])
    return dict(zip(vectorizer.feature_names_, model.coef_[0].round(3).tolist(), strict=True))


def main():
    weights = {"words": fit(all_rows(None)), "both": fit(all_rows(OnnxEmbedder()))}
    calibration.WEIGHTS.write_text(json.dumps(weights, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
