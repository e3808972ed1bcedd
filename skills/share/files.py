"""Where a share's two files go, and the check of them once they are written."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from skills.core.disk import GIVEN, RESERVED, write_whole
from skills.core.errors import Blocked, Refusal
from skills.core.ports.share_pages import Link, Share
from skills.share.markdown import read_markdown
from skills.text.strings import count

_UNSAFE = re.compile(r'[<>:"|?*\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]|^[.~-]')
_SOURCE = re.compile(r'(?:# \w+ Conversation: .*\n\n|(?s:<!doctype html>.*?</h1>\n<p>))Source: (?:<a href=")?([^\s"]+)')
_DEEPEST = 8
_LONGEST_NAME = 200  # In bytes, which leaves room for an ending under the usual limit of 255.


@dataclass(frozen=True)
class Written:
    path: Path
    bytes: int
    lines: int


def destination(folder: Path, link: Link, into: str = "", data: Path | None = None) -> tuple[Path, Path]:
    """The Markdown and HTML paths, inside the person's own `folder`. To a person, "/data" is that folder."""
    outside = Refusal(
        "I write only inside your own folder. Name a subfolder or a file, such as research or notes/trip.md."
    )
    asked = PurePosixPath(into.strip().replace("\\", "/"))
    if asked.is_absolute():
        roots = [root.as_posix() for root in (folder, data, Path("/data")) if root]
        root = next((root for root in roots if asked.is_relative_to(root)), None)
        if root is None:
            raise outside
        asked = asked.relative_to(root)
    if ".." in asked.parts:
        raise outside
    if len(asked.parts) > _DEEPEST or any(
        _UNSAFE.search(part) or len(part.encode()) > _LONGEST_NAME for part in asked.parts
    ):
        raise Refusal(
            'I cannot use that as a name. Keep it short, start it with a letter or digit, and leave out < > : " | ? *.'
        )
    # There the files would be imported again, swept away, or passed over by forgetting.
    if asked.parts and asked.parts[0].lower() in RESERVED:
        raise Refusal(f"I keep the folder {asked.parts[0]} for other things. Name another, such as research.")
    if asked.suffix.lower() in (".md", ".markdown", ".html", ".htm"):
        stem = folder / asked.with_suffix("")
    else:
        subfolder = asked if asked.parts else f"{link.provider}-shares"
        stem = folder / subfolder / f"{link.provider}-share-{link.id.replace('=', '')}"
    paths = Path(f"{stem}.md"), Path(f"{stem}.html")
    if not all(path.resolve().is_relative_to(folder.resolve()) for path in paths):
        raise outside
    return paths


def save(paths: tuple[Path, Path], link: Link, markdown: str, page: str) -> None:
    """Write both files. Only an earlier copy of the same share is ever replaced."""
    try:
        for path in paths:
            if path.exists() and path.stat().st_size and _source_of(path) != link.url:
                raise Blocked("name_taken", f"{path.name} is already there and is not this share. Choose another name.")
        for path, text in zip(paths, (markdown, page), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path, text, mode=0o666)
    except OSError as error:
        raise Blocked(
            "cannot_write", f"I could not write the files: {error.strerror}. Free some space, or choose another folder."
        ) from error


def copies_of(folder: Path, urls: Iterable[str | None]) -> list[Path]:
    """Every file of these shares in a person's folder, whatever it is called.

    One that the person put in their inbox is not ours to delete.
    """
    wanted = set(filter(None, urls))
    files = [path for path in folder.rglob("*") if path.suffix in (".md", ".html") and path.is_file()] if wanted else []
    return [path for path in files if path.relative_to(folder).parts[0] not in GIVEN and _source_of(path) in wanted]


def words_in(path: Path) -> list[str] | None:
    """What a share's file has besides our own headings, styles and name for it. None for any other file."""
    markdown = path.with_suffix(".md")
    if path.suffix not in (".md", ".html") or not markdown.is_file() or not _source_of(path):
        return None
    if not (share := read_markdown(markdown.read_text("utf-8", errors="replace"))):
        return None
    return [re.sub(r"\A[a-z]+-share-", "", path.stem), share.title, *(turn.text for turn in share.turns)]


def delete_copies(folder: Path, urls: Iterable[str | None]) -> int:
    for path in (copies := copies_of(folder, urls)):
        path.unlink()
    return len(copies)


def _source_of(path: Path) -> str | None:
    with path.open("rb") as file:
        found = _SOURCE.match(file.read(16_384).decode(errors="replace"))
    return found[1] if found else None


def spot_check(paths: tuple[Path, Path], share: Share, retrieved: str) -> tuple[list[Written], list[str]]:
    """Read both files back from the disk. Gives their sizes, and whatever is wrong with them."""
    raw = [path.read_bytes() if path.is_file() else b"" for path in paths]
    markdown, page = (content.decode(errors="replace") for content in raw)
    read = read_markdown(markdown)
    url = share.link.url if share.link else "unknown"
    seen = {
        "Markdown": (
            markdown,
            read is not None and read.title == share.title,
            [turn.role for turn in read.turns] if read else [],
        ),
        "HTML": (
            page,
            f"<title>{html.escape(share.heading)}</title>" in page,
            re.findall(r'<section data-role="(User|Assistant)"', page),
        ),
    }
    faults = []
    for name, (text, has_title, roles) in seen.items():
        if not text.strip():
            faults.append(f"the {name} file is empty")
            continue
        present = {
            "title": has_title,
            "source URL": url in text,
            "retrieval time": f"Retrieved: {retrieved}" in text,
            "role sections": roles,
        }
        faults += [f"the {name} file has no {part}" for part, there in present.items() if not there]
        if roles and roles != [turn.role for turn in share.turns]:
            faults.append(
                f"the {count(len(roles), 'turn')} in the {name} file do not match the share's {len(share.turns)}"
            )
    return [Written(path, len(content), content.count(b"\n")) for path, content in zip(paths, raw, strict=True)], faults
