"""A line to the homeserver that can be cut."""

import asyncio
from contextlib import suppress

from tests.support.peers import free_port


class Relay:
    def __init__(self, homeserver):
        self._target = int(homeserver.rpartition(":")[2])
        self._port = free_port()
        self._server = None
        self._lines = []
        self.address = f"http://127.0.0.1:{self._port}"

    async def open(self):
        self._server = await asyncio.start_server(self._connect, "127.0.0.1", self._port)

    async def cut(self):
        if self._server:
            self._server.close()
        while self._lines:
            self._lines.pop().transport.abort()
        await asyncio.sleep(0.05)

    async def _connect(self, near_reader, near_writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self._target)
        self._lines += [near_writer, far_writer]
        await asyncio.gather(_carry(near_reader, far_writer), _carry(far_reader, near_writer))


async def _carry(reader, writer):
    with suppress(OSError):
        while data := await reader.read(65536):
            writer.write(data)
            await writer.drain()
    writer.close()
