"""What would go to a model: python -m tests.benchmarks.triage CHATS.jsonl.gz LABELLED.json... [--context TOKENS]

CHATS holds a list of [role, text] on each line. A labelled history marks the facts that ought to reach the model.
"""

import argparse
import gzip
import json
from pathlib import Path

from skills.core.ports.endpoint import Endpoint
from skills.distil.model import packing, prompt
from store.records import Author, Conversation, Message


def conversation(turns):
    authors = {"user": Author.PERSON, "assistant": Author.ASSISTANT}
    messages = [Message(str(n), authors[role], text, 1.7e9, id=n) for n, (role, text) in enumerate(turns, 1)]
    return Conversation("chatgpt", "", "", messages)


def load(path, endpoint):
    limit = packing.room(endpoint)[0]
    with gzip.open(path, "rt", encoding="utf-8", newline="\n") as lines:
        pieces = [piece for line in lines for piece in packing.pieces(conversation(json.loads(line)), limit)]
    texts = [prompt.render([piece.transcript for piece in pack]) for pack in packing.pack(pieces, limit)]
    return {"calls": len(texts), "characters": sum(len(prompt.INSTRUCTIONS + text) for text in texts)}


def reached(path, endpoint):
    """The percentage of labelled facts that stand, whole, in what is sent."""
    found = []
    for chat in json.loads(Path(path).read_text(encoding="utf-8"))["conversations"]:
        pieces = packing.pieces(conversation(("user", turn) for turn in chat["turns"]), packing.room(endpoint)[0])
        found += [any(mark["span"] in line.text for piece in pieces for line in piece.lines) for mark in chat["keep"]]
    return round(100 * sum(found) / len(found), 1)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chats")
    parser.add_argument("labelled", nargs="*")
    parser.add_argument("--context", type=int, default=8192)
    options = parser.parse_args()
    endpoint = Endpoint(url="http://localhost/v1", model="any", context=options.context)
    figures = {f"facts_reached {Path(path).name}": reached(path, endpoint) for path in options.labelled}
    print(json.dumps(load(options.chats, endpoint) | figures))
