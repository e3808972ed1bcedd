"""An entry that Hermes wants to add, as a pending memory like any other."""

import asyncio
import secrets
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from skills.agents.hermes.inbox.grounds import Grounds, Words
from skills.agents.hermes.inbox.notes import WANTED
from skills.agents.hermes.inbox.sorting import Fate
from skills.core.app import App
from skills.core.ports.embedder import Embedder, NoEmbedder
from skills.core.ports.hermes import USER
from skills.core.ports.hermes_queue import Write
from skills.distil.builtin.confidence import SURE
from skills.distil.describing import Describer
from skills.memory.changes import Editor
from skills.memory.gate import CONFLICT, Gate
from skills.memory.keeper import Checked, Keeper, embed_missing, load_comparer
from skills.memory.languages import embedder_of
from skills.memory.repeats import matched
from skills.text.fingerprints import digest
from skills.text.secrets import blank
from skills.text.spans import FORGOTTEN
from skills.text.strings import clean, squeeze
from store.agents import Link
from store.database import SpaceTransaction
from store.memories import LIVE
from store.records import Author, Conversation, Destination, Form, Memory, Message, Status

SAID, CLAIMED = "Said to Hermes", "Claimed by Hermes"


@dataclass(frozen=True)
class Claim:
    """A new entry, described. It has no memory if nothing of it may be kept."""

    write: Write
    entry: str
    grounds: Grounds
    found: Checked | None


class _Held(Gate):
    def judge(self, memory: Memory, author: Author, *, conflicts: bool) -> tuple[Status, str]:
        return Status.PENDING, f"{memory.reason} {CONFLICT}" if conflicts else memory.reason


@dataclass
class Judge:
    """Compares new entries with a space's memories."""

    app: App
    describer: Describer
    embedder: Embedder
    keeper: Keeper

    @classmethod
    async def of(cls, app: App, link: Link) -> "Judge":
        describer = await Describer.of(app, link.profile_id, link.space_id)
        embedder = await embedder_of(app, link.space_id)
        comparer = await load_comparer(app, link.space_id, embedder.name)
        return cls(app, describer, embedder, Keeper(comparer, _Held("strict", 0, 0), embedder.name, None))

    def _claim(self, write: Write, entry: str, words: Words) -> Claim:
        text = blank(clean(entry))[0]
        grounds = words.for_text(text, write.made_at)
        text = squeeze(words.intake.forgotten.scrub(text)[0].replace(FORGOTTEN, ""))
        if grounds.forgotten or not any(map(str.isalnum, text)):
            return Claim(write, entry, grounds, None)
        memory = self.describer.describe(text, grounds.said_at or write.made_at)
        if memory.expires_at is None:
            memory.destination = Destination.USER_PROFILE if write.target == USER else Destination.AGENT_MEMORY
        memory = replace(memory, text=text, confidence=SURE, inferred=True, reason=f"{WANTED} {grounds.remark}")
        return Claim(write, entry, grounds, Checked(memory))

    async def prepare(self, entries: Sequence[tuple[Write, str]], words: Words) -> list[Claim]:
        """Call it before the transaction in which they are kept."""
        claims = await asyncio.to_thread(lambda: [self._claim(write, entry, words) for write, entry in entries])
        found = [each.found for each in claims if each.found]
        with suppress(NoEmbedder):
            await embed_missing(self.embedder, found)
        await self.keeper.prepare(found)
        return claims

    async def standing(self, space_tx: SpaceTransaction, claim: Claim) -> Fate | None:
        """What the person has made of it already, if anything."""
        if not claim.found:
            return Fate.REFUSED
        memory = claim.found.memory
        if digest(self.app.db.key, memory.text) in await space_tx.fingerprints.all("forgotten", "rejected"):
            return Fate.REFUSED
        same = [
            known for known, fit in await matched(space_tx, self.keeper.comparer.relate(memory)) if fit.adds_nothing
        ]
        if any(each.status in LIVE for each in same):
            return Fate.KNOWN
        if any(each.status == Status.REJECTED for each in same):
            return Fate.REFUSED
        # What had ended before Hermes heard it is true again.
        ended = [each.ended_at or each.expires_at or claim.write.made_at for each in same]
        return Fate.KNOWN if any(each >= (memory.said_at or 0) for each in ended) else None

    async def keep(self, editor: Editor, claim: Claim) -> Fate | int:
        """The id of its new memory, or why it gets none. A repeat adds no evidence, as Hermes may be echoing us."""
        space_tx, grounds = editor.space_tx, claim.grounds
        if (fate := await self.standing(space_tx, claim)) or not claim.found:
            return fate or Fate.REFUSED
        if grounds.never:
            return Fate.LEFT
        memory, key = claim.found.memory, secrets.token_hex(8)
        said = Message(key, Author.ASSISTANT, memory.text, claim.write.made_at)
        if grounds.quote:
            said = Message(key, Author.PERSON, grounds.quote, grounds.said_at)
        note = Conversation("agent", key, SAID if grounds.quote else CLAIMED, [said], said.said_at, form=Form.NOTE)
        await space_tx.conversations.add([note])
        (note,) = await space_tx.conversations.get([note.id])
        await space_tx.conversations.mark_distilled([note])
        checked = Checked.at(memory, note, note.messages[0], 0, len(said.text))
        return await self.keeper.keep_one(editor, replace(checked, vector=claim.found.vector))
