"""Hearthkeep as a MemoryProvider for Hermes. This file is copied into Hermes, and uses only the standard library.

Hearthkeep decides who may be told what. The plugin only says who is speaking and where. It has no hook that sends a
conversation back, so nothing that it recalls can be learnt again.
"""

import json
import logging
import os
import subprocess
import urllib.request
from pathlib import Path
from typing import Any

from agent.memory_provider import MemoryProvider  # type: ignore[import-not-found]

log = logging.getLogger(__name__)
SETTINGS = Path(__file__).with_name("settings.json")
SECONDS = 7.0  # Hermes stops waiting after eight.
LONGEST_QUERY = 2000


def _ask(settings: dict[str, Any], request: dict[str, Any]) -> str:
    body = json.dumps(request).encode()
    if "url" in settings:
        asked = urllib.request.Request(settings["url"], body, {"Content-Type": "application/json"})
        asked.add_unredirected_header("Authorization", f"Bearer {settings['token']}")
        # A proxy that Hermes uses to reach its model has no business seeing this.
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(asked, timeout=SECONDS) as response:
            answer = response.read()
    else:
        # Hermes's own Python settings and keys stay with Hermes.
        environment = {name: os.environ[name] for name in ("PATH", "HOME", "LANG") if name in os.environ}
        environment |= settings["environment"]
        answer = subprocess.run(
            settings["command"], input=body, env=environment, capture_output=True, timeout=SECONDS, check=True
        ).stdout
    return str(json.loads(answer)["text"])


class Hearthkeep(MemoryProvider):  # type: ignore[misc]
    def __init__(self) -> None:
        self._speaker: dict[str, Any] = {}
        self._lacks_core = False

    @property
    def name(self) -> str:
        return "hearthkeep"

    def is_available(self) -> bool:
        return SETTINGS.is_file()

    def initialize(self, session_id: str, **known: Any) -> None:
        self._speaker = {name: str(known.get(name) or "") for name in ("platform", "user_id", "chat_type", "thread_id")}
        # A worker on Hermes's kanban looks like someone at the terminal.
        working = known.get("agent_context", "primary") != "primary" or bool(os.environ.get("HERMES_KANBAN_TASK"))
        self._speaker["unattended"] = working

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return []

    def system_prompt_block(self) -> str:
        """The portrait's core. Hermes asks as a conversation starts, and keeps the answer for all of it."""
        self._lacks_core = True
        return self._told("")

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        """What bears on this turn, after the core if Hearthkeep was not there to give that."""
        return self._told(query[:LONGEST_QUERY].encode(errors="replace").decode()) if query.strip() else ""

    def _told(self, query: str) -> str:
        if not self._speaker:
            return ""
        try:
            settings = json.loads(SETTINGS.read_text(encoding="utf-8"))
            asked = {"query": query, "tokens": settings["tokens"], "core": self._lacks_core}
            text = _ask(settings, self._speaker | asked)
        except (OSError, ValueError, KeyError, subprocess.SubprocessError) as error:
            log.warning("Hearthkeep did not answer (%s). Start it, or install the plugin again.", type(error).__name__)
            return ""
        self._lacks_core = False
        return text


def register(context: Any) -> None:
    context.register_memory_provider(Hearthkeep())
