"""Attachments, streamed to disk. discord.py's own `save` holds the whole file in memory."""

from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing
from pathlib import Path

import aiohttp

from skills.core.chat import Upload
from skills.core.disk import write_stream
from skills.core.errors import Refusal
from skills.text.strings import clean, size

Download = Callable[[str], AsyncGenerator[bytes, None]]

_TIMEOUT = aiohttp.ClientTimeout(total=600, sock_connect=20, sock_read=60)


async def download(url: str) -> AsyncGenerator[bytes, None]:
    try:
        async with aiohttp.ClientSession(timeout=_TIMEOUT) as session, session.get(url) as response:
            if response.status != 200:
                raise Refusal(f"Discord did not hand over the file (HTTP {response.status}). Send it again.")
            async for chunk in response.content.iter_chunked(1 << 16):
                yield chunk
    except (aiohttp.ClientError, TimeoutError):
        # The error holds the signed address, with which anyone could fetch the file.
        raise Refusal("The download from Discord broke off. Send the file again.") from None


def as_upload(name: str, length: int, url: str, fetch: Download, remove: Callable[[], Awaitable[bool]]) -> Upload:
    async def save(path: Path, limit: int) -> None:
        too_large = Refusal(f"That file is over the limit of {size(limit)}. Send a smaller one.")
        if length > limit:
            raise too_large
        async with aclosing(fetch(url)) as chunks:
            await write_stream(path, chunks, limit, too_large)

    return Upload(clean(name), length, save, remove)
