"""The writer reads each wording back, and where it reads badly, tries its next best edits."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from operator import attrgetter

from skills.core.ports.networks import Encoder
from skills.distil.builtin import outputs as out
from skills.distil.builtin.confidence import fitted
from skills.distil.builtin.facts import Fact
from skills.distil.builtin.windows import alone
from skills.distil.builtin.wording import Worded, wordings

GOOD_ENOUGH = 0.6
MOST_TRIES = 6


def best_wordings(facts: Sequence[Fact], encoder: Encoder) -> list[Worded]:
    drafts = [wordings(fact.view, fact.output, fitted().phrases) for fact in facts]
    first = _read_back([next(each) for each in drafts], encoder)
    tries = [
        [each for each in islice(rest, MOST_TRIES) if each.text] if one.text and one.merit < GOOD_ENOUGH else []
        for one, rest in zip(first, drafts, strict=True)
    ]
    read = iter(_read_back([each for own in tries for each in own], encoder))
    return [max([one, *islice(read, len(own))], key=attrgetter("merit")) for one, own in zip(first, tries, strict=True)]


def _read_back(drafts: Sequence[Worded], encoder: Encoder) -> list[Worded]:
    outputs = encoder.run("writer", [alone(each.text, encoder.spell) for each in drafts])
    odds = (float(output[0, out.READS_WELL]) for output in outputs)
    return [replace(each, reads_well=1 / (1 + math.exp(-o))) for each, o in zip(drafts, odds, strict=True)]
