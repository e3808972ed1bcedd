"""Markdown: OpenClaw's memory files, which an agent wrote, and Obsidian's notes."""

import re
from collections.abc import Iterator

from adapters.exports import saved_chats, speakers
from adapters.exports.fields import digest, moment
from adapters.exports.files import File
from adapters.exports.outline import INDEX_LINE, front_matter, summarise
from adapters.exports.reading import Reading
from adapters.exports.transcript import Transcript
from skills.core.ports.exports import Entry, Remark
from skills.text.portraits import HEADING, without_portrait
from store.records import Author, Form

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_MEMORY_FILE = re.compile(r"(memory|user)(?: ?\(\d+\)| copy)?\.(?:md|markdown|txt|md\.txt)")
# An agent's persona, rules and musings say nothing of the person.
_AGENTS_OWN = {"agents", "soul", "tools", "identity", "heartbeat", "dreams", "bootstrap", "boot", "skill", "claude"}
_WIKILINK = re.compile(r"`[^`\n]+`|(!?)\[\[(?! )(?:[^\[\]|\n]*\|)?([^\[\]\n]*)\]\]")  # Or code, which holds none.
_OUR_OBSIDIAN_TAG = re.compile(r"\bhearthkeep/(?:memory|conversation|person|project|index|portrait)\b")
_SECTION = re.compile(r"^(?=#{1,6} )", re.MULTILINE)


def is_memory(file: File, head: str) -> bool:
    daily = file.name.parent.name.lower() == "memory" and _DAY.match(file.name.name) and is_note(file, head)
    return bool(daily or _MEMORY_FILE.fullmatch(file.name.name.lower())) and "\x00" not in head


def read_memory(file: File, reading: Reading) -> Iterator[Entry]:
    named, dated = _MEMORY_FILE.fullmatch(file.name.name.lower()), _DAY.match(file.name.name)
    name = f"{named[1].upper()}.md" if named else f"memory/{file.name.name}"
    summary = Transcript("openclaw", name, f"An agent's {name}", Form.SUMMARY)
    summarise(summary, INDEX_LINE.sub("", without_portrait(file.text())), dated and dated[0])
    yield summary.finish()


def is_note(file: File, head: str) -> bool:
    return file.name.suffix.lower() in (".md", ".markdown") and "\x00" not in head and bool(head.strip())


def is_our_page(file: File, head: str) -> bool:
    """An export may lie in the vault that is imported. It holds an assistant's words, and our own wording."""
    if not is_note(file, head):
        return False
    if head.split("\n", 1)[0].strip() == "# Portrait" and HEADING in head:
        return True
    if "hearthkeep" not in head:
        return False
    fields = front_matter(head)[0]
    for_gbrain = list(fields) == ["type", "title", "tags"] and fields["tags"] == "hearthkeep"
    return for_gbrain or _OUR_OBSIDIAN_TAG.search(fields.get("tags", "")) is not None


def skip_our_page(file: File, reading: Reading) -> Iterator[Entry]:
    yield Remark("I left out the notes that Hearthkeep exported. To bring those memories back, import a jsonl export.")


def read_note(file: File, reading: Reading) -> Iterator[Entry]:
    in_vault = reading.in_vault(file)
    if not (file.alone or in_vault) and (
        file.name.stem.lower() in _AGENTS_OWN or any(part.startswith(".") for part in file.name.parts[1:])
    ):
        return
    fields, body = front_matter(without_portrait(file.text()))
    vault = next((folder for folder in file.name.parents if folder in reading.vaults), None)
    path = file.name.relative_to(vault) if vault else file.name.name
    note = Transcript("obsidian", f"note/{digest(path)}", fields.get("title") or file.name.stem)
    dated = _DAY.match(file.name.name)
    note.started_at = moment(fields.get("created"), fields.get("date"), dated and dated[0])
    linked, body = _unlinked("".join(body.split("%%")[::2]) if body.count("%%") % 2 == 0 else body)
    # Only a vault's own notes are known to be the person's words. Other Markdown could be anyone's.
    anothers = _is_anothers(fields) or speakers.has_reply(body) or saved_chats.names_a_chat(fields, body)
    own = (in_vault or linked) and not anothers
    author = Author.ASSISTANT if "artifact_id" in fields else Author.PERSON if own else Author.PASTED
    for answer, stretch in speakers.by_answers(body) if author is Author.PERSON else [(False, body)]:
        for section in _SECTION.split(stretch):
            note.add("", Author.PASTED if answer else author, section, note.started_at)
    yield note.finish()


def _is_anothers(fields: dict[str, str]) -> bool:
    """Whether a note's properties say that it was clipped, or that a plug-in or a model wrote it."""
    clipped = "clipping" in fields.get("tags", "") or fields.get("source", "").startswith("http")
    makers = (fields.get(name, "") for name in ("source", "provider", "model"))
    generated = any(re.match(rf"(?:{speakers.ASSISTANTS})\b", maker, re.IGNORECASE) for maker in makers)
    return clipped or generated or not fields.keys().isdisjoint(("author", "nexus", "conversation_id"))


def _unlinked(body: str) -> tuple[bool, str]:
    """Whether a note links to others, and its text with each link as the words that it shows."""
    lines = body.split("\n")
    code = speakers.in_code(lines)
    plain = [line if number in code else _WIKILINK.sub(_shown, line) for number, line in enumerate(lines)]
    return plain != lines, "\n".join(plain)


def _shown(link: re.Match[str]) -> str:
    return link[0] if link[2] is None else "" if link[1] else link[2]
