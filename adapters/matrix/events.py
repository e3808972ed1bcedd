"""Reads the events that people send. Any field of one may be missing or of the wrong type."""

import re
from dataclasses import dataclass
from typing import Any

from adapters.matrix.homeserver import Json
from skills.text.strings import clean

_QUOTED_ORIGINAL = re.compile(r"\A> (?:\* )?<@[^\n]*\n(?:>[^\n]*\n)*\n?")
_COMMAND = re.compile(r"![^\W\d_]")
_MEDIA = ("m.file", "m.image", "m.audio", "m.video")


@dataclass(frozen=True)
class Attachment:
    name: str
    size: int | None
    is_document: bool  # Not a photo, a voice message or a video.
    content: Json


@dataclass(frozen=True)
class Message:
    text: str
    attachment: Attachment | None
    replies_to: str | None
    thread: str | None

    @property
    def command(self) -> str | None:
        return self.text[1:] if _COMMAND.match(self.text) else None


@dataclass(frozen=True)
class Reaction:
    target: str
    key: str


def read(event: Json) -> Message | Reaction | None:
    content = _part(event, "content")
    relation = _part(content, "m.relates_to")
    kind, related = relation.get("rel_type"), _words(relation, "event_id")
    if event.get("type") == "m.reaction":
        return Reaction(related, _words(relation, "key")) if kind == "m.annotation" and related else None
    # An edit would run a command twice, and answering another bot's notice could go on for ever.
    if event.get("type") != "m.room.message" or kind == "m.replace":
        return None
    if content.get("msgtype") not in ("m.text", *_MEDIA):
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
    if thread and relation.get("is_falling_back"):
        replies_to = ""
    return Message(text.strip(), attachment, replies_to or None, thread or None)


def _part(whole: Json, key: str) -> Json:
    part: Any = whole.get(key)
    return part if isinstance(part, dict) else {}


def _words(whole: Json, key: str) -> str:
    words = whole.get(key)
    return clean(words) if isinstance(words, str) else ""
