"""A space's memories as steps in time, each dated by the day on which it was said."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from skills.memory.cards import is_newest
from skills.memory.repeats import was_merged
from skills.text.redline import replacement
from store.database import SpaceTransaction
from store.records import SELF, Change, Kind, Memory, Status

# These are no decisions, and an import makes thousands of them.
ROUTINE = ("found", "confirmed", "held", "extended")


@dataclass(eq=False)
class Step:
    memory: Memory
    was_active: bool  # It is in use, or was when it ended. One that was replaced while it waited never was.
    edits: list[Change]  # Of its wording, oldest first.
    replaces: list["Step"] = field(default_factory=list)  # For one that waits: what approving it would replace.
    replaced_by: "Step | None" = None

    @property
    def began(self) -> float | None:
        return self.memory.said_at

    @property
    def ended(self) -> float | None:
        """When its successor was said, which may be long before anyone reviewed that."""
        if self.memory.status in (Status.ACTIVE, Status.PENDING):
            return None
        if self.replaced_by and self.replaced_by.began and self.replaced_by.began >= (self.began or 0):
            return max(self.replaced_by.began, *(each.said_at or 0 for each in self.memory.evidence), 0)
        return self.memory.ended_at or self.memory.expires_at

    @property
    def thread(self) -> tuple[str, str]:
        """Its subject and topic."""
        return self.memory.subject or SELF, self.memory.topic or self.memory.kind.value

    @property
    def decisive(self) -> bool:
        return bool(self.replaces) or self.memory.kind == Kind.DECISION

    @property
    def redline(self) -> str:
        """Its wording, marked against the latest that it replaces."""
        return replacement(self.replaces[-1].memory.text, self.memory.text) if self.replaces else self.memory.text

    @property
    def order(self) -> tuple[float, int]:
        return self.began or 0, self.memory.id


Steps = dict[int, Step]


async def load(space_tx: SpaceTransaction, shown: Callable[[Step], bool] = lambda _: True) -> Steps:
    """The steps by memory, oldest first. One that is not `shown` is not linked to the others either."""
    memories = {each.id: each for each in await space_tx.memories.all(Status)}
    changes: dict[int, list[Change]] = defaultdict(list)
    for change in reversed(await space_tx.journal.newest(None, leaving_out=ROUTINE, memory_id=None)):
        changes[change.memory_id].append(change)
    every = [_step(each, changes[each.id]) for each in memories.values()]
    held = [each for each in every if _ever_held(each, memories) and shown(each)]
    steps = {each.memory.id: each for each in sorted(held, key=lambda each: each.order)}
    for step in steps.values():
        memory = step.memory
        if memory.status == Status.SUPERSEDED and (successor := steps.get(_carrier(memory.superseded_by, memories))):
            step.replaced_by = successor
            successor.replaces.append(step)
        elif memory.status == Status.PENDING:
            rivals = [steps[each] for each in memory.conflicts_with if each in steps]
            step.replaces += [each for each in rivals if is_newest(memory, [each.memory])]
    for step in steps.values():
        step.replaces.sort(key=lambda each: each.order)
    return steps


def _step(memory: Memory, changes: list[Change]) -> Step:
    endings = [each for each in changes if each.after.get("status") == memory.status]
    was_active = memory.status == Status.ACTIVE or any(each.before["status"] == Status.ACTIVE for each in endings[-1:])
    return Step(memory, was_active, [each for each in changes if "text" in each.before and "text" in each.after])


def _ever_held(step: Step, memories: dict[int, Memory]) -> bool:
    """A repeat is no step, nor is what its owner rejected, or turned down in favour of something older."""
    memory = step.memory
    if memory.status == Status.REJECTED or was_merged(memory):
        return False
    winner = memories.get(memory.superseded_by or 0) if memory.status == Status.SUPERSEDED else None
    return not winner or step.was_active or is_newest(winner, [memory])


def _carrier(memory_id: int | None, memories: dict[int, Memory]) -> int:
    """The memory itself, or the one that it was merged into."""
    seen = set()
    while (memory := memories.get(memory_id or 0)) and was_merged(memory) and memory_id not in seen:
        seen.add(memory_id)
        memory_id = memory.superseded_by
    return memory_id or 0


def lineage(steps: Steps, found: Iterable[Step]) -> list[Step]:
    """These with all that they replaced, and all that replaced them or waits to. Oldest first."""
    linked: dict[Step, list[Step]] = defaultdict(list)
    for step in steps.values():
        for earlier in step.replaces:
            linked[step].append(earlier)
            linked[earlier].append(step)
    reached, waiting = set[Step](), list(found)
    while waiting:
        if (step := waiting.pop()) not in reached:
            reached.add(step)
            waiting += linked[step]
    return sorted(reached, key=lambda each: each.order)


def threads_of(steps: Steps, found: Iterable[Step]) -> list[Step]:
    """Every step that shares a subject and topic with one of these."""
    wanted = {each.thread for each in found}
    return [each for each in steps.values() if each.thread in wanted]
