"""Draws a neutral reply as a Matrix message: plain text and escaped HTML, within the size of one event."""

import html
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from adapters.choices import BACK, STOP, choices
from adapters.matrix.homeserver import Json
from skills.core.replies import Item, Prompt, Quote, Reply, spell
from skills.text.strings import clean, shorten

# An event holds 65,536 bytes, and encryption adds a third. This is measured as JSON, in which 中 takes six.
MOST_BYTES = 36_000
_LONGEST_VERBATIM = 6_000
_WEB_ADDRESS = re.compile(r"https?://\S+", re.IGNORECASE)


@dataclass(frozen=True)
class _Piece:
    text: str
    html: str

    def inside(self, tag: str) -> "_Piece":
        return _Piece(self.text, f"<{tag}>{self.html}</{tag}>") if self.text else self

    @property
    def weight(self) -> int:
        return len(json.dumps(self.text)) + len(json.dumps(self.html))


@dataclass(frozen=True)
class Drawing:
    content: Json
    overflow: bytes = b""  # What did not fit, to be sent as a file.


def draw(reply: Reply) -> Drawing:
    long_verbatim = len(reply.verbatim) > _LONGEST_VERBATIM
    body = [piece for piece in _body(reply, long_verbatim) if piece.text]
    footer = [piece.inside("p") for piece in _instructions(reply)]
    if len(body) == 1 and [each.reaction for each in choices(reply.buttons)] in ([BACK], [STOP]) and not reply.items:
        body, footer = [_with_only_button(body[0], reply)], []
    overflow = reply.verbatim if long_verbatim else ""
    if sum(piece.weight for piece in (*body, *footer)) > MOST_BYTES:
        overflow = "\n\n".join(filter(None, [*(piece.text for piece in body), overflow]))
        footer.insert(0, _literal("This is too long for one message. All of it is in the file below.").inside("p"))
        body = list(_fitting(body, MOST_BYTES - sum(piece.weight for piece in footer)))
    whole = _joined([*body, *footer], "\n\n", "") if body or footer else _literal("Done.")
    content = {
        "msgtype": "m.notice",
        "body": whole.text,
        "format": "org.matrix.custom.html",
        "formatted_body": whole.html,
        "m.mentions": {},
    }
    return Drawing(content, overflow.encode(errors="replace"))


def as_edit(content: Json, original: str) -> Json:
    # The outer text is only for apps that cannot show edits. Kept short, it lets an edit hold as much as a message.
    return {
        "msgtype": content["msgtype"],
        "body": "* " + shorten(content["body"], 300),
        "m.mentions": content["m.mentions"],
        "m.new_content": content,
        "m.relates_to": {"rel_type": "m.replace", "event_id": original},
    }


def _with_only_button(body: _Piece, reply: Reply) -> _Piece:
    """A decided card stays one line."""
    (only,) = choices(reply.buttons)
    legend = _literal(f" · {only.reaction} {only.label}")
    inner = body.html.removesuffix("</p>")
    return _Piece(body.text + legend.text, inner + legend.html + body.html[len(inner) :])


def _fitting(pieces: Iterable[_Piece], room: int) -> Iterator[_Piece]:
    for piece in pieces:
        if piece.weight > room:
            # One character takes at most 24 bytes: an emoji, escaped in both forms.
            if room > 2_400:
                yield _literal(shorten(piece.text, room // 25)).inside("p")
            return
        room -= piece.weight
        yield piece


def _body(reply: Reply, long_verbatim: bool) -> Iterator[_Piece]:
    yield _lines(_prose(reply.title).inside("strong"), _prose(reply.text)).inside("p")
    if long_verbatim:
        yield _literal("The text is in the file below.").inside("p")
    else:
        yield _Piece(clean(reply.verbatim), html.escape(clean(reply.verbatim))).inside("code").inside("pre")
    yield from map(_quote, reply.quotes)
    facts = (_joined([_prose(f"{name}:").inside("strong"), _prose(value)], " ", " ") for name, value in reply.facts)
    yield _lines(*facts).inside("p")
    yield from _checklist(reply.items) if reply.checklist else _list(reply.items)
    if reply.link:
        yield _link(reply.link, reply.link).inside("p")
    yield _prose(reply.note).inside("em").inside("p")
    if reply.form:
        yield from _question(reply.form)


def _list(items: Sequence[Item]) -> Iterator[_Piece]:
    numbered = any(item.buttons for item in items)
    for number, item in enumerate(items, 1):
        yield _prose(item.heading).inside("strong").inside("p")
        yield _item(f"{number}." if numbered else "•", item)


def _checklist(items: Sequence[Item]) -> Iterator[_Piece]:
    """A paragraph for each group, and a line for each entry."""
    groups: list[list[_Piece]] = [[]]
    for number, item in enumerate(items, 1):
        if item.heading:
            groups.append([_prose(item.heading).inside("strong")])
        text = _prose(item.text).inside("del") if item.struck else _prose(item.text)
        note = _prose(item.note and f"· {item.note}").inside("em")
        groups[-1].append(_joined([_literal(f"{number}.").inside("strong"), text, note], " ", " "))
    return (_lines(*group).inside("p") for group in groups)


def _item(mark: str, item: Item) -> _Piece:
    # The number is written out, because apps renumber an HTML list that a quote interrupts.
    head = _joined([_literal(mark).inside("strong"), _prose(item.text)], " ", " ")
    return _joined([_lines(head, _prose(item.note).inside("em")).inside("p"), *map(_quote, item.quotes)], "\n", "")


def _quote(quote: Quote) -> _Piece:
    source = _link(quote.caption or "Source", quote.url) if quote.url else _literal(quote.caption)
    # Not "> ": apps strip such lines from the top of a message as the remains of a reply.
    return _lines(_literal(quote.text and f"“{quote.text}”"), source.inside("em")).inside("blockquote")


def _question(form: Prompt) -> Iterator[_Piece]:
    yield _prose(form.title).inside("strong").inside("p")
    for position, field in enumerate(form.inputs):
        answer = " / ".join(field.choices) or "the new text"
        how = (
            f"Optional: add a line that starts with “{field.name}:”, then" if position else "Reply to this message with"
        )
        now = _literal(field.value and f"Now: {field.value}")
        yield _lines(_literal(field.label).inside("strong"), now, _literal(f"{how} {answer}.").inside("em")).inside("p")


def _instructions(reply: Reply) -> Iterator[_Piece]:
    if examples := _examples(reply.items):
        yield _joined([_literal("Answer like this:"), _joined(examples, " · ", " · ")], " ", " ")
    if offered := choices(reply.buttons):
        legend = [f"{choice.reaction} {choice.label}".strip() for choice in offered if not choice.takes_text]
        how = ["React, or reply with the word."] if legend else []
        how += [f"{choice.label}: reply with the new text." for choice in offered if choice.takes_text]
        yield _lines(_literal(" · ".join(legend)), _literal(" ".join(how)).inside("em"))


def _examples(items: Iterable[Item]) -> list[_Piece]:
    numbers: dict[tuple[str, bool], list[int]] = {}
    for number, item in enumerate(items, 1):
        for choice in choices(item.buttons):
            numbers.setdefault((choice.label.lower(), choice.takes_text), []).append(number)
    examples: list[str] = []
    for (label, takes_text), having in numbers.items():
        if takes_text:
            examples.append(f"{label} {having[0]} new text")
        elif not examples and len(having) > 2:
            examples += [f"{label} {having[0]} {having[2]}", f"{label} {having[0]}-{having[2]}", f"{label} all"]
        else:
            examples.append(f"{label} {having[-1]}")
    return [_literal(example).inside("code") for example in examples[:8]]


def _escape(text: str) -> str:
    return html.escape(clean(text)).replace("\n", "<br>")


def _literal(text: str) -> _Piece:
    return _Piece(clean(text), _escape(text))


def _prose(text: str) -> _Piece:
    return _Piece(
        spell(text, clean, lambda words: f"!{clean(words)}"),
        spell(text, _escape, lambda words: f"<code>!{_escape(words)}</code>"),
    )


def _link(label: str, address: str) -> _Piece:
    if not _WEB_ADDRESS.fullmatch(address):
        return _literal(label)
    text = label if label == address else f"{label} {address}"
    return _Piece(clean(text), f'<a href="{_escape(address)}">{_escape(label)}</a>')


def _lines(*pieces: _Piece) -> _Piece:
    return _joined(pieces, "\n", "<br>")


def _joined(pieces: Iterable[_Piece], in_text: str, in_html: str) -> _Piece:
    kept = [piece for piece in pieces if piece.text]
    return _Piece(in_text.join(piece.text for piece in kept), in_html.join(piece.html for piece in kept))
