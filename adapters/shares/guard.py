"""Holds the browser to one provider's hosts.

Playwright's request routing does not see redirects, so the rule is set in Chromium's network layer instead. The
provider's hosts, over https on port 443, are reached directly. Everything else is sent to a proxy that refuses it.
"""

import asyncio
from collections.abc import Iterable
from contextlib import suppress

from playwright.async_api import ProxySettings

# WebRTC would otherwise send UDP past any proxy. Chrome and its headless shell each spell the switch their own way.
SWITCHES = (
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--dns-prefetch-disable",
)


class Guard:
    def __init__(self, server: asyncio.Server) -> None:
        self._server = server

    @classmethod
    async def start(cls) -> "Guard":
        return cls(await asyncio.start_server(_refuse, "127.0.0.1", 0))

    def allowing(self, hosts: Iterable[str] = ()) -> ProxySettings:
        # "<-loopback>" takes away Chromium's own exception for loopback and link-local addresses.
        direct = ["<-loopback>", *(f"https://{host}:443" for host in hosts)]
        return {"server": f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}", "bypass": ",".join(direct)}

    def close(self) -> None:
        self._server.close()


async def _refuse(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        with suppress(OSError):
            await asyncio.wait_for(reader.read(65_536), 5)
            writer.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n")
    finally:
        writer.close()
