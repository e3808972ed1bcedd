"""Lays a reply out as messages within Discord's limits. What does not fit is attached, never dropped."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import discord
from discord import ui
from discord.utils import as_chunks

from adapters.discord.controls import Menu, Press, Ticks, distinct
from adapters.discord.markdown import Block, Markdown, PlainText, escape, length
from adapters.discord.slash import MOST_CHOICES
from skills.core.replies import Button, Reply
from skills.text.strings import size

FILE_LIMIT = discord.utils.DEFAULT_FILE_SIZE_LIMIT_BYTES
MOST_PAGES = 4
_REQUEST_LIMIT = 24 << 20
_MOST_FILES = 8  # Of ten. The others are for text that does not fit.
_MOST_COMPONENTS = 40
_MOST_CHARACTERS = 4000
_LONGEST_CODE = 3000
_ONE_LINE = 140
_GAP = len("\n\n")
_SHORTENED = Block("-# This is shortened. The attached file has all of it.")
# The container's id records that a message was drawn for its owner alone.
_PRIVATE, _PUBLIC = 1001, 1002
_HEARTH, _REFUSED = 0xE08A3C, 0xD83C3E

Attached = tuple[str, Path | bytes]
Part = ui.Item[Any]


@dataclass(frozen=True)
class Page:
    view: ui.LayoutView
    attached: Sequence[Attached]

    def files(self) -> list[discord.File]:
        """New ones for each request, because sending closes them."""
        return [discord.File(io.BytesIO(it) if isinstance(it, bytes) else it, name) for name, it in self.attached]


def holds_private_text(message: discord.Message) -> bool:
    return any(isinstance(part, discord.Container) and part.id == _PRIVATE for part in message.components)


def note(markdown: str) -> Page:
    """A line in the adapter's own words."""
    return Page(ui.LayoutView(timeout=None).add_item(ui.TextDisplay(markdown)), ())


def draw(reply: Reply, markdown: Markdown, most: int = 1) -> list[Page]:
    """At most `most` messages. One that will be edited or removed later has to be a single one."""
    attached, left_out = _attachments(reply.files)
    if length(reply.verbatim) > _LONGEST_CODE or "```" in reply.verbatim:
        attached.append(("text.txt", reply.verbatim.encode(errors="replace")))
        reply = replace(reply, verbatim="")
    blocks = [block for block in (*markdown.blocks(reply), *left_out) if block.text.strip()]
    pages = list(_paginate(blocks))
    # A press redraws only its own message, so a checklist is never split.
    if len(pages) > (1 if reply.checklist else most):
        whole = "\n\n".join(block.text for block in (*PlainText(markdown.command).blocks(reply), *left_out))
        attached.append(("reply.txt", whole.encode()))
        pages = [[*_shortened(blocks), _SHORTENED]]
    if not (blocks or attached or reply.buttons):
        pages = [[Block("Done.")]]
    earlier = [_page(reply, page, (), ()) for page in pages[:-1]]
    return [*earlier, _page(reply, pages[-1], attached, reply.buttons)]


def _attachments(paths: Sequence[Path]) -> tuple[list[Attached], list[Block]]:
    attached: list[Attached] = []
    left_out = []
    room = _REQUEST_LIMIT
    for path in paths:
        if not path.is_file():
            left_out.append(Block(f"{escape(path.name)} is no longer there. Ask for it again."))
        elif (weight := path.stat().st_size) > min(room, FILE_LIMIT) or len(attached) == _MOST_FILES:
            where = "It is in your folder on the bot's machine."
            left_out.append(Block(f"Discord has no room for {escape(path.name)} ({size(weight)}). {where}"))
        else:
            room -= weight
            # A message refers to its files by name, and Discord rewrites any other character.
            name = re.sub(r"[^A-Za-z0-9_.-]", "_", path.name)
            while name in ("text.txt", "reply.txt", *dict(attached)):
                name = f"{len(attached) + 1}-{name}"
            attached.append((name, path))
    return attached, left_out


def _cut(text: str, limit: int) -> int:
    """Where to end a piece of at most `limit`: after a line or a word if it can, and never inside an escape."""
    head = text[:limit].encode("utf-16-le")[: 2 * limit].decode("utf-16-le", "ignore")
    if len(head) == len(text):
        return len(text)
    for gap in "\n ":
        if (end := head.rfind(gap)) > len(head) // 2:
            return end + 1
    return len(head) - (len(head) - len(head.rstrip("\\"))) % 2


def _paginate(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    page: list[Block] = []
    room = _MOST_CHARACTERS
    for block in blocks:
        rest = block.text
        while rest:
            end = _cut(rest, _MOST_CHARACTERS - 200)
            piece, rest = rest[:end], rest[end:]
            if length(piece) >= room:
                yield page
                page, room = [], _MOST_CHARACTERS
            page.append(Block(piece) if rest else replace(block, text=piece))
            room -= length(piece) + _GAP
    yield page


def _shortened(blocks: Sequence[Block]) -> list[Block]:
    """The longest blocks give way first, so that every entry and its buttons stay in sight."""
    room = _MOST_CHARACTERS - length(_SHORTENED.text)
    blocks = blocks[:50]
    share = room
    for done, needed in enumerate(sorted(length(block.text) + _GAP for block in blocks)):
        share = room // (len(blocks) - done)
        if needed > share:
            break
        room -= needed

    def short(text: str) -> str:
        if length(text) + _GAP <= share:
            return text
        closing = "…\n```" if text.startswith("```") else "…"
        return text[: _cut(text, share - _GAP - len(closing))].rstrip() + closing

    return [replace(block, text=short(block.text)) for block in blocks]


def _page(reply: Reply, blocks: Sequence[Block], attached: Sequence[Attached], buttons: Sequence[Button]) -> Page:
    """Ten entries with three buttons each are more than a message holds, so buttons move into menus as needed."""
    seen = Counter[str]()
    blocks = [replace(block, buttons=distinct(block.buttons, seen)) for block in blocks]
    buttons = distinct(buttons, seen)
    if len(blocks) == len(buttons) == 1 and _is_one_line(reply):
        blocks, buttons = [replace(blocks[0], buttons=buttons)], ()
    files, menus = [ui.File[Any](f"attachment://{name}") for name, _ in attached], list(_checklist(reply, seen))
    for shown in (None, 1, 0):
        parts = [*_entries(blocks, shown), *files, *menus, *_rows(buttons)]
        if 1 + sum(map(_components, parts)) <= _MOST_COMPONENTS:
            break
    colour = _REFUSED if reply.refused else _HEARTH
    container = ui.Container(*parts, accent_colour=colour, id=_PRIVATE if reply.private else _PUBLIC)
    return Page(ui.LayoutView(timeout=None).add_item(container), attached)


def _is_one_line(reply: Reply) -> bool:
    """Whether its button, an Undo, can stand beside it."""
    return 0 < len(reply.text) <= _ONE_LINE and "\n" not in reply.text and reply.buttons[0].label == "Undo"


def _checklist(reply: Reply, seen: Counter[str]) -> Iterator[Part]:
    """One menu of boxes for the entries, and one that opens an entry for all that a box cannot do."""
    entries = [(item.text, each) for item in reply.items if reply.checklist for each in distinct(item.buttons, seen)]
    for index, boxes in enumerate(as_chunks((each for _, each in entries if each.tick), MOST_CHOICES)):
        yield ui.ActionRow[Any](Ticks.of(index, reply.checklist, boxes))
    for index, opening in enumerate(as_chunks((each for each in entries if each[1].opens_item), MOST_CHOICES)):
        yield ui.ActionRow[Any](Menu.of(index, "Open or edit one…", opening))


def _components(part: Part) -> int:
    return 1 + (len(list(part.walk_children())) if isinstance(part, ui.ActionRow | ui.Section) else 0)


def _rows(buttons: Sequence[Button]) -> list[Part]:
    return [ui.ActionRow[Any](*map(Press.of, row)) for row in as_chunks(buttons, 5)]


def _joined(blocks: Iterable[Block]) -> str:
    """An empty line follows each block, but for a heading or a list entry of one line."""
    tight = [(block.text, "\n" not in block.text and (block.number or block.text[0] == "#")) for block in blocks]
    return "".join(text + ("\n" if close else "\n\n") for text, close in tight).strip()


def _entries(blocks: Sequence[Block], shown: int | None) -> Iterator[Part]:
    """`shown` is how many of an entry's buttons stay with it; None for all."""
    for has_buttons, run in groupby(blocks, key=lambda block: bool(block.buttons[:shown])):
        if not has_buttons:
            if text := _joined(run):
                yield ui.TextDisplay(text)
            continue
        for block in run:
            if len(block.buttons[:shown]) == 1:
                yield ui.Section[Any](block.text, accessory=Press.of(block.buttons[0]))
            else:
                yield ui.TextDisplay(block.text)
                yield from _rows(block.buttons)
    if shown is not None:
        rest = [(f"{button.label} {block.number}", button) for block in blocks for button in block.buttons[shown:]]
        for index, entries in enumerate(as_chunks(rest, MOST_CHOICES)):
            labels = dict.fromkeys(button.label for _, button in entries)
            yield ui.ActionRow[Any](Menu.of(index, " or ".join(labels) + "…", entries))
