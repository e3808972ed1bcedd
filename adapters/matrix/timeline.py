"""Opens people's events, and fetches the earlier ones that they refer to."""

from dataclasses import dataclass, replace

from adapters.matrix import events
from adapters.matrix.device import Device
from adapters.matrix.events import Message, Reaction
from adapters.matrix.homeserver import Homeserver, Json, Rejected, path


@dataclass
class Timeline:
    server: Homeserver
    device: Device
    me: str

    def opened(self, room: str, event: Json) -> Json | None:
        """The event in the clear, or None while its key is missing."""
        return self.device.decrypt(room, event) if event["type"] == "m.room.encrypted" else event

    async def read(self, room: str, opened: Json) -> Message | Reaction | None:
        """An edit is read as its message now stands, in the same thread and as a reply to the same message."""
        message = events.read(opened, self.me)
        if not isinstance(message, Message) or not message.corrects:
            return message
        first = await self.fetch(room, message.corrects)
        if first is None or first.corrects or first.sender != message.sender:
            return None
        return replace(message, replies_to=first.replies_to, thread=first.thread, follows=first.follows, first=first)

    async def fetch(self, room: str, event_id: str) -> Message | None:
        try:
            event = await self.server.get(path("rooms", room, "event", event_id))
        except Rejected:
            return None
        opened = self.opened(room, event) if event.get("content") else None
        message = events.read(opened, self.me) if opened else None
        return message if isinstance(message, Message) else None
