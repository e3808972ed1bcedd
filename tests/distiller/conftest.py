from datetime import UTC, datetime

import pytest

from skills.distil.builtin import reading
from skills.distil.describing import Describer
from store.records import Author, Conversation, Message
from tests.support.household import networks

WEDNESDAY = datetime(2025, 3, 12, 10, tzinfo=UTC).timestamp()


def assistant(text):
    return Author.ASSISTANT, text


def chat(*turns, number=1, **details):
    said = [turn if isinstance(turn, tuple) else (Author.PERSON, turn) for turn in turns]
    messages = [Message(str(n), *each, WEDNESDAY, id=1000 * number + n) for n, each in enumerate(said)]
    return Conversation("chatgpt", f"chat-{number}", "A chat", messages, WEDNESDAY, id=number, **details)


def read(*conversations, now=WEDNESDAY, zone=UTC, multilingual=False):
    return reading.read(conversations, networks(), now=now, zone=zone, multilingual=multilingual)


def describe(text):
    return Describer(networks()).describe(text, WEDNESDAY)


@pytest.fixture
def memories():
    return lambda *turns, **details: [each.memory for each in read(chat(*turns, **details)).candidates]


@pytest.fixture
def texts(memories):
    return lambda *turns, **details: [each.text for each in memories(*turns, **details)]
