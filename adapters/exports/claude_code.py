"""Claude Code's session logs, where nearly all that is filed under the user's role was written by a machine."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from adapters.exports.fields import Json, digest, flag, identifier, moment, record, records, string, weight
from adapters.exports.files import File
from adapters.exports.logs import Log, project_of, words
from adapters.exports.outline import front_matter, kind_named, summarise
from adapters.exports.reading import Reading
from adapters.exports.spans import without_spans
from adapters.exports.transcript import Transcript
from skills.sources import Entry
from store.records import Author, Form

SOURCE = "claude-code"

_SIGNS = re.compile(
    r'"(?:parentUuid|leafUuid)"\s*:|"type"\s*:\s*"(?:file-history-snapshot|queue-operation|permission-mode)"'
    r'|"sessionId"\s*:'
)
_ADDED = ("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook")
_MACHINE = re.compile(
    r"<(?:task-notification|local-command-\w+|bash-\w+|teammate-message|system-reminder|tick|channel|[\w-]+-hook)\b"
    r"|\[Request interrupted by user|\w+ hook feedback:|This session is being continued from a previous"
    r"|Caveat: The messages below were generated|Base directory for this skill:|Warmup\Z"
)
_PLACEHOLDER = re.compile(r"\[(?:Image|Pasted text) #\d+[^\[\]\n]{0,40}\]")
_ARGUMENTS = re.compile(r"\s*<command-.{0,500}?<command-args>(.*)</command-args>", re.DOTALL)
_BARE_COMMAND = re.compile(r"/[\w:-]+(?:\s|\Z)")


def local_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"


def matches(file: File, head: str) -> bool:
    # A tool call inside another vendor's JSON may have a field of the same name.
    other = re.search(r'"(?:mapping|chat_messages|conversations)"\s*:', head[:2000])
    return head.lstrip().startswith("{") and '"type"' in head and bool(_SIGNS.search(head)) and not other


class Seen:
    """A resumed session repeats the earlier one's records, which must not count as having been said twice."""

    def __init__(self) -> None:
        self.records: set[str] = set()

    def finish(self) -> Iterator[Entry]:
        return iter(())


def read(file: File, reading: Reading) -> Iterator[Entry]:
    seen = reading.gatherer(Seen).records
    chat = Transcript(SOURCE, "")
    titles: dict[object, str] = {}
    queued: Counter[str] = Counter()  # Typed mid-turn. Some of these come again as ordinary records.
    spoke = False
    log = Log(file)
    for line in log:
        kind, key, said_at = string(line.get("type")), identifier(line.get("uuid")), moment(line.get("timestamp"))
        if kind in ("custom-title", "ai-title", "summary"):
            titles[kind] = identifier(line.get("customTitle"), line.get("aiTitle"), line.get("summary"))
        if flag(line.get("isSidechain")):
            continue
        # A resumed log opens with records that still carry the earlier session's id.
        chat.key = identifier(line.get("sessionId")) or chat.key
        chat.project = chat.project or project_of(line.get("cwd"))
        content = _content(kind, line)
        if content is None:
            continue
        spoke = spoke or kind in ("user", "assistant")
        if key in seen:
            continue
        if kind == "assistant":
            made_up = record(line.get("message")).get("model") == "<synthetic>" or line.get("isApiErrorMessage")
            text = "" if made_up else words(content)
            chat.add(key, Author.ASSISTANT, text, said_at)
        elif text := _typed(line, content):
            key = key or digest(said_at, text)
            if kind != "queue-operation" and queued[text]:
                queued[text] -= 1
            elif key not in seen:
                chat.add(key, Author.PERSON, text, said_at)
                queued[text] += kind != "user"
        elif kind == "user" and (arguments := _ARGUMENTS.match(words(content))):
            # They fill in someone's template and often hold pasted text, so they are kept but not taken as said.
            chat.add(key, Author.PASTED, text := arguments[1], said_at)
        if text and key:
            seen.add(key)
        chat.noise += max(0, weight(content) - len(text))
    chat.key = chat.key or file.name.stem
    chat.title = titles.get("custom-title") or titles.get("ai-title") or titles.get("summary") or ""
    chat.title = chat.title or f"Claude Code in {chat.project or 'a terminal'}"
    if spoke or chat.messages:
        yield chat.finish()
    yield from log.remarks()


def _content(kind: str, line: Json) -> object:
    attachment = record(line.get("attachment"))
    if kind in ("user", "assistant"):
        return record(line.get("message")).get("content") or ""
    if kind == "queue-operation" and line.get("operation") == "enqueue":
        return None if _BARE_COMMAND.match(string(line.get("content"))) else line.get("content")
    if attachment.get("type") == "queued_command" and attachment.get("commandMode") in (None, "prompt"):
        return attachment.get("prompt")
    return None


def _typed(line: Json, content: object) -> str:
    for holder in (line, record(line.get("attachment"))):
        origin = record(holder.get("origin")).get("kind") or string(holder.get("origin"))
        if origin not in ("", "human") or flag(holder.get("isMeta")) or flag(holder.get("isCompactSummary")):
            return ""
    if any(block.get("type") == "tool_result" for block in records(content)):
        return ""
    text = without_spans(words(content), *_ADDED).strip()
    if _MACHINE.match(text) or text.startswith("<command-"):
        return ""
    return _PLACEHOLDER.sub("", text).strip()


def is_memory(file: File, head: str) -> bool:
    fields = front_matter(head)[0] if file.name.suffix.lower() == ".md" else {}
    return {"name", "description"} <= fields.keys() and fields.get("type") in (
        "user",
        "feedback",
        "project",
        "reference",
    )


def read_memory(file: File, reading: Reading) -> Iterator[Entry]:
    text = file.text()
    fields = front_matter(text)[0]
    key = "memory/" + digest(fields.get("name"), file.name.name)
    summary = Transcript(SOURCE, key, f"Claude Code's memory: {fields.get('name')}", Form.SUMMARY)
    summarise(summary, text, kind=kind_named(fields.get("type", "")))
    yield summary.finish()
