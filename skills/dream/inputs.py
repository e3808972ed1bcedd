"""What a dream reads: the memories, and which of their quotes it may count as evidence."""

import time
from dataclasses import dataclass

from skills.core.app import App
from skills.memory.languages import embedder_of
from skills.text.fingerprints import digest, digests
from skills.text.strings import squeeze
from store.database import SpaceTransaction
from store.dreams import Proposal
from store.records import Author, Conversation, Evidence, Form, Memory, Status


def basis(key: bytes, memories: list[Memory]) -> str:
    """A digest of these memories as they are now, by which a later change to them is noticed."""
    seen = [(m.id, m.text, m.kind, m.status, m.destination, m.project, m.expires_at, m.pinned) for m in memories]
    return digest(key, repr(seen).encode().hex())


def cited(proposal: Proposal, memories: list[Memory]) -> list[Evidence]:
    """The evidence that a proposal cites. Empty if any of it has gone since."""
    found = {each.message_id: each for memory in memories for each in memory.evidence}
    return [found[each] for each in proposal.cites] if found.keys() >= set(proposal.cites) else []


def restored(proposal: Proposal, memories: list[Memory]) -> str:
    """The wording that a line would restore. It is its quote, so that forgetting leaves no copy in the line."""
    quotes = cited(proposal, memories) if proposal.action == "restore" else []
    return squeeze(quotes[0].quote) if quotes else ""


@dataclass
class Snapshot:
    """All that a dream needs to know of a space, read at one moment."""

    key: bytes
    now: float
    memories: dict[int, Memory]  # The active and the pending.
    ended: list[Memory]
    conversations: dict[int, Conversation]
    embedder: str
    vectors: dict[int, bytes]
    found_at: dict[int, float]
    vouched_at: dict[int, float]  # When its owner last approved or edited it.
    edited: set[int]
    weighed: set[frozenset[int]]
    barred: set[str]
    turned_down: set[str]

    @classmethod
    async def of(cls, app: App, space_tx: SpaceTransaction) -> "Snapshot":

        embedder = (await embedder_of(app, space_tx)).name
        memories, journal = await space_tx.memories.all(), space_tx.journal
        quoted = {each.conversation_id for memory in memories for each in memory.evidence}
        return cls(
            app.db.key,
            time.time(),
            {memory.id: memory for memory in memories},
            await space_tx.memories.all((Status.SUPERSEDED, Status.EXPIRED, Status.REJECTED), bare=True),
            {each.id: each for each in await space_tx.conversations.get(quoted, brief=True)},
            embedder,
            await space_tx.memories.vectors(embedder),
            await journal.last("found"),
            await journal.last("approved", "edited", "limited", "unpinned"),
            set(await journal.last("edited")),
            await space_tx.proposals.weighed_pairs(),
            await space_tx.fingerprints.all("forgotten", "rejected"),
            {each.digest for each in await space_tx.proposals.all("skipped", "undone", "applied")},
        )

    @property
    def active(self) -> list[Memory]:
        return [each for each in self.memories.values() if each.status == Status.ACTIVE]

    def own_words(self, memory: Memory) -> list[Evidence]:
        """What the person said, oldest first, less anything that could be our own output come back.

        That is a summary, such as an agent's memory file, and the memory's very wording turning up after it was made.
        """
        made, wording = self.found_at.get(memory.id, self.now), digest(self.key, memory.text)
        own = [
            each
            for each in memory.evidence
            if each.author == Author.PERSON
            and self.conversations[each.conversation_id].form != Form.SUMMARY
            and not ((each.said_at or 0) > made and digest(self.key, each.quote) == wording)
        ]
        return sorted(own, key=lambda each: each.said_at or 0)

    def occasions(self, memory: Memory) -> list[Evidence]:
        """One quote from each conversation in which the person said it."""
        return list({each.conversation_id: each for each in self.own_words(memory)}.values())

    def stamp(self, proposal: Proposal) -> bool:
        """Fill in a proposal's digests. False if it may not be proposed."""
        memories = [self.memories[each] for each in (proposal.memory_id, proposal.other_id) if each]
        proposal.cites = list(dict.fromkeys(proposal.cites))
        proposal.basis = basis(self.key, memories)
        proposal.digest = digest(self.key, repr([proposal.action, *((each.id, each.text) for each in memories)]))
        # What is forgotten or rejected may be dropped, but is never made stronger or worded anew.
        rising = proposal.text or (memories[0].text if proposal.action in ("keep", "widen", "load") else "")
        rising = rising or restored(proposal, memories)
        barred = rising and not self.barred.isdisjoint(digests(self.key, rising))
        return bool(cited(proposal, memories)) and not barred and proposal.digest not in self.turned_down
