"""Codex's rollout logs. Each turn is written twice, and only the event holds just what was typed."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from adapters.exports.fields import Json, array, identifier, moment, record, records, string, weight
from adapters.exports.files import File
from adapters.exports.harness import Harness, Words
from adapters.exports.logs import Log, may_be_log, project_of, texts
from adapters.exports.reading import Reading
from adapters.exports.transcript import Transcript
from adapters.exports.unplaced import is_unknown
from skills.core.ports.exports import Entry
from store.records import Author

SOURCE = "codex"

_SIGNS = re.compile(r'"type"\s*:\s*"(?:session_meta|response_item|event_msg)"')
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
_ANSWERS = re.compile(r"\s*<(send_user_message_question_reply)>(.*)</\1>", re.DOTALL)
_ADDED = (
    *("environment_context", "user_instructions", "recommended_plugins", "turn_aborted", "skill", "image"),
    *("heartbeat", "codex_internal_context", "goal_context"),
)
_HARNESS = Harness(
    spans=_ADDED,
    machine=re.compile(
        rf"</?(?:{'|'.join(_ADDED)}|subagent_notification|user_shell_command|user_action|permissions|hook_prompt"
        r"|INSTRUCTIONS)\b|# AGENTS\.md|# Context from my IDE|Another language model started to solve"
        r"|Warning: apply_patch|Automation: .*\nAutomation ID:|Generate a file named AGENTS\.md that serves"
    ),
    quoting=re.compile(r"(?i:(?:please )?implement th(?:is|e following) plan:)|A previous agent produced the plan"),
)
_TYPED_KINDS = ("user.text", "unknown")
_REVIEW_BEGINS = ("entered_review_mode", "EnteredReviewMode")
_REVIEW_ENDS = ("exited_review_mode", "ExitedReviewMode", "task_complete", "turn_aborted")
_EVENTS = {
    "user_message": Author.PERSON,
    "UserMessage": Author.PERSON,
    "agent_message": Author.ASSISTANT,
    "AgentMessage": Author.ASSISTANT,
}
_ROLES = {"user": Author.PERSON, "assistant": Author.ASSISTANT}


class _Turn(NamedTuple):
    author: Author
    blocks: list[str]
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
    untyped: set[str] = set()
    everything, unplaced, reviewing = 0, 0, False
    log = Log(file)
    for line in log:
        kind, payload = line.get("type"), record(line.get("payload"))
        if kind == "session_meta" and not meta:
            meta = payload
            if "subagent" in (meta.get("thread_source"), meta.get("source"), *record(meta.get("source"))):
                return
        everything += weight(payload) if kind == "response_item" else 0
        item = record(payload.get("item")) if payload.get("type") == "item_completed" else payload
        reviewing = item.get("type") in _REVIEW_BEGINS or (reviewing and item.get("type") not in _REVIEW_ENDS)
        untyped.update(_untyped(item))
        turn = _turn(kind, item, moment(line.get("timestamp")))
        if not turn and (string(item.get("message")) or (item.get("role") and texts(item.get("content")))):
            unplaced += all(map(is_unknown, (kind, item.get("type"), item.get("role"))))
        if turn and not (reviewing and turn.author is Author.PERSON):  # Codex writes the prompt of a review.
            turns.append(turn)

    chat = Transcript(SOURCE, identifier(meta.get("id"), meta.get("session_id"), file.name.stem))
    chat.project, chat.started_at = project_of(meta.get("cwd")), moment(meta.get("timestamp"))
    chat.title = f"Codex in {chat.project or 'a terminal'}"
    scripted = meta.get("source") == "exec"  # A script may have written the prompt of a headless run.
    said = [(turn, words) for turn in turns if any(words := _words(turn, untyped))]
    with_events = {turn.author for turn, _ in said if turn.shape != "message"}
    times: Counter[tuple[Author, Words, str]] = Counter()
    taken: Counter[tuple[Author, Words]] = Counter()
    for (author, _, said_at, shape), words in said:
        if shape != "message" or author not in with_events:
            # A session that was resumed across versions may hold one turn as both sorts of event.
            times[author, words, shape] += 1
            if times[author, words, shape] > taken[author, words]:
                taken[author, words] += 1
                chat.add("", Author.PASTED if scripted and author is Author.PERSON else author, words.typed, said_at)
                chat.add("", Author.PASTED, words.doubtful, said_at)
    chat.unplaced = unplaced
    chat.noise = max(0, everything - sum(len(message.text) for message in chat.messages))

    sessions = reading.gatherer(Sessions)
    sessions.said[chat.key] = {message.key for message in chat.messages}
    if parent := identifier(meta.get("forked_from_id")):
        sessions.forks.append((parent, chat))
    else:
        yield chat.finish()
    yield from log.remarks()


def _turn(kind: object, item: Json, said_at: float | None) -> _Turn | None:
    shape = string(item.get("type"))
    if kind == "event_msg" and shape in _EVENTS:
        return _Turn(_EVENTS[shape], texts(item.get("message") or item.get("content")), said_at, shape)
    if kind == "response_item" and shape == "message" and string(item.get("role")) in _ROLES:
        return _Turn(_ROLES[item["role"]], texts(item.get("content")), said_at, shape)
    return None


def _untyped(item: Json) -> Iterator[str]:
    """Newer logs say of each block what it is, though not in the event that repeats it."""
    kinds = array(record(item.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds"))
    for kind, block in zip(kinds, records(item.get("content")), strict=False):
        if item.get("role") == "user" and kind not in _TYPED_KINDS:
            yield string(block.get("text")).strip()


def _words(turn: _Turn, untyped: set[str]) -> Words:
    if turn.author is Author.ASSISTANT:
        return Words("\n\n".join(turn.blocks))
    blocks = [_answers(block) for block in turn.blocks if block.strip() not in untyped]
    request = _REQUEST.split("\n\n".join(blocks))
    return _HARNESS.sort(request[-1:] if len(request) > 1 else blocks)


def _answers(block: str) -> str:
    """Of a reply to the model's questions, which repeats them, only the answers are the person's."""
    if found := _ANSWERS.match(block):
        with suppress(ValueError, RecursionError):
            replies = json.loads(found[2], strict=False)
            answers = (string(each.get("answer")) for each in records(replies) or [record(replies)])
            return "\n\n".join(answers) + block[found.end() :]
    return block
