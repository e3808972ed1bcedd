"""Damages invented exports at random and reads them, in a process with little memory: `python -m … SEED ROUNDS`."""

import json
import logging
import random
import resource
import signal
import sys
import tempfile
from collections import Counter
from pathlib import Path

from skills.core.errors import Refusal
from skills.text.strings import clean, day
from tests.exports import test_agents as agents
from tests.exports import test_claude as claudes
from tests.exports import test_declared as declared
from tests.exports import test_gemini_and_grok as google
from tests.exports.invented import ISO, chatgpt, claude, encoded, load, said, zipped
from tests.exports.test_chatgpt import context
from tests.exports.test_containers import RESAVED
from tests.exports.test_pasted import LAYOUTS, OURS
from tests.exports.test_saved_chats import LAYOUTS as SAVED

ODD = [None, "", [], {}, 0, -1, True, 1e308, 10**30, "x", "\ud800\x00", [[]], [None], {"a": {}}, "9999-99-99", ["a"]]
RECORDS = [
    [chatgpt("a", context("A vet."), "Hi.", said("assistant", "Rows.", recipient="bio")), chatgpt("b")],
    [claude("a", "Hi.", "Hello."), claudes.MEMORIES, claudes.PROJECT],
    [google.activity("Prompted Hi.", 1, "aa bb"), {"conversation_turns": [{"user_turn": {"prompt": "Hi."}}]}],
    [{"conversation": {"id": "a"}, "responses": [{"response": {"sender": "human", "message": "Hi.", "_id": "1"}}]}],
    [{"id": "1", "claim": "Rows.", "status": "", "sources": [{"ts": ISO}]}, {"id": "2", "decision": "x", "at": 1}],
    [agents.user("1", [{"type": "text", "text": "Hi."}]), agents.queued("More."), agents.enqueued("And.")],
    [agents.line("session_meta", id="a", source={}), agents.event("Hi."), agents.item("assistant", "Hello.")],
    *declared.FILES.values(),
]
FILES = [
    *(("chat.md", text) for text in SAVED.values()),
    ("a.csv", 'Conversation,Time,Author,Message\nA,2025-01-01,AI,"Hello."\nA,2025-01-01,Human,Hi.'),
    *RESAVED.items(),
    *(("message.txt", text) for text in (OURS, *LAYOUTS)),
    ("MEMORY.md", "---\na: b\n---\n# About\n- Rows. <!-- x -->\n\nProse [[link]]."),
    ("a.html", "<a>" + google.page("Prompted Hi.<br>1. 1. 2025 13:00:00 GMT+1<br><p>Hello&#33;</p>")[-600:]),
]


def reshape(value, rng):
    if rng.random() < 0.06:
        return rng.choice(ODD)
    if isinstance(value, dict):
        return {key: reshape(each, rng) for key, each in value.items() if rng.random() > 0.03}
    return [reshape(each, rng) for each in value] if isinstance(value, list) else value


def damage(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at, length = rng.randrange(len(data) + 1), rng.choice((1, 1, 2, 4, 30))
        piece = data[at : at + length]
        data[at : at + length] = rng.choice((b"", rng.randbytes(length), b"\xff" * length, piece * 3000))
    return bytes(data)


def sample(rng):
    if rng.random() < 0.5:
        name, content = rng.choice(FILES)
        return name, damage(encoded(content), rng)
    lines = "\n".join(json.dumps(reshape(each, rng)) for each in rng.choice(RECORDS)).encode()
    lines = damage(lines, rng) if rng.random() < 0.3 else lines
    return ("a.zip", zipped({"a.jsonl": lines})) if rng.random() < 0.2 else ("a.jsonl", lines)


def check(conversation):
    keys = [message.key for message in conversation.messages]
    assert conversation.key
    assert 0 < len(keys) == len(set(keys))
    "".join([conversation.key, conversation.title, conversation.project or "", *keys]).encode()
    for message in conversation.messages:
        assert message.text == clean(message.text).strip() != ""
        assert "2000" <= (day(message.said_at) or "2000") < "2100"


class Faults(logging.Handler):
    """The readers' safety net logs what it catches, and here that is a failure too."""

    def emit(self, record):
        raise AssertionError(record.getMessage())


def main(seed, rounds):
    resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
    logging.getLogger("adapters.exports").addHandler(Faults())
    ends = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for number in range(rounds):
            name, content = sample(random.Random(f"{seed}/{number}"))
            print(number, name, file=sys.stderr)
            signal.setitimer(signal.ITIMER_VIRTUAL, 5)  # Processor time, so that a busy machine does not matter.
            try:
                for conversation in load(Path(folder), content, name).conversations:
                    check(conversation)
                ends["read"] += 1
            except Refusal:
                ends["refused"] += 1
    signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    print(json.dumps(ends))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
