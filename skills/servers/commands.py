"""Memory servers: the operator connects one to a space, and its owner pushes and pulls."""

import os
import re
from typing import Annotated

from pydantic import Field

from skills.core.app import App
from skills.core.commands import HIDDEN, POSITIONAL, Arguments, InSpace, Yes, command, question
from skills.core.context import Context
from skills.core.disk import read_key, write_whole
from skills.core.errors import Refusal, Unavailable
from skills.core.hooks import Finding, chore, examines, follows_memories, follows_permission, job
from skills.core.jobs import Job, start
from skills.core.ports.memory_servers import Sort, Target
from skills.core.replies import Item, Reply, cmd
from skills.servers import connections, pulling, pushing
from skills.servers.connections import chosen, where
from skills.text.strings import count
from store.database import SpaceTransaction
from store.records import Memory, Profile, Status, TaskStatus
from store.servers import Mode, Server

TOPIC = "Agents"
_DOING = {
    Mode.IDLE: "Nothing is pushed to it.",
    Mode.STANDING: "Active memories are pushed to it as they change.",
    Mode.LEAVING: "What was pushed is being taken back.",
}


class Add(Arguments):
    kind: Annotated[Sort, POSITIONAL] = Field(description="Which sort of server.")
    address: Annotated[str, POSITIONAL] = Field(
        description="Its address, or the file of a holographic or ladybug store."
    )
    name: str | None = Field(None, pattern=r"^[A-Za-z][\w-]{0,30}$", description="What to call it. Its sort, at first.")
    namespace: str | None = Field(None, description="The bank, user or workspace there. One of its own, at first.")
    key_env: str | None = Field(None, description="An environment variable that holds the key.")
    key_file: str | None = Field(None, description="A file that holds the key.")
    space: InSpace = None


class List(Arguments):
    space: InSpace = None


class One(List):
    server: Annotated[str, POSITIONAL] = Field("", description="Its name, if you have several.")
    id: Annotated[int | None, HIDDEN] = None
    yes: Yes = False


class Remove(One):
    keep: bool = Field(False, description="Leave what was pushed on the server.")


def _key(args: Add) -> str:
    if not (args.key_env or args.key_file):
        return ""
    key = read_key(args.key_file) if args.key_file else os.environ.get(args.key_env or "", "").strip()
    if not re.fullmatch("[!-~]{1,4000}", key):
        raise Refusal("There is no key there: a key is one word of plain letters, digits and marks. Check the name.")
    return key


@command(
    "server add",
    "Connect a memory server to one space, or give it a new key.",
    topic=TOPIC,
    where="terminal",
    creates=True,
)
async def add(ctx: Context, args: Add) -> Reply:
    name, namespace = (
        (args.name or args.kind).lower(),
        connections.namespace_of(args.kind, args.namespace, ctx.profile, ctx.space),
    )
    target = Target(args.kind, connections.address_of(args.kind, args.address), namespace, _key(args))
    try:
        async with ctx.app.ports.memory_servers().open(target) as remote:
            await connections.probe(remote)
    except Unavailable as error:
        raise Refusal(f"{error} Start it or check the address, then add it again.") from None
    async with ctx.write() as space_tx:
        if await connections.used_elsewhere(space_tx, target):
            raise Refusal("Another profile or space uses that already. Give this one a namespace or file of its own.")
        known = [
            each for each in await space_tx.servers.all() if each.name == name or connections.same_place(target, each)
        ]
        if clash := next(
            (each for each in known if each.name != name or not connections.same_place(target, each)), None
        ):
            raise Refusal(
                f"This space already has “{clash.name}”: {where(clash)}. Remove it, or add another with --name."
            )
        server = known[0] if known else await space_tx.servers.add(name, target.kind, target.address, namespace)
    path = connections.key_file(ctx.app, ctx.profile, server)
    if target.key:
        write_whole(path, target.key)
    else:
        path.unlink(missing_ok=True)
    return Reply(
        f"Space “{ctx.space.name}” is connected to {where(server)}. {_DOING[server.mode]} "
        f"Use {cmd(f'server push {name}')} or {cmd(f'server pull {name}')}.",
        data=_json(server),
    )


def _json(server: Server) -> dict[str, object]:
    return {name: getattr(server, name) for name in ("name", "kind", "address", "namespace", "mode")}


@command("server list", "Show this space's memory servers.", topic=TOPIC)
async def list_(ctx: Context, args: List) -> Reply:
    async with ctx.read() as space_tx:
        servers = [(each, len(await space_tx.servers.pushes(each.id))) for each in await space_tx.servers.all()]
    return Reply(
        "" if servers else connections.NO_SERVER,
        items=tuple(
            Item(f"{each.name}: {where(each)}", f"{_DOING[each.mode]} It has {count(number, 'memory')} from me.")
            for each, number in servers
        ),
        data=[_json(each) | {"pushed": number} for each, number in servers],
    )


@command("server push", "Send your active memories to a memory server, now and as they change.", topic=TOPIC)
async def push(ctx: Context, args: One) -> Reply:
    async with ctx.read() as space_tx:
        server = await chosen(space_tx, args.server, args.id)
        change = await pushing.difference(ctx.app, space_tx, server)
    if server.mode == Mode.LEAVING:
        raise Refusal(f"{server.name} is being disconnected. See {cmd('board')}.")
    if server.mode == Mode.IDLE:
        if not args.yes:
            text = (
                f"{count(len(change.wanted), 'memory')} would go to {where(server)}, and so to any model that it uses. "
                f"Later changes follow by themselves, until {cmd('server remove')}. {change.going.remark}"
            )
            return question(Reply(text.strip(), "Push your memories?"), "Push", "server push", id=server.id)
        async with ctx.write() as space_tx:
            await space_tx.servers.set_mode(server.id, Mode.STANDING)
    return await _start_push(ctx, server, verify=True)


async def _start_push(ctx: Context, server: Server, verify: bool = False) -> Reply:
    payload = pushing.PushPayload(server=server.id, verify=verify)
    return await start(ctx, pushing.KIND, f"{pushing.KIND}:{server.id}", pushing.title(server), payload)


@command("server pull", "Bring in what a memory server holds, for your review.", topic=TOPIC)
async def pull(ctx: Context, args: One) -> Reply:
    async with ctx.read() as space_tx:
        server = await chosen(space_tx, args.server, args.id)
    return await start(
        ctx,
        "pull",
        f"pull:{server.id}",
        f"Pull from {server.name}",
        pulling.PullPayload(server=server.id, yes=args.yes),
    )


@command("server remove", "Disconnect a memory server, and take back what was pushed to it.", topic=TOPIC)
async def remove(ctx: Context, args: Remove) -> Reply:
    async with ctx.read() as space_tx:
        server = await chosen(space_tx, args.server, args.id)
        pushed = count(number := len(await space_tx.servers.pushes(server.id)), "memory")
    if number and not args.yes:
        text = f"I will take the {pushed} that I pushed off {server.name}. Whatever else it holds stays."
        text = (
            f"The {pushed} that I pushed will stay in {server.name}, out of reach of forgetting." if args.keep else text
        )
        return question(Reply(text), "Disconnect", "server remove", id=server.id, keep=args.keep)
    if args.keep or not number:
        await connections.drop(ctx.app, server)
        return Reply(
            f"{server.name} is disconnected, and I have deleted its key.", data={"removed": 0, "there": number}
        )
    async with ctx.write() as space_tx:
        await space_tx.servers.set_mode(server.id, Mode.LEAVING)
    return await _start_push(ctx, server)


@job("pull")
async def _pull(job: Job) -> Reply:
    return await pulling.pull(job)


@follows_permission
async def _push_again(app: App, space_tx: SpaceTransaction) -> None:
    for server in await space_tx.servers.all():
        if server.mode == Mode.STANDING:
            await pushing.queue(space_tx, server)


@follows_memories
async def _follow(app: App, space_tx: SpaceTransaction, before: Memory | None, after: Memory | None) -> None:
    if any(each and each.status == Status.ACTIVE for each in (before, after)):
        await _push_again(app, space_tx)


@chore(1800)
async def _catch_up(app: App) -> None:
    """Queue a push where no change has: after a date has passed, or when a server is back."""
    async with app.db.read() as tx:
        servers = [each for space in await tx.profiles.all_spaces() for each in await tx.space(space.id).servers.all()]
    for server in (each for each in servers if each.mode != Mode.IDLE):
        async with app.db.reading(server.space_id) as space_tx:
            task = await space_tx.tasks.keyed(f"{pushing.KIND}:{server.id}")
            due = not (task and task.status == TaskStatus.CANCELLED) and await pushing.difference(app, space_tx, server)
        if due:
            async with app.db.writing(server.space_id) as space_tx:
                await pushing.queue(space_tx, server)


@examines
async def _examine(app: App, profile: Profile) -> list[Finding]:
    async with app.db.read() as tx:
        spaces = await tx.profiles.spaces(profile.id)
        servers = [(space, each) for space in spaces for each in await tx.space(space.id).servers.all()]
    findings = []
    for space, server in servers:
        subject, detail = f"Server {server.name}", f"Space {space.name}: {where(server)}. {_DOING[server.mode]}"
        try:
            async with await connections.reach(app, server) as remote:
                await connections.probe(remote)
            findings.append(Finding(subject, True, detail))
        except (Refusal, Unavailable) as error:
            findings.append(Finding(subject, False, f"{detail} {error}", f"Check it, or use {cmd('server remove')}."))
    return findings
