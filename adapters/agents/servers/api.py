"""What the servers that speak HTTP share. No error repeats an answer's body, which may quote a memory or the key."""

import json
import logging
from collections.abc import Container, Iterable
from datetime import UTC, datetime
from types import UnionType
from typing import Any, Self
from urllib.parse import quote, urlsplit

import httpx

from skills.core.errors import Blocked, Unavailable
from skills.core.ports.memory_servers import Target

PAGE = 100
LARGEST_ANSWER = 32 << 20
SECONDS = 120.0  # A server may wait for a model of its own.

# It logs every address, and some servers name their files after what they hold.
logging.getLogger("httpx").setLevel(logging.WARNING)


def part(name: str) -> str:
    """As one step of a path."""
    return quote(name, safe="") if name.strip(".") else name.replace(".", "%2E")


def iso(time: float | None) -> str | None:
    return None if time is None else datetime.fromtimestamp(time, UTC).isoformat()


class Api:
    named = False

    def __init__(self, target: Target) -> None:
        self.target = target
        self.who = f"{target.kind} at {urlsplit(target.address).netloc}"

    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.target.key}"} if self.target.key else {}

    async def __aenter__(self) -> Self:
        # A proxy would read whatever is not encrypted.
        through_proxy = self.target.address.startswith("https:")
        timeout = httpx.Timeout(SECONDS, connect=10)
        self.client = httpx.AsyncClient(headers=self.headers(), timeout=timeout, trust_env=through_proxy)
        return self

    async def __aexit__(self, *error: object) -> None:
        await self.client.aclose()

    async def prepare(self) -> None:
        """Most servers make a namespace at its first use."""

    async def call(self, method: str, path: str, body: Any = None, *, absent: Container[int] = (), **query: Any) -> Any:
        """The answer's JSON. None if it is empty, or if its status is one of `absent`."""
        content = bytearray()
        try:
            async with self.client.stream(method, self.target.address + path, json=body, params=query) as answer:
                async for piece in answer.aiter_bytes():
                    content += piece
                    if len(content) > LARGEST_ANSWER:
                        raise self.strange()
        except httpx.InvalidURL:
            raise self.strange() from None
        except httpx.HTTPError as error:
            trouble = "does not answer" if isinstance(error, httpx.TimeoutException) else "cannot be reached"
            raise Unavailable(f"{self.who} {trouble}.") from None
        if answer.status_code in absent:
            return None
        if not answer.is_success:
            raise self.failure(answer, bytes(content))
        try:
            return json.loads(content) if content.strip() else None
        except (ValueError, RecursionError):
            raise self.strange() from None

    def failure(self, answer: httpx.Response, content: bytes) -> Exception:
        status, wait = answer.status_code, answer.headers.get("Retry-After", "")
        if status in (408, 409, 425, 429) or status >= 500:
            return Unavailable(
                f"{self.who} is busy or failing (HTTP {status}).", int(wait) if wait.isdecimal() else None
            )
        if status in (401, 403):
            cause = "refused the key for this namespace" if self.target.key else "needs a key"
            return Blocked(
                "server_key", f"{self.who} {cause}. The operator gives one with “hearthkeep server add --key-env”."
            )
        if status == 402:
            return Blocked("server_credit", f"The account for {self.who} has no credit left. Add some, then retry.")
        if status in (404, 405) or status < 400:
            return self.strange()
        return Blocked("server_refused", f"{self.who} refused a request (HTTP {status}). Its own log says why.")

    def strange(self) -> Blocked:
        return Blocked(
            "server_address", f"{self.who} does not answer as {self.target.kind} does. Check its address and version."
        )

    def at(self, answer: Any, *path: str | int, sort: type | UnionType = str) -> Any:
        """A part that the answer must have."""
        try:
            for step in path:
                answer = answer[step]
        except (KeyError, IndexError, TypeError):
            raise self.strange() from None
        if not isinstance(answer, sort):
            raise self.strange()
        return answer

    def fresh(self, seen: set[str], ids: Iterable[str]) -> None:
        """A server that ignores paging would give its first page for ever."""
        if (page := set(ids)) and page <= seen:
            raise self.strange()
        seen |= page
