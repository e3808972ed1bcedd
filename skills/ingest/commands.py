"""Starting an import."""

import asyncio
import hashlib
import secrets
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from skills.board.jobs import Job, job, start
from skills.chat import Upload
from skills.context import Context
from skills.declare import FILE, POSITIONAL, Arguments, InSpace, Yes, command
from skills.errors import Refusal
from skills.ingest.job import run_import
from skills.replies import Reply
from skills.text import shorten


class Import(Arguments):
    file: Annotated[list[Any], POSITIONAL, FILE] = Field(min_length=1, description="The export: a zip or JSON file.")
    no_distil: bool = Field(False, description="Only store the text and make it searchable by keyword.")
    space: InSpace = None
    yes: Yes = False


def _digest(path: Path) -> str:
    if path.is_dir():
        return hashlib.sha256(bytes(path)).hexdigest()
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise Refusal(f"I cannot read {path}: {error.strerror}. Check the path.") from error


async def _take(ctx: Context, file: Path | Upload) -> dict[str, Any]:
    if isinstance(file, Path):
        return {"path": str(file), "name": file.name, "ours": False, "digest": await asyncio.to_thread(_digest, file)}
    part = ctx.app.folder(ctx.profile, "uploads") / f"{secrets.token_hex(8)}.part"
    try:
        await file.save(part, ctx.app.options.largest_upload_mb << 20)
        digest = await asyncio.to_thread(_digest, part)
        path = part.replace(part.with_name(f"{ctx.space.id}-{digest}"))
    finally:
        part.unlink(missing_ok=True)
    return {"path": str(path), "name": file.name, "ours": True, "digest": digest}


@command("import", "Bring in an export from ChatGPT, Claude or another assistant.", topic="Import", creates=True)
async def import_(ctx: Context, args: Import) -> Reply:
    files = [await _take(ctx, each) for each in args.file]
    uploads = [each for each in args.file if isinstance(each, Upload)]
    exposed = ctx.caller.place.audience != "direct" and not all([await each.remove() for each in uploads])
    key = "import:" + hashlib.sha256(repr(([each["digest"] for each in files], args.no_distil)).encode()).hexdigest()
    title = shorten("Import " + ", ".join(each["name"] for each in files), 120)
    reply = await start(ctx, "import", key, title, {"files": files, "no_distil": args.no_distil, "yes": args.yes})
    warning = " I may not remove your upload, so others here can still download it. Please delete it."
    return replace(reply, text=reply.text + warning * exposed)


@job("import")
async def import_job(job: Job) -> Reply:
    return await run_import(job)
