"""Invented ChatGPT exports."""

import json
import zipfile
from datetime import UTC, datetime


def epoch(date):
    return datetime.fromisoformat(date).replace(tzinfo=UTC).timestamp()


def chat(key, *turns, title=None, date="2026-03-01", reply="Here you go."):
    """One conversation in which the person types `turns` and the assistant answers each with `reply`."""
    mapping, parent, time = {"root": {"id": "root", "message": None, "parent": None}}, "root", epoch(date)
    for number, (role, text) in enumerate(pair for turn in turns for pair in (("user", turn), ("assistant", reply))):
        node = f"{key}-{number}"
        content = {"content_type": "text", "parts": [text]}
        message = {"id": node, "author": {"role": role}, "create_time": time + number, "content": content}
        mapping[node], parent = {"id": node, "message": message, "parent": parent}, node
    return {"id": key, "title": title or f"Chat {key}", "create_time": time, "mapping": mapping, "current_node": parent}


def write_export(path, *chats):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(zipfile.ZipInfo("conversations.json"), json.dumps(chats))
    return path
