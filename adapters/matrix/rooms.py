"""Who can read a room, and each person's private room."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from adapters.matrix.homeserver import Homeserver, Json, Rejected, path
from adapters.matrix.pacer import Pacer, Urgency
from skills.core.chat import Notebook

log = logging.getLogger(__name__)


@dataclass
class Room:
    id: str
    members: dict[str, str] = field(default_factory=dict)  # Joined and invited accounts, with their display names.
    invited_by_mail: set[str] = field(default_factory=set)
    encrypted: bool = False
    open_door: bool = False
    open_history: bool = False

    def apply(self, events: Iterable[Json]) -> "Room":
        for event in events:
            key, content = event.get("state_key"), event.get("content") or {}
            match event.get("type"), key:
                case "m.room.member", str() if content.get("membership") in ("join", "invite"):
                    self.members[key] = str(content.get("displayname") or "")
                case "m.room.member", str():
                    self.members.pop(key, None)
                case "m.room.third_party_invite", str():
                    (self.invited_by_mail.add if content else self.invited_by_mail.discard)(key)
                case "m.room.encryption", "":
                    self.encrypted = True
                case "m.room.join_rules", "":
                    self.open_door = content.get("join_rule") not in ("invite", "knock")
                case "m.room.history_visibility", "":
                    self.open_history = content.get("history_visibility") == "world_readable"
        return self


class Rooms:
    def __init__(self, server: Homeserver, me: str, notebook: Notebook, pacer: Pacer) -> None:
        self._server = server
        self._me = me
        self._notebook = notebook
        self._pacer = pacer
        self._known: dict[str, Room] = {}
        self._choosing: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    def absorb(self, sync: Json) -> None:
        rooms = sync.get("rooms", {})
        for room, news in rooms.get("join", {}).items():
            # A room is loaded whole when first needed and only then kept up, so that no list is ever half filled.
            if room in self._known:
                for part in ("state", "timeline"):
                    self._known[room].apply(news.get(part, {}).get("events", ()))
        for room in rooms.get("leave", {}):
            self._known.pop(room, None)

    async def known(self, room: str) -> Room:
        """The room as of the last sync. Not good enough to decide that it is private."""
        if room not in self._known:
            self._known[room] = await self.current(room)
        return self._known[room]

    async def current(self, room: str) -> Room:
        return Room(room).apply(await self._server.get(path("rooms", room, "state")))

    def is_pair(self, room: Room, user: str) -> bool:
        return room.members.keys() == {self._me, user}

    def is_private(self, room: Room, user: str) -> bool:
        return self.is_pair(room, user) and not (room.open_door or room.open_history or room.invited_by_mail)

    async def private_now(self, room: str, user: str) -> Room | None:
        """The room, if the homeserver says at this moment that only `user` and the bot can read it."""
        try:
            state = await self.current(room)
        except Rejected:
            return None
        return state if self.is_private(state, user) else None

    async def prefer(self, user: str, room: str) -> None:
        """Cards follow a person to the private room in which they last spoke."""
        if await self._notebook.get(f"direct:{user}") != room:
            await self._notebook.put(f"direct:{user}", room)

    async def direct(self, user: str, urgency: Urgency) -> str:
        async with self._choosing[user]:
            room: str | None = await self._notebook.get(f"direct:{user}")
            if room is None or not await self.private_now(room, user):
                room = await self._pacer.spend(urgency, lambda: self._create(user))
                await self.prefer(user, room)
            return room

    async def _create(self, user: str) -> str:
        state = {
            "m.room.encryption": {"algorithm": "m.megolm.v1.aes-sha2"},
            "m.room.history_visibility": {"history_visibility": "invited"},
            "m.room.guest_access": {"guest_access": "forbidden"},
        }
        request = {
            "name": "Hearthkeep",
            "topic": "Your memories. Only you and the bot are here.",
            "preset": "private_chat",
            "is_direct": True,
            "invite": [user],
            "power_level_content_override": {"invite": 100},
            "initial_state": [{"type": kind, "state_key": "", "content": content} for kind, content in state.items()],
        }
        room = str((await self._server.post(path("createRoom"), request))["room_id"])
        self._pacer.count()
        log.info("Made the private room %s", room)
        return room

    async def answer_invitation(self, room: str, accept: bool) -> None:
        async def decline() -> None:
            # While this waited for its turn, a member may have invited the bot to the same room.
            if room not in (await self._server.get(path("joined_rooms")))["joined_rooms"]:
                reason = "This account may not use the bot. Ask whoever runs it to let you join."
                await self._server.post(path("rooms", room, "leave"), {"reason": reason})

        if accept:
            # Not through the pacer: joining a room on another server can take a minute.
            await self._server.post(path("rooms", room, "join"), {})
        else:
            await self._pacer.spend(Urgency.EXTRA, decline)


async def resolve(server: Homeserver, name: str) -> str | None:
    """The id of a room given by id or alias."""
    if not name.startswith("#"):
        return name
    try:
        return str((await server.get(path("directory", "room", name)))["room_id"])
    except Rejected:
        return None
