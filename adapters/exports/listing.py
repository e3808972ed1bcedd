"""Splits a list of memories, however an assistant has laid it out, into its entries and the talk around them."""

import re
from dataclasses import dataclass, field

from adapters.exports.dates import written_date
from adapters.exports.outline import BULLET, RULE, heading_of, kind_named
from store.records import Kind

STATUS = re.compile(r"\W*more remains?\W+(yes|no)\b", re.IGNORECASE)
VENDOR = re.compile(r"\**(?:Imported from|Importiert (?:aus|von)|Importé de|Importa[dt]o d[ae]s?d?e?)\**:", re.I)
# An assistant speaking for itself. An entry may be in the person's voice, and so begin with "I" too.
TALK = re.compile(
    r"(?:here(?: is| are|['’]s)|sure\b|of course|certainly|below|this is|that is|that['’]s|these are|let me know|note:"
    r"|if you|you can (?:also|ask|tell|manage|view|delete|turn|copy)|would you|do you want|want me"
    r"|I (?:can also|hope)\b|I\b.{0,80}\b(?:memor|remember|stored|saved))",
    re.IGNORECASE,
)

_LABEL = re.compile(r"[*`]*[\[【](?![!^]|\d{1,3}\])([^\[\]【】\n]{1,40})[\]】](?!\()[*`]*\.?\s*(?:[-–—:|]\s*)?")
_BARE_DATE = re.compile(
    r"[(*]{0,2}(\d{4}-\d\d(?:-\d\d)?|\d\d?[./]\d\d?[./]\d{4}|(?:\d\d? )?[A-Z][a-z]{2,8}\.? (?:\d\d?,? )?\d{4}"
    r"|(?i:(?:date )?unknown))[)*]{0,2}(?:(?: [-–—|]|:)\** +|(?<=-\d\d) (?=[A-Z]))"
)
_LAST_DATE = re.compile(r" [(\[](?:[A-Za-z]{4,8}:? (?:on )?)?(\d{4}-\d\d-\d\d)[)\]]\.?\Z")
_FIELD_NAMES = "confidence|destination|reason|date|kind|category|contradicts|conflicts with|contradiction"
_FIELD = re.compile(rf"(?:^|[|;]) ?\**({_FIELD_NAMES})\**:\** *", re.IGNORECASE)
_EVIDENCE = re.compile(
    r"(?:^|(?<=[.!?] ))\**(?:Evidence|Beleg|Nachweis|Beweis|Preuve|Evid[eê]ncia|证据|根拠)\** ?[:：]\**\s*"
    r"|^\**\w{2,20}\** ?[:：]\**\s*(?=.{0,100}[\"“„«「].{1,500}[:：] ?\[)"  # In any language: a quote, then a date.
)
_EVIDENCE_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?\.\d\d?\.\d{4}")
_NOTHING = re.compile(
    r"\W*(?:none|n/a|nothing|no (?:\w+ ){0,3}(?:stored|found|saved|recorded|available|memories|entries|information))"
    r"(?: (?:stored|found|saved|recorded|available|yet|here|(?:in|for) this \w+))*\W*",
    re.IGNORECASE,
)
ABOUT_THEM = re.compile(r"(?:(?:The u|U)ser\b|Your?\b|Is |Has |Was |(?!This|Thanks|Yes|As )[A-Z][a-z]+s [a-z]).*[^:?]")
_OFFER = re.compile(r"(?:\b(?:I|you) (?:can|could)|\bme to|\blike to):\Z", re.IGNORECASE)
_LONGEST = 4000


@dataclass(slots=True)
class Memory:
    text: str
    indent: int = 0
    marked: bool = False  # By a date, a label or evidence, which an ordinary list would not have.
    said_at: float | None = None
    hints: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class _Line:
    body: str
    bullet: str
    indent: int
    fenced: bool


class Listing:
    def __init__(self, text: str) -> None:
        self.memories: list[Memory] = []
        self.talk: list[str] = []
        self._kind = ""
        self._last: Memory | None = None
        self._offering = False
        lines = _lines(text)
        filled = [line for line in lines if line.body]
        self._boxed = any(line.fenced and _LABEL.match(line.body) for line in filled)
        # Some assistants, and ChatGPT's own page of memories, give bare sentences.
        said = [line for line in filled if not TALK.match(line.body)]
        bare = sum(not line.bullet and bool(ABOUT_THEM.fullmatch(line.body)) for line in said)
        self._bare = bare > 1 and 2 * bare > len(said)
        for line, following in zip(filled, [*filled[1:], _Line("", "", 0, False)], strict=False):
            self._take(line, following)

    def _take(self, line: _Line, following: _Line) -> None:
        body, last = line.body, self._last
        if RULE.fullmatch(body):
            self._last = None
        elif STATUS.match(body) or VENDOR.match(body):
            self.talk.append(body)
        elif last and (evidence := _EVIDENCE.match(body)):
            _note_evidence(last, body[evidence.end() :])
        elif last and _FIELD.match(body):
            _fields(last, body)
        elif (heading := _heading(line, following)) is not None:
            self._kind = "contradiction" if re.search("contradict|conflict", heading.lower()) else kind_named(heading)
            self._last, self._offering = None, bool(_OFFER.search(body))
        elif (memory := _memory(body, line.indent, self._kind)).marked or self._is_entry(line, following):
            self._last = memory
            if memory.text and not _NOTHING.fullmatch(memory.text):
                self.memories.append(memory)
        elif last and len(last.text) < _LONGEST and line.indent > last.indent:
            last.text += "\n" + _fields(last, line.bullet + body)
        elif last and len(last.text) < _LONGEST and body[0].islower() and last.text[-1:] not in ".!?":
            last.text += " " + _fields(last, body)  # The line was wrapped.
        else:
            self.talk.append(body)
            self._last, self._offering = None, bool(_OFFER.search(body)) or (self._offering and bool(line.bullet))

    def _is_entry(self, line: _Line, following: _Line) -> bool:
        """For a line with no date or label."""
        last = self._last
        if (self._boxed and not line.fenced) or self._offering or (last and last.marked and line.indent > last.indent):
            return False
        return bool(line.bullet or _EVIDENCE.match(following.body) or (self._bare and not TALK.match(line.body)))


def _lines(text: str) -> list[_Line]:
    lines, fenced = [], False
    whole = text.count("```") % 2 == 0  # One part of a long answer may have only the closing fence.
    for raw in text.expandtabs(4).split("\n"):
        line = raw.strip()
        if line.startswith(("```", "~~~")):
            lines.append(_Line("---", "", 0, fenced := whole and not fenced))
        else:
            bullet = found[0] if (found := BULLET.match(line)) else ""
            lines.append(_Line(line[len(bullet) :], bullet, len(raw) - len(raw.lstrip()), fenced))
    return lines


def _heading(line: _Line, following: _Line) -> str | None:
    body, numbered = line.body, line.bullet[:1].isdigit()
    if len(body) > 80 or _LABEL.match(body) or _EVIDENCE.match(following.body):
        return None
    title = heading_of(body)
    if line.bullet and not numbered:
        return title if following.indent > line.indent and not _FIELD.match(following.body) else None
    if title is not None or len(body.split()) > 7 or body[-1] in ".!?":
        return title
    # In any language: a numbered line above a list of another sort.
    listed = (following.bullet or _LABEL.match(following.body)) and not following.bullet[:1].isdigit()
    above = numbered and listed and following.indent == line.indent
    named = kind_named(body) and (body.istitle() or body.isupper() or len(body.split()) == 1)
    short = len(body.split()) <= 5 and body.endswith(":")
    return body if above or named or short else None


def _memory(body: str, indent: int, kind: str) -> Memory:
    memory = Memory("", indent, hints={"contradicts": "yes"} if kind == "contradiction" else {"kind": kind})
    for _ in range(4):
        found = _LABEL.match(body) or (None if memory.marked else _BARE_DATE.match(body))
        if not found:
            break
        body, memory.marked, label = body[found.end() :], True, found[1].strip()
        if label.upper() == "YYYY-MM-DD" or label.lower().startswith("date saved"):
            return Memory("", indent)  # The prompt's own example.
        if when := written_date(label):
            memory.said_at = when
        elif label.lower() in tuple(Kind):
            memory.hints["kind"] = label.lower()
        elif re.match("contradict|conflict", label.lower()):
            memory.hints["contradicts"] = "yes"
        elif not re.search("unknown|unavailable|no date|undated|n/a", label.lower()):
            memory.hints["label"] = label
    if (evidence := _EVIDENCE.search(body)) and evidence.start():
        _note_evidence(memory, body[evidence.end() :])
        body = body[: evidence.start()]
    body = _fields(memory, body)
    if not memory.said_at and (dated := _LAST_DATE.search(body)):
        body, memory.said_at = body[: dated.start()], written_date(dated[1])
    memory.text = re.sub(r"\A\**(?:Memory|Entry)\**:\** *", "", body)
    return memory


def _note_evidence(memory: Memory, evidence: str) -> None:
    dates = _EVIDENCE_DATE.findall(evidence)
    memory.said_at, memory.marked = memory.said_at or (written_date(dates[-1]) if dates else None), True
    memory.hints["evidence"] = evidence


def _fields(memory: Memory, line: str) -> str:
    """Moves "| confidence: high" and the like into the hints, and returns what stood before them."""
    text, *pairs = _FIELD.split(line)
    for name, value in zip(pairs[::2], pairs[1::2], strict=True):
        name, value = name.lower(), value.strip(" |;*")
        memory.marked = True
        if name == "date":
            memory.said_at = written_date(value.strip("[].")) or memory.said_at
        elif name in ("kind", "category"):
            memory.hints["kind"] = kind_named(value)
        elif name.startswith("con") and name != "confidence":
            memory.hints["contradicts"] = "" if value.lower().rstrip(".") in ("no", "none", "nothing") else value
        else:
            memory.hints[name] = value if name == "reason" else value.lower().replace("_", " ").rstrip(".")
    return text.strip()
