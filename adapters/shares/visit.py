"""One visit to a share page: its data if there is any, its markup if not, and otherwise the reason why."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from urllib.parse import urljoin, urlsplit

from playwright.async_api import Error, Page, Request, Response

from adapters.shares import dom
from adapters.shares.diagnosis import Answer, likeliest, trouble_in, wall_at
from adapters.shares.provider import LARGEST, Call, Provider
from skills.core.errors import Blocked
from skills.core.ports.share_pages import Link, Share
from skills.share import failures
from skills.share.links import share_link_or_none

_ASK = """async ({url, form, largest}) => {
    const response = await fetch(url, form ? {method: "POST", body: new URLSearchParams(form)} : {});
    return [response.status, Object.fromEntries(response.headers), (await response.text()).slice(0, largest + 1)];
}"""
_OWN_CALL_SECONDS = 1.5  # How long a page has to ask for its data before it is asked for it.
_DRAWING_SECONDS = 15
_LAST_LOOK_SECONDS = 2.0  # A page whose call failed may still have another way to its data.


class Visit:
    def __init__(self, page: Page, provider: Provider, link: Link, time_limit: float) -> None:
        self._page, self._provider, self._link = page, provider, link
        self._drawing_seconds = min(_DRAWING_SECONDS, time_limit / 4)
        self._address = link.url
        self._share: Share | None = None
        self._troubles: list[Blocked] = []
        # Our own calls may fail only because the provider has moved on, so the page still gets its full time.
        self._hints: list[Blocked] = []
        self._asked: set[str] = set()

    async def read(self) -> Share:
        self._page.on("request", self._follow)
        self._page.on("response", self._overhear)
        try:
            share = await self._read()
        except Error as error:
            # The error's own text can quote the page, so only its code is passed on.
            code = re.search(r"net::(\w+)", error.message)
            raise self._detour() or failures.unreachable(
                self._link.name, code[1] if code else "the page broke"
            ) from None
        return replace(share, link=self._link)

    async def _read(self) -> Share:
        response = await self._page.goto(self._link.url, wait_until="commit")
        if detour := self._detour():
            raise detour
        if response:
            with suppress(Error):  # A page that moves on at once takes its first body with it.
                self._troubles += await self._take(self._provider.read_page, await _answer(response, is_page=True))
        if self._share is None and (trouble := likeliest(self._troubles)):
            raise trouble
        await self._wait(_OWN_CALL_SECONDS if self._provider.calls(self._link) else 0)
        for call in self._provider.calls(self._link):
            if self._share is None and not self._troubles:
                await self._ask(call)
        await self._wait(_LAST_LOOK_SECONDS if self._troubles else self._drawing_seconds, or_turns=True)
        if self._share is None and await self._has_turns():
            shown = await self._scroll()
            self._share = self._share or shown  # The data may have come meanwhile.
        if self._share is None:
            with suppress(Error):
                if Answer(200, {}, await self._page.content()).is_challenge:  # A script may have put one up.
                    raise failures.challenge(self._link.name)
            raise self._detour() or likeliest(self._troubles or self._hints) or failures.changed_layout(self._link.name)
        return self._share

    def _follow(self, request: Request) -> None:
        """Redirects that the guard refuses are seen here too."""
        with suppress(Error):
            if request.is_navigation_request() and request.frame == self._page.main_frame:
                self._address = request.url
                if (link := share_link_or_none(request.url)) and link.provider == self._link.provider:
                    self._link = link  # A short link has now shown its share.

    def _detour(self) -> Blocked | None:
        if wall := wall_at(self._address, self._link.name) or wall_at(self._page.url, self._link.name):
            return wall
        return None if share_link_or_none(self._address) == self._link else failures.led_away(self._link.name)

    async def _overhear(self, response: Response) -> None:
        if self._provider.is_data(response.url, self._link) and response.url not in self._asked:
            path = urlsplit(response.url).path
            telling = all(call.telling for call in self._provider.calls(self._link) if call.path == path)
            with suppress(Error):
                self._troubles += await self._take(self._provider.read_data, await _answer(response), telling)

    async def _ask(self, call: Call) -> None:
        url = urljoin(self._link.url, call.path)
        self._asked.add(url)
        with suppress(Error):
            status, headers, body = await self._page.evaluate(_ASK, {"url": url, "form": call.form, "largest": LARGEST})
            self._hints += await self._take(self._provider.read_data, Answer(status, headers, body), call.telling)
        self._asked.discard(url)

    async def _take(self, reader: Callable[[str], Share | None], answer: Answer, telling: bool = True) -> list[Blocked]:
        """Keeps the share, or gives what stands in its way. Data comes first: a chat can quote any error message."""
        if len(answer.body) > LARGEST:
            return [failures.too_large()]
        try:
            share = await asyncio.to_thread(reader, answer.body)
        except Blocked as trouble:
            return [trouble]
        self._share = self._share or share
        found = None if share else trouble_in(answer, self._link.name)
        return [found] if found and (telling or answer.is_challenge) else []

    async def _wait(self, seconds: float, or_turns: bool = False) -> None:
        clock = asyncio.get_running_loop().time
        until = clock() + seconds
        while self._share is None:
            if detour := self._detour():
                raise detour
            with suppress(Error):
                if self._provider.state and (state := await self._page.evaluate(self._provider.state)):
                    self._troubles += await self._take(self._provider.read_data, Answer(200, {}, str(state)))
            if self._share or (await self._has_turns() if or_turns else self._troubles):
                return
            # A page whose scripts are still on their way has not had its chance. The time limit ends that wait.
            if clock() > until and (not or_turns or self._troubles or await self._has_loaded()):
                return
            await asyncio.sleep(0.1)

    async def _has_turns(self) -> bool:
        with suppress(Error):
            return await self._page.locator(self._provider.layout.turns).count() > 0
        return False

    async def _has_loaded(self) -> bool:
        with suppress(Error):
            return bool(await self._page.evaluate("document.readyState === 'complete'"))
        return False

    async def _scroll(self) -> Share | None:
        script = files(__package__).joinpath("scroll.js").read_text("utf-8")
        markup = await self._page.evaluate(script, {"selector": self._provider.layout.turns, "largest": LARGEST})
        if not isinstance(markup, str):
            raise failures.too_large()
        title, provider = await self._page.title(), self._provider
        return await asyncio.to_thread(lambda: dom.read(provider.key, provider.layout, dom.parse(markup), title))


async def _answer(response: Response, is_page: bool = False) -> Answer:
    body = (await response.body())[: LARGEST + 1].decode(errors="replace")
    return Answer(response.status, response.headers, body, is_page)
