"""The examples in examples/, and what the distiller's own examples add to them."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

from skills.distil.builtin.outputs import SUBJECTS, TOPICS
from skills.distil.builtin.training import corpus
from skills.recall.bearing import ANY
from store.search.words import terms

FOLDER = Path(__file__).with_name("examples")
ERRANDS = FOLDER / "errands.txt"
LOOK_UPS = ("{}", "{}", "my {}", "what did I say about {}", "anything on {}", "remind me about {}", "what about the {}")
_ASKS = re.compile(r"(wh|how|is|are|am|do|does|can|could|should|would|will|have|any)")


@dataclass(frozen=True)
class Matter:
    topic: str
    subject: str
    facts: tuple[str, ...]  # A general matter has none.
    messages: tuple[str, ...]


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").splitlines() if line and not line.startswith("#")]


def _typed(message: str) -> str:
    """As people type it, with or without a capital and a question mark. The same words are always typed alike."""
    chance = random.Random(message)
    message += "?" if _ASKS.match(message) and chance.random() < 0.75 else ""
    return message[0].upper() + message[1:] if chance.random() < 0.6 else message


def _stopped(fact: str) -> str:
    return fact if fact[-1] in ".!?" else f"{fact}."


def matters() -> list[Matter]:
    found = []
    for path in sorted(set(FOLDER.glob("*.txt")) - {ERRANDS}):
        for line in _lines(path):
            if line.startswith("= "):
                topic, subject = line[2:].split()
                if topic not in (*TOPICS, ANY) or subject not in (*SUBJECTS, ANY):
                    raise ValueError(f"{path.name}: no such topic and subject: {line}")
            else:
                facts, messages = (part.split("; ") for part in line.split(" | "))
                stated = tuple(_stopped(each) for each in facts if each != ANY)
                found.append(Matter(topic, subject, stated, tuple(map(_typed, messages))))
    return found


def errands() -> list[str]:
    return [_typed(each) for line in _lines(ERRANDS) for each in line.split("; ")]


def look_up(fact: str, chance: random.Random) -> str:
    """A message that asks for a fact by one or two of its own words."""
    words = sorted(terms(fact), key=len)[-chance.choice((1, 1, 2)) :]
    return chance.choice(LOOK_UPS).format(" ".join(words))


def from_distiller(facts: int, openings: int) -> tuple[list[Matter], list[str]]:
    """Facts that have only a topic and a subject, and first turns that say nothing of their sender.

    As many real first turns as invented ones are added, from the shared folder. Only the gate and the weights see them.
    """
    chats, chance = [each for each in corpus.invented() if each.language == "en"], random.Random(0)
    labelled = [
        Matter(mark.labels[1], mark.labels[2].partition(":")[0], (_stopped(re.sub("[{}]", "", wording)),), ())
        for chat in chats
        for mark in chat.marks
        if len(mark.labels) > 2
        for wording in [chat.turns[mark.turn].text[mark.start : mark.end] if mark.wording == "=" else mark.wording]
        if wording
    ]
    plain = [chat.turns[0].text for chat in chats if not chat.marks and len(chat.turns[0].text) < 160]
    rows = [row for row in corpus.real_rows(held_out=False) if row.get("lang", "en") == "en"]
    real = [row["turns"][0] for row in rows if not row["keep"] + row["maybe"] and 0 < len(row["turns"][0]) < 160]
    return chance.sample(labelled, facts), chance.sample(plain, openings) + chance.sample(real, openings)
