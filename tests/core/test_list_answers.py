"""A range or "all" passes over what is decided, and never over what still waits."""

import pytest

from adapters.choices import choices
from adapters.list_answers import read_list_answers
from skills.core.errors import Refusal
from skills.core.replies import Button

PLAIN = choices([Button("Approve", "", style="yes"), Button("Reject", "", style="no")])
CONFLICT = choices([Button("Keep new", "", style="yes"), Button("Keep old", "", style="no")])
DECIDED = choices([Button("Undo", "")])
ITEMS = [PLAIN, CONFLICT, PLAIN, DECIDED]


@pytest.mark.parametrize("text", ["approve 1-3", "approve all", "reject 1, approve the rest", "approve 2"])
def test_a_conflict_is_not_skipped_in_silence(text):
    with pytest.raises(Refusal, match=r"not open for 2, so I did nothing\. It takes: “keep new 2”, “keep old 2”"):
        read_list_answers(text, ITEMS)


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("approve 3-4", {3}),
        ("approve 1-3, keep old 2", {1, 2, 3}),
        ("keep new 2, reject rest", {1, 2, 3}),
        ("undo all", {4}),
    ],
)
def test_what_is_decided_or_answered_is_passed_over(text, numbers):
    assert {answer.number for answer in read_list_answers(text, ITEMS)} == numbers
