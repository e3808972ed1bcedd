"""A person's profile, home and spaces, and the operator's view of who is who."""

import re
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from skills.core import outbox
from skills.core.commands import POSITIONAL, Arguments, command
from skills.core.context import Context, Visit
from skills.core.errors import Refusal
from skills.core.replies import Item, Reply, cmd
from skills.linking.commands import how_to_link, part
from skills.memory.cards import deal
from skills.memory.joining import describe_contents, enter, welcome

TOPIC = "You"
_PEERS = {"discord": r"\d+", "matrix": r"@[^\s:]+:\S+"}


class Home(Arguments):
    platform: Annotated[Literal["discord", "matrix"] | None, POSITIONAL] = Field(
        None, description="Without it, the account that you are using."
    )


class SwitchSpace(Arguments):
    name: Annotated[str, POSITIONAL] = Field("", description="The space to switch to. It is made if it is new.")


class Alias(Arguments):
    account: Annotated[str, POSITIONAL] = Field(
        max_length=300, description="Such as discord:123, matrix:@sam:example.org or telegram:456."
    )


@command("join", "Get your own profile, and hear what I store.", topic=TOPIC, creates=True)
async def join(ctx: Context, args: Arguments) -> Reply:
    return replace(welcome(ctx.caller), data={"profile": ctx.profile.name})


@command("whoami", "Show your profile, its accounts and its spaces.", topic=TOPIC)
async def whoami(ctx: Context, args: Arguments) -> Reply:
    async with ctx.read() as space_tx:
        accounts = await space_tx.tx.profiles.aliases(ctx.profile.id)
        spaces = [space.name for space in await space_tx.tx.profiles.spaces(ctx.profile.id)]
        home = await outbox.home(space_tx)
    facts = {
        "Profile": ctx.profile.name,
        "Accounts": ", ".join(accounts),
        "Cards and reminders go to": home.peer if home else "nowhere yet",
        "Spaces": ", ".join(name + (" (selected)" if name == ctx.space.name else "") for name in spaces),
    }
    data = {"profile": ctx.profile.name, "aliases": accounts, "spaces": spaces, "space": ctx.space.name}
    return Reply(
        "" if home else how_to_link(ctx.profile.name),
        facts=tuple(facts.items()),
        data=data | {"home": home and home.peer},
    )


@command("home", "Choose the platform on which you get cards and reminders.", topic=TOPIC)
async def home(ctx: Context, args: Home) -> Reply:
    platform = args.platform or ctx.caller.place.platform
    async with ctx.app.db.write() as tx:
        accounts = [each for each in await tx.profiles.aliases(ctx.profile.id) if each.startswith(f"{platform}:")]
        if platform not in outbox.CHAT_PLATFORMS or not accounts:
            adding = cmd("alias add" if ctx.local else "link")
            raise Refusal(f"Name a platform on which you have an account. {adding} adds one.")
        chosen = ctx.by if ctx.by in accounts else accounts[0]
        await tx.profiles.prefer(ctx.profile.id, "home", chosen)
        for space in await tx.profiles.spaces(ctx.profile.id):
            await deal(ctx.app, tx.space(space.id))
    return Reply(f"Your cards and reminders now go to {platform.capitalize()}.", data={"home": chosen})


@command("space", "Keep separate memories, such as personal and work, and switch between them.", topic=TOPIC)
async def space(ctx: Context, args: SwitchSpace) -> Reply:
    if args.name:
        ctx = await enter(ctx.app, ctx.caller, space=args.name, creates=True)
        await ctx.prefer("space", ctx.space.id)
    async with ctx.app.db.read() as tx:
        names = [each.name for each in await tx.profiles.spaces(ctx.profile.id)]
    text = f"You are in {ctx.space.name}. Your spaces: {', '.join(names)}. Recall never crosses from one to another."
    return Reply(text, data={"space": ctx.space.name, "spaces": names})


@command("profiles", "List the profiles, with their accounts and counts.", topic="Operator", where="terminal")
async def profiles(ctx: Visit, args: Arguments) -> Reply:
    items, data, unlinked = [], [], []
    async with ctx.app.db.read() as tx:
        for profile in await tx.profiles.all():
            accounts = await tx.profiles.aliases(profile.id)
            in_chat = any(each.startswith(outbox.CHAT_PLATFORMS) for each in accounts)
            if not in_chat:
                unlinked.append(profile.name)
            note = await describe_contents(tx, profile) + ("" if in_chat else ", no chat account")
            items.append(Item(f"{profile.name}: {', '.join(accounts)}", note))
            data.append({"profile": profile.name, "aliases": accounts})
    advice = how_to_link(unlinked[0]) if unlinked else ""
    return Reply(advice if items else "Nobody has joined yet.", items=tuple(items), data=data)


@command("alias add", "Give this profile another account.", topic="Operator", where="terminal")
async def alias_add(ctx: Context, args: Alias) -> Reply:
    platform, _, name = args.account.partition(":")
    if not re.fullmatch("[a-z][a-z0-9_-]*", platform) or not re.fullmatch(_PEERS.get(platform, r"\S+"), name):
        raise Refusal("Write the account's id, not its display name: discord:123, matrix:@sam:example.org.")
    async with ctx.app.db.write() as tx:
        owner = await tx.profiles.of_peer(args.account) or (platform == "cli" and await tx.profiles.named(name))
        if owner and owner != ctx.profile:
            raise Refusal(
                f"{args.account} belongs to profile “{owner.name}”. If that is the same person, "
                f"use {cmd(f'merge {args.account} --profile {ctx.profile.name}')}."
            )
        if args.account not in await tx.profiles.aliases(ctx.profile.id):
            await tx.profiles.add_alias(ctx.profile.id, args.account)
    return await alias_list(ctx, args)


@command("alias remove", "Take an account off this profile.", topic="Operator", where="terminal")
async def alias_remove(ctx: Context, args: Alias) -> Reply:
    async with ctx.app.db.write() as tx:
        if not await part(tx, ctx.profile.id, args.account):
            raise Refusal(f"This profile has no account {args.account}. See {cmd('alias list')}.")
    return await alias_list(ctx, args)


@command("alias list", "List this profile's accounts.", topic="Operator", where="terminal")
async def alias_list(ctx: Context, args: Arguments) -> Reply:
    async with ctx.app.db.read() as tx:
        accounts = await tx.profiles.aliases(ctx.profile.id)
    return Reply(title=f"Accounts of {ctx.profile.name}", items=tuple(map(Item, accounts)), data=accounts)
