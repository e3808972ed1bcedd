"""Finds the files worth reading in a file, a folder or nested archives. No member is written under its own name."""

import bz2
import errno
import gzip
import io
import lzma
import os
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from adapters.exports import limits, members
from adapters.exports.files import READ_ERRORS, File, zstd
from skills.core.errors import Blocked, Refusal
from skills.text.strings import size

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
}
_WRAP = 1 << 32
_ARCHIVE_ERRORS = (*READ_ERRORS, tarfile.TarError, ValueError, NotImplementedError, OverflowError, RecursionError)
DAMAGED = "It is damaged or was not downloaded to the end. Download it again."


class PastLimit(Refusal):
    """Ends the reading of a whole path, where another fault in one member only loses that member."""


@contextmanager
def room() -> Iterator[None]:
    """Turns a full disk into something that a person can act on."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        raise Blocked("disk_full", "The disk is too full to unpack this. Free some space, then retry.") from error


class _Window(io.RawIOBase):
    """A stretch of the spool file, read as a file of its own."""

    def __init__(self, spool: IO[bytes], start: int, length: int) -> None:
        self._spool, self._start, self._length, self._at = spool, start, length, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        at = offset + (0, self._at, self._length)[whence]
        if at < 0:
            raise OSError(errno.EINVAL, "before the start")
        self._at = at
        return at

    def readinto(self, buffer: Any) -> int:
        # Without seeking, since another thread may be reading another stretch.
        data = os.pread(self._spool.fileno(), max(0, min(len(buffer), self._length - self._at)), self._start + self._at)
        buffer[: len(data)] = data
        self._at += len(data)
        return len(data)


class Contents(ExitStack):
    """The files under a path. They can be opened, any number of times, until this is closed."""

    def __init__(self, scratch: Path | None) -> None:
        super().__init__()
        self.files: list[File] = []
        self.unreadable: list[tuple[int, PurePosixPath, str]] = []  # With the root that each came from, and why.
        self.unopened: list[PurePosixPath] = []  # Of a sort that no reader takes, though it might hold chats.
        self._root = -1
        self.vaults: set[PurePosixPath] = set()  # Folders that Obsidian has marked as its own.
        self._scratch = scratch
        self._spool: IO[bytes] | None = None
        self._archives = self._seen = self._expanded = self._packed = 0

    def gather(self, path: Path, name: str) -> None:
        self._root += 1
        self._archives = self._seen = self._expanded = self._packed = 0
        before, root = len(self.files), PurePosixPath(name)
        try:
            if path.is_dir():
                self._folder(path, root)
            elif path.is_file():
                self._on_disk(path, root, alone=True)
            else:
                raise Refusal("There is no file or folder at that path. Check the name and try again.")
        except Blocked:
            raise
        except (Refusal, OSError) as error:
            del self.files[before:]
            self.unreadable.append((self._root, root, explain(error)))

    def _on_disk(self, path: Path, name: PurePosixPath, alone: bool = False) -> None:
        length = path.stat().st_size
        if length > limits.FILE_BYTES:
            raise PastLimit(f"A file is over {size(limits.FILE_BYTES)}, the limit. Unpack it and import the parts.")
        self._add(File(name, length, lambda: path.open("rb"), path, alone), 0)

    def _folder(self, root: Path, name: PurePosixPath) -> None:
        def unlisted(error: OSError) -> None:
            self.unreadable.append((self._root, PurePosixPath(error.filename), explain(error)))

        for folder, folders, names in os.walk(root, onerror=unlisted):
            folders[:] = sorted(each for each in folders if not members.is_unwanted_folder(each))
            inside = PurePosixPath(Path(folder).relative_to(root).as_posix())
            if ".obsidian" in folders:
                self.vaults.add(name / inside)
            for each in sorted(names):
                path = Path(folder, each)
                # A link could lead out of the folder, to another person's files.
                if self._takes(name, inside / each, not path.is_symlink() and path.is_file()):
                    with self._isolated(name / inside / each):
                        self._on_disk(path, name / inside / each)

    def _takes(self, outer: PurePosixPath, inner: PurePosixPath, is_file: bool) -> bool:
        self._seen += 1
        if self._seen > limits.FILES:
            raise PastLimit(f"This holds over {limits.FILES:,} files, the limit. Import only the conversations.")
        if ".obsidian" in inner.parts:
            self.vaults.add(outer.joinpath(*inner.parts[: inner.parts.index(".obsidian")]))
            return False
        if not is_file or members.is_unwanted(outer, inner):
            return False
        if not members.is_readable(inner):
            self.unopened.append(outer / inner)
        return members.is_readable(inner)

    @contextmanager
    def _isolated(self, name: PurePosixPath) -> Iterator[None]:
        try:
            yield
        except (PastLimit, Blocked):
            raise
        except (Refusal, *_ARCHIVE_ERRORS) as error:
            self.unreadable.append((self._root, name, explain(error)))

    def _add(self, file: File, depth: int) -> None:
        start = file.start() if file.alone or members.may_be_packed(file.name) else b""
        expand = next((opener for mark, opener in _COMPRESSIONS.items() if start.startswith(mark)), None)
        is_zip, is_tar = start.startswith((b"PK\x03\x04", b"PK\x05\x06", b"PK\x07\x08")), start[257:262] == b"ustar"
        if not (is_zip or is_tar or expand):
            file.root = self._root
            self.files.append(file)
            return
        self._archives += is_zip or is_tar  # An agent may compress each of its logs.
        if depth >= limits.NESTING:
            raise PastLimit(f"Archives are nested over {limits.NESTING} deep, the limit. Unpack the outer ones first.")
        if self._archives > limits.ARCHIVES:
            raise PastLimit(f"This holds over {limits.ARCHIVES} archives, the limit. Import a few at a time.")
        if depth == 0:
            self._packed += file.size
        with self._isolated(file.name):
            if is_zip:
                self._zip(file, depth + 1)
                return
            with file.open() as packed, expand(packed) if expand else packed as stream:
                is_tar = stream.read(262)[257:] == b"ustar"
                stream.seek(0)
                if is_tar:
                    self._tar(file.name, stream, depth + 1)
                else:
                    inner = self._keep(file.name.with_name(file.name.stem), stream, counted=False)
                    inner.alone = file.alone
                    self._add(inner, depth + 1)

    def _zip(self, file: File, depth: int) -> None:
        if file.path is None:  # Reading a zip jumps about, which is too slow inside another archive.
            with file.open() as packed:
                file = self._keep(file.name, packed, counted=True)
        stream = self.enter_context(file.open())
        archive = self.enter_context(zipfile.ZipFile(stream))
        named = [(_inner(member.filename), member) for member in archive.infolist()]
        taken = [(name, each) for name, each in named if self._takes(file.name, name, not each.is_dir())]
        self._grow(sum(member.file_size for _, member in taken))
        for name, member in sorted(taken, key=lambda each: each[0]):
            with self._isolated(file.name / name):
                if member.flag_bits & 0x41:
                    raise Refusal("The zip has a password. Unpack it yourself and import what is inside.")
                if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise Refusal("The zip is packed in an unusual way. Unpack it and import what is inside.")
                if file.size > _WRAP:
                    _unwrap(stream, file.size, member)
                self._add(File(file.name / name, member.file_size, partial(_open_member, archive, member)), depth)

    def _tar(self, outer: PurePosixPath, stream: IO[bytes], depth: int) -> None:
        with tarfile.open(fileobj=_Metered(stream, self._grow), mode="r|") as archive:  # type: ignore[call-overload]
            for member in archive:
                name = _inner(member.name)
                if self._takes(outer, name, member.isfile() and not member.issparse()):
                    self._add(self._keep(outer / name, archive.extractfile(member), counted=True), depth)

    def _keep(self, name: PurePosixPath, stream: IO[bytes], counted: bool) -> File:
        """Copies to a file that has no name, so that nothing is left behind even after a crash."""
        with room():
            if self._spool is None:
                self._spool = self.enter_context(tempfile.TemporaryFile(dir=self._scratch))  # noqa: SIM115
            spool = self._spool
            start = end = spool.seek(0, os.SEEK_END)
            while chunk := stream.read(limits.MB):
                self._grow(0 if counted else len(chunk))
                end += spool.write(chunk)
            spool.flush()
        return File(name, end - start, lambda: io.BufferedReader(_Window(spool, start, end - start)))

    def _grow(self, length: int) -> None:
        self._expanded += length
        allowed = min(limits.EXPANDED_BYTES, max(limits.EXPANSION_FREE_BYTES, limits.EXPANSION * self._packed))
        if self._expanded > allowed:
            raise PastLimit(
                f"This archive unpacks to over {size(allowed)}, the limit for one of its size. "
                "If it is a real export, unpack it yourself and import the folder."
            )


class _Metered:
    """Counts what a tar unpacks to, its headers and skipped members too."""

    def __init__(self, stream: IO[bytes], grow: Callable[[int], None]) -> None:
        self._stream, self._grow = stream, grow

    def read(self, length: int) -> bytes:
        data = self._stream.read(length)
        self._grow(len(data))
        return data


def _inner(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/").lstrip("/"))


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        return archive.open(member)
    except (ValueError, NotImplementedError, OverflowError) as error:
        raise zipfile.BadZipFile from error


def _unwrap(stream: IO[bytes], length: int, member: zipfile.ZipInfo) -> None:
    """Some exports over 4 GiB lack ZIP64, so their offsets wrap around. The member's own header shows the true one."""
    name = member.orig_filename.encode("utf-8" if member.flag_bits & 0x800 else "cp437")
    for offset in (member.header_offset, *range(member.header_offset % _WRAP, length, _WRAP)):
        stream.seek(max(offset, 0))
        header = stream.read(30 + len(name))
        if header.startswith(b"PK\x03\x04") and header[30:] == name:
            member.header_offset = max(offset, 0)
            if hasattr(member, "_end_offset"):  # Newer Pythons work this out from the wrapped offsets.
                member._end_offset = None
            return


def explain(error: BaseException) -> str:
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, PermissionError):
        return "I am not allowed to read it. Check its permissions."
    return DAMAGED
