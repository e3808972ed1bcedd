"""A shared chat, whichever provider it came from, and the port that fetches one."""

from dataclasses import dataclass
from typing import Literal, Protocol

Role = Literal["User", "Assistant"]

NAMES = {"chatgpt": "ChatGPT", "claude": "Claude", "gemini": "Gemini", "grok": "Grok"}


@dataclass(frozen=True)
class Link:
    provider: str
    id: str
    url: str

    @property
    def name(self) -> str:
        return NAMES[self.provider]


@dataclass(frozen=True)
class Turn:
    role: Role
    text: str  # Markdown.
    said_at: float | None = None


@dataclass(frozen=True)
class Share:
    provider: str
    title: str
    turns: tuple[Turn, ...]
    link: Link | None = None  # A saved file may not say where it came from.
    warnings: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return NAMES[self.provider]

    @property
    def heading(self) -> str:
        return f"{self.name} Conversation: {self.title}"


class SharePages(Protocol):
    async def fetch(self, link: Link) -> Share:
        """At least one turn, or skills.core.errors.Blocked with the cause."""

    def render(self, share: Share, retrieved: str) -> str:
        """One HTML page that needs nothing else."""

    async def close(self) -> None: ...
