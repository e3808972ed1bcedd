"""A memory that an agent proposes. It needs a stored source like any other, and it always waits for its owner."""

import asyncio
import secrets
import time
from collections import Counter
from dataclasses import replace

from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.ports.embedder import NoEmbedder
from skills.distil.builtin.confidence import SURE
from skills.distil.describing import Describer
from skills.memory.candidate import Candidate
from skills.memory.changes import editing
from skills.memory.evidence import check
from skills.memory.gate import DESTINATIONS, Gate
from skills.memory.intake import Intake
from skills.memory.keeper import Checked, Keeper, embed_missing, fingerprints_of, load_comparer
from skills.memory.languages import embedder_of
from skills.memory.repeats import matched
from store.database import SpaceTransaction
from store.records import Author, Conversation, Form, Kind, Memory, Message, Status

PROPOSED = "An agent proposed it."
MOST_WAITING = 50
UNFOUNDED = "The quote does not support that. Give the user's exact words, and claim no more than they say."
NO_SUCH_QUOTE = "No message with that number holds a quote that supports it. Copy both from search_history."
# One answer for all of these, or an agent could probe for what was forgotten, rejected or held back.
NOT_ADDED = "It was not added: the user has it already, or has decided against it. Do not propose it again."


class _Held(Gate):
    def judge(self, memory: Memory, author: Author, *, conflicts: bool) -> tuple[Status, str]:
        reported = " The quote is its report of what you said." if author != Author.PERSON else ""
        return Status.PENDING, PROPOSED + reported + (" It conflicts with another memory." if conflicts else "")


async def _describe(ctx: Context, text: str) -> tuple[Checked, str | None]:
    describer = await Describer.of(ctx.app, ctx.profile.id, ctx.space.id)
    found = Checked(await asyncio.to_thread(describer.describe, text, time.time()))
    embedder = await embedder_of(ctx.app, ctx.space.id)
    try:
        await embed_missing(embedder, [found])
    except NoEmbedder:
        return found, None
    return found, embedder.name


async def _source(space_tx: SpaceTransaction, message_id: int) -> Conversation:
    if not 0 < message_id < 2**63 or not (found := await space_tx.conversations.messages([message_id])):
        raise Refusal(NO_SUCH_QUOTE)
    return (await space_tx.conversations.get([found[message_id][0]]))[0]


async def propose(
    ctx: Context, text: str, quote: str, message_id: int | None, kind: Kind | None, project: str | None
) -> int | None:
    """Store a proposed memory for review, and return its id. With no message, the agent's own report is its source."""
    now, key = time.time(), secrets.token_hex(8)
    said = [Message(key, Author.ASSISTANT, quote, now), Message("claim", Author.ASSISTANT, text)]
    note = Conversation("agent", key, "Reported by an agent", said, now, project=project, form=Form.NOTE)
    async with ctx.read() as space_tx:
        (await Intake.of(ctx.app, space_tx)).admit(note, kept_out := Counter[str]())
    if kept_out["never"] or kept_out["forgotten"] or len(note.messages) < len(said):
        return None
    quote, text = note.messages[0].text, note.messages.pop().text
    found, model = await _describe(ctx, text)
    memory = replace(found.memory, text=text, confidence=SURE, project=note.project, inferred=True)
    memory.said_at = None
    if kind and not memory.grants_power:
        memory.kind, memory.destination = kind, DESTINATIONS[kind]
    keeper = Keeper(await load_comparer(ctx.app, ctx.space.id, model), _Held("strict", 0, now), model, None)
    await keeper.prepare([replace(found, memory=memory)])
    async with ctx.write() as space_tx, editing(ctx.app, space_tx, ctx.by) as editor:
        waiting = await space_tx.memories.all([Status.PENDING], bare=True)
        if sum(each.reason.startswith(PROPOSED) for each in waiting) >= MOST_WAITING:
            raise Refusal(f"{MOST_WAITING} proposals wait already. Ask the user to review them first.")
        source = note if message_id is None else await _source(space_tx, message_id)
        located = check(Candidate(memory, quote, message_id or 0), source)
        if not located:
            raise Refusal(UNFOUNDED if message_id is None else NO_SUCH_QUOTE)
        checked = Checked.at(memory, source, located.message, located.start, located.end)
        barred = await space_tx.fingerprints.all("forgotten", "rejected")
        if not barred.isdisjoint(fingerprints_of(ctx.app.db.key, checked.memory)):
            return None
        # A repeat must not even add evidence: the agent may only be echoing what it recalled.
        for known, fit in await matched(space_tx, keeper.comparer.relate(checked.memory)):
            if fit.adds_nothing and known.status not in (Status.SUPERSEDED, Status.EXPIRED):
                return None
        if source is note:
            await space_tx.conversations.add([note])
            (source,) = await space_tx.conversations.get([note.id])
            await space_tx.conversations.mark_distilled([source])
            checked = Checked.at(memory, source, source.messages[0], located.start, located.end)
        return await keeper.keep_one(editor, replace(checked, vector=found.vector))
