"""Chats that a browser exporter or an Obsidian plug-in saved as Markdown or text."""

import re
from collections.abc import Iterator

from adapters.exports import pasted, speakers
from adapters.exports.chatgpt import without_markers
from adapters.exports.dates import written_date
from adapters.exports.fields import digest, moment
from adapters.exports.files import File
from adapters.exports.outline import RULE, front_matter
from adapters.exports.reading import Reading
from adapters.exports.speakers import Turn
from adapters.exports.transcript import Transcript
from skills.core.ports.exports import Entry
from store.records import Author, Form

SOURCE = "saved-chat"

_ADDRESS = re.compile(
    r"https://(?:www\.|chat\.)?(?P<site>chatgpt|openai|claude|gemini|grok|deepseek|perplexity|mistral|copilot)"
    r"(?:\.google|\.microsoft)?\.(?:com|ai)/(?:[\w-]+/){0,3}?(?P<kind>c|chat|chats|app|search|share|s)/(?:s/)?"
    r"(?P<key>[\w-]{6,100})",
    re.ASCII,
)
_SITES = {"openai": "chatgpt", "mistral": "le-chat"}
_OURS = re.compile(r"# .*\n\nFrom .*\.\n\n## (?:You|Pasted|Assistant)\b")  # Its memories were decided on before.
_NUMBERED = re.compile(r"^#{2,3} chat-\d+[ \t]*\n\s*(?=>)", re.MULTILINE)
_QUOTATION = re.compile(r"(?:>.*\n?)+")
_TITLE = re.compile(r"^# +(?:Title: )?(.+)", re.MULTILINE)
_DETAIL = re.compile(r"#|\W*\w[\w ]{0,20}:\**(?:\s|\Z)|- \[.*\]\(#|\W*https://")
_CREATED = re.compile(r"^\*\*Created:\*\* (\d\d?)/(\d\d?)/(\d{4})", re.MULTILINE)  # Month first, in any locale.
_TIME = re.compile(
    r"""\s*(?:<time datetime="([^"]*)"[^<>]*>[^<>]*</time>"""
    r"|(\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4})[ ,.T]+\d\d?[:.]\d\d[^\n]{0,40}(?:\n|\Z))"
)
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}")
_THINKING = re.compile(
    r"\A\s*(?:<details>.*?</details>|Thought for [^\n]{1,40}(?:\n|\Z)|````plaintext\nThought process.*?\n````)", re.S
)
_ADDED = re.compile(
    r"^(?:<!-- UID: .*|Powered by \[?\w+ Exporter.*|#+ \[top\]\(#table-of-contents\)|- 📎 .*|\[Timestamp: .*\])\n?"
    r"|!\[[^\[\]\n]{0,200}\]\([^()\s]*\)|^\[audio\] ",
    re.MULTILINE,
)
_ATTACHMENT = re.compile(r"^>* ?\[!\w+\]", re.MULTILINE)
_LONGEST_INTRODUCTION = 300  # After more prose than this, a dialogue is an example in some other document.


def place(chat: Transcript, text: str) -> None:
    """By its address, a copy is the same conversation as in the vendor's export, and is forgotten with it."""
    chat.copied = True
    if found := _ADDRESS.search(text):
        chat.source, chat.key, chat.url = _SITES.get(found["site"], found["site"]), found["key"], found[0]
        chat.form = Form.SHARE if found["kind"] in ("share", "s") else Form.CHAT


def matches(file: File, head: str) -> bool:
    text = file.alone or file.name.suffix.lower() in (".md", ".markdown", ".txt", "")
    return text and "\x00" not in head and not (_OURS.match(head) or pasted.answers_prompt(head))


def is_chat(file: File, head: str) -> bool:
    before, turns = _split(front_matter(head)[1]) if matches(file, head) else ("", [])
    return bool(turns) and not _prose(before)


def read(file: File, reading: Reading) -> Iterator[Entry]:
    if not (_NUMBERED.search(head := file.head()) or speakers.has_prompt(head)):
        return
    fields, body = front_matter(file.text())
    before, turns = _split(body)
    prose, in_vault = _prose(before), reading.in_vault(file)
    if not turns or (len(prose) > _LONGEST_INTRODUCTION and not in_vault):
        return
    title = _TITLE.search(before)
    chat = Transcript(SOURCE, "", fields.get("title") or (title[1] if title else file.name.stem))
    if "conversation_id" in fields and re.fullmatch(speakers.ASSISTANTS, fields.get("provider", "")):
        chat.source, chat.key = fields["provider"], fields["conversation_id"]
    place(chat, " ".join([*fields.values(), before.replace(prose, "") if prose else before]))
    created = _CREATED.search(before)
    chat.started_at = moment(
        created and f"{created[3]}-{created[1]:0>2}-{created[2]:0>2}",
        *(moment(fields.get(name)) or _date(fields.get(name, "")) for name in ("create_time", "created")),
        None if "exporter" in fields else fields.get("date"),  # That one gives the day of the export.
    )
    # A page that was clipped from elsewhere shows someone else's chat.
    clipped = not chat.url and ("clipping" in fields.get("tags", "") or fields.get("source", "").startswith("http"))
    chat.add("", Author.PERSON if in_vault and not (chat.key or clipped) else Author.PASTED, prose)
    for turn in turns:
        _take(turn._replace(author=Author.PASTED) if clipped and turn.author is Author.PERSON else turn, chat)
    chat.key = chat.key or digest(*(message.text for message in chat.messages[:2]))
    yield chat.finish()


def _split(body: str) -> tuple[str, list[Turn]]:
    before, *pairs = _NUMBERED.split(body)
    if not pairs:
        return speakers.split(body)
    turns = []
    for pair in pairs:  # The prompt is a quotation, and the reply follows it.
        end = quoted.end() if (quoted := _QUOTATION.match(pair)) else 0
        turns += [Turn(Author.PERSON, pair[:end]), Turn(Author.ASSISTANT, pair[end:])]
    return before, turns


def _prose(before: str) -> str:
    """What stands before the first turn, less the title, the details and the table of contents."""
    return "\n".join(line for line in before.split("\n") if line and not (_DETAIL.match(line) or RULE.fullmatch(line)))


def _date(text: str) -> float | None:
    return written_date(found[0]) if (found := _DATE.search(text)) else None


def _take(turn: Turn, chat: Transcript) -> None:
    if turn.author is None:
        chat.noise += len(turn.text)
        return
    lines = _ADDED.sub("", turn.text).strip("\n").split("\n")
    while lines and (not lines[-1].strip() or re.fullmatch(r"[-_* ]{3,}", lines[-1])):
        lines.pop()
    text, attached, said_at = "\n".join(lines), "", _date(turn.aside)
    if all(line.startswith(">") for line in lines if line.strip()):
        text = re.sub(r"^> ?", "", text, flags=re.MULTILINE)
    if time := _TIME.match(text):
        text, said_at = text[time.end() :], moment(time[1]) or _date(time[2] or "")
    if turn.author is Author.ASSISTANT:
        text = without_markers(_THINKING.sub("", text))
    elif callout := _ATTACHMENT.search(text):
        text, attached = text[: callout.start()], text[callout.start() :]
    chat.add("", turn.author, text, said_at)
    chat.add("", Author.PASTED, attached, said_at)
