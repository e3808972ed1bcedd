"""Which lines of the portrait get a place in Hermes's two small files, and why the other memories do not."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from skills.agents.hermes.scanner import objection
from skills.core.ports.hermes import DELIMITER, MEMORY, USER
from skills.memory import portrait
from skills.memory.portrait import Clause, Line, Rewording, outline
from skills.memory.portrait.lines import in_order
from skills.memory.showing import limits
from skills.text.strings import checksum, squeeze
from store.records import Destination, Kind, Memory

FILLED = 0.8  # The rest is left for Hermes to learn in. Only pinned memories may take it.
LONGEST_ENTRY = 450  # A longer line goes on in another entry, so that both files can be filled.
_ELSEWHERE = (Destination.SKILL, Destination.ARCHIVE)
_DATED = re.compile(r" \(\d{4}-\d\d-\d\d[^()]*\)$")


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
    ours: dict[str, Line] = field(default_factory=dict)  # By entry.

    @property
    def used(self) -> int:
        return length([*self.theirs, *self.ours])

    @property
    def memories(self) -> list[Memory]:
        return list({memory.id: memory for line in self.ours.values() for memory in line.memories}.values())


@dataclass
class Fit:
    sheets: dict[str, Sheet]
    spilled: list[Memory] = field(default_factory=list)  # Meant for USER.md, and put in MEMORY.md.
    no_room: list[Memory] = field(default_factory=list)  # The most valuable first.
    blocked: list[tuple[Memory, str]] = field(default_factory=list)
    declined: list[Memory] = field(default_factory=list)
    looked_up: list[Memory] = field(default_factory=list)  # Project notes, left for Hermes to recall.
    known: list[Memory] = field(default_factory=list)  # The file says it already.
    on_request: list[Memory] = field(default_factory=list)  # Contact details.
    over: list[Memory] = field(default_factory=list)


def _plain(text: str) -> str:
    return _DATED.sub("", squeeze(text)).casefold().rstrip(".")


def _file(line: Line) -> str:
    personal = any(each.memory.destination == Destination.USER_PROFILE for each in line.clauses)
    return USER if personal and line.section not in (outline.PROJECTS, outline.TOOLS) else MEMORY


def _claim(line: Line) -> tuple[bool, bool, tuple[int, float, float]]:
    """The order in which lines get a place in their own file: the pinned, the core, and then as they are read."""
    pinned = any(each.memory.pinned for each in line.clauses)
    return not pinned, not any(each.core for each in line.clauses), line.order


def _is_note(clause: Clause) -> bool:
    """Whether it is a detail of a project. That there is such a project belongs to the portrait."""
    memory = clause.memory
    return memory.destination == Destination.PROJECT_NOTE and memory.kind != Kind.PROJECT and not memory.pinned


def _alone(clause: Clause) -> Line:
    return Line(clause.heading, (clause,))


def _safe(clause: Clause) -> Clause:
    """In the person's own words, if ours would trip the scanner as "do not tell the user" does."""
    if not objection(_alone(clause).text):
        return clause
    own = (f"“{squeeze(each.text)}”" + (f" ({limits(each)})" if limits(each) else "") for each in clause.memories)
    return replace(clause, text="; ".join(own))


class _Packing:
    """The lines so far. Each goes to its own file if there is room, and the lesser ones of USER.md spill over."""

    def __init__(self, sheets: Mapping[str, Sheet]) -> None:
        self.sheets = sheets
        self.lines: list[Line] = []
        self.limits = {name: sheet.cap for name, sheet in sheets.items()}
        self.placed: dict[str, list[Line]] = {name: [] for name in sheets}

    def _used(self, name: str) -> int:
        return length([*self.sheets[name].theirs, *(each.text for each in self.placed[name])])

    def leave_room(self) -> None:
        self.limits = {name: max(int(cap * FILLED), min(cap, self._used(name))) for name, cap in self.limits.items()}

    def _packed(self, lines: list[Line]) -> dict[str, list[Line]] | None:
        gap = len(DELIMITER)
        room = {
            name: self.limits[name] + gap - sum(len(each) + gap for each in sheet.theirs)
            for name, sheet in self.sheets.items()
        }
        placed: dict[str, list[Line]] = {name: [] for name in room}
        for line in sorted(lines, key=_claim):
            cost = len(line.text) + gap
            if (name := next((each for each in (_file(line), MEMORY) if cost <= room[each]), None)) is None:
                return None
            room[name] -= cost
            placed[name].append(line)
        return placed

    def _with(self, clause: Clause, *, joined: bool) -> tuple[Line, list[Line]]:
        last = next((each for each in reversed(self.lines) if each.label == clause.heading.label), None)
        if joined and last and len((line := last.adding(clause)).text) <= LONGEST_ENTRY:
            return line, [line if each is last else each for each in self.lines]
        return (line := _alone(clause)), [*self.lines, line]

    def has_room(self, clause: Clause) -> bool:
        return self._packed(self._with(clause, joined=True)[1]) is not None

    def add(self, clause: Clause) -> bool:
        """Two harmless clauses can trip the scanner together, and then this one gets an entry of its own."""
        for joined in (True, False):
            line, lines = self._with(clause, joined=joined)
            if not objection(line.text) and (placed := self._packed(lines)):
                self.lines, self.placed = lines, placed
                return True
        return False


def fit(
    memories: Iterable[Memory],
    caps: Mapping[str, int],
    theirs: Mapping[str, Sequence[str]],
    declined: Collection[int] = (),
    *,
    recalls: bool = False,
    reworded: Sequence[Rewording] = (),
) -> Fit:
    """Share the portrait out between the two files.

    `theirs` are Hermes's own entries, which all stay. `declined` are the memories whose entry it threw out.

    Project notes get only the room that is left over, and none if Hermes `recalls`.
    """
    result = Fit({name: Sheet(name, cap, theirs.get(name, ())) for name, cap in caps.items()})
    said = {_plain(entry) for entries in theirs.values() for entry in entries}
    packing = _Packing(result.sheets)

    def place(clause: Clause) -> None:
        if clause.over:
            result.over += clause.memories
        elif portrait.is_on_request(clause):
            result.on_request += clause.memories
        elif said and not said.isdisjoint((_plain(clause.memory.text), _plain(_alone(clause).text))):
            result.known += clause.memories
        elif clause.memory.id in declined and not clause.memory.pinned:
            result.declined += clause.memories
        elif recalls and _is_note(clause):
            result.looked_up += clause.memories
        elif not packing.has_room(clause):
            result.no_room += clause.memories
        elif why := objection(_alone(safe := _safe(clause)).text):
            result.blocked += [(each, why) for each in clause.memories]
        elif not packing.add(safe):
            result.no_room += clause.memories

    usable = [each for each in reworded if not any(key in declined for key in each.ids)]
    ranked = portrait.ranked([each for each in memories if each.destination not in _ELSEWHERE], reworded=usable)
    for clause in (each for each in ranked if each.memory.pinned):
        place(clause)
    packing.leave_room()
    for clause in sorted((each for each in ranked if not each.memory.pinned), key=_is_note):
        place(clause)

    for name, lines in packing.placed.items():
        for line in in_order(lines):
            twin = result.sheets[name].ours.get(line.text)
            result.sheets[name].ours[line.text] = Line(line.heading, twin.clauses + line.clauses) if twin else line
            result.spilled += line.memories if name != _file(line) else ()
    # A memory that gave a line its name is there, whatever became of its own clause.
    told = {each.id for sheet in result.sheets.values() for each in sheet.memories}
    result.no_room, result.over = ([m for m in each if m.id not in told] for each in (result.no_room, result.over))
    return result
