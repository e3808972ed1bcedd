"""Share pages as the rest of the bot sees them. Playwright and the parsers load only when a link is fetched."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from adapters.shares.settings import ShareSettings
from skills.core.ports.share_pages import Link, Share
from skills.share import failures
from skills.share.links import share_link

if TYPE_CHECKING:
    from playwright.async_api import BrowserContext

    from adapters.shares.browser import Chromium


class BrowserPages:
    """`SharePages` on Chromium. `prepare` sees each window first, and may serve it saved pages."""

    def __init__(
        self, settings: ShareSettings, prepare: Callable[["BrowserContext"], Awaitable[None]] | None = None
    ) -> None:
        self._settings = settings
        self._prepare = prepare
        self._chromium: Chromium | None = None

    @property
    def is_open(self) -> bool:
        return self._chromium is not None and self._chromium.is_open

    async def fetch(self, link: Link) -> Share:
        from playwright.async_api import Error

        from adapters.shares.browser import Chromium
        from adapters.shares.providers import PROVIDERS
        from adapters.shares.visit import Visit

        link = share_link(link.url)
        provider, limit = PROVIDERS[link.provider], self._settings.time_limit
        self._chromium = self._chromium or Chromium(self._settings)
        try:
            async with self._chromium.window(provider.hosts(link)) as window, asyncio.timeout(limit):
                if self._prepare:
                    await self._prepare(window)
                return await Visit(await window.new_page(), provider, link, limit).read()
        except TimeoutError:
            raise failures.timed_out(link.name, limit) from None
        except Error:
            raise failures.unreachable(link.name, "the browser stopped") from None

    def render(self, share: Share, retrieved: str) -> str:
        from adapters.shares.page import render

        return render(share, retrieved)

    async def close(self) -> None:
        if self._chromium:
            await self._chromium.close()
