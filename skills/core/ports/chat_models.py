"""The port to chat models."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Protocol

from skills.core.errors import Unavailable
from skills.core.ports.endpoint import Endpoint

THINKING = 6000  # Tokens.


@dataclass(frozen=True)
class Request:
    instructions: str  # Ours alone. People's words go in `text`.
    text: str
    most_tokens: int
    schema: dict[str, Any] | None = None  # Servers that can will hold the answer to it. Check the answer anyway.
    private: bool = True  # A server's error may repeat the request, so it is passed on only when this is False.

    def with_room(self, endpoint: Endpoint) -> "Request":
        """With room to think, as far as the context goes. Thinking counts as answer, and not every model can stop."""
        free = endpoint.context - int(1.2 * tokens(self.instructions + self.text)) - 100
        return replace(self, most_tokens=max(self.most_tokens, min(self.most_tokens + THINKING, free)))


@dataclass(frozen=True)
class Answer:
    text: str
    ending: Literal["complete", "cut off", "refused"] = "complete"
    tokens_in: int | None = None  # None where the server does not say.
    tokens_out: int | None = None


class Unanswered(Unavailable):
    """The request went out and no answer came back, so it may have been charged for."""


class ChatModels(Protocol):
    async def ask(self, endpoint: Endpoint, request: Request) -> Answer:
        """Raises Unavailable when the same call may work later, and Blocked when someone has to act."""


class Asker(Protocol):
    """One model, ready to be asked."""

    endpoint: Endpoint

    async def ask(self, request: Request) -> Answer: ...


def tokens(text: str) -> int:
    """A guess that errs high: English takes about four characters to a token, and other scripts one or two."""
    wide = len(text.encode(errors="replace")) - len(text)
    return int(len(text) / 3.7 + wide * 0.4) + 1
