"""What ties a clause to the person who wrote it."""

from enum import StrEnum

from skills.distil.builtin import grammar
from skills.distil.builtin.grammar import Opening
from skills.distil.builtin.patterns import LASTING, TELLING, VENTURE
from skills.text.english import ASKING, among

_OWN = among("my our i im ive we weve")
_QUESTION_WORDS = ASKING - among("when do any anything")  # These also open rules.


class Anchor(StrEnum):
    PATTERN = "pattern"  # One of the usual ways of describing oneself.
    SUBJECT = "subject"  # It is about "I" or "my".
    RULE = "rule"  # An order with "always" or the like.
    MENTION = "mention"  # "My" or "I am" comes further in.
    PASSING = "passing"  # "I" or "my" is somewhere in a request or a long clause.
    VENTURE = "venture"  # The project is about…
    # In a brief message people leave out "I" and "my".
    BARE = "bare"  # Been vegetarian for years.
    TERSE = "terse"  # Car is a Honda.
    FRAGMENT = "fragment"  # Nurse, two kids.
    NONE = "none"


def anchor(text: str, found: list[str], patterns: list[str], *, first: bool, informal: bool, brief: bool) -> Anchor:
    if not found:
        return Anchor.NONE
    opening, word = grammar.opening(found), grammar.core(found)[0]
    own = opening in (Opening.SELF, Opening.MINE)
    asks = text.endswith("?") or (word in _QUESTION_WORDS and "time" not in found[:3])
    # "Always smiling" and "using it any time" describe; they don't order.
    verb = next((each for each in grammar.core(found) if each not in ("always", "never", "going")), word)
    describes = grammar.is_participle(verb)
    if not own and not asks and grammar.is_standing(found) and not describes:
        return Anchor.RULE
    if LASTING in patterns:
        return Anchor.PATTERN
    if own:
        return Anchor.SUBJECT
    if not TELLING.isdisjoint(patterns):
        return Anchor.MENTION
    if opening is not Opening.REQUEST and not asks and not _OWN.isdisjoint(found if brief and informal else found[:4]):
        return Anchor.MENTION
    drops_subject = (informal or (first and not word.endswith("ing"))) if brief else (informal and first)
    if opening is Opening.BARE and not asks and drops_subject:
        return Anchor.BARE
    if not brief or asks or opening is Opening.REQUEST:
        return _remote(found, patterns)
    return Anchor.TERSE if grammar.has_verb(found) else Anchor.FRAGMENT


def _remote(found: list[str], patterns: list[str]) -> Anchor:
    if VENTURE in patterns:
        return Anchor.VENTURE
    return Anchor.NONE if _OWN.isdisjoint(found) else Anchor.PASSING
