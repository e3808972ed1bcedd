"""One space's memory servers, and what has been pushed to each."""

from dataclasses import dataclass
from enum import StrEnum

from store.bound import Bound
from store.tables.servers import pushes, servers


class Mode(StrEnum):
    IDLE = "idle"  # Nothing is sent until its owner agrees.
    STANDING = "standing"  # Every change is sent.
    LEAVING = "leaving"  # What was sent is being taken back.


@dataclass(frozen=True, slots=True)
class Server:
    id: int
    space_id: int
    name: str
    kind: str
    address: str
    namespace: str
    mode: Mode


@dataclass(frozen=True, slots=True)
class Push:
    digest: str  # Of the text as it was sent.
    memory_id: int
    remote_id: str | None  # None from just before it is sent until the server's answer is stored.


class Servers(Bound):
    async def add(self, name: str, kind: str, address: str, namespace: str) -> Server:
        values = {"name": name, "kind": kind, "address": address, "namespace": namespace, "mode": Mode.IDLE}
        return Server(await self._insert(servers, **values), self.space_id, name, kind, address, namespace, Mode.IDLE)

    async def all(self) -> list[Server]:
        rows = await self._select(servers)
        return [Server(r.id, r.space_id, r.name, r.kind, r.address, r.namespace, Mode(r.mode)) for r in rows]

    async def get(self, server_id: int) -> Server | None:
        return next((each for each in await self.all() if each.id == server_id), None)

    async def set_mode(self, server_id: int, mode: Mode) -> None:
        await self._update(servers, servers.c.id == server_id, mode=mode)

    async def delete(self, server_id: int) -> None:
        await self._delete(servers, servers.c.id == server_id)

    async def pushes(self, server_id: int) -> list[Push]:
        rows = await self._select(pushes, pushes.c.server_id == server_id)
        return [Push(row.digest, row.memory_id, row.remote_id) for row in rows]

    async def put_push(self, server_id: int, push: Push) -> None:
        await self.delete_push(server_id, push.digest)
        if await self._count(servers, servers.c.id == server_id):
            await self._insert(
                pushes, server_id=server_id, digest=push.digest, memory_id=push.memory_id, remote_id=push.remote_id
            )

    async def delete_push(self, server_id: int, digest: str) -> None:
        await self._delete(pushes, pushes.c.server_id == server_id, pushes.c.digest == digest)
