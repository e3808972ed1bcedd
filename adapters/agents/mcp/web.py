"""MCP over HTTP at /mcp, and the Hermes plugin's one question at /hermes. Both need a bearer token."""

import asyncio
import logging
import re
import socket
from collections.abc import MutableMapping
from typing import Any

import httpx
from aiohttp import web
from aiohttp.typedefs import Handler
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic import ValidationError

from adapters.agents.mcp.server import Asked, build
from skills.agents import tokens
from skills.agents.hermes import speakers
from skills.core.app import App
from skills.core.context import Context
from skills.core.errors import Refusal, log_fault

log = logging.getLogger(__name__)
LARGEST_REQUEST = 256 << 10
_LOOPBACK = re.compile(r"https?://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?")


class WebServer:
    """No MCP session outlives its request, so there is none to carry from one token to another."""

    def __init__(self, app: App, address: str) -> None:
        self.app = app
        self._address = address
        self._sessions = StreamableHTTPSessionManager(
            build(_admitted), json_response=True, stateless=True, max_request_body_size=LARGEST_REQUEST
        )

    async def serve(self, listening: socket.socket, stop: asyncio.Event) -> None:
        # These libraries' messages can quote a request, and so a person.
        (silent := log.getChild("aiohttp")).setLevel(logging.CRITICAL)
        logging.getLogger("mcp").setLevel(logging.CRITICAL)
        site = web.Application(middlewares=[_answer_errors], client_max_size=LARGEST_REQUEST)
        site.add_routes([web.route("*", "/mcp{slash:/?}", self._mcp), web.post("/hermes{slash:/?}", self._hermes)])
        runner = web.AppRunner(site, access_log=None, logger=silent, shutdown_timeout=3, auto_decompress=False)
        async with self._sessions.run():
            await runner.setup()
            try:
                await web.SockSite(runner, listening).start()
                await stop.wait()
            finally:
                await runner.cleanup()

    async def _mcp(self, request: web.Request) -> web.Response:
        """The SDK is an ASGI application, which httpx calls in this process."""
        if self._from_another_site(request.headers.get("origin", "")):
            return _error(403, "A web page on another site may not use this server.")
        ctx = await tokens.admit(self.app, _bearer(request))
        if request.method != "POST":
            # GET would open a stream for the server's own messages, and DELETE end a session. There are none of either.
            raise web.HTTPMethodNotAllowed(request.method, ["POST"])

        async def sdk(scope: MutableMapping[str, Any], receive: Any, send: Any) -> None:
            await self._sessions.handle_request({**scope, "hearthkeep": ctx}, receive, send)

        asked = httpx.Request("POST", "http://localhost/mcp", headers=request.raw_headers, content=await request.read())
        answer = await httpx.ASGITransport(sdk).handle_async_request(asked)
        return web.Response(status=answer.status_code, headers=answer.headers, body=await answer.aread())

    def _from_another_site(self, origin: str) -> bool:
        """MCP requires this check. A program sends no origin, or one in a scheme of its own."""
        ours = f"{self._address}/".startswith(f"{origin}/") or _LOOPBACK.fullmatch(origin)
        return origin.startswith(("http", "null")) and not ours

    async def _hermes(self, request: web.Request) -> web.Response:
        try:
            asked = speakers.Request.model_validate_json(await request.read())
        except ValidationError:
            return _error(400, "That is not the plugin's request. Install the plugin again.")
        return web.json_response({"text": await speakers.answer(self.app, _bearer(request), asked)})


@web.middleware
async def _answer_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except (web.HTTPException, ConnectionResetError):
        raise
    except Refusal as refusal:
        return _error(401, str(refusal), {"WWW-Authenticate": "Bearer"})
    except Exception as error:
        return _error(500, f"Fault {log_fault(log, 'a request from an agent', error)}.")


def _error(status: int, text: str, headers: dict[str, str] | None = None) -> web.Response:
    return web.json_response({"error": text}, status=status, headers=headers)


def _bearer(request: web.Request) -> str:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


async def _admitted(asked: Asked) -> Context:
    assert asked.request
    ctx: Context = asked.request.scope["hearthkeep"]
    return ctx
