"""An export from start to end: into a folder at the terminal, or as a zip in chat."""

import asyncio
import secrets
import tempfile
import zipfile
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from skills.core.context import Context
from skills.core.disk import EXPORTS
from skills.core.errors import Refusal
from skills.core.replies import Reply, cmd
from skills.export import copies, gbrain, jsonl, markdown, obsidian, openclaw
from skills.export.contents import gather, transcripts
from skills.export.folder import Draft, Folder
from skills.ingest import downloads
from skills.memory.showing import VEILING_PLATFORMS
from skills.text.strings import count, size
from store.records import Memory, Status

_PAGES = {"markdown": markdown.pages, "obsidian": obsidian.pages, "gbrain": gbrain.pages}
_TRANSCRIPTS = {"markdown": markdown.conversation_path, "obsidian": obsidian.conversation_path}
_NAMED = 5
_PIECE = 1 << 20


@dataclass(frozen=True)
class Order:
    format: str
    sensitive: bool
    conversations: bool


@dataclass
class Contents:
    tally: Counter[str] = field(default_factory=Counter)
    remarks: list[str] = field(default_factory=list)
    did_not_fit: list[Memory] = field(default_factory=list)

    @property
    def text(self) -> str:
        nouns = {"conversations": "conversation", "tasks": "task"}
        parts = [count(self.tally["memories"], "memory")]
        parts += [count(self.tally[name], noun) for name, noun in nouns.items() if self.tally[name]]
        return " ".join(filter(None, [f"It holds {', '.join(parts)}.", *self.remarks]))

    @property
    def data(self) -> dict[str, Any]:
        return {name: self.tally[name] for name in ("memories", "conversations", "tasks", "withheld")} | {
            "did_not_fit": [{"id": each.id, "text": each.text, "went_to": openclaw.REST} for each in self.did_not_fit]
        }


async def _everything(ctx: Context, draft: Draft) -> Contents:
    contents, piece = Contents(), ""
    async for line in jsonl.lines(ctx, contents.tally):
        if len(piece := piece + line) > _PIECE:
            await asyncio.to_thread(draft.add, (jsonl.NAME, piece))
            piece = ""
    await asyncio.to_thread(draft.add, (jsonl.NAME, piece))
    contents.remarks.append(
        f"That is everything in your space “{ctx.space.name}”, also what is sensitive, waiting or rejected, so keep it "
        f"private and give an agent another format. {cmd('import')} reads it back."
    )
    return contents


async def _draft(ctx: Context, order: Order, draft: Draft, taken: Collection[str] = ()) -> Contents:
    if order.format == "jsonl":
        return await _everything(ctx, draft)
    holdings = await gather(ctx, sensitive=order.sensitive, whole=order.conversations)
    held = len(holdings.leaving.withheld)
    contents = Contents(Counter(memories=len(holdings.memories), withheld=held))
    if held:
        contents.remarks.append(f"I held back {count(held, 'memory')} about health or money. Add --sensitive for them.")
    async with ctx.read() as space_tx:
        if waiting := await space_tx.memories.count([Status.PENDING]):
            contents.remarks.append(f"I left out {count(waiting, 'memory')} that you have yet to {cmd('review')}.")
    if order.format == "openclaw":
        pages, contents.did_not_fit = await asyncio.to_thread(openclaw.pages, holdings, taken)
        if contents.did_not_fit:
            contents.remarks.append(
                f"{count(len(contents.did_not_fit), 'memory')} did not fit in {openclaw.USER} and {openclaw.MEMORY}, "
                f"and went to {openclaw.REST}, which OpenClaw searches."
            )
    else:
        pages = await asyncio.to_thread(list, _PAGES[order.format](holdings))
    await asyncio.to_thread(draft.add, *pages)
    async for conversation in transcripts(ctx, holdings):
        name = _TRANSCRIPTS[order.format](holdings.sources[conversation.id])
        await asyncio.to_thread(draft.add, (name, markdown.transcript(conversation)))
        contents.tally.update(conversations=1)
    if order.conversations:
        contents.remarks.append("The conversations are whole, with whatever you said there about health or money.")
    return contents


async def to_folder(ctx: Context, order: Order, root: Path) -> Reply:
    owner = f"{ctx.profile.name}/{ctx.space.name}"
    try:
        if root.exists() and not root.is_dir():
            raise Refusal(f"{root} is a file. Give --to a folder.")
        root.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = Folder(root, order.format)
        if folder.owner not in (None, owner):
            raise Refusal(f"{root} holds the export of another profile or space. Give --to a folder of its own.")
        if order.format == "jsonl" and folder.taken(jsonl.NAME):
            raise Refusal(
                f"{root / jsonl.NAME} is not as I wrote it, so I will not replace it. Move it, or name another folder."
            )
        with tempfile.TemporaryDirectory(dir=root, prefix=".hearthkeep-") as scratch:
            draft = Draft(Path(scratch))
            contents = await _draft(ctx, order, draft, set(filter(folder.taken, (openclaw.USER, openclaw.MEMORY))))
            outcome = await asyncio.to_thread(folder.take, draft, owner)
    except OSError as error:
        raise Refusal(f"I cannot write in {root}: {error.strerror}. Mend that, or name another folder.") from error
    await copies.note(ctx, root, order.format)
    same = len(outcome.paths) - len(outcome.written)
    lines = [
        f"{root} has your export: {count(len(outcome.paths), 'file')}."
        + (f" {count(same, 'file')} needed no change." if same else "")
        + (f" I removed {count(len(outcome.removed), 'obsolete file')}." if outcome.removed else ""),
        contents.text,
    ]
    if theirs := [str(each.relative_to(root)) for each in outcome.left_alone]:
        named = ", ".join(theirs[:_NAMED]) + (f" and {len(theirs) - _NAMED:,} more" if len(theirs) > _NAMED else "")
        alone = (
            f"I left alone what I did not write, or what was changed since: {named}. "
            "Move or delete a file to have it brought up to date."
        )
        if not outcome.paths and contents.tally["memories"]:
            raise Refusal(f"Nothing was written. {alone}")
        lines.append(alone)
    paths = {name: list(map(str, found)) for name, found in vars(outcome).items()}
    return Reply("\n".join(lines), data={"format": order.format} | paths | contents.data)


def _zip(draft: Draft, path: Path) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in sorted(draft.names):
            archive.write(draft.root / name, name)


async def to_chat(ctx: Context, order: Order) -> Reply:
    copies.clear(ctx.app.folder(ctx.profile, EXPORTS), keeping=copies.MOST_KEPT - 1)
    path = ctx.app.folder(ctx.profile, EXPORTS, secrets.token_hex(6)) / f"hearthkeep-{order.format}.zip"
    try:
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            contents = await _draft(ctx, order, draft := Draft(Path(scratch)))
            await asyncio.to_thread(_zip, draft, path)
    except OSError as error:
        path.unlink(missing_ok=True)
        raise Refusal(f"I could not write the export: {error.strerror}. Tell the operator.") from error
    reply = Reply(
        contents.text, "Your export", ephemeral=ctx.caller.place.platform in VEILING_PLATFORMS, data=contents.data
    )
    length = path.stat().st_size
    if length <= (ctx.caller.upload_limit or length):
        return replace(reply, files=(path,))
    if link := await downloads.offer(ctx.app, path):
        minutes = ctx.app.ports.upload_page().minutes
        text = f"{reply.text}\nAt {size(length)} it is too large to attach. This link works for {minutes:g} minutes."
        return replace(reply, text=text, link=link, ephemeral=True)
    path.unlink()
    raise Refusal(
        f"Your export is {size(length)}, which is too large to attach here, and this bot has no page for downloads. "
        f"Ask the operator to run: hearthkeep export --format {order.format} --to FOLDER --profile {ctx.profile.name}"
    )
