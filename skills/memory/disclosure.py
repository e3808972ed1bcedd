"""What may leave a space for an agent, and how it is worded. Whatever is recalled gets sent to a model again."""

import time
from dataclasses import dataclass

from skills.core.app import App
from skills.core.hooks import PERMISSION_FOLLOWERS
from skills.core.replies import cmd
from skills.memory.showing import last_said, limits
from skills.text.strings import count, day, squeeze
from store.database import SpaceTransaction
from store.memories import WORTH
from store.records import YEAR, Destination, Durability, Kind, Memory, Sensitivity, Status

SENSITIVE = "send-sensitive"  # A space's note. It names the profile that said so, so no merge hands it on.


@dataclass(frozen=True)
class Leaving:
    memories: list[Memory]  # Oldest first.
    withheld: list[Memory]  # Those that stay only because they are sensitive.

    @property
    def remark(self) -> str:
        if not self.withheld:
            return ""
        held = count(len(self.withheld), "memory")
        return f"I held back {held} about health or money. {cmd('send-sensitive on')} lets them go."


async def sends_sensitive(space_tx: SpaceTransaction) -> bool:
    owner = await space_tx.tx.profiles.owner(space_tx.space_id)
    return owner is not None and await space_tx.notes.get(SENSITIVE) == owner.id


async def allow_sensitive(app: App, space_tx: SpaceTransaction, allowed: bool) -> None:
    if allowed != await sends_sensitive(space_tx) and (owner := await space_tx.tx.profiles.owner(space_tx.space_id)):
        await space_tx.notes.put(SENSITIVE, owner.id if allowed else None)
        for follower in PERMISSION_FOLLOWERS:
            await follower(app, space_tx)


def may_leave(memory: Memory, *, sensitive: bool) -> bool:
    standing = memory.status == Status.ACTIVE and (memory.expires_at is None or memory.expires_at > time.time())
    return standing and (sensitive or memory.sensitivity == Sensitivity.NONE)


async def leaving(space_tx: SpaceTransaction, *, bare: bool = False) -> Leaving:
    """The active memories that may go to an agent, and those held back as sensitive.

    `bare` leaves out the evidence, and so dates each memory by when it was first said.
    """
    sensitive = await sends_sensitive(space_tx)
    found = Leaving([], [])
    for memory in await space_tx.memories.all([Status.ACTIVE], bare=bare):
        if may_leave(memory, sensitive=True):
            (found.memories if may_leave(memory, sensitive=sensitive) else found.withheld).append(memory)
    return found


def is_detail(memory: Memory) -> bool:
    """Whether it is a project note, which is there to be looked up and not to be in every prompt."""
    return memory.destination == Destination.PROJECT_NOTE and not memory.pinned


def line(memory: Memory) -> str:
    """One line that holds on its own: the words, when they were last said, and their limits."""
    notes = "; ".join(filter(None, (day(last_said(memory)), limits(memory))))
    return squeeze(f"{memory.text} ({notes})" if notes else memory.text)


def by_value(memories: list[Memory]) -> list[Memory]:
    """Pinned first, then standing instructions, then what is most worth its place in every prompt.

    A fact can be recalled when its subject comes up, but nothing prompts an agent to look for "use metric units".
    Age is counted from the newest memory and not from today, so that the order changes only when a memory does.
    """
    newest = max((last_said(each) or 0.0 for each in memories), default=0.0)

    def value(memory: Memory) -> float:
        years = (newest - (last_said(memory) or newest)) / YEAR
        fading = 0.5 if memory.durability == Durability.PASSING else 0.9
        return WORTH[memory.kind] * memory.confidence * float(fading**years)

    def is_standing_instruction(memory: Memory) -> bool:
        """Whether it is a standing instruction: one that lasts, and holds in every project."""
        return memory.kind == Kind.INSTRUCTION and not memory.project and memory.durability != Durability.PASSING

    return sorted(
        memories, key=lambda each: (not each.pinned, not is_standing_instruction(each), -value(each), each.id)
    )
