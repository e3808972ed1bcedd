"""Writing a Hermes home once."""

import asyncio
from pathlib import Path

from skills.agents.hermes import links, report, sync
from skills.core.context import Context
from skills.core.replies import Reply, cmd

EVERYONE = "Everyone who talks to that Hermes profile gets these files, and they go to its model with every message."
NEXT_SESSION = "Hermes reads them when its next session starts."


async def export_hermes(ctx: Context, path: Path) -> Reply:
    async with ctx.app.ports.hermes().open(path, to_write=True, create=True) as home:
        ledger = await asyncio.to_thread(home.ledger)
        replaced = await links.rivals(ctx, path, ledger, take_over=False)
        async with ctx.read() as space_tx:
            standing = any(each.path == str(path) and each.files == "standing" for each in await links.of(space_tx))
        # The link is how forgetting finds this copy later.
        link = await links.claim(ctx, path, replaced, files="standing" if standing else "once")
        outcome = await sync.write(ctx.app, link, home, ledger, afresh=True)
    advice = "" if standing else f"{cmd('connect hermes')} would keep them up to date."
    return report.reply(ctx, outcome, path, f"Wrote to {path}", EVERYONE, f"{NEXT_SESSION} {advice}".strip())
