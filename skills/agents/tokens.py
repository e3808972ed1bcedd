"""Tokens: each opens one space, for as long as the profile and the account that asked for it still have that space."""

import secrets
import time

from skills.core.app import App
from skills.core.chat import Caller, Place
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.replies import cmd
from skills.text.strings import checksum
from store.agents import Token
from store.database import SpaceTransaction, Transaction
from store.records import Profile, Space

AGENT = "agent"
MOST_TOKENS = 20
NOT_VALID = "That token is wrong, or has been revoked. Make another with the command `token new`."
_MARKED_EVERY = 3600.0


def new_secret() -> str:
    """A new token's secret. It is too long to guess, so its plain checksum may be stored."""
    return f"hk_{secrets.token_urlsafe(32)}"


async def issue(ctx: Context, space_tx: SpaceTransaction, title: str, link_id: int | None = None) -> tuple[int, str]:
    """Make a token. Returns its id and its secret, which is not kept."""
    if len(await space_tx.tokens.all()) >= MOST_TOKENS:
        raise Refusal(f"A space has at most {MOST_TOKENS} tokens. End one with {cmd('token revoke')}.")
    secret = new_secret()
    peer = "" if ctx.local else ctx.caller.place.peer
    return await space_tx.tokens.add(ctx.profile.id, peer, title, checksum(secret), link_id), secret


async def works(tx: Transaction, token: Token) -> bool:
    owner = await tx.profiles.owner(token.space_id)
    if not owner or owner.id != token.profile_id or not await tx.profiles.space(token.space_id):
        return False
    return not token.peer or token.peer in await tx.profiles.aliases(owner.id)


def as_agent(app: App, profile: Profile, space: Space, name: str = "stdio") -> Context:
    """The context in which an agent acts. It is never local, so it may name no file on this machine."""
    return Context(app, Caller(Place(AGENT, f"{AGENT}:{name}"), name, admitted=True), profile, space, {})


async def admit(app: App, secret: str) -> Context:
    async with app.db.read() as tx:
        token = await tx.agents.token_with(checksum(secret))
        if not token or not await works(tx, token):
            raise Refusal(NOT_VALID)
        profile, space = await tx.profiles.owner(token.space_id), await tx.profiles.space(token.space_id)
    if not profile or not space:
        raise Refusal(NOT_VALID)
    if time.time() - (token.used_at or 0) > _MARKED_EVERY:
        async with app.db.writing(space.id) as space_tx:
            await space_tx.tokens.mark_used(token.id)
    return as_agent(app, profile, space, f"token-{token.id}")
