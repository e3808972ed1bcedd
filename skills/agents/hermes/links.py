"""Which space and profile each Hermes home belongs to."""

from collections.abc import Iterable
from pathlib import Path

from skills.core.app import App
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.ports.hermes import Ledger
from skills.core.replies import cmd
from skills.text.fingerprints import digest
from store.agents import Link
from store.database import SpaceTransaction, Transaction


async def in_force(tx: Transaction, links: Iterable[Link]) -> list[Link]:
    """These links, without those whose space has been merged away or has gone to another profile."""
    owners = [(each, await tx.profiles.owner(each.space_id)) for each in links]
    return [each for each, owner in owners if owner and owner.id == each.profile_id]


async def of(space_tx: SpaceTransaction) -> list[Link]:
    return await in_force(space_tx.tx, await space_tx.hermes_links.all())


async def with_lapsed(space_tx: SpaceTransaction) -> list[Link]:
    """Also the links that merges have ended, whose homes still hold memories that are now this person's."""
    if not (owner := await space_tx.tx.profiles.owner(space_tx.space_id)):
        return []
    people = {owner.id, *(each.id for each in await space_tx.tx.profiles.former(owner.id))}
    links = [each for each in await space_tx.tx.agents.every_link() if each.profile_id in people]
    live = await in_force(space_tx.tx, links)
    return [each for each in links if each.space_id == space_tx.space_id or each not in live]


def mark(app: App, link: Link) -> tuple[str, int, int]:
    return digest(app.db.key, "this installation"), link.profile_id, link.space_id


def owns(app: App, link: Link, ledger: Ledger) -> bool:
    return not ledger.installation or (ledger.installation, ledger.profile_id, ledger.space_id) == mark(app, link)


async def rivals(ctx: Context, path: Path, ledger: Ledger, *, take_over: bool) -> list[Link]:
    """The other links whose files lie in this home. Refuses if it is someone else's, unless told to take it over."""
    async with ctx.read() as space_tx:
        others = [each for each in await space_tx.tx.agents.every_link() if each.path == str(path)]
        others = [each for each in others if each.files != "none" and each not in await of(space_tx)]
        inherited = await with_lapsed(space_tx)
        holders = [(each.profile_id, each.space_id) for each in others if each not in inherited]
        settled = {(ctx.profile.id, ctx.space.id), *((each.profile_id, each.space_id) for each in inherited)}
        if ledger.installation and ledger.installation != digest(ctx.app.db.key, "this installation"):
            holders.append((0, 0))
        elif ledger.installation and (ledger.profile_id, ledger.space_id) not in settled:
            holders.append((ledger.profile_id, ledger.space_id))
        if take_over or not holders:
            return others
        profile, space = await space_tx.tx.profiles.get(holders[0][0]), await space_tx.tx.profiles.space(holders[0][1])
    whose = f"profile “{profile.name}”, space “{space.name}”" if profile and space else "another Hearthkeep profile"
    raise Refusal(
        f"{path} holds the memories of {whose}, and everyone who talks to a Hermes profile gets its files. "
        f"Give each person a Hermes profile of their own, or replace them with {cmd('connect hermes --take-over')}."
    )


async def claim(ctx: Context, path: Path, replaced: Iterable[Link], **values: object) -> Link:
    async with ctx.write() as space_tx:
        for each in replaced:
            await space_tx.tx.space(each.space_id).hermes_links.delete(each.id)
        return await space_tx.hermes_links.put(ctx.profile.id, str(path), **values)
