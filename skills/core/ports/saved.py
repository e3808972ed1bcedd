"""What a Hearthkeep export holds besides conversations, as its reader hands it over. None of it is trusted yet."""

from dataclasses import dataclass, field

from store.records import Change, Comment, Memory, TaskStatus

MARK = "hearthkeep"  # The key that says what sort of record a line is.
VERSION = 1


@dataclass(frozen=True, slots=True)
class SavedQuote:
    source: str
    conversation: str
    message: str
    start: int
    quote: str


@dataclass(slots=True)
class SavedMemory:
    """Its ids are the file's, and mean nothing in the store."""

    memory: Memory
    quotes: list[SavedQuote]
    contradicts: list[int]
    history: list[Change]


@dataclass(slots=True)
class SavedTask:
    title: str
    status: TaskStatus
    created_at: float
    due_at: float | None
    memory_id: int | None
    comments: list[Comment]


@dataclass(frozen=True, slots=True)
class Distilled:
    source: str
    key: str
    messages: int
    needs_model: bool


@dataclass(frozen=True, slots=True)
class SavedSettings:
    """Empty where the person has made no choice."""

    never: list[str] = field(default_factory=list)
    mode: str = ""
    time_zone: str = ""

    def __len__(self) -> int:
        return len(self.never) + bool(self.mode) + bool(self.time_zone)


@dataclass(slots=True)
class Saved:
    settings: SavedSettings = field(default_factory=SavedSettings)
    memories: list[SavedMemory] = field(default_factory=list)
    tasks: list[SavedTask] = field(default_factory=list)
    distilled: list[Distilled] = field(default_factory=list)
    installation: str = ""  # Fingerprints work only under the key that made them.
    forgotten: list[str] = field(default_factory=list)
    rejected: list[str] = field(default_factory=list)
