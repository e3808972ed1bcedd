"""The vectors by which a message is searched."""

from collections.abc import Sequence

import numpy as np

from skills.core.ports.embedder import Embedder
from skills.text.prose import sentence_spans
from skills.text.sentences import LONGEST
from skills.text.vectors import pack
from store.conversations import Embedded
from store.records import Message


def embedded(embedder: Embedder, messages: Sequence[Message]) -> list[Embedded]:
    """One for each sentence. A message without any gets one vector, so that it counts as done. It blocks."""
    if not messages:
        return []
    spans = [sentence_spans(each.text) or [(0, min(len(each.text), LONGEST))] for each in messages]
    vectors = embedder.embed([m.text[a:b] for m, each in zip(messages, spans, strict=True) for a, b in each])
    parts = np.split(vectors, np.cumsum([len(each) for each in spans[:-1]], dtype=int))
    return [Embedded(m.id, embedder.name, each, pack(p)) for m, each, p in zip(messages, spans, parts, strict=True)]
