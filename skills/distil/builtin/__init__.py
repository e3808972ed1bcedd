"""The built-in distiller: finds what a person said about themselves, with no key and nothing leaving the machine."""

import re
from collections.abc import Sequence

from skills.distil.candidate import Candidate, Embedder, Reading, Sentences
from skills.distil.sentences import split
from store.records import Author, Conversation, Destination, Kind, Memory

SURE = 0.9
_OWN = re.compile(r"(?:i am|i'?m|i live|i work|i have|i use|i prefer|my \w+ is|we live|always|never)\b[^?]*$", re.I)


def read(
    conversations: Sequence[Conversation], embedder: Embedder | None, *, history_ends: float, now: float
) -> Reading:
    reading = Reading()
    typed = [(m, split(m.text)) for c in conversations for m in c.messages if m.author is Author.PERSON]
    vectors = embedder.embed([m.text[a:b] for m, spans in typed for a, b in spans]) if embedder else None
    row = 0
    for message, spans in typed:
        if vectors is not None:
            reading.sentences[message.id] = Sentences(spans, vectors[row : row + len(spans)])
        for start, end in spans:
            quote = message.text[start:end]
            if _OWN.match(quote):
                memory = describe(quote, embedder, said_at=message.said_at)
                memory.confidence = 0.92 if quote.lower().startswith(("i live", "i work")) else 0.6
                vector = None if vectors is None else vectors[row]
                reading.candidates.append(Candidate(memory, quote, message.id, start, vector))
            row += 1
    return reading


def describe(text: str, embedder: Embedder | None, *, said_at: float | None) -> Memory:
    return Memory(text, Kind.IDENTITY, Destination.USER_PROFILE, 1.0, said_at=said_at)
