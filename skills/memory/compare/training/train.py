"""Fits the weights in skills/memory/compare/: python -m skills.memory.compare.training.train

It prints cross-validated figures, in which each invented person's history is judged by weights that never saw them.
"""

import json
import random
from collections import Counter
from math import log
from unittest.mock import patch

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from skills.memory.compare import probes, scorer
from skills.memory.compare.claim import parse, read_claim
from skills.memory.compare.signs import signs
from skills.memory.compare.training import examples
from skills.memory.compare.training.examples import run_on
from tests.compare.measure import figures, play

FOLDS = 4
SEEDS = 8  # The mean of several networks is steadier than any one, and is stored as a wider one.
HISTORIES = 4  # Of each person.


def folds(embedder):
    """The pairs to learn from, with all of one person in one fold; and every text's vector."""
    groups = [[pair for fact in person for pair in fact.pairs()] for person in examples.people()]
    groups += [list(fact.pairs()) for fact in examples.facts()] + [[pair] for pair in examples.listed()]
    plain = {text for group in groups for _, *pair in group for text in pair}
    texts = sorted(plain | set(map(run_on, plain)) | {text for text, _ in examples.fields()})
    vectors = dict(zip(texts, embedder.embed(texts), strict=True))
    rng = random.Random(0)
    for group, person in zip(groups, examples.people(), strict=False):
        group += examples.strangers(person, vectors, rng)
    for group in groups:
        for relation, old, new in rng.sample(group, round(len(group) * 0.4)):
            group.append((relation, *rng.choice([(run_on(old), new), (old, run_on(new)), (run_on(old), run_on(new))])))
    return [groups[fold::FOLDS] for fold in range(FOLDS)], vectors


def fit_probes(parts, vectors):
    groups = [group for part in parts for group in part]
    pairs = [pair for group in groups for pair in group]
    changed = {text: False for _, *pair in pairs for text in pair}
    changed |= {new: True for relation, _, new in pairs if relation == "changed"}
    changed |= {run_on(text): True for text, told in changed.items() if told and run_on(text) in changed}
    counter = CountVectorizer(analyzer=lambda text: probes.terms(parse(text).wording), min_df=5)
    words = LogisticRegression(C=0.5, max_iter=500).fit(counter.fit_transform(changed), list(changed.values()))

    def probe(labelled, strength):
        rows = np.array([vectors[text] for text in labelled])
        return LogisticRegression(C=strength, max_iter=500).fit(rows, list(labelled.values()))

    heads = [probe(changed, 2), probe(dict(examples.fields()), 30)]
    used = Counter(root for group in groups for root in _stems(group))
    common = sorted(root for root, count in used.items() if count > 1)
    numbers = {
        "by_term": words.coef_[0],
        "term_bias": words.intercept_[0],
        "rarity": [1 - log(used[root]) / log(2 * max(used.values())) for root in common],
        "by_vector": np.vstack([each.coef_ for each in heads]),
        "vector_bias": np.hstack([each.intercept_ for each in heads]),
    }
    names = {"terms": counter.get_feature_names_out().tolist(), "stems": common, "fields": heads[-1].classes_}
    return _floats(numbers) | {name: np.array(each) for name, each in names.items()}


def _stems(group):
    return {root for text in {text for _, *pair in group for text in pair} for root in parse(text).gist}


def _floats(weights):
    return {name: np.asarray(each, np.float32) for name, each in weights.items()}


def table(groups, vectors, unseen):
    """The signs of each pair, with the embedder and without, and its label."""
    pairs = [pair for group in groups for pair in group]
    texts = {text for _, *pair in pairs for text in pair}
    rows = {"labels": np.array([relation for relation, *_ in pairs])}
    for name in scorer.NETWORKS:
        claims = {text: read_claim(text, vectors[text] if name == "embedded" else None, unseen) for text in texts}
        found = [signs(claims[old], claims[new], float(vectors[old] @ vectors[new])) for _, old, new in pairs]
        rows[name] = np.array(found, np.float32)
    return rows


def fit_networks(tables, names=scorer.NETWORKS, seeds=SEEDS):
    labels, weights = np.hstack([each["labels"] for each in tables]), {}
    settings = {"alpha": 0.6, "learning_rate_init": 0.0015, "batch_size": 500, "tol": 0.001, "n_iter_no_change": 3}
    for name in names:
        rows = np.vstack([each[name] for each in tables])
        mean, spread = rows.mean(0), rows.std(0) + 1e-6
        nets = [MLPClassifier(24, random_state=n, **settings).fit((rows - mean) / spread, labels) for n in range(seeds)]
        hidden = np.hstack([net.coefs_[0] for net in nets]) / spread[:, None]
        weights |= {
            f"{name} hidden": hidden,
            f"{name} hidden bias": np.hstack([net.intercepts_[0] for net in nets]) - mean @ hidden,
            f"{name} out": np.vstack([net.coefs_[1] for net in nets]) / seeds,
            f"{name} out bias": np.mean([net.intercepts_[1] for net in nets], 0),
        }
    return _floats(weights)


def cross_validate(unseen, networks, vectors):
    rng = random.Random(0)
    for number, person in enumerate(examples.people()):
        fold = number % FOLDS
        with (
            patch.object(probes, "shipped", lambda fold=fold: unseen[fold]),
            patch.object(scorer, "weights", networks[fold].copy),
        ):
            for _ in range(HISTORIES):
                yield from play(list(examples.history(person, rng)), vectors)


def main(embedder):
    parts, vectors = folds(embedder)

    def without(fold, items):
        return items[:fold] + items[fold + 1 :]

    # The networks must see the probes as they are on unseen text, or they would trust them too much.
    unseen = [probes.Probes(fit_probes(without(fold, parts), vectors)) for fold in range(FOLDS)]
    tables = [table(part, vectors, each) for part, each in zip(parts, unseen, strict=True)]
    np.savez_compressed(probes.WEIGHTS, **fit_probes(parts, vectors))
    np.savez_compressed(scorer.WEIGHTS, **fit_networks(tables))
    networks = [fit_networks(without(fold, tables), ["embedded"], seeds=2) for fold in range(FOLDS)]
    print("cross-validated", json.dumps(figures(list(cross_validate(unseen, networks, vectors)))))


if __name__ == "__main__":
    from adapters.models.embedder import OnnxEmbedder

    main(OnnxEmbedder())
