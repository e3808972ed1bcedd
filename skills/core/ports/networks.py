"""The port to the small trained networks that find, word and compare memories, and read plain messages."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Protocol

if TYPE_CHECKING:  # It would load NumPy at every start.
    from skills.text.vectors import Vectors

Network = Literal["finder", "writer", "pairs", "talk"]


class Row(Protocol):
    """One input: word pieces from `Encoder.spell`, and a type from 0 to 7 for each."""

    @property
    def pieces(self) -> Sequence[int]: ...

    @property
    def types(self) -> Sequence[int]: ...


class Encoder(Protocol):
    """Networks that share a vocabulary. Both methods block, so call them off the event loop."""

    def spell(self, word: str) -> Sequence[int]:
        """The pieces of one word or sign, of a line break, or of "[CLS]" or "[SEP]"."""

    def run(self, network: Network, rows: Sequence[Row]) -> list["Vectors"]:
        """For each row, the network's outputs at each of its pieces."""


class Networks(Protocol):
    @property
    def english(self) -> Encoder:
        """It comes with the package."""

    @property
    def multilingual(self) -> Encoder:
        """Finder and writer only. It downloads its vocabulary at first use, and raises NoEmbedder if that fails."""
