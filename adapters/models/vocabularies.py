"""The word pieces that the networks read, and each piece's vector."""

import json
import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import numpy as np

from skills.core.ports.embedder import MULTILINGUAL, NoEmbedder
from skills.text.vectors import Vectors

if TYPE_CHECKING:
    from sentencepiece import SentencePieceProcessor

WEIGHTS = Path(__file__).with_name("weights")
MULTILINGUAL_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
TABLE = "embeddings.word_embeddings.weight"
CACHED_WORDS = 30_000
OPENING, CLOSING, UNKNOWN, BARE_SPACE = 0, 2, 3, 6  # Pieces of the multilingual model.
_TOKENIZERS: "WeakValueDictionary[Path, SentencePieceProcessor]" = WeakValueDictionary()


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
        # These do not refer to self: a cycle would keep the tokenizer in memory after it is unloaded.
        self.pieces = partial(_pieces, _sentence_pieces())
        self.spell = lru_cache(CACHED_WORDS)(partial(_spell, self.pieces))
        self.weights = Tensors(fetch("model.safetensors"))

    def vectors(self, pieces: Sequence[int]) -> Vectors:
        return self.weights.rows(TABLE, pieces)


def _spell(pieces: Callable[[str], list[int]], word: str) -> tuple[int, ...]:
    if word in ("[CLS]", "[SEP]"):
        return (OPENING,) if word == "[CLS]" else (CLOSING,)
    return tuple(piece for piece in pieces(_plain(word)) if piece != BARE_SPACE)[:40]


def _pieces(tokenizer: "SentencePieceProcessor", text: str) -> list[int]:
    # The model's ids are one above SentencePiece's, whose 0 is the unknown piece.
    return [piece + 1 if piece else UNKNOWN for piece in tokenizer.encode(text)]


def _sentence_pieces() -> "SentencePieceProcessor":
    """It takes 55 MB, so the networks and the embedder share one for as long as either is loaded."""
    from sentencepiece import SentencePieceProcessor

    path = fetch("sentencepiece.bpe.model")
    if (tokenizer := _TOKENIZERS.get(path)) is None:
        tokenizer = _TOKENIZERS[path] = SentencePieceProcessor(model_file=str(path))
    return tokenizer


class Tensors:
    """A safetensors file of 32-bit floats. It is read, not mapped: a few thousand mapped rows pull in 200 MB."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with path.open("rb") as file:
            self._header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            self._start = file.tell()

    def whole(self, name: str) -> Vectors:
        shape, start = self._place(name)
        return np.fromfile(self._path, "<f4", math.prod(shape), offset=start).reshape(shape)

    def rows(self, name: str, numbers: Sequence[int]) -> Vectors:
        (_, width), start = self._place(name)
        found = {}
        with self._path.open("rb", buffering=0) as file:
            for number in set(numbers):
                file.seek(start + 4 * width * number)
                found[number] = np.frombuffer(file.read(4 * width), "<f4")
        return np.array([found[number] for number in numbers])

    def _place(self, name: str) -> tuple[list[int], int]:
        return self._header[name]["shape"], self._start + self._header[name]["data_offsets"][0]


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
