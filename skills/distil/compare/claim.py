"""Reads from a memory's text whom it is about, its topics and their values, and what it says has changed."""

import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from skills.distil.compare import vocabulary
from skills.distil.compare.phrases import Found, Phrases, Sentence, split
from skills.distil.compare.vocabulary import LIGHT, PEOPLE, PETS, SETTINGS, TIMES
from skills.distil.wording import NOTHING, Wording, ends_clause, listed, read, stem

_SPEAKER = listed("i we me us user")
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
    events: frozenset[str]  # Topics said to have changed.
    ended: frozenset[str]
    refused: tuple[frozenset[str], ...]
    changed: bool  # It replaces something.
    new: bool  # It tells of something recent.
    current: bool  # Not a wish, and not about long ago.


@cache
def inventory() -> tuple[dict[str, Topic], Phrases[_Tag]]:
    topics: dict[str, Topic] = {}
    phrases: Phrases[_Tag] = Phrases()
    for name, entry in tomllib.loads(Path(__file__).with_name("topics.toml").read_text("utf-8")).items():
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
    for role in ("changes", "news", "endings", "deaths", "refusals", "wishes", "pasts"):
        for phrase in split(getattr(vocabulary, role.upper())):
            phrases.add(phrase, _Tag(role))
    return topics, phrases


@lru_cache(maxsize=256)
def parse(text: str) -> Claim:
    wording = read(text)
    sentence = Sentence(wording)
    found = inventory()[1].find(sentence)
    roles = {each.tag.role for each in found}
    ended = {root for each in found if each.tag.role == "endings" for root in each.value}
    for each in found:
        if each.tag.role == "deaths":
            ended.update(_clause_before(sentence, each.start))
    refused = tuple({frozenset(each.value) for each in found if each.tag.role == "refusals"})
    topics = _topics(found, sentence, ended.union(*refused))
    events = frozenset(each.tag.topic for each in found if each.tag.role == "events")
    past = "pasts" in roles and "now" not in wording.words
    return Claim(
        wording=wording,
        gist=(wording.stems - LIGHT) or wording.stems,
        subject=_subject(sentence, found),
        people=frozenset(PEOPLE[root] for root in wording.stems if root in PEOPLE) or NOTHING,
        settings=frozenset(SETTINGS[root] for root in wording.stems if root in SETTINGS) or NOTHING,
        topics=topics,
        events=events or NOTHING,
        ended=frozenset(ended) or NOTHING,
        refused=refused,
        changed=bool("changes" in roles or ended or events),
        new="news" in roles or "now" in wording.words or ("just" in wording.words and bool(topics)),
        current=not past and "wishes" not in roles,
    )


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
            if tag.topic in _OPEN_TOPICS and values & known:
                continue
            if each.value and (not values or values & gone and not values - gone):
                continue
        elif sentence.stems[each.start] in gone and tag.role != "events" and not tag.values & {"none", "prose"}:
            values = NOTHING
        topics[tag.topic] = topics.get(tag.topic, NOTHING) | values
    return topics


def _clause_before(sentence: Sentence, at: int) -> list[str]:
    roots = []
    while (at := at - 1) >= 0 and (not ends_clause(sentence.words[at]) or sentence.words[at] == "and" or not roots):
        if sentence.stems[at] in sentence.wording.stems and sentence.stems[at] not in LIGHT:
            roots.append(sentence.stems[at])
    return roots


def _subject(sentence: Sentence, found: list[Found[_Tag]]) -> frozenset[str]:
    words, roots, wording = sentence.words, sentence.stems, sentence.wording
    if words[:3] == ["the", "user", "'s"] or words[:2] == ["user", "'s"]:
        skip = words.index("'s")
        words, roots = ["my", *words[skip + 1 :]], ["my", *roots[skip + 1 :]]
    for at, root in enumerate(roots[:5]):
        if words[at] in _SPEAKER:
            return NOTHING
        if (root in PEOPLE or root in PETS) and (at == 0 or words[0] in ("my", "our", "the") or words[at - 1] == "my"):
            if "i" in words[at + 1 : at + 4] and "and" in words[at + 1 : at + 3]:
                return NOTHING
            names = [each for each in roots[at + 1 : at + 3] if each in wording.names and each not in TIMES]
            named = names[:1] if names and (roots[at + 1] == names[0] or words[at + 1] == ",") else []
            return frozenset(
                ["my " + PEOPLE.get(root, root) + (" in law" if "law" in roots[at : at + 3] else ""), *named]
            )
    if len(words) > 2 and roots[0] in wording.stems and roots[0] not in LIGHT and not words[0].endswith(("ed", "ing")):
        verb = words[1] in ("is", "has", "was", "'s", "does") or (len(words[1]) > 3 and words[1].endswith(("es", "ed")))
        topical = any(each.start == 0 for each in found)
        if verb and not topical and not {"my", "our", "i", "me", "we"} & set(words):
            return frozenset(roots[:1])
    return NOTHING
