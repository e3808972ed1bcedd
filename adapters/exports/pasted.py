"""An assistant's answer to "list your memories of me", in the layout of our own prompt or of a vendor's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from adapters.exports.dates import spelled_date
from adapters.exports.fields import moment
from adapters.exports.files import File
from adapters.exports.outline import BULLET, RULE, heading_of, kind_named, summarise
from adapters.exports.reading import Reading
from adapters.exports.transcript import Transcript
from skills.errors import Refusal
from skills.replies import cmd
from skills.sources import Entry, Found, Remark
from store.records import Author, Form, Kind

MORE_REMAIN = 'The assistant says that more memories remain. Tell it "continue", and send me its next answer too.'

_LABEL = re.compile(r"\**\[([^\[\]\n]{1,40})\](?!\()\**\.?\s*(?:[-–—:|]\s*)?")
_BARE_DATE = re.compile(
    r"\(?(\d{4}-\d\d(?:-\d\d)?|\d\d?\.\d\d?\.\d{4}|(?:\d\d? )?[A-Z][a-z]{2,8}\.? (?:\d\d?,? )?\d{4}|(?i:unknown))\)?"
    r"(?: [-–—|]|:) +"
)
_FIELD_NAMES = "confidence|destination|reason|date|kind|category|contradicts|conflicts with|contradiction"
_FIELD = re.compile(rf"(?:^|[|;]) ?\**({_FIELD_NAMES})\**:\** *", re.IGNORECASE)
_EVIDENCE = re.compile(r"\**(?:Evidence|Beleg|Nachweis|Beweis|Preuve|Evidencia|Evidência|证据|根拠)\** ?[:：]\**\s*")
_EVIDENCE_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?\.\d\d?\.\d{4}")
_VENDOR = re.compile(r"\**(?:Imported from|Importiert (?:aus|von)|Importé de)\**:", re.IGNORECASE)
_STATUS = re.compile(r"\W*more remains?\W+(yes|no)\b", re.IGNORECASE)
_MORE = re.compile(
    r"\b(?:more|additional|other|further) (?:\w+ ){0,2}(?:remain|left|to come|to follow)|there are (?:still )?more\b"
    r"|\b(?:not|n't) (?:yet )?(?:the |a )?(?:complete|full|entire)\b|\b(?:incomplete|partial)\b"
    r"|\b(?:say|type|reply|me to|shall I|should I)\W+(?:with\W+)?continue\b|\bpart 1 of [2-9]",
    re.IGNORECASE,
)
_NO_MORE = re.compile(r"\b(?:no|not any|nothing|none)\b[^.\n]{0,40}\b(?:remain|left|more)", re.IGNORECASE)
_PROMPT = re.compile(
    r"\[(?:YYYY-MM-DD|date saved, if available)\]"
    r"|\b(?:list|export) (?:every|all(?: of)?(?: my| the| your)?) (?:stored )?memor"
    r"|you are helping me import context",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"\b(?:you have (?:stored|saved)|you've (?:stored|learned)|your (?:stored )?memories|our past)", re.IGNORECASE
)
_DECLINED = re.compile(
    r"\bI (?:do not|don['’]t|cannot|can['’]t|am unable to|['’]m unable to|am not able to|have no)\b[^.\n]{0,80}memor"
    r"|\bI['’]m (?:unable|not able) to\b[^.\n]{0,80}memor|\bmemory is (?:turned |switched )?(?:off|disabled)",
    re.IGNORECASE,
)
_NOTHING = re.compile(
    r"\W*(?:none|n/a|nothing|no (?:\w+ ){0,3}(?:stored|found|saved|recorded))(?: \w+)?\W*", re.IGNORECASE
)
_TALK = re.compile(
    r"(?:here(?: is| are|['’]s)|sure|of course|below|this is|that is|that['’]s|let me know|I )\b", re.IGNORECASE
)


@dataclass(slots=True)
class _Entry:
    text: str
    indent: int
    marked: bool  # By a date, a label or evidence, which an ordinary list would not have.
    said_at: float | None = None
    hints: dict[str, str] = field(default_factory=dict)


def parse(text: str) -> list[Entry]:
    """What the person says is such an answer. Raises Refusal if it holds no memories."""
    entries, talk = _entries(text)
    if _PROMPT.search(text) and not any(entry.said_at for entry in entries) and _ASKS.search(text):
        raise Refusal("That is the prompt itself. Give it to your old assistant, and send me what it answers.")
    summary = Transcript("pasted", "memories", "Memories that an assistant listed", Form.SUMMARY)
    if _DECLINED.search("\n".join(talk)) and not any(entry.marked for entry in entries):
        raise Refusal(
            "The assistant says that it has no memories to list. Check that memory is switched on in its settings, "
            f"and ask again in a new chat that is not temporary. An export works too: see {cmd('guide')}."
        )
    if any(entry.marked for entry in entries) or not any(heading_of(line.strip()) for line in text.split("\n")):
        for entry in entries:
            summary.add("", Author.ASSISTANT, entry.text, entry.said_at, entry.hints)
    else:  # Claude gives its own memory as prose under headings.
        lines = (line for line in text.split("\n") if not (_TALK.match(line) or line.startswith("```")))
        summarise(summary, "\n".join(lines))
    if not isinstance(found := summary.finish(), Found):
        if any(map(_STATUS.match, talk)):  # The last line of an answer that was sent in parts.
            raise Refusal(MORE_REMAIN if _more_remain(talk) else "The assistant says that those were all its memories.")
        raise Refusal(f"I found no list of memories in that. Use {cmd('prompt')}, and send me the whole answer.")
    return [found, Remark(MORE_REMAIN)] if _more_remain(talk) else [found]


def is_reply(text: str, expected: bool = False) -> bool:
    """Whether unexplained text is such an answer, or a part of one. Less will do if one is `expected`."""
    entries, talk = _entries(text[:65_536])
    listed = sum(entry.marked or " " in entry.text for entry in entries) > 1  # Not a list of links.
    if expected and (listed or _DECLINED.search(text) or _PROMPT.search(text) or any(map(_STATUS.match, talk))):
        return True
    # One line in brackets could be anything, unless they hold a date or a kind.
    dated = sum(entry.marked and (len(entries) > 1 or "label" not in entry.hints) for entry in entries)
    closed = any(_STATUS.match(line) or _VENDOR.match(line) for line in talk)
    headed = len(re.findall(r"^\*\*(?:Work context|Personal context|Top of mind|Brief history)\*\*", text, re.M)) > 1
    return headed or (dated > 0 and (closed or 2 * dated >= len(entries)))


def matches(file: File, head: str) -> bool:
    if file.name.suffix.lower() not in (".txt", ".md", "") or "\x00" in head or head.lstrip().startswith(("{", "<")):
        return False
    # Discord turns a long paste into message.txt.
    return is_reply(head) or (file.alone and file.name.stem.lower().startswith("message"))


def read(file: File, reading: Reading) -> Iterator[Entry]:
    if not reading.in_vault(file):  # A dated list there is a diary.
        yield from parse(file.text())


def _more_remain(talk: list[str]) -> bool:
    for line in reversed(talk):
        if status := _STATUS.match(line):
            return status[1].lower() == "yes"
    return any(_MORE.search(line) and not _NO_MORE.search(line) for line in talk)


def _entries(text: str) -> tuple[list[_Entry], list[str]]:
    """The entries, and the lines of talk around them."""
    entries: list[_Entry] = []
    talk: list[str] = []
    kind, last = "", None
    for raw in text.replace("\xa0", " ").expandtabs(4).split("\n"):
        line, indent = raw.strip(), len(raw) - len(raw.lstrip())
        bullet = BULLET.match(line)
        body = line[bullet.end() :] if bullet else line
        if not line or line.startswith(("```", "~~~")) or RULE.fullmatch(line):
            last = last if not line else None
        elif _STATUS.match(body) or _VENDOR.match(body):
            talk.append(body)
        elif last and (evidence := _EVIDENCE.match(body)):
            dates = _EVIDENCE_DATE.findall(body)
            last.said_at, last.marked = last.said_at or (_date(dates[-1]) if dates else None), True
            last.hints["evidence"] = body[evidence.end() :]
        elif last and _FIELD.match(body):
            _fields(last, body)
        elif (heading := _heading(body, bool(bullet) and not line[0].isdigit())) is not None:
            kind, last = kind_named(heading), None
            kind = "contradiction" if re.search("contradict|conflict", heading.lower()) else kind
        elif (entry := _entry(body, indent, kind)).marked or (
            bullet and not (last and last.marked and indent > last.indent)
        ):
            if not _NOTHING.fullmatch(entry.text):
                entries.append(last := entry)
        elif last and indent > last.indent and len(last.text) < 4000:
            last.text += "\n" + _fields(last, line)
        else:
            talk.append(line)
            last = None
    return entries, talk


def _heading(line: str, bulleted: bool) -> str | None:
    if bulleted or len(line) > 80 or _LABEL.match(line):
        return None
    title = heading_of(line)
    if title is None and len(line.split()) <= 5 and (line.endswith(":") or (kind_named(line) and line[-1] != ".")):
        named = line.endswith(":") or line.istitle() or line.isupper() or len(line.split()) == 1
        return line if named else None
    return title


def _entry(body: str, indent: int, kind: str) -> _Entry:
    entry = _Entry("", indent, marked=False)
    entry.hints["contradicts" if kind == "contradiction" else "kind"] = "yes" if kind == "contradiction" else kind
    for _ in range(4):
        found = _LABEL.match(body) or (None if entry.marked else _BARE_DATE.match(body))
        if not found:
            break
        body, entry.marked, label = body[found.end() :], True, found[1].strip()
        if label.upper() == "YYYY-MM-DD" or label.lower().startswith("date saved"):
            return _Entry("", indent, marked=False)  # The prompt's own example.
        if when := _date(label):
            entry.said_at = when
        elif label.lower() in tuple(Kind):
            entry.hints["kind"] = label.lower()
        elif re.match("contradict|conflict", label.lower()):
            entry.hints["contradicts"] = "yes"
        elif not re.search("unknown|unavailable|no date|undated|n/a", label.lower()):
            entry.hints["label"] = label
    entry.text = _fields(entry, body)
    return entry


def _fields(entry: _Entry, line: str) -> str:
    """Moves "| confidence: high" and the like into the hints, and returns what stood before them."""
    text, *pairs = _FIELD.split(line)
    for name, value in zip(pairs[::2], pairs[1::2], strict=True):
        name, value = name.lower(), value.strip(" |;*")
        entry.marked = True
        if name == "date":
            entry.said_at = _date(value.strip("[].")) or entry.said_at
        elif name in ("kind", "category"):
            entry.hints["kind"] = kind_named(value)
        elif name.startswith("con") and name != "confidence":
            entry.hints["contradicts"] = "" if value.lower().rstrip(".") in ("no", "none", "nothing") else value
        else:
            entry.hints[name] = value if name == "reason" else value.lower().replace("_", " ").rstrip(".")
    return text.strip()


def _date(label: str) -> float | None:
    if len(label) > 40 or not re.search(r"\b20\d\d\b", label):
        return None
    if dotted := re.fullmatch(r"(\d\d?)\.(\d\d?)\.(\d{4})", label):
        return moment(f"{dotted[3]}-{dotted[2]:0>2}-{dotted[1]:0>2}")
    if ordered := re.match(r"~?(\d{4})(?:[-/](\d\d))?(?:[-/](\d\d))?(?!\w)", label):
        return moment(f"{ordered[1]}-{ordered[2] or '01'}-{ordered[3] or '01'}")
    spelled = spelled_date(label, abroad=False)
    return moment(spelled.timestamp()) if spelled else None
