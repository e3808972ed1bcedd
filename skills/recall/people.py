"""Who is spoken of in a set of memories. It reads English, and goes by how someone is introduced."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from skills.text.english import FINITE, GRAMMAR, HABIT, MEN, MONTHS, PEOPLE, PETS, WEEKDAYS, WOMEN, among
from store.records import Memory

_ANIMALS = PETS - {"lab"}
_RELATIONS = (WOMEN | MEN | PEOPLE | _ANIMALS) - {"ex", "girl", "boy", "lad"}
_NO_NAME = (
    GRAMMAR
    | HABIT
    | _RELATIONS
    | {*MONTHS, *WEEKDAYS} - {"april", "june"}
    | among("only often then even too dr mr mrs ms prof")
)
_WORD = r"[^\W\d_][\w-]*"
_RELATION = rf"(?P<relation>(?:{'|'.join(sorted(_RELATIONS))})(?:-in-law| in law)?)\b"
_MINE = rf"\b(?:my|our|(?:have|got) an?) (?:(?!(?:for|with|and|of|to|in|at|is)\b){_WORD} ){{0,2}}?{_RELATION}"
_INTRODUCED = re.compile(
    rf"{_MINE}(?:(?P<link>(?: is)? (?:called|named) |['’]s name is |,? )(?=(?P<name>{_WORD})(?P<next> \w+)?))?", re.I
)
_NAMED_FIRST = re.compile(rf"^(?P<name>{_WORD})(?: is|,) {_MINE}(?!['’])", re.I)


@dataclass(frozen=True)
class Person:
    name: str | None
    relation: str
    memories: tuple[int, ...]

    @property
    def label(self) -> str:
        return f"{self.name} ({self.relation})" if self.name else f"Your {self.relation}"


def _is_name(found: re.Match[str]) -> bool:
    name = found["name"]
    if not name or name.lower() in _NO_NAME:
        return False
    if found["link"].strip(", ") or name[0].isupper():
        return True
    # Typed without capitals, a name shows by the verb after it. "My dog food is" is too likely to risk.
    verb = (found["next"] or "").strip()
    return (
        (verb in FINITE | {"who"} or verb.endswith("ed"))
        and found["relation"].lower() not in _ANIMALS
        and not name.endswith(("ly", "ed"))
    )


def _introductions(text: str) -> Iterator[tuple[str | None, str]]:
    if (found := _NAMED_FIRST.match(text)) and found["name"].lower() not in _NO_NAME:
        yield found["name"].title(), found["relation"].lower()
        text = text[found.end() :]
    for found in _INTRODUCED.finditer(text):
        yield found["name"].title() if _is_name(found) else None, found["relation"].lower()


def mentions(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(name.casefold())}(?!\w)", text.casefold()))


def people(memories: Sequence[Memory]) -> list[Person]:
    """The people in these memories, the most mentioned first. "My son" is the named son, if only one is named."""
    ids: dict[tuple[str | None, str], set[int]] = defaultdict(set)
    relation_of: dict[str, str] = {}
    for memory in memories:
        for name, relation in _introductions(memory.text):
            ids[name, relation_of.setdefault(name, relation) if name else relation].add(memory.id)
    for memory in memories:
        for name in relation_of.keys() & set(re.findall(_WORD, memory.text.title())):
            ids[name, relation_of[name]].add(memory.id)
    for _, relation in [key for key in ids if not key[0]]:
        if len(named := [name for name in relation_of if relation_of[name] == relation]) == 1:
            ids[named[0], relation] |= ids.pop((None, relation))
    found = [Person(name, relation, tuple(sorted(each))) for (name, relation), each in ids.items()]
    return sorted(found, key=lambda person: -len(person.memories))
