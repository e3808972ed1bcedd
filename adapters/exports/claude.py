"""Claude's conversations, memories, projects and manifest."""

import re
from collections.abc import Iterator

from adapters.exports.branches import branch
from adapters.exports.fields import Json, digest, flag, identifier, moment, record, records, string, weight, word
from adapters.exports.outline import summarise
from adapters.exports.reading import Reading
from adapters.exports.spans import without_spans
from adapters.exports.transcript import Transcript, link
from adapters.exports.unplaced import hides_words, is_unknown
from skills.core.ports.exports import Entry, Outcome, Remark
from store.records import Author, Form

SOURCE = "claude"

_ROOT = "00000000-0000-4000-8000-000000000000"
_TEXT = ("text", "voice_note", "")
_PLACEHOLDER = re.compile(r"```\s{0,5}This block is not supported on your current device yet\.\s{0,5}```")
_ARTIFACT_TAG = re.compile(r"</?antArtifact\b[^<>]*>")
_PROJECT_PATH = re.compile(r"/?projects/([^/]+)/")
_USEFUL_ZIP = re.compile(r"(?:conversations|memories|projects)-\d{1,4}\.zip")


def is_conversation(item: Json) -> bool:
    return "chat_messages" in item


def is_memories(item: Json) -> bool:
    return any(key in item for key in ("conversations_memory", "project_memories", "memory_files"))


def is_project(item: Json) -> bool:
    return sum(key in item for key in ("prompt_template", "docs", "uuid")) >= 2


def is_manifest(item: Json) -> bool:
    return any("export_url" in each for each in records(item.get("data_files")))


def owner(item: Json) -> str:
    return identifier(
        record(item.get("account")).get("uuid"), item.get("account_uuid"), record(item.get("creator")).get("uuid")
    )


def _is_anothers(item: Json, reading: Reading) -> bool:
    return reading.account is not None and owner(item) != reading.account


class Projects:
    """Memories know a project only by its id, and its name may come in a later file."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.memories: dict[str, Transcript] = {}

    def summary(self, project: str) -> Transcript:
        key = f"memories/{project}" if project else "memories"
        return self.memories.setdefault(project, Transcript(SOURCE, key, "Claude's memories", Form.SUMMARY))

    def finish(self) -> Iterator[Entry]:
        for project, summary in self.memories.items():
            if project:
                summary.project = self.names.get(project) or project
                summary.title = f"Claude's memories of {self.names.get(project) or 'a project'}"
            if summary.messages:
                yield summary.finish()


def read_conversation(item: Json, reading: Reading) -> Iterator[Entry]:
    if _is_anothers(item, reading):
        return
    key = identifier(item.get("uuid"), item.get("id"))
    chat = Transcript(SOURCE, key, string(item.get("name")))
    messages = records(item["chat_messages"])
    if flag(item.get("is_temporary")):
        yield chat.skip(Outcome.OPTED_OUT, "It was an incognito chat.")
    elif item["chat_messages"] and not any("sender" in message for message in messages):
        yield chat.skip(Outcome.FAILED, "Its messages are not laid out as Claude writes them.")
    else:
        chat.started_at = moment(item.get("created_at"), item.get("updated_at"))
        chat.url = link("https://claude.ai/chat/", key)
        chat.project = string(record(item.get("project")).get("name"))
        for message in _current(messages, identifier(item.get("current_leaf_message_uuid"))):
            _take(message, chat)
        yield chat.finish()


def _current(messages: list[Json], leaf: str) -> list[Json]:
    by_key = {identifier(message.get("uuid")) or f"#{index}": message for index, message in enumerate(messages)}
    links = {key: identifier(message.get("parent_message_uuid")) for key, message in by_key.items()}
    if not any(parent in by_key for parent in links.values()):
        return messages
    # A message from before Claude kept links follows the one before it. If every reply has a link, none is that old.
    linked = all(links[key] for key, message in by_key.items() if word(message.get("sender")) == "assistant")
    null_is_root = linked and _ROOT not in links.values()
    parents, previous = {}, ""
    for key, parent in links.items():
        parents[key] = "" if parent == _ROOT else parent or ("" if null_is_root else previous)
        previous = key
    return [by_key[key] for key in branch(parents, leaf, lambda key: moment(by_key[key].get("created_at")))]


def _take(message: Json, chat: Transcript) -> None:
    key, said_at = identifier(message.get("uuid")), moment(message.get("created_at"))
    blocks = records(message.get("content"))
    chat.noise += sum(weight(block) for block in blocks if word(block.get("type")) not in _TEXT)
    if blocks:
        text = "\n\n".join(string(each.get("text")) for each in blocks if word(each.get("type")) in _TEXT)
    else:
        text = _PLACEHOLDER.sub("", string(message.get("text")) or string(message.get("content")))
    sender = word(message.get("sender"))
    if text:
        chat.unplaced += sender not in ("human", "user", "assistant") and is_unknown(sender)
    else:
        chat.unplaced += hides_words(message)
    if sender in ("human", "user"):
        chat.add(key, Author.PERSON, text, said_at)
        for attachment in records(message.get("attachments")):
            pasted = string(attachment.get("extracted_content"))
            chat.add(f"{key}/{digest(pasted)}", Author.PASTED, pasted, said_at)
    elif sender == "assistant":
        if "<ant" in text:
            text = _ARTIFACT_TAG.sub("", without_spans(text, "antThinking"))
        chat.add(key, Author.ASSISTANT, text, said_at)
    else:
        chat.noise += len(text)


def read_memories(item: Json, reading: Reading) -> Iterator[Entry]:
    if not _is_anothers(item, reading):
        projects = reading.gatherer(Projects)
        summarise(projects.summary(""), string(item.get("conversations_memory")))
        for project, markdown in record(item.get("project_memories")).items():
            summarise(projects.summary(project), string(markdown))
        for file in records(item.get("memory_files")):
            inside = _PROJECT_PATH.match(string(file.get("path")))
            summarise(
                projects.summary(inside[1] if inside else ""), string(file.get("content")), file.get("updated_at")
            )
    yield from ()


def read_project(item: Json, reading: Reading) -> Iterator[Entry]:
    key, name = identifier(item.get("uuid")), string(item.get("name"))
    reading.gatherer(Projects).names[key] = name
    if _is_anothers(item, reading) or flag(item.get("is_starter_project")):
        return
    title = f"Instructions for {name or 'a project'}"
    instructions = Transcript(SOURCE, f"project/{key or digest(name)}", title, Form.INSTRUCTIONS)
    instructions.project = name or key
    instructions.url = link("https://claude.ai/project/", key)
    when = moment(item.get("updated_at"), item.get("created_at"))
    instructions.add("", Author.PERSON, string(item.get("prompt_template")), when)
    if instructions.messages:
        yield instructions.finish()


def read_manifest(item: Json, reading: Reading) -> Iterator[Entry]:
    names = {string(each.get("filename")) for each in records(item["data_files"])}
    wanted = set(filter(_USEFUL_ZIP.fullmatch, names))
    # Unpacked, a zip is a folder of its name.
    brought = {f"{part.removesuffix('.zip')}.zip" for file in reading.files for part in file.name.parts}
    if wanted and wanted <= brought:
        return
    useful = ", ".join(sorted(wanted - brought)[:20])
    yield Remark(
        "Claude's manifest lists your downloads but holds no chats. Open it yourself, signed in to Claude, "
        f"and download {useful or 'the conversations, memories and projects zips'}. Then import those. "
        "Its links last 24 hours and may work only once. I never open them."
    )
