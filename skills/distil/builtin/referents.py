"""Says who "she" is and what "it" is, from what the person said just before."""

import re

from skills.distil.builtin import grammar
from skills.distil.builtin.words import CLASS_OF, DEVICES, GROUPS, VENTURES, words
from skills.text.english import GRAMMAR, MEN, PEOPLE, PETS, WOMEN, among

_THINGS = (
    VENTURES | DEVICES | among("app project product website site game book course house flat car van bike band job")
)
_FITTING = {
    "he": MEN | PEOPLE | PETS,
    "she": WOMEN | PEOPLE | PETS,
    "they": GROUPS | {each + "s" for each in PETS | PEOPLE | WOMEN | MEN},
    "it": _THINGS,
}
_POINTERS = among("it its them they him his her these those there")
_OWNERS = {"his": "he", "her": "she", "their": "they"}
_PRONOUN = re.compile(r"(he|she|they|it|his|her|their)(['’]?(?:s|re|ve|ll|d))?\b", re.IGNORECASE)
_VAGUE = re.compile(r"(?:this|that|these|those|which|who)(?:['’]?s|\s+(?:is|was|are|has|will|one|means))\b", re.I)
_MENTION = re.compile(
    r"\b(my|our|(?:have|got|run|own|adopted|bought|started|starting|building|making|writing|launching|opening"
    r"|on) an?|the)"
    r"(?= ((?:[\w'’-]+,? ?){1,6}))",
    re.IGNORECASE,
)
_NOT_NAMES = GRAMMAR | grammar.JOINERS | among("keeps always never really says said wants loves gets went shes hes")


def resolve(text: str, before: str) -> str | None:
    """The text with a name in place of its opening pronoun, or None if there is no telling who or what is meant."""
    found = _PRONOUN.match(text)
    if not found:
        return None if _VAGUE.match(text) and not grammar.is_personal(words(text)) else text
    pronoun, verb, rest = found[1].lower(), (found[2] or "").lstrip("'’").lower(), text[found.end() :]
    if found[1] == "IT":
        return text
    referent = _latest(before, _FITTING[_OWNERS.get(pronoun, pronoun)])
    if referent is None:
        # "It's my job to…" points at nothing.
        return text if pronoun == "it" and re.match(r" (?:is )?(?:my|our|just me|been \w+ years)\b", rest) else None
    if pronoun in _OWNERS:
        return referent + ("'" if referent.endswith("s") else "'s") + rest
    perfect = re.match(r" (?:\w+ )?(?:got|been|had|started|moved|gone)\b", rest)
    spelt = {"s": " has" if perfect else " is", "re": " are", "ve": " have", "ll": " will", "d": " would", "": ""}
    return referent + spelt[verb] + rest


def leans_on_context(text: str) -> bool:
    """Whether "it" or "those" comes so early that it cannot point at anything in the text itself."""
    return not _POINTERS.isdisjoint(words(text)[:6])


def _latest(before: str, nouns: frozenset[str]) -> str | None:
    for mention in reversed(list(_MENTION.finditer(before))):
        following = mention[2].split()
        for place, word in enumerate(following[:4]):
            noun = re.sub(r"['’]s$", "", word.rstrip(",")).lower()
            if noun in GRAMMAR and noun not in ("year", "old"):
                break
            if noun not in nouns and not (noun[:-1] in nouns and nouns is not _THINGS):
                continue
            if mention[1].lower() == "the" and CLASS_OF.get(noun) != "PET" and noun not in ("kids", "baby", "twins"):
                break
            if following[place + 1 : place + 2] and following[place + 1].lower() in nouns:
                continue
            owner = "our" if mention[1].lower() == "our" else "my"
            head = word.rstrip(",")[: len(noun)] if noun in nouns else noun[:-1]
            name = _name(following[place + 1 :]) if head == word.rstrip(",") else []
            return " ".join([owner, *following[:place], head, *name])
    return None


def _name(following: list[str]) -> list[str]:
    """The name that follows "my daughter", if one does."""
    plain = [word.rstrip(",") for word in following]
    for lead in (["called"], ["named"], ["is", "called"], ["is", "named"]):
        if plain[: len(lead)] == lead:
            return plain[len(lead) : len(lead) + 1]
    if not plain or not plain[0].isalpha() or plain[0].lower() in _NOT_NAMES:
        return []
    # In lower case a name shows only by the verb after it.
    verb_next = plain[1:] and grammar.has_verb([plain[1]]) and not plain[0].endswith(("s", "ly", "ed"))
    return plain[:1] if plain[0].istitle() or verb_next else []
