"""An assistant's answer to "list your memories of me", in the layout of our own prompt or of a vendor's."""

import re
from collections.abc import Iterator

from adapters.exports import limits
from adapters.exports.chatgpt import without_markers
from adapters.exports.files import File
from adapters.exports.jsonstream import LOOKS_LIKE_JSON, unfenced
from adapters.exports.listing import STATUS, TALK, VENDOR, Listing
from adapters.exports.outline import heading_of, summarise, unstyled
from adapters.exports.reading import Reading
from adapters.exports.saved_memories import OF_MEMORY, Sentences, are_columns, from_json, from_table, row
from adapters.exports.speakers import ASSISTANTS
from adapters.exports.transcript import Transcript, without_colours
from skills.core.errors import Refusal
from skills.core.ports.exports import Entry, Found, Remark
from skills.core.replies import cmd
from store.records import Author, Form

MORE_REMAIN = 'The assistant says that more memories remain. Tell it "continue", and send me its next answer too.'

_MORE = re.compile(
    r"\b(?:more|additional|other|further) (?:\w+ ){0,2}(?:remain|left|to come|to follow)"
    r"|\b(?:there are|I have) (?:\w+ ){0,3}(?:more|additional|further)\b|\b(?:like|want|send|for) the rest\b"
    r"|(?:\bnot|n['’]t) (?:yet )?(?:the |a )?(?:complete|full|entire|everything|all of|fit)\b"
    r"|\b(?:incomplete|partial|truncated)\b|\bpart 1 of [2-9]"
    r"|\b(?:say|type|reply|me to|shall I|should I)\W+(?:with\W+)?continue\b",
    re.IGNORECASE,
)
_NO_MORE = re.compile(
    r"\b(?:no|not any|nothing|none)\b[^.\n]{0,40}\b(?:remain|left|more|additional|further)"
    r"|(?:\bis|['’]s) the (?:complete|full|entire) ",
    re.IGNORECASE,
)
_PROMPT = re.compile(
    r"\[(?:YYYY-MM-DD|date saved, if available)\]"
    r"|\b(?:list|export) (?:every|all(?: of)?(?: my| the| your)?) (?:stored )?memor"
    r"|you are helping me import context",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"\b(?:you have (?:stored|saved)|you['’]ve (?:stored|learned)|your (?:stored )?memories|our past)", re.IGNORECASE
)
_DECLINED = re.compile(
    r"(?:\bI (?:do not|don['’]t|cannot|can['’]t|am unable to|am not able to|have no)|\bI['’]m (?:unable|not able) to"
    r"|\bthere (?:are|is) no)\b[^.\n]{0,80}(?:memor|(?:stored|saved) (?:\w+ )?about you)"
    r"(?![^\n]{0,200}\b(?:here (?:is|are|they)|here['’]s|following|below)\b)"
    r"|\bmemory is (?:turned |switched )?(?:off|disabled)",
    re.IGNORECASE,
)
_CLAUDES_HEADING = re.compile(r"^[*# ]*(?:Work context|Personal context|Top of mind|Brief history)\**$", re.MULTILINE)
_TITLED = re.compile(rf"(?i)\s*[#*]+ *(?:my )?(?:saved|{ASSISTANTS})(?:['’]s)?(?: saved)? memor(?:y|ies)\W*\n")
_OF_MEMORY = re.compile(r"memor(?:y|ies)|remember", re.IGNORECASE)
# What copying from a chat window, or a quotation in another, adds.
_COPYING = re.compile(r"^(?:> ?)+|\\(?=[\[\]*_.|-])| ?\[cite(?:_start|: [\d, ]+)\]", re.MULTILINE)


def parse(text: str, named: bool = False) -> list[Entry]:
    """What the person says is such an answer, or has `named` as one. Raises Refusal if it holds no memories."""
    text = _tidied(text, named)
    listing = Listing(text)
    if not (any(each.marked for each in listing.memories) or _is_prompt(text) or _DECLINED.search(text)):
        bare = Sentences(text)
        if bare.are_memories(named=named, fewest=2, any_language=True):
            listing = Listing(bare.labelled())
    marked = [each for each in listing.memories if each.marked and "YYYY" not in each.hints.get("evidence", "")]
    if _is_prompt(text) and len(marked) < 2 and not any(each.said_at for each in marked):
        raise Refusal("That is the prompt itself. Give it to your old assistant, and send me what it answers.")
    if not marked and _DECLINED.search("\n".join(listing.talk)):
        raise Refusal(
            "The assistant says that it has no memories to list. Check that memory is switched on in its settings, "
            f"and ask again in a new chat that is not temporary. An export works too: see {cmd('guide')}."
        )
    summary = Transcript("pasted", "memories", "Memories that an assistant listed", Form.SUMMARY)
    if not marked and (prose := _under_headings(text)):  # As Claude gives its own memory.
        summarise(summary, prose)
    else:
        for memory in marked if _is_prompt(text) else listing.memories:
            summary.add("", Author.ASSISTANT, unstyled(memory.text), memory.said_at, memory.hints)
    more = _more_remain([line for line in listing.talk if "MORE REMAIN: yes or" not in line])  # Our prompt's words.
    if not isinstance(found := summary.finish(), Found):
        if any(map(STATUS.match, listing.talk)):  # The last line of an answer that was sent in parts.
            raise Refusal(MORE_REMAIN if more else "The assistant says that those were all its memories.")
        raise Refusal(f"I found no list of memories in that. Use {cmd('prompt')}, and send me the whole answer.")
    return [found, Remark(MORE_REMAIN)] if more else [found]


def is_reply(text: str, expected: bool = False) -> bool:
    """Whether unexplained text is such an answer, or a part of one. Less will do if one is `expected`."""
    text = _tidied(text[:65_536])
    return _is_laid_out(text, expected) or Sentences(text).are_memories(
        fewest=3 if expected else 4, any_language=expected
    )


def answers_prompt(text: str) -> bool:
    """Whether the prompt was copied along with its answer."""
    return _is_prompt(text) and is_reply(text)


def _is_laid_out(text: str, expected: bool) -> bool:
    listing = Listing(text)
    memories, talk = listing.memories, listing.talk
    listed = sum(each.marked or " " in each.text for each in memories) > 1  # Not a list of links.
    if expected and (listed or _DECLINED.search(text) or _PROMPT.search(text) or any(map(STATUS.match, talk))):
        return True
    # One line in brackets could be anything, unless they hold a date or a kind.
    dated = sum(each.marked and (len(memories) > 1 or "label" not in each.hints) for each in memories)
    closed = any(STATUS.match(line) or VENDOR.match(line) for line in talk)
    return len(_CLAUDES_HEADING.findall(text)) > 1 or (dated > 0 and (closed or 2 * dated >= len(memories)))


def _is_named(file: File) -> bool:
    return bool(OF_MEMORY.search(file.name.stem) or _TITLED.match(file.head()))


def matches(file: File, head: str) -> bool:
    suffix = file.name.suffix.lower()
    if suffix not in (".txt", ".md", "") or "\x00" in head or head.lstrip().startswith(("{", "<")):
        return False
    if suffix == ".md" and "[[" in head:  # Only a note links to other notes.
        return False
    if file.alone and file.name.stem.lower().startswith("message"):  # Discord turns a long paste into message.txt.
        return True
    # Other Markdown that speaks of memory is more likely a note.
    named, text = _is_named(file), _tidied(head)
    if _is_laid_out(text, file.alone and (named or (suffix != ".md" and bool(_OF_MEMORY.search(head))))):
        return True
    return (file.alone or named) and Sentences(text).are_memories(named=named, any_language=True)


def read(file: File, reading: Reading) -> Iterator[Entry]:
    if not reading.in_vault(file):  # A dated list there is a diary.
        yield from parse(file.text(), _is_named(file))


def is_json(file: File, head: str) -> bool:
    meant = file.alone or _is_named(file) or '"memories"' in head
    return meant and file.size <= limits.DOCUMENT_CHARS and bool(LOOKS_LIKE_JSON.match(unfenced(head)))


def read_json(file: File, reading: Reading) -> Iterator[Entry]:
    if rows := from_json(file.text().lstrip("\ufeff \n"), _is_named(file)):
        yield from parse(rows)


def is_table(file: File, head: str) -> bool:
    return file.name.suffix.lower() in (".csv", ".tsv") and bool(from_table(head, _is_named(file)))


def read_table(file: File, reading: Reading) -> Iterator[Entry]:
    yield from parse(from_table(file.text(), _is_named(file)), named=True)


def _is_prompt(text: str) -> bool:
    return bool(_PROMPT.search(text) and _ASKS.search(text))


def _more_remain(talk: list[str]) -> bool:
    for line in reversed(talk):
        if status := STATUS.match(line):
            return status[1].lower() == "yes"
    return any(_MORE.search(line) and not _NO_MORE.search(line) for line in talk)


def _under_headings(text: str) -> str:
    """From the first heading on, less the assistant's closing words."""
    lines = [line for line in text.split("\n") if not line.startswith("```")]
    lines = lines[next((place for place, line in enumerate(lines) if heading_of(line.strip())), len(lines)) :]
    while lines and (not lines[-1].strip() or TALK.match(lines[-1]) or STATUS.match(lines[-1])):
        lines.pop()
    return "\n".join(lines)


def _tidied(text: str, named: bool = False) -> str:
    """With each fence on a line of its own, and a table or JSON as one line for each memory."""
    whole = without_markers(without_colours(text)).replace("\xa0", " ")
    text = _COPYING.sub("", whole)
    text = re.sub(r"^```(?=\[)", "```\n", re.sub(r"(?<=[^\s`])```$", "\n```", text, flags=re.M), flags=re.M)
    if rows := from_json(whole, named) or from_json(text, named):
        return rows
    lines: list[str] = []
    columns: list[str] = []
    for line in text.split("\n"):
        cells = [cell.strip(" *") for cell in re.split(r"[|\t]", line.strip().strip("|"))]
        if len(cells) > 1 and are_columns(cells):
            columns = cells
        elif len(cells) != len(columns):
            lines.append(line)
            columns = []
        elif any(cell.strip(":-") for cell in cells):
            lines.append(row(dict(zip(columns, cells, strict=True))))
    return "\n".join(lines)
