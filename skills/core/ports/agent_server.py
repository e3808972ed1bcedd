"""How agents reach this installation."""

from collections.abc import Mapping, Sequence
from typing import Protocol

TOKEN_VARIABLE = "HEARTHKEEP_TOKEN"


class AgentServer(Protocol):
    @property
    def served(self) -> bool:
        """Whether the operator has given it a port."""

    @property
    def address(self) -> str:
        """Where it is, or would be, without a path."""

    @property
    def program(self) -> Sequence[str]:
        """The words that start this installation's `hearthkeep`, whatever the PATH."""

    @property
    def environment(self) -> Mapping[str, str]:
        """What that program needs to find the same data."""

    async def open(self) -> None:
        """Listen, if it does not yet. A Refusal says why it cannot."""
