"""Connecting a Hermes, and seeing what it gets."""

import time
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from skills.agents.hermes import jobs as standing
from skills.agents.hermes import links, speakers
from skills.agents.permissions import TOPIC, Switch
from skills.core.commands import LOCAL_ONLY, POSITIONAL, Arguments, InSpace, Yes, command, question
from skills.core.context import Context, Visit
from skills.core.errors import Refusal, Unavailable
from skills.core.jobs import start
from skills.core.paging import PageNumber
from skills.core.replies import Item, Reply, cmd
from skills.text.strings import count, day
from store.agents import Link

NOT_CONNECTED = "This space has no Hermes. The operator connects one with “hearthkeep connect hermes”."


class AtHome(Arguments):
    home: Annotated[str | None, POSITIONAL, LOCAL_ONLY] = Field(
        None, min_length=1, description="The Hermes profile's folder, if not $HERMES_HOME or ~/.hermes."
    )

    def path(self, ctx: Visit) -> Path:
        try:
            return (Path(self.home).expanduser() if self.home else ctx.app.ports.hermes().usual_home()).resolve()
        except (RuntimeError, OSError) as error:
            raise Refusal(f"I cannot find that folder: {error}. Give its whole path.") from error

    def among(self, ctx: Visit, found: list[Link]) -> list[Link]:
        """The link to the named folder, or all if none is named. A folder with no link may be a typo, so is refused."""
        if self.home and not (found := [each for each in found if each.path == str(self.path(ctx))]):
            raise Refusal(f"This space has no Hermes in {self.path(ctx)}. {cmd('hermes status')} lists the folders.")
        return found


class Connect(AtHome):
    no_mcp: bool = Field(False, description="Write the files, and give Hermes no tools.")
    take_over: bool = Field(False, description="Replace another profile's or space's memories there.")
    approvals: bool = Field(False, description="Have Hermes hold its own memory and skill writes for your approval.")
    yes: Yes = False


class Plugin(AtHome):
    tokens: int = Field(400, ge=50, le=20_000, description="The most for the portrait's core, and for each turn.")
    terminal: bool = Field(False, description="Whoever is at that Hermes's terminal is this profile.")
    replace_provider: bool = Field(False, description="Switch Hermes from the memory provider that it has.")
    remove: bool = Field(False, description="Take the plugin out.")


class Budget(AtHome):
    page: PageNumber = None
    space: InSpace = None


class Disconnect(AtHome):
    space: InSpace = None
    yes: Yes = False


class Sync(Arguments):
    space: InSpace = None


class Learn(Sync):
    choice: Annotated[Literal["on", "off", "now"] | None, POSITIONAL] = Field(
        None, description="Leave it out to see which."
    )


@command("connect hermes", "Keep a Hermes profile supplied: its files, skills and MCP.", topic=TOPIC, where="terminal")
async def connect(ctx: Context, args: Connect) -> Reply:
    from skills.agents.hermes import connecting  # Slow to load.
    from skills.agents.hermes.inbox import approvals

    path = args.path(ctx)
    if args.yes:
        reply = await connecting.connect(ctx, path, mcp=not args.no_mcp, take_over=args.take_over)
        return await approvals.connected(ctx, path, reply, wanted=args.approvals)
    shown = await connecting.preview(ctx, path, mcp=not args.no_mcp, take_over=args.take_over)
    given = args.model_dump(exclude={"yes"}) | {"home": str(path)}
    return await approvals.offer(ctx, path, question(shown, "Connect", "connect hermes", **given))


@command("disconnect hermes", "Take your memories out of Hermes, and end its access.", topic=TOPIC)
async def disconnect(ctx: Context, args: Disconnect) -> Reply:
    from skills.agents.hermes import retracting  # Slow to load.
    from skills.agents.hermes.inbox import approvals

    async with ctx.read() as space_tx:
        found = args.among(ctx, await links.with_lapsed(space_tx))
    if not found:
        return Reply("This space has no Hermes, so nothing was changed.", data={"disconnected": 0})
    if not args.yes:
        which = " and ".join(each.path for each in found) if ctx.local else count(len(found), "Hermes profile")
        text = (
            f"This takes my entries and skills out of {which}, and ends Hermes's access to "
            f"your space “{ctx.space.name}”. What Hermes wrote itself stays, and so do your memories here."
        )
        home = str(args.path(ctx)) if args.home else None
        return question(Reply(text, "Disconnect Hermes?"), "Disconnect", "disconnect hermes", home=home)
    # Access ends even where the files turn out to be beyond reach.
    async with ctx.app.db.write() as tx:
        for link in found:
            space_tx, files = tx.space(link.space_id), "none" if link.files == "none" else "once"
            await space_tx.tokens.delete_for(link.id)
            await space_tx.hermes_links.update(link.id, files=files, recall=False, terminal=False, learns_since=None)
    said, failed = ["Hermes has no access now."], 0
    for number, link in enumerate(found, 1):
        if len(found) > 1:
            said.append(f"In {link.path if ctx.local else f'Hermes profile {number}'}:")
        try:
            said += await approvals.disconnected(ctx, link)
            lines = retracting.lines(await retracting.withdraw(ctx.app, link))
            told = [each.text if each.reached else f"Out of my reach: {each.text}" for each in lines]
            said += told or ["Its files held nothing of mine."]
        except (Refusal, Unavailable) as error:
            said.append(f"My entries are still in its files. {error}")
            failed += 1
    return Reply("\n".join(said), replaces=True, refused=bool(failed), data={"disconnected": len(found) - failed})


@command("budget", "Show how full Hermes's two files are, and what did not fit.", topic=TOPIC)
async def budget(ctx: Context, args: Budget) -> Reply:
    from skills.agents.hermes import report, sync  # Slow to load.

    async with ctx.read() as space_tx:
        found = sorted((each for each in await links.of(space_tx) if each.files != "none"), key=lambda each: -each.id)
    if link := min(args.among(ctx, found), key=lambda each: each.files != "standing", default=None):
        async with ctx.app.ports.hermes().open(Path(link.path)) as home:
            outcome = await sync.preview(ctx.app, ctx.space.id, home)
        title = f"What Hermes gets in {link.path}" if ctx.local else "What Hermes gets"
        said = ["A fifth of each file is left for Hermes to learn in. Only pinned memories take that."]
        if outcome.changes:
            again = cmd("hermes sync") if link.files == "standing" else "Another export"
            said.append(f"Its files are behind. {again} makes them as shown.")
    else:
        outcome = await sync.preview(ctx.app, ctx.space.id, None)
        title, said = "What a new Hermes would get", [NOT_CONNECTED]
    page = report.page_of(ctx, outcome, args.page)
    reply = report.reply(ctx, outcome, Path(link.path) if link else None, title, *said, page=page)
    return page.around(reply, "budget", args)


@command("hermes sync", "Bring Hermes up to date now. This also happens by itself.", topic=TOPIC)
async def sync_now(ctx: Context, args: Sync) -> Reply:
    async with ctx.read() as space_tx:
        if not await standing.standing(space_tx):
            raise Refusal(NOT_CONNECTED)
    return await start(ctx, standing.SYNC, standing.SYNC_KEY, standing.SYNC_TITLE)


@command("hermes learn", "Say whether your new conversations with Hermes are distilled daily.", topic=TOPIC)
async def learn(ctx: Context, args: Learn) -> Reply:
    async with ctx.write() as space_tx:
        found = await links.of(space_tx)
        if args.choice == "on" and not any(each.files == "standing" or each.recall for each in found):
            raise Refusal(NOT_CONNECTED)
        for link in found:
            if args.choice == "off":
                await space_tx.hermes_links.update(link.id, learns_since=None, learnt_at=None)
            elif args.choice == "on" and link.learns_since is None and (link.files == "standing" or link.recall):
                await space_tx.hermes_links.update(link.id, learns_since=time.time())
        since = min(
            (each.learns_since for each in await links.of(space_tx) if each.learns_since is not None), default=None
        )
    if since is None:
        text = f"I do not read your Hermes conversations. {cmd('hermes learn on')} starts that."
        if args.choice == "now":
            raise Refusal(text)
        return Reply(text, data={"learns": False})
    if args.choice == "now":
        return await start(ctx, standing.LEARN, standing.LEARN_KEY, standing.LEARN_TITLE)
    text = (
        f"Each day I distil your own direct conversations with Hermes, from {day(since)} on, into your space "
        f"“{ctx.space.name}”. {cmd('hermes learn now')} does it at once."
    )
    return Reply(text, data={"learns": True})


@command("hermes plugin", "Install the memory provider that recalls for each speaker.", topic=TOPIC, where="terminal")
async def plugin(ctx: Context, args: Plugin) -> Reply:
    from skills.agents.hermes import provider  # Slow to load.

    if args.remove:
        return await provider.remove(ctx, args.path(ctx))
    return await provider.install(
        ctx, args.path(ctx), budget=args.tokens, terminal=args.terminal, replace_provider=args.replace_provider
    )


@command("hermes recall", "Say whether Hermes may recall from this space in your direct chats with it.", topic=TOPIC)
async def recall(ctx: Context, args: Switch) -> Reply:
    from skills.agents.hermes import provider, speakers  # Slow to load.

    async with ctx.write() as space_tx:
        if args.choice == "on":
            if not (homes := set((await speakers.plugins(space_tx.tx)).values())):
                raise Refusal("No Hermes has the plugin. The operator installs it with “hearthkeep hermes plugin”.")
            await provider.opt_in(ctx, space_tx.tx, homes)
        for link in await links.of(space_tx) if args.choice == "off" else ():
            await space_tx.hermes_links.update(link.id, recall=False, terminal=False)
        allowed = sum(each.recall for each in await links.of(space_tx))
    text = (
        f"In your direct chats, {count(allowed, 'Hermes profile')} may recall from your space “{ctx.space.name}”. "
        f"What is recalled goes to its model. {cmd('hermes recall off')} stops that."
        if allowed
        else f"The plugin recalls nothing from your space “{ctx.space.name}”. {cmd('hermes recall on')} allows it."
    )
    return Reply(text, data={"recall": bool(allowed)})


@command("hermes status", "List every Hermes home, and the speakers who are nobody's.", topic=TOPIC, where="terminal")
async def status(ctx: Visit, args: Arguments) -> Reply:
    async with ctx.app.db.read() as tx:
        found = [each for each in await tx.agents.every_link() if standing.switched_on(each)]
        live = await links.in_force(tx, found)
        named = [
            (each, await tx.profiles.owner(each.space_id), await tx.profiles.space(each.space_id)) for each in found
        ]
        strangers = await speakers.strangers(tx)
    items, homes = [], []
    for link, profile, space in named:
        whose = f"{profile.name}, {space.name}" if link in live and profile and space else None
        does = standing.switched_on(link) if whose else ["was left behind by a merge, and gets nothing new"]
        wrong = await standing.trouble(ctx.app, link) if whose else ""
        items.append(Item(f"{link.path} {' and '.join(does)}. {wrong}".strip(), whose or ""))
        homes.append({"home": link.path, "of": whose, "does": does, "trouble": wrong})
    items += [
        Item(f"{peer} is no profile's alias, and got nothing.", f"last {day(at)}") for peer, at in strangers.items()
    ]
    advice = f"{cmd('alias add')} gives an account to a profile." if strangers else ""
    return Reply(
        advice if items else f"No Hermes is connected. {cmd('connect hermes')} connects one.",
        items=tuple(items),
        data={"homes": homes, "unmapped": list(strangers)},
    )
