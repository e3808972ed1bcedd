"""Serves the page and takes its uploads. Upload links live in memory, so a restart ends them."""

import asyncio
import logging
import os
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import quote

from aiohttp import ClientError, web
from aiohttp.http import HttpProcessingError

from adapters.web.settings import WebSettings
from skills.core.chat import Upload
from skills.core.disk import write_stream
from skills.core.errors import Refusal, Unavailable, log_fault
from skills.core.replies import spell
from skills.text.strings import checksum, clean, shorten, size
from store.errors import StoreError

log = logging.getLogger(__name__)

STALL_SECONDS = 120.0
GONE = "This link has been used or has expired. Ask the bot for a new one with its upload command."
EXPIRED = "This link has expired. Ask the bot for the file again."
_CHUNK = 1 << 20
_FILES = {
    "/": ("page.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src data:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}


@dataclass
class _Link:
    owner: int
    receive: Callable[[Upload], Awaitable[str]]
    expires_at: float
    in_use: bool = False


class UploadServer:
    """The `skills.core.ports.upload_page.UploadPage`."""

    def __init__(self, settings: WebSettings, largest: int, find: Callable[[str], Awaitable[Path | None]]) -> None:
        """`find` gives the file that a download link stands for."""
        self.address = settings.address
        self._find = find
        self.settings = settings
        self.minutes = settings.link_minutes
        self.mark = secrets.token_hex(8)  # By which set-up knows that an address leads to this very server.
        self.trouble = ""
        self._largest = largest
        self._links: dict[str, _Link] = {}
        self._runner: web.AppRunner | None = None
        self._opening = asyncio.Lock()

    async def open(self) -> None:
        async with self._opening:
            if self._runner:
                return
            app = web.Application()
            app.add_routes(web.get(route, partial(_static, *file)) for route, file in _FILES.items())
            app.add_routes([web.get("/link", self._check), web.put("/link", self._take), web.get("/mark", self._mark)])
            app.add_routes([web.get("/file", self._describe), web.post("/file", self._give)])
            runner = web.AppRunner(app, access_log=None, shutdown_timeout=1, auto_decompress=False)
            await runner.setup()
            try:
                await web.TCPSite(runner, self.settings.interface, self.settings.port).start()
            except OSError as error:
                await runner.cleanup()
                cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "unknown interface"
                trouble = f"The upload page cannot listen on port {self.settings.port}: {cause}. Change [web] port."
                if self.settings.address and trouble != self.trouble:
                    log.warning("%s", trouble)
                self.trouble = trouble
            else:
                self._runner, self.trouble = runner, ""

    async def close(self) -> None:
        if runner := self._runner:
            self._runner = None
            await runner.cleanup()

    async def link(self, owner: int, receive: Callable[[Upload], Awaitable[str]]) -> str | None:
        if self.settings.address:
            await self.open()
        if not (self.settings.address and self._runner):
            return None
        now = time.monotonic()
        self._links = {key: each for key, each in self._links.items() if each.owner != owner and each.expires_at > now}
        token = secrets.token_urlsafe(24)
        self._links[checksum(token)] = _Link(owner, receive, now + 60 * self.minutes)
        # Browsers keep what follows # to themselves, so it reaches no proxy's log and no link preview.
        return f"{self.settings.address}/#{token}"

    def _usable(self, request: web.Request) -> _Link | None:
        link = self._links.get(checksum(request.headers.get("X-Link", "")))
        return link if link and not link.in_use and link.expires_at > time.monotonic() else None

    async def _mark(self, request: web.Request) -> web.Response:
        return _answer(200, self.mark)

    async def _check(self, request: web.Request) -> web.Response:
        return _answer(200, "", largest=self._largest) if self._usable(request) else _answer(410, GONE)

    async def _describe(self, request: web.Request) -> web.Response:
        path = await self._find(request.headers.get("X-Link", ""))
        return _answer(200, f"{path.name}, {size(path.stat().st_size)}") if path else _answer(410, EXPIRED)

    async def _give(self, request: web.Request) -> web.StreamResponse:
        if not (path := await self._find((await request.read()).decode(errors="replace").removeprefix("link="))):
            return web.Response(status=410, text=EXPIRED, headers=_HEADERS)
        saved = {
            "Content-Type": "application/octet-stream",
            "Content-Disposition": f"attachment; filename*=UTF-8''{quote(path.name)}",
        }
        return web.FileResponse(path, headers=_HEADERS | saved)

    async def _take(self, request: web.Request) -> web.Response:
        if not (link := self._usable(request)):
            return _answer(410, GONE)
        name = shorten(clean(request.query.get("name", "")).replace("\\", "/").rpartition("/")[2], 200) or "upload"
        link.in_use = True
        try:
            text = await link.receive(Upload(name, request.content_length, partial(_save, request), _nothing_to_remove))
        except (Refusal, StoreError, Unavailable) as error:
            link.in_use = False  # Nothing was taken, so the link may be tried again.
            return _answer(422, str(error))
        except Exception as error:
            link.in_use = False
            return _answer(500, f"Something went wrong. Tell the operator: fault {log_fault(log, 'an upload', error)}.")
        return _answer(200, text)


def _answer(status: int, text: str, **more: int) -> web.Response:
    return web.json_response({"text": spell(text, str, str), **more}, status=status, headers=_HEADERS)


async def _static(name: str, kind: str, request: web.Request) -> web.Response:
    body = Path(__file__).with_name(name).read_bytes()
    return web.Response(body=body, content_type=kind, charset="utf-8", headers=_HEADERS)


async def _nothing_to_remove() -> bool:
    return True


async def _save(request: web.Request, path: Path, limit: int) -> None:
    async def chunks() -> AsyncIterator[bytes]:
        while chunk := await _read(request):
            yield chunk

    too_large = Refusal(f"That file is over {size(limit)}, the limit. Unpack it and send the conversations.")
    await write_stream(path, chunks(), limit, too_large)


async def _read(request: web.Request) -> bytes:
    try:
        async with asyncio.timeout(STALL_SECONDS):
            return await request.content.read(_CHUNK)
    except (OSError, ClientError, HttpProcessingError, web.RequestPayloadError) as error:
        raise Refusal("The upload broke off. Choose the file again.") from error
