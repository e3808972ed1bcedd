"""Searching the history."""

from skills.app import App
from skills.recall.results import Found, MessageHit
from skills.text import shorten
from store.filters import Filters
from store.finding import Finder
from store.words import terms


async def search_history(
    app: App, space_id: int, query: str, filters: Filters | None = None, *, limit: int = 5, today: float | None = None
) -> Found[MessageHit]:
    async with app.db.reading(space_id) as own:
        hits = await Finder(own.tx.connection, space_id).messages_with(terms(query), limit, filters or Filters())
        messages = await own.conversations.messages(key for key, _ in hits)
        chats = {each.id: each for each in await own.conversations.get({c for c, _ in messages.values()}, brief=True)}
    return Found(
        [MessageHit(chats[messages[k][0]], messages[k][1], shorten(messages[k][1].text, 300), s) for k, s in hits]
    )
