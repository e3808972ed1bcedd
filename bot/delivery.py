"""Takes posts from the outbox to one platform, at least once each."""

import logging
from dataclasses import asdict

from bot import loops
from skills.core import outbox
from skills.core.app import App
from skills.core.chat import Place, Platform, Sent, Undeliverable
from skills.core.errors import Unavailable, log_fault
from skills.core.replies import Reply, cmd
from store.records import Post

log = logging.getLogger(__name__)
LONGEST_WAIT = 120.0
MOST_FAULTS = 5
COULD_NOT = (
    f"I could not send you a private message. Allow direct messages from this server and use {cmd('cards dm')}, "
    f"or use {cmd('review')}, {cmd('memories')} and {cmd('board')} here: only you see their answers."
)


class Courier:
    def __init__(self, app: App, platform: Platform) -> None:
        self.app = app
        self.platform = platform

    async def serve(self) -> None:
        await loops.on_each_commit(self.app.db, f"delivery to {self.platform.name}", self.drain)

    async def drain(self) -> int:
        """Deliver all that is due, and say how many were tried."""
        tried = 0
        while True:
            async with self.app.db.read() as tx:
                post = await tx.deliveries.next(self.platform.name)
            if not post:
                return tried
            tried += 1
            await self._try(post)

    async def _try(self, post: Post) -> None:
        try:
            sent = await self._deliver(post)
        except Unavailable as error:
            await self._postpone(post, error.retry_after)
        except Undeliverable as error:
            await self._give_up(post, str(error))
        except Exception as error:
            reference = log_fault(log, f"post {post.id}", error)
            await (self._postpone(post) if post.attempts < MOST_FAULTS else self._give_up(post, f"fault {reference}"))
        else:
            async with self.app.db.write() as tx:
                if sent:
                    await tx.deliveries.sent(post, asdict(sent.place), sent.message)
                else:
                    await tx.deliveries.settle(post)

    async def _deliver(self, post: Post) -> Sent | None:
        place = Place(**post.place)
        earlier = Sent(place, post.message) if post.message else None
        if post.body is None:
            if earlier and post.withdrawn:
                await self.platform.remove(earlier)
            return None
        reply = outbox.load(post.body)
        if earlier:
            await self.platform.edit(earlier, reply, f"{post.nonce}-{post.version}")
            return None
        sent = await self.platform.send(place, reply, post.nonce)
        if post.version > 1 and post.attempts:
            # An earlier try may have arrived after all, in which case the nonce gave back that older version.
            await self.platform.edit(sent, reply, f"{post.nonce}-{post.version}")
        return sent

    async def _postpone(self, post: Post, seconds: float | None = None) -> None:
        async with self.app.db.write() as tx:
            await tx.deliveries.postpone(post, seconds or min(2.0 ** min(post.attempts, 10), LONGEST_WAIT))

    async def _give_up(self, post: Post, why: str) -> None:
        log.warning("post %d cannot be delivered: %s", post.id, why)
        async with self.app.db.writing(post.space_id) as space_tx:
            await space_tx.tx.deliveries.settle(post, why)
            if post.fallback and not post.message and post.fallback["audience"] != "direct":
                place = Place(**post.fallback)
                key = f"undelivered:{place.channel}:{place.thread}"
                await outbox.post(self.app, space_tx, place, Reply(COULD_NOT, private=False), key=key)
