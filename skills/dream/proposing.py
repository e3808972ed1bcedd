"""The rules by which a dream proposes its lines. Nothing leaves the machine."""

from collections.abc import Iterator
from dataclasses import replace

from skills.core.ports.networks import Encoder
from skills.dream.inputs import Snapshot
from skills.dream.shortening import may_shorten, shortened, trimmed
from skills.memory.compare import Comparer, Fit
from skills.memory.compare.judge import judge
from skills.memory.decisions import needs_care
from skills.memory.evidence import adds_to, is_pattern
from skills.memory.keeper import with_vectors
from skills.memory.showing import last_said
from skills.text.wording import read
from store.dreams import Proposal
from store.records import DAY, Destination, Durability, Evidence, Kind, Memory, Status

PASSING_DAYS = {Kind.TEMPORARY: 90}
YEAR_DAYS = 365
MOST_CITED = 3
TO_KEEP, TO_LOAD = 2, 3  # In how many conversations it must have been said.


def propose(snapshot: Snapshot, encoder: Encoder) -> list[Proposal]:
    """Work out a dream's lines.

    At most one line changes each memory, and none drops a memory that another line leans on. Blocks.
    """
    lines: list[Proposal] = []
    changed: set[int] = set()
    leaned_on: set[int | None] = set()
    for line in (
        *_hidden(snapshot, encoder),
        *_pairs(snapshot, encoder),
        *_expiries(snapshot),
        *_promotions(snapshot),
        *_shorter(snapshot),
    ):
        if line.memory_id not in changed | leaned_on and line.other_id not in changed and snapshot.stamp(line):
            lines.append(line)
            changed.add(line.memory_id)
            leaned_on.add(line.other_id)
    return lines


def _ids(*quotes: Evidence) -> list[int]:
    return [each.message_id for each in quotes]


def _hidden(snapshot: Snapshot, encoder: Encoder) -> Iterator[Proposal]:
    """A quote that was taken for a repeat, though it says all that its memory does and more. The fullest first."""
    for memory in snapshot.active:
        if memory.pinned or memory.id in snapshot.edited or len(memory.evidence) < 2 or is_pattern(memory):
            continue
        said = read(f"{memory.text} {memory.evidence[0].quote}")
        for each in sorted(snapshot.own_words(memory), key=lambda each: -len(each.quote)):
            quoted = read(trimmed(each.quote))
            if quoted.stems - said.stems or quoted.numbers - said.numbers:
                found = judge(memory, replace(memory, text=each.quote, evidence=[]), encoder)
                if found and found[0] == Fit.FULLER:
                    yield Proposal("restore", memory.id, _ids(each))


def _pairs(snapshot: Snapshot, encoder: Encoder) -> list[Proposal]:
    """Compare each memory with those said before it, as an import would.

    Those that wait or have ended are compared too. Without the fact that a change really replaced, the next most
    alike would be taken for it.
    """
    comparer, lines = Comparer(encoder), []
    active = {each.id: each for each in snapshot.active if each.evidence}
    ordered = sorted((*snapshot.memories.values(), *snapshot.ended), key=lambda each: (each.said_at or 0, each.id))
    for memory, vector in with_vectors(ordered, snapshot.vectors):
        if memory.id in active:
            comparer.prepare([(memory, vector)], together=False)
            found = [(active[each.id], each.fit) for each in comparer.relate(memory) if each.id in active]
            repeats = [_merge(snapshot, known, memory, fit) for known, fit in found if fit != Fit.CONFLICT]
            lines += repeats or [_supersession(snapshot, known, memory) for known, _ in found]
        comparer.add(memory, vector)
    # The latest first, so that in a chain of changes it is the present that is left standing.
    return [each for each in reversed(lines) if each]


def _merge(snapshot: Snapshot, one: Memory, other: Memory, fit: Fit) -> Proposal | None:
    def worth(memory: Memory) -> tuple[object, ...]:
        return memory.pinned, memory.id in snapshot.edited, not memory.inferred, -memory.id

    repeat, kept = {Fit.FULLER: (one, other), Fit.PART: (other, one)}.get(fit) or sorted((one, other), key=worth)
    bounds = {
        (each.project, each.expires_at, each.grants_power, each.ask_first, each.destination) for each in (one, other)
    }
    if repeat.pinned or len(bounds) > 1 or frozenset((one.id, other.id)) in snapshot.weighed:
        return None
    return Proposal("merge", repeat.id, _ids(repeat.evidence[0], kept.evidence[0]), kept.id)


def _supersession(snapshot: Snapshot, old: Memory, new: Memory) -> Proposal | None:
    """Newer wins only with evidence: the person's own dated words, after the last time that they said the older."""
    then, proof = last_said(old), snapshot.own_words(new)[-1:]
    if not then or not proof or (proof[0].said_at or 0) <= then or old.pinned or new.inferred:
        return None
    # Two that are both active after a conflict card were both kept on purpose. A project's way is not everyone's.
    if frozenset((old.id, new.id)) in snapshot.weighed or old.project != new.project:
        return None
    return Proposal("supersede", old.id, _ids(max(old.evidence, key=lambda e: e.said_at or 0), *proof), new.id)


def _expiries(snapshot: Snapshot) -> Iterator[Proposal]:
    for memory in (each for each in snapshot.active if not each.pinned):
        latest = sorted(memory.evidence, key=lambda each: each.said_at or 0)[-1:]
        if memory.expires_at:
            over = memory.expires_at < snapshot.now
        else:
            heard = max(last_said(memory) or snapshot.now, snapshot.vouched_at.get(memory.id, 0))
            days = PASSING_DAYS.get(memory.kind, YEAR_DAYS)
            over = memory.durability == Durability.PASSING and heard < snapshot.now - days * DAY
        if over:
            yield Proposal("expire", memory.id, _ids(*latest))


def _promotions(snapshot: Snapshot) -> Iterator[Proposal]:
    for memory in snapshot.memories.values():
        said = snapshot.occasions(memory)
        if needs_care(memory) or (memory.expires_at or snapshot.now) < snapshot.now or len(said) < TO_KEEP:
            continue
        cites = _ids(*said[-MOST_CITED:])
        recent = (said[-1].said_at or 0) > snapshot.now - YEAR_DAYS * DAY
        projects = {snapshot.conversations[each.conversation_id].project: each for each in said}
        if memory.status == Status.PENDING:
            if not adds_to(memory.text, "\n".join(each.quote for each in said)):
                yield Proposal("keep", memory.id, cites)
        elif memory.project and memory.kind in (Kind.INSTRUCTION, Kind.PREFERENCE, Kind.ENVIRONMENT):
            # A project that the memory names, or that its owner chose for it, is meant.
            meant = memory.project.lower() in memory.text.lower() or memory.project not in projects
            if len(projects) > 1 and not meant:
                yield Proposal("widen", memory.id, _ids(*list(projects.values())[-MOST_CITED:]))
        elif memory.destination == Destination.PROJECT_NOTE and len(said) >= TO_LOAD and recent:
            yield Proposal("load", memory.id, cites)


def _shorter(snapshot: Snapshot) -> Iterator[Proposal]:
    for memory in snapshot.active:
        if may_shorten(snapshot, memory) and (line := shortened(snapshot, memory, trimmed(memory.text))):
            yield line
