"""Lifts a fact out of the request that it was said in. "Write a post about my bakery" holds a fact, and is not one."""

import re

from skills.distil.builtin import grammar
from skills.distil.builtin.grammar import Opening
from skills.distil.builtin.words import CLASS_OF, HEALTH, words
from skills.text.english import FINITE, among

# After any other word, "I" opens a question ("can I") or describes a thing ("the draft I sent").
_OWN_START = re.compile(
    r"""\b(?:(?:that|about|when|because|since|as|mention|say|add
    |if)\ (?=(?:i|we)\b(?!\ (?:need|can|could|should|will|would|want)))
    | (?=(?:i['’]?m|i['’]?ve|we['’]?ve|my|our)\b))""",
    re.VERBOSE | re.IGNORECASE,
)
_OWN_THING = re.compile(r"\b(?:promote|for|about|of|with) (?:my|our) ", re.IGNORECASE)
_WHEN_I_AM = re.compile(r"when (?=i(?:['’]?m|['’]?ve| am| have| live| only| can['’]?t)\b)", re.IGNORECASE)
_HELP_ME = re.compile(r"\bhelp (?:me|us) (?:to )?(?=(?:make|build|create|start|launch|develop|design) an? )", re.I)
_PURPOSE = re.compile(r"(?:it['’]?s|it is|this is) for (?=(?:my|our) )", re.IGNORECASE)
_NOUN = r"(?!(?:called|named|in|at|on|for|of|to|with|about|from|as|and|is)\b)[a-z]+"
_NAMED = re.compile(rf'({_NOUN}(?: {_NOUN}){{0,3}}),? (?="?[A-Z][a-z])')
_ADDRESSING = among("you youre for if about when to who")
_WORTH_OWNING = among(
    "app product website site platform project book course game line practice love passion research experience"
)
_UNCOUNTED = (HEALTH - among("allergy disorder disability injury inhaler epipen therapist")) | among(
    "children research experience"
)
_DESCRIBING = among("called named that which who about on for in with")
_PLURAL_VERBS = grammar.BARE_VERBS | among("go run use like need want share stay sell make keep")
_VAGUE = among("next first last new current own")


def without_request(text: str) -> tuple[str, bool] | None:
    """The statement, and whether words were added to make it one. None if there is none."""
    found = words(text)
    opening = grammar.opening(found)
    if found[:2] == ["call", "me"]:
        return text, False
    if purpose := _PURPOSE.match(text):
        return _owned(text[purpose.end() :], alone=False)
    if opening is Opening.MINE:
        return _owned(text, alone=True)
    asks = opening is Opening.REQUEST and found[0] != "when"
    if not asks and not (opening in (Opening.OTHER, Opening.REQUEST) and _is_tail(text, found)):
        return text, False
    if when := _WHEN_I_AM.match(text):
        return text[when.end() :], False  # The end of "is this safe when I have asthma".
    rests = [text[own.end() :] for own in _OWN_START.finditer(text, 1)]
    for rest in rests:
        if lifted := _owned(rest, alone=False) if words(rest)[0] in ("my", "our") else (rest, False):
            return lifted
    if rests:
        return None
    if wish := _HELP_ME.search(text):
        return "I want to " + text[wish.end() :], True
    # "Use Vim for everything" and "I need a wheelchair" only look like requests.
    if found[0] in grammar.SUBJECTS:
        return text, False
    return (
        ("I " + text[0].lower() + text[1:], True)
        if found[0] in ("use", "keep", "take", "do") and "i" not in found
        else None
    )


def _is_tail(text: str, found: list[str]) -> bool:
    """The rest of a request, as in "…, and promote my shop"."""
    if not found or found[0] in _ADDRESSING:
        # "When I brew I always make a starter" and "for each trip we pack a list" are whole statements.
        subjects = sum(word in ("i", "we") for word in found)
        return bool(found) and subjects < {"for": 1, "to": 1, "when": 2 - ("always" in found)}.get(found[0], 99)
    verb = grammar.has_verb(found) or any(word.endswith("s") for word in found[:4])
    return not verb and grammar.SUBJECTS.isdisjoint(found) and bool(_OWN_THING.search(text))


def _owned(text: str, *, alone: bool) -> tuple[str, bool] | None:
    """Makes "I have a sister Ana" of "my sister Ana". `alone` is false if the words were lifted out of a request."""
    owner, _, thing = text.partition(" ")
    found = words(thing)
    if len(found) < 2:
        return None
    noun = next((n for n, word in enumerate(found[:5]) if _worth_owning(word)), None)
    if noun and not FINITE.isdisjoint(found[1:noun]):
        return text, False  # In "my dadi lives with my parents" the noun that we know is not the subject.
    after = found[1:] if noun is None else found[noun + 1 :]
    plain = after[: next((n for n, word in enumerate(after) if word in _DESCRIBING), len(after))]
    plural = noun is not None and (found[noun].endswith("s") or found[noun] == "children")
    if (
        grammar.has_verb(plain)
        or (plural and not _PLURAL_VERBS.isdisjoint(plain[:2]))
        or (alone and not grammar.SUBJECTS.isdisjoint(found[:4]))
    ):
        return text, False
    if alone and (len(found) > (2 if noun is None else 6) or any(word.endswith("s") for word in plain[:2])):
        return text, False
    named = _NAMED.match(thing)
    if noun is None and named:
        noun = named[1].count(" ")
    # "My niche website" says too little to know it by, and "my 14 year old son" says enough.
    told = not thing.islower() or not {"called", "about", "that", "for", "on", "which", "selling", "as"}.isdisjoint(
        after[:2]
    )
    if noun is None or re.search(r"\w['’]s ", thing):
        return None
    if not told and after[:1] not in ([], ["in"], ["at"], ["called"], ["named"], ["who"]) and found[noun].endswith("s"):
        return None  # "My cousins essay" has lost an apostrophe.
    if not told and (found[noun] in _WORTH_OWNING or not _VAGUE.isdisjoint(found[:noun])):
        return None
    if named and named[1].count(" ") == noun and CLASS_OF.get(found[noun]) != "DEVICE":
        thing = f"{named[1]} called {thing[named.end() :]}"
    uncounted = (found[noun].endswith("s") and found[noun][-2:] not in ("ss", "is")) or found[noun] in _UNCOUNTED
    article = "" if uncounted else "an " if found[0][0] in "aeio8" else "a "
    return f"{'We' if owner.lower() == 'our' else 'I'} have {article}{thing}", True


def _worth_owning(word: str) -> bool:
    classes = ("KIN", "PET", "VENTURE", "DEVICE", "HEALTH")
    return word in _WORTH_OWNING or CLASS_OF.get(word) in classes or CLASS_OF.get(word.removesuffix("s")) in classes
