"""Shares as files to import: a page saved from a browser, a provider's payload, or the files that `fetch` writes.

Every import asks whether a file is one of these, so the parsers load only once the answer is yes.
"""

import json
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from skills.core.errors import Blocked, Refusal
from skills.core.ports.exports import Entry, Found, Remark
from skills.core.ports.share_pages import Share
from skills.share.markdown import HEADING, read_markdown
from skills.share.turns import as_conversation

if TYPE_CHECKING:
    from adapters.exports.files import File
    from adapters.exports.reading import Reading

_GEMINI = re.compile(r"""\s*(?:\)\]\}'.{0,2000}?"ujx1Bf"|\[\s*\[\s*null\s*,\s*\[\s*\[\s*\[\s*"c_)""", re.S)
_MARKUP = re.compile(r"\s*<[!a-z]", re.I)
_ARCHIVE = re.compile(r"From: <Saved by Blink>")
_SIGNS = re.compile(r"/share/|/s/\w+_|streamController|data-message-author-role|Hearthkeep|ChatGPT|Claude|Gemini|Grok")
_SHARE_ADDRESS = re.compile(r'(?:saved from url=\(\d+\)|Content-Location: |"canonical" href=")https://[\w./]+/share/')


def is_payload(item: dict[str, Any]) -> bool:
    return _payload_provider(item) is not None


def _payload_provider(item: dict[str, Any]) -> str | None:
    if "linear_conversation" in item:
        return "chatgpt"
    if "snapshot_name" in item:
        return "claude"
    if "responses" in item and "isPublic" in item:
        return "grok"
    return "grok" if isinstance(item.get("data"), dict) and "grokShare" in item["data"] else None


def read_payload(item: dict[str, Any], reading: "Reading") -> Iterator[Entry]:
    return _payload(_payload_provider(item) or "", json.dumps(item))


def is_gemini_payload(file: "File", head: str) -> bool:
    return _GEMINI.match(head) is not None


def read_gemini_payload(file: "File", reading: "Reading") -> Iterator[Entry]:
    return _payload("gemini", file.text())


def is_markdown(file: "File", head: str) -> bool:
    return HEADING.match(head) is not None


def read_markdown_file(file: "File", reading: "Reading") -> Iterator[Entry]:
    share = read_markdown(file.text())
    if share and share.turns:
        yield from _entries(share)
    elif share and share.link:
        raise Refusal("It names a share but has no User or Assistant section. Fetch the share again.")


def is_page(file: "File", head: str) -> bool:
    return _is_safaris(file) or bool(
        _ARCHIVE.match(head) or (_MARKUP.match(head) and (file.alone or _SIGNS.search(head)))
    )


def _is_safaris(file: "File") -> bool:
    return file.name.suffix.lower() == ".webarchive"


def is_surely_a_share(head: str) -> bool:
    return bool(HEADING.match(head) or _SHARE_ADDRESS.search(head))


def read_page_file(file: "File", reading: "Reading") -> Iterator[Entry]:
    from adapters.shares.saved_page import from_safari, read_saved_page, unpacked

    twin = file.name.with_suffix(".md")
    if any(other.name == twin and other is not file and is_markdown(other, other.head()) for other in reading.files):
        return  # The Markdown is the same share, word for word.
    text = from_safari(file.whole()) if _is_safaris(file) else file.text()
    try:
        share = read_saved_page(unpacked(text) if _ARCHIVE.match(text) else text)
    except Blocked as trouble:  # One bad file must not block an import of many.
        raise Refusal(trouble.message) from None
    if share:
        yield from _entries(share)


def _payload(provider: str, body: str) -> Iterator[Entry]:
    from adapters.shares.providers import PROVIDERS

    try:
        share = PROVIDERS[provider].read_data(body)
    except Blocked as trouble:
        raise Refusal(trouble.message) from None
    if share is None:
        raise Refusal("It is the data of a share, but I found no turns in it. Save it again, or send me its link.")
    yield from _entries(share)


def _entries(share: Share) -> Iterator[Entry]:
    yield Found(as_conversation(share))
    yield from map(Remark, share.warnings)
