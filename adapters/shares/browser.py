"""One Chromium, started when it is needed and closed when it is idle."""

import asyncio
import logging
import os
import re
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from playwright.async_api import Browser, BrowserContext, Error, async_playwright

from adapters.shares.guard import SWITCHES, Guard
from adapters.shares.locate import no_browser, system_browser
from adapters.shares.settings import ShareSettings

log = logging.getLogger(__name__)

_SECRET_VARIABLE = re.compile("^HEARTHKEEP_|TOKEN|SECRET|PASSWORD|KEY", re.I)
_SECONDS_TO_CLOSE = 15


class Chromium:
    def __init__(self, settings: ShareSettings) -> None:
        self._settings = settings
        self._turn = asyncio.Lock()
        self._parts = AsyncExitStack()
        self._running: tuple[Browser, Guard] | None = None
        self._idle: asyncio.Task[None] | None = None

    @property
    def is_open(self) -> bool:
        return self._running is not None

    @asynccontextmanager
    async def window(self, hosts: Iterable[str]) -> AsyncIterator[BrowserContext]:
        """A window without cookies or history that reaches only `hosts`. Callers take turns."""
        async with self._turn:
            if self._idle:
                self._idle.cancel()
            try:
                if self._running is None or not self._running[0].is_connected():
                    await self._stop()
                    self._running = await self._start()
                browser, guard = self._running
                context = await browser.new_context(
                    proxy=guard.allowing(hosts),
                    service_workers="block",
                    accept_downloads=False,
                    locale="en-US",
                    viewport={"width": 1280, "height": 2400},  # Tall, so that a long chat takes few scrolls.
                )
                context.set_default_timeout(0)  # The caller has one limit for the whole visit.
                try:
                    yield context
                finally:
                    try:
                        await asyncio.wait_for(context.close(), _SECONDS_TO_CLOSE)
                    except (Error, TimeoutError):
                        await self._stop()
            finally:
                self._idle = asyncio.create_task(self._close_when_idle())

    async def close(self) -> None:
        async with self._turn:
            if self._idle:
                self._idle.cancel()
            await self._stop()

    async def _close_when_idle(self) -> None:
        await asyncio.sleep(self._settings.idle_time)
        async with self._turn:
            await self._stop()

    async def _stop(self) -> None:
        with suppress(Error):
            await self._parts.aclose()
        self._running = None

    async def _start(self) -> tuple[Browser, Guard]:
        program = system_browser(self._settings)
        guard = await Guard.start()
        self._parts.callback(guard.close)
        playwright = await self._parts.enter_async_context(async_playwright())
        cause = ""
        # Chromium's sandbox cannot start as root, nor in most containers.
        for sandbox in (False,) if hasattr(os, "geteuid") and os.geteuid() == 0 else (True, False):
            try:
                browser = await playwright.chromium.launch(
                    executable_path=program,
                    chromium_sandbox=sandbox,
                    proxy=guard.allowing(),
                    args=[*SWITCHES, "--blink-settings=imagesEnabled=false"],
                    env={name: value for name, value in os.environ.items() if not _SECRET_VARIABLE.search(name)},
                    timeout=60_000,
                )
            except Error as error:
                cause = "I found none" if "doesn't exist" in error.message else f"{program or 'Chromium'} did not start"
                continue
            log.info("Chromium %s started, %s its sandbox", browser.version, "with" if sandbox else "without")
            self._parts.push_async_callback(browser.close)
            return browser, guard
        await self._stop()
        raise no_browser(cause)
