"""Marking the passages that say what has since been replaced."""

from dataclasses import replace

from skills.memory.repeats import was_merged
from skills.recall.results import MessageHit, Superseded
from skills.text.spans import overlaps
from skills.text.wording import read
from store.database import SpaceTransaction
from store.records import Memory, Status


async def _latest(space_tx: SpaceTransaction, memory: Memory) -> Memory | None:
    seen = set()
    while memory.status == Status.SUPERSEDED and memory.id not in seen:
        seen.add(memory.id)
        if not (successor := await space_tx.memories.get(memory.superseded_by or 0)):
            return None
        memory = successor
    return memory if memory.status == Status.ACTIVE else None


def _says(hit: MessageHit, gone: Superseded) -> bool:
    """Whether it is the memory's quote, or other talk of the same conversation that names only what was dropped."""
    here = [each for each in gone.memory.evidence if each.conversation_id == hit.conversation.id]
    if any(each.message_id == hit.message.id and overlaps((each.start, each.end), [hit.span]) for each in here):
        return True
    if not here or not gone.now:
        return False
    old, new, said = read(gone.memory.text), read(gone.now.text), read(hit.quote)
    return bool(said.stems & (old.names - new.stems)) and said.stems.isdisjoint(new.names - old.stems)


async def marked(space_tx: SpaceTransaction, hits: list[MessageHit]) -> list[MessageHit]:
    ids = await space_tx.finder.superseded_in({each.conversation.id for each in hits})
    ended = [each for each in await space_tx.memories.some(sorted(ids)) if not was_merged(each)]
    gone = [Superseded(each, await _latest(space_tx, each)) for each in ended]
    return [replace(hit, superseded=next((each for each in gone if _says(hit, each)), None)) for hit in hits]
