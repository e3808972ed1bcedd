"""Decides which events are meant for the bot, and passes those to the host."""

import asyncio
import time
from dataclasses import dataclass, field, replace
from functools import partial

from adapters.matrix import media
from adapters.matrix.corrections import Corrections
from adapters.matrix.events import Message, Reaction
from adapters.matrix.homeserver import Json
from adapters.matrix.inbox import Arrival
from adapters.matrix.pacer import Urgency
from adapters.matrix.posts import Post
from adapters.matrix.presses import Presses
from adapters.matrix.responder import Responder
from adapters.matrix.rooms import Room
from adapters.matrix.sender import NAME, Sender, peer_of
from adapters.matrix.settings import MatrixSettings
from adapters.matrix.timeline import Timeline
from skills.core.chat import Caller, Host, Place, Undeliverable, Upload
from skills.core.errors import Refusal, Unavailable
from skills.core.replies import Reply
from skills.share.links import request_in
from skills.text.strings import clean

SECONDS_FOR_A_LATE_KEY = 8.0
_UNREADABLE = (
    "I could not decrypt a message of yours. If it was for me, send it again. "
    "If that fails too, type /discardsession first."
)
_NOT_ENCRYPTED = "This room is encrypted and that message was not, so I did not act on it. Send it again."
_TAKEN_BACK = "You corrected that, so I took back what I did for its first version."


@dataclass
class Listener:
    host: Host
    settings: MatrixSettings
    drop_rooms: set[str]
    sender: Sender
    answers: Responder
    presses: Presses
    timeline: Timeline
    corrections: Corrections
    _given_up: dict[str, float] = field(default_factory=dict)  # When each missing key was last asked about.

    async def concerns_us(self, room_id: str, event: Json) -> bool:
        """Talk between people is dropped here, before anything is noted about it."""
        opened = self.timeline.opened(room_id, event)
        if opened is None:
            return self.settings.admits(event["sender"])
        match await self.timeline.read(room_id, opened):
            case Reaction(target=target):
                return await self.sender.posts.settled(target) is not None
            case Message() as message:
                return await self._is_for_us(room_id, message)
        return False

    async def _is_for_us(self, room: str, message: Message) -> bool:
        return (
            message.command is not None
            or message.mentions_us
            or self._is_dropped(room, message)
            or self.sender.rooms.is_pair(await self.sender.rooms.known(room), message.sender)
            or await self._answered_post(message) is not None
        )

    async def handle(self, arrival: Arrival, event: Json | None) -> None:
        if event is None:
            await self.sender.rooms.answer_invitation(arrival.room, self.settings.admits(arrival.sender))
            return
        if not event.get("content"):
            return  # Its sender took it back.
        room = await self.sender.rooms.current(arrival.room)
        caller = self._caller(room, arrival)
        opened = self.timeline.opened(room.id, event) or await self._wait_for_key(room, caller, event)
        match await self.timeline.read(room.id, opened) if opened else None:
            case Reaction(target=target, key=key):
                post = await self.sender.posts.settled(target)
                if post and post.room == room.id:
                    await self.presses.reacted(_in_thread(caller, post.thread), post, key)
            case Message() as message:
                caller = replace(_in_thread(caller, message.thread), message=message.original)
                if room.encrypted and event["type"] != "m.room.encrypted":
                    # The homeserver could have written it in the sender's name.
                    self.answers.give(caller, Reply(_NOT_ENCRYPTED, private=False, refused=True))
                elif not message.first or await self._corrected(room, caller, message, message.first):
                    self.corrections.hearing(message)
                    if reply := await self._heard(room, caller, message):
                        self.corrections.answered(message, reply)
                        self.answers.give(caller, reply)

    async def _corrected(self, room: Room, caller: Caller, message: Message, first: Message) -> bool:
        """Make way for an edit, and say whether it is to be heard."""
        # An edit beside a file that is no export deserves no more comment than the file.
        if not self.corrections.is_news(message) or (message.attachment and not self._is_addressed(room, message)):
            return False
        try:
            if await self.corrections.take_back(caller, message, await self._is_for_us(room.id, first)):
                self.answers.give(caller, Reply(_TAKEN_BACK, private=False))
        except Refusal as refusal:
            if self._is_addressed(room, message):
                self.answers.give(caller, Reply(str(refusal), private=False, refused=True))
            return False
        return True

    async def _heard(self, room: Room, caller: Caller, message: Message) -> Reply | None:
        if caller.place.audience == "direct":
            await self.sender.rooms.prefer(message.sender, room.id)
        addressed = self._is_addressed(room, message)
        uploads = self._uploads(room.id, message, offered=addressed)
        if message.command is not None:
            try:
                uploads = uploads or await self._replied_file(room, message)
            except Refusal as refusal:
                return Reply(str(refusal), private=False, refused=True)
            return await self.host.typed(caller, message.command, uploads)
        if not uploads and await self._pressed(room, caller, message):
            return None
        if not message.text and not uploads:
            return await self.host.typed(caller, "help") if message.mentions_us else None
        if addressed or self._is_dropped(room.id, message):
            return await self.host.said(caller, message.text, uploads)
        return None

    async def _pressed(self, room: Room, caller: Caller, message: Message) -> bool:
        post = await self._answered_post(message)
        if post and post.room == room.id:
            if await self.presses.replied(caller, post, message):
                return True
            if post.items or post.offered:
                return False  # The numbers of an older list must never be read against a newer one.
        alone = self.sender.rooms.is_pair(room, message.sender)
        return alone and await self.presses.said(caller, room.id, message.text)

    async def _answered_post(self, message: Message) -> Post | None:
        """In a thread, that is the form just above, or else the last message there with buttons for this person."""
        posts = self.sender.posts
        if message.replies_to or not message.thread:
            return await posts.settled(message.replies_to)
        if (above := await posts.settled(message.follows)) and above.is_form and above.user == message.sender:
            return above
        return await posts.latest("thread", message.thread, message.sender) or await posts.settled(message.thread)

    def _is_addressed(self, room: Room, message: Message) -> bool:
        return message.command is not None or message.mentions_us or self.sender.rooms.is_pair(room, message.sender)

    def _is_dropped(self, room: str, message: Message) -> bool:
        if room not in self.drop_rooms:
            return False
        if message.attachment:
            return message.attachment.is_document
        return self.settings.admits(message.sender) and request_in(message.text) is not None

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

    async def _wait_for_key(self, room: Room, caller: Caller, event: Json) -> Json | None:
        """A key from another server can arrive after its message. One wait and one note cover a run of messages."""
        key = f"{event['sender']} {room.id} {event['content'].get('session_id')}"
        self._given_up = {old: when for old, when in self._given_up.items() if time.monotonic() - when < 30}
        if key in self._given_up:
            return None
        deadline = time.monotonic() + SECONDS_FOR_A_LATE_KEY
        while time.monotonic() < deadline:
            await asyncio.sleep(0.25)
            if opened := self.timeline.opened(room.id, event):
                return opened if await self.concerns_us(room.id, opened) else None
        await self.sender.device.start_afresh_with(event["sender"])
        self._given_up[key] = time.monotonic()
        if room.id in self.drop_rooms or self.sender.rooms.is_pair(room, event["sender"]):
            self.answers.give(caller, Reply(_UNREADABLE, private=False, refused=True))
        return None

    async def _replied_file(self, room: Room, command: Message) -> list[Upload]:
        message = await self.timeline.fetch(room.id, command.replies_to) if command.replies_to else None
        if message is None or message.attachment is None:
            return []
        if message.sender not in (command.sender, self.sender.account.user):
            raise Refusal("That file is someone else's. Reply to a file that you sent yourself.")
        return self._uploads(room.id, message, offered=True)

    def _uploads(self, room: str, message: Message, *, offered: bool) -> list[Upload]:
        async def remove() -> bool:
            try:
                for event in {message.id, message.original}:  # An edit of its caption holds the file too.
                    await self.sender.redact(room, event, Urgency.ANSWER)
            except (Undeliverable, Unavailable):
                return False
            return True

        if not (file := message.attachment):
            return []
        return [
            Upload(file.name, file.size, partial(media.download, self.sender.server, file.content), remove, offered)
        ]


def _in_thread(caller: Caller, thread: str | None) -> Caller:
    return replace(caller, place=replace(caller.place, thread=thread))
