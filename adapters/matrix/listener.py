"""Decides which events are meant for the bot, and passes those to the host."""

import asyncio
import time
from dataclasses import dataclass, field, replace
from functools import partial

from adapters.matrix import events, media
from adapters.matrix.events import Attachment, Message, Reaction
from adapters.matrix.homeserver import Json, Rejected, path
from adapters.matrix.inbox import Arrival
from adapters.matrix.pacer import Urgency
from adapters.matrix.presses import Presses
from adapters.matrix.responder import Responder
from adapters.matrix.rooms import Room
from adapters.matrix.sender import NAME, Sender, peer_of
from adapters.matrix.settings import MatrixSettings
from skills.core.chat import Caller, Host, Place, Undeliverable, Upload
from skills.core.errors import Refusal, Unavailable
from skills.core.replies import Reply
from skills.text.strings import clean

SECONDS_FOR_A_LATE_KEY = 8.0
_UNREADABLE = (
    "I could not decrypt a message of yours. If it was for me, send it again. "
    "If that fails too, type /discardsession first."
)
_NOT_ENCRYPTED = "This room is encrypted and that message was not, so I did not act on it. Send it again."


@dataclass
class Listener:
    host: Host
    settings: MatrixSettings
    drop_rooms: set[str]
    sender: Sender
    answers: Responder
    presses: Presses
    _given_up: dict[str, float] = field(default_factory=dict)  # When each missing key was last asked about.

    async def concerns_us(self, room_id: str, event: Json) -> bool:
        """Talk between people is dropped here, before anything is noted about it."""
        opened = self._opened(room_id, event)
        if opened is None:
            return self.settings.admits(event["sender"])
        match events.read(opened):
            case Reaction(target=target):
                return await self.sender.posts.settled(target) is not None
            case Message() as message:
                return (
                    message.command is not None
                    or self._is_dropped(room_id, message)
                    or self.sender.rooms.is_pair(await self.sender.rooms.known(room_id), event["sender"])
                    or await self.sender.posts.settled(message.replies_to or message.thread) is not None
                )
        return False

    async def handle(self, arrival: Arrival, event: Json | None) -> None:
        if event is None:
            await self.sender.rooms.answer_invitation(arrival.room, self.settings.admits(arrival.sender))
            return
        if not event.get("content"):
            return  # Its sender took it back.
        room = await self.sender.rooms.current(arrival.room)
        caller = self._caller(room, arrival)
        opened = self._opened(room.id, event) or await self._wait_for_key(room, caller, event)
        match events.read(opened) if opened else None:
            case Reaction(target=target, key=key):
                post = await self.sender.posts.settled(target)
                if post and post.room == room.id:
                    await self.presses.reacted(_in_thread(caller, post.thread), post, key)
            case Message() as message:
                caller = _in_thread(caller, message.thread)
                if not room.encrypted or event["type"] == "m.room.encrypted":
                    await self._heard(room, arrival, caller, message)
                else:
                    # The homeserver could have written it in the sender's name.
                    self.answers.give(caller, Reply(_NOT_ENCRYPTED, private=False, refused=True))

    async def _heard(self, room: Room, arrival: Arrival, caller: Caller, message: Message) -> None:
        alone = self.sender.rooms.is_pair(room, arrival.sender)
        if caller.place.audience == "direct":
            await self.sender.rooms.prefer(arrival.sender, room.id)
        uploads = [self._upload(room.id, str(arrival.event), message.attachment)] if message.attachment else []
        reply: Reply | None = None
        if message.command is not None:
            try:
                uploads = uploads or await self._replied_file(room, arrival.sender, message.replies_to)
            except Refusal as refusal:
                reply = Reply(str(refusal), private=False, refused=True)
            else:
                reply = await self.host.typed(caller, message.command, uploads)
        elif not uploads and await self._pressed(room, caller, message, alone):
            return
        elif (alone and (message.text or uploads)) or self._is_dropped(room.id, message):
            reply = await self.host.said(caller, message.text, uploads)
        if reply:
            self.answers.give(caller, reply)

    async def _pressed(self, room: Room, caller: Caller, message: Message, alone: bool) -> bool:
        posts = self.sender.posts
        post = await posts.settled(message.replies_to or message.thread)
        if post and post.room == room.id:
            if await self.presses.replied(caller, post, message.text):
                return True
            if post.items or post.offered:
                return False  # The numbers of an older list must never be read against a newer one.
        return alone and await self.presses.said(caller, room.id, message.text)

    def _is_dropped(self, room: str, message: Message) -> bool:
        return room in self.drop_rooms and message.attachment is not None and message.attachment.is_document

    def _caller(self, room: Room, arrival: Arrival) -> Caller:
        user = arrival.sender
        private = self.sender.rooms.is_private(room, user)
        return Caller(
            Place(NAME, peer_of(user), room.id, audience="direct" if private else "shared"),
            name=clean(room.members.get(user, "")) or user[1:].partition(":")[0],
            admitted=self.settings.admits(user),
            upload_limit=self.sender.upload_limit,
            message=arrival.event,
        )

    def _opened(self, room: str, event: Json) -> Json | None:
        return self.sender.device.decrypt(room, event) if event["type"] == "m.room.encrypted" else event

    async def _wait_for_key(self, room: Room, caller: Caller, event: Json) -> Json | None:
        """A key from another server can arrive after its message. One wait and one note cover a run of messages."""
        key = f"{event['sender']} {room.id} {event['content'].get('session_id')}"
        self._given_up = {old: when for old, when in self._given_up.items() if time.monotonic() - when < 30}
        if key in self._given_up:
            return None
        deadline = time.monotonic() + SECONDS_FOR_A_LATE_KEY
        while time.monotonic() < deadline:
            await asyncio.sleep(0.25)
            if opened := self._opened(room.id, event):
                return opened if await self.concerns_us(room.id, opened) else None
        self._given_up[key] = time.monotonic()
        if room.id in self.drop_rooms or self.sender.rooms.is_pair(room, event["sender"]):
            self.answers.give(caller, Reply(_UNREADABLE, private=False, refused=True))
        return None

    async def _replied_file(self, room: Room, user: str, target: str | None) -> list[Upload]:
        if target is None:
            return []
        try:
            event = await self.sender.server.get(path("rooms", room.id, "event", target))
        except Rejected:
            return []
        opened = self._opened(room.id, event)
        message = events.read(opened) if opened else None
        if not isinstance(message, Message) or message.attachment is None:
            return []
        if event["sender"] not in (user, self.sender.account.user):
            raise Refusal("That file is someone else's. Reply to a file that you sent yourself.")
        return [self._upload(room.id, target, message.attachment)]

    def _upload(self, room: str, event: str, attachment: Attachment) -> Upload:
        async def remove() -> bool:
            try:
                await self.sender.redact(room, event, Urgency.ANSWER)
            except (Undeliverable, Unavailable):
                return False
            return True

        save = partial(media.download, self.sender.server, attachment.content)
        return Upload(attachment.name, attachment.size, save, remove)


def _in_thread(caller: Caller, thread: str | None) -> Caller:
    return replace(caller, place=replace(caller.place, thread=thread))
