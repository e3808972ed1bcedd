"""Follows the homeserver and hands over each event once, however long the bot was away.

The sync token is stored in one note with the ids of the events that it passed and that are not handled yet. So the
token can move on while one person's download is slow, and a crash repeats only the events that were in hand.
"""

import asyncio
import json
import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

from pydantic import BaseModel

from adapters.matrix.chores import Chores, logging_errors, with_retries
from adapters.matrix.device import Device
from adapters.matrix.homeserver import Homeserver, Json, LoggedOut, Rejected, path
from adapters.matrix.rooms import Rooms
from skills.core.chat import Notebook, Undeliverable
from skills.core.errors import Refusal, Unavailable

log = logging.getLogger(__name__)

_NOTHING = {"not_types": ["*"]}
_FILTER = json.dumps(
    {
        "presence": _NOTHING,
        "account_data": _NOTHING,
        "room": {"timeline": {"limit": 30}, "ephemeral": _NOTHING, "account_data": _NOTHING},
    }
)
_KINDS = ("m.room.message", "m.room.encrypted", "m.reaction")
_REMEMBERED = 200
# An event that fails while this many syncs succeed is at fault itself, and must not block its sender for good.
_SYNCS_BEFORE_GIVING_UP = 10


class Arrival(BaseModel, frozen=True):
    room: str
    sender: str
    event: str | None  # None is an invitation.


class _Position(BaseModel):
    user: str
    token: str = ""
    rooms: set[str] = set()
    waiting: list[Arrival] = []
    seen: list[str] = []


@dataclass
class Inbox:
    server: Homeserver
    me: str
    device: Device
    rooms: Rooms
    notebook: Notebook
    chores: Chores
    concerns_us: Callable[[str, Json], Awaitable[bool]]
    handle: Callable[[Arrival, Json | None], Awaitable[None]]
    _position: _Position = field(init=False)
    _syncs: int = 0
    _saving: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def open(self) -> None:
        """Catch up with what happened while the bot was away."""
        note = await self.notebook.get("inbox")
        self._position = _Position.model_validate(note) if note and note["user"] == self.me else _Position(user=self.me)
        if not self._position.token:
            self._position.rooms = set((await self.server.get(path("joined_rooms")))["joined_rooms"])
        left_over = list(self._position.waiting)
        try:
            arrivals = await self._sync(wait=0)
        except Rejected:
            log.warning("Matrix: the homeserver does not know where the bot left off. Starting from now.")
            self._position.token = ""
            arrivals = await self._sync(wait=0)
        self._start({**dict.fromkeys(left_over), **arrivals})

    async def follow(self) -> None:
        """Runs until cancelled, or until the bot is logged out."""

        async def step() -> bool:
            try:
                self._start(await self._sync(wait=30))
                await self.device.upkeep()
            except LoggedOut:
                return False
            except Rejected as error:
                raise Refusal(f"{error} Check the bot's Matrix account, then start the bot again.") from None
            return True

        while await with_retries(step):
            pass

    async def _sync(self, wait: int) -> dict[Arrival, Json | None]:
        position = self._position
        since = {"since": position.token} if position.token else {}
        sync = await self.server.get(path("sync"), timeout=str(wait * 1000), filter=_FILTER, **since)
        self._syncs += 1
        await self.device.absorb(sync)
        self.rooms.absorb(sync)
        joined, invited, left = (sync.get("rooms", {}).get(kind, {}) for kind in ("join", "invite", "leave"))
        arrivals: dict[Arrival, Json | None] = {}
        for room, news in invited.items():
            for event in news.get("invite_state", {}).get("events", ()):
                if self._my_membership(event) == "invite":
                    arrivals[Arrival(room=room, sender=event["sender"], event=None)] = None
        for room, news in joined.items():
            try:
                for event in await self._new_events(room, news.get("timeline", {})):
                    if event["event_id"] not in position.seen and await self.concerns_us(room, event):
                        arrivals[Arrival(room=room, sender=event["sender"], event=event["event_id"])] = event
            except Rejected as error:
                log.warning("Matrix: cannot read %s. %s", room, error)
        arrivals = {arrival: event for arrival, event in arrivals.items() if arrival not in position.waiting}
        if arrivals or position.token != sync["next_batch"]:
            position.token = sync["next_batch"]
            position.rooms = (position.rooms - {*left, *invited}) | set(joined)
            position.waiting += arrivals
            position.seen = [*position.seen, *(each.event for each in arrivals if each.event)][-_REMEMBERED:]
            await self._save()
        return arrivals

    async def _new_events(self, room: str, timeline: Json) -> list[Json]:
        """Oldest first. A sync holds only the last few, and for a new room also what was said before the invitation."""
        is_new = room not in self._position.rooms
        if not is_new and not self._position.token:
            return []  # With no record of what was handled, old commands must not run again.
        until = {} if is_new else {"to": self._position.token}
        found: list[Json] = []
        page = list(reversed(timeline.get("events", ())))
        earlier = timeline.get("prev_batch") if timeline.get("limited") or is_new else None
        while True:
            for event in page:
                if is_new and self._let_us_in(event):
                    return found[::-1]
                if event.get("type") in _KINDS and event["sender"] != self.me and event.get("content"):
                    found.append(event)
            if not earlier:
                return found[::-1]
            answer = await self.server.get(
                path("rooms", room, "messages"), dir="b", limit="200", **{"from": earlier}, **until
            )
            page, earlier = answer["chunk"], answer.get("end") if answer.get("end") != earlier else None

    def _my_membership(self, event: Json) -> str | None:
        is_mine = event.get("type") == "m.room.member" and event.get("state_key") == self.me
        return event.get("content", {}).get("membership") if is_mine else None

    def _let_us_in(self, event: Json) -> bool:
        before = event.get("unsigned", {}).get("prev_content", {}).get("membership")
        now = self._my_membership(event)
        return now == "invite" or (now == "join" and before not in ("invite", "join"))

    def _start(self, arrivals: dict[Arrival, Json | None]) -> None:
        for arrival, event in arrivals.items():
            self.chores.start(partial(self._deliver, arrival, event), lane=f"from {arrival.sender}")

    async def _deliver(self, arrival: Arrival, event: Json | None) -> None:
        failed_during: set[int] = set()

        async def attempt() -> None:
            try:
                whole = event
                if whole is None and arrival.event:
                    whole = await self.server.get(path("rooms", arrival.room, "event", arrival.event))
                await self.handle(arrival, whole)
            except Unavailable as error:
                failed_during.add(self._syncs)
                if len(failed_during) > _SYNCS_BEFORE_GIVING_UP:
                    raise Undeliverable(f"Gave up on an event in {arrival.room}. {error}") from None
                raise

        await logging_errors(lambda: with_retries(attempt))
        self._position.waiting.remove(arrival)
        saving = asyncio.ensure_future(self._save())
        try:
            await asyncio.shield(saving)
        finally:
            # A stop at this moment would otherwise run the command again at the next start.
            await saving

    async def _save(self) -> None:
        async with self._saving:
            await self.notebook.put("inbox", self._position.model_dump(mode="json"))
