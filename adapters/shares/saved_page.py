"""A share page that someone saved from their own browser."""

import email
import plistlib
import re
from dataclasses import replace

from bs4 import BeautifulSoup

from adapters.shares import dom
from adapters.shares.diagnosis import CHALLENGE_TITLE
from adapters.shares.provider import Layout
from adapters.shares.providers import PROVIDERS
from skills.core.errors import Refusal
from skills.core.ports.share_pages import Link, Share
from skills.share.links import share_link_or_none
from skills.share.markdown import HEADING

_OURS = Layout('section[data-role="User"]', 'section[data-role="Assistant"]', "section > div")
# Chrome and the SingleFile extension each note the address in a comment.
_SAVED_FROM = re.compile(r"(?:saved from url=\(\d+\)|^\s?url: )(https://\S+)", re.M)
_SAVE_AGAIN = "Open the link, wait until the chat shows, and save it as a complete page, not as HTML only."


def unpacked(archive: str) -> str:
    """The page inside Chrome's single-file format, MHTML."""
    message = email.message_from_bytes(archive.encode(errors="replace"))
    part = next((part for part in message.walk() if part.get_content_type() == "text/html"), None)
    body = part.get_payload(decode=True) if part else None
    page = body.decode(errors="replace") if isinstance(body, bytes) else ""
    return f"<!-- saved from url=(0){message['Snapshot-Content-Location']} -->{page}"


def from_safari(archive: bytes) -> str:
    """The page inside a Web Archive, which is all that an iPhone can save."""
    try:
        main = plistlib.loads(archive, fmt=plistlib.FMT_BINARY)["WebMainResource"]
        page = main["WebResourceData"].decode(main.get("WebResourceTextEncodingName") or "utf-8", "replace")
        return f"<!-- saved from url=(0){main['WebResourceURL']} -->{page}"
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Refusal("That Web Archive is damaged. Open the link, and save it again.") from None


def read_saved_page(markup: str) -> Share | None:
    """None for a page that has nothing to do with shares."""
    for provider in PROVIDERS.values():
        if share := provider.read_page(markup):
            return replace(share, link=_saved_from(markup) or share.link)
    page = dom.parse(markup)
    title = page.title.get_text() if page.title else ""
    if page.select_one(_OURS.turns) and (heading := HEADING.match(f"# {title}")):
        source = page.select_one("header a[href]")
        share = dom.read(heading[1].lower(), _OURS, page, "")
        link = share_link_or_none(str(source["href"])) if source else None
        return share and replace(share, title=heading[2].strip() or share.title, link=link, warnings=())
    link = _saved_from(markup) or _canonical(page)
    # Claude and Grok name a prompt alike, so without a link the replies tell whose page it is.
    for provider in [PROVIDERS[link.provider]] if link else PROVIDERS.values():
        if (link or page.select_one(provider.layout.assistant)) and (
            share := dom.read(provider.key, provider.layout, page, title)
        ):
            return replace(share, link=link)
    if CHALLENGE_TITLE.search(markup):
        raise Refusal(f"It is a check for bots, not the chat. {_SAVE_AGAIN}")
    if link or title.strip() in ("Claude", "Grok", "ChatGPT") or title.lstrip("\u200e").startswith("Gemini - "):
        raise Refusal(f"It is a share page with no chat in it. {_SAVE_AGAIN}")
    return None


def _saved_from(markup: str) -> Link | None:
    found = _SAVED_FROM.search(markup[:4000])
    return share_link_or_none(found[1]) if found else None


def _canonical(page: BeautifulSoup) -> Link | None:
    tags = page.select('link[rel="canonical"], meta[property="og:url"]')
    return next(filter(None, (share_link_or_none(str(tag.get("href") or tag.get("content"))) for tag in tags)), None)
