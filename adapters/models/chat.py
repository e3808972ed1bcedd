"""Chat models over HTTP: any OpenAI-compatible server, and Anthropic's and Ollama's APIs."""

import asyncio
import json
from dataclasses import replace
from typing import Any, Protocol

import httpx

from adapters.models.anthropic import Anthropic
from adapters.models.failures import Failure, unreachable
from adapters.models.ollama import Ollama
from adapters.models.openai import OpenAi
from skills.core.errors import Blocked
from skills.core.ports.chat_models import Answer, Request, Unanswered, tokens
from skills.core.ports.endpoint import Endpoint

LARGEST_ANSWER = 4 << 20


class Dialect(Protocol):
    def url(self, endpoint: Endpoint) -> str: ...

    def headers(self, key: str | None) -> dict[str, str]: ...

    def body(self, endpoint: Endpoint, request: Request) -> dict[str, Any]: ...

    def answer(self, body: Any) -> Answer:
        """Raises LookupError, TypeError or AttributeError for a body of another shape."""

    def adapt(self, complaint: str) -> bool:
        """Stop sending an option that the server complains of. False if there is none."""


class HttpChatModels:
    def __init__(self) -> None:
        self._dialects: dict[tuple[str, str, str], Dialect] = {}

    async def ask(self, endpoint: Endpoint, request: Request) -> Answer:
        dialect = self._dialects.setdefault((endpoint.api, endpoint.url, endpoint.model), _dialect(endpoint))
        while True:
            status, headers, body = await _post(endpoint, dialect, request)
            # OpenRouter reports some failures inside a 200.
            if status == 200 and not (isinstance(body, dict) and body.get("error")):
                return _answer(endpoint, dialect, request, body)
            failure = Failure(status, body, headers.get("retry-after"))
            if answer := failure.answer(request):
                return answer
            if isinstance(dialect, Ollama) and status in (404, 405) and "model" not in failure.complaint:
                dialect = OpenAi(endpoint)  # A proxy in front of it may pass on only /v1.
            elif not (failure.status in (400, 422) and dialect.adapt(failure.complaint)):
                raise failure.error(endpoint, request)


def _dialect(endpoint: Endpoint) -> Dialect:
    if endpoint.api == "anthropic":
        return Anthropic()
    # Its port tells it where it was chosen by address, or by a release that knew only the other two APIs.
    return Ollama() if endpoint.api == "ollama" or endpoint.url.endswith(":11434/v1") else OpenAi(endpoint)


async def _post(endpoint: Endpoint, dialect: Dialect, request: Request) -> tuple[int, httpx.Headers, Any]:
    headers = dialect.headers(endpoint.key.get_secret_value() if endpoint.key else None)
    content = json.dumps(dialect.body(endpoint, request), ensure_ascii=False).encode(errors="replace")
    received = bytearray()
    try:
        # A client for each call shares no cookies between profiles. Text for a nearby server never goes by a proxy.
        async with (
            asyncio.timeout(endpoint.timeout),
            httpx.AsyncClient(timeout=httpx.Timeout(None, connect=15), trust_env=not endpoint.nearby) as client,
            client.stream(
                "POST",
                dialect.url(endpoint),
                content=content,
                headers=headers | {"content-type": "application/json"},
            ) as response,
        ):
            async for chunk in response.aiter_bytes():
                received += chunk
                if len(received) > LARGEST_ANSWER:
                    raise _not_a_model(endpoint)
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
        raise unreachable(endpoint, error) from None
    try:
        body = json.loads(received)
    except (ValueError, RecursionError):
        body = None
    if response.status_code == 200 and body is None and bytes(received.lstrip()[:1]) in (b"", b"{"):
        raise Unanswered(f"The answer from {endpoint.host} broke off.")
    return response.status_code, response.headers, body


def _answer(endpoint: Endpoint, dialect: Dialect, request: Request, body: Any) -> Answer:
    try:
        answer = dialect.answer(body)
    except (LookupError, TypeError, AttributeError):
        raise _not_a_model(endpoint) from None
    answer = replace(answer, tokens_in=_count(answer.tokens_in), tokens_out=_count(answer.tokens_out))
    if endpoint.nearby and (window := _outgrown(answer.tokens_in or 0, tokens(request.instructions + request.text))):
        raise Blocked(
            "model_context",
            f"{endpoint.model} read only the last {answer.tokens_in:,} tokens of the text. "
            f"Give it a larger window on its server, or choose it again with context {window}.",
        )
    return answer


def _outgrown(read: int, sent: int) -> int | None:
    """The window that a prompt was cut to fit. Ollama keeps a full one, or in newer versions half and two tokens."""
    for window in (2048, 4096, 8192):
        if (0 <= window - read <= 2 and sent > 1.15 * window) or (read == window // 2 + 2 and sent > 0.75 * window):
            return window
    return None


def _count(value: object) -> int | None:
    return value if type(value) is int and 0 < value < 1e9 else None


def _not_a_model(endpoint: Endpoint) -> Blocked:
    return Blocked(
        "model_address",
        f"{endpoint.url} did not answer as a chat model does. Check the address, which usually ends in /v1.",
    )
