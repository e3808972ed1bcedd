"""The gate: whether a memory lands by itself or waits for its owner, and why."""

from dataclasses import dataclass
from typing import Literal

from store.records import YEAR, Author, Destination, Durability, Kind, Memory, Sensitivity, Status

Mode = Literal["strict", "balanced", "trusting"]
DEFAULT_MODE: Mode = "balanced"
LONGEST_MEMORY = 1000

DESTINATIONS = {
    Kind.INSTRUCTION: Destination.USER_PROFILE,
    Kind.IDENTITY: Destination.USER_PROFILE,
    Kind.CAREER: Destination.USER_PROFILE,
    Kind.PREFERENCE: Destination.USER_PROFILE,
    Kind.DECISION: Destination.AGENT_MEMORY,
    Kind.ENVIRONMENT: Destination.AGENT_MEMORY,
    Kind.PROJECT: Destination.PROJECT_NOTE,
    Kind.PROCEDURE: Destination.SKILL,
    Kind.TEMPORARY: Destination.SCHEDULED_TASK,
}

ASSISTANT = "An assistant said this, not you."
PASTED = "It comes from text that you pasted or attached."
INFERRED = "It is inferred: you did not say it outright."
CONFLICT = "It conflicts with another memory."
REJECTED_PART = "It adds to a memory that you rejected."
GRANTS = "It gives an agent powers."
STALE = "Still true? You last mentioned it over a year before your history ends."
STRICT = "Your mode is strict, so everything waits."
UNSURE = "I am not sure that it is worth keeping."
OWN_WORDS = "You said it yourself."


def destination_of(memory: Memory) -> Destination:
    """Where a memory goes. A project's details become project notes.

    Agents read the profile and their memory in every conversation, so one project's details would crowd them.
    """
    always_loaded = memory.destination in (Destination.USER_PROFILE, Destination.AGENT_MEMORY)
    detail = memory.project and memory.kind != Kind.INSTRUCTION
    return Destination.PROJECT_NOTE if detail and always_loaded else memory.destination


@dataclass(frozen=True)
class Gate:
    mode: Mode
    sure: float  # The confidence below which a memory is doubtful.
    history_ends: float

    def stale(self, memory: Memory) -> bool:
        return memory.durability == Durability.PASSING and (memory.said_at or 0) < self.history_ends - YEAR

    def judge(self, memory: Memory, author: Author, *, conflicts: bool) -> tuple[Status, str]:
        careful = self.mode != "trusting"
        sensitive = memory.sensitivity != Sensitivity.NONE
        impact = f"It is about {memory.sensitivity}." if sensitive else "It is a big decision about your work or life."
        holds = (
            (author == Author.ASSISTANT, ASSISTANT),
            (author == Author.PASTED, PASTED),
            (conflicts, CONFLICT),
            (memory.inferred, INFERRED),
            (memory.grants_power, GRANTS),
            (self.stale(memory), STALE),
            (careful and (memory.high_impact or sensitive), impact),
            (careful and memory.confidence < self.sure, UNSURE),
            (self.mode == "strict", STRICT),
        )
        reason = next((reason for held, reason in holds if held), None)
        return (Status.PENDING, reason) if reason else (Status.ACTIVE, OWN_WORDS)
