"""People on Matrix. They use matrix-nio, and none of the adapter's code."""

import asyncio
import io
import secrets
from dataclasses import dataclass, field

import nio
from nio.crypto.attachments import decrypt_attachment
from nio.store import SqliteMemoryStore

from tests.support.waiting import until

PASSWORD = "correct horse"
ENCRYPTION = {"type": "m.room.encryption", "state_key": "", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}


def ok(response):
    assert not isinstance(response, nio.ErrorResponse), response
    return response


@dataclass
class Seen:
    """Someone else's message as an app would show it."""

    room: str
    id: str
    sender: str
    encrypted: bool
    versions: list
    reactions: list = field(default_factory=list)
    redacted: bool = False

    @property
    def content(self):
        return self.versions[-1]

    @property
    def text(self):
        return self.content["body"]

    @property
    def thread(self):
        return self.versions[0].get("m.relates_to", {}).get("event_id")


class Screen:
    """Looks through `seen`."""

    def showing(self, words, room=None):
        return [seen for seen in self.seen if words in seen.text and room in (None, seen.room) and not seen.redacted]

    async def sees(self, words, room=None, seconds=90):
        try:
            return (await until(lambda: self.showing(words, room), seconds))[-1]
        except AssertionError:
            raise AssertionError(f"Waited for {words!r}, and saw {[seen.text for seen in self.seen]}") from None


class _Client(nio.AsyncClient):
    """Syncing and sending both ask for keys. Whichever found nothing left to ask would raise, and end the syncing."""

    def __init__(self, address):
        super().__init__(address, config=nio.AsyncClientConfig(store=SqliteMemoryStore, max_timeouts=2))
        self._asking = asyncio.Lock()

    async def keys_query(self):
        async with self._asking:
            return await super().keys_query() if self.should_query_keys else None


class Person(Screen):
    def __init__(self, address):
        self.client = _Client(address)
        self.seen = []
        self.events = []
        self._listening = None

    async def register(self, name):
        self.id = ok(await self.client.register(f"{name}-{secrets.token_hex(4)}", PASSWORD)).user_id
        self.peer = f"matrix:{self.id}"
        return self

    async def listen(self):
        ok(await self.client.keys_upload())
        self.client.add_event_callback(self._note, (nio.Event, nio.BadEvent))
        everything = {"room": {"timeline": {"limit": 500}}}
        self._listening = asyncio.create_task(self.client.sync_forever(30_000, everything))
        return self

    async def close(self):
        if self._listening:
            self._listening.cancel()
            await asyncio.wait([self._listening])
        await self.client.close()

    def _note(self, room, event):
        if event.sender == self.id or any(event.event_id == known["event_id"] for known in self.events):
            return
        self.events.append({**event.source, "room_id": room.room_id})
        content = event.source["content"]
        relation = content.get("m.relates_to", {})
        about = getattr(event, "redacts", None) or relation.get("event_id")
        target = next((seen for seen in self.seen if seen.id == about), None)
        if target and isinstance(event, nio.RedactionEvent):
            target.redacted = True
        elif target and isinstance(event, nio.ReactionEvent):
            target.reactions.append(event.key)
        elif target and "m.new_content" in content:
            target.versions.append(content["m.new_content"])
        elif "body" in content:
            self.seen.append(Seen(room.room_id, event.event_id, event.sender, event.decrypted, [content]))

    async def create_room(self, *guests, encrypted=False, state=(), **options):
        state = [*state, ENCRYPTION] if encrypted else list(state)
        room = ok(await self.client.room_create(invite=guests, initial_state=state, **options)).room_id
        await until(lambda: (known := self.client.rooms.get(room)) and set(guests) <= set(known.users))
        return room

    async def join(self, room):
        ok(await self.client.join(room))
        await until(lambda: room in self.client.rooms)

    async def accept_invitation(self):
        room = next(iter(await until(lambda: self.client.invited_rooms)))
        await self.join(room)
        return room

    async def sees_join(self, room, user):
        await until(lambda: (member := self.client.rooms[room].users.get(user)) and not member.invited)

    async def send(self, room, content, kind="m.room.message"):
        if self.client.rooms[room].encrypted:
            self.client.olm.update_tracked_users(self.client.rooms[room])
            await self.client.keys_query()
        return ok(await self.client.room_send(room, kind, content, ignore_unverified_devices=True)).event_id

    async def say(self, room, text, reply_to=None):
        relation = {"m.relates_to": {"m.in_reply_to": {"event_id": reply_to}}} if reply_to else {}
        return await self.send(room, {"msgtype": "m.text", "body": text, **relation})

    async def reply(self, message, text):
        return await self.say(message.room, text, message.id)

    async def react(self, message, key):
        relation = {"rel_type": "m.annotation", "event_id": message.id, "key": key}
        return await self.send(message.room, {"m.relates_to": relation}, "m.reaction")

    async def upload(self, room, name, data, caption=None):
        """The content of a message that offers the file."""
        encrypt = self.client.rooms[room].encrypted
        response, key = await self.client.upload(
            io.BytesIO(data), "application/json", name, encrypt=encrypt, filesize=len(data)
        )
        where = {"file": {**key, "url": ok(response).content_uri}} if encrypt else {"url": ok(response).content_uri}
        return {"msgtype": "m.file", "body": caption or name, "filename": name, "info": {"size": len(data)}, **where}

    async def drop(self, room, name, data, caption=None):
        return await self.send(room, await self.upload(room, name, data, caption))

    async def fetch(self, message):
        file = message.content["file"]
        sealed = ok(await self.client.download(file["url"])).body
        return decrypt_attachment(sealed, file["key"]["k"], file["hashes"]["sha256"], file["iv"])
