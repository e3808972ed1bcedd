"""What follows from a memory's labels: where it goes, how long it holds, and how much care it needs."""

import re
from dataclasses import dataclass
from datetime import UTC, tzinfo

from skills.distil.builtin.labels import Labels
from skills.distil.builtin.powers import forbids, grants_power
from skills.memory.gate import DESTINATIONS
from skills.text.dates import deadline
from skills.text.language import ENGLISH
from store.records import SELF, Destination, Durability, Kind, Memory, Sensitivity

# Who someone is and what they like stays true outside the project in which they said it.
_OF_THE_PERSON = (Kind.IDENTITY, Kind.CAREER, Kind.PREFERENCE)
_STEPS = re.compile(r"(?i)[,;:>→\n，、]\s*\w|\b(?:then|and|before|after|first)\b")
_NAMED_PROJECT = re.compile(r"(?i)\b(?:in|on|for) (?:the |my |our )(\w[\w./-]*) (?:repo|repository|project|codebase)\b")
_NO_NAME = frozenset({"same", "current", "whole", "main", "new", "next", "own", "side", "first", "final", "entire"})


@dataclass(frozen=True, slots=True)
class Occasion:
    """When, where and in what something was said."""

    said_at: float | None = None
    zone: tzinfo = UTC
    language: str = ENGLISH
    project: str | None = None


def memory_of(text: str, labels: Labels, occasion: Occasion) -> Memory:
    kind = next(kind for kind in map(Kind, labels.kinds) if kind is not Kind.PROCEDURE or _has_steps(text, labels))
    if labels.topic == "answers":
        kind = Kind.INSTRUCTION
    granting = (grants_power(text) and kind not in (Kind.IDENTITY, Kind.CAREER, Kind.PROJECT)) or (
        "grant" in labels.flags and kind is Kind.INSTRUCTION and not forbids(text)
    )
    kind = Kind.INSTRUCTION if granting else kind
    memory = Memory(text, kind, DESTINATIONS[kind], 1.0, said_at=occasion.said_at, grants_power=granting)
    memory.subject, memory.topic = _subject(text, labels), labels.topic

    if "health" in labels.flags or labels.topic in ("health", "allergy"):
        memory.sensitivity = Sensitivity.HEALTH
    elif "money" in labels.flags:
        memory.sensitivity = Sensitivity.MONEY
    memory.high_impact = "direction" in labels.flags or memory.sensitivity is not Sensitivity.NONE

    bounded = kind is Kind.TEMPORARY or (kind is Kind.INSTRUCTION and " until " in f" {text.lower()}")
    said_at = occasion.said_at
    if bounded and said_at is not None and (ends := deadline(text, said_at, occasion.zone, occasion.language)):
        memory.durability, memory.expires_at = Durability.DATED, ends
    elif kind is Kind.TEMPORARY:
        memory.durability, memory.destination = Durability.PASSING, Destination.AGENT_MEMORY
    elif kind is not Kind.INSTRUCTION and "passing" in labels.flags:
        memory.durability = Durability.PASSING

    if kind not in _OF_THE_PERSON:
        named = _NAMED_PROJECT.search(text) if kind is not Kind.PROJECT else None
        memory.project = occasion.project or (named[1] if named and named[1].lower() not in _NO_NAME else None)
    if kind is Kind.INSTRUCTION and (granting or memory.project):
        memory.destination = Destination.AGENT_MEMORY
    return memory


def _has_steps(text: str, labels: Labels) -> bool:
    """A procedure becomes a skill, which needs steps that the person takes."""
    return labels.subject in (SELF, "pet") and bool(_STEPS.search(text))


def _subject(text: str, labels: Labels) -> str:
    """A name is kept only if the memory's text has it, so that forgetting the one erases the other."""
    name = re.sub("['’]s$", "", labels.name or "")
    if labels.subject != SELF and name.isalpha() and name.lower() in re.findall(r"\w+", text.lower()):
        return f"{labels.subject}:{name.capitalize()}"
    return labels.subject
