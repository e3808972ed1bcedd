"""Making a server hold exactly what may leave a space, and leaving whatever else it holds alone.

Each text is known by its digest. An edit is so a removal and an addition, and needs no more of a server than that.
"""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from skills.core.app import App
from skills.core.errors import Blocked
from skills.core.hooks import job
from skills.core.jobs import Job, Payload, enqueue
from skills.core.ports.memory_servers import MARK, Declined, Fact, MemoryServer
from skills.core.replies import Reply
from skills.memory.disclosure import Leaving, leaving, line, permission
from skills.memory.showing import last_said
from skills.servers.connections import drop, reach, source_key
from skills.text.strings import count, squeeze
from store.database import SpaceTransaction
from store.records import Memory
from store.servers import Mode, Push, Server

KIND = "push"


class PushPayload(Payload):
    server: int
    verify: bool = False  # Check that the server still has what was pushed before.


def text_digest(app: App, text: str) -> str:
    return hashlib.blake2b(text.strip().encode(), key=app.db.key, digest_size=12, person=b"push").hexdigest()


def _name(digest: str) -> str:
    return f"{MARK}-{digest}"


@dataclass(frozen=True)
class Difference:
    going: Leaving
    wanted: dict[str, Memory]  # By digest.
    pushed: list[Push]

    @property
    def stale(self) -> list[Push]:
        return [each for each in self.pushed if each.digest not in self.wanted]

    @property
    def missing(self) -> list[str]:
        there = {each.digest for each in self.pushed if each.remote_id}
        return [each for each in self.wanted if each not in there]

    def __bool__(self) -> bool:
        return bool(self.stale or self.missing)


def _came_from(server: Server, memory: Memory) -> bool:
    """What was pulled from a server, and approved as it stood, is there already."""
    key = source_key(server)
    pulled = any(each.conversation == key and squeeze(each.quote) == memory.text for each in memory.evidence)
    return pulled and not memory.ask_first


async def difference(app: App, space_tx: SpaceTransaction, server: Server) -> Difference:
    going = Leaving([], []) if server.mode == Mode.LEAVING else await leaving(space_tx)
    wanted = {text_digest(app, line(each)): each for each in going.memories if not _came_from(server, each)}
    return Difference(going, wanted, await space_tx.servers.pushes(server.id))


async def queue(space_tx: SpaceTransaction, server: Server) -> None:
    await enqueue(space_tx, KIND, f"{KIND}:{server.id}", title(server), PushPayload(server=server.id))


def title(server: Server) -> str:
    return f"Push to {server.name}"


async def _already_there(app: App, remote: MemoryServer) -> dict[str, str]:
    """The ids of texts that we sent, by digest, for when a crash or a disconnection lost our own record."""
    return {
        text_digest(app, entry.text): entry.id
        async for page in remote.pages()
        for entry in page.entries
        if entry.ours is not False
    }


async def withdraw(app: App, server: Server, remote: MemoryServer, stale: Sequence[Push], *, settle: bool) -> int:
    """Take these off the server, and read back that each is gone.

    Only the push itself may `settle` one that has no id yet: to anyone else, it may be on its way this very moment.
    """
    unknown = any(each.remote_id is None for each in stale) and not remote.named
    found = await _already_there(app, remote) if unknown else {}
    for push in stale:
        if remote_id := push.remote_id or (_name(push.digest) if remote.named else found.get(push.digest)):
            await remote.remove(remote_id)
            if await remote.has(remote_id):
                raise Blocked(
                    "not_removed",
                    f"{server.name} still has an entry after saying that it deleted it. Check that server.",
                )
        if push.remote_id or settle:
            async with app.db.writing(server.space_id) as space_tx:
                await space_tx.servers.delete_push(server.id, push.digest)
    return len(stale)


async def _send(job: Job, server: Server, remote: MemoryServer, change: Difference, tally: Counter[str]) -> set[str]:
    """Returns the digests of what the server declined."""
    declined = set()
    app, unsure = job.app, {each.digest for each in change.pushed if not each.remote_id}
    await remote.prepare()
    there = await _already_there(app, remote) if not remote.named and (unsure or not change.pushed) else {}
    for done, digest in enumerate(missing := change.missing):
        await job.progress("Pushing", done / len(missing), count(tally["added"], "memory"))
        push = Push(digest, change.wanted[digest].id, None)
        async with job.step() as space_tx:
            # It may have been edited or forgotten while the others were sent.
            memory, now = await space_tx.memories.get(push.memory_id), await space_tx.servers.get(server.id)
            allowed = memory and now == server and (await permission(space_tx)).allows(memory)
            if not memory or not allowed or text_digest(app, line(memory)) != digest:
                continue
            await space_tx.servers.put_push(server.id, push)
            job.state["tally"] = dict(tally)
        if remote.named and digest in unsure:
            await remote.remove(_name(digest))  # Some servers append to an id that they know.
        fact = Fact(_name(digest), line(memory), memory.kind, last_said(memory))
        try:
            remote_id = there.get(digest) or await remote.add(fact)
        except Declined:
            declined.add(digest)
            async with job.step() as space_tx:
                await space_tx.servers.delete_push(server.id, digest)
            continue
        # Not a step: the server has it now, and that must be known even if the task has just been stopped.
        async with app.db.writing(server.space_id) as space_tx:
            await space_tx.servers.put_push(server.id, replace(push, remote_id=remote_id))
        tally["added"] += 1
        await job.give_way()
    return declined


async def _verify(job: Job, server: Server, pushed: Sequence[Push]) -> None:
    """Drop our record of the entries that the server has lost, so that they are sent again."""
    async with await reach(job.app, server) as remote:
        for done, each in enumerate(pushed):
            await job.progress("Checking", done / len(pushed))
            if each.remote_id and not await remote.has(each.remote_id):
                async with job.step() as space_tx:
                    await space_tx.servers.delete_push(server.id, each.digest)
    async with job.step():
        job.state["verified"] = True


@job(KIND)
async def push(job: Job) -> Reply:
    payload = PushPayload.of(job.task)
    tally = Counter[str](job.state.get("tally", {}))
    declined = set[str]()
    while True:  # Until nothing differs, as memories go on changing meanwhile.
        async with job.app.db.reading(job.space_id) as space_tx:
            server = await space_tx.servers.get(payload.server)
            if not server or server.mode == Mode.IDLE:
                return Reply("That server is no longer connected to this space.")
            change = await difference(job.app, space_tx, server)
        left = [each.id for digest, each in change.wanted.items() if digest in declined]
        change = replace(change, wanted={key: each for key, each in change.wanted.items() if key not in declined})
        if payload.verify and change.pushed and not job.state.get("verified"):
            await _verify(job, server, change.pushed)
            continue
        job.state["verified"] = True
        if not change:
            break
        async with await reach(job.app, server) as remote:
            if change.stale:
                await job.progress("Removing", None, count(len(change.stale), "entry"))
                tally["removed"] += await withdraw(job.app, server, remote, change.stale, settle=True)
            if change.missing:
                declined |= await _send(job, server, remote, change, tally)
    if left:
        raise Blocked(
            "server_refused",
            f"{server.name} has all but {count(len(left), 'memory')}, which its filter declined: "
            f"{', '.join(map(str, left[:20]))}. Change the filter there or the wording here, then retry.",
        )
    data = {"added": tally["added"], "removed": tally["removed"], "there": len(change.pushed)}
    if server.mode == Mode.LEAVING:
        await drop(job.app, server)
        return Reply(f"I took {count(data['removed'], 'memory')} off {server.name}, and disconnected it.", data=data)
    changed = f"{data['added']:,} added, {data['removed']:,} removed"
    text = f"{server.name} has {count(data['there'], 'memory')} from me: {changed}."
    return Reply(f"{text} {change.going.remark}".strip(), data=data | {"withheld": len(change.going.withheld)})
