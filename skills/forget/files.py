"""The files in a person's folder that hold forgotten words."""

import html
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

from skills.app import App
from skills.fingerprints import digest
from skills.folders import GIVEN, KEYS, PICTURES
from store.database import Transaction
from store.records import Profile

_WORDLESS = (KEYS, PICTURES)
_PIECE, _OVERLAP = 1 << 20, 4096
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]|</?[a-z][^<>]{0,200}>")


async def folders(app: App, tx: Transaction, profile: Profile) -> list[Path]:
    """The profile's own, and those of profiles that were merged into it."""
    return [app.options.data / "profiles" / each.name for each in (profile, *await tx.profiles.former(profile.id))]


def inside(roots: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    """Each file, with the name of its top folder. A link leads to something that is not ours to delete."""
    for root in roots:
        for path in root.rglob("*"):
            if path.is_file() and not path.is_symlink():
                yield path.relative_to(root).parts[0], path


def originals(roots: Iterable[Path]) -> list[Path]:
    return [path for top, path in inside(roots) if top in GIVEN]


def holding(roots: Iterable[Path], holds: Callable[[str], bool]) -> list[Path]:
    """Of the files that we wrote."""
    return [path for top, path in inside(roots) if top not in GIVEN + _WORDLESS and _holds(path, holds)]


def _holds(path: Path, holds: Callable[[str], bool]) -> bool:
    try:
        if holds(path.name):
            return True
        if not zipfile.is_zipfile(path):
            with path.open("rb") as file:
                return any(map(holds, _texts(file)))
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                with archive.open(name) as file:
                    if holds(name) or any(map(holds, _texts(file))):
                        return True
        return False
    except FileNotFoundError:
        return False
    except (OSError, zipfile.BadZipFile):
        return True  # What cannot be read cannot be cleared.


def _texts(file: IO[bytes]) -> Iterator[str]:
    """Overlapping pieces, each as it is written and as it reads without JSON's and HTML's escapes."""
    tail = b""
    while piece := file.read(_PIECE):
        text = (tail + piece).decode(errors="ignore")
        yield text
        plain = html.unescape(_ESCAPE.sub(lambda match: chr(int(match[1], 16)) if match[1] else "\n", text))
        if plain != text:
            yield plain.encode(errors="ignore").decode()
        tail = piece[-_OVERLAP:]


def path_print(app: App, path: Path) -> str:
    """A file's name may itself hold the words, so the list of those still to delete has only these."""
    return digest(app.db.key, bytes(path.relative_to(app.options.data)).hex())
