"""The word pieces that the networks read, and each piece's vector."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from skills.core.ports.embedder import NoEmbedder
from skills.text.vectors import Vectors

WEIGHTS = Path(__file__).with_name("weights")
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
TABLE = "embeddings.word_embeddings.weight"
CACHED_WORDS = 30_000


def _plain(word: str) -> str:
    """Both tokenizers would drop a line break, and neither takes a lone surrogate."""
    return "¶" if word == "\n" else word.replace("’", "'").encode(errors="replace").decode()


class English:
    def __init__(self, folder: Path = WEIGHTS) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(folder / "tokenizer.json").compile()
        with np.load(folder / "words.npz") as table:
            self._rows, self._scales = table["rows"], table["scales"]
        self.spell = lru_cache(CACHED_WORDS)(self._spell)

    def _spell(self, word: str) -> tuple[int, ...]:
        encoded = self._tokenizer.encode(_plain(word), add_special_tokens=False, padding=None, truncation=None)
        return tuple(encoded.ids[:16])

    def vectors(self, pieces: Sequence[int]) -> Vectors:
        found: Vectors = self._rows[list(pieces)] * self._scales[list(pieces)]
        return found


class Multilingual:
    """The public model's own. Its table is 384 MB, so rows are read from the file as they are wanted."""

    def __init__(self) -> None:
        from safetensors import safe_open
        from sentencepiece import SentencePieceProcessor

        self._tokenizer = SentencePieceProcessor(model_file=str(fetch("sentencepiece.bpe.model")))
        self._file = safe_open(fetch("model.safetensors"), "np")
        self._table = self._file.get_slice(TABLE)  # type: ignore[no-untyped-call]
        self.spell = lru_cache(CACHED_WORDS)(self._spell)

    def _spell(self, word: str) -> tuple[int, ...]:
        if word in ("[CLS]", "[SEP]"):
            return (0,) if word == "[CLS]" else (2,)
        # The model's ids are one above SentencePiece's, whose 0 is the unknown piece and 5 a bare space.
        return tuple(piece + 1 if piece else 3 for piece in self._tokenizer.encode(_plain(word)) if piece != 5)[:40]

    def vectors(self, pieces: Sequence[int]) -> Vectors:
        return np.concatenate([self._table[piece : piece + 1] for piece in pieces])


def fetch(name: str) -> Path:
    """A file of the multilingual model. The revision is pinned, so a file in the cache needs no network."""
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(MULTILINGUAL, name, revision=MULTILINGUAL_REVISION))
    except Exception as error:  # The hub and its HTTP client share no base class.
        raise NoEmbedder(
            f"The multilingual model {MULTILINGUAL} (480 MB) could not be downloaded: {type(error).__name__}. "
            "Connect this machine to the internet once."
        ) from error
