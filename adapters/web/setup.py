"""Asks for the upload page's address, and tests that it leads here."""

from typing import Any
from urllib.parse import urlsplit

import aiohttp
from pydantic import ValidationError

from adapters.setup_prompts import Ask, Say, agrees, ask_or_keep
from adapters.web.server import UploadServer
from adapters.web.settings import WebSettings
from skills.core.hooks import Finding

SUBJECT = "Upload page"


async def walk_through(ask: Ask, say: Say, settings: WebSettings) -> dict[str, Any]:
    """The values for the [web] table, or none if the operator leaves it as it is."""
    say(
        "Most exports are too large for chat, so the bot can serve an upload page. On a home network its address is "
        f"like http://192.168.1.20:{settings.port}. From outside, put an https proxy in front of port {settings.port}."
    )
    while answer := ask_or_keep(ask, "The upload page's address", settings.address):
        if answer == settings.address:
            return {}
        try:
            parts = urlsplit(WebSettings(address=answer).address)
        except ValidationError:
            say("That is not an address. Begin it with http:// or https://.")
            continue
        values = {"address": parts.geturl(), "port": (parts.scheme == "http" and parts.port) or settings.port}
        finding = await examine(settings.model_copy(update=values))
        say(f"{finding.detail} {finding.fix}".strip())
        if finding.ok or agrees(ask, "Keep it anyway?"):
            return values
    return {"address": None} if settings.address else {}


async def examine(settings: WebSettings) -> Finding:
    if not settings.address:
        return Finding(SUBJECT, True, "It has no address, so large files must go through the inbox folder.")
    server = UploadServer(settings, 0, _no_file)
    await server.open()
    try:
        # If the port is taken, the bot may be running, so the answer to expect is whatever that port gives.
        here = "127.0.0.1" if settings.interface == "0.0.0.0" else settings.interface
        expected = await _mark(f"http://{here}:{settings.port}") if server.trouble else server.mark
        if not expected:
            return Finding(SUBJECT, False, server.trouble)
        if await _mark(settings.address) != expected:
            fix = f"Check the name, the firewall, and that any proxy passes it on to port {settings.port}."
            return Finding(SUBJECT, False, f"{settings.address} does not lead to the page from this machine.", fix)
    finally:
        await server.close()
    detail = f"{settings.address} leads to the page."
    if settings.address.startswith("http:"):
        detail += " It is not encrypted, so use it only on a network that you trust."
    return Finding(SUBJECT, True, detail)


async def _no_file(token: str) -> None:
    return None


async def _mark(address: str) -> str | None:
    try:
        async with aiohttp.request("GET", f"{address}/mark", timeout=aiohttp.ClientTimeout(total=10)) as response:
            return str((await response.json())["text"])
    except (aiohttp.ClientError, OSError, ValueError, KeyError, TypeError):
        return None
