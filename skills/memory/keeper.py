"""Storing checked candidates: a repeat adds evidence, the fuller fact wins, and a contradiction is linked."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from skills.core.app import App
from skills.core.ports.embedder import Embedder
from skills.memory import gate
from skills.memory.cards import is_newest
from skills.memory.changes import Editor
from skills.memory.compare import Comparer, Fit
from skills.memory.gate import Gate
from skills.memory.repeats import matched, replace_part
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

    return await asyncio.to_thread(Comparer, app.ports.networks().english, with_vectors(memories, vectors))


def with_vectors(memories: Iterable[Memory], packed: Mapping[int, bytes]) -> Iterator[tuple[Memory, Vectors | None]]:
    return ((each, unpack(packed[each.id]) if each.id in packed else None) for each in memories)


def carrier(memory: Memory, matches: Sequence[tuple[Memory, Fit]], *, asked: bool = False) -> Memory | None:
    """The known memory that says all that this one does.

    What someone has `asked` to be remembered gets approved, so nothing that says more may come in with it.
    """

    def carries(known: Memory, fit: Fit) -> bool:
        if known.status == Status.ACTIVE or fit == Fit.IDENTICAL:
            return True
        if asked:
            return known.status == Status.PENDING and fit == Fit.SAME and not known.inferred
        return fit == Fit.SAME or memory.inferred or not known.inferred

    found = [(known, fit) for known, fit in matches if fit.adds_nothing and carries(known, fit)]
    found.sort(key=lambda each: (each[1] != Fit.IDENTICAL, each[0].status != Status.ACTIVE))
    return found[0][0] if found else None


async def rivals_of(editor: Editor, matches: Sequence[tuple[Memory, Fit]]) -> list[Memory]:
    """What it contradicts, and what any memory that it adds to is in conflict with."""
    parts = {known.id: known for known, fit in matches if fit == Fit.FULLER}
    ids = [known.id for known, fit in matches if fit == Fit.CONFLICT]
    ids += [each for part in parts.values() for each in part.conflicts_with]
    return [each for each in await editor.space_tx.memories.some(ids) if each.status in LIVE and each.id not in parts]


def hold_if_rejected_in_part(memory: Memory, matches: Sequence[tuple[Memory, Fit]]) -> None:
    rejected = any(fit == Fit.FULLER and known.status == Status.REJECTED for known, fit in matches)
    if rejected and memory.status == Status.ACTIVE:
        memory.status, memory.reason = Status.PENDING, gate.REJECTED_PART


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

    async def prepare(self, found: Sequence[Checked]) -> None:
        """Call it before the write in which they are kept."""
        await asyncio.to_thread(self.comparer.prepare, [(each.memory, each.vector) for each in found])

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

    async def keep_one(self, editor: Editor, found: Checked, *, asked: bool = False) -> int:
        """Store one candidate. Returns the id of the memory that now carries it."""
        memory, memories = found.memory, editor.space_tx.memories
        memory.destination = gate.destination_of(memory)
        matches = await matched(editor.space_tx, self.comparer.relate(memory))
        matches = [(known, fit) for known, fit in matches if not _true_again(known, memory)]
        if known := carrier(memory, matches, asked=asked):
            await self._repeat(editor, known, memory)
            return known.id
        rivals = await rivals_of(editor, matches)
        evidence = memory.evidence[0]
        memory.status, memory.reason = self.gate.judge(memory, evidence.author, conflicts=bool(rivals))
        hold_if_rejected_in_part(memory, matches)
        memory.task_id = self.task_id
        await editor.add(memory, (self.model, pack(found.vector)) if self.model and found.vector is not None else None)
        for each in memory.evidence:
            await memories.add_evidence(memory.id, each.message_id, each.start, each.end)
        self.comparer.add(memory, found.vector)
        self.tally[memory.status.value] += 1
        await link_conflicts(editor, memory, rivals)
        for part in (known for known, fit in matches if fit == Fit.FULLER):
            this_run = self.task_id and part.task_id == self.task_id
            if await replace_part(editor, memory, part) and this_run and self.tally[part.status.value]:
                self.tally.update({part.status.value: -1, "merged": 1})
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
            said_again = known.reason in (gate.STALE, gate.AGED) and not self.gate.stale(repeat)
            reason = self.gate.doubt(repeat) if said_again else known.reason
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
