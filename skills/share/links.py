"""Which links are share links, and which messages ask for one to be fetched."""

import re
from dataclasses import dataclass
from urllib.parse import quote, unquote, urlsplit

from skills.core.errors import Refusal
from skills.core.ports.share_pages import NAMES, Link

_PROVIDERS = {
    "chatgpt.com": "chatgpt",
    "chat.openai.com": "chatgpt",
    "claude.ai": "claude",
    "gemini.google.com": "gemini",
    "share.gemini.google": "gemini",
    "g.co/gemini": "gemini",
    "grok.com": "grok",
    "x.com/i/grok": "grok",
    "twitter.com/i/grok": "grok",
}
_ID = r"([A-Za-z0-9][\w-]{3,119})"
# What is opened is built from the id alone, so nothing else in a link ever reaches the browser.
_SHARES = [
    (re.compile(pattern, re.ASCII), provider, address)
    for pattern, provider, address in (
        (rf"(?:chatgpt\.com|chat\.openai\.com)/share/{_ID}(?:/continue)?", "chatgpt", "chatgpt.com/share/"),
        (rf"(?:chatgpt\.com|chat\.openai\.com)/s/{_ID}", "chatgpt", "chatgpt.com/s/"),
        (rf"claude\.ai/share/{_ID}", "claude", "claude.ai/share/"),
        (rf"(?:gemini\.google\.com(?:/u/\d+)?|g\.co/gemini)/share/{_ID}", "gemini", "gemini.google.com/share/"),
        (rf"share\.gemini\.google/{_ID}", "gemini", "share.gemini.google/"),
        (r"grok\.com/share/([A-Za-z0-9][\w=-]{3,119})", "grok", "grok.com/share/"),
        (rf"(?:x|twitter)\.com/i/grok/share/{_ID}", "grok", "x.com/i/grok/share/"),
    )
]
_MEMBERS_ONLY = re.compile(r"/share/e/|/g/[^/]+/shared/")
_PRIVATE = re.compile(r"(?:/g/[^/]+|/u/\d+)?/(?:c|chat|app|project|gem)/")
_IN_TEXT = re.compile(
    rf"(?:https?://|(?<![\w./@=:-]))(?:www\.)?(?:{'|'.join(map(re.escape, _PROVIDERS))})/[!#-&+-;=?-Z_a-z~]+", re.I
)
_ASKS = re.compile(r"\b(?:fetch|save|grab|get|export|download|archive|import|pull|scrape|store|keep|put)\b", re.I)
_NOT_ASKING = re.compile(r"\b(?:don['’]?t|do not|never)\s+(?:\w+\s+)?" + _ASKS.pattern + r"|^\W*remember\b", re.I)
_QUOTED = r"[\"“`]([^\"“”`\n]{1,300})[\"”`]"
_PLACE = re.compile(
    rf"\b(into|in|to|under|as|called|named)\s+(?:(?:the|my|a|a new)\s+)?((?:sub)?folder\s+(?:called\s+|named\s+)?)?"
    rf"(?:{_QUOTED}|([^\s,;\"“”`]{{1,300}}))(\s+(?:sub)?(?:folder|directory))?",
    re.I,
)
_NO_NAME = {"folder", "own", "data", "file", "files", "markdown", "html", "memory", "memories", "history", "it", "disk"}


@dataclass(frozen=True)
class Request:
    links: tuple[str, ...]
    into: str = ""


def share_link(text: str) -> Link:
    """The share that `text` points at, or a Refusal that says what sort of link it is."""
    text = text.strip().strip("<>\"'")
    unknown = Refusal(
        "That is not a share link that I know. I open https share links of ChatGPT, Claude, Gemini and Grok, "
        "such as https://chatgpt.com/share/…. Press Share in the chat and send me the link that it gives."
    )
    try:
        parts = urlsplit(text if "://" in text else f"https://{text}")
    except ValueError:
        raise unknown from None
    host, path = parts.netloc.lower().removeprefix("www."), unquote(parts.path)
    provider = next((name for site, name in _PROVIDERS.items() if f"{host}{path}/".startswith(f"{site}/")), None)
    if provider is None or parts.scheme not in ("http", "https"):
        raise unknown
    if parts.scheme == "http":
        raise Refusal("I open only https links. Send the link again with https:// at its start.")
    for pattern, owner, address in _SHARES:
        if found := pattern.fullmatch(host + path.rstrip("/")):
            return Link(owner, found[1], f"https://{address}{quote(found[1])}")
    if _MEMBERS_ONLY.match(path):
        raise Refusal(
            "That link is shared only with a workspace or project, and I never sign in. Send a public /share/ link, "
            "or open this one in your own browser, save the page and import the file."
        )
    if _PRIVATE.match(path) or "conversation=" in parts.query:
        raise Refusal(
            f"That is the address of a private {NAMES[provider]} chat, which only its owner can open. "
            "Press Share in that chat and send me the link that it gives."
        )
    raise unknown


def share_link_or_none(text: str) -> Link | None:
    try:
        return share_link(text)
    except Refusal:
        return None


def links_in(message: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(link.rstrip(".,;:!?") for link in _IN_TEXT.findall(message)))


def request_in(message: str) -> Request | None:
    """What a bare link, or a sentence such as "fetch this share into research: LINK", asks for.

    A provider's other links count too, so that the person hears why one cannot be fetched.
    """
    if not (links := links_in(message)):
        return None
    words = _IN_TEXT.sub(" ", message)
    if not re.search(r"\w", re.sub(r"(?i)\b(?:and|please|thanks)\b", "", words)):
        return Request(links)
    if not _ASKS.search(words) or _NOT_ASKING.search(words):
        return None
    return Request(links, _place_in(_IN_TEXT.sub(",", message)))


def _place_in(words: str) -> str:
    folder = name = ""
    for found in _PLACE.finditer(words):
        lead, folder_before, quoted, bare, folder_after = found.groups()
        place = quoted or bare.rstrip(".:!?").strip("'")
        is_file = place.lower().endswith((".md", ".html"))
        if not quoted and place.lower() in _NO_NAME:
            continue
        # "to" and "in" also start ordinary phrases, so only a word that looks like a path counts after them.
        if lead.lower() in ("as", "called", "named") and (quoted or is_file):
            name = place if is_file else f"{place}.md"
        elif quoted or is_file or folder_before or folder_after or "/" in place or lead.lower() == "into":
            folder = folder or place
    return f"{folder.rstrip('/')}/{name}" if folder and name else folder or name
