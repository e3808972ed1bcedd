"""An index of one space's memories. A new memory is judged against a bounded few, however many are stored."""

from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import islice

from skills.distil.candidate import Vectors
from skills.distil.compare.claim import Claim, parse
from skills.distil.compare.fields import DIMENSIONS, TRAINED_ON, stated_field
from skills.distil.compare.judge import affinity, overlap
from skills.distil.compare.recent import Recent
from skills.distil.compare.repeats import restates
from skills.distil.compare.scorer import LIKELY, SURE, conflict, repeat, sounds_changed
from skills.text import squeeze
from store.records import Kind, Memory

_KEYS_READ = 8  # The rarest of a claim's words and topics.
_READ_PER_KEY = 24  # The latest memories under each.
_RULES = {Kind.INSTRUCTION, Kind.PREFERENCE}  # An instruction is never a repeat of a fact.
_JUDGED = 12
_MOST_CONFLICTS = 3  # More would make a card that nobody can answer.


@dataclass(frozen=True, slots=True)
class Relation:
    same: int | None = None
    conflicts: list[int] = field(default_factory=list)


def read_claim(text: str, vector: Vectors | None) -> Claim:
    """`vector` is from the embedder that the weights were trained on."""
    claim = parse(text)
    if vector is None or len(vector) != DIMENSIONS:
        return claim
    states = stated_field(vector)
    fields = claim.fields | {states} if states else claim.fields
    return replace(claim, states=states, fields=fields, sounds_changed=sounds_changed(vector))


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
        claim = read_claim(memory.text, vector if known_embedder else None)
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
    def __init__(self, embedder: str | None = TRAINED_ON) -> None:
        """`embedder` names the model that the vectors come from."""
        self._known_embedder = TRAINED_ON in (embedder or "").lower()
        self._entries: dict[int, _Entry] = {}
        self._by_wording: dict[str, list[int]] = {}
        self._by_key: dict[str, list[int]] = {}
        self._recent, self._recent_changes = Recent(2048), Recent(512)

    def add(self, memory: Memory, vector: Vectors | None) -> None:
        self.remove(memory.id)
        entry = self._entries[memory.id] = _Entry.of(memory, vector, self._known_embedder)
        self._by_wording.setdefault(entry.wording, []).append(memory.id)
        for key in entry.keys():  # noqa: SIM118
            self._by_key.setdefault(key, []).append(memory.id)
        if vector is not None:
            self._recent.add(memory.id, vector)
            if entry.claim.changed or entry.claim.new:
                self._recent_changes.add(memory.id, vector)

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
        conflicts: list[tuple[int, float, int]] = []
        for known in self._near(entry):
            other = self._entries.get(known)
            if not other or known == memory.id or (entry.project and other.project and entry.project != other.project):
                continue
            likeness = _likeness(entry, other)
            strength = _conflict(other, entry, likeness)
            if strength != SURE and _repeat(other, entry, likeness):
                repeats.append((likeness, known))
            elif strength:
                conflicts.append((strength, affinity(other.claim, entry.claim, likeness), known))
        if repeats:
            return Relation(max(repeats)[1])
        conflicts.sort(reverse=True)
        if sure := [known for strength, _, known in conflicts if strength == SURE]:
            return Relation(None, sure[:_MOST_CONFLICTS])
        return Relation(
            None, [known for _, likeness, known in conflicts[:1] if not self._explained(known, entry, likeness)]
        )

    def _explained(self, known: int, arriving: _Entry, likeness: float) -> bool:
        """Whether a stored change, later than the arriving memory, has a better candidate for what it replaced."""
        change = self._entries[known]
        if not _earlier(arriving, change):
            return False
        others = (self._entries.get(each) for each in self._near(change) if each != known)
        for other in others:
            if other and _earlier(other, change):
                alike = _likeness(other, change)
                if (conflict(other.claim, change.claim, alike), affinity(other.claim, change.claim, alike)) > (
                    LIKELY,
                    likeness,
                ):
                    return True
        return False

    def _near(self, entry: _Entry) -> list[int]:
        lists = sorted(filter(None, map(self._by_key.get, entry.keys())), key=len)
        votes: Counter[int] = Counter()
        for ids in lists[:_KEYS_READ]:
            votes.update(islice(reversed(ids), _READ_PER_KEY))
        near = sorted(votes, key=votes.__getitem__, reverse=True)[:_JUDGED]
        if entry.vector is not None:
            pool = self._recent if entry.claim.changed or entry.claim.new else self._recent_changes
            near += [known for known in pool.near(entry.vector, 0.35, 4) if known not in near]
        return near


def _likeness(one: _Entry, other: _Entry) -> float:
    if one.vector is not None and other.vector is not None and one.vector.shape == other.vector.shape:
        return float(one.vector.dot(other.vector))
    return overlap(one.claim, other.claim)


def _conflict(stored: _Entry, arriving: _Entry, likeness: float) -> int:
    if stored.message_id is not None and stored.message_id == arriving.message_id:
        return 0  # Said in one breath, both are meant.
    if stored.expires_at and arriving.expires_at and not (stored.claim.changed or arriving.claim.changed):
        return 0  # Two appointments.
    if stored.said_at is None or arriving.said_at is None or stored.said_at == arriving.said_at:
        return max(conflict(stored.claim, arriving.claim, likeness), conflict(arriving.claim, stored.claim, likeness))
    old, new = (stored, arriving) if stored.said_at < arriving.said_at else (arriving, stored)
    return conflict(old.claim, new.claim, likeness)


def _repeat(stored: _Entry, arriving: _Entry, likeness: float) -> bool:
    kinds = {stored.kind, arriving.kind}
    if stored.expires_at != arriving.expires_at or (Kind.INSTRUCTION in kinds and kinds - _RULES):
        return False
    one_message = stored.message_id is not None and stored.message_id == arriving.message_id
    if one_message and restates(stored.claim, arriving.claim):
        return True
    return (_earlier(arriving, stored) or repeat(stored.claim, arriving.claim, likeness)) and (
        _earlier(stored, arriving) or repeat(arriving.claim, stored.claim, likeness)
    )


def _earlier(one: _Entry, other: _Entry) -> bool:
    return one.said_at is not None and other.said_at is not None and one.said_at < other.said_at
