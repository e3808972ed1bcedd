"""A small sentence embedder on ONNX Runtime, loaded when it is needed and unloaded when it is not."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path
from typing import Protocol

import numpy as np

from adapters.models import vocabularies
from adapters.models.runtime import IDLE_SECONDS, Resident, on_all_cores, session
from skills.core.ports.embedder import MULTILINGUAL, NoEmbedder
from skills.text.vectors import Vectors

log = logging.getLogger(__name__)

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
MOST_TOKENS = 128  # Of one text. The rest is not read.
BATCH_TOKENS = 256  # Small batches stay in the processor's cache, and let a query in between them.
QUERY_TEXTS = 8  # So few texts are a search that someone waits for, not an import.
RETRY_SECONDS = 60.0  # Offline, every search would otherwise wait for the hub to time out.


class OnnxEmbedder:
    """`model` is a name on the Hugging Face hub or a folder. Any number of threads may call it at once."""

    _cure = (
        "Connect this machine to the internet once, "
        f"or set the embedding model to a folder that holds {TOKENIZER} and {WEIGHTS[0]}."
    )

    def __init__(
        self, model: str = DEFAULT_MODEL, idle_seconds: float = IDLE_SECONDS, *, stands_back: bool = False
    ) -> None:
        """With `stands_back`, large jobs run at a low priority, for the sake of people who wait for answers."""
        self.name = model
        self._stands_back = stands_back
        self._model = Resident(self._load, idle_seconds)
        self._failure: tuple[float, str] | None = None

    @property
    def loaded(self) -> bool:
        return self._model.loaded

    def embed(self, texts: Sequence[str]) -> Vectors:
        with self._model.in_use() as model:
            return _embed(model, texts, self._stands_back and len(texts) > QUERY_TEXTS)

    def close(self) -> None:
        self._model.close()

    def _load(self) -> _Model:
        if self._failure and time.monotonic() - self._failure[0] < RETRY_SECONDS:
            raise NoEmbedder(self._failure[1])
        try:
            return self._open()
        except Exception as error:  # The hub, the tokenizer and the runtime share no base class.
            cause = str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
            message = f"The embedding model {self.name} could not be loaded: {cause}. {self._cure}"
            self._failure = time.monotonic(), str(error) if isinstance(error, NoEmbedder) else message
            raise NoEmbedder(self._failure[1]) from error

    def _open(self) -> _Model:
        return _Exported(*_find(self.name))


class MultilingualEmbedder(OnnxEmbedder):
    """The public model whose vocabulary the multilingual networks read, from the same download."""

    _cure = "Delete it from the Hugging Face cache, so that it is downloaded again."

    def __init__(self, idle_seconds: float = IDLE_SECONDS, *, stands_back: bool = False) -> None:
        super().__init__(MULTILINGUAL, idle_seconds, stands_back=stands_back)

    def _open(self) -> _Model:
        return _Multilingual()


def _find(name: str) -> tuple[Path, Path]:
    """The weights and the tokenizer. The network is used only if they are not on this machine."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        if files := _files_in(folder):
            return files
        raise FileNotFoundError("the folder lacks the model's files")
    if folder.is_absolute() or name.startswith("."):
        raise FileNotFoundError("there is no such folder")

    from huggingface_hub import constants

    cached = Path(constants.HF_HUB_CACHE, "models--" + name.replace("/", "--"))
    with suppress(OSError):
        if files := _files_in(cached / "snapshots" / (cached / "refs" / "main").read_text().strip()):
            return files
    return _download(name)


def _files_in(folder: Path) -> tuple[Path, Path] | None:
    weights = next((folder / each for each in WEIGHTS if (folder / each).is_file()), None)
    return (weights, folder / TOKENIZER) if weights and (folder / TOKENIZER).is_file() else None


def _download(name: str) -> tuple[Path, Path]:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, LocalEntryNotFoundError

    log.info("Downloading the embedding model %s. This happens once.", name)
    try:
        tokenizer = Path(hf_hub_download(name, TOKENIZER))
        for each in WEIGHTS:
            try:
                return Path(hf_hub_download(name, each)), tokenizer
            except LocalEntryNotFoundError:
                raise
            except EntryNotFoundError:
                continue
    except LocalEntryNotFoundError as error:
        raise ConnectionError("it is not on this machine and the hub did not supply it") from error
    raise FileNotFoundError("it has no ONNX weights")


class _Model(Protocol):
    width: int

    def pieces(self, texts: list[str]) -> list[list[int]]:
        """Each text's, with the marks that open and close it, and at most MOST_TOKENS in all."""

    def states(self, rows: list[list[int]]) -> Vectors:
        """The last layer's, for rows of one length."""


class _Exported:
    """A model that comes as an ONNX file and a tokenizer."""

    def __init__(self, weights: Path, tokenizer: Path) -> None:
        from tokenizers import Tokenizer

        self._session = session(weights)
        self._inputs = {each.name for each in self._session.get_inputs()}
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        marks = self._tokenizer.encode("", padding=None).ids
        self._opening, self._closing = marks[:1], marks[1:]
        self.width: int = self.states([self._tokenizer.encode("hello", padding=None).ids]).shape[2]

    def pieces(self, texts: list[str]) -> list[list[int]]:
        encoded = self._tokenizer.encode_batch(texts, add_special_tokens=False, padding=None, truncation=None)
        room = MOST_TOKENS - len(self._opening) - len(self._closing)
        return [[*self._opening, *each.ids[:room], *self._closing] for each in encoded]

    def states(self, rows: list[list[int]]) -> Vectors:
        ids = np.array(rows, np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Vectors = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        return states


class _Multilingual:
    """Our graph takes the public weights as inputs. As initialisers, the runtime would make copies of them."""

    def __init__(self) -> None:
        self._vocabulary = vocabularies.Multilingual()
        self._session = session(vocabularies.WEIGHTS / "multilingual-embedder.onnx")
        words, *weights = self._session.get_inputs()
        self._weights = {each.name: self._vocabulary.weights.whole(each.name) for each in weights}
        self.width: int = words.shape[2]

    def pieces(self, texts: list[str]) -> list[list[int]]:
        spelt = map(self._vocabulary.pieces, texts)
        return [[vocabularies.OPENING, *each[: MOST_TOKENS - 2], vocabularies.CLOSING] for each in spelt]

    def states(self, rows: list[list[int]]) -> Vectors:
        words = self._vocabulary.vectors([piece for row in rows for piece in row]).reshape(len(rows), -1, self.width)
        states: Vectors = self._session.run(None, {"words": words, **self._weights})[0]
        return states


def _embed(model: _Model, texts: Sequence[str], stands_back: bool) -> Vectors:
    # No token is shorter than a character, and few are longer than sixteen.
    rows = model.pieces([text[: 16 * MOST_TOKENS].encode(errors="replace").decode() for text in texts])
    vectors = np.zeros((len(texts), model.width), np.float32)

    def run(batch: list[int]) -> None:
        vectors[batch] = model.states([rows[index] for index in batch]).sum(axis=1)

    on_all_cores(run, list(_batches([len(row) for row in rows])), stands_back=stands_back)
    return _unit(vectors)


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Texts of one length to a batch, so nothing is padded. The longest go first, so the threads end together."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    for length, alike in groupby(order, lengths.__getitem__):
        while batch := list(islice(alike, max(1, BATCH_TOKENS // max(1, length)))):
            yield batch


def _unit(vectors: Vectors) -> Vectors:
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return vectors
