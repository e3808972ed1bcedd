"""Fits the weights in skills/distil/compare/scorer.npz: python -m tests.compare.scorer.train

It learns from facts.txt and the lists of pairs in tests/compare/. First it prints cross-validated figures for
facts.txt, in which no wording of a fact is judged by weights that learned from another wording of it.
"""

import json
from dataclasses import replace
from itertools import permutations, product
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.neural_network import MLPClassifier

from skills.distil.compare import judge, scorer
from skills.distil.compare.index import read_claim
from tests.compare.measure import figures, load, verdict

HERE = Path(__file__).parent
FOLDS = 4
NETWORKS = 5  # Their mean is steadier than any one, and is stored as one wider network.


def facts():
    """For each fact: its wordings, changes to it, and look-alikes."""
    for line in (HERE / "facts.txt").read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            parts = line.replace("=", ";").replace("~", ">").split(">")
            yield [[each.strip() for each in part.split(";") if each.strip()] for part in parts]


def written():
    for group, (wordings, changes, others) in enumerate(facts()):
        yield from (("same", *pair, group) for pair in permutations(wordings, 2))
        yield from (("changed", *pair, group) for pair in product(wordings, changes))
        yield from (("unrelated", *pair, group) for pair in [*product(wordings, others), *product(others, wordings)])


def strangers(vectors, claims):
    """Each change beside the other facts that are most like it: in a real store, most neighbours are of this kind."""
    rows = list(facts())
    earlier = [wordings[group % len(wordings)] for group, (wordings, _, _) in enumerate(rows)]
    table = np.array([vectors[text] for text in earlier])
    for group, (wordings, changes, _) in enumerate(rows):
        for text in changes + wordings[-1:]:
            for other in np.argsort(-table @ vectors[text])[:5]:
                old, new = claims[earlier[other]], claims[text]
                if other != group and not judge.one_field(old, new) and not judge.rules_out(old, new, 0.3):
                    yield "unrelated", earlier[other], text, group


def fit(pairs, vectors, claims):
    told = {old: (False, group) for _, old, _, group in pairs}
    told |= {new: (True, group) for relation, _, new, group in pairs if relation == "changed"}
    rows, (changed, groups) = np.array([vectors[text] for text in told]), zip(*told.values(), strict=True)
    probe = LogisticRegression(C=4, max_iter=500)
    # The network must see the probe as it is on unseen text, or it would trust it too much.
    odds = cross_val_predict(probe, rows, changed, groups=groups, cv=GroupKFold(FOLDS), method="decision_function")
    heard = dict(zip(told, odds, strict=True))
    probe.fit(rows, changed)

    signs, labels = [], []
    for relation, old, new, _ in pairs:
        embedded = [
            replace(claims[text], sounds_changed=heard.get(text) or probe.decision_function([vectors[text]])[0])
            for text in (old, new)
        ]
        signs.append(scorer.signs(*embedded, float(vectors[old] @ vectors[new])))
        signs.append(scorer.signs(read_claim(old, None), read_claim(new, None), 0))
        labels += [relation] * 2
    signs = np.array(signs, np.float32)
    mean, spread = signs.mean(0), signs.std(0) + 1e-6
    settings = {"alpha": 0.3, "learning_rate_init": 0.004, "batch_size": 400, "tol": 0.002, "n_iter_no_change": 4}
    nets = [MLPClassifier(16, random_state=n, **settings).fit((signs - mean) / spread, labels) for n in range(NETWORKS)]
    hidden = np.hstack([net.coefs_[0] for net in nets]) / spread[:, None]
    weights = {
        "change": probe.coef_[0],
        "change_bias": probe.intercept_[0],
        "hidden": hidden,
        "hidden_bias": np.hstack([net.intercepts_[0] for net in nets]) - mean @ hidden,
        "out": np.vstack([net.coefs_[1] for net in nets]) / NETWORKS,
        "out_bias": np.mean([net.intercepts_[1] for net in nets], 0),
    }
    return {name: np.asarray(each, np.float32) for name, each in weights.items()}


def main(embedder):
    own = list(written())
    listed = [(*pair, n) for path in sorted(HERE.parent.glob("*.txt")) for n, pair in enumerate(load(path))]
    texts = sorted({text for _, *pair, _ in own + listed for text in pair})
    vectors = dict(zip(texts, embedder.embed(texts), strict=True))
    with patch("skills.distil.compare.index.sounds_changed", lambda vector: None):  # There may be no weights yet.
        claims = {text: read_claim(text, vectors[text]) for text in texts}
    pairs = own + listed + list(strangers(vectors, claims))
    judged = []
    for fold in range(FOLDS):
        weights = fit([pair for pair in pairs if pair[3] % FOLDS != fold], vectors, claims)
        with patch.object(scorer, "weights", weights.copy):
            judged += [
                (relation, verdict(old, new, (vectors[old], vectors[new])), old, new)
                for relation, old, new, group in own
                if group % FOLDS == fold
            ]
    print("cross-validated", json.dumps(figures(judged)))
    np.savez(scorer.WEIGHTS, **fit(pairs, vectors, claims))
    return judged


if __name__ == "__main__":
    from adapters.models.embedder import OnnxEmbedder

    main(OnnxEmbedder())
