"""Just enough of Discord's API and gateway, on loopback, for discord.py's real network code to connect."""

import json
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.test_utils import TestServer as Loopback

BOT = {"id": "1", "username": "hearthkeep", "discriminator": "0", "avatar": None}
APPLICATION = {"id": "1", "name": "", "description": "", "icon": None, "owner": BOT, "verify_key": ""}
APPLICATION |= {"bot_public": False, "bot_require_code_grant": False}


def answer(body, status=200):
    headers = {"Content-Type": "application/json", "Via": "loopback"}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


class StandIn:
    def __init__(self):
        self.gateway_script = []  # For each connection: "down", "ready", or the code to close with.
        self.outages = 0
        self.threads_left = 3

    async def api(self, request):
        if self.outages:
            self.outages -= 1
            return answer({}, 503)
        if request.headers["Authorization"] != "Bot right":
            return answer({}, 401)
        if request.path.endswith("/threads"):
            self.threads_left -= 1
            if self.threads_left < 0:
                return answer({"retry_after": 300}, 429)
            response = answer({})
            limits = {"Limit": "3", "Remaining": str(self.threads_left), "Reset-After": "300", "Bucket": "threads"}
            response.headers.update({f"X-RateLimit-{name}": value for name, value in limits.items()})
            return response
        if request.path.endswith("/messages"):
            return answer({"retry_after": 120}, 429)
        return answer({"/api/users/@me": BOT, "/api/oauth2/applications/@me": APPLICATION}.get(request.path, []))

    async def gateway(self, request):
        step = self.gateway_script.pop(0)
        if step == "down":
            return web.Response(status=503)
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41_250}})
        await socket.receive()
        if step == "ready":
            ready = {"user": BOT, "guilds": [], "session_id": "s", "resume_gateway_url": str(request.url)}
            await socket.send_json({"op": 0, "t": "READY", "s": 1, "d": ready})
            async for _ in socket:
                await socket.send_json({"op": 11})  # All that it sends from now on are heartbeats.
        else:
            await socket.close(code=step)
        return socket

    async def file(self, request):
        name = request.match_info["name"]
        if name == "expired":
            return web.Response(status=404)
        response = web.StreamResponse(headers={"Content-Length": "2000000"})
        await response.prepare(request)
        await response.write(b"x" * (2_000_000 if name == "whole" else 1000))
        if name == "cut":
            request.transport.close()
        return response


@asynccontextmanager
async def serving():
    stand_in, app = StandIn(), web.Application()
    app.router.add_route("*", "/api/{path:.*}", stand_in.api)
    app.router.add_get("/gateway", stand_in.gateway)
    app.router.add_get("/files/{name}", stand_in.file)
    async with Loopback(app) as loopback:
        stand_in.url = str(loopback.make_url(""))
        yield stand_in
