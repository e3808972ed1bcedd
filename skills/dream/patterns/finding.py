"""Looking for patterns in a space's history, and storing them as memories that wait for review."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from skills.core.app import App
from skills.core.ports.embedder import Embedder
from skills.distil.describing import Describer
from skills.dream.inputs import Snapshot
from skills.dream.patterns.corrections import OPPOSITE, corrections
from skills.dream.patterns.heads import Heads
from skills.dream.patterns.reading import SURE_OF_WISH, History, Pattern, Sentence
from skills.dream.patterns.subjects import subjects
from skills.memory.cards import PATTERN_QUOTES
from skills.memory.changes import Editor
from skills.memory.evidence import is_pattern
from skills.memory.gate import DESTINATIONS
from skills.memory.intake import Intake
from skills.memory.languages import embedder_of
from skills.memory.showing import last_said
from skills.text.fingerprints import FILE_NAMES, digest, digests
from skills.text.never import Never
from skills.text.strings import count
from skills.text.topics import TOPICS
from skills.text.vectors import pack
from store.bound import chunks
from store.records import DAY, SELF, YEAR, Author, Durability, Form, Kind, Memory, Sensitivity, Status
from store.search.filters import Filters

MOST_READ, READ_AT_ONCE = 2000, 100  # Conversations, the latest first.
MOST_PROPOSED = 5  # In one dream.
REQUOTED_AFTER = 90 * DAY


@dataclass(frozen=True)
class Proposed:
    pattern: Pattern
    memory: Memory  # With an id, it is stored already, and has come up again.
    quotes: list[Sentence]
    vector: tuple[str, bytes] | None = None


def _mark(key: bytes, pattern: Pattern) -> str:
    """What is left of a pattern once it has been put to its owner, so that it is never put again."""
    return digest(key, f"proposed pattern {pattern.key}")


async def _read(app: App, space_id: int, model: str) -> History:
    history = History(Heads.of(model))
    async with app.db.reading(space_id) as space_tx:
        chats = await space_tx.conversations.newest(MOST_READ, brief=True, forms=[Form.CHAT])
    for some in chunks([each for each in reversed(chats) if each.claimed], READ_AT_ONCE):
        async with app.db.reading(space_id) as space_tx:
            ids = await space_tx.finder.messages_in(each.id for each in some)
            passages = await space_tx.finder.passages(ids, model, Filters(author=Author.PERSON))
        await asyncio.to_thread(history.add, some, passages)
    return history


def _stated(history: History, embedder: Embedder, memories: Sequence[Memory]) -> set[str]:
    rules = [each.text for each in memories if each.kind == Kind.INSTRUCTION or each.topic == "answers"]
    wishes = {each for each in history.heads.wish.sure(embedder.embed(rules), SURE_OF_WISH) if each}
    return wishes | {OPPOSITE[each] for each in wishes if each in OPPOSITE}


def _memory(pattern: Pattern, seen: Memory) -> Memory:
    shown = count(len(pattern.shown_by), "conversation")
    rule = pattern.kind == Kind.INSTRUCTION
    return Memory(
        pattern.text,
        pattern.kind,
        DESTINATIONS[pattern.kind],
        confidence=min(0.9, 0.5 + 0.05 * len(pattern.shown_by)),
        reason=f"It is inferred from {shown}: you never said it outright.",
        durability=Durability.LASTING if rule else Durability.PASSING,
        inferred=True,
        said_at=pattern.shown_by[0].said_at or None,
        subject=SELF,
        topic="answers" if rule else seen.topic,
    )


def _quotes(pattern: Pattern) -> list[Sentence]:
    """Those that its wording rests on, then the first and the latest."""
    chosen = list(pattern.quoted)
    for each in (pattern.shown_by[0], *reversed(pattern.shown_by)):
        if len(chosen) < PATTERN_QUOTES and all(each.chat is not other.chat for other in chosen):
            chosen.append(each)
    return sorted(chosen, key=lambda each: each.said_at)


def _propose(
    history: History, embedder: Embedder, snapshot: Snapshot, intake: Intake, describer: Describer
) -> list[Proposed]:
    memories = [*snapshot.memories.values(), *snapshot.ended]
    # What a dream found for emails settles nothing about other answers.
    said = [each for each in memories if not is_pattern(each)]
    found = [(each, False) for each in corrections(history, embedder, _stated(history, embedder, said))]
    found += subjects(history, embedder, memories)
    ends = max(each.said_at for chat in history.chats for each in chat)
    live, delicate = {each.text: each for each in snapshot.memories.values()}, Never(TOPICS)
    forgotten = intake.forgotten.within(*FILE_NAMES)  # It has the words that give away anything forgotten.
    new, again = list[Proposed](), list[Proposed]()
    for pattern, known in found:
        latest, text = pattern.shown_by[-1], pattern.text
        if (stored := live.get(text)) and is_pattern(stored):
            if latest.said_at > (last_said(stored) or 0) + REQUOTED_AFTER:
                again.append(Proposed(pattern, stored, [latest]))
        elif not (
            known
            or len(new) == MOST_PROPOSED
            or latest.said_at < ends - YEAR
            or not snapshot.barred.isdisjoint({_mark(snapshot.key, pattern), *digests(snapshot.key, text)})
            or any(each.text == text for each in memories)
            or forgotten.echoes(text.removeprefix("I often"))
            or intake.never.matches(text)
            or delicate.matches(text)
        ):
            seen = describer.describe(text, None)
            if seen.sensitivity == Sensitivity.NONE and not seen.grants_power:
                vector = embedder.name, pack(embedder.embed([text])[0])
                new.append(Proposed(pattern, _memory(pattern, seen), _quotes(pattern), vector))
    return new + again


async def look(app: App, profile_id: int, space_id: int, snapshot: Snapshot) -> list[Proposed]:
    """Call it outside any transaction. Raises NoEmbedder."""
    history = await _read(app, space_id, snapshot.embedder)
    async with app.db.reading(space_id) as space_tx:
        intake, rejected = await Intake.of(app, space_tx), await space_tx.memories.all([Status.REJECTED])
    history.leave_out(each for memory in rejected if not is_pattern(memory) for each in memory.evidence)
    if not history.chats:
        return []
    embedder, describer = await embedder_of(app, space_id), await Describer.of(app, profile_id, space_id)
    return await asyncio.to_thread(_propose, history, embedder, snapshot, intake, describer)


async def keep(editor: Editor, proposed: Sequence[Proposed], task_id: int) -> list[int]:
    """Store those whose quotes still stand, as something may have been forgotten meanwhile. Returns the new ids."""
    space_tx, key, ids = editor.space_tx, editor.app.db.key, list[int]()
    messages = await space_tx.conversations.messages(quote.message_id for each in proposed for quote in each.quotes)
    for each in proposed:
        texts = [messages[q.message_id][1].text if q.message_id in messages else "" for q in each.quotes]
        if not all(text.startswith(quote.text, quote.start) for text, quote in zip(texts, each.quotes, strict=True)):
            continue
        memory = replace(each.memory, task_id=task_id)
        if not memory.id:
            await editor.add(memory, each.vector)
            await space_tx.fingerprints.add([_mark(key, each.pattern)], "rejected")
            ids.append(memory.id)
        elif not await space_tx.memories.get(memory.id):
            continue
        for quote in each.quotes:
            await space_tx.memories.add_evidence(
                memory.id, quote.message_id, quote.start, quote.start + len(quote.text)
            )
    return ids
