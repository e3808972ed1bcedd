"""The writer reads each wording back, so that only one that it trusts takes the place of the person's words."""

from collections.abc import Sequence

from skills.core.ports.networks import Encoder
from skills.distil.builtin import outputs as out
from skills.distil.builtin.confidence import fitted
from skills.distil.builtin.facts import Fact
from skills.distil.builtin.windows import alone
from skills.distil.builtin.wording import Worded, respell, word

LIKELY_RIGHT = 0.6  # Of edits that are less sure, about half garble the sentence.
SURELY_RIGHT, ODD = 0.75, -2.0  # Such sure edits stand, even if the log-odds of their reading well are this low.
WHOLE = 1.0  # Log-odds. Words that the writer wanted to edit are more often a fragment.


def trusted_wordings(facts: Sequence[Fact], sentences: Sequence[str], encoder: Encoder) -> list[Worded | None]:
    """The edited words, else the unedited, else the sentence around them, else None.

    An empty text means that there is no telling whom it is about.
    """
    drafts = [word(fact.view, fact.output, fitted().phrases) for fact in facts]
    trusted = [
        draft if not draft.text or _is_likely(draft, odds) else None
        for draft, odds in zip(drafts, _read_back(drafts, encoder), strict=True)
    ]
    plain = [
        (at, each)
        for at, fact in enumerate(facts)
        if not trusted[at] and not drafts[at].borrowed
        for each in (respell(fact.view, fact.output), Worded(sentences[at], 0.0))
        if len(each.text) <= 2 * (fact.found.end - fact.found.start)  # A longer one is mostly about something else.
    ]
    for (at, each), odds in zip(plain, _read_back([each for _, each in plain], encoder), strict=True):
        if odds > WHOLE:
            trusted[at] = trusted[at] or each
    return trusted


def _read_back(drafts: Sequence[Worded], encoder: Encoder) -> list[float]:
    """For each, the log-odds that it is a whole, correct sentence."""
    outputs = encoder.run("writer", [alone(each.text, encoder.spell) for each in drafts])
    return [float(output[0, out.READS_WELL]) for output in outputs]


def _is_likely(draft: Worded, odds: float) -> bool:
    """One that borrows earlier words needs less: the person's own sentence would not say whom it is about."""
    if odds <= 0:
        return odds > ODD and draft.sure >= SURELY_RIGHT
    return draft.sure >= (LIKELY_RIGHT / 2 if draft.borrowed else LIKELY_RIGHT)
