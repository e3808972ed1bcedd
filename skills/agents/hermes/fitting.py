"""Which memories get a place in Hermes's two small files, and why the others do not."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from skills.agents.hermes.scanner import objection
from skills.core.ports.hermes import DELIMITER, MEMORY, USER
from skills.memory.disclosure import by_value, is_detail, line
from skills.text.strings import checksum, squeeze
from store.records import Destination, Memory

FILLED = 0.8  # The rest is left for Hermes to learn in. Only pinned memories may take it.
_ELSEWHERE = (Destination.SKILL, Destination.ARCHIVE)


def digest(text: str) -> str:
    return checksum(text)[:24]


def length(entries: Iterable[str]) -> int:
    """The length of a file's entries as Hermes counts it: code points, with the delimiters."""
    return len(DELIMITER.join(entries))


@dataclass
class Sheet:
    """One of the two memory files: its cap, Hermes's entries and ours."""

    name: str
    cap: int
    theirs: Sequence[str]
    ours: dict[str, Memory] = field(default_factory=dict)  # By entry.

    @property
    def used(self) -> int:
        return length([*self.theirs, *self.ours])

    def has_room(self, entry: str, *, pinned: bool) -> bool:
        return length([*self.theirs, *self.ours, entry]) <= (self.cap if pinned else int(self.cap * FILLED))


@dataclass
class Fit:
    sheets: dict[str, Sheet]
    spilled: list[Memory] = field(default_factory=list)  # Meant for USER.md, and put in MEMORY.md.
    no_room: list[Memory] = field(default_factory=list)  # The most valuable first.
    blocked: list[tuple[Memory, str]] = field(default_factory=list)
    declined: list[Memory] = field(default_factory=list)
    looked_up: list[Memory] = field(default_factory=list)  # Project notes, left for Hermes to recall.
    known: list[Memory] = field(default_factory=list)  # The file says it already.


def _plain(text: str) -> str:
    return squeeze(text).casefold().rstrip(".")


def _file(memory: Memory) -> str:
    return USER if memory.destination == Destination.USER_PROFILE and not memory.project else MEMORY


def fit(
    memories: Iterable[Memory],
    caps: Mapping[str, int],
    theirs: Mapping[str, Sequence[str]],
    declined: Collection[str] = (),
    *,
    recalls: bool = False,
) -> Fit:
    """Share the memories out between the two files.

    `theirs` are Hermes's own entries, which all stay. `declined` are the digests of ours that it threw out.

    Project notes get only the room that is left over, and none if Hermes `recalls`.
    """
    result = Fit({name: Sheet(name, cap, theirs.get(name, ())) for name, cap in caps.items()})
    said = {_plain(entry) for entries in theirs.values() for entry in entries}

    def place(memory: Memory, name: str) -> bool:
        """Put a memory in this file, or record why it stays out. False if there is no room here."""
        entry, sheet = line(memory), result.sheets[name]
        if not said.isdisjoint((_plain(memory.text), _plain(entry))):
            result.known.append(memory)
        elif declined and digest(entry) in declined and not memory.pinned:
            result.declined.append(memory)
        elif not sheet.has_room(entry, pinned=memory.pinned):
            return False
        elif why := objection(entry):
            result.blocked.append((memory, why))
        else:
            sheet.ours[entry] = memory
            said.add(_plain(entry))
            if name != _file(memory):
                result.spilled.append(memory)
        return True

    ranked = by_value([each for each in memories if each.destination not in _ELSEWHERE])
    details = list(filter(is_detail, ranked))
    result.looked_up = details if recalls else []
    usual = [each for each in ranked if not (each.pinned or is_detail(each))]
    for tier in ([each for each in ranked if each.pinned], usual, [] if recalls else details):
        left = [each for each in tier if not place(each, _file(each))]
        result.no_room += [each for each in left if _file(each) == MEMORY or not place(each, MEMORY)]
    return result
