"""A memory that the person gives directly. Their words to the bot are its source and its evidence."""

import asyncio
import secrets
import time
from dataclasses import replace

from skills.context import Context
from skills.distil import builtin
from skills.distil.builtin.dates import deadline
from skills.distil.candidate import Embedder, NoEmbedder
from skills.distil.gate import DESTINATIONS, OWN_WORDS, Gate
from skills.distil.keeper import Checked, Keeper, embed_missing, load_comparer
from skills.review import decisions
from skills.review.changes import editing
from skills.vectors import pack
from store.conversations import Embedded
from store.records import Author, Conversation, Durability, Form, Kind, Message, Status


async def remember(ctx: Context, text: str, kind: Kind | None, project: str | None) -> int:
    """Returns the id of the memory that carries it."""
    now = time.time()
    embedder: Embedder | None = ctx.app.port(Embedder)
    try:
        memory = await asyncio.to_thread(builtin.describe, text, embedder, said_at=now)
        found = Checked(memory)
        await embed_missing(embedder, [found])
    except NoEmbedder:
        embedder = None
        found = Checked(memory := builtin.describe(text, None, said_at=now))
    memory = replace(memory, text=text, confidence=1.0, status=Status.PENDING, project=project or memory.project)
    if kind:
        memory.kind, memory.destination = kind, DESTINATIONS[kind]
    if kind == Kind.TEMPORARY and not memory.expires_at and (ends := deadline(text, now)):
        memory.expires_at, memory.durability = ends, Durability.DATED
    model = embedder.name if embedder else None
    # Asking for it is the review, whatever the mode. Only a conflict or a grant of powers needs a further answer.
    keeper = Keeper(await load_comparer(ctx.app, ctx.space.id, model), Gate("trusting", 0, now), model, None)
    key = secrets.token_hex(8)
    said = Message(key, Author.PERSON, text, now)
    note = Conversation("hearthkeep", key, "Told to Hearthkeep", [said], now, form=Form.NOTE)
    async with ctx.write() as own, editing(ctx.app, own, ctx.by) as editor:
        await own.conversations.add([note])
        (note,) = await own.conversations.get([note.id])
        await own.conversations.mark_distilled([note])
        (said,) = note.messages
        if model and found.vector is not None:
            await own.conversations.put_vectors([Embedded(said.id, model, [(0, len(text))], pack(found.vector))])
        checked = replace(Checked.at(memory, note, said, 0, len(text)), vector=found.vector)
        (kept,) = await own.memories.some([await keeper.keep_one(editor, checked)])
        if kept.status != Status.ACTIVE and not decisions.needs_care(kept):
            editor.next_decision()
            await editor.own.memories.add_evidence(kept.id, said.id, 0, len(text))
            await decisions.approve(editor, kept, reason=OWN_WORDS)
    return kept.id
