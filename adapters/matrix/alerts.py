"""Which messages notify. Apps are silent about notices and about edits, unless an edit mentions the person."""

import time

from adapters.choices import BACK, STOP
from adapters.matrix.homeserver import Json
from adapters.matrix.posts import Post
from skills.core.replies import Reply

SECONDS_BETWEEN_BATCHES = 600


class Alerts:
    """A batch is a run of cards with no other news, and no long pause, between them."""

    def __init__(self) -> None:
        self._at_cards: dict[str, float] = {}

    def wanted(self, post: Post, reply: Reply, *, unasked: bool) -> bool:
        if reply.question or reply.form:
            return True
        if not unasked:
            return False
        if post.decides:
            return time.time() - self._at_cards.get(post.user, 0) > SECONDS_BETWEEN_BATCHES
        return reply.refused or bool(post.items) or any(each.reaction not in (STOP, BACK) for each in post.buttons)

    def posted(self, post: Post) -> None:
        """Note a message that nobody has just asked for."""
        if post.decides:
            self.reviewing(post.user)
        else:
            self._at_cards.pop(post.user, None)

    def reviewing(self, user: str) -> None:
        self._at_cards[user] = time.time()


def notifying(content: Json, mention: str | None) -> Json:
    return content | {"msgtype": "m.text", "m.mentions": {"user_ids": [mention]} if mention else {}}
