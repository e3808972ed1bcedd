"""The records that the store reads and writes. Times are seconds since the epoch; None means unknown."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

DAY = 86_400
YEAR = 365 * DAY

SELF = "self"  # The subject of a memory about the person, or about their things.

COPIED = "copied-"  # Begins the key of a message that another program saved, without the vendor's id for it.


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
    distilled_through: int = 0  # Messages up to this id have been distilled.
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
    task_id: int | None = None  # The import that found it.
    subject: str | None = None  # Whom it is about: SELF, or a relation with perhaps a name, as in "child:Wilf".
    topic: str | None = None
    id: int = 0  # Given by the store.
    evidence: list[Evidence] = field(default_factory=list)
    conflicts_with: list[int] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class Change:
    """One line of a memory's history: the fields that changed, before and after."""

    id: int
    memory_id: int
    batch: str  # Shared by the changes that one decision made.
    at: float
    by: str
    action: str
    before: dict[str, Any]
    after: dict[str, Any]


class TaskStatus(StrEnum):
    TODO = "to do"
    RUNNING = "running"
    BLOCKED = "blocked"
    REVIEW = "review"
    DONE = "done"
    CANCELLED = "cancelled"


@dataclass(frozen=True, slots=True)
class Task:
    id: int
    space_id: int
    kind: str | None  # The job that does it. None is a person's own task, which no worker claims.
    key: str | None
    title: str
    status: TaskStatus
    payload: dict[str, Any]
    state: dict[str, Any]  # The last checkpoint.
    result: dict[str, Any] | None
    place: dict[str, Any] | None  # Where its progress is shown.
    block_kind: str | None
    block_reason: str | None
    attempts: int
    runs: int  # How many times it has been asked for.
    not_before: float
    lease: str | None
    due_at: float | None
    memory_id: int | None
    created_at: float
    updated_at: float


@dataclass(frozen=True, slots=True)
class Comment:
    at: float
    by: str
    text: str


@dataclass(frozen=True, slots=True)
class Post:
    """One message in the outbox, through all its edits."""

    id: int
    space_id: int
    nonce: str
    place: dict[str, Any]
    body: dict[str, Any] | None  # Kept only until it is delivered.
    version: int
    message: str | None  # The platform's id for it, once sent.
    withdrawn: bool
    fallback: dict[str, Any] | None
    attempts: int
    card: int | None


@dataclass(frozen=True, slots=True)
class Action:
    """What a button does, and for whom."""

    token: str
    space_id: int
    command: str
    arguments: dict[str, Any]
