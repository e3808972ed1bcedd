"""MCP over HTTP at /mcp, and the Hermes plugin's one question at /hermes. Both need a bearer token."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import RequestBodyLimitMiddleware
from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from adapters.agents.mcp.server import Asked, build
from skills.agents import tokens
from skills.agents.hermes import speakers
from skills.core.app import App
from skills.core.context import Context
from skills.core.errors import Refusal, log_fault

log = logging.getLogger(__name__)
LARGEST_REQUEST = 256 << 10


def _bearer(request: Request) -> str:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


def _unauthorised(refusal: Refusal) -> Response:
    return JSONResponse({"error": str(refusal)}, 401, {"WWW-Authenticate": "Bearer"})


class _Mcp:
    """No session outlives its request, so there is none to carry from one token to another.

    The Host header is not checked: a web page that rebinds a name to this port still has no token.
    """

    def __init__(self, app: App) -> None:
        self.app = app
        self.manager = StreamableHTTPSessionManager(
            build(self._admitted), json_response=True, stateless=True, max_request_body_size=LARGEST_REQUEST
        )

    @staticmethod
    async def _admitted(asked: Asked) -> Context:
        assert asked.request
        ctx: Context = asked.request.scope["hearthkeep"]
        return ctx

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            scope["hearthkeep"] = await tokens.admit(self.app, _bearer(Request(scope)))
        except Refusal as refusal:
            await _unauthorised(refusal)(scope, receive, send)
        else:
            await self.manager.handle_request(scope, receive, send)


def application(app: App) -> Starlette:
    async def hermes(request: Request) -> Response:
        body = await request.body()
        try:
            asked = speakers.Request.model_validate_json(body)
        except ValidationError:
            return JSONResponse({"error": "That is not the plugin's request. Install the plugin again."}, 400)
        try:
            return JSONResponse({"text": await speakers.answer(app, _bearer(request), asked)})
        except Refusal as refusal:
            return _unauthorised(refusal)
        except Exception as error:
            return JSONResponse({"error": f"Fault {log_fault(log, 'the Hermes plugin', error)}."}, 500)

    mcp = _Mcp(app)
    routes = [Route("/mcp", mcp), Route("/hermes", hermes, methods=["POST"])]
    return Starlette(routes=routes, lifespan=lambda _: mcp.manager.run())


class WebServer(uvicorn.Server):
    def __init__(self, app: App) -> None:
        # These libraries' messages can quote a request, and so a person.
        for name in ("mcp", "uvicorn"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        limited = RequestBodyLimitMiddleware(application(app), LARGEST_REQUEST)
        super().__init__(
            uvicorn.Config(
                limited, log_config=None, access_log=False, ws="none", lifespan="on", timeout_graceful_shutdown=3
            )
        )

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Stopping is the process's business."""
        yield
