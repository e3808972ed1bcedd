"""One visit to a share page: its data if there is any, its markup if not, and otherwise the reason why."""

import asyncio
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from importlib.resources import files
from urllib.parse import urlsplit

from playwright.async_api import Error, Page, Request, Response

from adapters.shares import dom
from adapters.shares.provider import CHALLENGE_TITLE, LARGEST, Call, Provider, decoded
from skills.errors import Blocked
from skills.share import failures
from skills.share.links import Link, share_link_or_none
from skills.share.model import Share

_SIGN_IN = re.compile(
    r"https://(?:(?:auth|accounts|consent)\.[^/]+/|[^/]+/(?:auth|login|log-in|sign-?in|i/flow/login)\b)"
)
_CHALLENGE_URL = re.compile(r"https://(?:www\.)?google\.com/sorry\b|https://[^/]+/api/challenge_redirect")
_ASK = """async ({path, form, largest}) => {
    const response = await fetch(path, form ? {method: "POST", body: new URLSearchParams(form)} : {});
    return [response.status, Object.fromEntries(response.headers), (await response.text()).slice(0, largest + 1)];
}"""
# Where several things went wrong, the earliest here is the likeliest cause of the rest.
_CAUSES = ("too_large", "share_deleted", "bot_challenge", "sign_in", "unreachable")
_OWN_CALL_SECONDS = 1.5  # How long a page has to ask for its data before it is asked for it.
_DRAWING_SECONDS = 15


class Visit:
    def __init__(self, page: Page, provider: Provider, link: Link, time_limit: float) -> None:
        self._page, self._provider, self._link = page, provider, link
        self._drawing_seconds = min(_DRAWING_SECONDS, time_limit / 4)
        self._address = link.url
        self._share: Share | None = None
        self._troubles: list[Blocked] = []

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
                await self._take(
                    self._provider.read_page, response.status, response.headers, await _text(response), page=True
                )
        if self._share is None and (trouble := self._cause()):
            raise trouble
        await self._wait(_OWN_CALL_SECONDS if self._provider.calls(self._link) else 0)
        for call in self._provider.calls(self._link):
            if self._share is None and not self._troubles:
                await self._ask(call)
        await self._wait(1 if self._troubles else self._drawing_seconds, or_turns=True)
        if self._share is None and await self._has_turns():
            shown = await self._scroll()
            self._share = self._share or shown  # The data may have come meanwhile.
        if self._share is None:
            raise self._detour() or self._cause() or failures.changed_layout(self._link.name)
        return self._share

    def _follow(self, request: Request) -> None:
        """Redirects that the guard refuses are seen here too."""
        with suppress(Error):
            if request.is_navigation_request() and request.frame == self._page.main_frame:
                self._address = request.url
                if (link := share_link_or_none(request.url)) and link.provider == self._link.provider:
                    self._link = link  # A short link has now shown its share.

    def _detour(self) -> Blocked | None:
        name = self._link.name
        for address in (self._address, self._page.url):
            if _CHALLENGE_URL.match(address):
                return failures.challenge(name)
            if _SIGN_IN.match(address):
                return failures.sign_in(name)
        return None if share_link_or_none(self._address) == self._link else failures.led_away(name)

    def _cause(self) -> Blocked | None:
        return min(self._troubles, key=lambda trouble: (*_CAUSES, trouble.kind).index(trouble.kind), default=None)

    async def _overhear(self, response: Response) -> None:
        if self._provider.is_data(response.url, self._link):
            path = urlsplit(response.url).path
            telling = all(call.telling for call in self._provider.calls(self._link) if call.path == path)
            with suppress(Error):
                await self._take(
                    self._provider.read_data, response.status, response.headers, await _text(response), telling=telling
                )

    async def _ask(self, call: Call) -> None:
        with suppress(Error):
            status, headers, body = await self._page.evaluate(
                _ASK, {"path": call.path, "form": call.form, "largest": LARGEST}
            )
            await self._take(self._provider.read_data, status, headers, body, telling=call.telling)

    async def _take(
        self,
        reader: Callable[[str], Share | None],
        status: int,
        headers: dict[str, str],
        body: str,
        *,
        page: bool = False,
        telling: bool = True,
    ) -> None:
        """Data comes first: a chat can quote any of the phrases by which a failure is known."""
        name = self._link.name
        try:
            if len(body) > LARGEST:
                raise failures.too_large()
            share = await asyncio.to_thread(reader, body)
        except Blocked as trouble:
            self._troubles.append(trouble)
            return
        if share:
            self._share = self._share or share
        elif headers.get("cf-mitigated") == "challenge" or (status >= 400 and CHALLENGE_TITLE.search(body)):
            self._troubles.append(failures.challenge(name))
        elif not telling:
            return
        elif status in (400, 404, 410) and (page or decoded(body) is not None):
            self._troubles.append(failures.deleted(name))
        elif status == 401 or (status == 403 and decoded(body) is not None):
            self._troubles.append(failures.sign_in(name))
        elif status == 403:
            self._troubles.append(failures.challenge(name))
        elif status == 429 or status >= 500:
            self._troubles.append(failures.unreachable(name, f"it answered with error {status}"))

    async def _wait(self, seconds: float, or_turns: bool = False) -> None:
        clock = asyncio.get_running_loop().time
        until = clock() + seconds
        while self._share is None:
            if detour := self._detour():
                raise detour
            with suppress(Error):
                if self._provider.state and (state := await self._page.evaluate(self._provider.state)):
                    await self._take(self._provider.read_data, 200, {}, str(state))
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
        return bool(await self._page.evaluate("document.readyState === 'complete'"))

    async def _scroll(self) -> Share | None:
        script = files(__package__).joinpath("scroll.js").read_text("utf-8")
        markup = await self._page.evaluate(script, {"selector": self._provider.layout.turns, "largest": LARGEST})
        if not isinstance(markup, str):
            raise failures.too_large()
        title, provider = await self._page.title(), self._provider
        return await asyncio.to_thread(lambda: dom.read(provider.key, provider.layout, dom.parse(markup), title))


async def _text(response: Response) -> str:
    return (await response.body())[: LARGEST + 1].decode(errors="replace")
