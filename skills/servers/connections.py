"""A space's connections to memory servers: their addresses, namespaces and keys."""

import os
import re
from contextlib import AbstractAsyncContextManager
from pathlib import Path
from urllib.parse import urlsplit

from skills.core.app import App
from skills.core.disk import KEYS, expanded
from skills.core.errors import Refusal
from skills.core.ports.memory_servers import IN_A_FILE, MARK, MemoryServer, Target
from skills.core.replies import cmd
from skills.text.markup import mark, slug
from skills.text.strings import checksum
from store.database import SpaceTransaction
from store.records import Profile, Space, TaskStatus
from store.servers import Server

NO_SERVER = "This space has no memory server. The operator adds one with “hearthkeep server add”."
_PARTS = {"honcho": "WORKSPACE/PEER or WORKSPACE/PEER/OBSERVER", "openviking": "USER or ACCOUNT/USER"}
_SHAPES = {
    "honcho": r"[\w-]+(/[\w-]+){1,2}",
    "openviking": r"(\w[\w.@-]*/)?\w[\w.@-]*",
    "supermemory": r"[\w:-]+",
}


def address_of(kind: str, typed: str) -> str:
    if kind in IN_A_FILE:
        path = Path(os.path.realpath(expanded(typed)))
        return str(path / "memory_store.db" if kind == "holographic" and path.is_dir() else path)
    try:
        parts = urlsplit(typed)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not re.search(r"\s", typed)
    except ValueError:
        valid = False
    if not valid:
        raise Refusal("That is no address. Write it like http://127.0.0.1:8888.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise Refusal("Give the address alone, and the key apart from it with --key-env or --key-file.")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/')}"


def namespace_of(kind: str, typed: str | None, profile: Profile, space: Space) -> str:
    if kind in IN_A_FILE:
        if typed:
            raise Refusal(f"A {kind} store has no namespaces: the file is one person's. Leave out --namespace.")
        return ""
    if typed:
        if not re.fullmatch(_SHAPES.get(kind, r"\w[\w.:@-]*"), typed, re.ASCII) or len(typed) > 100:
            raise Refusal(f"A namespace for {kind} is {_PARTS.get(kind, 'one name')}, in letters, digits, - and _.")
        return typed
    names = (profile.name, space.name)
    plain = all(re.fullmatch("[a-z0-9]{1,20}", each) for each in names)
    ending = () if plain else (mark(*names),)
    name = "-".join(filter(None, (MARK, *(slug(each)[:20].strip("-") for each in names), *ending)))
    return f"{name}/user" if kind == "honcho" else name


def same_place(one: Target | Server, other: Target | Server) -> bool:
    def place(each: Target | Server) -> tuple[str, str, list[str]]:
        parts = each.namespace.split("/")
        parts = ["default", *parts][-2:] if each.kind == "openviking" else parts[:2]
        return each.kind, re.sub(r"//(localhost|\[::1\])(?=[:/]|$)", "//127.0.0.1", each.address), parts

    return place(one) == place(other)


async def used_elsewhere(space_tx: SpaceTransaction, target: Target) -> bool:
    """Whether another space, or one that was merged into another, uses the same place on a server."""
    others = [each.id for each in await space_tx.tx.profiles.all_spaces() if each.id != space_tx.space_id]
    others += [merged for each in others for merged in await space_tx.tx.profiles.merged_spaces(each)]
    theirs = [each for space in others for each in await space_tx.tx.space(space).servers.all()]
    return any(same_place(target, each) for each in theirs)


def where(server: Server | Target) -> str:
    if server.kind in IN_A_FILE:
        return f"the {server.kind} store in {server.address}"
    return f"{server.kind} at {urlsplit(server.address).netloc}, as {server.namespace}"


def source_key(server: Server) -> str:
    """The key of the conversation that holds what was pulled. It outlasts the connection."""
    return "server-" + checksum(f"{server.address} {server.namespace}")[:16]


def key_file(app: App, profile: Profile, server: Server) -> Path:
    """Where a server's key is kept: outside the database, in a file that only the bot's own account can read."""
    return app.folder(profile, KEYS) / f"server-{server.id}"


async def _owner(app: App, server: Server) -> Profile | None:
    async with app.db.read() as tx:
        return await tx.profiles.owner(server.space_id)


async def reach(app: App, server: Server) -> AbstractAsyncContextManager[MemoryServer]:
    owner = await _owner(app, server)
    path = key_file(app, owner, server) if owner else None
    key = path.read_text(encoding="utf-8") if path and path.exists() else ""
    return app.ports.memory_servers().open(Target(server.kind, server.address, server.namespace, key))


async def probe(server: MemoryServer) -> None:
    """Try a connection by reading one page. It sends nothing of anyone's."""
    async for _ in server.pages():
        break


async def drop(app: App, server: Server) -> None:
    if owner := await _owner(app, server):
        key_file(app, owner, server).unlink(missing_ok=True)
    async with app.db.writing(server.space_id) as space_tx:
        await space_tx.servers.delete(server.id)
        for task in await space_tx.tasks.all([TaskStatus.BLOCKED]):
            if task.key in (f"push:{server.id}", f"pull:{server.id}"):
                await space_tx.tasks.update(task.id, status=TaskStatus.CANCELLED, result=None)


async def chosen(space_tx: SpaceTransaction, name: str, server_id: int | None) -> Server:
    """The server with this name or id, or else the only one. A button has the id, so it can mean no other."""
    servers = await space_tx.servers.all()
    if server_id and not (servers := [each for each in servers if each.id == server_id]):
        raise Refusal(f"That server is no longer connected. See {cmd('server list')}.")
    if not servers:
        raise Refusal(NO_SERVER)
    if len(found := [each for each in servers if name.lower() in ("", each.name)]) != 1:
        raise Refusal(f"Name one of your servers: {', '.join(each.name for each in servers)}.")
    return found[0]
