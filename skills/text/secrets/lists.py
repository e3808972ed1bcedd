"""Passwords that only a heading marks as such: lists, tables, CSV and INSERT statements."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile

from skills.text.secrets.scan import Cues, Scan
from skills.text.secrets.values import ABROAD, HOST, could_be_password, is_mixed, is_odd, is_placeholder
from skills.text.spans import Span

_COLUMNS = {"password", "passwd", "pass", "pwd", "pw", "pin", *ABROAD}
_HEADINGS = {"passwords", "logins", "credentials", "passwörter", "contraseñas", "senhas", "mots de passe"}
_HEADINGS |= {"wachtwoorden", "pins", "pws", "pwds", "passcodes", "backup codes", "recovery codes"}
_SINGULAR = {"password", *ABROAD}
_CUES = Cues(_COLUMNS | _HEADINGS)
_MOST_BESIDE = 30
_LONGEST_LINE = 2000

_CELL = {
    each: re.compile(rf"""(?:^|{each})[ *]*+(?:"([^"\n]*)"|'([^'\n]*)'|`([^`\n]*)`|((?:(?!{each}).)*))""")
    for each in (r"\|", "\t", ",", ";", "  ")
}
_OWNER = re.compile(r"(?i)user|log[io]n|name|mail|site|url|account|service|host|benutzer|usuario|utilisateur|konto")
_USER = re.compile(r"(?i)(?:user(?: ?name)?|login)\Z")  # Beside a mere name, a pass may be a mark.
_INSERTS = Cues(["insert"])
_INSERT = re.compile(r"(?i)\(([^()]{1,500})\)\s{0,20}VALUES((?:\s*+,?\s*+\((?:'[^'\n]*+'|[^()']|\(\))*+\))++)")
_ROW = re.compile(r"\(((?:'[^'\n]*+'|[^()']|\(\))*+)\)")
_ENTRY = re.compile(
    r"(?:\A|\n{1,2})[ \t]{0,8}(?:(?:[-*•]|\d{1,3}[.)]|[a-z][.)]) )?"
    r"(?P<label>[^\n]{1,80}(?:[:=] ?| [-–—/>]+ |\t)|(?:[\w.@]{1,40} ){1,3}(?=\d*+[^\s\d]))?"
    r"[`\"]?(?P<value>\d{4,5} \d{4,5}|[^\s`\"]{4,64})[`\"]?(?: \([^()\n]{1,30}\))?[ \t]{0,8}(?=\n|\Z)"
)
_IN_A_ROW = re.compile(
    r"(?:,? and|,? or|[,:]| are:?| were:?| =) \[?[\"'`]?([^\s,:\"'`]{5,64}[^\s,:.?\"'`])(?!\w|:\w)[\"'`]?"
)
_PLAIN_HEADING = re.compile(r"(?im)(?:^|\b(?:my|our|are the) (?:\w+ )?)password(?:s|s are| list):?\Z")
_SAYS_MORE = re.compile(r"[=_{}<>]|\w\(|: *\S")  # Code, or a line that gives a value of its own.
_STRONG = re.compile(r"[A-Z].*[a-z]|[a-z].*[A-Z]|[!@#$%^&*?]")
_ACCOUNT = re.compile(r"@[\w-]{1,60}(?:\.[a-z]{2,10}){1,3}(?::| ?[|/] ?)([^\s/:]{6,64})(?=\n|\Z)")
_AFTER_USER = re.compile(r" / (?<=[a-z\d] / )([A-Z][A-Za-z]{2,30}(?:[!@#$%*]\d{1,8}|\d{1,8}[!@#$%*]))(?!\S)")


def find(scan: Scan) -> Iterator[Span]:
    text = scan.text
    if "@" in text:
        yield from (each.span(1) for each in _ACCOUNT.finditer(text) if is_mixed(each[1]))
    if "/" in text and " / " in text:  # One character is found many times sooner.
        yield from (each.span(1) for each in _AFTER_USER.finditer(text))
    if not scan.cues:
        return
    table = listed = beside = -1  # How far each has been read, so that it is read once.
    for cue, start, end in sorted(scan.cues.get(_CUES, ()), key=lambda each: each[1]):
        if start > table and cue in _COLUMNS:
            spans, table = _column(text, start, _line_end(text, end))
            yield from spans
        if start > listed and cue in _HEADINGS:
            spans, listed = _listed(text, start, end, _line_end(text, end))
            yield from spans
        if start > beside and (cue in _HEADINGS or cue in _SINGULAR):
            beside = _line_end(text, end)
            yield from _beside(text, text.rfind("\n", 0, start) + 1, beside)
    if _INSERTS in scan.cues:
        for statement in _INSERT.finditer(text):
            if (column := _password_column([each.strip(' \n`"') for each in statement[1].split(",")])) is not None:
                for row in _ROW.finditer(text, *statement.span(2)):
                    cells = _cells(text, ",", *row.span(1))[column : column + 1]
                    yield from (
                        each for each in cells if text[each[1]] == "'" and could_be_password(text[slice(*each)])
                    )


def _line_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    return len(text) if end < 0 else end


def _cells(text: str, separator: str, start: int, end: int) -> list[Span]:
    found = _CELL[separator].finditer(text[start:end])
    cells = [(start + each.start(each.lastindex or 0), each[each.lastindex or 0].rstrip(" *")) for each in found]
    return [(at, at + len(cell)) for at, cell in cells]


def _password_column(names: list[str]) -> int | None:
    lasts = (re.split("[ _]", name.lower())[-1] if len(name) < 25 else "" for name in names)
    return next((index for index, last in enumerate(lasts) if last in _COLUMNS), None)


def _column(text: str, at: int, end: int) -> tuple[list[Span], int]:
    """The password column of the table that this line heads, if it heads one, and where the table ends."""
    start = text.rfind("\n", 0, at) + 1
    separator = next((each for each in _CELL if each[-1] * len(each.lstrip("\\")) in text[start:end].strip()), None)
    if not separator or end - start > _LONGEST_LINE:
        return [], end
    names = [text[slice(*each)] for each in _cells(text, separator, start, end)]
    if (column := _password_column(names)) is None or re.search(r"[(){}=:]", text[start:end]):
        return [], end
    # Beside the names of accounts, even a plain word is a password. Elsewhere, the table may compare ways to log in.
    accounts = any(map((_USER.match if names[column].lower() in ("pass", "pin") else _OWNER.search), names))
    spans: list[Span] = []
    while end < len(text):
        start, end = end + 1, _line_end(text, end + 1)
        cells = _cells(text, separator, start, end)
        if len(cells) != len(names) or not end - start:
            return spans, start - 1
        value = text[slice(*cells[column])]
        if could_be_password(value) and (
            (is_mixed(value) and " " not in value) or (accounts and (" " not in value or is_odd(value)))
        ):
            spans.append(cells[column])
    return spans, end


def _listed(text: str, start: int, end: int, line_end: int) -> tuple[list[Span], int]:
    """The entries that follow a heading, on its own line or below it, and where they end."""
    spans: list[Span] = []
    while (found := _IN_A_ROW.match(text, end)) and is_mixed(found[1]) and not is_placeholder(found[1]):
        spans.append(found.span(1))
        end = found.end()
    entries = list(_entries_below(text, line_end)) if line_end - end < 60 else []
    at = entries[-1].end() if entries else line_end
    entries = [each for each in entries if could_be_password(each["value"]) and each["value"][-1] != ":"]
    entries = [each for each in entries if is_odd(each["value"]) or not HOST.match(each["value"])]
    plainly = _PLAIN_HEADING.search(text, max(0, start - 30), line_end) if entries else None
    counts = re.match(" (?:per|by) ", text[end : end + 5])  # As in "logins per day".
    if plainly or (2 * sum(is_odd(each["value"]) for each in entries) > len(entries) and not counts):
        spans += [each.span("value") for each in entries]
    return spans, at


def _beside(text: str, start: int, end: int) -> Iterator[Span]:
    """A sentence about passwords is a weaker sign than a heading. It takes two that look the part, above or below."""
    line = text[start:end]
    if _SAYS_MORE.search(line):
        return
    plainly = _PLAIN_HEADING.search(line)
    above = islice(_entries_above(text, start), _MOST_BESIDE)
    for entries in (above, islice(_entries_below(text, end), _MOST_BESIDE)):
        run = list(takewhile(lambda each: is_mixed(each["value"]) and could_be_password(each["value"]), entries))
        if len(run) > 1 and (plainly or any(_STRONG.search(each["value"]) for each in run)):
            yield from (each.span("value") for each in run)


def _entries_below(text: str, at: int) -> Iterator[re.Match[str]]:
    while entry := _ENTRY.match(text, at):
        yield entry
        at = entry.end()


def _entries_above(text: str, at: int) -> Iterator[re.Match[str]]:
    while at > 1:
        at = max(0, text.rfind("\n", 0, at - 1 - (text[at - 2] == "\n")))
        if not (entry := _ENTRY.match(text, at)):
            return
        yield entry
        at += 1
