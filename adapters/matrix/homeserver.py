"""Requests to the homeserver, with its failures sorted into temporary and permanent.

matrix-nio keeps the encryption keys. Its own requests return errors instead of raising them, retry without end and
sleep through rate limits, so everything else goes through here.
"""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any
from urllib.parse import quote

import aiohttp

from skills.core.chat import Undeliverable
from skills.core.errors import Unavailable

Json = dict[str, Any]

# A large file may take any time in all, as long as it keeps moving. A sync is silent for up to 30 s.
_PATIENCE = aiohttp.ClientTimeout(total=None, connect=20, sock_read=90)


class Rejected(Undeliverable):
    def __init__(self, status: int, body: Json) -> None:
        self.status = status
        self.body = body
        self.code = str(body.get("errcode", ""))
        super().__init__(f"The homeserver refused the request ({status} {self.code}).")


class RateLimited(Unavailable):
    def __init__(self, seconds: float) -> None:
        super().__init__(f"The homeserver asks the bot to wait {seconds:.0f} s.", seconds)
        self.seconds = seconds


class LoggedOut(Unavailable):
    """The token is no longer valid. Messages can wait for the next login, so this is no reason to drop them."""


def path(*parts: str, version: str = "v3") -> str:
    return f"/_matrix/client/{version}/" + "/".join(quote(part, safe="") for part in parts)


class Homeserver:
    def __init__(self, address: str, token: str = "") -> None:
        self.address = address
        self.token = token
        self._http = aiohttp.ClientSession(timeout=_PATIENCE)

    async def __aenter__(self) -> "Homeserver":
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._http.close()

    async def get(self, path: str, **query: str) -> Any:
        return await self.call("GET", path, params=query)

    async def post(self, path: str, body: Json) -> Any:
        return await self.call("POST", path, json=body)

    async def put(self, path: str, body: Json) -> Any:
        return await self.call("PUT", path, json=body)

    async def call(self, method: str, path: str, **options: Any) -> Any:
        async with self.stream(method, path, **options) as response:
            try:
                return await response.json(content_type=None)
            except ValueError:
                raise Unavailable(f"{self.address} does not answer like a Matrix homeserver.") from None

    @asynccontextmanager
    async def stream(
        self, method: str, path: str, headers: Mapping[str, str] | None = None, **options: Any
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        if self._http.closed:  # A post can wait out a rate limit for longer than its connection lasts.
            raise Unavailable(f"The connection to {self.address} has ended.")
        headers = {**(headers or {}), **({"Authorization": f"Bearer {self.token}"} if self.token else {})}
        try:
            async with self._http.request(method, self.address + path, headers=headers, **options) as response:
                if response.status >= 400:
                    raise await _failure(response)
                yield response
        except (aiohttp.ClientError, TimeoutError) as error:
            raise Unavailable(f"{self.address} cannot be reached ({type(error).__name__}).") from None


async def _failure(response: aiohttp.ClientResponse) -> Exception:
    body: Json = {}
    with suppress(ValueError, TypeError):
        body = dict(await response.json(content_type=None))
    if response.status == 429:
        header = response.headers.get("Retry-After", "")
        return RateLimited(body.get("retry_after_ms", 0) / 1000 or (int(header) if header.isdecimal() else 5))
    if body.get("errcode") == "M_UNKNOWN_TOKEN":
        return LoggedOut("The homeserver has logged the bot out.")
    # Without an error code it is a proxy that speaks, as they do while the homeserver behind them restarts.
    if response.status >= 500 or (response.status != 413 and not body.keys() & {"errcode", "flows"}):
        return Unavailable(f"The homeserver is not working (HTTP {response.status}).")
    return Rejected(response.status, body)
