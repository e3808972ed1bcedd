"""Carrying a forgetting to the servers at once, and saying what could not be reached."""

import asyncio

from skills.core.app import App
from skills.core.errors import Refusal, Unavailable
from skills.core.hooks import Erased, Line, removes_copies
from skills.servers.connections import reach, source_key
from skills.servers.pushing import difference, withdraw
from skills.text.strings import count
from store.servers import Push, Server

PATIENCE = 120.0  # Seconds for one server. Someone is waiting for the report.
_HISTORIES = {"mem0": "its history of changes", "openviking": "a log file of its vector store"}


async def _reach(app: App, server: Server, stale: list[Push], erased: Erased) -> list[Line]:
    async with await reach(app, server) as remote:
        removed = await withdraw(app, server, remote, stale, settle=erased.everything)
        entries = [each async for page in remote.pages() for each in page.entries]
    lines = [Line(f"Removed {count(removed, 'entry')} from {server.name}.")] if removed else []
    left = [each for each in entries if (each.ours if erased.everything else erased.holds(each.text))]
    if left:
        text = f"{count(len(left), 'entry')} that {server.name} made by itself, or got elsewhere. Delete them there."
        lines.append(Line(text, reached=False))
    if removed and server.kind in _HISTORIES:
        lines.append(Line(f"{server.name} keeps deleted words in {_HISTORIES[server.kind]}.", reached=False))
    return lines


@removes_copies
async def remove_copies(app: App, erased: Erased) -> list[Line]:
    work = []
    async with app.db.reading(erased.space_id) as space_tx:
        for space_id in (erased.space_id, *await space_tx.tx.profiles.merged_spaces(erased.space_id)):
            servers = space_tx.tx.space(space_id).servers
            for server in await servers.all():
                pushed = await servers.pushes(server.id)
                if erased.everything:
                    stale = pushed
                elif space_id == erased.space_id:
                    stale = (await difference(app, space_tx, server)).stale
                else:
                    stale = [each for each in pushed if each.memory_id in erased.memory_ids]
                if pushed or (
                    not erased.everything and await space_tx.conversations.keyed(source_key(server), brief=True)
                ):
                    work.append((server, stale))
    lines = []
    for server, stale in work:
        try:
            async with asyncio.timeout(None if erased.everything else PATIENCE):
                lines += await _reach(app, server, stale, erased)
        except (Refusal, Unavailable, TimeoutError) as error:
            again = stale and server.space_id == erased.space_id and not erased.everything
            then = "A task on your board goes on trying." if again else "Look for it there, and delete it."
            lines.append(Line(f"Any copy in {server.name}. {str(error) or 'It is slow.'} {then}", reached=False))
    return lines
