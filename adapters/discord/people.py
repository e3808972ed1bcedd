"""Who is calling, from where, and whether the operator lets them join."""

import time
from typing import Any

import discord

from adapters.discord.failures import sorted_failures
from adapters.discord.settings import DiscordSettings
from skills.core.chat import Caller, Place, Sent
from skills.core.errors import Unavailable
from skills.core.replies import Reply
from skills.text.strings import clean

NAME = "discord"
TRY_AGAIN = Reply("Discord did not tell me whether you may use this bot. Try again in a minute.", refused=True)
_TRUSTED_SECONDS = 300
_MOST_REMEMBERED = 1000


def account(peer: str) -> int:
    return int(peer.removeprefix(f"{NAME}:"))


def sent_to(user: discord.abc.User, message: discord.Message) -> Sent:
    """Enough to delete it by. To Discord a thread is a channel like any other."""
    return Sent(Place(NAME, f"{NAME}:{user.id}", str(message.channel.id)), str(message.id))


def direct(place: Place) -> Place:
    return Place(NAME, place.peer)


async def is_thread_of_two(client: discord.Client, thread: int, user: int) -> bool:
    """Whether a private thread holds only this person and the bot. Discord lists the members only with another intent.

    It asks every time: a moderator can add people at any moment, and discord.py never updates the count that it keeps.
    """
    try:
        await client.http.get_thread_member(thread, user)
        channel = await client.fetch_channel(thread)
    except (discord.NotFound, discord.Forbidden):
        return False
    return isinstance(channel, discord.Thread) and channel.is_private() and channel.member_count <= 2


class People:
    def __init__(self, client: discord.Client, settings: DiscordSettings) -> None:
        self._client = client
        self._settings = settings
        self._seen: dict[int, float] = {}  # When an account was last known to be in a listed server.

    async def caller(
        self, user: discord.abc.User, server: int | None, channel: Any, limit: int, message: discord.Message | None
    ) -> Caller:
        peer = f"{NAME}:{user.id}"
        if server is None:
            place = Place(NAME, peer, str(channel.id))
        elif isinstance(channel, discord.Thread):
            place = Place(NAME, peer, str(channel.parent_id), str(channel.id), "shared")
        else:
            place = Place(NAME, peer, str(channel.id), None, "shared")
        admitted = user.id in self._settings.users or await self._is_member(user.id, server)
        return Caller(place, clean(user.name), admitted, limit, str(message.id) if message else None)

    async def _is_member(self, user: int, server: int | None) -> bool:
        if server not in self._settings.servers:
            if user in self._seen and time.monotonic() - self._seen[user] < _TRUSTED_SECONDS:
                return True
            try:
                found = await self._look_up(user)
            except Unavailable:
                if user in self._seen:
                    return True
                raise
            if not found:
                self._seen.pop(user, None)
                return False
        if len(self._seen) >= _MOST_REMEMBERED:
            self._seen.clear()
        self._seen[user] = time.monotonic()
        return True

    async def _look_up(self, user: int) -> bool:
        for server in self._settings.servers:
            with sorted_failures():
                try:
                    await self._client.http.get_member(server, user)
                except (discord.NotFound, discord.Forbidden):
                    continue
                return True
        return False
