"""Who is talking to Hermes, by our alias table, and whether they are alone with it."""

import logging
import time
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, Field

from skills.agents import prompt_block
from skills.agents.hermes import links
from skills.core.app import App
from skills.core.errors import Refusal
from skills.text.strings import checksum, clean, squeeze
from store.agents import Link
from store.database import Transaction
from store.records import DAY

log = logging.getLogger(__name__)
PLUGINS = "hermes:plugins"  # The installation's note: each plugin's home, by the digest of its token.
STRANGERS = "hermes:strangers"  # When each unmapped account last spoke.
MOST_STRANGERS = 50
TERMINALS = ("cli", "tui", "desktop")
LONGEST = 300


class Speaker(BaseModel):
    platform: str = Field("", max_length=LONGEST)
    user_id: str = Field("", max_length=LONGEST)
    chat_type: str = Field("", max_length=LONGEST)
    thread_id: str = Field("", max_length=LONGEST)
    unattended: bool = False

    @classmethod
    def of_session(cls, session: Mapping[str, Any]) -> "Speaker":
        named = {"platform": "source", "user_id": "user_id", "chat_type": "chat_type", "thread_id": "thread_id"}
        return cls.model_validate({ours: str(session[theirs] or "")[:LONGEST] for ours, theirs in named.items()})

    @property
    def at_terminal(self) -> bool:
        return self.platform in TERMINALS and not (self.user_id or self.unattended)

    @property
    def peer(self) -> str | None:
        """Their account, if nobody else can read the answer. A thread inside a direct chat is as private as it is."""
        alone = self.chat_type == "dm" and self.user_id and not self.unattended
        return f"{self.platform}:{self.user_id}" if alone and self.platform not in ("", "cron", *TERMINALS) else None


class Request(Speaker):
    query: str = Field(max_length=4000)
    tokens: int = Field(ge=prompt_block.FEWEST_TOKENS, le=20_000)
    core: bool = False  # The conversation does not have the portrait's core yet.


async def plugins(tx: Transaction) -> dict[str, str]:
    return await tx.notes.get(PLUGINS) or {}


async def strangers(tx: Transaction) -> dict[str, float]:
    """The unknown speakers that were seen, and when, without those who have been given a profile since."""
    seen: dict[str, float] = await tx.notes.get(STRANGERS) or {}
    return {peer: at for peer, at in seen.items() if not await tx.profiles.of_peer(peer)}


async def _report(app: App, peer: str) -> None:
    async with app.db.read() as tx:
        if time.time() - (await strangers(tx)).get(peer, 0) < DAY:
            return
    log.warning("Hermes spoke with %s, who is no profile's alias, so it was told nothing. See `hermes status`.", peer)
    async with app.db.write() as tx:
        seen = await strangers(tx) | {peer: time.time()}
        await tx.notes.put(STRANGERS, dict(sorted(seen.items(), key=lambda each: -each[1])[:MOST_STRANGERS]))


async def _link_for(app: App, secret: str, speaker: Speaker) -> Link | None:
    async with app.db.read() as tx:
        if not (path := (await plugins(tx)).get(checksum(secret))):
            raise Refusal("That is no plugin's token. Run `hearthkeep hermes plugin` again.")
        here = [each for each in await tx.agents.every_link() if each.path == path and each.recall]
        here = await links.in_force(tx, here)
        if not speaker.peer:
            return next((each for each in here if each.terminal), None) if speaker.at_terminal else None
        if profile := await tx.profiles.of_peer(speaker.peer):
            return next((each for each in here if each.profile_id == profile.id), None)
    await _report(app, squeeze(clean(speaker.peer)))
    return None


async def answer(app: App, secret: str, request: Request) -> str:
    """What the plugin hands to Hermes. It is empty unless the speaker is known, alone and has opted in."""
    if not (link := await _link_for(app, secret, request)):
        return ""
    parts = [await prompt_block.core(app, link.space_id, request.tokens)] if request.core else []
    if query := clean(request.query).strip():
        parts.append(await prompt_block.for_turn(app, link.space_id, query, request.tokens))
    return "\n".join(filter(None, parts))
