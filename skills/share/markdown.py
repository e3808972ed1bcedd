"""The Markdown file of a share, written and read back."""

import re
from functools import cache
from typing import TYPE_CHECKING

from skills.core.ports.share_pages import NAMES, Role, Share, Turn
from skills.share.links import share_link_or_none
from skills.text.markup import fenced
from skills.text.strings import clean, squeeze

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

DEEPEST = 24  # Levels of nesting. The parser's time on a run of brackets grows with this.
HEADING = re.compile(rf"\s*# +({'|'.join(NAMES.values())}) Conversation\b:?(.*)", re.I)
_SOURCE = re.compile(r"^\W{0,3}Source:\W{0,4}(https://[^\s<>\])]+)", re.M)
_ROLE = re.compile(r"(\\*)## (User|Assistant)[ \t]*")
_MARKUP = re.compile(r"([\\`*\[\]<>])")


def write_markdown(share: Share, retrieved: str) -> str:
    parts = ["# " + _MARKUP.sub(r"\\\1", share.heading)]
    parts.append(f"Source: {share.link.url if share.link else 'unknown'}  \nRetrieved: {retrieved}")
    parts += [f"> Warning: {warning}" for warning in share.warnings]
    for turn in share.turns:
        lines = contained(turn.text).split("\n")
        # A chat may quote these headings. Unescaped, one would put the words after it into someone else's mouth.
        for number, _ in _role_lines(lines):
            lines[number] = "\\" + lines[number]
        parts += [f"## {turn.role}", "\n".join(lines)]
    return "\n\n".join(parts) + "\n"


def read_markdown(text: str) -> Share | None:
    """Read a share back from its file. None if `text` is some other Markdown."""
    text = clean(text)
    heading = HEADING.match(text)
    if heading is None:
        return None
    lines = text.split("\n")
    starts: list[tuple[int, Role]] = []
    for number, found in _role_lines(lines):
        if found[1]:
            lines[number] = lines[number][1:]
        else:
            starts.append((number, "User" if found[2] == "User" else "Assistant"))
    ends = [*(number for number, _ in starts), len(lines)]
    bodies = (
        (role, trimmed("\n".join(lines[start + 1 : end]))) for (start, role), end in zip(starts, ends[1:], strict=True)
    )
    source = _SOURCE.search("\n".join(lines[: ends[0]]))
    return Share(
        heading[1].lower(),
        squeeze(re.sub(r"\\" + _MARKUP.pattern, r"\1", heading[2])) or "Untitled",
        tuple(Turn(role, body) for role, body in bodies if body),
        share_link_or_none(source[1]) if source else None,
    )


def trimmed(text: str) -> str:
    """Without blank lines around it. The first line keeps its indent, which Markdown gives a meaning."""
    start = text.rfind("\n", 0, len(text) - len(text.lstrip())) + 1
    return text[start:].rstrip()


def contained(text: str) -> str:
    """`text`, such that it cannot swallow what follows: an answer that was cut off may end inside a code block."""
    last = _blocks(f"{text}\n\n## End")[-1]
    if last.type == "heading_close":
        return text
    return f"{text}\n{last.markup}" if last.type == "fence" else fenced(text)


def _role_lines(lines: list[str]) -> list[tuple[int, re.Match[str]]]:
    """The lines outside code blocks that are role headings, escaped or not."""
    found = [(number, match) for number, line in enumerate(lines) if (match := _ROLE.fullmatch(line))]
    if not found:
        return []
    blocks = _blocks("\n".join(lines))
    code = {number for block in blocks if block.type == "fence" and block.map for number in range(*block.map)}
    return [(number, match) for number, match in found if number not in code]


def _blocks(text: str) -> list["Token"]:
    return _parser().parse(text)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("js-default", {"maxNesting": DEEPEST}).disable(["inline", "reference", "table"])
