"""Sends the bot's answer to someone who has just spoken or reacted."""

import secrets
import time
from dataclasses import dataclass, replace

from adapters.matrix.chores import with_retries
from adapters.matrix.pacer import Urgency
from adapters.matrix.posts import Post, Question
from adapters.matrix.sender import Sender
from skills.core.chat import Caller, Host, Sent
from skills.core.replies import Reply

_ANSWERED_ELSEWHERE = "I answered in our private room. If you have an invitation from me, accept it."


@dataclass
class Responder:
    """Answers wait in a lane of their own, so that a rate limit never delays the person's next decision."""

    host: Host
    sender: Sender

    def give(self, caller: Caller, reply: Reply, question: Question | None = None) -> None:
        # A stranger must not use up the events that members are waiting for.
        place, urgency = caller.place, Urgency.ANSWER if caller.admitted else Urgency.EXTRA
        if reply.form:
            # Its text tells how to do without the form, which is the only way when no button stands behind it.
            reply = replace(reply, text="") if question else replace(reply, form=None)
        nonce, at = secrets.token_urlsafe(), time.time()

        async def send() -> None:
            sent = await with_retries(lambda: self.sender.send(place, reply, nonce, urgency, question))
            await self.host.answered(sent, reply, at)
            if sent.place.channel != place.channel:
                note = Reply(_ANSWERED_ELSEWHERE, private=False)
                self.sender.chores.start(lambda: self.sender.send(place, note, f"{nonce}.note", Urgency.POST))

        self.sender.chores.start(send, lane=f"to {place.peer}")

    def redraw(self, caller: Caller, post: Post, reply: Reply, urgency: Urgency) -> None:
        sent = Sent(replace(caller.place, channel=post.room), post.event)
        nonce, at = secrets.token_urlsafe(), time.time()

        async def edit() -> None:
            # Noted first, since the edit may wait long for its turn.
            await self.host.answered(sent, reply, at)
            await with_retries(lambda: self.sender.edit(sent, reply, nonce, urgency))

        if post.ephemeral:
            # An edit would leave the earlier version readable.
            self.give(caller, reply)
            self.sender.chores.start(lambda: with_retries(lambda: self.sender.remove(sent)), f"to {caller.place.peer}")
        else:
            self.sender.chores.start(edit)
