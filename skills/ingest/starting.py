"""Puts an import on the board, from whichever route its files came."""

import asyncio
import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skills.core.chat import Upload
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.jobs import start
from skills.core.replies import Reply
from skills.ingest import uploads
from skills.ingest.payload import ImportFile, ImportOptions, ImportPayload
from skills.text.strings import checksum, clean, shorten

_EXPOSED = " I may not remove your upload, so others here can still download it. Please delete it."
_NOT_IN_KEY = ("yes", "report")


async def describe(path: Path, name: str, *, ours: bool) -> ImportFile:
    if str(path) != clean(str(path)):
        raise Refusal("That path has characters that I cannot store. Rename the file and try again.")
    digest = await asyncio.to_thread(uploads.content_digest, path)
    return ImportFile(path=str(path), name=shorten(clean(name), 200) or "file", ours=ours, digest=digest)


def key_of(files: Sequence[ImportFile], options: ImportOptions) -> str:
    """The key of an import's task. The same content with the same options is the same task."""
    chosen = sorted((name, value) for name, value in options.stored().items() if value and name not in _NOT_IN_KEY)
    return "import:" + checksum(json.dumps([[each.digest for each in files], chosen]))


def title_of(files: Sequence[ImportFile]) -> str:
    return shorten("Import " + ", ".join(each.name for each in files), 120)


async def start_import(ctx: Context, sources: Sequence[Path | Upload], options: ImportOptions) -> Reply:
    attached = [each for each in sources if isinstance(each, Upload)]
    try:
        if attached and not options.pasted:
            await uploads.count_uploads(ctx, len(attached))
        files = await _gather(ctx, sources, options)
    except Refusal as refusal:
        raise Refusal(str(refusal) + await _withdraw(ctx, attached)) from refusal
    warning = await _withdraw(ctx, attached, [each for each in files if each.ours])
    reply = await start(
        ctx, "import", key_of(files, options), title_of(files), ImportPayload(files=files, **options.stored())
    )
    return replace(reply, text=reply.text + warning)


async def _gather(ctx: Context, sources: Sequence[Path | Upload], options: ImportOptions) -> list[ImportFile]:
    files = []
    with uploads.arriving(ctx.app, ctx.profile) as arriving:
        for number, source in enumerate(sources):
            if isinstance(source, Upload):
                await uploads.receive(ctx.app, source, arriving / str(number))
            path = source if isinstance(source, Path) else arriving / str(number)
            files.append(await describe(path, source.name, ours=path is not source))
        for number, file in enumerate(files):
            if file.ours:
                folder = uploads.folder_of(ctx.app, ctx.profile, ctx.space.id, key_of(files, options))
                moved = Path(file.path).replace(folder / Path(file.path).name)
                files[number] = file.model_copy(update={"path": str(moved)})
    return files


async def _withdraw(ctx: Context, attached: Sequence[Upload], copies: Sequence[ImportFile] = ()) -> str:
    """Take the files out of a place where others can fetch them, unless their copies show one to be something else."""
    if ctx.caller.place.audience == "direct":
        return ""
    likeness = ctx.app.ports.exports().likeness
    others = [await asyncio.to_thread(likeness, Path(each.path), each.name) == "other" for each in copies]
    if any(others):
        return "" if all(others) else _EXPOSED
    return "" if all([await each.remove() for each in attached]) else _EXPOSED
