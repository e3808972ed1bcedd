"""The invented facts that the pair network learns from, and the pairs that are drawn from them.

A line of a file in examples/ is one fact. Any part but the first may be left out, and `;` separates several:

    a wording = another + a fuller one > a later change ~ a look-alike that leaves it true

Only in groups-*.txt do the wordings say exactly the same. Elsewhere one may be the fuller.
"""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from skills.memory.compare.pairs import Verdict
from store.records import SELF

EXAMPLES = Path(__file__).with_name("examples")
Label = tuple[Verdict, ...]  # Any of these is right.
Example = tuple[Label, str, str]
Likeness = Callable[[str, str], float]

SAME, EARLIER_FULLER, LATER_FULLER, CHANGED, APART = ((each,) for each in Verdict)
REPEAT = SAME + EARLIER_FULLER + LATER_FULLER
# Fields of fields.txt in which a second value is a change, and topics in which it is not.
ONE_AT_A_TIME = ("home", "work", "vehicle", "phone", "manager", "bank", "carrier", "energy", "internet", "commute")
MANY_AT_A_TIME = (
    *("hobby", "taste", "skill", "possession", "project", "event", "travel", "routine"),
    *("health", "allergy", "food", "answers", "software", "people", "money"),
)


class Fact(NamedTuple):
    """As the distiller words and labels it."""

    text: str
    topic: str
    subject: str


class Group(NamedTuple):
    same: list[str]
    fuller: list[str]
    changed: list[str]
    apart: list[str]
    exact: bool


def lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").splitlines() if line.strip() and not line.startswith("#")]


def groups(path: Path) -> Iterator[Group]:
    for line in lines(path):
        parts: dict[str, list[str]] = {sign: [] for sign in "=+>~"}
        sign = "="
        for piece in re.split(r"(?<!\S)([=+>~;])(?!\S)", line):
            if piece in parts:
                sign = piece
            elif piece.strip(" ;"):
                parts[sign].append(piece.strip().rstrip("."))
        yield Group(*parts.values(), exact=path.name.startswith("groups"))


def _joined(one: str, other: str) -> str:
    return f"{one} and {other if other.startswith('I') else other[0].lower() + other[1:]}"


def _turned(label: Label, earlier: str, later: str, chance: random.Random, share: float = 0.5) -> Example:
    """In the other order, so often."""
    if chance.random() >= share:
        return label, earlier, later
    return EARLIER_FULLER if label == LATER_FULLER else label, later, earlier


def _of_group(group: Group, asides: Sequence[str], chance: random.Random) -> Iterator[Example]:
    same, fuller, changed, apart, exact = group
    pick = chance.choice

    def base() -> str:
        return pick(fuller) if fuller and chance.random() < 0.15 else same[0] if chance.random() < 0.3 else pick(same)

    def run_on(text: str) -> str:
        return text + pick(asides) if chance.random() < 0.06 else text

    for _ in range((len(same) > 1) + (len(same) > 2)):
        one, other = chance.sample(same, 2)
        yield SAME if exact else REPEAT, one, run_on(other)
    if fuller:
        yield _turned(LATER_FULLER, pick(same), pick(fuller), chance)
    for text in changed * (2 if len(changed) == 1 and chance.random() < 0.5 else 1):
        yield _turned(CHANGED, run_on(base()), run_on(text), chance, 0.06)
    for text in chance.sample(apart, min(len(apart), 2)):
        yield _turned(APART, run_on(base()), run_on(text), chance, 0.25)
    if changed and apart and chance.random() < 0.25:
        yield _turned(APART, pick(apart), pick(changed), chance)
    luck = chance.random() if apart else 1
    if luck < 0.12:
        yield _turned(LATER_FULLER, pick(same), _joined(*chance.sample([same[0], pick(apart)], 2)), chance)
    elif luck < 0.18 and len(apart) > 1:
        yield APART, *(_joined(same[0], text) for text in chance.sample(apart, 2))
    elif luck < 0.26 and changed:
        yield CHANGED, _joined(*chance.sample([pick(same), pick(apart)], 2)), pick(changed)
    elif luck < 0.42 and len(apart) > 1:
        yield APART, *chance.sample(apart, 2)


def _neighbours(person: Sequence[Group], likeness: Likeness, chance: random.Random) -> Iterator[Example]:
    """Each fact beside a near one of the same file: in a real store, most neighbours are of this kind."""
    for group in person:
        rest = [each for each in chance.sample(person, min(len(person), 24)) if each is not group]
        others = [chance.choice(each.changed if each.changed and chance.random() < 0.2 else each.same) for each in rest]
        # A word of change draws the network to any neighbour, so changes are shown most.
        for text in [*group.changed[:2], *chance.sample(group.same + group.fuller, chance.random() < 0.4)]:
            others.sort(key=lambda other: -likeness(other, text))
            yield _turned(APART, chance.choice(others[:6]), text, chance, 0.35)


def _of_fields(chance: random.Random) -> Iterator[Example]:
    fields = defaultdict(list)
    for line in lines(EXAMPLES / "fields.txt"):
        if line.startswith("["):
            field = line.strip("[]")
        else:
            fields[field] += line.split(" ; ")
    for field in ONE_AT_A_TIME:
        for text in fields[field]:
            yield CHANGED, text, chance.choice([other for other in fields[field] if other != text])
            yield _turned(APART, text, chance.choice(fields["none"]), chance)


def _of_chat(facts: Sequence[Fact], chance: random.Random) -> Iterator[Example]:
    """The facts of one conversation stand together. One that is cut short says less, and another number changes it."""
    for at, (text, topic, _) in enumerate(facts):
        near = [
            each.text for each in facts[:at] if each.text != text and (each.topic == topic or chance.random() < 0.15)
        ]
        if near and chance.random() < 0.7:
            yield APART, chance.choice(near), text
        heads = [text[: cut.start()] for cut in re.finditer(r",? (?:and|with|because|since|but|in|at|for) ", text)]
        if heads and heads[-1].count(" ") >= 3 and chance.random() < 0.08:
            yield _turned(LATER_FULLER, heads[-1], text, chance)
        if (numbers := list(re.finditer(r"\b\d+\b", text))) and chance.random() < 0.1:
            found = chance.choice(numbers)
            other = int(found[0]) + chance.randint(1, 3 + min(int(found[0]), 60) // 2)
            yield CHANGED, text, f"{text[: found.start()]}{other}{text[found.end() :]}"


def _of_topics(chats: Sequence[Sequence[Fact]], likeness: Likeness, chance: random.Random) -> Iterator[Example]:
    for topic in MANY_AT_A_TIME:
        texts = sorted({fact.text for chat in chats for fact in chat if (fact.topic, fact.subject) == (topic, SELF)})
        for text in chance.sample(texts, len(texts) // 4):
            others = (other for other in chance.sample(texts, 4) if other != text)
            yield APART, max(others, key=lambda other: likeness(other, text)), text


def draw(chats: Sequence[Sequence[Fact]], likeness: Likeness, chance: random.Random) -> Iterator[Example]:
    """One pass's pairs. Some are typed carelessly."""
    asides = lines(EXAMPLES / "asides.txt")
    found = [*_of_fields(chance), *_of_topics(chats, likeness, chance)]
    found += [each for chat in chats for each in _of_chat(chat, chance)]
    for path in sorted([*EXAMPLES.glob("groups-*.txt"), EXAMPLES / "facts.txt", *EXAMPLES.glob("people/*.txt")]):
        person = list(groups(path))
        for _ in range(5 if path.name.startswith("facets") else 3 if path.stem == "groups-hard" else 1):
            found += [each for group in person for each in _of_group(group, asides, chance)]
            if path.stem not in ("facts", "groups-hard"):  # These hold several homes and several jobs.
                found += _neighbours(person, likeness, chance)
    for label, *texts in found:
        careless = 0.7 if chance.random() < 0.2 else 0
        yield label, *(re.sub("['’,]", "", text.lower()) if chance.random() < careless else text for text in texts)
