"""Reads from a memory's text whom it is about, its topics and their values, and what it says has changed."""

import re
import tomllib
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import accumulate, takewhile
from pathlib import Path
from typing import Any, NamedTuple

from skills.memory.compare.phrases import Found, Phrases, Sentence, split
from skills.memory.compare.probes import Probes, Sense
from skills.memory.compare.vocabulary import (
    FIELD_OF_TOPIC,
    FIELD_OF_WORD,
    LIGHT,
    PEOPLE,
    PETS,
    SETTINGS,
    TIMES,
    WEEKDAYS,
    stems,
)
from skills.text.vectors import Vectors
from skills.text.wording import NOTHING, Wording, ends_clause, listed, read, stem

_SPEAKER = listed("i we me us user")
_VERBS = stems(
    "add write show explain include avoid skip stop cite list format treat assume scale teach play run build"
)
_IRREGULAR = listed("is has was 's does left gave got went took quit sold bought became began lost had cannot")
_ADJECTIVES = listed("left retired closed lost finished stop drop switch raised reduced extended adopted qualified")
_THINGS = re.compile(r"(?i)\b(everything|else|notes|files|data|code|repos?|photos|docs|it|all) (lives?|moved)\b")
# Turns of phrase whose denial, tense or number would be misread, each with its plain meaning.
_IDIOMS = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in (
        (r"\b(?:can['’]?t|cannot) ((?:\w+ ){1,3})without\b", r"\1with"),
        (r"\b(?:not|never) (?:stopping|quitting|giving up|changing)(?: now)?(?=[,.!]|$)", ""),
        (r"\b(for (?:\w+ ){0,4}(?:(?:day|week|month|year|decade)s?|while|time)) now\b", r"\1"),
        (r"\bonce (?=a |per |every )", "1 time "),
        (
            r"\b(have|has|got|own|to|only|just|with|for|of|do|take|work) one (?!of\b|on\b|that\b|day\b(?! a))(?=\w)",
            r"\1 1 ",
        ),
        (r"\bsince I was (?:\d+|a \w+|little|young|small)\b", "for years"),
        (r"(?<!\w)['’]([5-9]\d)\b", r"19\1"),
        (r"(?<!\w)['’]([0-4]\d)\b", r"20\1"),
    )
]
_OPEN_TOPICS = ("home", "learning")  # Their phrases catch any word, as in "I moved to Obsidian".


@dataclass(frozen=True, slots=True)
class Topic:
    sole: bool
    many: bool
    anyone: bool


class _Tag(NamedTuple):
    role: str
    topic: str = ""
    values: frozenset[str] = NOTHING


@dataclass(frozen=True, slots=True)
class Claim:
    wording: Wording
    gist: frozenset[str]  # The stems that tell this fact from others.
    subject: frozenset[str]  # A relation, a name or both. Empty for the speaker.
    people: frozenset[str]  # Every relation that is mentioned.
    settings: frozenset[str]
    topics: dict[str, frozenset[str]]  # Each with its values, which may be none.
    fields: frozenset[str]
    events: frozenset[str]  # Topics said to have changed.
    ended: frozenset[str]
    refused: tuple[frozenset[str], ...]
    changed: bool  # It replaces something.
    new: bool  # It tells of something recent.
    now: bool  # It sets the present against the past, as "for years now" does not.
    current: bool  # Not a wish, and not about long ago.
    reads_changed: float = 0  # By a probe of its words, as log odds.
    rarity: tuple[tuple[str, float], ...] = ()  # Of each stem of the gist, in the order said.
    sense: Sense | None = None


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text("utf-8"))


@cache
def inventory() -> tuple[dict[str, Topic], Phrases[_Tag]]:
    topics: dict[str, Topic] = {}
    phrases: Phrases[_Tag] = Phrases()
    for name, entry in _load("topics.toml").items():
        topics[name] = Topic(*(entry.get(flag, False) for flag in ("sole", "many", "anyone")))
        spelled: dict[str, set[str]] = {}
        for names in (group.split("=") for group in split(entry.get("values", ""))):
            for each in names:
                spelled.setdefault(each, set()).add(stem(names[0]))
        for each, values in spelled.items():
            phrases.add(each, _Tag("value", name, frozenset(values)))
        for state in split(entry.get("states", "")):
            value, _, phrase = state.rpartition("=")
            phrases.add(phrase, _Tag("state", name, frozenset(value.split())))
        for role in ("about", "events"):
            for phrase in split(entry.get(role, "")):
                phrases.add(phrase, _Tag(role, name))
    for role, cues in _load("cues.toml").items():
        for phrase in split(cues):
            phrases.add(phrase, _Tag(role))
    return topics, phrases


@lru_cache(maxsize=256)
def parse(text: str) -> Claim:
    for idiom, plain in _IDIOMS:
        text = idiom.sub(plain, text)
    wording = read(text)
    sentence = Sentence(wording)
    found = [each for each in inventory()[1].find(sentence) if not _describes(sentence, each.start, each.tag)]
    subject = _subject(sentence, found)
    found, current = _present(sentence, found)
    roles = {each.tag.role for each in found}
    ended = {root for each in found if each.tag.role == "endings" for root in each.value}
    for each in found:
        if each.tag.role == "deaths":
            ended.update(_clause_before(sentence, each.start))
    refused = tuple({frozenset(each.value) for each in found if each.tag.role == "refusals"})
    topics = _topics(found, sentence, ended.union(*refused))
    if not subject and "am" not in sentence.words and "turned" not in sentence.words and "user" not in sentence.words:
        topics.pop("age", None)  # "Rent is 725."
    if _THINGS.search(text):
        topics.pop("home", None)
    events = frozenset(each.tag.topic for each in found if each.tag.role == "events")
    fields = {FIELD_OF_TOPIC.get(name, "") for name in topics} | {FIELD_OF_WORD.get(root, "") for root in wording.stems}
    now = "now" in wording.words
    return Claim(
        wording=wording,
        gist=(wording.stems - LIGHT) or wording.stems,
        subject=subject,
        people=frozenset(PEOPLE[root] for root in wording.stems if root in PEOPLE) or NOTHING,
        settings=frozenset(SETTINGS[root] for root in wording.stems if root in SETTINGS) or NOTHING,
        topics=topics,
        fields=frozenset(fields - {""}) or NOTHING,
        events=events or NOTHING,
        ended=frozenset(ended) or NOTHING,
        refused=refused,
        changed=bool("changes" in roles or ended or events),
        new="news" in roles or now or not {"finally", "just", "recently"}.isdisjoint(wording.words),
        now=now,
        current=current,
    )


def read_claim(text: str, vector: Vectors | None, probes: Probes) -> Claim:
    """`vector` is from the embedder that the probes were trained on."""
    claim = parse(text)
    sense = None if vector is None else probes.sense(vector)
    order = dict.fromkeys(root for root in map(stem, claim.wording.words) if root in claim.gist)
    return replace(
        claim,
        fields=claim.fields | {sense.field} if sense and sense.field else claim.fields,
        reads_changed=probes.change(claim.wording),
        rarity=tuple((root, probes.rarity(root)) for root in order),
        sense=sense,
    )


def may_be_one_subject(a: Claim, b: Claim) -> bool:
    """ "Lena", "my daughter" and "she" may be one person. Two names or two relations are two people."""
    if a.subject == b.subject or not (a.subject and b.subject):
        named, other = (a, b) if a.subject else (b, a)
        return a.subject == b.subject or named.subject <= other.gist
    for relation in (True, False):
        here, there = ({part for part in each.subject if part.startswith("my ") == relation} - {"?"} for each in (a, b))
        if here and there and here != there:
            return bool(relation and a.subject & b.subject)
    return True


def _present(sentence: Sentence, found: list[Found[_Tag]]) -> tuple[list[Found[_Tag]], bool]:
    """Without what later clauses only wish for or look back on; and whether the first clause is about the present."""
    unreal = [each for each in found if each.tag.role in ("wishes", "pasts")]
    if not unreal:
        return found, True
    clause = list(accumulate(map(ends_clause, sentence.words)))
    if any(
        not clause[each.start] and (each.tag.role == "wishes" or "now" not in sentence.wording.words) for each in unreal
    ):
        return found, False
    skipped = {clause[each.start] for each in unreal}
    return [
        each for each in found if clause[each.start] not in skipped or each.tag.role in ("endings", "refusals")
    ], True


def _topics(found: list[Found[_Tag]], sentence: Sentence, gone: set[str]) -> dict[str, frozenset[str]]:
    """A value that the sentence ends or denies is left out: "from Vim to Zed" gives the editor as Zed."""
    topics: dict[str, frozenset[str]] = {}
    known = {sentence.stems[each.start] for each in found if each.tag.role == "value"}
    for each in found:
        tag = each.tag
        if not tag.topic:
            continue
        values = tag.values or frozenset(each.value) - LIGHT
        if tag.role == "state" and not tag.values:
            if tag.topic in _OPEN_TOPICS and values & (known | WEEKDAYS):
                continue
            if each.value and (not values or (values & gone and not values - gone)):
                continue
        elif sentence.stems[each.start] in gone and tag.role != "events" and not tag.values & {"none", "prose"}:
            values = NOTHING
        topics[tag.topic] = topics.get(tag.topic, NOTHING) | values
    return topics


def _describes(sentence: Sentence, at: int, tag: _Tag) -> bool:
    """Whether a word of change is only an adjective here, as in "my left knee" and "a retired greyhound"."""
    words = sentence.words
    if words[at : at + 2] == ["left", "handed"]:
        return tag.role != "value"
    return at > 0 and words[at] in _ADJECTIVES and words[at - 1] in ("my", "a", "the", "our", "his", "her", "bus")


def _clause_before(sentence: Sentence, at: int) -> list[str]:
    roots: list[str] = []
    while (at := at - 1) >= 0 and (not ends_clause(sentence.words[at]) or sentence.words[at] == "and" or not roots):
        if sentence.stems[at] in sentence.wording.stems and sentence.stems[at] not in LIGHT:
            roots.append(sentence.stems[at])
    return roots


def _subject(sentence: Sentence, found: list[Found[_Tag]]) -> frozenset[str]:
    words, roots, wording = sentence.words, sentence.stems, sentence.wording
    if words[:3] == ["the", "user", "'s"] or words[:2] == ["user", "'s"]:
        skip = words.index("'s")
        words, roots = ["my", *words[skip + 1 :]], ["my", *roots[skip + 1 :]]
    if words[0] in ("his", "her") or ({"he", "she"} & {*words} and _SPEAKER.isdisjoint(words) and "my" not in words):
        return frozenset("?")
    for at, root in enumerate(roots[:5]):
        if words[at] in _SPEAKER:
            return NOTHING
        if (root in PEOPLE or root in PETS) and (at == 0 or words[0] in ("my", "our", "the") or words[at - 1] == "my"):
            if "i" in words[at + 1 : at + 4] and "and" in words[at + 1 : at + 3]:
                return NOTHING
            if words[at + 2 : at + 4] in (["me", "a"], ["me", "an"]):  # "The kids got me a phone."
                return NOTHING
            names = [each for each in roots[at + 1 : at + 3] if each in wording.names and each not in TIMES]
            named = names[:1] if names and (roots[at + 1] == names[0] or words[at + 1] == ",") else []
            return frozenset(
                ["my " + PEOPLE.get(root, root) + (" in law" if "law" in roots[at : at + 3] else ""), *named]
            )
    if words[0] in ("my", "our") and len(words) > 4 and roots[2] in wording.names and words[3] in ("is", "has"):
        return frozenset(["my " + roots[1], roots[2]])  # "Our beagle Waffles is eleven."
    if len(words) > 2 and roots[0] in wording.stems and roots[0] not in LIGHT and not words[0].endswith(("ed", "ing")):
        verb = words[1] in _IRREGULAR or (len(words[1]) > 3 and words[1].endswith(("s", "ed")))
        topical = any(each.start == 0 for each in found)
        if (
            verb
            and not topical
            and roots[0] not in _VERBS
            and roots[0] not in SETTINGS
            and {"my", "our", "i", "me", "we"}.isdisjoint(takewhile(lambda word: word != ",", words))
        ):
            return frozenset(roots[:1])
    return NOTHING
