"""Labelled conversations: the invented ones in examples/, and the real ones from the shared folder."""

import gzip
import hashlib
import json
import os
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from skills.distil.builtin.windows import Turn

HERE = Path(__file__).parent
EXAMPLES = Path(os.environ.get("EXAMPLES", HERE / "examples"))
LABELLED = Path(os.environ.get("SHARED_MATERIAL", HERE.parents[4] / "shared")) / "data" / "labelled"
MARK = re.compile(r"⟦([^|⟦⟧]+)\|([^|⟦⟧]+)(?:\|([^|⟦⟧]+))?⟧")
# By the first word of the file's name.
SHARES = {"real": 1.0, "everyday": 1.0, "sideways": 1.0, "invented": 0.7, "mixed": 0.2}
LANGUAGES = ("de", "es", "fr", "ru", "zh", "ja")


@dataclass
class Mark:
    turn: int
    start: int
    end: int
    labels: list[str]  # "maybe", or the kind and then, where they are known, the topic, whom it is about and flags.
    wording: str | None = None

    @property
    def doubtful(self) -> bool:
        return self.labels[0] == "maybe"

    def overlaps(self, turn: int, start: int, end: int) -> bool:
        return self.turn == turn and self.start < end and start < self.end


@dataclass
class Chat:
    turns: list[Turn] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    language: str = "en"
    source: str = "invented"
    lures: list[Mark] = field(default_factory=list)  # Unmarked words that a finder took notice of.

    @property
    def share(self) -> float:
        """How often it is drawn for a pass. Those that are least like real chats count least."""
        return SHARES.get(self.source, 0.4) if self.language == "en" else 1.0


def parse(lines: list[str], language: str = "en", source: str = "invented") -> list[Chat]:
    chats: list[Chat] = []
    reply = ""
    for line in lines:
        if not line.strip() or line.startswith("#"):
            continue
        if line.startswith("> "):
            reply = line[2:].replace("\\n", "\n")
            continue
        if not line.startswith("+ "):
            chats.append(Chat(language=language, source=source))
            reply = ""
        text, rest = "", line.removeprefix("+ ").replace("\\n", "\n")
        while found := MARK.search(rest):
            text += rest[: found.start()]
            mark = Mark(
                len(chats[-1].turns), len(text), len(text) + len(found[2]), re.split("[ ,]+", found[1]), found[3]
            )
            chats[-1].marks.append(mark)
            text, rest = text + found[2], rest[found.end() :]
        if re.search("[⟦⟧]", text + rest):
            raise ValueError(f"A mark is not closed in: {line}")
        chats[-1].turns.append(Turn(text + rest, reply))
        reply = ""
    return chats


def invented() -> list[Chat]:
    return [
        chat
        for path in sorted(EXAMPLES.glob("*.txt"))
        for prefix in [path.name.partition("-")[0]]
        for chat in parse(path.read_text("utf-8").splitlines(), prefix if prefix in LANGUAGES else "en", prefix)
    ]


def answered(chats: list[Chat], chance: random.Random) -> Iterator[Chat]:
    """Most examples hold no replies, and real chats do. Some are given one that has no bearing on what follows."""
    replies = [turn.reply for chat in chats for turn in chat.turns if turn.reply and chat.language == "en"]
    for chat in chats:
        if replies and chat.language == "en" and not any(turn.reply for turn in chat.turns) and chance.random() < 0.25:
            later = [Turn(turn.text, chance.choice(replies)) for turn in chat.turns[1:]]
            chat = replace(chat, turns=chat.turns[:1] + later)
        yield chat


def is_held_out(key: str) -> bool:
    """A fifth of the real conversations are only ever scored: never trained on, and their errors never read."""
    return int(hashlib.sha256(key.encode()).hexdigest(), 16) % 5 == 0


def real_rows(*, held_out: bool) -> list[dict[str, Any]]:
    with gzip.open(LABELLED / "train.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [row for row in map(json.loads, lines) if is_held_out(row["id"]) == held_out]


def chat_of(row: dict[str, Any]) -> Chat:
    chat = Chat([Turn(text) for text in row["turns"]], [], row.get("lang", "en"), "real")
    for label in ("keep", "maybe"):
        for mark in row[label]:
            start = row["turns"][mark["turn"]].find(mark["span"])
            labels = [mark["kind"] if label == "keep" else label]
            chat.marks.append(Mark(mark["turn"], start, start + len(mark["span"]), labels))
    return chat


def real() -> list[Chat]:
    """The part that is trained on. `real-labels.tsv` adds what the writer learns, by conversation and fact."""
    rows = real_rows(held_out=False)
    chats = {row["id"]: chat_of(row) for row in rows}
    for line in (HERE / "real-labels.tsv").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            key, number, labels, edits = line.split("\t")
            chat = chats[key]
            mark = chat.marks[int(number)]
            mark.labels += labels.split()
            mark.wording = _wording(edits, chat)
    return list(chats.values())


def _wording(edits: str, chat: Chat) -> str:
    """The real text stays out of this repository, so `<start,end>` stands for those characters of the conversation."""
    said = "\n".join(turn.text for turn in chat.turns)
    cases = {"": str, "c": str.capitalize, "u": str.upper, "l": str.lower}
    return re.sub(r"<(\d+),(\d+)([cul]?)>", lambda found: cases[found[3]](said[int(found[1]) : int(found[2])]), edits)
