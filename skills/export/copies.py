"""Earlier exports: those made for chat are deleted in time, and forgetting reports the others."""

import asyncio
import re
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from skills.core.app import App
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.hooks import Erased, Line, removes_copies
from skills.export.folder import Folder

KEPT_HOURS = 24
MOST_KEPT = 3
_NOTE = "exports"
_ESCAPE = re.compile(r"\\[nt]")


def clear(folder: Path, keeping: int = MOST_KEPT) -> None:
    """Delete the chat exports that are old, or more than `keeping`."""
    with suppress(FileNotFoundError):
        made = sorted(((each.stat().st_mtime, each) for each in folder.iterdir()), reverse=True)
        for place, (at, each) in enumerate(made):
            if re.fullmatch("[0-9a-f]{12}", each.name) and (place >= keeping or at < time.time() - KEPT_HOURS * 3600):
                shutil.rmtree(each, ignore_errors=True)


async def note(ctx: Context, root: Path, format: str) -> None:
    async with ctx.write() as space_tx:
        if [str(root), format] not in (known := await space_tx.notes.get(_NOTE) or []):
            await space_tx.notes.put(_NOTE, [*known, [str(root), format]])


def _still_has(root: Path, format: str, holds: Callable[[str], bool]) -> bool:
    try:
        for path in Folder(root, format).files():
            with path.open(encoding="utf-8", errors="replace") as file:
                if any(holds(_ESCAPE.sub("\n", line).replace("\\", "")) for line in file):
                    return True
    except (OSError, Refusal):
        return True  # What cannot be read cannot be cleared.
    return False


@removes_copies
async def name_those_holding(app: App, erased: Erased) -> list[Line]:
    """Report the export folders that still hold forgotten words.

    A folder that someone named is theirs, and may be their only backup, so it is never changed unasked.
    """
    async with app.db.read() as tx:
        spaces = [erased.space_id, *await tx.profiles.merged_spaces(erased.space_id)]
        known = [each for space in spaces for each in await tx.space(space).notes.get(_NOTE) or []]
    advice = "The operator can delete it." if erased.everything else "Exporting to that folder again takes it out."
    return [
        Line(f"The {format} export in {root}. {advice}", reached=False)
        for root, format in known
        if await asyncio.to_thread(_still_has, Path(root), format, erased.holds)
    ]
