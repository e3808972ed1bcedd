"""Codex's rollout logs. Each turn is written twice, and only the event holds just what was typed."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from adapters.exports.fields import Json, identifier, moment, record, string, weight
from adapters.exports.files import File
from adapters.exports.logs import Log, may_be_log, project_of, texts, typed_in
from adapters.exports.reading import Reading
from adapters.exports.transcript import Transcript
from skills.core.ports.exports import Entry
from store.records import Author

SOURCE = "codex"

_SIGNS = re.compile(r'"type"\s*:\s*"(?:session_meta|response_item|event_msg)"')
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
_ADDED = ("environment_context", "user_instructions", "recommended_plugins", "turn_aborted", "skill", "image")
_MACHINE = re.compile(
    r"<(?:environment_context|user_instructions|recommended_plugins|turn_aborted|skill|subagent_notification"
    r"|user_shell_command|user_action|permissions|hook_prompt|INSTRUCTIONS|/?image)\b"
    r"|# AGENTS\.md|# Context from my IDE|Another language model started to solve|Warning: apply_patch"
)
_EVENTS = {
    "user_message": Author.PERSON,
    "UserMessage": Author.PERSON,
    "agent_message": Author.ASSISTANT,
    "AgentMessage": Author.ASSISTANT,
}
_ROLES = {"user": Author.PERSON, "assistant": Author.ASSISTANT}


class _Turn(NamedTuple):
    author: Author
    text: str
    said_at: float | None
    shape: str  # Which of the log's ways of writing a turn this came from.


class Sessions:
    """A fork replays its parent's history, so forks wait until their parents have been read."""

    def __init__(self) -> None:
        self.said: dict[str, set[str]] = {}
        self.forks: list[tuple[str, Transcript]] = []

    def finish(self) -> Iterator[Entry]:
        for parent, chat in self.forks:
            replayed = self.said.get(parent, set())
            chat.messages = [message for message in chat.messages if message.key not in replayed]
            yield chat.finish()


def matches(file: File, head: str) -> bool:
    return may_be_log(head) and '"payload"' in head and bool(_SIGNS.search(head))


def read(file: File, reading: Reading) -> Iterator[Entry]:
    meta: Json = {}
    turns: list[_Turn] = []
    everything = 0
    log = Log(file)
    for line in log:
        kind, payload = line.get("type"), record(line.get("payload"))
        if kind == "session_meta" and not meta:
            meta = payload
            if "subagent" in (meta.get("thread_source"), meta.get("source"), *record(meta.get("source"))):
                return
        everything += weight(payload) if kind == "response_item" else 0
        if turn := _turn(kind, payload, moment(line.get("timestamp"))):
            turns.append(turn)

    chat = Transcript(SOURCE, identifier(meta.get("id"), meta.get("session_id"), file.name.stem))
    chat.project, chat.started_at = project_of(meta.get("cwd")), moment(meta.get("timestamp"))
    chat.title = f"Codex in {chat.project or 'a terminal'}"
    scripted = meta.get("source") == "exec"  # A script may have written the prompt of a headless run.
    with_events = {turn.author for turn in turns if turn.shape != "message"}
    times: Counter[tuple[Author, str, str]] = Counter()
    taken: Counter[tuple[Author, str]] = Counter()
    for author, text, said_at, shape in turns:
        if shape != "message" or author not in with_events:
            # A session that was resumed across versions may hold one turn as both sorts of event.
            times[author, text, shape] += 1
            if times[author, text, shape] > taken[author, text]:
                taken[author, text] += 1
                chat.add("", Author.PASTED if scripted and author is Author.PERSON else author, text, said_at)
    chat.noise = max(0, everything - sum(len(message.text) for message in chat.messages))

    sessions = reading.gatherer(Sessions)
    sessions.said[chat.key] = {message.key for message in chat.messages}
    if parent := identifier(meta.get("forked_from_id")):
        sessions.forks.append((parent, chat))
    else:
        yield chat.finish()
    yield from log.remarks()


def _turn(kind: object, payload: Json, said_at: float | None) -> _Turn | None:
    item = record(payload.get("item")) if payload.get("type") == "item_completed" else payload
    shape = string(item.get("type"))
    if kind == "event_msg" and shape in _EVENTS:
        author, pieces = _EVENTS[shape], texts(item.get("message") or item.get("content"))
    elif kind == "response_item" and shape == "message" and string(item.get("role")) in _ROLES:
        author, pieces = _ROLES[item["role"]], texts(item.get("content"))
    else:
        return None
    text = "\n\n".join(pieces)
    if author is Author.PERSON:
        request = _REQUEST.split(text)
        text = typed_in(request[-1:] if len(request) > 1 else pieces, _ADDED, _MACHINE)
    return _Turn(author, text, said_at, shape) if text else None
