"""Reading one batch of conversations: their checked memories, and their vectors for search."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from skills.core.ports.embedder import Embedder
from skills.distil.builtin.reading import read
from skills.distil.describing import Describer
from skills.distil.model.reader import ModelReader
from skills.distil.summaries import read_summary
from skills.memory.candidate import Reading
from skills.memory.embedding import embedded
from skills.memory.evidence import answered, check
from skills.memory.keeper import Checked
from store.conversations import Embedded
from store.records import Author, Conversation, Form


@dataclass
class Batch:
    conversations: Sequence[Conversation]
    needs_model: set[int]
    found: list[Checked] = field(default_factory=list)
    embedded: list[Embedded] = field(default_factory=list)
    unfounded: int = 0

    def parts(self, size: int) -> Iterator["Batch"]:
        for start in range(0, len(self.conversations), size):
            conversations = self.conversations[start : start + size]
            ids, said = {each.id for each in conversations}, {m.id for each in conversations for m in each.messages}
            found = [each for each in self.found if each.memory.evidence[0].conversation_id in ids]
            vectors = [each for each in self.embedded if each.message_id in said]
            yield Batch(conversations, self.needs_model & ids, found, vectors, 0 if start else self.unfounded)


def checked(conversations: Sequence[Conversation], reading: Reading) -> Batch:
    """Put a reading's candidates through the evidence check."""
    batch = Batch(conversations, reading.needs_model)
    homes = {message.id: each for each in conversations for message in each.messages}
    for candidate in reading.candidates:
        conversation = homes.get(candidate.message_id)
        if conversation and candidate.message_id <= conversation.distilled_through:
            continue  # It was read only as context for the messages that came later.
        if conversation and (located := check(candidate, conversation)):
            found = Checked.at(candidate.memory, conversation, located.message, located.start, located.end)
            if offer := answered(candidate, conversation):
                other = Checked.at(candidate.memory, conversation, offer.message, offer.start, offer.end).memory
                found.memory.evidence += other.evidence
                found.memory.inferred = True
            batch.found.append(found)
        else:
            batch.unfounded += 1
    return batch


def read_batch(conversations: Sequence[Conversation], describer: Describer, reader: ModelReader | None) -> Batch:
    """It blocks, and changes nothing."""
    chats = [each for each in conversations if each.form != Form.SUMMARY]
    reading = read(chats, describer.networks, now=time.time(), zone=describer.zone, multilingual=describer.multilingual)
    for summary in (each for each in conversations if each.form == Form.SUMMARY):
        reading.candidates += read_summary(summary, describer)
    unfounded = reader.revise(conversations, reading, describer) if reader else 0
    batch = checked(conversations, reading)
    batch.unfounded += unfounded
    return batch


def embed_batch(batch: Batch, embedder: Embedder) -> list[Embedded]:
    """The vectors of what the person typed. It blocks."""
    chats = [each for each in batch.conversations if each.form != Form.SUMMARY]
    return embedded(embedder, [m for each in chats for m in each.messages if m.author is Author.PERSON])
