"""Reads the training examples in data/. Models wrote and labelled all of them; nobody in them exists.

One turn to a line, with \\n for a line break. A line that starts with "+ " goes on with the conversation above it.
What to keep is marked ⟦kind|words⟧ or ⟦kind,flag|words⟧, what is doubtful ⟦maybe|words⟧. The rest is to be dropped.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from skills.distil.builtin.head import FLAGS
from store.records import Kind

DATA = Path(__file__).parent / "data"
MARK = re.compile(r"⟦([a-z, ]+)\|([^⟦⟧]+)⟧")


@dataclass
class Mark:
    start: int
    end: int
    kind: str
    flags: tuple = ()


@dataclass
class Example:
    text: str
    marks: list


def parse(line):
    text, marks, rest = "", [], line.replace("\\n", "\n")
    while found := MARK.search(rest):
        kind, *flags = found[1].replace(" ", "").split(",")
        if kind not in {*Kind, "maybe"} or not set(flags) <= set(FLAGS):
            raise ValueError(f"Unknown label {found[1]!r} in: {line}")
        text += rest[: found.start()]
        marks.append(Mark(len(text), len(text) + len(found[2]), kind, tuple(flags)))
        text, rest = text + found[2], rest[found.end() :]
    if re.search("[⟦⟧]", text + rest):
        raise ValueError(f"A mark is not closed in: {line}")
    return Example(text + rest, marks)


def conversations(path):
    found = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("+ "):
            found[-1].append(parse(line[2:]))
        elif line.strip() and not line.startswith("#"):
            found.append([parse(line)])
    return found


def label(clause, marks):
    """The mark that begins in a clause; "unsure" if it is doubtful or holds only the rest of one; or None."""
    unsure = None
    for mark in marks:
        shared = min(clause.end, mark.end) - max(clause.start, mark.start)
        if shared <= 2:
            continue
        begins = clause.start <= mark.start and shared > 12
        if mark.kind != "maybe" and (begins or shared >= 0.5 * (mark.end - mark.start)):
            return mark
        unsure = "unsure"
    return unsure


def joins(previous, clause, marks):
    """1 if the clause goes on with what is marked in the one before it, 0 if it does not, -1 if nothing is marked."""
    for mark in marks if previous else ():
        if mark.kind != "maybe" and mark.start < previous.end and mark.end >= previous.end - 2:
            return int(mark.end > clause.start + 2)
    return -1
