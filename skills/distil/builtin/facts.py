"""Runs the finder and then the writer over conversations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from skills.core.ports.networks import Encoder
from skills.distil.builtin.finding import Found, statements
from skills.distil.builtin.labels import Labels, labels_of
from skills.distil.builtin.windows import Turn, View, in_context, windows
from skills.text.vectors import Vectors

WORTH_A_LOOK = 0.35  # Under this the finder decides alone: the writer would seldom overrule it, and costs as much.
JOINED_BY = 6  # Characters, such as ", and ", between the halves of one fact.
LONGEST_JOINED = 200
BOTH_LIKELY = 0.4


@dataclass(frozen=True, slots=True)
class Fact:
    found: Found
    view: View
    output: Vectors
    labels: Labels


def notice(chats: Sequence[Sequence[Turn]], encoder: Encoder) -> list[list[Found]]:
    """For each conversation, every statement that the finder noticed, however unlikely."""
    views = [list(windows(turns, encoder.spell)) for turns in chats]
    outputs = iter(encoder.run("finder", [view for each in views for view in each]))
    return [statements(each, list(islice(outputs, len(each)))) for each in views]


def weigh(chats: Sequence[Sequence[Turn]], noticed: Sequence[Sequence[Found]], encoder: Encoder) -> list[list[Fact]]:
    """The likelier statements, with the halves of one fact joined."""
    facts = look_at(chats, [[each for each in own if each.score >= WORTH_A_LOOK] for own in noticed], encoder)
    wholes = [list(_joined(each, turns)) for each, turns in zip(facts, chats, strict=True)]
    again = look_at(chats, [[each for each in whole if isinstance(each, Found)] for whole in wholes], encoder)
    return [
        sorted([*more, *(each for each in whole if isinstance(each, Fact))], key=lambda fact: fact.found)
        for whole, more in zip(wholes, again, strict=True)
    ]


def look_at(chats: Sequence[Sequence[Turn]], found: Sequence[Sequence[Found]], encoder: Encoder) -> list[list[Fact]]:
    """What the writer makes of these stretches of each conversation."""
    shown = [
        [(each, in_context(turns, each.turn, each.start, each.end, encoder.spell)) for each in stretches]
        for turns, stretches in zip(chats, found, strict=True)
    ]
    outputs = iter(encoder.run("writer", [view for each in shown for _, view in each]))
    return [
        [Fact(each, view, output, labels_of(view, output)) for (each, view), output in zip(own, outputs, strict=False)]
        for own in shown
    ]


def _joined(facts: Sequence[Fact], turns: Sequence[Turn]) -> Iterator[Fact | Found]:
    """ "Sold the Honda" and "I drive a Leaf now" are one fact. A joined stretch has yet to be looked at."""
    rest = list(facts)
    while rest:
        fact = rest.pop(0)
        whole = fact.found
        while rest and _goes_on(whole, fact.labels, rest[0], turns[whole.turn].text):
            more = rest.pop(0).found
            whole = whole._replace(end=more.end, score=max(whole.score, more.score))
        yield fact if whole == fact.found else whole


def _goes_on(whole: Found, labels: Labels, other: Fact, text: str) -> bool:
    more = other.found
    return (
        more.turn == whole.turn
        and more.start - whole.end <= JOINED_BY
        and more.end - whole.start <= LONGEST_JOINED
        and min(whole.score, more.score) >= BOTH_LIKELY
        and not set(text[whole.end : more.start]) & set(".?!\n。")
        and (labels.topic, labels.subject) == (other.labels.topic, other.labels.subject)
    )
