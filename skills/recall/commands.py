"""Recalling memories, searching the history, and keeping both indexed."""

from collections.abc import Sequence

from pydantic import Field

from skills.core.app import App
from skills.core.commands import Arguments, command
from skills.core.context import Context
from skills.core.hooks import chore, follows_memories, job
from skills.core.jobs import Job, start
from skills.core.replies import Button, Reply, cmd
from skills.memory.showing import veiled
from skills.recall.arguments import Query
from skills.recall.drawing import history_is_ephemeral, memory_item, message_item
from skills.recall.results import MemoryHit, MessageHit
from store.database import SpaceTransaction
from store.records import Author, Memory, Status
from store.search.filters import Filters

NEAREST = "Nothing fits closely. These are the nearest."


class Recall(Query):
    superseded: bool = Field(False, description="Also show what was replaced or has expired.")
    nearest: bool = Field(False, description="Also show what is only near, and may not bear on the question.")


class Search(Query):
    author: Author | None = Field(None, description="Only what you typed, what you pasted, or the assistant's replies.")


def _text(hits: Sequence[MemoryHit | MessageHit], nothing: str, caveat: str) -> str:
    if any(hit.close for hit in hits):
        return caveat.strip()
    opening = NEAREST if hits else nothing
    return f"{opening} {caveat}".strip()


@command("recall", "Ask your memories.", topic="Find")
async def recall(ctx: Context, args: Recall) -> Reply:
    from skills.recall.memories import recall_memories  # It loads NumPy.

    filters = args.filters(superseded=args.superseded)
    found = await recall_memories(ctx.app, ctx.space.id, args.query, filters, limit=args.most(ctx), today=args.anchor())
    shown = [hit for hit in found.hits if hit.close or args.nearest]
    nothing = f"None of your memories fits that. {cmd('search')} looks through your whole history."
    text, buttons = _text(shown, nothing, found.caveat), []
    if not any(hit.close for hit in shown):
        async with ctx.read() as space_tx:
            if await space_tx.memories.count([Status.PENDING]):
                text += f" Memories that wait in {cmd('review')} are not recalled."
        if found.hits and not shown:
            again = args.model_dump(mode="json", exclude_defaults=True) | {"nearest": True}
            buttons.append(Button("Show the nearest", "recall", again))
    return Reply(
        text,
        items=tuple(map(memory_item, shown)),
        buttons=tuple(buttons),
        ephemeral=veiled(ctx.caller.place, [hit.memory for hit in shown]),
        data=[hit.json() for hit in found.hits],
    )


@command("search", "Search all your imported conversations.", topic="Find")
async def search(ctx: Context, args: Search) -> Reply:
    from skills.recall.history import BEHIND, search_history  # It loads NumPy.
    from skills.recall.indexing import top_up  # It loads NumPy.

    filters = args.filters(author=args.author)
    # At the terminal there may be no running bot to keep the index up.
    behind = ctx.local and await top_up(ctx.app, ctx.space.id)
    found = await search_history(ctx.app, ctx.space.id, args.query, filters, limit=args.most(ctx), today=args.anchor())
    advice = "Try other words." if filters == Filters() else "Try other words, or fewer filters."
    caveat = BEHIND if behind else ""
    return Reply(
        _text(found.hits, f"Nothing in your history fits that. {advice}", found.caveat or caveat),
        items=tuple(map(message_item, found.hits)),
        ephemeral=history_is_ephemeral(ctx),
        data=[hit.json() for hit in found.hits],
    )


@command("reindex", "Index the meaning of whatever can be found by keywords only.", topic="Tidy")
async def reindex(ctx: Context, args: Arguments) -> Reply:
    from skills.recall.indexing import KIND, TITLE  # It loads NumPy.

    return await start(ctx, KIND, KIND, TITLE)


@job("reindex")
async def reindex_job(job: Job) -> Reply:
    from skills.recall import indexing  # It loads NumPy.

    return await indexing.reindex(job)


@chore(600)
async def keep_indexed(app: App) -> None:
    from skills.recall.indexing import look_after  # It loads NumPy.

    await look_after(app)


@follows_memories
async def _drop_cue(app: App, space_tx: SpaceTransaction, before: Memory | None, after: Memory | None) -> None:
    if before and after and (before.text, before.topic, before.subject) != (after.text, after.topic, after.subject):
        await space_tx.cues.drop([before.id])
