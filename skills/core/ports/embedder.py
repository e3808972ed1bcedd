"""The port to the embedding model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:  # It would load NumPy at every start.
    from skills.text.vectors import Vectors

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class NoEmbedder(Exception):
    """The embedding model cannot be had. The message says why, and how to get it."""


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> "Vectors":
        """One unit-length row for each text. It blocks, so call it off the event loop. Raises NoEmbedder."""
