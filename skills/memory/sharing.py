"""Copying one memory to the household. Only its wording crosses: never its quote, title, link or project."""

import time

from store.database import SpaceTransaction, Transaction
from store.household import Copies
from store.records import Author, Conversation, Form, Memory, Message, Profile

# Any other field, and any that is added later, stays with the owner.
_CROSSES = (
    *("text", "kind", "topic", "destination", "confidence", "status", "said_at", "durability", "expires_at"),
    *("inferred", "sensitivity", "high_impact", "grants_power", "ask_first"),
)


async def household(tx: Transaction) -> tuple[SpaceTransaction, Copies]:
    """The household's space, and its record of which memory each copy came from."""
    common = tx.space((await tx.profiles.household()).id)
    return common, common.household_copies


async def share(tx: Transaction, owner: Profile, memory: Memory) -> None:
    """Copy a memory to the household, in place of any earlier copy. Later edits do not follow by themselves."""
    await take_back(tx, memory.id)
    common, copies = await household(tx)
    key, now = f"shared-{memory.id}", time.time()
    said = Message(key, Author.PERSON, memory.text, memory.said_at or now)
    source = Conversation("hearthkeep", key, f"Shared by {owner.name}", [said], now, form=Form.NOTE)
    await common.conversations.add([source])
    (source,) = await common.conversations.get([source.id])
    await common.conversations.mark_distilled([source])
    copy = Memory(**{name: getattr(memory, name) for name in _CROSSES}, reason=f"Shared by {owner.name}.")
    relation, _, name = (memory.subject or "").partition(":")
    copy.subject = memory.subject if name.casefold() in memory.text.casefold() else relation
    # Not through an editor: whatever follows a memory, such as a reminder, belongs to its owner alone.
    await common.memories.add(copy, by=owner.name, batch=key)
    await common.memories.add_evidence(copy.id, source.messages[0].id, 0, len(copy.text))
    await copies.mark(copy.id, memory.id)


async def take_back(tx: Transaction, memory_id: int) -> bool:
    common, copies = await household(tx)
    if not (copy := await common.memories.get((await copies.originals()).get(memory_id, 0))):
        return False
    await common.memories.delete([copy.id])
    await common.conversations.delete(each.conversation_id for each in copy.evidence)
    return True


async def hand_on(tx: Transaction, memory_id: int, heir_id: int) -> int | None:
    """Let a memory's copy follow another, unless that has its own. Returns the copy's id."""
    _, copies = await household(tx)
    originals = await copies.originals()
    if memory_id not in originals or heir_id in originals:
        return None
    await copies.mark(originals[memory_id], heir_id)
    return originals[memory_id]
