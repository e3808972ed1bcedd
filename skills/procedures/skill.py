"""A procedure sorted into triggers, steps, pitfalls and verification. Every word is the memory's or its quotes'."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from skills.text.sentences import split
from skills.text.strings import day, shorten, squeeze
from skills.text.wording import listed
from store.records import Author, Memory

Standing = Literal["active", "stale", "archived"]
NAME_WORDS = 5

_ASIDE = re.compile(r"`[^`]*`|\([^()]*\)|\"[^\"]*\"|“[^”]*”")
_OCCASION = r"""(?: when|whenever|before|after|to|for|if|every|each|on|once|at
                  | (?:the\s)? (?:first|second|third|last) \s (?:\w+\sof|\w+day) ) \b"""
_TRIGGER = re.compile(
    rf"""(?ix) \s* (?: (?P<a> [^:,.;\n]{{3,120}} ) : (?=\s)
      | (?P<b> {_OCCASION} \s \S+ [^,;:\n]{{0,120}}? )
        (?: , | (?<!\ and)(?<!\ that)(?<!\ time)(?<!\ when) \s (?=(?:I|we)\s) )
      | (?P<c> (?:my|our|the\ way|how) \b [^,;:\n]{{0,80}}?
               \b (?:routine|process|procedure|workflow|checklist|ritual|method|steps|I\ \w+) \b [^,;:\n]{{0,60}}? )
        \s (?:is|are|goes) \b (?:\ to\b)? :? )"""
)
_TRAILING_TRIGGER = re.compile(
    r"(?i)\b(?:(?:whenever|every time) [^,;:.]{2,80}|(?:before |after |on )?(?:every|each) \w+)"
)
_BREAK = re.compile(
    r"""(?ix) \s* (?: ; | -+> | → | ,? \s+ (?:and\s+)? (?:then|after\ that|afterwards|finally|lastly) \b ,?
      | (?:^|,?\s) (?:\d{1,2}[.)]|step\ \d+:?) \s | ^[-*•] \s
      | ,? \s (?:and|but) \s (?=(?:I\ |we\ )?(?:never|don['’]?t|do\ not|check|verify|confirm|make\ sure)\b)
      | \s and \s (?=\w+\ (?:a|an|the|my|our|it|them|up)\b) (?!in\b|on\b|at\b|to\b|for\b|with\b|if\b|all\b)
      | , \s (?! (?:and\s)? (?:a|an|the|my|our|which|who|so|because|or|otherwise|not|with|without|but|unless|if|as|same
                               |until|e\.g|\d+) \b ) (?:and\s)? (?=[^\s,.]+\ (?!and\b|or\b)[^\s,]) ) \s*"""
)
_LEAD = re.compile(r"(?i)^(?:(?:and|but|then|first|next|finally|lastly|after that|afterwards)\b,?\s*)+")
_WARNS = re.compile(
    r"(?i)(?:(?:I|we|you) (?:must |should )?)?"
    r"(?:never|(?:don['’]?t|do not)(?! forget)|avoid|(?:be )?careful|watch out|beware)\b"
)
_ELSE = re.compile(
    r"(?i)\b(?:otherwise|or else|or (?:it|they|you)(?:['’]ll| will)?|or the)\b(?! (?:other|same)\b)|\bnever\b"
)
_CHECKS = re.compile(
    r"(?i)\b(?:check(?:s|ing)?(?= (?!out\b|in\b)\S)|verify|confirm|make sure|ensure|should (?:see|show|say|be))\b"
)
_NO_NAME = listed(
    "i we my our his her their it a an the to for at in on out up with when whenever how way always every each is and "
    "of s m"
)


@dataclass(frozen=True)
class Skill:
    memory: Memory
    name: str
    description: str
    triggers: tuple[str, ...]
    steps: tuple[str, ...]
    pitfalls: tuple[str, ...]
    verification: tuple[str, ...]
    standing: Standing = "active"
    used_at: float | None = None
    uses: int = 0

    def json(self) -> dict[str, Any]:
        named = ("name", "description", "triggers", "steps", "pitfalls", "verification", "standing", "uses")
        own = {"id": self.memory.id, "pinned": self.memory.pinned, "project": self.memory.project}
        return own | {name: getattr(self, name) for name in named} | {"used": day(self.used_at)}


def draft(memory: Memory) -> Skill:
    triggers, parts = _read(memory.text)
    # The steps are the wording that was approved. The quotes may add only a warning or a check.
    quoted = [part for each in memory.evidence if each.author == Author.PERSON for part in _read(each.quote)[1]]
    steps = [each for each in parts if not _WARNS.match(each)] or [squeeze(memory.text)]
    return Skill(
        memory,
        f"{_name(triggers, steps)}-{memory.id}",
        shorten(squeeze(memory.text), 200),
        tuple(triggers),
        tuple(steps),
        _distinct(each for each in parts + quoted if _WARNS.match(each) or _ELSE.search(_masked(each))),
        _distinct(each for each in parts + quoted if _CHECKS.search(_masked(each)) and not _WARNS.match(each)),
    )


def _name(triggers: list[str], steps: list[str]) -> str:
    """Name a skill by its trigger, unless that is only a word, such as the day on which it is done."""

    def words(texts: list[str]) -> list[str]:
        plain = unicodedata.normalize("NFKD", " ".join(texts)).encode("ascii", "ignore").decode().lower()
        return list(dict.fromkeys(word[:12] for word in re.findall("[a-z0-9]+", plain) if word not in _NO_NAME))

    chosen = words(triggers) if len(words(triggers)) > 1 else words(triggers + steps)
    return "-".join(chosen[:NAME_WORDS])[:44].rstrip("-") or "procedure"


def _masked(text: str) -> str:
    """Of the same length, with nothing inside brackets, quotation marks or code to split on."""
    return _ASIDE.sub(lambda found: "_" * len(found[0]), text)


def _read(text: str) -> tuple[list[str], list[str]]:
    """What sets it off, and the rest in pieces."""
    triggers = []
    if found := _TRIGGER.match(_masked(text)):
        triggers.append(squeeze(text[slice(*found.span(found.lastgroup or 0))]))
        text = text[found.end() :]
    elif found := _TRAILING_TRIGGER.search(_masked(text)):
        triggers.append(squeeze(text[slice(*found.span())]))
    masked, parts = _masked(text), []
    numbered = re.sub(r"(?<=\s)(\d{1,2})\.(?=\s)", r"\1)", masked)  # Or each number would end a sentence.
    for start, end in split(numbered):
        if masked[start:end].endswith("?"):
            continue
        at = start
        for mark in _BREAK.finditer(numbered[start:end]):
            parts.append(text[at : start + mark.start()])
            at = start + mark.end()
        parts.append(text[at:end])
    trimmed = (_LEAD.sub("", squeeze(each)).strip(" .,;") for each in parts)
    return triggers, [each for each in trimmed if any(letter.isalnum() for letter in each)]


def _distinct(parts: Iterable[str]) -> tuple[str, ...]:
    found: dict[str, str] = {}
    for each in parts:
        found.setdefault(each.casefold(), each)
    return tuple(found.values())
