"""One file of an export, wherever it lies, and its text in whatever encoding it was saved."""

import codecs
import io
import lzma
import sys
import zipfile
import zlib
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from adapters.exports import limits
from skills.core.disk import decode, encoding_of
from skills.core.errors import Refusal
from skills.text.strings import size

if sys.version_info >= (3, 14):
    from compression import zstd as zstd
else:
    from backports import zstd as zstd

HEAD_BYTES = 65_536
_LOOK_AHEAD = 4096
_WORTH_A_THREAD = 4 * limits.MB
READ_ERRORS = (OSError, EOFError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, zstd.ZstdError, UnicodeError)


@dataclass(slots=True)
class File:
    name: PurePosixPath  # With the folders and archives around it. Only ever a label, never a path to write to.
    size: int
    open: Callable[[], IO[bytes]]
    path: Path | None = None  # If it lies on disk as it is.
    alone: bool = False  # The person named this very file.
    root: int = 0  # Which of the paths that were given it came from.
    position: int = 0  # How many bytes have been read.

    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(HEAD_BYTES)

    def head(self) -> str:
        """The first text, by which a format is recognised."""
        start = self.start()
        text = start.decode() if start.isascii() and b"\0" not in start else decode(start)
        return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    @contextmanager
    def stream(self) -> Iterator["Text"]:
        with self.open() as stream:
            if self.size < _WORTH_A_THREAD:
                yield Text(self, stream.read)
                return
            with ThreadPoolExecutor(1) as thread:
                yield Text(self, _read_ahead(stream, thread))

    def text(self) -> str:
        """All of a file that is not worth streaming."""
        self._must_be_small()
        with self.stream() as stream:
            return "".join(iter(lambda: stream.read(limits.MB), ""))

    def whole(self) -> bytes:
        self._must_be_small()
        with self.open() as stream:
            return stream.read()

    def _must_be_small(self) -> None:
        if self.size > limits.DOCUMENT_CHARS:
            raise Refusal(f"It is over {size(limits.DOCUMENT_CHARS)}, the limit for a note or page. Split it up.")

    def lines(self) -> Iterator[str | None]:
        """Each line, split at line feeds alone. None stands for one that is over the limit."""
        pieces: list[str] = []
        length = 0
        with self.stream() as stream:
            while chunk := stream.read(limits.MB):
                *whole, rest = chunk.split("\n")
                for line in whole:
                    yield None if length > limits.RECORD_CHARS else "".join([*pieces, line])
                    pieces, length = [], 0
                length += len(rest)
                if length <= limits.RECORD_CHARS:
                    pieces.append(rest)
        if length:
            yield None if length > limits.RECORD_CHARS else "".join(pieces)


def _read_ahead(stream: IO[bytes], thread: ThreadPoolExecutor) -> Callable[[int], bytes]:
    """Unpacking frees the interpreter lock, so the next blocks are unpacked while these are parsed."""
    coming = deque(thread.submit(stream.read, limits.MB) for _ in range(2))

    def read(length: int) -> bytes:
        blocks = []
        for _ in range(0, length, limits.MB):
            coming.append(thread.submit(stream.read, limits.MB))
            blocks.append(coming.popleft().result())
        return b"".join(blocks)

    return read


class Text:
    """Decodes as it reads, with Unix line ends, and notes in the file how far it has come."""

    def __init__(self, file: File, read: Callable[[int], bytes]) -> None:
        self._file = file
        self._read = read
        self._line_ends = io.IncrementalNewlineDecoder(None, translate=True)
        self._use("ascii")
        file.position = 0

    def _use(self, encoding: str) -> None:
        self._encoding = encoding
        self._decoder = codecs.getincrementaldecoder(encoding)("replace")

    def read(self, length: int) -> str:
        """The text of about `length` more bytes. It is empty only at the end."""
        while True:
            data = self._read(length)
            # A file's first accent may come after any amount of ASCII, and the block may end in the middle of it.
            # UTF-16 can be all ASCII bytes, but then it has zeros.
            if self._encoding == "ascii" and (b"\0" in data or not data.isascii()) and encoding_of(data) != "ascii":
                data += self._read(_LOOK_AHEAD)
                self._use(encoding_of(data))
            self._file.position += len(data)
            text = self._line_ends.decode(self._decoder.decode(data, final=not data), final=not data)
            if text or not data:
                return text
