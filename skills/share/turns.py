"""A share's turns as the messages of a conversation."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from skills.core.ports.share_pages import Share, Turn
from skills.text.markup import fenced
from skills.text.strings import checksum
from store.records import Author, Conversation, Form, Message

_ATTACHED = re.compile(r"^(`{3,})attached\n(.*?)(?:\n\1$|\Z)", re.M | re.S)


def attached(name: str, text: str = "") -> str:
    """A file in a turn. Its text is set apart, so that it is never taken for the person's own words."""
    label = f"[File: {' '.join(name.split())[:200] or 'unnamed'}]"
    return f"{label}\n\n{fenced(text, 'attached')}" if text.strip() else label


def as_conversation(share: Share) -> Conversation:
    messages, seen = [], Counter[str]()
    for turn in share.turns:
        for author, text in _pieces(turn):
            # Keyed by its letters, so that the link, its saved page and its Markdown give the same messages.
            # The key is too short to give away words that are blanked or forgotten later.
            digest = _digest(author + re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", text)))[:8]
            seen[digest] += 1
            messages.append(Message(f"{digest}-{seen[digest]}", author, text, turn.said_at))
    return Conversation(
        source=share.provider,
        key=share.link.id if share.link else "share-" + _digest(" ".join(message.key for message in messages[:2])),
        title=share.title,
        messages=messages,
        started_at=next((turn.said_at for turn in share.turns if turn.said_at), None),
        url=share.link.url if share.link else None,
        form=Form.SHARE,
        claimed=False,
    )


def _pieces(turn: Turn) -> Iterator[tuple[Author, str]]:
    if turn.role == "Assistant":
        yield Author.ASSISTANT, turn.text
        return
    if typed := _ATTACHED.sub("", turn.text).rstrip():
        yield Author.PERSON, typed
    for found in _ATTACHED.finditer(turn.text):
        if found[2].strip():
            yield Author.PASTED, found[2]


def _digest(text: str) -> str:
    return checksum(text)[:16]
