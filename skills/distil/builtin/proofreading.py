"""The writer reads each wording back, so that only one that it trusts takes the place of the person's words."""

from collections.abc import Sequence

from skills.core.ports.networks import Encoder
from skills.distil.builtin import outputs as out
from skills.distil.builtin.confidence import fitted
from skills.distil.builtin.facts import Fact
from skills.distil.builtin.windows import alone
from skills.distil.builtin.wording import Worded, respell, word

# Each is the least chance that the edits are right, with the least log-odds that the result reads well.
SURE_BUT_ODD = 0.75, -3.0
LIKELY = 0.6, 0.0  # Of edits that are less sure, about half garble the sentence.
BORROWING = 0.3, 0.0  # It needs less, for the person's own sentence would not say whom it is about.
UNEDITED = 0.0, 1.0  # Words that the writer wanted to edit are more often a fragment.
LAST_RESORT = 0.4, 3.0


def trusted_wordings(facts: Sequence[Fact], sentences: Sequence[str], encoder: Encoder) -> list[Worded | None]:
    """Sure edits, else the unedited words, else the sentence around them, else less sure edits, else None.

    An empty text means that there is no telling whom it is about.
    """
    drafts = [word(fact.view, fact.output, fitted().phrases) for fact in facts]
    read = list(zip(drafts, _read_back(drafts, encoder), strict=True))
    trusted = [
        draft if not draft.text or _meets(draft, odds, SURE_BUT_ODD, BORROWING if draft.borrowed else LIKELY) else None
        for draft, odds in read
    ]
    plain = [
        (at, each)
        for at, fact in enumerate(facts)
        if not trusted[at] and not drafts[at].borrowed
        for each in dict.fromkeys((respell(fact.view, fact.output), Worded(sentences[at], 0.0)))
        if len(each.text) <= 2 * (fact.found.end - fact.found.start)  # A longer one is mostly about something else.
    ]
    for (at, each), odds in zip(plain, _read_back([each for _, each in plain], encoder), strict=True):
        if _meets(each, odds, UNEDITED):
            trusted[at] = trusted[at] or each
    return [
        each or (draft if _meets(draft, odds, LAST_RESORT) else None)
        for each, (draft, odds) in zip(trusted, read, strict=True)
    ]


def _read_back(drafts: Sequence[Worded], encoder: Encoder) -> list[float]:
    """For each, the log-odds that it is a whole, correct sentence."""
    outputs = encoder.run("writer", [alone(each.text, encoder.spell) for each in drafts])
    return [float(output[0, out.READS_WELL]) for output in outputs]


def _meets(draft: Worded, odds: float, *bars: tuple[float, float]) -> bool:
    return any(draft.sure >= sure and odds > least for sure, least in bars)
