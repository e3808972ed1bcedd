"""What may leave a space for an agent, and how it is worded. Whatever is recalled gets sent to a model again."""

import re
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from skills.core.app import App
from skills.core.hooks import PERMISSION_FOLLOWERS
from skills.core.replies import Button, Reply, cmd
from skills.memory.showing import last_said, limits
from skills.text.strings import count, day, squeeze
from store.database import SpaceTransaction, Transaction
from store.records import Memory, Sensitivity, Status

# A space's notes. Each names the profile that said so, so no merge hands it on.
SENSITIVE, ANSWERS, HOUSEHOLD = "send-sensitive", "agents-may-have", "send-household"
_ADDRESS_OR_NUMBER = re.compile(r"\w@[\w-]+\.\w|(?:\d[ ()-]{0,2}){9}")


@dataclass(frozen=True)
class Permission:
    """Which of a space's memories about health or money its agents may have."""

    by_default: bool  # `send-sensitive`
    answers: Mapping[int, bool]  # What the owner said of single memories, which outranks that.

    @property
    def exceptions(self) -> int:
        return sum(yes != self.by_default for yes in self.answers.values())

    @property
    def wording(self) -> str:
        rule = f"{'with' if self.by_default else 'without'} those about health or money"
        return f"{rule}, except {self.exceptions:,} that you chose" if self.exceptions else rule

    def guards(self, memory: Memory) -> bool:
        """Whether it is sensitive and not allowed, whatever its status."""
        return memory.sensitivity != Sensitivity.NONE and not self.answers.get(memory.id, self.by_default)

    def allows(self, memory: Memory) -> bool:
        """Whether it may go now: it still holds, and is not guarded."""
        return may_leave(memory, sensitive=True) and not self.guards(memory)

    def withholds(self, memory: Memory) -> bool:
        """Whether it stays only because it is sensitive."""
        return may_leave(memory, sensitive=True) and self.guards(memory)


@dataclass(frozen=True)
class Leaving:
    memories: list[Memory]  # Oldest first.
    withheld: list[Memory]  # Those that stay only because they are sensitive.

    @property
    def remark(self) -> str:
        if not self.withheld:
            return ""
        held = count(len(self.withheld), "memory")
        return (
            f"I held back {held} about health or money. {cmd('send-sensitive on')} lets them go, "
            f"or choose with {cmd('allow')}."
        )


async def _owner(space_tx: SpaceTransaction) -> int | None:
    owner = await space_tx.tx.profiles.owner(space_tx.space_id)
    return owner.id if owner else None


async def _is_on(space_tx: SpaceTransaction, switch: str) -> bool:
    said_by = await space_tx.notes.get(switch)
    return said_by is not None and said_by == await _owner(space_tx)


async def _answers(space_tx: SpaceTransaction) -> dict[int, bool]:
    """A no follows its memory through a merge. A yes was for one profile's agents, and does not."""
    answers: dict[int, bool] = {}
    for space_id in (*await space_tx.tx.profiles.merged_spaces(space_tx.space_id), space_tx.space_id):
        if note := await space_tx.tx.space(space_id).notes.get(ANSWERS):
            own = note["by"] == await _owner(space_tx)
            answers |= {key: yes for key, yes in note["answers"] if own or not yes}
    return answers


async def sends_sensitive(space_tx: SpaceTransaction) -> bool:
    return await _is_on(space_tx, SENSITIVE)


async def permission(space_tx: SpaceTransaction) -> Permission:
    return Permission(await sends_sensitive(space_tx), await _answers(space_tx))


async def _grant(app: App, space_tx: SpaceTransaction, granted: Permission) -> None:
    if granted != await permission(space_tx) and (owner := await _owner(space_tx)):
        await space_tx.notes.put(SENSITIVE, owner if granted.by_default else None)
        await space_tx.notes.put(ANSWERS, {"by": owner, "answers": sorted(granted.answers.items())})
        for follower in PERMISSION_FOLLOWERS:
            await follower(app, space_tx)


async def allow_sensitive(app: App, space_tx: SpaceTransaction, allowed: bool) -> None:
    """Turn `send-sensitive` on or off. A single memory's no outlasts either, and off takes back every yes."""
    answers = await _answers(space_tx)
    await _grant(app, space_tx, Permission(allowed, {key: yes for key, yes in answers.items() if allowed or not yes}))


async def answer_for(app: App, space_tx: SpaceTransaction, ids: Iterable[int], allowed: bool) -> None:
    """Record whether agents may have these sensitive memories."""
    before = await permission(space_tx)
    await _grant(app, space_tx, replace(before, answers={**before.answers, **dict.fromkeys(ids, allowed)}))


async def barred_conversations(space_tx: SpaceTransaction) -> set[int]:
    """Those that an agent may not read. A yes to one memory is no yes to all that was said around it."""
    granted = await permission(space_tx)
    refused = [key for key, yes in granted.answers.items() if not yes]
    return await space_tx.sensitive.conversations(refused if granted.by_default else None)


async def with_question(space_tx: SpaceTransaction, reply: Reply, memories: Iterable[Memory]) -> Reply:
    """The reply, also asking whether agents may have those of these memories that nobody has answered for.

    It is one question however many they are, and quotes none. Until it is answered they stay here.
    """
    if not (sensitive := [each for each in memories if each.sensitivity != Sensitivity.NONE]):
        return reply
    granted = await permission(space_tx)
    if not (ids := [each.id for each in sensitive if granted.withholds(each) and each.id not in granted.answers]):
        return reply
    buttons = [Button("Let agents have it" if len(ids) == 1 else "Let agents have them", "allow", {"ids": ids}, "yes")]
    buttons.append(Button("Keep from agents", "withhold", {"ids": ids}))
    if len(ids) == 1:
        asked = f"Memory {ids[0]} is about health or money. May your agents have it? {cmd(f'allow {ids[0]}')} says yes."
    else:
        asked = f"{len(ids):,} are about health or money. May your agents have them? Choose with {cmd('allow')}."
        buttons.append(Button("Choose", "allow"))
    return replace(reply, text=f"{reply.text}\n{asked}".strip(), buttons=(*reply.buttons, *buttons))


async def sends_household(space_tx: SpaceTransaction) -> bool:
    return await _is_on(space_tx, HOUSEHOLD)


async def allow_household(space_tx: SpaceTransaction, allowed: bool) -> None:
    await space_tx.notes.put(HOUSEHOLD, await _owner(space_tx) if allowed else None)


async def household_permission(tx: Transaction) -> Permission:
    """For the household's copies. A sensitive one goes only if whoever shared it said yes to that very memory."""
    copies = await tx.space((await tx.profiles.household()).id).household_copies.originals()
    allowed: set[int] = set()
    for space in await tx.profiles.all_spaces():
        allowed |= {key for key, yes in (await _answers(tx.space(space.id))).items() if yes}
    return Permission(False, {copy: original in allowed for original, copy in copies.items()})


def may_leave(memory: Memory, *, sensitive: bool) -> bool:
    standing = memory.status == Status.ACTIVE and (memory.expires_at is None or memory.expires_at > time.time())
    return standing and (sensitive or memory.sensitivity == Sensitivity.NONE)


async def leaving(space_tx: SpaceTransaction, *, bare: bool = False) -> Leaving:
    """The active memories that may go to an agent, and those held back as sensitive.

    `bare` leaves out the evidence, and so dates each memory by when it was first said.
    """
    granted, active = await permission(space_tx), await space_tx.memories.all([Status.ACTIVE], bare=bare)
    return Leaving(list(filter(granted.allows, active)), list(filter(granted.withholds, active)))


def is_contact(memory: Memory) -> bool:
    """Whether it goes only when asked for. An email address or a long number does, whatever its topic."""
    return memory.topic == "contact" or bool(_ADDRESS_OR_NUMBER.search(memory.text))


def line(memory: Memory) -> str:
    """One line that holds on its own: the words, when they were last said, and their limits."""
    notes = "; ".join(filter(None, (day(last_said(memory)), limits(memory))))
    return squeeze(f"{memory.text} ({notes})" if notes else memory.text)
