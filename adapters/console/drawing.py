"""A reply as plain text. Control characters never reach the terminal."""

from collections.abc import Iterable
from textwrap import indent

from skills.core.replies import Button, Quote, Reply, spell
from skills.text.strings import clean


def _quotes(quotes: Iterable[Quote]) -> list[str]:
    lines = []
    for quote in quotes:
        if quote.text:
            lines.append(indent(f"“{quote.text}”", "  │ ", lambda _: True))
        if source := "  ".join(filter(None, (quote.caption, quote.url))):
            lines.append(f"  └ {source}")
    return lines


def _buttons(buttons: Iterable[Button]) -> str:
    return " ".join(f"[{button.label}]" for button in buttons)


def draw(reply: Reply, prefix: str, *, buttons: bool) -> str:
    """`prefix` is what a command starts with here. Without `buttons`, none is shown."""
    lines = [reply.title, reply.text, reply.verbatim, *_quotes(reply.quotes)]
    lines += [f"{label}: {value}" for label, value in reply.facts]
    numbered = buttons and any(item.buttons for item in reply.items)
    for number, item in enumerate(reply.items, 1):
        bullet = f"{number:2}. " if numbered else "- "
        detail = f"{item.note}  {_buttons(item.buttons if buttons else ())}".strip()
        body = "\n".join(filter(None, (item.text, *_quotes(item.quotes), detail)))
        if reply.checklist:
            body = f"{item.text}  ({item.note})" if item.note else item.text
        lines += [item.heading and f"{item.heading}:", bullet + indent(body, " " * len(bullet)).lstrip(" ")]
    if numbered and reply.checklist:
        each = {button.label: button for item in reply.items for button in item.buttons}
        lines.append(f"With numbers: {_buttons(each.values())}")
    lines += [reply.link or "", reply.note, *map(str, reply.files), _buttons(reply.buttons if buttons else ())]
    return spell("\n".join(filter(None, lines)), clean, lambda words: f"`{prefix}{clean(words)}`")
