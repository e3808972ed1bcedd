"""Turns the clauses of a fact into a memory that reads alone, in the person's own voice."""

import re
from dataclasses import dataclass

from skills.distil.builtin.lifting import without_request
from skills.distil.builtin.referents import resolve
from skills.distil.builtin.subjects import with_subject
from skills.distil.builtin.words import words
from skills.text.english import MONTHS, WEEKDAYS, among
from skills.text.strings import squeeze

_ASIDE = (
    r"by the way|btw|fyi|(?:for|as) (?:context|background)|for (?:reference|info|the record|what it['’]?s worth)"
    r"|to be (?:honest|fair|clear)|tbh|tbf|lol|haha|anyway|though|tho|as well|too|thank (?:god|goodness)|unfortunately"
)
_OWN_NEXT = r"(?= (?:i|im|ive|we|weve|my|our|he|she)\b)"
_OPENERS = (
    _ASIDE,
    r"and|n(?= )|but|so|also|because|cos|coz|cause|bc|plus|although|whereas|however|additionally|besides",
    r"oh|ah|pls(?=,)|please(?=,)|omg|ngl|um|ugh|ok|okay|well|actually|basically|honestly|yeah|yep|yes|nah|sorry"
    r"|thanks|ps|p\.s\.",
    r"(?:hi|hello|hey)(?: (?:there|chat ?gpt|gpt|claude|bot|chat))?",
    rf"(?:no|right|now|again|then|first)(?=,)|now{_OWN_NEXT}",
    rf"(?:it is|it['’]?s|that is|that['’]?s|this is|it matters|i ask|i['’]?m asking) (?:because|that){_OWN_NEXT}",
    rf"(?:since|as|while|now that|given(?: that)?|considering(?: that)?|seeing as){_OWN_NEXT}",
    rf"(?:please |just )?(?:remember|note|(?:bear|keep) in mind|so you know|as you know)(?: that|:|,|{_OWN_NEXT})",
    r"(?:as i (?:said|mentioned)|like i said|(?:i )?(?:should|forgot to) (?:say|mention|add)|turns out"
    r"|what happened is)(?: that)?",
    r"(?:speaking|talking) of [^,]{1,40},|(?:update|context|background|correction|news|about me|note):",
)
_BULLET = r"[\s\-–—*•·>#(\\]+|\d{1,2}\\?[.)]\s"
_LEAD_IN = re.compile(rf"(?:{_BULLET}|(?:{'|'.join(_OPENERS)})(?![\w'’-])[\s,:;!.]*)+", re.IGNORECASE)
_TAIL = re.compile(rf"(?:[\s,](?:{_ASIDE}|and|but|so|or|if|because|please|pls)|[\s,;:.!?…\-–—\\])+$", re.IGNORECASE)
_MIDDLE = re.compile(r",? (?:by the way|btw),?(?= )|(?<=\bI) also\b|(?<=\bI['’]m) also\b|(?<=\bI['’]ve) also\b", re.I)
_SPELT = among("""I I'm I've don't doesn't didn't can't won't isn't aren't wasn't haven't hasn't couldn't wouldn't
    shouldn't we've he's she's they're they've there's that's what's you're you've""")
_DAYS_AND_MONTHS = {*WEEKDAYS, *(day + "s" for day in WEEKDAYS), *MONTHS} - {"may", "march"}
_SPELLING = {word.replace("'", "").lower(): word for word in _SPELT} | {word: word.title() for word in _DAYS_AND_MONTHS}
_BARE_WORD = re.compile(r"(?<![\w./@#'’-])[A-Za-z]+(?![\w/@-]|\.\w)")
_NAMED = re.compile(r"(?:(?<=is called )|(?<=is named )|(?<=name is ))[a-z]+(?: [a-z]+)?$")


@dataclass(frozen=True, slots=True)
class Wording:
    text: str
    inferred: bool  # Whether it holds a guess, such as who "she" is.


def standalone(said: str, before: str, *, is_rule: bool) -> Wording | None:
    """`before` is what the person said up to this point. None if the words cannot be made to stand alone."""
    text = _trim(said)
    if not words(text):
        return None
    inferred = False
    if is_rule and words(text)[0] in ("that", "this", "thats", "same"):
        return None
    if not is_rule:
        found = without_request(text)
        if found is None:
            return None
        text, inferred = found
        resolved = resolve(text, before)
        if resolved is None:
            return None
        inferred |= resolved != text
        text = with_subject(resolved)
    text = _tidy(text)
    enough = text.count(" ") >= (1 if is_rule or text.startswith("I'm") else 2)
    return Wording(text, inferred) if enough else None


def _trim(said: str) -> str:
    text = squeeze(said.replace("**", "").replace("\\_", "_"))
    if lead_in := _LEAD_IN.match(text):
        text = text[lead_in.end() :]
    return _TAIL.sub("", _MIDDLE.sub("", text))


def _tidy(text: str) -> str:
    text = _BARE_WORD.sub(
        lambda word: _SPELLING.get(word[0].lower(), word[0]) if word[0][1:].islower() else word[0], text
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
