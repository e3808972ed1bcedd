"""The outbox. A post is one chat message: writing it again under its key edits that message."""

import secrets
import time
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from store.bound import Bound, Condition, Record, chunks
from store.records import Post, Status
from store.tables.memory import memories
from store.tables.work import post_subjects, posts

Json = dict[str, Any]
STANDING = ~posts.c.withdrawn
_FIELDS = [field.name for field in fields(Post)]


def _post(row: Record) -> Post:
    return Post(**{name: getattr(row, name) for name in _FIELDS})


def _again() -> Json:
    return {"version": posts.c.version + 1, "due": True, "not_before": time.time()}


class Posts(Bound):
    async def add(
        self, place: Json, body: Json, *, key: str | None = None, card: int | None = None, fallback: Json | None = None
    ) -> int:
        values = {"key": key, "card": card, "fallback": fallback, "platform": place["platform"], "place": place}
        # Random rather than the row's id, which a restored backup would hand out a second time.
        return await self._insert(posts, **values, body=body, nonce=secrets.token_hex(8), not_before=time.time())

    async def rewrite(self, post_id: int, body: Json) -> None:
        await self._update(posts, posts.c.id == post_id, STANDING, body=body, **_again())

    async def withdraw(self, ids: Iterable[int]) -> None:
        """Drop what is still queued, and have what was sent taken out of the chat."""
        for some in chunks(ids):
            await self._update(posts, posts.c.id.in_(some), body=None, marks=None, withdrawn=True, **_again())

    async def _find(self, *conditions: Condition) -> list[Post]:
        query = select(*posts.c[tuple(_FIELDS)]).where(self.mine(posts, STANDING, *conditions)).order_by(posts.c.id)
        return [_post(row) for row in await self.connection.execute(query)]

    async def keyed(self, key: str) -> Post | None:
        return next(iter(await self._find(posts.c.key == key)), None)

    async def all(self) -> list[Post]:
        return await self._find()

    async def cards(self, memory_ids: Iterable[int]) -> list[Post]:
        return await self._find(posts.c.card.in_(memory_ids))

    async def open_cards(self) -> list[Post]:
        """Cards whose memory still waits."""
        waiting = self.mine(memories, memories.c.id == posts.c.card, memories.c.status == Status.PENDING)
        return await self._find(posts.c.card.is_not(None), select(memories.c.id).where(waiting).exists())

    async def add_marks(self, place: Json, message: str, marks: bytes) -> int:
        """An adapter has put an answer into this message, which may be a post already."""
        query = select(posts.c.id, posts.c.marks).where(self.mine(posts, STANDING, posts.c.message == message))
        if not (row := (await self.connection.execute(query)).first()):
            sent = {"platform": place["platform"], "place": place, "message": message, "due": False, "nonce": ""}
            return await self._insert(posts, **sent, marks=marks, not_before=time.time())
        if marks not in (earlier := row.marks or b""):
            await self._update(posts, posts.c.id == row.id, marks=earlier + marks)
        return int(row.id)

    async def marks(self, since: float = 0) -> dict[int, bytes]:
        marked = self.mine(posts, posts.c.marks.is_not(None), posts.c.not_before >= since)
        return {
            row.id: row.marks for row in await self.connection.execute(select(*posts.c["id", "marks"]).where(marked))
        }

    async def add_subjects(self, post_id: int, memory_ids: Iterable[int]) -> None:
        await self._insert_new(post_subjects, [{"post_id": post_id, "memory_id": each} for each in memory_ids])

    async def showing(self, memory_ids: Iterable[int]) -> list[Post]:
        """Every post that has shown one of these memories."""
        found: dict[int, Post] = {}
        for some in chunks(memory_ids):
            about = select(post_subjects.c.post_id).where(self.mine(post_subjects, post_subjects.c.memory_id.in_(some)))
            found |= {post.id: post for post in await self._find(posts.c.id.in_(about))}
        return list(found.values())


class Deliveries:
    """The outbox as the delivery loop sees it, across spaces."""

    def __init__(self, connection: AsyncConnection) -> None:
        self.connection = connection

    async def next(self, platform: str) -> Post | None:
        """The post that has been due for longest. Removals come last, as one erasure can bring hundreds."""
        due = posts.c.due & (posts.c.platform == platform) & (posts.c.not_before <= time.time())
        query = select(posts).where(due).order_by(posts.c.withdrawn, posts.c.not_before, posts.c.id).limit(1)
        row = (await self.connection.execute(query)).first()
        return _post(row) if row else None

    async def count_due(self, platform: str) -> int:
        query = select(func.count()).where(posts.c.due, posts.c.platform == platform)
        return await self.connection.scalar(query) or 0

    async def sent(self, post: Post, place: Json, message: str) -> None:
        await self.connection.execute(posts.update().filter_by(id=post.id).values(place=place, message=message))
        await self.settle(post)

    async def settle(self, post: Post, failure: str | None = None) -> None:
        """This version needs no more tries. If the post was rewritten meanwhile, it stays due."""
        if post.withdrawn:
            await self.connection.execute(posts.delete().filter_by(id=post.id))
        else:
            statement = posts.update().filter_by(id=post.id, version=post.version)
            await self.connection.execute(statement.values(due=False, body=None, failure=failure, attempts=0))

    async def postpone(self, post: Post, seconds: float) -> None:
        later = {"attempts": post.attempts + 1, "not_before": time.time() + seconds}
        await self.connection.execute(posts.update().filter_by(id=post.id).values(later))
