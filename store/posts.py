"""The outbox. A post is one chat message: writing it again under its key edits that message."""

import secrets
import time
from collections.abc import Iterable
from dataclasses import fields
from typing import Any

from sqlalchemy import bindparam, func, select
from sqlalchemy.ext.asyncio import AsyncConnection

from store.bound import IDS, Bound, Query, chunks, in_space
from store.records import Post, Status
from store.tables.memory import memories
from store.tables.work import post_subjects, posts

Json = dict[str, Any]
STANDING = ~posts.c.withdrawn
_AGAIN = {"version": posts.c.version + 1, "due": True, "not_before": bindparam("now")}
_POSTS: Query = select(*posts.c[tuple(field.name for field in fields(Post))])
_OWN = _POSTS.where(in_space(posts, STANDING))
_CARDS = _OWN.where(posts.c.card.in_(IDS))
_WAITING = select(memories.c.id).where(in_space(memories, memories.c.status == Status.PENDING))
_OPEN_CARDS = _OWN.where(posts.c.card.in_(_WAITING))
_ABOUT = select(post_subjects.c.post_id).where(in_space(post_subjects, post_subjects.c.memory_id.in_(IDS)))
_SHOWING = _OWN.where(posts.c.id.in_(_ABOUT))
_KEYED = _OWN.with_only_columns(posts.c.id).where(posts.c.key == bindparam("name")).order_by(posts.c.id).limit(1)
_REWRITE = (
    posts.update().where(posts.c.id == _KEYED.correlate(None).scalar_subquery()).values(_AGAIN).returning(posts.c.id)
)
_WITHDRAW = posts.update().where(in_space(posts, posts.c.id.in_(IDS))).values(_AGAIN)
_NEXT = (
    _POSTS.where(posts.c.due, posts.c.platform == bindparam("to"), posts.c.not_before <= bindparam("now"))
    .order_by(posts.c.withdrawn, posts.c.not_before, posts.c.id)
    .limit(1)
)
_CHANGE = posts.update().where(posts.c.id == bindparam("post"))
_SETTLE = _CHANGE.where(posts.c.version == bindparam("tried")).values(due=False, body=None, attempts=0)


class Posts(Bound):
    async def add(
        self, place: Json, body: Json, *, key: str | None = None, card: int | None = None, fallback: Json | None = None
    ) -> int:
        values = {"key": key, "card": card, "fallback": fallback, "platform": place["platform"], "place": place}
        # Random rather than the row's id, which a restored backup would hand out a second time.
        return await self._insert(posts, **values, body=body, nonce=secrets.token_hex(8), not_before=time.time())

    async def rewrite(self, key: str, body: Json) -> int | None:
        """Replace the body of the post with this key. Returns its id, or None if there is no such post."""
        post_id: int | None = (await self._run(_REWRITE, name=key, body=body, now=time.time())).scalar()
        return post_id

    async def withdraw(self, ids: Iterable[int]) -> None:
        """Drop what is still queued, and have what was sent taken out of the chat."""
        for some in chunks(ids):
            await self._run(_WITHDRAW, ids=some, body=None, marks=None, withdrawn=True, now=time.time())

    async def _find(self, query: Query, **values: Any) -> list[Post]:
        # Sorted here: asked for this order, SQLite would walk all the space's posts instead of using an index.
        return sorted((Post(*row) for row in await self._run(query, **values)), key=lambda post: post.id)

    async def all(self) -> list[Post]:
        return await self._find(_OWN)

    async def cards(self, memory_ids: Iterable[int]) -> list[Post]:
        return await self._find(_CARDS, ids=list(memory_ids))

    async def open_cards(self) -> list[Post]:
        """Cards whose memory still waits."""
        return await self._find(_OPEN_CARDS)

    async def add_marks(self, place: Json, message: str, marks: bytes) -> int:
        """Record the fingerprints of an answer that an adapter has put into this message. Returns its post's id."""
        query = select(posts.c.id, posts.c.marks).where(self.mine(posts, STANDING, posts.c.message == message))
        if not (row := (await self.connection.execute(query)).first()):
            sent = {"platform": place["platform"], "place": place, "message": message, "due": False, "nonce": ""}
            return await self._insert(posts, **sent, marks=marks, not_before=time.time())
        if marks not in (earlier := row.marks or b""):
            await self._update(posts, posts.c.id == row.id, marks=earlier + marks)
        return int(row.id)

    async def keyed(self, key: str) -> int | None:
        post_id: int | None = (await self._run(_KEYED, name=key)).scalar()
        return post_id

    async def mark(self, key: str, marks: bytes) -> None:
        """Record the fingerprints of what the post with this key shows, beside those of its earlier versions."""
        for row in (await self._select(posts, STANDING, key=key)).all():
            await self._update(posts, posts.c.id == row.id, marks=(row.marks or b"") + marks)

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
            found |= {post.id: post for post in await self._find(_SHOWING, ids=some)}
        return list(found.values())


class Deliveries:
    """The outbox as the delivery loop sees it, across spaces."""

    def __init__(self, connection: AsyncConnection) -> None:
        self.connection = connection

    async def next(self, platform: str) -> Post | None:
        """The post that has been due for longest. Removals come last, as one erasure can bring hundreds."""
        row = (await self.connection.execute(_NEXT, {"to": platform, "now": time.time()})).first()
        return Post(*row) if row else None

    async def count_due(self, platform: str) -> int:
        query = select(func.count()).where(posts.c.due, posts.c.platform == platform)
        return await self.connection.scalar(query) or 0

    async def sent(self, post: Post, place: Json, message: str) -> None:
        await self.connection.execute(_CHANGE, {"post": post.id, "place": place, "message": message})
        await self.settle(post)

    async def settle(self, post: Post, failure: str | None = None) -> None:
        """Stop trying to deliver this version of a post. If it was rewritten meanwhile, it stays due."""
        if post.withdrawn:
            await self.connection.execute(posts.delete().filter_by(id=post.id))
        else:
            await self.connection.execute(_SETTLE, {"post": post.id, "tried": post.version, "failure": failure})

    async def postpone(self, post: Post, seconds: float) -> None:
        later: Json = {"attempts": post.attempts + 1, "not_before": time.time() + seconds}
        await self.connection.execute(_CHANGE, {"post": post.id} | later)
