import pytest

from skills.memory import gate
from skills.memory.gate import Gate
from store.records import YEAR, Author, Destination, Durability, Kind, Memory, Sensitivity, Status

NOW = 10 * YEAR
CASES = {
    "plain": ({}, set()),
    "doubtful": ({"confidence": 0.5}, {"balanced"}),
    "health": ({"sensitivity": Sensitivity.HEALTH}, {"balanced"}),
    "direction": ({"high_impact": True}, {"balanced"}),
    "inferred": ({"inferred": True}, {"balanced", "trusting"}),
    "granting": ({"grants_power": True}, {"balanced", "trusting"}),
    "conflicting": ({"conflicts": True}, {"balanced", "trusting"}),
    "pasted": ({"author": Author.PASTED}, {"balanced", "trusting"}),
    "restated": ({"author": Author.ASSISTANT}, {"balanced", "trusting"}),
    "passing, lately": ({"durability": Durability.PASSING}, set()),
    "passing, long ago": ({"durability": Durability.PASSING, "said_at": NOW - 2 * YEAR}, {"balanced", "trusting"}),
}


def verdict(mode, author=Author.PERSON, conflicts=False, **fields):
    memory = Memory(
        "I keep bees", Kind.IDENTITY, Destination.USER_PROFILE, **{"confidence": 0.95, "said_at": NOW} | fields
    )
    return Gate(mode, 0.9, NOW).judge(memory, author, conflicts=conflicts)


@pytest.mark.parametrize("mode", ["strict", "balanced", "trusting"])
@pytest.mark.parametrize("case", CASES)
def test_what_each_mode_holds(mode, case):
    fields, held_by = CASES[case]
    status, reason = verdict(mode, **fields)
    assert (status == Status.PENDING) == (mode in {"strict", *held_by})
    assert (reason == gate.OWN_WORDS) == (status == Status.ACTIVE)


def test_a_doubt_asks_what_is_in_question_for_that_sort_of_memory():
    sorts = [{}, {"subject": "child"}, {"durability": Durability.PASSING}, {"topic": "home", "said_at": NOW - 2 * YEAR}]
    reasons = {verdict("balanced", confidence=0.5, **fields)[1] for fields in sorts}
    assert len(reasons) == len(sorts) and all(each.endswith("?") for each in reasons)
    assert len({gate.DOUBTS[kind] for kind in Kind}) == len(Kind)


def test_each_cause_has_its_own_reason():
    held = [fields for fields, held_by in CASES.values() if held_by]
    assert len({verdict("balanced", **fields)[1] for fields in held}) == len(held)
