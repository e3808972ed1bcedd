"""Putting people's words into Markdown, YAML and file names so that they stay words."""

import io
import re
import sys
import unicodedata
from typing import Any
from urllib.parse import quote

from skills.text.strings import checksum, squeeze

# Agents read these files raw, so a character is escaped only where CommonMark or Obsidian would act on it.
_MARKUP = re.compile(
    r"[\\`*\[\]<>|]|(?<![^\W_])_|_(?![^\W_])|(?<!\w)#|&(?=#?\w+;)|(?<!\S)\^|[~%=](?=[~%=])|(?<=[~%=])[~%=]"
)
_OPENER = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+=]))")
_NOT_IN_NAMES = re.compile(r'[<>:"/\\|?*#^\[\]%`$~=]')
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.I)
_NAME_BYTES = 120


def escape(text: str) -> str:
    """As one line."""
    text = _MARKUP.sub(r"\\\g<0>", squeeze(text))
    if text.count("$") > 1:
        text = text.replace("$", "\\$")
    return _OPENER.sub(r"\1\\", text)


def address(url: str | None) -> str | None:
    return quote(url, safe="%/:?#@!&+,;=") if url and url.startswith(("https://", "http://")) else None


def link(label: str, url: str | None) -> str:
    """`label` is escaped already."""
    return f"[{label}]({target})" if (target := address(url)) else label


def front_matter(**values: Any) -> str:
    """Empty values are left out. Text is always quoted, so that no version of YAML takes it for a date or a flag."""
    from ruamel.yaml import YAML
    from ruamel.yaml.comments import CommentedSeq
    from ruamel.yaml.scalarstring import DoubleQuotedScalarString

    def styled(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: styled(each) for name, each in value.items() if each}
        if isinstance(value, list):
            (on_one_line := CommentedSeq(map(styled, value))).fa.set_flow_style()
            return on_one_line
        return DoubleQuotedScalarString(value) if isinstance(value, str) else value

    yaml = YAML()
    yaml.width = sys.maxsize
    yaml.dump(styled(values), written := io.StringIO())
    return f"---\n{written.getvalue()}---"


def page(*parts: str) -> str:
    return "\n\n".join(filter(None, parts)) + "\n"


def mark(*parts: str) -> str:
    """A short, stable ending that tells two names apart."""
    return checksum("\x1f".join(parts))[:8]


def file_name(text: str) -> str:
    """Safe on Linux, macOS and Windows, and inside a wiki link. Two texts may give the same name."""
    shown = "".join(each if each.isprintable() else " " for each in unicodedata.normalize("NFC", text))
    name = squeeze(_NOT_IN_NAMES.sub(" ", shown))[:60].encode()[:_NAME_BYTES].decode(errors="ignore").strip(" .-")
    return f"_{name}" if _DEVICES.match(name) else name or "Untitled"


def slug(text: str) -> str:
    """Lower-case ASCII words, which may be none."""
    plain = "".join(each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each))
    return "-".join(re.findall("[a-z0-9]+", plain))[:50].strip("-")


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    language = re.sub(r"[^\w+#.-]", "", language)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
