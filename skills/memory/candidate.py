"""What a distiller hands to the evidence check and the gate."""

from dataclasses import dataclass, field

from store.records import Memory


@dataclass(slots=True)
class Candidate:
    """A proposed memory. Nothing in it is trusted until the quote has been found in the stored message."""

    memory: Memory
    quote: str
    message_id: int
    start: int | None = None  # Where the quote begins, if the distiller knows.
    answers: tuple[int, int, int] | None = None  # The message, start and end of the assistant's words that it takes up.


@dataclass(slots=True)
class Reading:
    candidates: list[Candidate] = field(default_factory=list)
    noticed: dict[int, list[tuple[int, int]]] = field(default_factory=dict)  # What may be a fact, by message id.
    needs_model: set[int] = field(default_factory=set)  # Ids of conversations in a language that was not read.
