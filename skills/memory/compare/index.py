"""An index of one space's memories. A new memory is judged against a bounded few, however many are stored."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import islice

from skills.memory.compare import probes
from skills.memory.compare.claim import Claim, read_claim
from skills.memory.compare.judge import overlap
from skills.memory.compare.recent import Recent
from skills.memory.compare.repeats import restates
from skills.memory.compare.scorer import Conflict, conflict, repeat
from skills.text.strings import squeeze
from skills.text.vectors import Vectors
from store.records import Kind, Memory

_KEYS_READ = 8  # The rarest of a claim's words and topics.
_READ_PER_KEY = 24  # The latest memories under each.
_RULES = {Kind.INSTRUCTION, Kind.PREFERENCE}  # An instruction is never a repeat of a fact.
_JUDGED, _JUDGED_BY_VECTOR = 12, 5
_SOMEWHAT_ALIKE = 0.35
_PLAIN = 0.9
_MOST_CONFLICTS = 3  # More would make a card that nobody can answer.


@dataclass(frozen=True, slots=True)
class Relation:
    same: int | None = None
    conflicts: list[int] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Entry:
    wording: str
    claim: Claim
    kind: Kind
    vector: Vectors | None
    said_at: float | None
    expires_at: float | None
    project: str | None
    message_id: int | None

    @classmethod
    def of(cls, memory: Memory, vector: Vectors | None, known_embedder: bool) -> "_Entry":
        message_id = memory.evidence[0].message_id if memory.evidence else None
        wording = squeeze(memory.text).casefold().replace("’", "'").rstrip(".!。 ")
        claim = read_claim(memory.text, vector if known_embedder else None, probes.shipped())
        return cls(wording, claim, memory.kind, vector, memory.said_at, memory.expires_at, memory.project, message_id)

    def keys(self) -> list[str]:
        claim = self.claim
        whose = "other" if claim.subject else "own"
        topics = [
            f"{name} {each}"
            for name in (*claim.topics, *(f"in {each}" for each in sorted(claim.fields)))
            for each in ("", whose)
        ]
        # The whole gist finds a repeat or a changed number even when each of its words is common.
        return [*sorted(claim.gist), *topics, "= " + " ".join(sorted(claim.gist))]


class Comparer:
    def __init__(self, embedder: str | None = probes.TRAINED_ON) -> None:
        """`embedder` names the model that the vectors come from."""
        self._known_embedder = probes.TRAINED_ON in (embedder or "").lower()
        self._entries: dict[int, _Entry] = {}
        self._by_wording: dict[str, list[int]] = {}
        self._by_key: dict[str, list[int]] = {}
        self._recent = Recent(2048)

    def add(self, memory: Memory, vector: Vectors | None) -> None:
        self.remove(memory.id)
        entry = self._entries[memory.id] = _Entry.of(memory, vector, self._known_embedder)
        self._by_wording.setdefault(entry.wording, []).append(memory.id)
        for key in entry.keys():  # noqa: SIM118
            self._by_key.setdefault(key, []).append(memory.id)
        if vector is not None:
            self._recent.add(memory.id, vector)

    def remove(self, memory_id: int) -> None:
        if entry := self._entries.pop(memory_id, None):
            for table, keys in ((self._by_wording, [entry.wording]), (self._by_key, entry.keys())):
                for key in keys:
                    table[key].remove(memory_id)
                    if not table[key]:
                        del table[key]

    def relate(self, memory: Memory, vector: Vectors | None) -> Relation:
        """The stored memory that this one repeats, or else those that it contradicts, the surest first."""
        entry = _Entry.of(memory, vector, self._known_embedder)
        if identical := [each for each in self._by_wording.get(entry.wording, ()) if each != memory.id]:
            return Relation(identical[0])
        repeats: list[tuple[float, int]] = []
        conflicts: list[tuple[Conflict, int]] = []
        near, alike = self._near(entry)
        for known in near:
            other = self._entries.get(known)
            if not other or known == memory.id or (entry.project and other.project and entry.project != other.project):
                continue
            likeness = _likeness(entry, other)
            crowd = max(0, alike - (likeness >= _SOMEWHAT_ALIKE))
            found = _conflict(other, entry, likeness, crowd)
            if not (found and found.ruled) and _repeat(other, entry, likeness, crowd):
                repeats.append((likeness, known))
            elif found:
                conflicts.append((found, known))
        if repeats:
            return Relation(max(repeats)[1])
        # A change mostly replaces one thing, so any but the likeliest must be beyond doubt.
        kept = [
            known
            for place, (found, known) in enumerate(sorted(conflicts, reverse=True)[:_MOST_CONFLICTS])
            if _plain(found) or not (place or self._explained(known, entry, found))
        ]
        return Relation(None, kept)

    def _explained(self, known: int, arriving: _Entry, found: Conflict) -> bool:
        """Whether a stored change, later than the arriving memory, has a better candidate for what it replaced."""
        change = self._entries[known]
        if not _earlier(arriving, change):
            return False
        others = (self._entries.get(each) for each in self._near(change)[0] if each != known)
        earlier = (other for other in others if other and _earlier(other, change))
        rivals = (conflict(other.claim, change.claim, _likeness(other, change)) for other in earlier)
        return any(rival > found for rival in rivals if rival)

    def _near(self, entry: _Entry) -> tuple[list[int], int]:
        """The memories to judge it against, and how many of the recent ones are somewhat like it."""
        lists = sorted(filter(None, map(self._by_key.get, entry.keys())), key=len)
        votes: Counter[int] = Counter()
        for ids in lists[:_KEYS_READ]:
            votes.update(islice(reversed(ids), _READ_PER_KEY))
        near = sorted(votes, key=votes.__getitem__, reverse=True)[:_JUDGED]
        alike = [] if entry.vector is None else self._recent.near(entry.vector, _SOMEWHAT_ALIKE)
        near += [known for known in alike[:_JUDGED_BY_VECTOR] if known not in near]
        return near, len(alike) if self._known_embedder else 0  # To some embedders, everything is alike.


def _plain(found: Conflict) -> bool:
    return found.ruled and found.chance >= _PLAIN


def _likeness(one: _Entry, other: _Entry) -> float:
    if one.vector is not None and other.vector is not None and one.vector.shape == other.vector.shape:
        return float(one.vector.dot(other.vector))
    return overlap(one.claim, other.claim)


def _conflict(stored: _Entry, arriving: _Entry, likeness: float, crowd: int) -> Conflict | None:
    if stored.message_id is not None and stored.message_id == arriving.message_id:
        return None  # Said in one breath, both are meant.
    if stored.expires_at and arriving.expires_at and not (stored.claim.changed or arriving.claim.changed):
        return None  # Two appointments.
    if stored.said_at is None or arriving.said_at is None or stored.said_at == arriving.said_at:
        both = (
            conflict(stored.claim, arriving.claim, likeness, crowd),
            conflict(arriving.claim, stored.claim, likeness, crowd),
        )
        return max(filter(None, both), default=None)
    old, new = (stored, arriving) if stored.said_at < arriving.said_at else (arriving, stored)
    return conflict(old.claim, new.claim, likeness, crowd)


def _repeat(stored: _Entry, arriving: _Entry, likeness: float, crowd: int) -> bool:
    kinds = {stored.kind, arriving.kind}
    if stored.expires_at != arriving.expires_at or (Kind.INSTRUCTION in kinds and kinds - _RULES):
        return False
    one_message = stored.message_id is not None and stored.message_id == arriving.message_id
    if one_message and restates(stored.claim, arriving.claim):
        return True
    return (_earlier(arriving, stored) or repeat(stored.claim, arriving.claim, likeness, crowd)) and (
        _earlier(stored, arriving) or repeat(arriving.claim, stored.claim, likeness, crowd)
    )


def _earlier(one: _Entry, other: _Entry) -> bool:
    return one.said_at is not None and other.said_at is not None and one.said_at < other.said_at
