"""A reply's words as Discord markdown, in which nobody's text can format, mention or hide a link."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from urllib.parse import quote as percent_encode

from skills.core.replies import Button, Item, Quote, Reply, spell
from skills.text.strings import clean, shorten, squeeze

# discord.py's escape_markdown lets mentions, timestamps, numbered lists and markup beside a link through.
_SPECIAL = re.compile(
    r"(?P<url>https?://[^\s<>\[\]`*|\\\"]*[^\s<>\[\]`*|\\\".,:;!?')])"
    r"|(?P<mark>[\\*_~|`\[\]<])"
    r"|^(?P<indent>[^\S\n]*(?:\d+(?=[.)]\s))?)(?P<opener>[-+#>]|(?<=\d)[.)])"
    r"|@(?=everyone|here)",
    re.MULTILINE,
)
_GAP = "\u200b"


def escape(text: str) -> str:
    def neutral(found: re.Match[str]) -> str:
        if found["url"]:
            return f"<{found['url']}>"
        if found["mark"]:
            return "\\" + found["mark"]
        return f"{found['indent']}\\{found['opener']}" if found["opener"] else "@" + _GAP

    return _SPECIAL.sub(neutral, clean(text))


def length(text: str) -> int:
    """In UTF-16 units, the stricter of the ways in which Discord counts."""
    return len(text.encode("utf-16-le", "replace")) // 2


def fitted(text: str, limit: int) -> str:
    """A label of at most this length."""
    text = shorten(squeeze(clean(text)), limit)
    while length(text) > limit:
        text = text[:-2] + "…"
    return text


@dataclass(frozen=True)
class Block:
    """A part of a reply that stays together on one message."""

    text: str
    buttons: tuple[Button, ...] = ()
    number: int = 0


class Markdown:
    def __init__(self, command: Callable[[str], str]) -> None:
        self.command = command

    def blocks(self, reply: Reply) -> Iterator[Block]:
        if reply.title:
            yield Block(self._heading(squeeze(reply.title)))
        if reply.text:
            yield Block(self._prose(reply.text))
        if reply.verbatim:
            yield Block(self._code(reply.verbatim))
        for quote in reply.quotes:
            yield Block(self._quote(quote))
        if reply.facts:
            facts = (f"{self._bold(squeeze(name) + ':')} {self._prose(value)}" for name, value in reply.facts)
            yield Block("\n".join(facts))
        if reply.checklist:
            yield Block("\n".join(map(self._line, reply.items)).strip())
        numbered = any(item.buttons for item in reply.items)
        for number, item in enumerate(() if reply.checklist else reply.items, 1):
            lines = [self._bold(squeeze(item.heading))] if item.heading else []
            lines += [f"{self._bold(f'{number}.') if numbered else '•'} {self._prose(item.text)}"]
            lines += [self._small(self._prose(squeeze(item.note)))] if item.note.strip() else []
            yield Block("\n".join([*lines, *map(self._quote, item.quotes)]), item.buttons, number)
        if reply.link:
            yield Block(self._link(reply.link))
        if reply.note:
            yield Block(self._small(self._prose(squeeze(reply.note))))

    def _line(self, item: Item) -> str:
        """An entry of a checklist. It has no number, which someone might type and so decide the memory of that id."""
        heading = f"{self._bold(squeeze(item.heading))}\n" if item.heading else ""
        text = self._struck(squeeze(item.text)) if item.struck else self._prose(item.text)
        gap = "\n" if heading or "\n" in text else ""
        return f"{gap}{heading}• {text} {self._aside(squeeze(item.note)) if item.note else ''}".rstrip()

    def bare(self, text: str) -> str:
        """For labels and file contents, where Discord reads no markdown."""
        return spell(text, clean, self.command)

    def _prose(self, text: str) -> str:
        return spell(text, escape, lambda words: "`" + self.command(words).replace("`", "'") + "`")

    def _heading(self, text: str) -> str:
        return f"### {self._prose(text)}"

    def _bold(self, text: str) -> str:
        return f"**{self._prose(text)}**"

    def _struck(self, text: str) -> str:
        return f"~~{self._prose(text)}~~"

    def _aside(self, text: str) -> str:
        return f"*({self._prose(text)})*"

    def _small(self, drawn: str) -> str:
        return f"-# {drawn}"

    def _code(self, text: str) -> str:
        return f"```\n{clean(text)}\n```"

    def _link(self, url: str, label: str = "") -> str:
        if not url.startswith(("https://", "http://")):
            return escape(url)
        address = percent_encode(clean(url), safe="%/:?#@!$&+,;=")
        # Escapes do not work inside a link's label, so a label is never anyone's text.
        return f"[{label}](<{address}>)" if label else f"<{address}>"

    def _quote(self, quote: Quote) -> str:
        lines = [f"> {line}" for line in self._prose(quote.text).split("\n") if line.strip()]
        source = [self._prose(squeeze(quote.caption)), self._link(quote.url, "Open") if quote.url else ""]
        if any(source):
            lines.append(("> " if lines else "") + self._small(" · ".join(filter(None, source))))
        return "\n".join(lines)


class PlainText(Markdown):
    """The same words for an attached file."""

    def _prose(self, text: str) -> str:
        return self.bare(text)

    _heading = _bold = _code = _struck = _aside = _prose

    def _small(self, drawn: str) -> str:
        return drawn

    def _link(self, url: str, label: str = "") -> str:
        return clean(url)
