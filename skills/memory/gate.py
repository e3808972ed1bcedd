"""The gate: whether a memory lands by itself or waits for its owner, and why."""

from dataclasses import dataclass
from typing import Literal

from store.records import SELF, YEAR, Author, Destination, Durability, Kind, Memory, Sensitivity, Status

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
DIRECTION = "It is a big decision about your work or life."
OWN_WORDS = "You said it yourself."

# For a memory of low confidence: the way in which one of its sort is most often wrong, as a question to answer.
AGED = "It is over a year old, and such things change. Is it still so?"
_PASSING = "It may hold only for a while. Is it still so?"
_OF_OTHERS = "It is about someone else. Will it matter in other conversations?"
DOUBTS = {
    Kind.INSTRUCTION: "Agents would follow it every time. Was it a standing rule, or for that chat alone?",
    Kind.IDENTITY: "It came up in passing. Is it true of you, and should agents know it?",
    Kind.CAREER: "Agents would pitch their advice to it. Is this your own work or study?",
    Kind.PROJECT: "Is it something that you keep working on, or was it a one-off?",
    Kind.DECISION: "Did you settle on it, or were you thinking aloud?",
    Kind.PREFERENCE: "It would steer what agents suggest. Is it a lasting taste, or was it for that day?",
    Kind.ENVIRONMENT: "Agents would assume it when they help. Is it what you normally use?",
    Kind.PROCEDURE: "It would become a skill. Do you always do it this way?",
    Kind.TEMPORARY: "I would remind you of it. Is it a firm plan?",
}
_CHANGEABLE = ("home", "job", "study", "project", "device", "software", "vehicle", "routine")
_SENSITIVE = {f"It is about {each}." for each in Sensitivity}
_VAGUE = "I am not sure that it is worth keeping."  # Stored by earlier versions.
# The reasons that tell nothing which the memory's own words do not.
ROUTINE = frozenset({STRICT, CONFLICT, DIRECTION, GRANTS, _PASSING, _OF_OTHERS, _VAGUE, *DOUBTS.values(), *_SENSITIVE})


def _doubt(memory: Memory) -> str:
    if memory.durability == Durability.PASSING:
        return _PASSING
    of_others = memory.subject not in (None, SELF) and not str(memory.subject).startswith("pet")
    return _OF_OTHERS if of_others else DOUBTS[memory.kind]


def why_it_waits(memory: Memory) -> str:
    if memory.reason in _SENSITIVE:
        return f"{memory.reason} Advice that rests on a mistake here could do harm. Is it exactly right?"
    return _doubt(memory) if memory.reason == _VAGUE else memory.reason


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

    def doubt(self, memory: Memory) -> str:
        aged = memory.said_at is not None and memory.said_at < self.history_ends - YEAR
        return AGED if aged and memory.topic in _CHANGEABLE else _doubt(memory)

    def judge(self, memory: Memory, author: Author, *, conflicts: bool) -> tuple[Status, str]:
        careful = self.mode != "trusting"
        sensitive = memory.sensitivity != Sensitivity.NONE
        impact = f"It is about {memory.sensitivity}." if sensitive else DIRECTION
        holds = (
            (author == Author.ASSISTANT, ASSISTANT),
            (author == Author.PASTED, PASTED),
            (conflicts, CONFLICT),
            (memory.inferred, INFERRED),
            (memory.grants_power, GRANTS),
            (self.stale(memory), STALE),
            (careful and (memory.high_impact or sensitive), impact),
            (careful and memory.confidence < self.sure, self.doubt(memory)),
            (self.mode == "strict", STRICT),
        )
        reason = next((reason for held, reason in holds if held), None)
        return (Status.PENDING, reason) if reason else (Status.ACTIVE, OWN_WORDS)
