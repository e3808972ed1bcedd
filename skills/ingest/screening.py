"""Picks the exports out of the files that people leave in a shared place. The rest is none of the bot's business."""

import asyncio
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace
from pathlib import Path

from skills.core.app import App
from skills.core.chat import Caller, Upload
from skills.core.errors import Refusal, log_fault
from skills.ingest import uploads

log = logging.getLogger(__name__)
_MEDIA = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".heic", ".mp4", ".mov", ".webm", ".mp3", ".ogg", ".m4a", ".pdf")


@asynccontextmanager
async def meant_for_bot(app: App, caller: Caller, files: Sequence[Upload]) -> AsyncIterator[list[Upload]]:
    """Looking says, counts and keeps nothing, and nobody joins by it. A stranger's files are not even fetched."""
    with ExitStack() as copies:
        kept = []
        for file in files:
            if caller.place.audience == "direct":
                kept.append(file)
            elif not file.name.lower().endswith(_MEDIA) and (export := await _if_export(app, caller, file, copies)):
                kept.append(export)
        # Removing a file takes its whole message, and so the other files too.
        yield kept if len(kept) == len(files) else [replace(each, remove=_stays) for each in kept]


async def _stays() -> bool:
    return False


async def _if_export(app: App, caller: Caller, upload: Upload, copies: ExitStack) -> Upload | None:
    exports = app.ports.exports()
    if upload.offered or exports.named_like_export(upload.name):
        return upload
    if not caller.admitted:
        return None
    try:
        copy = copies.enter_context(uploads.arriving(app, None)) / "file"
        await uploads.receive(app, upload, copy)
        if await asyncio.to_thread(exports.likeness, copy, upload.name) != "export":
            return None
    except (Refusal, OSError):
        log.warning("A file in a shared place was left alone, since it was too large or could not be fetched.")
        return None
    except Exception as error:
        log_fault(log, "looking at a file", error)
        return None

    async def save(target: Path, limit: int) -> None:
        copy.replace(target)

    return replace(upload, save=save, size=None)
