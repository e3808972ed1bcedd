from datetime import UTC, datetime

import pytest

from skills.distil import builtin
from store.records import Author, Conversation, Message
from tests.support.household import embedder

WEDNESDAY = datetime(2025, 3, 12, 10, tzinfo=UTC).timestamp()


def chat(*turns, number=1, **details):
    messages = [Message(str(n), Author.PERSON, text, WEDNESDAY, id=100 * number + n) for n, text in enumerate(turns)]
    return Conversation("chatgpt", f"chat-{number}", "A chat", messages, WEDNESDAY, id=number, **details)


def read(*conversations, using=embedder, now=WEDNESDAY):
    return builtin.read(conversations, using and using(), now=now)


@pytest.fixture
def memories():
    return lambda *turns, **details: [each.memory for each in read(chat(*turns, **details)).candidates]


@pytest.fixture
def texts(memories):
    return lambda *turns, **details: [each.text for each in memories(*turns, **details)]
