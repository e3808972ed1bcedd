"""The records that the store reads and writes. Times are seconds since the epoch; None means unknown."""

from dataclasses import dataclass, field
from enum import StrEnum


class Author(StrEnum):
    PERSON = "person"
    PASTED = "pasted"
    ASSISTANT = "assistant"


class Form(StrEnum):
    """What sort of source a conversation is, which decides how it is distilled."""

    CHAT = "chat"
    INSTRUCTIONS = "instructions"  # Custom or project instructions, in the person's own words.
    SUMMARY = "summary"  # A vendor's or an agent's memories of the person, one to a message.
    NOTE = "note"  # Said to the bot itself.
    SHARE = "share"  # Possibly someone else's chat.


class Kind(StrEnum):
    INSTRUCTION = "instruction"
    IDENTITY = "identity"
    CAREER = "career"
    PROJECT = "project"
    DECISION = "decision"
    PREFERENCE = "preference"
    ENVIRONMENT = "environment"
    PROCEDURE = "procedure"
    TEMPORARY = "temporary"


class Destination(StrEnum):
    USER_PROFILE = "user profile"
    AGENT_MEMORY = "agent memory"
    SKILL = "skill"
    PROJECT_NOTE = "project note"
    SCHEDULED_TASK = "scheduled task"
    ARCHIVE = "archive"


class Durability(StrEnum):
    LASTING = "lasting"
    PASSING = "passing"  # "Currently working on…": true for a while.
    DATED = "dated"  # Ends at `expires_at`.


class Sensitivity(StrEnum):
    NONE = "none"
    HEALTH = "health"
    MONEY = "money"


class Status(StrEnum):
    PENDING = "pending"
    ACTIVE = "active"
    SUPERSEDED = "superseded"
    EXPIRED = "expired"
    REJECTED = "rejected"


@dataclass(frozen=True, slots=True)
class Profile:
    id: int
    name: str


@dataclass(frozen=True, slots=True)
class Space:
    id: int
    profile_id: int | None  # None for the household.
    name: str


@dataclass(slots=True)
class Message:
    key: str  # Stable across exports and unique in its conversation: the vendor's id where there is one.
    author: Author
    text: str
    said_at: float | None = None
    hints: dict[str, str] | None = None  # What a summary says of its own entry, such as its kind.
    id: int = 0  # Given by the store.


@dataclass(slots=True)
class Conversation:
    source: str  # "chatgpt", "claude", "claude-code", …
    key: str  # The vendor's own id.
    title: str
    messages: list[Message] = field(default_factory=list)
    started_at: float | None = None
    url: str | None = None
    project: str | None = None
    form: Form = Form.CHAT
    claimed: bool = True  # An unclaimed conversation is searchable but never distilled.
    id: int = 0  # Given by the store.


@dataclass(frozen=True, slots=True)
class Evidence:
    """A span of a stored message. The quote is read from the message, never kept twice."""

    message_id: int
    start: int
    end: int
    quote: str
    author: Author
    said_at: float | None
    conversation_id: int
    conversation: str
    source: str
    title: str
    url: str | None


@dataclass(slots=True)
class Memory:
    text: str
    kind: Kind
    destination: Destination
    confidence: float
    status: Status = Status.PENDING
    reason: str = ""
    project: str | None = None  # None is the global scope.
    durability: Durability = Durability.LASTING
    expires_at: float | None = None
    inferred: bool = False
    sensitivity: Sensitivity = Sensitivity.NONE
    high_impact: bool = False
    grants_power: bool = False
    ask_first: bool = False
    pinned: bool = False
    said_at: float | None = None  # When it was first said.
    ended_at: float | None = None  # When it stopped being true.
    superseded_by: int | None = None
    id: int = 0  # Given by the store.
    evidence: list[Evidence] = field(default_factory=list)
    conflicts_with: list[int] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Change:
    """One line of a memory's history: the fields that changed, before and after."""

    id: int
    memory_id: int
    at: float
    by: str
    action: str
    before: dict[str, object]
    after: dict[str, object]
