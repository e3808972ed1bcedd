"""Puts back the "I" or "my" that people leave out."""

import re

from skills.distil.builtin import grammar
from skills.distil.builtin.words import CLASS_OF, IRREGULAR_PAST, ROLES, words
from skills.text.english import FINITE, among

_AS_A = re.compile(r"(?:as|being) (?=an? |the |someone )|being (?=\w+$)", re.IGNORECASE)
_ADVERBS = among("just recently finally currently still already only never always now")
_CONTRACTED = {"were": "we're", "id": "I'd", "ill": "I'll"}
_STATES = among("""allergic married divorced retired based engaged interested obsessed vegetarian vegan pescatarian
    pregnant single widowed terrified scared lactose colourblind colorblind dyslexic diabetic not originally from
    teetotal fluent""")
_OWNED = among("""mortgage thesis dissertation mobile number address car van truck bike house flat apartment job name
    birthday budget stack setup rent""")


def with_subject(text: str) -> str:
    found = words(text)
    if len(found) < 2:
        return text
    if role := _AS_A.match(text):
        return "I'm " + text[role.end() :] if grammar.SUBJECTS.isdisjoint(found) else text
    opener, _, rest = text.partition(" ")
    if opener in _CONTRACTED:
        return f"{_CONTRACTED[opener]} {rest}"
    lower = text[0].lower() + text[1:] if opener[1:].islower() or len(opener) == 1 else text
    if (
        "here" in found[1:5]
        and not ROLES.isdisjoint(found[:4])
        and not grammar.has_verb(found[:4])
        and "im" not in found
    ):
        return f"I'm {'an' if found[0][0] in 'aeiou' else 'a'} " + lower.replace(" here", "", 1)
    subject = _missing(found)
    return f"{subject} {lower}" if subject else text


def _missing(found: list[str]) -> str | None:
    first, second = (*found[found[0] in _ADVERBS :], "")[:2]
    ownable = first in _OWNED or CLASS_OF.get(first) in ("KIN", "PET", "DEVICE")
    if (ownable and second in FINITE) or (first in ("work", "home") and CLASS_OF.get(second) == "DEVICE"):
        return "my" if first == found[0] else None
    if second in ("is", "are", "was", "has", "gives", "makes", "me", "us") or not grammar.SUBJECTS.isdisjoint(
        found[:3]
    ):
        return None
    if first in ("been", "gone", "given", "taken", "done") or (
        first == "got" and second in ("a", "an", "two", "three")
    ):
        return "I've"
    if first in ("born", "raised", "diagnosed"):
        return "I was"
    if (first in _STATES and (first, second) != ("from", "now")) or second in ("handed", "employed"):
        return "I'm"
    if first.endswith("ing") and grammar.is_participle(first):
        # In "running is my hobby" it is a noun.
        return "I'm" if FINITE.isdisjoint(found[:7]) and second not in ("list", "tips", "ideas") else None
    if found[0] in ("usually", "mostly") and second in ("just", "the", "a", "about"):
        return None
    return "I" if first in grammar.BARE_VERBS or first in IRREGULAR_PAST or grammar.is_participle(first) else None
