"""Turns the clauses of a fact into a memory that reads alone, in the person's own voice."""

import re
from dataclasses import dataclass

from skills.distil.builtin import grammar
from skills.distil.builtin.lifting import without_request
from skills.distil.builtin.referents import resolve
from skills.distil.builtin.words import CLASS_OF, FINITE, IRREGULAR_PAST, MONTHS, ROLES, WEEKDAYS, among, words
from skills.text import squeeze

_ASIDE = r"""by\ the\ way|btw|fyi|for\ (?:context|reference|background|info|the\ record|what\ it['’]?s\ worth)|as\ (?:context|background)
    |to\ be\ (?:honest|fair|clear)|tbh|tbf|lol|haha|anyway|though|tho|as\ well|too|thank\ (?:god|goodness)|unfortunately"""
_LEAD_IN = re.compile(
    rf"""(?:[\s\-–—*•·>#(\\]+ | \d{{1,2}}\\?[.)]\s
    | (?:{_ASIDE}|and|but|so|also|because|cos|coz|cause|bc|plus|oh|ah|ok|okay|well|actually|basically|honestly|yeah|yep|yes|nah
        |(?:hi|hello|hey)(?:\ (?:there|chat\ ?gpt|gpt|claude|bot|chat))?|although|whereas|however|additionally|besides|um|ugh|sorry|thanks
        |no(?=,)|right(?=,)|now(?=,)|again(?=,)|then(?=,)|ps|p\.s\.
        |(?:since|as|while|now\ that|given(?:\ that)?|considering(?:\ that)?|seeing\ as)(?=\ (?:i|im|ive|we|weve|my|our|he|she)\b)
        |(?:please\ |just\ )?(?:remember|note|(?:bear|keep)\ in\ mind|so\ you\ know|as\ you\ know)(?:\ that|:|,|(?=\ (?:i|im|ive|we|my|our)\b))
        |(?:as\ i\ (?:said|mentioned)|like\ i\ said|(?:i\ )?(?:should|forgot\ to)\ (?:say|mention|add)|turns\ out)(?:\ that)?
        |(?:speaking|talking)\ of\ [^,]{{1,40}},|(?:update|context|background|correction|news|about\ me|note):
      )(?![\w'’-])[\s,:;!.]*)+""",
    re.VERBOSE | re.IGNORECASE,
)
_TAIL = re.compile(
    rf"(?:(?:[\s,]+(?:{_ASIDE}|and|but|so|or|if|because|please|pls))|[\s,;:.!?…\-–—\\])+$", re.VERBOSE | re.IGNORECASE
)
_MIDDLE = re.compile(r",? (?:by the way|btw),?(?= )|(?<=\bI) also\b|(?<=\bI['’]m) also\b|(?<=\bI['’]ve) also\b", re.I)
_AS_A = re.compile(r"(?:as|being) (?=an? |the |someone )", re.IGNORECASE)
_APOSTROPHES = {
    word.replace("'", "").lower(): word
    for word in among("""I I'm I've don't doesn't didn't can't won't isn't aren't wasn't haven't hasn't couldn't wouldn't
        shouldn't we've he's she's they're they've there's that's what's you're you've""")
} | {
    word: word.title()
    for word in (*WEEKDAYS, *(day + "s" for day in WEEKDAYS), *MONTHS)
    if word not in ("may", "march")
}
_BARE_WORD = re.compile(r"(?<![\w./@#'’-])[A-Za-z]+(?![\w/@-]|\.\w)")
_NAMED = re.compile(r"(?:(?<=is called )|(?<=is named )|(?<=name is ))[a-z]+(?: [a-z]+)?$")
_STATES = among("""allergic married divorced retired based born diagnosed engaged interested obsessed vegetarian vegan
    pescatarian pregnant single widowed terrified scared self lactose gluten left colourblind colorblind dyslexic diabetic
    not originally from teetotal fluent""")
_OWNED = among(
    "mortgage thesis dissertation mobile number address car van bike house flat apartment job name wife husband partner birthday budget stack setup rent"
)


@dataclass(frozen=True, slots=True)
class Wording:
    text: str
    inferred: bool  # Whether it holds a guess, such as who "she" is.


def standalone(said: str, before: str, *, is_rule: bool) -> Wording | None:
    """`before` is what the person said up to this point. None if the words cannot be made to stand alone."""
    text = _trim(said)
    inferred = False
    if not is_rule:
        found = without_request(text)
        if found is None:
            return None
        text, inferred = found
        resolved = resolve(text, before)
        if resolved is None:
            return None
        inferred |= resolved != text
        text = _with_subject(resolved)
    text = _tidy(text)
    enough = text.count(" ") >= (1 if is_rule or text.startswith("I'm") else 2)
    return Wording(text, inferred) if enough else None


def _trim(said: str) -> str:
    text = squeeze(said.replace("**", "").replace("\\_", "_"))
    if lead_in := _LEAD_IN.match(text):
        text = text[lead_in.end() :]
    return _TAIL.sub("", _MIDDLE.sub("", text))


def _with_subject(text: str) -> str:
    """Puts back the "I" or "my" that people leave out."""
    found = words(text)
    if len(found) < 2:
        return text
    if role := _AS_A.match(text):
        return text if not grammar.SUBJECTS.isdisjoint(found) else "I'm " + text[role.end() :]
    lower = text[0].lower() + text[1:] if text[1:2].islower() or text[1:2] == " " else text
    adverb = found[0] in (
        "just",
        "recently",
        "finally",
        "currently",
        "still",
        "already",
        "only",
        "never",
        "always",
        "now",
    )
    first, second = found[adverb], "".join(found[adverb + 1 : adverb + 2])
    if first == "were" and not adverb:
        return "we're" + text[text.find(" ") :]
    if first == "id" or first == "ill":
        return ("I'd" if first == "id" else "I'll") + text[text.find(" ") :]
    if (first in _OWNED or CLASS_OF.get(first) in ("KIN", "PET", "DEVICE") or first in ("work", "home")) and (
        not adverb and (second in FINITE or (first in ("work", "home") and CLASS_OF.get(second) == "DEVICE"))
    ):
        return "my " + lower
    if second in ("is", "are", "was", "has", "gives", "makes") or not grammar.SUBJECTS.isdisjoint(found[:3]):
        return text
    if first in ("been", "gone", "given", "taken", "done") or (
        first == "got" and second in ("a", "an", "two", "three")
    ):
        return "I've " + lower
    if first in _STATES and not (first == "left" and second != "handed") and not (first == "from" and second == "now"):
        return ("I was " if first in ("born", "diagnosed") else "I'm ") + lower
    if second in ("me", "us") or (second == "of" and first.endswith("ing") and first != "thinking"):
        return text
    if first.endswith("ing") and grammar.is_participle(first):
        return text if not FINITE.isdisjoint(found[:7]) else "I'm " + lower
    if first in grammar.BARE_VERBS or first in IRREGULAR_PAST or grammar.is_participle(first):
        return "I " + lower
    if "here" in found[1:5] and not ROLES.isdisjoint(found[:4]):
        return f"I'm {'an' if first[0] in 'aeiou' else 'a'} " + re.sub(r" here\b", "", lower, count=1)
    return text


def _tidy(text: str) -> str:
    text = _BARE_WORD.sub(
        lambda word: _APOSTROPHES.get(word[0].lower(), word[0]) if word[0][1:].islower() else word[0], text
    )
    text = re.sub(r"(?<![\w./-])i(?=[ '’])", "I", text)
    if text.count("(") > text.count(")"):
        text += ")"
    elif text.count(")") > text.count("(") and text.endswith(")"):
        text = text[:-1]
    if text.count('"') % 2:
        text = text.strip('"') if '"' in (text[0], text[-1]) else text + '"'
    text = _NAMED.sub(lambda name: name[0].title(), text)
    first = text.partition(" ")[0]
    # "iPhone" and "example.org" keep their spelling.
    return text[0].upper() + text[1:] if first.replace("'", "").rstrip(",").isalpha() and first.islower() else text
