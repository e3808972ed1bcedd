"""The invented facts that the pair network learns from, and the pairs that are drawn from them.

A line of a file in examples/ is one fact. Any part but the first may be left out, and `;` separates several:

    a wording = another + a fuller one > a later change ~ a look-alike that leaves it true

Only in groups-*.txt do the wordings say exactly the same. Elsewhere one may be the fuller.
The lines of one file stand together, except in those that LOOSE names.
"""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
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
GROUPED = ("facts", "retold*", "groups-*", "people/*", "topics/*")
# These hold several homes and several jobs.
LOOSE = ("facts", "groups-hard", "groups-successors", "retold", "retold-in-passing")
ROUNDS = {
    "facets-of-tools": 4,
    "facets-of-work": 4,
    "groups-hard": 3,
    "groups-successors": 6,
    "retold": 2,
    "retold-in-passing": 3,
}  # In one pass.
USING = ("I use {}", "I'm on {}", "My {sort} is {}", "{} is my {sort}", "I've had {} for years", "We use {}")
SWITCHING = (
    *("I've switched to {}", "I've gone over to {}", "I'm on {} now", "I use {} these days", "We moved to {}"),
    *("My {sort} is {} now", "I changed to {} last month", "I've ended up with {} instead", "It's {} for me now"),
)
ANEW = ("From now on {}", "From now on, {}", "{} from now on", "{} from here on", "In future {}", "Going forward, {}")
# Topics in which a second value is no change.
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


@cache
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


def _within(text: str) -> str:
    return text if text.startswith("I") else text[0].lower() + text[1:]


def _joined(one: str, other: str) -> str:
    return f"{one} and {_within(other)}"


def _turned(label: Label, earlier: str, later: str, chance: random.Random, share: float = 0.5) -> Example:
    """In the other order, so often."""
    if chance.random() >= share:
        return label, earlier, later
    return EARLIER_FULLER if label == LATER_FULLER else label, later, earlier


def _in_passing(text: str, chance: random.Random) -> str:
    """Now and then with the talk around it, as a memory has it when the fact could not be cut out."""
    luck = chance.random()
    if luck < 0.04 or 0.1 < luck < 0.16:
        text += chance.choice(lines(EXAMPLES / "asides.txt"))
    if 0.03 < luck < 0.08:
        text = f"{chance.choice(lines(EXAMPLES / 'openings.txt'))} {_within(text)}"
    return f"I said: “{text}”" if luck < 0.065 else text


def _of_group(group: Group, chance: random.Random) -> Iterator[Example]:
    same, fuller, changed, apart, exact = group
    pick = chance.choice

    def base() -> str:
        return pick(fuller) if fuller and chance.random() < 0.15 else same[0] if chance.random() < 0.3 else pick(same)

    def run_on(text: str) -> str:
        return _in_passing(text, chance)

    for _ in range((len(same) > 1) + (len(same) > 2)):
        one, other = chance.sample(same, 2)
        yield SAME if exact else REPEAT, run_on(one), run_on(other)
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


def _neighbours(person: Sequence[Group], share: float, likeness: Likeness, chance: random.Random) -> Iterator[Example]:
    """Each fact beside a near one of the same file: in a real store, most neighbours are of this kind."""
    for group in person:
        rest = [each for each in chance.sample(person, min(len(person), 40)) if each is not group]
        others = [chance.choice(each.changed if each.changed and chance.random() < 0.2 else each.same) for each in rest]
        # A word of change draws the network to any neighbour, so changes are shown most.
        for text in [*group.changed[:2], *chance.sample(group.same + group.fuller, chance.random() < share)]:
            others.sort(key=lambda other: -likeness(other, text))
            yield _turned(APART, chance.choice(others[:6]), _in_passing(text, chance), chance, 0.35)


def _of_fields(chance: random.Random) -> Iterator[Example]:
    fields = defaultdict(list)
    for line in lines(EXAMPLES / "fields.txt"):
        if line.startswith("["):
            field = line.strip("[]")
        else:
            fields[field] += line.split(" ; ")
    for field in sorted(fields.keys() - {"none"}):
        for text in fields[field]:
            yield CHANGED, text, chance.choice([other for other in fields[field] if other != text])
            yield _turned(APART, text, chance.choice(fields["none"]), chance)


def _of_sorts(chance: random.Random) -> Iterator[Example]:
    """A switch replaces a thing of its own sort, and no other."""
    sorts = {sort: names.split(", ") for sort, names in (line.split(": ") for line in lines(EXAMPLES / "sorts.txt"))}

    def said(forms: Sequence[str], sort: str, name: str) -> str:
        name = f"{'an' if name[0] in 'AEIOUi' else 'a'} {name}" if sort.startswith("a ") else name
        text = chance.choice(forms).format(name, sort=sort.removeprefix("a "))
        return text[0].upper() + text[1:]

    for sort, names in sorts.items():
        for name in names:
            rival, other = chance.choice([each for each in names if each != name]), chance.choice(list(sorts))
            yield CHANGED, said(USING, sort, rival), said(SWITCHING, sort, name)
            if other != sort:
                yield APART, said(USING, other, chance.choice(sorts[other])), said(SWITCHING, sort, name)


def _of_rules(chance: random.Random) -> Iterator[Example]:
    """A "from now on" opens a new rule, or an old one said again, as often as a change."""
    rules = list(groups(EXAMPLES / "topics" / "answers.txt"))

    def anew(text: str) -> str:
        return text if "now" in text else chance.choice(ANEW).format(_within(text))

    def standing(rule: Group) -> str:
        return f"Always {_within(rule.same[0])}" if chance.random() < 0.25 else chance.choice(rule.same)

    for rule in rules:
        for text in rule.same + rule.changed:
            yield APART, standing(chance.choice([each for each in rules if each is not rule])), anew(text)
        yield from ((CHANGED, standing(rule), anew(text)) for text in rule.changed)
        yield REPEAT, rule.same[0], anew(chance.choice(rule.same[1:] or rule.same))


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


def strangers(likeness: Likeness, chance: random.Random) -> Iterator[Example]:
    """Many more pairs that stand apart than can be learnt, from which to pick those that the network gets wrong."""
    for path in sorted([*EXAMPLES.glob("topics/*.txt"), *EXAMPLES.glob("people/facets-*.txt")]):
        person = list(groups(path))
        for group in person:
            others = [text for each in person if each is not group for text in each.same]
            for text in group.same + group.changed * 3:
                for many in (1, 8, 24):
                    yield APART, max(chance.sample(others, many), key=lambda other: likeness(other, text)), text
    yield from (each for _ in range(3) for each in _of_sorts(chance))


def draw(chats: Sequence[Sequence[Fact]], likeness: Likeness, chance: random.Random) -> Iterator[Example]:
    """One pass's pairs. Some are typed carelessly."""
    found = [*_of_fields(chance), *_of_sorts(chance), *_of_topics(chats, likeness, chance)]
    found += [each for _ in range(3) for each in _of_rules(chance)]
    found += [each for chat in chats for each in _of_chat(chat, chance)]
    for path in sorted(each for name in GROUPED for each in EXAMPLES.glob(f"{name}.txt")):
        person, topical = list(groups(path)), path.parent.name == "topics"
        for _ in range(2 if topical else ROUNDS.get(path.stem, 1)):
            found += [each for group in person for each in _of_group(group, chance)]
            if path.stem not in LOOSE:
                found += _neighbours(person, 1 if topical else 0.4, likeness, chance)
    for label, *texts in found:
        careless = 0.7 if chance.random() < 0.2 else 0
        yield label, *(re.sub("['’,]", "", text.lower()) if chance.random() < careless else text for text in texts)
