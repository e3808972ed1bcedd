"""Reads the events that people send. Any field of one may be missing or of the wrong type."""

import html
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote

from adapters.matrix.homeserver import Json
from skills.text.strings import clean

_QUOTED_ORIGINAL = re.compile(r"\A> (?:\* )?<@[^\n]*\n(?:>[^\n]*\n)*\n?")
_COMMAND = re.compile(r"![^\W\d_]")
_PILL = re.compile(r"""<a\s[^<>]*?href=["'](?:https://matrix\.to/#/|matrix:u/)([^"'?<>]+)[^<>]*>([^<]*)</a>""")
_MEDIA = ("m.file", "m.image", "m.audio", "m.video")


@dataclass(frozen=True)
class Attachment:
    name: str
    size: int | None
    is_document: bool  # Not a photo, a voice message or a video.
    content: Json


@dataclass(frozen=True)
class Message:
    id: str
    sender: str
    text: str  # Without the bot's name.
    attachment: Attachment | None
    mentions_us: bool
    replies_to: str | None
    thread: str | None
    follows: str | None  # The last message that its sender saw in the thread.
    corrects: str | None  # For an edit, the message that it replaces.
    first: "Message | None" = None  # That message, once it has been fetched.

    @property
    def original(self) -> str:
        return self.corrects or self.id

    @property
    def command(self) -> str | None:
        return self.text[1:] if _COMMAND.match(self.text) else None


@dataclass(frozen=True)
class Reaction:
    target: str
    key: str


def read(event: Json, me: str) -> Message | Reaction | None:
    content = _part(event, "content")
    relation = _part(content, "m.relates_to")
    kind, related = relation.get("rel_type"), _words(relation, "event_id")
    if event.get("type") == "m.reaction":
        return Reaction(related, _words(relation, "key")) if kind == "m.annotation" and related else None
    if kind == "m.replace":
        content = _part(content, "m.new_content") if related.startswith("$") else {}
    # Answering another bot's notice could go on for ever.
    if event.get("type") != "m.room.message" or content.get("msgtype") not in ("m.text", *_MEDIA):
        return None
    replies_to = _words(_part(relation, "m.in_reply_to"), "event_id")
    text = _words(content, "body")
    if not replies_to.startswith("$"):
        replies_to = ""
    if replies_to:
        text = _QUOTED_ORIGINAL.sub("", text)
    attachment = None
    if content["msgtype"] in _MEDIA:
        name, size = _words(content, "filename") or text, _part(content, "info").get("size")
        text = "" if text == name else text
        name = re.split(r"[/\\]", name)[-1].strip(". \n") or "file"
        attachment = Attachment(name, size if type(size) is int else None, content["msgtype"] == "m.file", content)
    thread = related if kind == "m.thread" else ""
    in_passing = thread and relation.get("is_falling_back")
    text, named = _without_name(text.strip(), content, me)
    listed = _part(content, "m.mentions").get("user_ids")
    return Message(
        id=_words(event, "event_id"),
        sender=_words(event, "sender"),
        text=text,
        attachment=attachment,
        mentions_us=named or (isinstance(listed, list) and me in listed),
        replies_to=None if in_passing else replies_to or None,
        thread=thread or None,
        follows=replies_to if in_passing and replies_to else None,
        corrects=related if kind == "m.replace" else None,
    )


def _without_name(text: str, content: Json, me: str) -> tuple[str, bool]:
    """Apps write a mention into the text as a display name, an id or a Markdown link. People also type "@bot"."""
    shown = _words(content, "formatted_body").rpartition("</mx-reply>")[2]
    labels = [html.unescape(label) for to, label in _PILL.findall(shown) if unquote(to).lstrip("@") == me[1:]]
    links = rf"\[[^\[\]\n]*\]\(https://matrix\.to/#/(?:@|%40){re.escape(me[1:]).replace(':', '(?::|%3A)')}\)"
    names = "|".join([links, *("@?" + re.escape(each) for each in labels if each.strip()), re.escape(me)])
    typed = rf"\A(?i:{re.escape(me.partition(':')[0])})(?![\w.-]|:\S)"
    found = re.search(rf"(?<!\w)(?:{names}|{typed})(?![\w-]|\.\w)[:,]?", text)
    if not found:
        return text, bool(labels)
    before, after = text[: found.start()].rstrip(", "), text[found.end() :].lstrip(" ")
    return (before + after if after in ("?", ".", "!") else f"{before} {after}").strip(), True


def _part(whole: Json, key: str) -> Json:
    part: Any = whole.get(key)
    return part if isinstance(part, dict) else {}


def _words(whole: Json, key: str) -> str:
    words = whole.get(key)
    return clean(words) if isinstance(words, str) else ""
