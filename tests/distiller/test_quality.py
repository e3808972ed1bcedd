"""The shipped networks on invented histories that they were not trained on. It fails if retraining makes them worse."""

from pathlib import Path

import pytest

from skills.memory.evidence import check
from tests.benchmarks.histories import to_json
from tests.distiller.conftest import chat, read

HISTORIES = Path(to_json.__file__).parent
LEAST_PRECISION, LEAST_RECALL = 0.93, 0.85


@pytest.fixture(scope="module")
def chats():
    return [each for path in sorted(HISTORIES.glob("*.txt")) for each in to_json.read(path)["conversations"]]


def covered(candidate, labelled, label):
    number, turn = divmod(candidate.message_id, 1000)
    for mark in (each for each in labelled[label] if each["turn"] == turn):
        start = labelled["turns"][turn].index(mark["span"])
        shared = min(start + len(mark["span"]), candidate.start + len(candidate.quote)) - max(start, candidate.start)
        if shared >= 0.6 * len(mark["span"]):
            yield number, mark["span"]


def test_precision_and_recall(chats):
    conversations = [chat(*each["turns"], number=number) for number, each in enumerate(chats)]
    found, good, junk = set(), 0, 0
    for candidate in read(*conversations).candidates:
        number = candidate.message_id // 1000
        if check(candidate, conversations[number]):
            facts = set(covered(candidate, chats[number], "keep"))
            found |= facts
            good += bool(facts)
            junk += not facts and not any(covered(candidate, chats[number], "maybe"))
    assert good / (good + junk) >= LEAST_PRECISION
    assert len(found) / sum(len(each["keep"]) for each in chats) >= LEAST_RECALL


def test_one_long_chat_gives_what_its_turns_give_as_many(chats):
    apart = read(*(chat(*each["turns"], number=number) for number, each in enumerate(chats[:150]))).candidates
    together = read(chat(*(turn for each in chats[:150] for turn in each["turns"]))).candidates
    assert len(apart) > 100
    assert 0.9 <= len(together) / len(apart) <= 1.1
