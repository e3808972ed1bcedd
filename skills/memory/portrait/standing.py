"""Which fact leads its line, and which a later one has overtaken although no conflict was noticed."""

import re

from skills.memory.portrait import verbs
from skills.memory.showing import last_said
from skills.text.wording import read
from store.records import SELF, Memory

_WE = r"^(?:(?:I|we)(?:'ve|'m|'re| am| are| have)? |(?:is|has) )?(?:\w+ )?"
_STATE = r"^(?:I|we)(?:'m|'re| am| are|'ve been| have been) (?!on |going )"
# Where someone lives and what they are, as against remarks on it.
_DEFINING = {
    topic: re.compile(pattern, re.I)
    for topic, pattern in {
        "home": rf"{_WE}(?:lives?|living|based|stay|rents?|renting) (?:.* )?(?:in|on|outside|near) "
        r"|\b(?:moved|relocated|emigrated|shifted) (?:\w+ )?(?:in)?to "
        r"|\bbought (?:\w+ ){1,3}(?:house|flat|apartment|condo|home|place) in ",
        "job": r"\b(?:I'm|I am|^is) (?:now )?(?:an?|the) |^(?:I )?(?:now )?works? (?:as|at|for) "
        r"|\b(?:joined|joining|started|promoted|hired)\b.* as |\bstarted (?:a new job )?at |\bpromoted to ",
        "health": rf"{_STATE}|^I(?:'ve got| have(?! to)| suffer| was diagnosed)\b",
        "diet": rf"{_STATE}|^(?:I|we) (?:don't|do not|haven't|never|can't|only) eat|^(?:I|we) (?:keep|follow)\b",
        "study": rf"{_STATE}|^I(?:'ve)? (?:study|started|enrolled)\b",
    }.items()
}
_ONE_AT_A_TIME = ("home", "job")
_CHANGED = re.compile(
    r"(?i)\b(?:now|moved|relocated|emigrated|shifted|these days|any ?more|no longer|no more|left|quit|new job"
    r"|promoted|joined)\b"
)
_BESIDES = re.compile(r"(?i)\b(?:also|too|as well|second|side|part[ -]time|weekends?|evenings?|volunteer|summers?)\b")
_ENDED = re.compile(
    r"(?i)(?<!not )(?<!n't )(?<!never )(?<!my )(?<!his )(?<!her )(?<!the )"
    r"\b(?:instead of|no more|no longer|replaced|sold|binned|ditched|dropped|left|quit|cancell?ed|traded|swapped"
    r"|stop(?:ped)?|(?:gave|given) up(?: on)?|packed in|done with|(?:switched|changed|migrated|shifted) from) "
    r"(?P<what>.+?)(?=$|[,;.]| (?:and|but|so|for|with|to|in|on|at|after|because|since|now|completely|when)\b)"
)
_RESTATED = re.compile(r"(?i)\b(?:my|our) (?:new (?P<new>\w+(?: \w+)?) is |(?P<now>\w+(?: \w+)?) is (?:[^,]* )?now\b)")


def defines(text: str, topic: str) -> bool:
    return topic in _DEFINING and bool(_DEFINING[topic].search(text))


def is_change(memory: Memory) -> bool:
    """Whether a defining fact is told as the successor of another, as "we live in York now" is."""
    return memory.topic in _ONE_AT_A_TIME and bool(_CHANGED.search(memory.text)) and is_sole(memory)


def is_sole(memory: Memory) -> bool:
    return not _BESIDES.search(memory.text)


def things(text: str) -> frozenset[str]:
    """The stems of its words, without common verbs."""
    return read(" ".join(each for each in text.split() if not verbs.is_common(each.lower()))).stems


def ended_by(memory: Memory) -> list[frozenset[str]]:
    """What it says is no more, such as the Jazz in "I sold the Jazz"."""
    return [stems for each in _ENDED.finditer(memory.text) if (stems := things(each["what"]))]


def restated_by(memory: Memory) -> list[str]:
    """How the sentences open that it takes the place of: "my thesis is ", for "my thesis is now on mills"."""
    found = _RESTATED.search(memory.text) if memory.subject == SELF and memory.topic != "health" else None
    return [f"{whose} {(found['new'] or found['now']).lower()} is " for whose in ("my", "our")] if found else []


def is_later(new: Memory, old: Memory) -> bool:
    return (new.said_at or 0) > (last_said(old) or float("inf"))
