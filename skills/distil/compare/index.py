"""An index of one space's memories."""

from dataclasses import dataclass, field

from skills.distil.candidate import Vectors
from skills.distil.wording import read
from store.records import Memory


@dataclass(frozen=True, slots=True)
class Relation:
    same: int | None = None
    conflicts: list[int] = field(default_factory=list)


class Comparer:
    def __init__(self) -> None:
        self._ids: dict[tuple[str, ...], int] = {}

    def add(self, memory: Memory, vector: Vectors | None) -> None:
        self._ids[read(memory.text).words] = memory.id

    def remove(self, memory_id: int) -> None:
        self._ids = {words: known for words, known in self._ids.items() if known != memory_id}

    def relate(self, memory: Memory, vector: Vectors | None) -> Relation:
        return Relation(self._ids.get(read(memory.text).words))
