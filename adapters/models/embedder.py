"""A small sentence embedder on ONNX Runtime, loaded when it is needed and unloaded when it is not."""

from __future__ import annotations

import logging
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby, islice
from pathlib import Path

import numpy as np

from adapters.models.runtime import IDLE_SECONDS, Resident, on_all_cores, session
from skills.core.ports.embedder import NoEmbedder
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
            return model.embed(texts, self._stands_back and len(texts) > QUERY_TEXTS)

    def close(self) -> None:
        self._model.close()

    def _load(self) -> _Model:
        if self._failure and time.monotonic() - self._failure[0] < RETRY_SECONDS:
            raise NoEmbedder(self._failure[1])
        try:
            return _Model(*_find(self.name))
        except Exception as error:  # The hub, the tokenizer and the runtime share no base class.
            cause = str(error).strip().partition("\n")[0][:200].rstrip(".") or type(error).__name__
            message = (
                f"The embedding model {self.name} could not be loaded: {cause}. Connect this machine to the internet "
                f"once, or set the embedding model to a folder that holds {TOKENIZER} and {WEIGHTS[0]}."
            )
            self._failure = time.monotonic(), message
            raise NoEmbedder(message) from error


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


class _Model:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        from tokenizers import Tokenizer

        self._session = session(weights)
        self._inputs = {each.name for each in self._session.get_inputs()}
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        marks = self._tokenizer.encode("", padding=None).ids
        self._opening, self._closing = marks[:1], marks[1:]
        self._width = self._states([self._tokenizer.encode("hello", padding=None).ids]).shape[2]

    def embed(self, texts: Sequence[str], stands_back: bool) -> Vectors:
        # No token is shorter than a character, and few are longer than sixteen.
        cut = [text[: 16 * MOST_TOKENS].encode(errors="replace").decode() for text in texts]
        encoded = self._tokenizer.encode_batch(cut, add_special_tokens=False, padding=None, truncation=None)
        room = MOST_TOKENS - len(self._opening) - len(self._closing)
        rows = [[*self._opening, *each.ids[:room], *self._closing] for each in encoded]
        vectors = np.zeros((len(texts), self._width), np.float32)

        def run(batch: list[int]) -> None:
            vectors[batch] = self._states([rows[index] for index in batch]).sum(axis=1)

        on_all_cores(run, list(_batches([len(row) for row in rows])), stands_back=stands_back)
        return _unit(vectors)

    def _states(self, rows: list[list[int]]) -> Vectors:
        ids = np.array(rows, np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Vectors = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        return states


def _batches(lengths: list[int]) -> Iterator[list[int]]:
    """Texts of one length to a batch, so nothing is padded. The longest go first, so the threads end together."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True)
    for length, alike in groupby(order, lengths.__getitem__):
        while batch := list(islice(alike, max(1, BATCH_TOKENS // max(1, length)))):
            yield batch


def _unit(vectors: Vectors) -> Vectors:
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return vectors
