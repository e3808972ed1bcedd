"""Fits the weights in skills/distil/compare/fields.npz: python -m tests.compare.fields.train

It learns from examples.txt, and from the distiller's training claims wherever the word lists leave no doubt.
"""

import re
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from adapters.models.embedder import OnnxEmbedder
from skills.distil.compare.claim import parse
from skills.distil.compare.fields import WEIGHTS
from skills.distil.compare.vocabulary import FIELD_OF_TOPIC

HERE = Path(__file__).parent


def written():
    for line in (HERE / "examples.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            field = line.strip("[]")
        elif line and not line.startswith("#"):
            yield line, field


def borrowed(fields):
    for path in sorted((HERE.parents[1] / "training" / "data").glob("*.txt")):
        for kind, text in re.findall(r"⟦([a-z]+)[^|⟧]*\|([^⟧]+)⟧", path.read_text(encoding="utf-8")):
            claim = parse(text)
            stated = {FIELD_OF_TOPIC.get(name) for name, values in claim.topics.items() if values} & fields
            if len(stated) == 1 and not claim.subject and ("work" in stated) == (kind == "career"):
                yield text, stated.pop()
            elif not claim.fields & fields and kind != "career":
                yield text, "none"


if __name__ == "__main__":
    own = list(written())
    rows = own + list(borrowed({field for _, field in own}))
    texts, labels = zip(*rows, strict=True)
    # The written examples are the hard ones: no word list knows them. The borrowed are mostly of no field.
    weights = [5.0] * len(own) + [0.3 if label == "none" else 1.0 for label in labels[len(own) :]]
    model = LogisticRegression(C=8, max_iter=2000).fit(OnnxEmbedder().embed(texts), labels, sample_weight=weights)
    np.savez(WEIGHTS, names=model.classes_, weights=model.coef_.astype("f4"), bias=model.intercept_.astype("f4"))
    print(f"{len(rows):,} examples")
