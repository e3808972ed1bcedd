"""Storing checked candidates: a repeat adds evidence, a contradiction is linked, and the rest go through the gate."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from skills.core.app import App
from skills.core.ports.embedder import Embedder
from skills.memory import gate
from skills.memory.cards import is_newest
from skills.memory.changes import Editor
from skills.memory.compare import Comparer
from skills.memory.gate import Gate
from skills.memory.showing import last_said
from skills.text.fingerprints import digest, digests
from skills.text.vectors import Vectors, pack, unpack
from store.memories import LIVE
from store.records import Author, Conversation, Evidence, Memory, Message, Status

# What one more conversation's evidence leaves of the doubt about a memory.
DOUBT_LEFT = 0.7


@dataclass(slots=True)
class Checked:
    """A memory whose quote has been found in a stored message. That quote is its first evidence."""

    memory: Memory
    vector: Vectors | None = None

    @classmethod
    def at(cls, memory: Memory, conversation: Conversation, message: Message, start: int, end: int) -> "Checked":
        said_at = message.said_at or conversation.started_at
        source = (conversation.id, conversation.key, conversation.source, conversation.title, conversation.url)
        evidence = Evidence(message.id, start, end, message.text[start:end], message.author, said_at, *source)
        inferred = memory.inferred or message.author != Author.PERSON
        return cls(replace(memory, evidence=[evidence], said_at=memory.said_at or said_at, inferred=inferred))


async def embed_missing(embedder: Embedder | None, found: Sequence[Checked]) -> None:
    if embedder and (missing := [each for each in found if each.vector is None]):
        vectors = await asyncio.to_thread(embedder.embed, [each.memory.text for each in missing])
        for each, vector in zip(missing, vectors, strict=True):
            each.vector = vector


async def load_comparer(app: App, space_id: int, model: str | None) -> Comparer:
    """An index of all the space's memories. The rejected are in it, so that they are recognised."""
    async with app.db.reading(space_id) as space_tx:
        memories = await space_tx.memories.all(Status, bare=True)
        vectors = await space_tx.memories.vectors(model) if model else {}

    def build() -> Comparer:
        comparer = Comparer(model)
        for memory in memories:
            comparer.add(memory, unpack(vectors[memory.id]) if memory.id in vectors else None)
        return comparer

    return await asyncio.to_thread(build)


async def link_conflicts(editor: Editor, memory: Memory, rivals: Iterable[Memory]) -> None:
    for rival in rivals:
        old, new = (rival, memory) if is_newest(memory, [rival]) else (memory, rival)
        await editor.space_tx.memories.add_conflict(old.id, new.id)
        editor.touched.add(rival.id)


class Keeper:
    """Stores the candidates of one run. `tally` counts each once: active, pending, merged, or why it was dropped."""

    def __init__(self, comparer: Comparer, judge: Gate, model: str | None, task_id: int | None) -> None:
        self.comparer = comparer
        self.gate = judge
        self.model = model
        self.task_id = task_id
        self.tally: Counter[str] = Counter()

    async def keep(self, editor: Editor, found: Sequence[Checked]) -> None:
        space_tx = editor.space_tx
        # Read inside the transaction, because the person may have forgotten something since the batch was read.
        messages = await space_tx.conversations.messages(
            {quote.message_id for each in found for quote in each.memory.evidence}
        )
        barred = await space_tx.fingerprints.all("forgotten", "rejected")
        quoted = await space_tx.memories.quoted(messages)
        for each in found:
            evidence = each.memory.evidence[0]
            if not all(_still_stands(quote, messages) for quote in each.memory.evidence):
                self.tally["no_evidence"] += 1
            elif each.memory.status == Status.EXPIRED:
                self.tally["expired"] += 1
            elif barred and not barred.isdisjoint(fingerprints_of(editor.app.db.key, each.memory)):
                self.tally["barred"] += 1
            elif any(_overlaps(evidence, *span) for span in quoted):
                # These words were distilled before, and whatever was decided about them stands.
                self.tally["merged"] += 1
            else:
                await self.keep_one(editor, each)

    async def keep_one(self, editor: Editor, found: Checked) -> int:
        """Store one candidate. Returns the id of the memory that now carries it."""
        memory, memories = found.memory, editor.space_tx.memories
        memory.destination = gate.destination_of(memory)
        while (relation := self.comparer.relate(memory, found.vector)).same is not None:
            known = await memories.get(relation.same)
            if known and not _true_again(known, memory):
                await self._repeat(editor, known, memory)
                return known.id
            self.comparer.remove(relation.same)
        rivals = [each for each in await memories.some(relation.conflicts) if each.status in LIVE]
        evidence = memory.evidence[0]
        memory.status, memory.reason = self.gate.judge(memory, evidence.author, conflicts=bool(rivals))
        memory.task_id = self.task_id
        await editor.add(memory, (self.model, pack(found.vector)) if self.model and found.vector is not None else None)
        for each in memory.evidence:
            await memories.add_evidence(memory.id, each.message_id, each.start, each.end)
        self.comparer.add(memory, found.vector)
        self.tally[memory.status.value] += 1
        await link_conflicts(editor, memory, rivals)
        for rival in rivals:
            # It landed in this same run, before the history showed that it had changed.
            unseen = self.task_id and rival.task_id == self.task_id and rival.reason == gate.OWN_WORDS
            if unseen and self.tally["active"]:
                await editor.change(rival, "held", status=Status.PENDING, reason=gate.CONFLICT)
                self.tally.update(active=-1, pending=1)
        return memory.id

    async def _repeat(self, editor: Editor, known: Memory, repeat: Memory) -> None:
        if known.status == Status.REJECTED:
            self.tally["barred"] += 1
            return
        self.tally["merged"] += 1
        evidence = repeat.evidence[0]
        await editor.space_tx.memories.add_evidence(known.id, evidence.message_id, evidence.start, evidence.end)
        # Saying it twice in one conversation, or an assistant's echo, is no corroboration.
        if evidence.author == Author.PERSON and all(e.conversation != evidence.conversation for e in known.evidence):
            confidence = confirmed(known.confidence, repeat.confidence)
            reason = gate.UNSURE if known.reason == gate.STALE and not self.gate.stale(repeat) else known.reason
            said_at = min(filter(None, (known.said_at, repeat.said_at)), default=None)
            await editor.change(known, "confirmed", confidence=confidence, reason=reason, said_at=said_at)


def confirmed(confidence: float, other: float) -> float:
    """The confidence in a memory once another conversation has said it too."""
    return 1 - (1 - max(confidence, other)) * DOUBT_LEFT


def fingerprints_of(key: bytes, memory: Memory) -> set[str]:
    """The fingerprints of a memory's text and of its quotes."""
    return {digest(key, memory.text)}.union(*(digests(key, each.quote) for each in memory.evidence))


def _still_stands(evidence: Evidence, messages: Mapping[int, tuple[int, Message]]) -> bool:
    _, message = messages.get(evidence.message_id, (0, None))
    return message is not None and message.text[evidence.start : evidence.end] == evidence.quote


def _overlaps(evidence: Evidence, message_id: int, start: int, end: int) -> bool:
    shared = min(evidence.end, end) - max(evidence.start, start)
    return evidence.message_id == message_id and shared > 0.6 * min(end - start, evidence.end - evidence.start)


def _true_again(known: Memory, memory: Memory) -> bool:
    """Whether it was said anew after it had ended, as when someone moves back."""
    ended = known.status in (Status.SUPERSEDED, Status.EXPIRED)
    return ended and (memory.said_at or 0) > (known.ended_at or known.expires_at or last_said(known) or 0)
