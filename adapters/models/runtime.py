"""Running ONNX models on a small machine: loaded when needed, unloaded when idle, and one input to a core."""

import ctypes
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Generic, TypeVar

import onnxruntime

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 4
IDLE_SECONDS = 300.0


class Resident(Generic[T]):
    """Something large that is kept in memory only while it is used. Any number of threads may use it at once."""

    def __init__(self, load: Callable[[], T], idle_seconds: float = IDLE_SECONDS) -> None:
        self._load = load
        self._idle_seconds = idle_seconds
        self._lock = threading.Lock()
        self._held: T | None = None
        self._users = 0
        self._idle_at = 0.0
        self._timer: threading.Timer | None = None

    @property
    def loaded(self) -> bool:
        return self._held is not None

    @contextmanager
    def in_use(self) -> Iterator[T]:
        with self._lock:
            if self._held is None:
                self._held = self._load()
            self._users += 1
        try:
            yield self._held
        finally:
            with self._lock:
                self._users -= 1
                self._idle_at = time.monotonic() + self._idle_seconds
                if not self._timer:  # A timer is a thread, too dear to start for each use.
                    self._start_timer()

    def peek(self) -> T:
        """For a use too short and too frequent to restart the idle time."""
        if (held := self._held) is not None:
            return held
        with self.in_use() as held:
            return held

    def close(self) -> None:
        """Unloads it unless it is in use. The next use loads it again."""
        with self._lock:
            if self._users or self._held is None:
                return
            self._held = None
            self._stop_timer()
        # glibc keeps freed memory for the process unless it is asked to hand it back.
        with suppress(OSError, AttributeError):
            ctypes.CDLL("libc.so.6").malloc_trim(0)

    def _start_timer(self) -> None:
        self._timer = threading.Timer(self._idle_at - time.monotonic(), self._close_if_idle)
        self._timer.daemon = True
        self._timer.start()

    def _close_if_idle(self) -> None:
        with self._lock:
            self._stop_timer()
            if time.monotonic() < self._idle_at:
                self._start_timer()
                return
        self.close()

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None


def session(weights: Path, options: onnxruntime.SessionOptions | None = None) -> onnxruntime.InferenceSession:
    options = options or onnxruntime.SessionOptions()
    # A whole input on each core beats sharing each small matrix among the cores.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for every shape of input.
    options.log_severity_level = 4
    onnxruntime.disable_telemetry_events()
    # That fused kernel is not vectorised, and takes three times as long as the two that it replaces.
    return onnxruntime.InferenceSession(
        str(weights), options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


def on_all_cores(work: Callable[[T], R], items: Sequence[T], *, stands_back: bool) -> list[R]:
    """With `stands_back` it runs at a low priority, for the sake of people who wait for answers."""
    if len(items) <= 2:
        return list(map(work, items))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # Each call has threads of its own, so that a query never queues behind an import.
    with ThreadPoolExecutor(min(cores, MOST_THREADS), "model", _stand_back if stands_back else None) as pool:
        return list(pool.map(work, items))


def _stand_back() -> None:
    """Only Linux has a priority for each thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(10)
