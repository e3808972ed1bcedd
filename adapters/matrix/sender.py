"""Posts, edits and removes the bot's messages, and keeps private ones to rooms of two."""

import hmac
import json
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from adapters.choices import PENCIL
from adapters.matrix import media
from adapters.matrix.account import Account
from adapters.matrix.alerts import Alerts, notifying
from adapters.matrix.chores import Chores
from adapters.matrix.device import Device
from adapters.matrix.drawing import Drawing, as_edit, draw
from adapters.matrix.homeserver import Homeserver, Json, Rejected, path
from adapters.matrix.pacer import Pacer, Urgency
from adapters.matrix.posts import Post, Posts, Question
from adapters.matrix.rooms import Rooms
from skills.core.chat import Place, Sent, Undeliverable
from skills.core.errors import Unavailable
from skills.core.replies import Reply

NAME = "matrix"


class _Overheard(Unavailable):
    def __init__(self) -> None:
        super().__init__("Someone else can now read the room.")


def peer_of(user: str) -> str:
    return f"{NAME}:{user}"


def user_of(place: Place) -> str:
    return place.peer.removeprefix(f"{NAME}:")


@dataclass
class Sender:
    server: Homeserver
    account: Account
    device: Device
    rooms: Rooms
    posts: Posts
    pacer: Pacer
    chores: Chores
    upload_limit: int | None
    alerts: Alerts = field(default_factory=Alerts)
    _wanted: dict[str, str] = field(default_factory=dict)  # For each message being edited, its newest looks.

    async def send(
        self, place: Place, reply: Reply, nonce: str, urgency: Urgency, question: Question | None = None
    ) -> Sent:
        if place.channel and not (reply.private and place.audience != "direct"):
            try:
                return await self._post(place, place.channel, reply, nonce, urgency, question)
            except _Overheard:
                pass
            except Rejected as error:
                if error.status != 403 or place.audience != "direct":
                    raise
        room = await self.rooms.direct(user_of(place), urgency)
        return await self._post(Place(NAME, place.peer, room), room, reply, nonce, urgency, question)

    async def _post(
        self, place: Place, room: str, reply: Reply, nonce: str, urgency: Urgency, question: Question | None
    ) -> Sent:
        drawing = draw(reply)
        post = Post(room=room, event="", user=user_of(place), thread=place.thread, question=question)
        post.looks, post.ephemeral = self._looks(drawing), reply.ephemeral
        post.offer(reply)

        async def note(event: str) -> None:
            post.event = event
            # A repeated nonce returns the first event, which may have been edited or removed since.
            if not await self.posts.get(event):
                await self.posts.shown(post)
            if urgency == Urgency.POST:
                self.alerts.posted(post)

        content = drawing.content | _in_thread(place.thread)
        if self.alerts.wanted(post, reply, unasked=urgency == Urgency.POST):
            # In a room of two, the person's own settings for it decide. A thread is easy to miss.
            content = notifying(content, post.user if place.thread or place.audience != "direct" else None)
        await self.pacer.spend(urgency, lambda: self._message(post, reply.private, content, nonce, note))
        await self._attach(post, reply, drawing, nonce, urgency)
        self._seed(post)
        return Sent(place, post.event)

    async def edit(self, sent: Sent, reply: Reply, nonce: str, urgency: Urgency) -> None:
        post = await self._post_of(sent)
        while successor := await self.posts.get(post.moved_to):
            post = successor
        if post.removed:
            raise Undeliverable("The message has been removed.")
        drawing = draw(reply)
        looks = self._looks(drawing)
        unchanged = looks == post.looks and post.event not in self._wanted
        self._wanted[post.event] = looks
        if post.cannot_ask(reply):
            await self._move(post, reply, nonce, urgency)
            pointer = Reply("Continued below.", private=False)
            self._wanted[post.event] = self._looks(draw(pointer))
            self.chores.start(partial(self._redraw, post, pointer, draw(pointer), f"moved{post.event}", Urgency.TIDY))
            return
        if unchanged:
            await self.posts.change(post, reply)
            self._done_with(post.event, looks)
            return
        if urgency == Urgency.TIDY or (urgency == Urgency.EDIT and post.is_settled_by(reply)):
            # Undo works from now on, though the next card goes out before this one is marked.
            await self.posts.change(post, reply)
            if urgency == Urgency.EDIT and (seconds := self.pacer.delay(Urgency.TIDY)) > 0:
                raise Unavailable("Events are scarce, and this edit can wait.", seconds)
        await self._redraw(post, reply, drawing, nonce, urgency)

    async def _redraw(self, post: Post, reply: Reply, drawing: Drawing, nonce: str, urgency: Urgency) -> None:
        looks = self._looks(drawing)
        # A task's one message turns into its question, or says that it is blocked.
        is_news = urgency == Urgency.EDIT and (reply.question or reply.refused)
        content = as_edit(notifying(drawing.content, post.user) if is_news else drawing.content, post.event)

        async def note(_: str) -> None:
            latest = await self.posts.get(post.event) or post
            was_a_list, latest.looks = bool(latest.items), looks
            if self._wanted.get(post.event) == looks:
                latest.offer(reply)
            await (self.posts.put(latest) if was_a_list else self.posts.shown(latest, new=is_news))
            self._seed(latest)

        async def unless_outdated() -> bool:
            if self._wanted.get(post.event) != looks:
                return False
            changes = looks != (await self.posts.get(post.event) or post).looks
            if changes:
                await self._message(post, reply.private, content, nonce, note)
            else:
                await self.posts.change(post, reply)
            self._done_with(post.event, looks)
            return changes

        try:
            if await self.pacer.spend(urgency, unless_outdated):
                await self._attach(post, reply, drawing, nonce, urgency)
        except _Overheard:
            await self._move(post, reply, nonce, urgency)
            self._done_with(post.event, looks)

    async def _move(self, post: Post, reply: Reply, nonce: str, urgency: Urgency) -> None:
        """Go on in a new message. Its nonce is fixed, so that two edits at once still make only one."""
        moved = await self.send(
            Place(NAME, peer_of(post.user), post.room, post.thread), reply, f"after{post.event}", urgency
        )
        await self.posts.change(post, Reply(), moved_to=moved.message)
        await self.edit(moved, reply, nonce, urgency)

    def _done_with(self, event: str, looks: str) -> None:
        if self._wanted.get(event) == looks:
            del self._wanted[event]

    async def remove(self, sent: Sent) -> None:
        post: Post | None = await self._post_of(sent)
        while post:
            self._wanted.pop(post.event, None)
            post = await self.posts.change(post, Reply(), removed=True, question=None)
            # The original goes last, because its edits stay readable but cannot be listed without it.
            for event in (*await self._edits_of(post), *post.files, post.event):
                await self.redact(post.room, event, Urgency.POST)
            post = await self.posts.get(post.moved_to)

    async def _edits_of(self, post: Post) -> list[str]:
        listing = path("rooms", post.room, "relations", post.event, "m.replace", version="v1")
        edits: list[str] = []
        page = await self.server.get(listing, limit="100")
        while True:
            edits += [edit["event_id"] for edit in page["chunk"] if edit["sender"] == self.account.user]
            if not page.get("next_batch"):
                return edits
            page = await self.server.get(listing, limit="100", **{"from": page["next_batch"]})

    async def redact(self, room: str, event: str, urgency: Urgency) -> None:
        endpoint = path("rooms", room, "redact", event, f"redact{event}")
        await self.pacer.spend(urgency, lambda: self.server.put(endpoint, {}))
        self.pacer.count()

    async def _message(
        self, post: Post, private: bool, content: Json, nonce: str, note: Callable[[str], Awaitable[None]]
    ) -> None:
        """Runs in the pacer's turn, so that the audience is checked after any wait and not before it."""
        room = await (self.rooms.private_now(post.room, post.user) if private else self.rooms.current(post.room))
        if room is None:
            raise _Overheard
        kind = "m.room.message"
        if room.encrypted:
            kind, content = "m.room.encrypted", await self.device.encrypt(room.id, room.members, content)
        async with self.posts.writing:
            if (latest := await self.posts.get(post.event)) and latest.removed:
                raise Undeliverable("The message has been removed.")
            answer = await self.server.put(path("rooms", room.id, "send", kind, nonce), content)
            self.pacer.count()
            await note(answer["event_id"])

    async def _attach(self, post: Post, reply: Reply, drawing: Drawing, nonce: str, urgency: Urgency) -> None:
        files: list[tuple[str, Path | bytes]] = [("message.txt", drawing.overflow)] if drawing.overflow else []
        files += [(file.name, file) for file in reply.files]

        async def note(event: str) -> None:
            latest = await self.posts.get(post.event) or post
            await self.posts.put(latest.model_copy(update={"files": [*latest.files, event]}))

        for number, (name, source) in enumerate(files):
            try:
                content = await media.upload(self.server, name, source, self.upload_limit)
            except media.TooLarge as refusal:
                content = draw(Reply(f"{refusal} Ask whoever runs the bot to hand it to you another way.")).content
            except FileNotFoundError:
                content = draw(Reply(f"{name} is no longer there. Ask for it again.")).content
            content |= _in_thread(post.thread)
            send = partial(self._message, post, reply.private, content, f"{nonce}.{number}", note)
            await self.pacer.spend(urgency, send)

    def _seed(self, post: Post) -> None:
        """Put the reactions there to be tapped, when events are to spare."""

        async def react(key: str) -> None:
            latest = await self.posts.get(post.event)
            if latest is None or key in latest.seeded or all(key != each.reaction for each in latest.buttons):
                return
            relation = {"rel_type": "m.annotation", "event_id": post.event, "key": key}
            try:
                endpoint = path("rooms", post.room, "send", "m.reaction", secrets.token_urlsafe())
                await self.server.put(endpoint, {"m.relates_to": relation})
                self.pacer.count()
            except Rejected as error:
                if error.code != "M_DUPLICATE_ANNOTATION":
                    raise
            await self.posts.change(post, seeded=[*latest.seeded, key])

        for choice in post.buttons:
            if choice.reaction not in ("", PENCIL, *post.seeded):
                self.chores.start(partial(self.pacer.spend, Urgency.EXTRA, partial(react, choice.reaction)))

    async def _post_of(self, sent: Sent) -> Post:
        if post := await self.posts.settled(sent.message):
            return post
        if not sent.place.channel:
            raise Undeliverable("The message's room is not known.")
        return Post(room=sent.place.channel, event=sent.message, user=user_of(sent.place), thread=sent.place.thread)

    def _looks(self, drawing: Drawing) -> str:
        # Keyed, so that the note of a forgotten memory cannot confirm a guess at its words.
        shown = json.dumps(drawing.content).encode() + drawing.overflow
        return hmac.new(self.account.store_key.encode(), shown, "sha256").hexdigest()[:24]


def _in_thread(root: str | None) -> Json:
    if root is None:
        return {}
    relation = {"rel_type": "m.thread", "event_id": root, "is_falling_back": True, "m.in_reply_to": {"event_id": root}}
    return {"m.relates_to": relation}
