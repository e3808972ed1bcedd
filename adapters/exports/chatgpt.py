"""ChatGPT's conversations, with the custom instructions and saved memories that lie inside them."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from adapters.exports.branches import branch
from adapters.exports.fields import Json, array, flag, identifier, moment, record, string, weight, word
from adapters.exports.reading import Reading
from adapters.exports.transcript import Transcript, link
from adapters.exports.unplaced import is_unknown
from skills.core.ports.exports import Entry, Outcome, Remark
from skills.text.strings import count
from store.records import Author, Form

SOURCE = "chatgpt"
PAGE_DATA = re.compile(r"\b(?:var|let|const) jsonData\s*=\s*(?=\[)")  # In chat.html, before the same list.

_MARKER = re.compile("\ue200([^\ue200\ue201]*)\ue201|\ue200\\w{1,30}\ue202\\S{0,200}\\Z")  # It may be cut off.
_STRAY = re.compile("[\ue200-\ue206]")
_OLD_CITATION = re.compile("【[^【】†\n]{1,40}†[^【】\n]{0,200}】")
_CANVAS = re.compile(r"^:::(?:writing\{[^\n]*\})?[ \t]*(?:\n|\Z)", re.MULTILINE)
_SAVED = re.compile(r"\d+\. +(?:\[([\d-]{10})\]\.? *)?")
# OpenAI puts these before the person's words, even inside the backticks.
_LEAD_IN = re.compile(
    r"^(?:Follow the instructions below naturally|All the following instructions should guide your behavior).*\n?",
    re.MULTILINE,
)
_INSTRUCTION_FIELDS = {"about_user_message": "user_profile", "about_model_message": "user_instructions"}
_WIDGET = "The latest state of the widget is:"
_SPOKEN_OR_TYPED = ("audio_transcription", "text")
_USUAL_SCOPES = ("", "global_enabled", "project_v2", "project_enabled")


def matches(item: Json) -> bool:
    if "mapping" not in item:
        return False
    nodes = record(item["mapping"]).values()
    if "inserted_at" in item or any("fragments" in record(record(node).get("message")) for node in islice(nodes, 3)):
        return False  # DeepSeek has a mapping too.
    return any(key in item for key in ("current_node", "conversation_id", "create_time", "title")) or any(
        "message" in record(node) for node in nodes
    )


class Account:
    """What belongs to the account but is repeated in, or scattered over, its conversations."""

    def __init__(self) -> None:
        self.instructions: dict[str, tuple[float | None, str]] = {}
        self.memories = Transcript(SOURCE, "saved-memories", "ChatGPT's saved memories", Form.SUMMARY)
        self.other_scopes = 0

    def take(self, message: Json, started_at: float | None) -> bool:
        """Whether the message was the account's rather than the conversation's."""
        content = record(message.get("content"))
        kind = content.get("content_type")
        plain = record(record(message.get("metadata")).get("user_context_message_data"))
        if kind == "user_editable_context" or (plain and not _words(content)):
            for field, wrapped in _INSTRUCTION_FIELDS.items():
                self._instruct(field, string(plain.get(field)) or _unwrap(string(content.get(wrapped))), started_at)
        elif kind == "model_editable_context":
            for date, text in _saved(string(content.get("model_set_context"))):
                self.memories.add("", Author.ASSISTANT, text, moment(date))
        elif message.get("recipient") == "bio":
            text = _words(content).strip()
            if not text.lower().startswith(("forget ", "{")):
                self.memories.add("", Author.ASSISTANT, text, moment(message.get("create_time"), started_at))
        else:
            return False
        return True

    def _instruct(self, field: str, text: str, when: float | None) -> None:
        text = _LEAD_IN.sub("", text)
        if text.strip() and (field not in self.instructions or (when or 0) > (self.instructions[field][0] or 0)):
            self.instructions[field] = (when, text)

    def finish(self) -> Iterator[Entry]:
        instructions = Transcript(SOURCE, "custom-instructions", "ChatGPT custom instructions", Form.INSTRUCTIONS)
        for _, (when, text) in sorted(self.instructions.items()):
            instructions.add("", Author.PERSON, text, when)
        yield from (each.finish() for each in (instructions, self.memories) if each.messages)
        if self.other_scopes:
            yield Remark(
                f"ChatGPT had an unusual memory setting on {count(self.other_scopes, 'conversation')}. "
                "I read those like the rest, so check what they gave."
            )


def read(item: Json, reading: Reading) -> Iterator[Entry]:
    key = identifier(item.get("conversation_id"), item.get("id"))
    chat = Transcript(SOURCE, key, string(item.get("title")))
    if flag(item.get("is_do_not_remember")) or flag(item.get("is_temporary_chat")):
        yield chat.skip(Outcome.OPTED_OUT, "It was marked in ChatGPT as not to be remembered.")
        return
    if not isinstance(item["mapping"], dict | None):
        yield chat.skip(Outcome.FAILED, "Its messages are not laid out as ChatGPT writes them.")
        return
    account = reading.gatherer(Account)
    account.other_scopes += string(item.get("memory_scope")) not in _USUAL_SCOPES
    chat.url = link("https://chatgpt.com/c/", key)
    gizmo = identifier(item.get("gizmo_id"), item.get("conversation_template_id"))
    chat.project = gizmo if gizmo.startswith("g-p-") else ""

    nodes = {name: node for name, node in record(item["mapping"]).items() if isinstance(node, dict)}
    parents = {name: identifier(node.get("parent")) for name, node in nodes.items()}
    if not any(parents.values()):
        children = ((child, name) for name, node in nodes.items() for child in array(node.get("children")))
        parents |= {child: name for child, name in children if string(child) in nodes}
    when = moment(item.get("create_time"), item.get("update_time"))
    messages = {name: record(node.get("message")) for name, node in nodes.items()}
    leaf = identifier(item.get("current_node"))
    leaf = leaf if messages.get(leaf) or parents.get(leaf) else ""  # The bare root is no branch.
    foreign = any(messages.values()) and not any("author" in message for message in messages.values())
    for name in branch(parents, leaf, lambda name: moment(messages[name].get("create_time"))):
        if (message := messages.pop(name)) and not account.take(message, when):
            _take(name, message, chat)
    for message in messages.values():  # Instructions and saved memories hold whichever branch they lie on.
        account.take(message, when)
    chat.started_at = moment(item.get("create_time"), *(each.said_at for each in chat.messages[:3]), when)
    if foreign or (item["mapping"] and not any("message" in node or "parent" in node for node in nodes.values())):
        yield chat.skip(Outcome.FAILED, "Its messages are not laid out as ChatGPT writes them.")
    else:
        yield chat.finish()


def _take(name: str, message: Json, chat: Transcript) -> None:
    content, metadata = message.get("content"), record(message.get("metadata"))
    content = content if isinstance(content, dict) else {"parts": content}
    role = word(record(message.get("author")).get("role"))
    kind = content.get("content_type") or "text"
    shown = (
        (message.get("recipient") or "all") == "all"
        and message.get("channel") != "analysis"
        and not flag(metadata.get("is_visually_hidden_from_conversation"))
    )
    if shown and role in ("user", "assistant") and kind in ("text", "multimodal_text"):
        said_at = moment(message.get("create_time"))
        if role == "user":
            chat.add(name, Author.PERSON, _words(content), said_at)
        else:
            chat.add(name, Author.ASSISTANT, without_markers(_words(content)), said_at)
    else:
        chat.noise += weight(content)
        if shown and is_unknown(role) and is_unknown(kind) and "parts" in content:
            chat.unplaced += bool(_words(content))
    if role != "user" and (report := _report(metadata, content)) and all(report != each.text for each in chat.messages):
        chat.add(f"{name}/report", Author.ASSISTANT, report, moment(message.get("create_time")))


def _report(metadata: Json, content: Json) -> str:
    """Deep Research leaves its report in the state of a widget, and not in a reply."""
    state = record(metadata.get("chatgpt_sdk")).get("widget_state")
    if not state:
        first = string(next(iter(array(content.get("parts"))), ""))
        if not first.startswith(_WIDGET):
            return ""
        state = first.removeprefix(_WIDGET)
    if isinstance(state, str):
        with suppress(ValueError, RecursionError):
            state = json.loads(state, strict=False)
    report = (record(record(state).get("widget_state")) or record(state)).get("report_message")
    body = record(report).get("content", report)
    return without_markers(_words(body if isinstance(body, dict) else {"parts": body})).strip()


def _words(content: Json) -> str:
    parts = content.get("parts") or content.get("text")
    texts = (
        part.get("text") if isinstance(part, dict) and part.get("content_type") in _SPOKEN_OR_TYPED else part
        for part in array(parts) or [parts]
    )
    return "\n".join(text for text in texts if isinstance(text, str) and text)


def _saved(snapshot: str) -> Iterator[tuple[str | None, str]]:
    """Each memory with its date. Where blank lines part them, a numbered line inside one is a step of it."""
    gap = r"\n\n(?=\d+\. )|\n(?=\d+\. +\[)" if re.search(r"\n\n\d+\. ", snapshot) else r"\n(?=\d+\. )"
    for entry in re.split(gap, snapshot.strip()):
        number = _SAVED.match(entry)
        yield (number[1], entry[number.end() :]) if number else (None, entry)


def _unwrap(text: str) -> str:
    """The person's words stand between backticks, after a preamble of OpenAI's."""
    if not text.lstrip().startswith("The user provided"):
        return text
    inside = text.partition("```")[2]
    return inside.rpartition("```")[0] or inside


def without_markers(text: str) -> str:
    """Drops citations and widgets, and keeps the names that markers stand for."""
    if not text.isascii():
        if "\ue200" in text:
            text = _MARKER.sub(_visible, text)
        if "†" in text:
            text = _OLD_CITATION.sub("", text)
        text = _STRAY.sub("", text)
    return _CANVAS.sub("", text) if ":::writing" in text else text


def _visible(marker: re.Match[str]) -> str:
    kind, *fields = (marker[1] or "").split("\ue202")
    if kind.endswith(("entity", "product")) and fields:
        try:
            return string(array(json.loads(fields[0]))[1])
        except (ValueError, IndexError, RecursionError):
            return ""
    return fields[0] if kind in ("url", "link_title") and fields else ""
