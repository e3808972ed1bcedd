"""Private, expiring links to one file, for what is too large to send in chat. Any process may make one."""

import secrets
import time
from pathlib import Path

from skills.core.app import App
from skills.text.strings import checksum

_NOTE = "downloads"


async def offer(app: App, path: Path) -> str | None:
    """Make a link to a file. None if the page has no address or cannot listen. Call it outside a transaction."""
    page, token, now = app.ports.upload_page(), secrets.token_urlsafe(24), time.time()
    if not page.address or page.trouble:
        return None
    async with app.db.write() as tx:
        live = {key: each for key, each in (await tx.notes.get(_NOTE) or {}).items() if each["until"] > now}
        await tx.notes.put(_NOTE, live | {checksum(token): {"path": str(path), "until": now + 60 * page.minutes}})
    return f"{page.address}/#get.{token}"


async def find(app: App, token: str) -> Path | None:
    async with app.db.read() as tx:
        offered = (await tx.notes.get(_NOTE) or {}).get(checksum(token))
    path = Path(offered["path"]) if offered and offered["until"] > time.time() else None
    return path if path and path.is_file() else None
