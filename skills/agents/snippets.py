"""The lines that tell each client how to reach the MCP server."""

import json
import shlex
from typing import Any, Literal

from skills.core.ports.agent_server import TOKEN_VARIABLE, AgentServer

Client = Literal["hermes", "claude-code", "claude-desktop"]
NAME = "hearthkeep"
WHERE: dict[Client, str] = {
    "hermes": "Hermes, in config.yaml",
    "claude-code": "Claude Code, in a terminal",
    "claude-desktop": "Claude Desktop, in claude_desktop_config.json",
}


def over_http(server: AgentServer, secret: str) -> dict[str, Any]:
    return {"url": f"{server.address}/mcp", "headers": {"Authorization": f"Bearer {secret}"}}


def over_stdio(server: AgentServer, secret: str) -> dict[str, Any]:
    command, *words = server.program
    return {"command": command, "args": [*words, "mcp"], "env": {**server.environment, TOKEN_VARIABLE: secret}}


def _claude_code(entry: dict[str, Any]) -> str:
    if "url" in entry:
        rest = ["--transport", "http", NAME, entry["url"], "--header"]
        rest.append(f"Authorization: {entry['headers']['Authorization']}")
    else:
        # --env takes any number of values, so another option must stand between them and the name.
        rest = [word for name, value in entry["env"].items() for word in ("--env", f"{name}={value}")]
        rest += ["--transport", "stdio", NAME, "--", entry["command"], *entry["args"]]
    return shlex.join(["claude", "mcp", "add", "--scope", "user", *rest])


def lines(entry: dict[str, Any]) -> dict[Client, str]:
    """How to set up each client. Claude Desktop's file can only start a program, so it has no lines for HTTP."""
    settings = "".join(f"\n    {name}: {json.dumps(value, ensure_ascii=False)}" for name, value in entry.items())
    found: dict[Client, str] = {"hermes": f"mcp_servers:\n  {NAME}:{settings}", "claude-code": _claude_code(entry)}
    if "command" in entry:
        found["claude-desktop"] = json.dumps({"mcpServers": {NAME: entry}}, indent=2)
    return found


def together(found: dict[Client, str]) -> str:
    return "\n\n".join(f"# {WHERE[client]}\n{text}" for client, text in found.items())
