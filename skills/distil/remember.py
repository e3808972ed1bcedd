"""A memory that the person gives directly. Their words to the bot are its source and its evidence."""

import asyncio
import secrets
import time
from dataclasses import replace

from skills.core.context import Context
from skills.core.ports.embedder import Embedder, NoEmbedder
from skills.distil.describing import Describer
from skills.memory import decisions
from skills.memory.changes import editing
from skills.memory.gate import DESTINATIONS, OWN_WORDS, Gate
from skills.memory.keeper import Checked, Keeper, embed_missing, load_comparer
from skills.memory.languages import embedder_of
from skills.text.dates import deadline
from skills.text.vectors import pack
from store.conversations import Embedded
from store.records import Author, Conversation, Durability, Form, Kind, Message, Status


async def remember(ctx: Context, text: str, kind: Kind | None, project: str | None) -> int:
    """Store the person's words as a memory. Returns its id, or that of the memory which it repeats."""
    now = time.time()
    describer = await Describer.of(ctx.app, ctx.profile.id, ctx.space.id)
    found = Checked(memory := await asyncio.to_thread(describer.describe, text, now))
    embedder: Embedder | None = await embedder_of(ctx.app, ctx.space.id)
    try:
        await embed_missing(embedder, [found])
    except NoEmbedder:
        embedder = None
    memory = replace(memory, text=text, confidence=1.0, status=Status.PENDING, project=project or memory.project)
    if kind:
        memory.kind, memory.destination = kind, DESTINATIONS[kind]
    if kind == Kind.TEMPORARY and not memory.expires_at and (ends := deadline(text, now, describer.zone)):
        memory.expires_at, memory.durability = ends, Durability.DATED
    model = embedder.name if embedder else None
    # Asking for it is the review, whatever the mode. Only a conflict or a grant of powers needs a further answer.
    keeper = Keeper(await load_comparer(ctx.app, ctx.space.id, model), Gate("trusting", 0, now), model, None)
    await keeper.prepare([replace(found, memory=memory)])
    key = secrets.token_hex(8)
    said = Message(key, Author.PERSON, text, now)
    note = Conversation("hearthkeep", key, "Told to Hearthkeep", [said], now, form=Form.NOTE)
    async with ctx.write() as space_tx, editing(ctx.app, space_tx, ctx.by) as editor:
        await space_tx.conversations.add([note])
        (note,) = await space_tx.conversations.get([note.id])
        await space_tx.conversations.mark_distilled([note])
        (said,) = note.messages
        if model and found.vector is not None:
            await space_tx.conversations.put_vectors([Embedded(said.id, model, [(0, len(text))], pack(found.vector))])
        checked = replace(Checked.at(memory, note, said, 0, len(text)), vector=found.vector)
        (kept,) = await space_tx.memories.some([await keeper.keep_one(editor, checked, asked=True)])
        if kept.status != Status.ACTIVE and not decisions.needs_care(kept):
            editor.next_decision()
            await editor.space_tx.memories.add_evidence(kept.id, said.id, 0, len(text))
            await decisions.approve(editor, kept, reason=OWN_WORDS)
    return kept.id
