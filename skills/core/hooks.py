"""Every hook: the ways in which a feature is called by the process, by a lower floor or by another feature.

Each is a decorator and the collection that it fills. A module that uses one is listed in skills.registry, which also
sets the order of the calls. Commands are declared in the same way, with skills.core.commands.
"""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from skills.core.app import App
from skills.core.context import Context
from skills.core.ports.saved import Saved
from skills.core.replies import Reply
from store.database import SpaceTransaction, Transaction
from store.records import Memory, Profile

if TYPE_CHECKING:
    from skills.core.jobs import Job

# Called by the process.

Listener = Callable[[Context, str], Awaitable[Reply | None]]
LISTENERS: list[Listener] = []


def listener(function: Listener) -> Listener:
    """Be offered each message that is not a command. Return None to pass it on."""
    LISTENERS.append(function)
    return function


Work = Callable[["Job"], Awaitable[Reply]]
JOBS: dict[str, Work] = {}


def job(kind: str) -> Callable[[Work], Work]:
    """Declare `async def work(job: Job) -> Reply`, which returns its report; an empty Reply says nothing in chat.

    It may raise Unavailable (tried again later), Blocked or Refusal (blocks the task and says why), or Ask.
    """

    def declare(work: Work) -> Work:
        JOBS[kind] = work
        return work

    return declare


Chore = Callable[[App], Awaitable[None]]
CHORES: dict[Chore, float] = {}  # With the seconds between its runs.


def chore(seconds: float) -> Callable[[Chore], Chore]:
    """Have the running bot call this at start and then every so often. Long work belongs in a task."""

    def declare(function: Chore) -> Chore:
        CHORES[function] = seconds
        return function

    return declare


STARTERS: list[Chore] = []


def at_start(function: Chore) -> Chore:
    """Be called by every process once it has opened the database. It must return at once when it has nothing to do."""
    STARTERS.append(function)
    return function


Reporter = Callable[[Transaction, Profile, float], Awaitable[list[Reply]]]
TERMINAL_JOBS: dict[str, Reporter] = {}


def runs_at_terminal(kind: str) -> Callable[[Reporter], Reporter]:
    """Have the terminal run the waiting tasks of this kind after each command, as no bot may be running to do it.

    If any ran, the function is given the time at which they began, and returns what the person should be told.
    """

    def declare(reporter: Reporter) -> Reporter:
        TERMINAL_JOBS[kind] = reporter
        return reporter

    return declare


@dataclass(frozen=True)
class Finding:
    """What `doctor` learns about one part of the installation."""

    subject: str
    ok: bool
    detail: str
    fix: str = ""


Examiner = Callable[[App, Profile], Awaitable[list[Finding]]]
EXAMINERS: list[Examiner] = []


def examines(examiner: Examiner) -> Examiner:
    """Tell `doctor` what a profile is connected to, what can leave the machine that way, and whether it works."""
    EXAMINERS.append(examiner)
    return examiner


# Called by the memory floor.

MemoryFollower = Callable[[App, SpaceTransaction, Memory | None, Memory | None], Awaitable[None]]
MEMORY_FOLLOWERS: list[MemoryFollower] = []


def follows_memories(follower: MemoryFollower) -> MemoryFollower:
    """Be called, in the same transaction, with each memory before and after a change.

    Before is None for a new memory, and after is None for one about to be erased. It runs for every memory of an
    import, so it must return at once when the change is none of its business.
    """
    MEMORY_FOLLOWERS.append(follower)
    return follower


PermissionFollower = Callable[[App, SpaceTransaction], Awaitable[None]]
PERMISSION_FOLLOWERS: list[PermissionFollower] = []
F = TypeVar("F", bound=PermissionFollower)


def follows_permission(follower: F) -> F:
    """Be called, in the same transaction, when what agents get has changed though no memory has."""
    PERMISSION_FOLLOWERS.append(follower)
    return follower


# Called by an import.

Restorer = Callable[["Job", list[Saved]], Awaitable[None]]
RESTORERS: list[Restorer] = []


def restores(restorer: Restorer) -> Restorer:
    """Be given what a Hearthkeep export holds besides conversations, once those are stored. Never in a dry run."""
    RESTORERS.append(restorer)
    return restorer


ImportFollower = Callable[["Job"], Awaitable[None]]
IMPORT_FOLLOWERS: list[ImportFollower] = []


def follows_imports(follower: ImportFollower) -> ImportFollower:
    """Be called outside any transaction as an import ends, when it has no more use for its files."""
    IMPORT_FOLLOWERS.append(follower)
    return follower


UNDO_FOLLOWERS: list[ImportFollower] = []


def follows_undoing(follower: ImportFollower) -> ImportFollower:
    """Be called outside any transaction once an import has been taken back."""
    UNDO_FOLLOWERS.append(follower)
    return follower


# Called by forgetting.


@dataclass(frozen=True)
class Erased:
    profile: Profile
    space_id: int
    memory_ids: Sequence[int]
    holds: Callable[[str], bool]  # Whether a text has forgotten words in it.
    everything: bool = False  # The whole profile is about to go. Its rows can still be read.


@dataclass(frozen=True)
class Line:
    """A sentence of forgetting's report. It has counts and places, never the words."""

    text: str
    reached: bool = True


CopyRemover = Callable[[App, Erased], Awaitable[Iterable[Line]]]
COPY_REMOVERS: list[CopyRemover] = []


def removes_copies(remover: CopyRemover) -> CopyRemover:
    """Be called outside any transaction once the store has forgotten, and again if the process died meanwhile."""
    COPY_REMOVERS.append(remover)
    return remover


# The registry sorts these.
CALLED_IN_TURN: tuple[list[Any], ...] = (
    LISTENERS,
    STARTERS,
    EXAMINERS,
    MEMORY_FOLLOWERS,
    PERMISSION_FOLLOWERS,
    RESTORERS,
    IMPORT_FOLLOWERS,
    UNDO_FOLLOWERS,
    COPY_REMOVERS,
)
