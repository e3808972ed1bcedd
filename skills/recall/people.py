"""Who is spoken of in a set of memories, with every memory that names them."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from skills.memory.portrait.clauses import names as mentions
from skills.memory.portrait.people import Cast
from store.records import Memory

__all__ = ["Person", "mentions", "people"]


@dataclass(frozen=True)
class Person:
    name: str | None
    relation: str
    memories: tuple[int, ...]

    @property
    def label(self) -> str:
        return f"{self.name} ({self.relation})" if self.name else f"Your {self.relation}"


def people(memories: Sequence[Memory]) -> list[Person]:
    """The people in these memories, the most mentioned first. "My son" is the named son, if only one is named."""
    cast = Cast(memories)
    ids: dict[tuple[str | None, str], set[int]] = defaultdict(set)
    for memory in memories:
        found = [cast.meant_by(each) for each in cast.mentions[id(memory)]]
        found += [about.person] if (about := cast.about(memory)) else []
        kind = (memory.subject or "").partition(":")[0]
        found += [person for word in re.findall(r"[\w-]+", memory.text) if (person := cast.called(word, kind))]
        for each in (each for each in found if each.relation):
            ids[each.name, each.relation].add(memory.id)
    listed = [Person(name, relation, tuple(sorted(each))) for (name, relation), each in ids.items()]
    return sorted(listed, key=lambda person: -len(person.memories))
