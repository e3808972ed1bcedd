"""Starts and stops the HTTP server. Until it is opened, it costs no memory."""

import asyncio
import importlib
import os
import socket
import sys
from pathlib import Path

from adapters.agents.mcp.settings import USUAL_PORT, McpSettings
from skills.core.app import App
from skills.core.errors import Refusal

# Settings that change which data is meant, or where its model lies. An agent passes on only a few variables itself.
_PASSED_ON = ("HEARTHKEEP_EMBEDDER", "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE")


class Listener:
    def __init__(self, app: App, settings: McpSettings) -> None:
        self.app = app
        self.settings = settings
        self.served = bool(settings.port)
        self.port = settings.port or USUAL_PORT
        self._running: tuple[asyncio.Event, asyncio.Task[None]] | None = None

    @property
    def address(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.settings.listen, self.settings.listen)
        return self.settings.address.rstrip("/") or f"http://{f'[{host}]' if ':' in host else host}:{self.port}"

    @property
    def program(self) -> list[str]:
        script = Path(sys.executable).with_name("hearthkeep")
        return [str(script)] if script.exists() else [sys.executable, "-P", "-m", "bot"]

    @property
    def environment(self) -> dict[str, str]:
        inherited = {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        return {"HEARTHKEEP_DATA": str(self.app.options.data), **inherited}

    async def open(self) -> None:
        if self._running and not self._running[1].done():
            return
        # Loading the SDK takes a second, in which buttons should still be answered.
        web = await asyncio.to_thread(importlib.import_module, "adapters.agents.mcp.web")
        family = socket.AF_INET6 if ":" in self.settings.listen else socket.AF_INET
        try:
            listening = socket.create_server((self.settings.listen, self.port), family=family)
        except OSError as error:
            raise Refusal(
                f"I cannot listen for agents on {self.settings.listen}, port {self.port}: "
                f"{os.strerror(error.errno) if error.errno and error.errno > 0 else error}. "
                "If the bot is running, it serves them already. Otherwise change mcp.port or mcp.listen."
            ) from error
        stop = asyncio.Event()
        self._running = stop, asyncio.create_task(web.WebServer(self.app, self.settings.address).serve(listening, stop))

    async def close(self) -> None:
        if self._running:
            stop, serving = self._running
            self._running = None
            stop.set()
            await serving
