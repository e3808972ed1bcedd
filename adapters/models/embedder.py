"""A small sentence embedder on ONNX Runtime, loaded when it is needed and unloaded when it is not."""

from __future__ import annotations

import ctypes
import logging
import os
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import chain, groupby, islice
from pathlib import Path

import numpy as np

from skills.core.ports.embedder import NoEmbedder
from skills.text.vectors import Vectors

log = logging.getLogger(__name__)

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER = "tokenizer.json"
MOST_TOKENS = 128  # Of one text. The rest is not read.
BATCH_TOKENS = 256  # Small batches stay in the processor's cache, and let a query in between them.
MOST_THREADS = 4
QUERY_TEXTS = 8  # So few texts are a search that someone waits for, not an import.
RETRY_SECONDS = 60.0  # Offline, every search would otherwise wait for the hub to time out.


class OnnxEmbedder:
    """`model` is a name on the Hugging Face hub or a folder. Any number of threads may call it at once."""

    def __init__(self, model: str = DEFAULT_MODEL, idle_seconds: float = 300.0, *, stands_back: bool = False) -> None:
        """With `stands_back`, large jobs run at a low priority, for the sake of people who wait for answers."""
        self.name = model
        self._stands_back = stands_back
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._model: _Model | None = None
        self._users = 0
        self._timer: threading.Timer | None = None
        self._failure: tuple[float, str] | None = None

    @property
    def loaded(self) -> bool:
        return self._model is not None

    def embed(self, texts: Sequence[str]) -> Vectors:
        return self.embed_parts([[text] for text in texts])[0]

    def embed_parts(self, texts: Sequence[Sequence[str]]) -> tuple[Vectors, Vectors]:
        """For texts cut between words: a row for each text, and a row for each part as read in its text."""
        with self._in_use() as model:
            return model.embed(texts, self._stands_back and len(texts) > QUERY_TEXTS)

    def close(self) -> None:
        """Unloads the model unless it is in use. The next call loads it again."""
        with self._lock:
            if self._users or self._model is None:
                return
            self._model = None
            self._stop_timer()
        # glibc keeps freed memory for the process unless it is asked to hand it back.
        with suppress(OSError, AttributeError):
            ctypes.CDLL("libc.so.6").malloc_trim(0)

    @contextmanager
    def _in_use(self) -> Iterator[_Model]:
        with self._lock:
            self._stop_timer()
            self._model = self._model or self._load()
            self._users += 1
        try:
            yield self._model
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._timer = threading.Timer(self._idle_seconds, self.close)
                    self._timer.daemon = True
                    self._timer.start()

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None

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
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        # A whole batch on each core beats sharing each small matrix among the cores.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every shape of batch.
        options.log_severity_level = 4
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        self._inputs = {each.name for each in self._session.get_inputs()}
        self._tokenizer = Tokenizer.from_file(tokenizer).compile()
        marks = self._tokenizer.encode("", padding=None).ids
        self._opening, self._closing = marks[:1], marks[1:]
        self._width = self._states([self._tokenizer.encode("hello", padding=None).ids]).shape[2]

    def embed(self, texts: Sequence[Sequence[str]], stands_back: bool) -> tuple[Vectors, Vectors]:
        # No token is shorter than a character, and few are longer than sixteen.
        flat = [part[: 16 * MOST_TOKENS].encode(errors="replace").decode() for text in texts for part in text]
        encoded = iter(self._tokenizer.encode_batch(flat, add_special_tokens=False, padding=None, truncation=None))
        pieces = [[each.ids for each in islice(encoded, len(text))] for text in texts]
        room = MOST_TOKENS - len(self._opening) - len(self._closing)
        rows = [[*self._opening, *islice(chain.from_iterable(each), room), *self._closing] for each in pieces]
        firsts = np.cumsum([0, *map(len, texts)]).tolist()
        wholes = np.zeros((len(texts), self._width), np.float32)
        parts = np.zeros((len(flat), self._width), np.float32)

        def run(batch: list[int]) -> None:
            states = self._states([rows[index] for index in batch])
            wholes[batch] = states.sum(axis=1)
            for index, state in zip(batch, states, strict=True):
                start = len(self._opening)
                for row, ids in enumerate(pieces[index], firsts[index]):
                    parts[row] = state[start : start + len(ids)].sum(axis=0)
                    start += len(ids)

        batches = list(_batches([len(row) for row in rows]))
        if len(batches) > 2:
            # Each call has threads of its own, so that a query never queues behind an import.
            with ThreadPoolExecutor(min(_cores(), MOST_THREADS), "embed", _stand_back if stands_back else None) as pool:
                list(pool.map(run, batches))
        else:
            for batch in batches:
                run(batch)
        return _unit(wholes), _unit(parts)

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


def _stand_back() -> None:
    """Only Linux has a priority for each thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(10)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _unit(vectors: Vectors) -> Vectors:
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    return vectors
