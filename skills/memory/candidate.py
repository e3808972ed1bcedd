"""What a distiller hands to the evidence check and the gate."""

from dataclasses import dataclass, field

from skills.text.vectors import Vectors
from store.records import Memory


@dataclass(slots=True)
class Candidate:
    """A proposed memory. Nothing in it is trusted until the quote has been found in the stored message."""

    memory: Memory
    quote: str
    message_id: int
    start: int | None = None  # Where the quote begins, if the distiller knows.
    vector: Vectors | None = None  # Of the memory's text, if the distiller has it already.


@dataclass(slots=True)
class Sentences:
    """The embedded sentences of one message, which search uses too."""

    spans: list[tuple[int, int]]
    vectors: Vectors


@dataclass(slots=True)
class Reading:
    candidates: list[Candidate] = field(default_factory=list)
    sentences: dict[int, Sentences] = field(default_factory=dict)  # By message id.
    needs_model: set[int] = field(default_factory=set)  # Ids of conversations in a language it cannot judge.
