"""The account of the files in which a person's words can be.

All of a profile's files are in its folders. One that the bot wrote is searched and deleted, whatever it is called, so
a new kind cannot be missed. What the person gave us is only named. Backups are named, and see `scratch` for the rest.
"""

import asyncio
import html
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import IO, TYPE_CHECKING

from skills.core.app import App
from skills.core.disk import EXPORTS, GIVEN, KEYS, PICTURES, RESERVED
from skills.ingest.payload import ImportPayload
from skills.ingest.uploads import kept_originals
from skills.share.files import copies_of, words_in
from skills.text.fingerprints import digest
from store.database import SpaceTransaction, Transaction
from store.records import Form, Profile

if TYPE_CHECKING:
    from skills.forget.plan import Plan

_WORDLESS = (KEYS, PICTURES)
_PIECE, _OVERLAP = 1 << 20, 4096
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]|</?[a-z][^<>]{0,200}>")


async def profile_folders(app: App, tx: Transaction, profile: Profile) -> list[Path]:
    """The profile's own, and those of profiles that were merged into it."""
    return [app.options.data / "profiles" / each.name for each in (profile, *await tx.profiles.former(profile.id))]


def files_in(roots: Iterable[Path]) -> Iterator[tuple[str, Path]]:
    """Each file, with the name of its top folder. A link leads to something that is not ours to delete."""
    for root in roots:
        for path in root.rglob("*"):
            if path.is_file() and not path.is_symlink():
                yield path.relative_to(root).parts[0], path


def original_files(roots: Iterable[Path]) -> list[Path]:
    return [path for top, path in files_in(roots) if top in GIVEN]


def files_holding(roots: Iterable[Path], holds: Callable[[str], bool]) -> list[Path]:
    """The files that we wrote and that hold the words, or lie in a folder that the person named with them."""
    return [
        path
        for root in roots
        for top, path in files_in([root])
        if top not in GIVEN + _WORDLESS and (any(map(holds, _chosen(path.relative_to(root)))) or _holds(path, holds))
    ]


def _chosen(path: Path) -> tuple[str, ...]:
    """The folders above a file, unless they have our own names."""
    usual = path.parent == Path(f"{path.name.partition('-share-')[0]}-shares")
    return () if usual or path.parts[0] in RESERVED else path.parent.parts


def delete(path: Path, roots: Iterable[Path]) -> None:
    """Delete a file, and the folders that this leaves empty, as their names may tell what it held."""
    ours = {root / name for root in roots for name in ("", *RESERVED)}
    with suppress(OSError):
        path.unlink()
        for folder in takewhile(lambda each: each not in ours, path.parents):
            folder.rmdir()


def _holds(path: Path, holds: Callable[[str], bool]) -> bool:
    try:
        if said := words_in(path):
            return any(map(holds, said))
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


async def made_from(app: App, space_tx: SpaceTransaction, plan: "Plan", *, unread: bool = False) -> list[Path]:
    """The files that go with a plan's conversations or import, whatever words they have. Ask before the rows go.

    `unread` says that they will be searched only by fingerprints, which miss a sentence inside a line of JSON.
    """
    profile = await space_tx.tx.profiles.owner(space_tx.space_id)
    roots = await profile_folders(app, space_tx.tx, profile) if profile else []
    task = await space_tx.tasks.get(plan.task or 0)
    uploads = {each.path for each in ImportPayload.of(task).uploads} if task else set()
    changed = [plan.headings[each] for each in plan.conversations | plan.touched]

    def find() -> list[Path]:
        found = [path for root in roots for path in copies_of(root, (c.url for c in changed if c.form == Form.SHARE))]
        found += [path for root in roots for path in kept_originals(root, task.id)] if task else []
        # An export that was made for chat has every message, and a short one cannot be searched for.
        stale = (EXPORTS,) if plan.conversations or plan.whole or (unread and plan) else ()
        return found + [path for top, path in files_in(roots) if top in stale or str(path) in uploads]

    return await asyncio.to_thread(find)


def fingerprints(app: App, paths: Iterable[Path]) -> list[str]:
    """Pending sweeps hold only these, as a file's name may itself have the words."""
    return [digest(app.db.key, bytes(path.relative_to(app.options.data)).hex()) for path in paths]
