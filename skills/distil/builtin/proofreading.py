"""The writer reads its drafts back, and only one that it trusts takes the place of the person's words."""

import math
from collections.abc import Sequence
from itertools import islice

import numpy as np

from skills.core.ports.networks import Encoder
from skills.distil.builtin import outputs as out
from skills.distil.builtin.confidence import fitted
from skills.distil.builtin.facts import Fact
from skills.distil.builtin.windows import alone
from skills.distil.builtin.wording import Leaning, Worded, respell, word

OTHER_DRAFTS = [Leaning(drop, opening) for drop in (0, -2, -20) for opening in (0, 1)][1:]
LEAST_SURE = 0.2  # A less likely rival may read well, but seldom says what the person did.
UNEDITED = 0.22  # How sure the bare words count as: where the writer wanted edits, they are often a fragment.
FLUENT = 3.0  # Log-odds. Reading better than this makes a draft no truer.
EDITS = 3.0  # How much more doubt about the edits weighs than an odd reading, which a rare word is enough to cause.
SETTLED = -1.5  # A first draft of this merit needs no rivals.
TRUSTED = -3.5


def trusted_wordings(facts: Sequence[Fact], encoder: Encoder) -> list[Worded | None]:
    """For each fact its best draft, or None if that is not good enough.

    An empty text means that there is no telling whom it is about.
    """
    firsts = [word(fact.view, fact.output, fitted().phrases, Leaning()) for fact in facts]
    read = list(zip(_merits(firsts, encoder), firsts, strict=True))
    others = [
        _rivals(fact, first) if first.text and merit < SETTLED else []
        for fact, (merit, first) in zip(facts, read, strict=True)
    ]
    merits = iter(_merits([draft for each in others for draft in each], encoder))
    best = (
        max([first, *zip(islice(merits, len(rivals)), rivals, strict=True)], key=lambda each: each[0])
        for first, rivals in zip(read, others, strict=True)
    )
    return [draft if merit >= TRUSTED or not draft.text else None for merit, draft in best]


def _rivals(fact: Fact, first: Worded) -> list[Worded]:
    drafts = [word(fact.view, fact.output, fitted().phrases, leaning) for leaning in OTHER_DRAFTS]
    if not first.borrowed:
        drafts.insert(0, Worded(respell(fact.view, fact.output), UNEDITED))
    return list({each.text: each for each in drafts if each.sure >= LEAST_SURE and each.text != first.text}.values())


def _merits(drafts: Sequence[Worded], encoder: Encoder) -> list[float]:
    read = zip(drafts, _read_back(drafts, encoder), strict=True)
    return [EDITS * math.log(max(draft.sure, 1e-9)) + min(odds, FLUENT) for draft, odds in read]


def _read_back(drafts: Sequence[Worded], encoder: Encoder) -> list[float]:
    """For each, the log-odds that it is a whole, correct sentence."""
    outputs = encoder.run("writer", [alone(each.text, encoder.spell) for each in drafts])
    return [-float(np.logaddexp.reduce(output[:, out.FAULT])) for output in outputs]
