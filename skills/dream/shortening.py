"""Shorter wordings, and the check that one still says what its quote says."""

import re

from skills.dream.inputs import Snapshot
from skills.memory.evidence import adds_to, bears_on
from skills.text.strings import clean, squeeze
from skills.text.wording import listed, read
from store.dreams import Proposal
from store.records import Kind, Memory

LEAST_SAVED = 0.12
FEWEST_SAVED = 12  # Characters. Less is not worth a decision.
LEAST_KEPT = 0.5  # Of the words that carry meaning.

_PADDING = re.compile(
    r"""(?ix) ^ (?: (?:just\ so\ you\ know|for\ (?:some\ )?(?:context|background|what\ it['’]s\ worth)
                    |by\ the\ way|btw|fyi
                    |as\ (?:i\ (?:said|mentioned)(?:\ before|\ earlier)?|you\ know)|(?:also|so|well|anyway|ok|okay)(?=,)
                    |(?:please\ )?(?:keep\ in\ mind|bear\ in\ mind|remember|note)\ that|the\ thing\ is(?:\ that)?
                    |i\ should\ (?:probably\ )?(?:mention|say|add)\ that|from\ now\ on|going\ forward)
                 \b [,:]? \s+ )+
      | ,?\s (?:to\ be\ honest|by\ the\ way|btw|fyi|if\ that\ (?:helps|matters|makes\ sense)|as\ it\ happens
               |for\ what\ it['’]s\ worth|just\ so\ you\ know) \b ,?
      | (?<!n['’]t)(?<!\ not) ,?\s (?:basically|actually|honestly|literally) \b ,? (?=\s)
      | \s in\ order (?=\ to\b)"""
)
_ASKING = re.compile(
    r"(?i)^(?:i(?: would|['’]d) (?:like|love|prefer) (?:it )?(?:you to|if you(?: could| would)?)|i (?:want|need) you to"
    r"|(?:could|can|would) you(?: please)?|please) (?:please )?"
)
# Without one of these, a memory would claim more than it did.
_LIMITS = listed("unless only except if when whenever until before after sometimes usually mostly maybe might used but")
_NOT_PROSE = re.compile(r"[`\"“]")


def trimmed(text: str) -> str:
    """The text without its lead-in and filler words."""
    if _NOT_PROSE.search(text):
        return text
    short = _ASKING.sub("", squeeze(_PADDING.sub("", text)))
    return text if short == text else short[:1].upper() + short[1:].replace("?", ".")


def may_shorten(snapshot: Snapshot, memory: Memory) -> bool:
    """Whether a memory may be reworded: not if its owner chose the wording, nor a power or a procedure."""
    fixed = memory.pinned or memory.grants_power or memory.kind == Kind.PROCEDURE or memory.id in snapshot.edited
    told = any(each.source == "hearthkeep" for each in memory.evidence)
    return not fixed and not told and bool(memory.evidence)


def shortened(snapshot: Snapshot, memory: Memory, text: str) -> Proposal | None:
    """The line for this wording, if a quote bears it out and it loses no name, number, denial or limit."""
    text = squeeze(clean(text))
    if not text or len(memory.text) - len(text) < max(FEWEST_SAVED, LEAST_SAVED * len(memory.text)):
        return None
    old, new = read(trimmed(memory.text)), read(text)
    if old.numbers != new.numbers or old.names - new.stems or old.negative != new.negative or old.denied - new.stems:
        return None
    lost_limits = _LIMITS.intersection(old.words).difference(new.words)
    if lost_limits or len(old.stems & new.stems) < LEAST_KEPT * len(old.stems):
        return None
    for each in snapshot.own_words(memory):
        if bears_on(text, each.quote) and not adds_to(text, each.quote):
            return Proposal("shorten", memory.id, [each.message_id], text=text)
    return None
