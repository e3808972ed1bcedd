"""Whose a Hermes home is."""

from collections.abc import Iterable
from pathlib import Path

from skills.agents.hermes.ports import Ledger
from skills.app import App
from skills.context import Context
from skills.errors import Refusal
from skills.fingerprints import digest
from skills.replies import cmd
from store.agents import HermesLinks, Link, every_link
from store.database import Own, Transaction


def repository(own: Own) -> HermesLinks:
    return HermesLinks(own.tx.connection, own.space_id)


async def in_force(tx: Transaction, links: Iterable[Link]) -> list[Link]:
    """Without those whose space has been merged away, or has gone to another profile."""
    owners = [(each, await tx.profiles.owner(each.space_id)) for each in links]
    return [each for each, owner in owners if owner and owner.id == each.profile_id]


async def of(own: Own) -> list[Link]:
    return await in_force(own.tx, await repository(own).all())


async def with_lapsed(own: Own) -> list[Link]:
    """Also the links that merges have ended, whose homes still hold memories that are now this person's."""
    if not (owner := await own.tx.profiles.owner(own.space_id)):
        return []
    people = {owner.id, *(each.id for each in await own.tx.profiles.former(owner.id))}
    links = [each for each in await every_link(own.tx.connection) if each.profile_id in people]
    live = await in_force(own.tx, links)
    return [each for each in links if each.space_id == own.space_id or each not in live]


def mark(app: App, link: Link) -> tuple[str, int, int]:
    return digest(app.db.key, "this installation"), link.profile_id, link.space_id


def owns(app: App, link: Link, ledger: Ledger) -> bool:
    return not ledger.installation or (ledger.installation, ledger.profile_id, ledger.space_id) == mark(app, link)


async def rivals(ctx: Context, path: Path, ledger: Ledger, *, take_over: bool) -> list[Link]:
    """The other links whose files lie in this home. Refuses if it is someone else's, unless told to take it over."""
    async with ctx.read() as own:
        others = [each for each in await every_link(own.tx.connection) if each.path == str(path)]
        others = [each for each in others if each.files != "none" and each not in await of(own)]
        inherited = await with_lapsed(own)
        holders = [(each.profile_id, each.space_id) for each in others if each not in inherited]
        settled = {(ctx.profile.id, ctx.space.id), *((each.profile_id, each.space_id) for each in inherited)}
        if ledger.installation and ledger.installation != digest(ctx.app.db.key, "this installation"):
            holders.append((0, 0))
        elif ledger.installation and (ledger.profile_id, ledger.space_id) not in settled:
            holders.append((ledger.profile_id, ledger.space_id))
        if take_over or not holders:
            return others
        profile, space = await own.tx.profiles.get(holders[0][0]), await own.tx.profiles.space(holders[0][1])
    whose = f"profile “{profile.name}”, space “{space.name}”" if profile and space else "another Hearthkeep profile"
    raise Refusal(
        f"{path} holds the memories of {whose}, and everyone who talks to a Hermes profile gets its files. "
        f"Give each person a Hermes profile of their own, or replace them with {cmd('connect hermes --take-over')}."
    )


async def claim(ctx: Context, path: Path, replaced: Iterable[Link], **values: object) -> Link:
    async with ctx.write() as own:
        for each in replaced:
            await repository(own.tx.space(each.space_id)).delete(each.id)
        return await repository(own).put(ctx.profile.id, str(path), **values)
