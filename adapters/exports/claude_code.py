"""Claude Code's session logs, where nearly all that is filed under the user's role was written by a machine."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from adapters.exports.fields import Json, digest, flag, identifier, moment, record, records, string, weight, word
from adapters.exports.files import File
from adapters.exports.harness import Harness, Words
from adapters.exports.logs import Log, may_be_log, project_of, texts, words
from adapters.exports.outline import INDEX_LINE, front_matter, kind_named, summarise
from adapters.exports.reading import Reading
from adapters.exports.transcript import Transcript
from adapters.exports.unplaced import hides_words, is_unknown
from skills.core.errors import Refusal
from skills.core.ports.exports import Entry
from store.records import Author, Form, Message

SOURCE = "claude-code"

_SIGNS = re.compile(
    r'"(?:parentUuid|leafUuid)"\s*:|"type"\s*:\s*"(?:file-history-snapshot|queue-operation|permission-mode)"'
)
# Other agents' logs have a session's id too.
_WEAK_SIGNS = (
    r'"sessionId"\s*:',
    r'"type"\s*:\s*"(?:user|assistant|attachment)"',
    r'"(?:message|attachment)"\s*:\s*\{',
)
_MACHINE_FLAGS = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly")
_HARNESS = Harness(
    spans=("system-reminder", "ide_opened_file", "ide_selection", "ide_diagnostics", "user-prompt-submit-hook"),
    machine=re.compile(
        r"<(?:task-notification|scheduled-task|(?:local-)?command-\w+|bash-\w+|teammate-message|system-reminder|tick"
        r"|[\w-]+-hook)\b|<channel source=|\[Request interrupted by user|\w+ hook feedback:"
        r"|This session is being continued from a previous"
        r"|Caveat: The messages below were generated|Base directory for this skill:|Warmup\Z"
    ),
    notes=re.compile(r"\[(?:Image|Pasted text) #\d+[^\[\]\n]{0,40}\]|\[Image: (?:source|original)[^\[\]\n]{0,300}\]"),
    quoting=re.compile(r"Implement the following plan:"),
)
# A tool's own output may quote such a refusal, but does not begin with one.
_REFUSAL = re.compile(
    r"(?:Error: )?(?:The user|Permission|The tool use)\b[^\n]{0,400}?\s[Tt]he user said:(.*)", re.DOTALL
)
_ARGUMENTS = re.compile(r"\s*<command-.{0,500}?<command-args>(.*)</command-args>", re.DOTALL)
_BARE_COMMAND = re.compile(r"/[\w:-]+(?:\s|\Z)")
_TITLES = ("custom-title", "ai-title", "summary")
_MEMORY_TYPES = ("user", "feedback", "project", "reference")
_PROJECT_FOLDER = re.compile(r"-\w|[A-Z]--")  # A working folder's path, with dashes for its slashes.
_ASIDE = re.compile(r"\n{1,3}\*\*(Why|How to apply):\*\* *")  # These say nothing apart from the memory above them.


def local_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"


def matches(file: File, head: str) -> bool:
    # A tool call inside another vendor's JSON may have a field of the same name, and a tool's result one of theirs.
    other = re.search(r'"(?:mapping|chat_messages|conversations)"\s*:', head.partition("\n{")[0][:2000])
    if other or not may_be_log(head) or '"type"' not in head:
        return False
    return bool(_SIGNS.search(head)) or all(re.search(sign, head) for sign in _WEAK_SIGNS)


class Seen:
    """A resumed session repeats the earlier one's records, which must not count as having been said twice."""

    def __init__(self) -> None:
        self.records: set[str] = set()
        self.logs: set[str] = set()  # The names of the files, which are the ids of their sessions.

    def finish(self) -> Iterator[Entry]:
        return iter(())


class _Session:
    def __init__(self) -> None:
        self.chat = Transcript(SOURCE, "")
        self.origins: dict[str, str] = {}  # The session that each record names.
        self._queued: dict[str, list[Message]] = {}  # Typed mid-turn. These may come again, up to twice.

    def take(self, kind: str, line: Json, content: object, seen: set[str]) -> None:
        said_at = moment(line.get("timestamp"))
        author, (text, doubtful) = _said(kind, line, content)
        key = identifier(line.get("uuid")) or digest(said_at, text)
        repeated = key in seen or key in self.origins
        if kind not in ("assistant", "queue-operation") and (
            queued := self._queued.get(_HARNESS.sort(texts(content)).typed)
        ):
            if author is not Author.PERSON or not text or repeated:  # The queue does not say who wrote an entry.
                self.chat.messages.remove(queued.pop())
            else:
                repeated = True
                if kind == "user":
                    queued.pop(0)
        if text and not repeated:
            before = len(self.chat.messages)
            self.chat.add(key, author, text, said_at)
            if kind not in ("user", "assistant"):
                self._queued.setdefault(text, []).extend(self.chat.messages[before:])
        if text:
            self.origins.setdefault(key, identifier(line.get("sessionId")))
        # Keyed by its text, since the queue and a timer both repeat it.
        if doubtful and (mark := digest(doubtful)) not in seen and mark not in self.origins:
            self.chat.add(mark, Author.PASTED, doubtful, said_at)
            self.origins[mark] = identifier(line.get("sessionId"))
        if key not in seen:
            self.chat.noise += max(0, weight(content) - len(text) - len(doubtful))


def read(file: File, reading: Reading) -> Iterator[Entry]:
    seen, session, log = reading.gatherer(Seen), _Session(), Log(file)
    seen.logs = seen.logs or {each.name.stem for each in reading.files}
    chat = session.chat
    titles: dict[str, str] = {}
    spoke = foreign = False
    for line in log:
        kind = word(line.get("type"))
        if kind in _TITLES:
            titles[kind] = identifier(line.get("customTitle"), line.get("aiTitle"), line.get("summary"))
        if flag(line.get("isSidechain")):
            continue
        # A resumed log opens with records that still carry the earlier session's id.
        chat.key = identifier(line.get("sessionId")) or chat.key
        chat.project = chat.project or project_of(line.get("cwd"))
        if kind in ("user", "assistant") and "content" not in record(line.get("message")):
            foreign = True
        elif (content := _content(kind, line)) is not None:
            spoke = spoke or kind in ("user", "assistant")
            session.take(kind, line, content, seen.records)
            chat.unplaced += not words(content) and hides_words(line)
        elif is_unknown(kind):
            chat.unplaced += record(line.get("message")).get("role") in ("user", "assistant")
    # Those stay with the earlier session, whichever file is read first, or a later import would store them again.
    theirs = {key for key, origin in session.origins.items() if origin != chat.key and origin in seen.logs}
    chat.messages = [message for message in chat.messages if message.key not in theirs]
    seen.records |= session.origins.keys() - theirs
    chat.key = chat.key or file.name.stem
    chat.title = next(filter(None, map(titles.get, _TITLES)), f"Claude Code in {chat.project or 'a terminal'}")
    if spoke or chat.messages or chat.unplaced:
        yield chat.finish()
    elif foreign:
        raise Refusal("It is like a log of Claude Code's, but its messages are laid out in a way that I do not know.")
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


def _said(kind: str, line: Json, content: object) -> tuple[Author, Words]:
    """The words are empty if they are nobody's."""
    if kind == "assistant":
        made_up = record(line.get("message")).get("model") == "<synthetic>" or line.get("isApiErrorMessage")
        return Author.ASSISTANT, Words("" if made_up else words(content))
    if words(content).lstrip().startswith("<command-"):
        # They fill in someone's template and often hold pasted text, so they are kept but not taken as said.
        arguments = _ARGUMENTS.match(words(content))
        return Author.PASTED, Words(arguments[1] if arguments else "")
    holders = line, record(line.get("attachment"))
    origins = {string(record(each.get("origin")).get("kind")) or string(each.get("origin")) for each in holders}
    if origins - {"", "human"} or any(flag(each.get(name)) for each in holders for name in _MACHINE_FLAGS):
        return Author.PERSON, Words()
    results = [block for block in records(content) if block.get("type") == "tool_result"]
    said = _replies(results, record(line.get("toolUseResult"))) if results else _HARNESS.sort(texts(content))
    # A script may have written the prompt of a headless run, and the model wrote a plan that was accepted.
    unsure = line.get("planContent") or (line.get("entrypoint") == "sdk-cli" and "human" not in origins)
    return Author.PASTED if unsure else Author.PERSON, said


def _replies(results: list[Json], outcome: Json) -> Words:
    """What was typed in refusing a tool call, or in answering a question with none of the model's options."""
    typed, doubtful = [], []
    for result in results:
        if flag(result.get("is_error")) and (refusal := _REFUSAL.match(words(result.get("content")))):
            reason, _, note = _HARNESS.sort([refusal[1]]).typed.partition("\n\nNote:")
            typed.append(reason)
            doubtful += [f"Note:{note}"] if note and "the user" not in note.lower() else []
    for question in records(outcome.get("questions")):
        answer = string(record(outcome.get("answers")).get(string(question.get("question"))))
        options = (string(option.get("label")) for option in records(question.get("options")))
        if not any(option in answer for option in options if option):
            typed.append(answer)
    return Words("\n\n".join(typed).strip(), "\n\n".join(doubtful))


def is_memory(file: File, head: str) -> bool:
    if file.name.suffix.lower() != ".md":
        return False
    fields, folder = front_matter(head)[0], file.name.parent
    if {"name", "description"} <= fields.keys() and (fields.get("type") in _MEMORY_TYPES or folder.name == "memory"):
        return True
    return folder.name == "memory" and _PROJECT_FOLDER.match(folder.parent.name) is not None


def read_memory(file: File, reading: Reading) -> Iterator[Entry]:
    text = file.text()
    fields = front_matter(text)[0]
    key, name = "memory/" + digest(fields.get("name"), file.name.name), fields.get("name") or file.name.stem
    summary = Transcript(SOURCE, key, f"Claude Code's memory: {name}", Form.SUMMARY)
    summarise(summary, _ASIDE.sub(r" \1: ", INDEX_LINE.sub("", text)), kind=kind_named(fields.get("type", "")))
    if summary.messages:
        yield summary.finish()
