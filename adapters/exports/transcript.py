"""Builds the conversation that a reader hands over, with the same cleaning and limits for every format."""

import re

from adapters.exports.fields import digest, moment
from skills.core.ports.exports import Found, Outcome, Skipped
from skills.text.strings import clean, shorten, squeeze
from store.records import COPIED, Author, Conversation, Form, Message

_LAST_DATE = re.compile(r" \((20\d\d-\d\d-\d\d)\)\Z")
_COLOURS = re.compile(r"\x1b\[[\d;]{0,30}m")  # In pasted terminal output.


def without_colours(text: str) -> str:
    return _COLOURS.sub("", text) if "\x1b" in text else text


def safe_key(key: str) -> str:
    return key if len(key) <= 200 and key.isprintable() else digest(key)


def link(prefix: str, key: str) -> str | None:
    """The vendor's address for a conversation, if its id is one that can stand in an address."""
    return prefix + key if re.fullmatch(r"[\w-]{1,100}", key, re.ASCII) else None


def label(text: str) -> str:
    return shorten(squeeze(clean(text[:2000])), 200)


class Transcript:
    def __init__(self, source: str, key: str, title: str = "", form: Form = Form.CHAT) -> None:
        self.source = source
        self.key = key
        self.title = title
        self.form = form
        self.started_at: float | None = None
        self.url: str | None = None
        self.project = ""
        self.noise = self.unplaced = 0
        self.copied = False  # Saved by another program, without the ids that its messages have at the vendor.
        self.messages: list[Message] = []
        self._keys: dict[str, int] = {}

    def add(
        self, key: str, author: Author, text: str, said_at: float | None = None, hints: dict[str, str] | None = None
    ) -> None:
        """Blank text is left out. Without a key, the text itself is the key."""
        text = clean(without_colours(text)).strip()
        if not text:
            return
        if self.form is Form.SUMMARY and (dated := _LAST_DATE.search(text)):  # As our own exports write it too.
            text, said_at = text[: dated.start()], moment(dated[1]) or said_at
        key = wanted = COPIED + digest(author, text) if self.copied else safe_key(key) if key else digest(author, text)
        if key in self._keys and self.form not in (Form.CHAT, Form.SHARE):
            return  # A list of memories or instructions says each thing once.
        while key in self._keys:
            self._keys[wanted] += 1
            key = f"{wanted}#{self._keys[wanted]}"
        self._keys[key] = 1
        hints = {name: label(value) for name, value in (hints or {}).items() if value}
        self.messages.append(Message(key, author, text, said_at, hints or None))

    def skip(self, outcome: Outcome, reason: str) -> Skipped:
        return Skipped(outcome, self.source, safe_key(self.key), reason)

    def finish(self) -> Found | Skipped:
        if self.unplaced and not self.messages:
            return self.skip(Outcome.FAILED, "Its messages are of a kind that I do not know.")
        if not self.messages:
            return self.skip(Outcome.EMPTY, "It holds no text.")
        first = self.messages[0]
        # The date of one saved memory says nothing of the others.
        times = () if self.form is Form.SUMMARY else (each.said_at for each in self.messages)
        started_at = self.started_at or next(filter(None, times), None)
        conversation = Conversation(
            source=self.source,
            key=safe_key(self.key) or digest(first.key, first.text),
            # Never made from the first message: a cut-off secret there would no longer be recognised.
            title=label(self.title) or "Untitled",
            messages=self.messages,
            started_at=started_at,
            url=self.url,
            project=label(self.project) or None,
            form=self.form,
            claimed=self.form is not Form.SHARE,
        )
        return Found(conversation, self.noise, self.unplaced)
