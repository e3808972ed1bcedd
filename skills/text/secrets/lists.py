"""Passwords that only a heading marks as such: lists, tables, CSV and INSERT statements."""

import re
from collections.abc import Iterator

from skills.text.secrets.scan import Cues, Scan
from skills.text.secrets.values import ABROAD, could_be_password, is_mixed, is_odd, is_placeholder
from skills.text.spans import Span

_COLUMNS = {"password", "passwd", "pass", "pwd", "pw", "pin", *ABROAD}
_HEADINGS = {"passwords", "logins", "credentials", "passwörter", "contraseñas", "senhas", "mots de passe"}
_HEADINGS |= {"wachtwoorden", "pins", "backup codes", "recovery codes"}
_CUES = Cues(_COLUMNS | _HEADINGS)
_LONGEST_LINE = 2000

_CELL = {
    each: re.compile(rf"""(?:^|{each})[ *]*+(?:"([^"\n]*)"|'([^'\n]*)'|`([^`\n]*)`|((?:(?!{each}).)*))""")
    for each in (r"\|", "\t", ",", ";", "  ")
}
_OWNER = re.compile(r"(?i)user|log[io]n|name|mail|site|url|account|service|host|benutzer|usuario|utilisateur|konto")
_INSERTS = Cues(["insert"])
_INSERT = re.compile(r"(?i)\(([^()]{1,500})\)\s{0,20}VALUES((?:\s*+,?\s*+\((?:'[^'\n]*+'|[^()']|\(\))*+\))++)")
_ROW = re.compile(r"\(((?:'[^'\n]*+'|[^()']|\(\))*+)\)")
_ENTRY = re.compile(
    r"\n{1,2}[ \t]{0,8}(?:(?:[-*•]|\d{1,3}[.)]) )?"
    r"(?P<label>[^\n]{1,80}(?:[:=] ?| [-–—/>]+ |\t)|(?:[\w.@]{1,40} ){1,3}(?=\D))?"
    r"[`\"]?(?P<value>\d{4,5} \d{4,5}|[^\s`\"]{4,64})[`\"]?(?: \([^()\n]{1,30}\))?[ \t]{0,8}(?=\n|\Z)"
)
_IN_A_ROW = re.compile(
    r"(?:,? and|,? or|[,:]| are:?| were:?| =) \[?[\"'`]?([^\s,:\"'`]{5,64}[^\s,:.?\"'`])(?!\w|:\w)[\"'`]?"
)
_PLAIN_HEADING = re.compile(r"(?im)(?:^|\b(?:my|our) (?:\w+ )?)passwords:?\Z")
_ACCOUNT = re.compile(r"@[\w-]{1,60}(?:\.[a-z]{2,10}){1,3}(?::| ?[|/] ?)([^\s/:]{6,64})(?=\n|\Z)")
_AFTER_USER = re.compile(r" / (?<=[a-z\d] / )([A-Z][A-Za-z]{2,30}(?:[!@#$%*]\d{1,8}|\d{1,8}[!@#$%*]))(?!\S)")


def find(scan: Scan) -> Iterator[Span]:
    text = scan.text
    if "@" in text:
        yield from (each.span(1) for each in _ACCOUNT.finditer(text) if is_mixed(each[1]))
    if " / " in text:
        yield from (each.span(1) for each in _AFTER_USER.finditer(text))
    if not scan.cues:
        return
    read = {True: -1, False: -1}  # How far lists and tables have been read, so that each is read once.
    for cue, start, end in sorted(scan.cues.get(_CUES, ()), key=lambda each: each[1]):
        is_list = cue in _HEADINGS
        if start > read[is_list]:
            line_end = text.find("\n", end)
            line_end = len(text) if line_end < 0 else line_end
            spans, read[is_list] = _listed(text, start, end, line_end) if is_list else _column(text, start, line_end)
            yield from spans
    if _INSERTS in scan.cues:
        for statement in _INSERT.finditer(text):
            if (column := _password_column([each.strip(' \n`"') for each in statement[1].split(",")])) is not None:
                for row in _ROW.finditer(text, *statement.span(2)):
                    cells = _cells(text, ",", *row.span(1))[column : column + 1]
                    yield from (
                        each for each in cells if text[each[1]] == "'" and could_be_password(text[slice(*each)])
                    )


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
    accounts = names[column].lower() not in ("pass", "pin") and any(map(_OWNER.search, names))
    spans: list[Span] = []
    while end < len(text):
        start, end = end + 1, text.find("\n", end + 1)
        end = len(text) if end < 0 else end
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
    entries, at = [], line_end
    while line_end - end < 60 and (entry := _ENTRY.match(text, at)):
        entries.append(entry)
        at = entry.end()
    entries = [each for each in entries if could_be_password(each["value"]) and each["value"][-1] != ":"]
    plainly = _PLAIN_HEADING.search(text, max(0, start - 30), line_end) if entries else None
    if plainly or 2 * sum(is_odd(each["value"]) for each in entries) > len(entries):
        spans += [each.span("value") for each in entries]
    return spans, at
