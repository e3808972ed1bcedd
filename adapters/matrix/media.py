"""Attachments, streamed in both directions so that a large file never sits in memory."""

import hashlib
import mimetypes
import re
from collections.abc import AsyncIterator
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from Crypto.Cipher import AES
from nio.crypto.attachments import encrypted_attachment_generator
from tenacity import AsyncRetrying, retry_if_exception_type, stop_after_attempt, wait_exponential
from unpaddedbase64 import decode_base64

from adapters.matrix.homeserver import Homeserver, Json, Rejected, path
from skills.core.disk import write_stream
from skills.core.errors import Refusal, Unavailable
from skills.text.strings import size

_MXC = re.compile(r"mxc://((?:\[[0-9a-fA-F:.]+\]|[A-Za-z0-9][A-Za-z0-9.-]*)(?::\d+)?)/([A-Za-z0-9_-]+)")
_CHUNK = 256 * 1024
_THREE_TRIES = AsyncRetrying(
    retry=retry_if_exception_type(Unavailable),
    stop=stop_after_attempt(3),
    wait=wait_exponential(exp_base=4),
    reraise=True,
)


class TooLarge(Refusal):
    """The homeserver takes no file of this size."""


async def upload_limit(server: Homeserver) -> int | None:
    try:
        limit = (await server.get(path("media", "config", version="v1"))).get("m.upload.size")
    except Rejected:
        return None
    return limit if isinstance(limit, int) else None


class _Seal:
    """Decrypts a file piece by piece. Its hash covers the encrypted bytes."""

    def __init__(self, description: Json) -> None:
        try:
            key, start = decode_base64(description["key"]["k"]), decode_base64(description["iv"])
            self._expected = decode_base64(description["hashes"]["sha256"])
            self._cipher = AES.new(key, AES.MODE_CTR, nonce=start[:8], initial_value=start[8:])
        except (KeyError, TypeError, ValueError, AttributeError):
            raise Refusal("That file came without a usable key. Send it again.") from None
        self._hash = hashlib.sha256()

    def open(self, chunk: bytes) -> bytes:
        self._hash.update(chunk)
        return self._cipher.decrypt(chunk)

    def check(self) -> None:
        if self._hash.digest() != self._expected:
            raise Refusal("That file was damaged or changed on its way here. Send it again.")


async def download(server: Homeserver, content: Json, target: Path, limit: int) -> None:
    """Save the file of a message. Nothing is left at `target` unless all of it arrived intact."""
    sealed = content["file"] if isinstance(content.get("file"), dict) else None
    address = _MXC.fullmatch(str((sealed or content).get("url")))
    if not address:
        raise Refusal("That message does not point to a file on Matrix. Send the file again.")
    source = path("media", "download", *address.groups(), version="v1")
    try:
        async for attempt in _THREE_TRIES.copy():
            with attempt:
                await _fetch(server, source, None if sealed is None else _Seal(sealed), target, limit)
    except BaseException as error:
        target.unlink(missing_ok=True)
        if isinstance(error, Rejected):
            raise Refusal("The homeserver no longer has that file, or will not give it. Send it again.") from None
        if isinstance(error, Unavailable):
            raise Refusal("The homeserver kept failing to hand over that file. Send it again later.") from None
        raise


async def _fetch(server: Homeserver, source: str, seal: _Seal | None, target: Path, limit: int) -> None:
    too_large = Refusal(f"That file is over the limit of {size(limit)}. Send a smaller one, or send it in parts.")
    async with server.stream("GET", source) as response:
        if (response.content_length or 0) > limit:
            raise too_large
        chunks = (seal.open(each) if seal else each async for each in response.content.iter_chunked(_CHUNK))
        await write_stream(target, chunks, limit, too_large)
    if seal:
        seal.check()


async def upload(server: Homeserver, name: str, source: Path | bytes, limit: int | None) -> Json:
    """Upload a file and return the message that offers it.

    It is encrypted even for a plain room: any account that learns a file's address can fetch it, for ever, while the
    key goes when the message is removed.
    """
    length = len(source) if isinstance(source, bytes) else source.stat().st_size
    # Synapse answers an oversize upload by dropping the connection, which would look like a passing failure.
    if limit is not None and length > limit:
        raise TooLarge(f"{name} is {size(length)}, and this homeserver takes {size(limit)} at most.")
    description: Json = {}

    async def sealed(file: BinaryIO) -> AsyncIterator[bytes]:
        for piece in encrypted_attachment_generator(iter(lambda: file.read(_CHUNK), b"")):
            if isinstance(piece, dict):
                description.update(piece)
            else:
                yield piece

    headers = {"Content-Type": "application/octet-stream", "Content-Length": str(length)}
    with BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
        try:
            answer = await server.call("POST", "/_matrix/media/v3/upload", headers=headers, data=sealed(file))
        except Rejected as error:
            raise TooLarge(f"The homeserver refused {name}, which is {size(length)} ({error.status}).") from None
    return {
        "msgtype": "m.file",
        "body": name,
        "filename": name,
        "info": {"size": length, "mimetype": mimetypes.guess_type(name)[0] or "application/octet-stream"},
        "file": description | {"url": answer["content_uri"]},
        "m.mentions": {},
    }
