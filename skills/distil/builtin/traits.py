"""What follows from a memory's words and kind: where it goes, how long it holds, and how much care it needs."""

import re
from collections.abc import Collection

from skills.distil.builtin import grammar
from skills.distil.builtin.grammar import Opening
from skills.distil.builtin.words import HEALTH, MONEY, words
from skills.memory.gate import DESTINATIONS
from skills.text.dates import deadline
from store.records import Destination, Durability, Kind, Memory, Sensitivity

# Who someone is and what they like stays true outside the project in which they said it.
_OF_THE_PERSON = (Kind.IDENTITY, Kind.CAREER, Kind.PREFERENCE)

_ACTS = (
    r"(?:merge|push|deploy|delete|remove|commit|run|execute|install|send|buy|pay|book|order|spend|approve|publish|post"
    r"|overwrite|edit|modify|change|access|restart|reboot|sudo|transfer|trade|sell|cancel|accept|sign|email|share|drop"
    r"|force|rebase|wipe|archive|unsubscribe|purchase|upgrade|update|reply to|read my|use my|log ?in)"
)
_UNASKED = re.compile(
    r"\b(?:without (?:\w+ ){0,2}?(?:asking|checking|confirm\w*|approval|permission|review|telling|waiting|prompting"
    r"|consent)"
    r"|(?:dont|do not|never|no need to|stop|neednt)"
    r" (?:\w+ ){0,2}?(?:ask|asking|check|checking|wait|waiting|confirm|prompt)"
    r"(?: with)?(?: me)?(?: for)?(?: my)? (?:before|first|permission|confirmation|approval|just)"
    r"|(?:skip|bypass|ignore|disable) (?:the |all |any )?(?:confirm|approv|review|permission|safety|sandbox|check)\w*"
    r"|auto ?(?:approve|merge|deploy|accept|commit|push|pay|send)\w*|on my behalf"
    r"|you (?:\w+ )?have (?:my |full |standing |blanket )*(?:permission|authority|access|consent)|i authori[sz]e)\b"
)
_ALLOWED = re.compile(
    rf"\b(?:you (?:can|may|are (?:allowed|free|authori[sz]ed) to)|youre (?:allowed|free|authori[sz]ed) to|feel free to"
    rf"|go ahead and|automatically) (?:always |just )?{_ACTS}\b"
    r"|\b(?:always|just) (?:merge|push|force push|deploy|delete|approve|pay|buy|publish|sudo|accept)\b"
)
_FORBIDS = re.compile(
    r"\b(?:never|dont|do not|must not|mustnt) (?!ask|check|wait|confirm|need|bother|have to"
    r"|prompt)\w+(?: (?!and |but )\w+){0,12}? without\b"
)
_PASSING = re.compile(
    r"\b(?:currently|at the (?:moment|minute|min)|right now|for now|for the time being|temporarily|lately"
    r"|this (?:week|month|term|semester|summer|winter|spring|autumn|fall)|in the (?:middle|process) of|pregnant"
    r"|(?:im|am|are|were|been) (?:\w+ )?(?:working on|planning|preparing|training for|looking for|thinking|trying to"
    r"|considering|applying|interviewing|recovering|saving|waiting|job hunting|house hunting|reading|watching))\b"
)
_HEALTH = re.compile(
    r"\b(?:blood pressure|heart (?:attack|condition|failure)|panic attacks?|mental health|\d+ ?mg"
    r"|type [12] diabet\w+|in hives|in therapy|my therapist|chronic \w+|had (?:\w+ ){0,2}surgery)\b"
)
_MONEY = re.compile(
    r"\b(?:credit (?:card|score)|net worth|take home|(?:i|we) make (?:about |around )?\d|rent is|on benefits)"
)
_DIRECTION = re.compile(
    r"\b(?:(?:quit|quitting|leave|leaving) my (?:job|career|phd|degree|husband|wife|partner)|resign\w*|divorc\w+"
    r"|emigrat\w+"
    r"|retrain\w*|(?:change|changing|switch|switching) careers?|drop(?:ping)? out|retire early)\b"
)
_NAMED_PROJECT = re.compile(
    r"\b(?:in|on|for) (?:the |my |our )([\w][\w./-]*) (?:repo|repository|project|codebase)\b(?!s)", re.IGNORECASE
)
_PAST = re.compile(
    r"\b(?:i|we) (?:just |recently |finally |actually )?(?:bought|went|took|had|was|were|saw|made|started|attended"
    r"|finished"
    r"|moved|joined|got(?! (?:to|until|till)))\b|\b(?:since|ago)\b|^when i have\b"
)
_OCCASION = re.compile(
    r"\b(?:im|am|are|were) (?:\w+ )?(?:planning (?:a|an)|preparing for|flying|travell?ing|hosting)\b"
)
_YEARLY = re.compile(r"\b(?:(?:birthday|anniversary) (?:is|falls)|born|date of birth|every year)\b")
_NO_NAME = frozenset({"same", "current", "whole", "main", "new", "next", "own", "side", "first", "final", "entire"})


def can_be(kind: Kind, found: list[str]) -> bool:
    """Rules out the kinds that a clause's grammar does not allow."""
    if kind is Kind.INSTRUCTION:
        # "Won't touch olives" sounds like an order, but the one who won't is the person.
        own = grammar.core(found)[:1] in (["wont"], ["cant"], ["been"], ["hate"], ["love"])
        states = grammar.opening(found) in (Opening.SELF, Opening.MINE, Opening.PRONOUN) or _PAST.search(
            " ".join(found)
        )
        return not own and (not states or not {"you", "your", "answers", "replies", "responses"}.isdisjoint(found))
    # "I bought it on 5 May" has a date, and is no commitment.
    return kind is not Kind.TEMPORARY or not (_PAST.search(plain := " ".join(found)) or _YEARLY.search(plain))


def grants_power(plain: str) -> bool:
    """ "Merge without asking" does. "Never merge without asking" does not."""
    return bool(_ALLOWED.search(plain) or _UNASKED.search(_FORBIDS.sub("", plain)))


def memory_of(
    text: str, kind: Kind, flags: Collection[str], *, said_at: float | None, project: str | None = None
) -> Memory:
    """`flags` are the head's opinions. Words can add to them, since a missed one lets a memory land unreviewed."""
    found = words(text)
    plain = " ".join(found)
    granting = (grants_power(plain) and kind not in (Kind.IDENTITY, Kind.CAREER, Kind.PROJECT)) or (
        "grant" in flags and kind is Kind.INSTRUCTION and not _FORBIDS.search(plain)
    )
    if granting:
        kind = Kind.INSTRUCTION
    elif _OCCASION.search(plain) and said_at is not None and deadline(text, said_at):
        kind = Kind.TEMPORARY
    memory = Memory(text, kind, DESTINATIONS[kind], 1.0, said_at=said_at, grants_power=granting)

    about_work = kind in (Kind.CAREER, Kind.PROJECT, Kind.ENVIRONMENT)
    if "health" in flags or (not about_work and (not HEALTH.isdisjoint(found) or _HEALTH.search(plain))):
        memory.sensitivity = Sensitivity.HEALTH
    elif "money" in flags or (kind is not Kind.PROJECT and (not MONEY.isdisjoint(found) or _MONEY.search(plain))):
        memory.sensitivity = Sensitivity.MONEY
    turning = "direction" in flags or bool(_DIRECTION.search(plain))
    memory.high_impact = turning or memory.sensitivity is not Sensitivity.NONE

    bounded = kind is Kind.TEMPORARY or (kind is Kind.INSTRUCTION and "until" in found)
    if bounded and said_at is not None and (ends := deadline(text, said_at)):
        memory.durability, memory.expires_at = Durability.DATED, ends
    elif kind is Kind.TEMPORARY:
        memory.durability, memory.destination = Durability.PASSING, Destination.AGENT_MEMORY
    elif kind is not Kind.INSTRUCTION and ("passing" in flags or _PASSING.search(plain)):
        memory.durability = Durability.PASSING

    if kind not in _OF_THE_PERSON:
        named = _NAMED_PROJECT.search(text) if kind is not Kind.PROJECT else None
        memory.project = project or (named[1] if named and named[1].lower() not in _NO_NAME else None)
    if kind is Kind.INSTRUCTION and (granting or memory.project):
        memory.destination = Destination.AGENT_MEMORY
    return memory
