"""Just enough English grammar to tell how a clause opens."""

import re
from enum import StrEnum

from skills.distil.builtin.words import CLASS_OF, IRREGULAR_PAST, ORDERS
from skills.text.english import ASKING, FINITE, ME, among

JOINERS = among("""and n but so also because cos coz cause bc since as plus oh ok okay well btw fyi hi hello hey
    actually yes
    no yeah though although anyway basically honestly now then while whereas""")
SUBJECTS = among("i im ive id ill we weve")
PRONOUNS = among("he she they it hes shes theyre theyve its his her their")
_NEEDING = re.compile(
    r"(?:i|we|im|id|ive|were)(?: (?:am|are|was|would|just|also|really|still|now|do))* "
    r"(?:(?:need|want|like|love)(?:ed)? (?:you|u|help|some|to (?:know|ask|see|understand))|need|looking for"
    r"|wondering)\b"
)
_STANDING = re.compile(
    r"\b(?:always|never|(?:dont|not) ever|ever$|from now|from here|going forward|in (?:the )?future|whenever"
    r"|(?:any|every|each) ?time|by default|default to|henceforth|when you|unless i|call me|as a rule|permission"
    r"|(?:when|if) (?:i|im) (?:\w+ ){0,2}(?:ask|say|write|paste|send|mention|give|share|wrong)"
    r"|^(?:also |and |please |pls |just )*(?:stop|quit|remember)|without (?:asking|checking|confirm\w*)"
    r"|(?:all|any|every) (?:our |my |future |your )*(?:chat|conversation|answer|repl|response)\w*"
    r"|(?:any|every|all|anything|everything|whatever)(?: \w+){0,4} you (?:\w+ )?(?:give|write|tell|send|suggest|show"
    r"|say|quote|make|recommend|draft)"
    r"|feel free|you (?:can|may|are allowed)|no need to|any ?more|no more|for good|permanently|in general)\b"
)
# Verbs with which people begin when they leave out "I".
BARE_VERBS = among("""live work own have love hate prefer cant dont wont never always usually drive teach study speak
    swear am been used havent didnt enjoy manage play eat drink wear commute volunteer""")
_FORBIDDEN = among(
    "tell give suggest recommend bother include add mention put make ask say ever be forget worry change"
)


class Opening(StrEnum):
    SELF = "self"  # I live in…
    MINE = "mine"  # My sister…
    BARE = "bare"  # Been vegetarian for years.
    PRONOUN = "pronoun"  # She works nights.
    REQUEST = "request"
    OTHER = "other"


def core(found: list[str]) -> list[str]:
    """The words after any "oh and"."""
    return found[next((n for n, word in enumerate(found) if word not in JOINERS), 0) :]


def opening(found: list[str]) -> Opening:
    found = core(found)
    if len(found) > 1 and found[0] in ("just", "recently", "finally", "currently", "still", "already", "only"):
        found = found[1:]
    if not found:
        return Opening.OTHER
    first, second = found[0], "".join(found[1:2])
    if first in SUBJECTS or (first == "were" and second not in ("you", "there", "they", "the")):
        return Opening.REQUEST if _NEEDING.match(" ".join(found[:7])) else Opening.SELF
    if first in ("my", "our", "mine", "me"):
        return Opening.MINE
    if first in PRONOUNS:
        return Opening.PRONOUN
    if found[:3] == ["play", "the", "role"]:
        return Opening.REQUEST
    if first == "work" and second != "out":
        return Opening.BARE
    if (
        first in ORDERS
        or first in ASKING
        or first == "be"
        or (first in ("may", "might", "must", "am", "have", "shd") and second in ("i", "we"))
        or first in ("compared", "considering", "including", "regarding", "assuming")
        or (first == "dont" and second in _FORBIDDEN)
    ):
        return Opening.REQUEST
    if first in BARE_VERBS or first in IRREGULAR_PAST or is_participle(first):
        return Opening.BARE
    return Opening.OTHER


def is_participle(word: str) -> bool:
    if word in among("morning evening wedding spring string thing nothing everything something anything during speed"):
        return False
    return len(word) > 4 and word.endswith(("ed", "ing"))


def has_verb(found: list[str]) -> bool:
    return any(word in FINITE or word in IRREGULAR_PAST or (is_participle(word) and word[-1] == "d") for word in found)


def is_standing(found: list[str]) -> bool:
    """Whether it has the words of a rule that outlasts the task."""
    return bool(_STANDING.search(" ".join(found)))


def is_personal(found: list[str]) -> bool:
    return any(word in ME or CLASS_OF.get(word) in ("KIN", "PET") for word in found)
