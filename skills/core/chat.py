"""What passes between a chat platform and the rest of the bot."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from skills.core.replies import Reply

# What a reply to a card means. A rewording is a whole sentence that can stand as the memory.
Verdict = Literal["approve", "reject", "skip", "rewording", "unclear"]


@dataclass(frozen=True)
class Place:
    """Where a message for one person goes."""

    platform: str
    peer: str  # Whom it is for: "discord:123", "matrix:@sam:example.org".
    channel: str | None = None  # None asks for the peer's direct messages.
    thread: str | None = None
    # "direct": the peer alone reads it. "chosen": a private thread that the peer accepts for private text.
    audience: Literal["direct", "chosen", "shared"] = "direct"


@dataclass(frozen=True)
class Sent:
    place: Place  # Where it really went.
    message: str


@dataclass(frozen=True)
class Caller:
    place: Place
    name: str  # Only suggests the name of a new profile. It identifies nobody.
    admitted: bool  # Whether the operator lets this account join.
    upload_limit: int | None = None  # The largest file that the platform takes, in bytes.
    message: str | None = None  # The message that was typed, or whose button was pressed.


@dataclass(frozen=True)
class Upload:
    """A file in chat. As a command's argument it stands wherever the command line has a path."""

    name: str
    size: int | None
    save: Callable[[Path, int], Awaitable[None]]  # Streams it to the path; a Refusal past that many bytes.
    remove: Callable[[], Awaitable[bool]]  # Takes it out of the chat, and says whether that worked.
    offered: bool = False  # Its message names the bot. Otherwise, in a shared place, it may be meant for anyone.


@dataclass(frozen=True)
class Parameter:
    name: str
    help: str
    type: Literal["text", "integer", "number", "flag", "file"]
    required: bool
    positional: bool
    many: bool = False  # A list. It may be passed as one string of words.
    choices: tuple[str, ...] = ()
    suggested: bool = False  # Whether `Host.suggest` has values for it.


@dataclass(frozen=True)
class Suggestion:
    value: str
    words: str = ""  # What the value stands for, if it is an id.


@dataclass(frozen=True)
class Usage:
    """A command as chat sees it. A name of two words, such as "task add", is a subcommand."""

    name: str
    help: str
    parameters: tuple[Parameter, ...]
    topic: str = ""


class Undeliverable(Exception):
    """Trying again cannot help: direct messages are closed, a permission is missing, the message is gone."""


class Platform(Protocol):
    """A chat service. Its methods raise Undeliverable, or skills.core.errors.Unavailable for a passing failure."""

    name: str
    cards_at_once: int
    seconds_between_edits: float

    async def serve(self, host: "Host") -> None:
        """Connect and listen until cancelled. A Refusal means that the settings are wrong."""

    async def send(self, place: Place, reply: Reply, nonce: str) -> Sent:
        """Post once per nonce. A private reply goes to the peer's direct messages if others can read `place`."""

    async def edit(self, sent: Sent, reply: Reply, nonce: str) -> None: ...

    async def remove(self, sent: Sent) -> None:
        """Delete the message and every earlier version of it."""

    async def open_thread(self, caller: Caller, title: str) -> Place:
        """A place for one job's progress, or the caller's own place where no thread can be made.

        Its audience is "chosen" only if nobody but the caller and the server's admins can read it.
        """


class Notebook(Protocol):
    """An adapter's own durable notes, such as a sync token. Values are JSON and hold no private text."""

    async def get(self, key: str) -> Any: ...

    async def put(self, key: str, value: Any) -> None:
        """None deletes the note."""


class Host(Protocol):
    """The bot, as an adapter sees it. No method raises: mistakes and faults come back as refused replies."""

    def usages(self) -> Sequence[Usage]: ...

    def notebook(self, platform: str) -> Notebook: ...

    async def accounts(self, platform: str) -> list[str]:
        """The peers there that have a profile."""

    async def answered(self, sent: Sent, reply: Reply, at: float) -> None:
        """The reply that was returned at this time now stands in a message that stays. Forgetting may take it back."""

    async def outdated(self, peer: str, at: float) -> bool:
        """Whether a reply that was returned at this time, and not yet shown, may hold what has been forgotten since."""

    async def run(self, caller: Caller, command: str, arguments: Mapping[str, Any]) -> Reply:
        """Run a command whose arguments the platform has already split."""

    async def suggest(
        self, caller: Caller, command: str, parameter: str, typed: str, space: str | None
    ) -> Sequence[Suggestion]:
        """Values for an argument that is being typed. They are private. It makes no profile and changes nothing."""

    async def typed(self, caller: Caller, line: str, uploads: Sequence[Upload] = ()) -> Reply:
        """Run a command from the line that follows its prefix: "recall where do I live --limit 3"."""

    async def said(self, caller: Caller, text: str, uploads: Sequence[Upload] = ()) -> Reply | None:
        """Answer a direct message, a message addressed to the bot, or files dropped in a configured channel."""

    async def read_reply(self, text: str) -> Verdict:
        """What these words mean as a reply to a card. It changes nothing."""

    async def press(self, caller: Caller, token: str, values: Mapping[str, str] | None = None) -> Reply:
        """Press a button, with its form's values if it has been filled in."""
