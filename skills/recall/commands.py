"""Recalling memories and searching the history."""

from datetime import date
from typing import Annotated

from pydantic import Field

from skills.context import Context
from skills.declare import POSITIONAL, Arguments, command
from skills.replies import Item, Quote, Reply
from skills.showing import item, memory_json, veiled
from skills.text import day, shorten, squeeze
from store.records import Status
from store.tables.memory import memories
from store.words import terms

MOST_IN_CHAT = 10


class Recall(Arguments):
    query: Annotated[str, POSITIONAL] = Field(min_length=1, max_length=2000, description="What you want to know.")
    limit: int = Field(5, ge=1, le=1000, description="How many to show.")


class Search(Recall):
    today: date | None = Field(None, description="The day from which words like “last month” are counted.")


@command("recall", "Ask your memories.", topic="Find")
async def recall(ctx: Context, args: Recall) -> Reply:
    limit = args.limit if ctx.local else min(args.limit, MOST_IN_CHAT)
    async with ctx.read() as own:
        hits = await own.memories.index.search(terms(args.query), limit, memories.c.status == Status.ACTIVE)
        found = await own.memories.some(key for key, _ in hits)
    return Reply(
        "" if found else "None of your memories fits that.",
        items=tuple(map(item, found)),
        ephemeral=veiled(ctx.caller.place, found),
        data=[memory_json(memory) for memory in found],
    )


@command("search", "Search all your imported conversations.", topic="Find")
async def search(ctx: Context, args: Search) -> Reply:
    async with ctx.read() as own:
        hits = await own.conversations.index.search(terms(args.query), args.limit if ctx.local else MOST_IN_CHAT)
        messages = await own.conversations.messages(key for key, _ in hits)
        chats = {each.id: each for each in await own.conversations.get({c for c, _ in messages.values()}, brief=True)}
    found = [(chats[messages[key][0]], messages[key][1]) for key, _ in hits][: args.limit]
    data = [
        {
            "conversation": c.key,
            "title": c.title,
            "date": day(m.said_at),
            "author": m.author,
            "text": m.text,
            "url": c.url,
        }
        for c, m in found
    ]
    items = [
        Item(c.title, quotes=(Quote(shorten(squeeze(m.text), 300), day(m.said_at) or "", c.url),)) for c, m in found
    ]
    return Reply("" if found else "Nothing in your history fits that.", items=tuple(items), data=data)
