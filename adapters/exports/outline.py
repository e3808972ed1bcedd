"""Splits Markdown that lists things about a person into its entries, each apart from its heading."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from adapters.exports.fields import moment
from adapters.exports.transcript import Transcript
from store.records import Author, Kind

BULLET = re.compile(r"(?:[-*+•‣◦–—]|\d{1,4}[.)])\s+(?:\[[ xX]\]\s+)?")
RULE = re.compile(r"[-*_=═─§\s]+")
INDEX_LINE = re.compile(r"^- \[[^\[\]\n]*\]\([^()\n]*\.md\).*$", re.MULTILINE)  # Only points at another file.
_HEADING = re.compile(r"#{1,6}\s+(.+)|\*\*([^*]+)\*\*:?|__([^_]+)__:?|\*([^*\s][^*]*)\*:?|_([^_]+)_")
_FRONT_MATTER = re.compile(r"\A\s{0,20}---[ \t]*\n(.{0,20000}?)\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"^([\w-]+):[ \t]*(.*(?:\n[ \t]+- .*)*)", re.MULTILINE)
_COMMENT = re.compile(r"<!--[^<>]*-->")
_TAG = re.compile(r"\[(stated|inferred)\] ?", re.IGNORECASE)
_SENTENCE_END = re.compile(
    r"(?<=[a-z0-9)\"”]{2}[.!?])(?<!\b[DM]rs\.)(?<!\bProf\.)(?<!\bvs\.)\s+(?=[A-Z])|(?<=[。！？])"
)
_UNFILLED = re.compile(r"\*\*[^*]{1,40}(?::\*\*|\*\*:)(?:\s*[_*]\([^()]*\)[_*])?")  # A field of a template.
_LONG = 300  # Longer prose says several things, and a card should ask about one.
_KINDS = {
    Kind.INSTRUCTION: "instruction|rule|feedback|anweisung|consigne|instrucci",
    Kind.TEMPORARY: "temporar|top of mind|short.term",
    Kind.PROCEDURE: "procedure|workflow|routine",
    Kind.ENVIRONMENT: "environment|tools|setup|devices",
    Kind.DECISION: "decision",
    Kind.PROJECT: "project|projekt|projet|proyecto|plans",
    Kind.PREFERENCE: "preference|interest|vorlieben|präferenz|préférence|preferencia",
    Kind.CAREER: "career|work|profession|beruf|carrière",
    Kind.IDENTITY: "identity|personal|demogra|relationship|beziehung|about",
}


@dataclass(slots=True)
class Item:
    heading: str
    text: str


def kind_named(heading: str) -> str:
    return next((kind for kind, words in _KINDS.items() if re.search(rf"\b(?:{words})", heading.lower())), "")


def heading_of(line: str) -> str | None:
    found = _HEADING.fullmatch(line)
    return found[found.lastindex or 0].strip("*_:# ") if found else None


def unstyled(text: str) -> str:
    """A card shows text as it is, so Markdown's bold would show as asterisks."""
    return re.sub(r"(?<!\w)\*\*(?=\w)([^*\n]{1,200})\*\*", r"\1", text)


def front_matter(text: str) -> tuple[dict[str, str], str]:
    """The fields at the top, and the rest. A list is given as its elements, with spaces between them."""
    found = _FRONT_MATTER.match(text)
    if not found:
        return {}, text
    fields = {str(name).lower(): _flattened(value) for name, value in _load_fields(found[1]).items()}
    return fields, text[found.end() :]


def _load_fields(block: str) -> dict[Any, Any]:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    yaml = YAML(typ="base", pure=True)  # Every scalar stays a string.
    yaml.composer.warn_double_anchors = False  # The warning would quote the note.
    with suppress(YAMLError, ValueError, OverflowError, AssertionError, RecursionError):
        if isinstance(fields := yaml.load(block), dict):
            return fields
    # People and agents often write what is not YAML, such as "title: Re: plans". A clipping must still be known as one.
    return {name: value.strip().strip("\"'") for name, value in _FIELD.findall(block)}


def _flattened(value: object) -> str:
    return " ".join(each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str)).strip()


def items(markdown: str) -> Iterator[Item]:
    heading = ""
    lines: list[str] = []
    bulleted = fenced = False

    def flush() -> Iterator[Item]:
        text = ("\n" if bulleted else " ").join(lines)
        lines.clear()
        for piece in _SENTENCE_END.split(text) if len(text) > _LONG and not bulleted else [text]:
            if any(character.isalnum() for character in piece) and not _UNFILLED.fullmatch(piece):
                yield Item(heading, piece)

    for raw in _COMMENT.sub("", front_matter(markdown)[1]).split("\n"):
        line = raw.strip()
        if line.startswith("```"):
            fenced = not fenced
        elif fenced:
            lines.append(line)
        elif not line or RULE.fullmatch(line):
            yield from flush()
        elif (title := heading_of(line)) is not None:
            yield from flush()
            heading = title
        elif bullet := BULLET.match(line):
            yield from flush()
            lines.append(line[bullet.end() :])
            bulleted = True
        elif not line.startswith("Source: "):
            bulleted = bulleted and bool(lines)
            lines.append(line)
    yield from flush()


def summarise(summary: Transcript, markdown: str, when: object = None, kind: str = "") -> None:
    """Adds each entry as something that an assistant said of the person."""
    for item in items(markdown):
        tag = _TAG.search(item.text)
        hints = {"kind": kind_named(item.heading) or kind, "basis": tag[1].lower() if tag else ""}
        summary.add("", Author.ASSISTANT, unstyled(_TAG.sub("", item.text)), moment(when), hints)
