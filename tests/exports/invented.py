"""Invented exports, and a reading of one that is easy to assert on."""

import io
import json
import zipfile
from dataclasses import dataclass, field

from adapters.exports import read_all
from skills.core.ports.exports import Found, Remark, Skipped, Unread

WHEN = 1_735_732_800.0  # 2025-01-01 12:00 UTC
ISO = "2025-01-01T12:00:00Z"


def said(role, text, **fields):
    return {"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}} | fields


def chatgpt(key, *messages, **fields):
    """Strings are turns, the person's first."""
    mapping = {"client-created-root": {"message": None, "parent": None}}
    parent = "client-created-root"
    for index, message in enumerate(messages or ["I keep bees."]):
        body = said(("user", "assistant")[index % 2], message) if isinstance(message, str) else message
        mapping[f"{key}-{index}"] = {"message": {"create_time": WHEN + index} | body, "parent": parent}
        parent = f"{key}-{index}"
    return {
        "id": key,
        "title": f"About {key}",
        "create_time": WHEN,
        "mapping": mapping,
        "current_node": parent,
    } | fields


def turn(key, sender, text, **fields):
    return {
        "uuid": key,
        "sender": sender,
        "text": "",
        "content": [{"type": "text", "text": text}],
        "created_at": ISO,
    } | fields


def claude(key, *messages, account="anna", **fields):
    turns = [
        turn(f"{key}-{index}", ("human", "assistant")[index % 2], each) if isinstance(each, str) else each
        for index, each in enumerate(messages)
    ]
    return {
        "uuid": key,
        "name": f"About {key}",
        "created_at": ISO,
        "account": {"uuid": account},
        "chat_messages": turns,
    } | fields


def encoded(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def jsonl(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def zipped(members, method=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), encoded(content), method)
    return packed.getvalue()


def save(folder, content, name="conversations.json"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encoded(content))
    return path


@dataclass
class Result:
    conversations: list = field(default_factory=list)
    skipped: list = field(default_factory=list)
    remarks: list = field(default_factory=list)
    unread: list = field(default_factory=list)
    noise: int = 0
    unplaced: int = 0

    @property
    def keys(self):
        return [each.key for each in self.conversations]

    @property
    def outcomes(self):
        return [each.outcome for each in self.skipped]

    def messages(self, form="chat"):
        return [message for each in self.conversations if each.form == form for message in each.messages]

    def texts(self, author="person", form="chat"):
        return [message.text for message in self.messages(form) if message.author == author]

    @property
    def memories(self):
        return self.texts("assistant", "summary")


def collect(entries):
    result = Result()
    for entry in entries:
        if isinstance(entry, Found):
            result.conversations.append(entry.conversation)
            result.noise += entry.noise
            result.unplaced += entry.unplaced
        elif isinstance(entry, Skipped):
            result.skipped.append(entry)
        elif isinstance(entry, Remark):
            result.remarks.append(entry.text)
        elif isinstance(entry, Unread):
            result.unread += entry.names
    return result


def read(path, account=None, *, name=None, scratch=None):
    return read_all([(path, name or path.absolute().name)], account, scratch)


def load(folder, content, name="conversations.json", **options):
    return collect(read(save(folder, content, name), **options))
