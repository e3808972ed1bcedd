"""Supervising the bot: a lock against a second one, a heartbeat file, and a delay after repeated crashes."""

import hashlib
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from filelock import FileLock, Timeout
from pydantic import TypeAdapter

from skills.core.disk import write_whole
from skills.core.errors import Refusal

PULSE_SECONDS = 15.0
STALE_SECONDS = 120.0
FREE_STARTS = 3
CRASH_WINDOW = 3600.0
LONGEST_PAUSE = 600.0
T = TypeVar("T")


def _file(data: Path, name: str) -> Path:
    (data / "run").mkdir(mode=0o700, exist_ok=True)
    return data / "run" / name


def _read(path: Path, shape: type[T]) -> T | None:
    try:
        return TypeAdapter(shape).validate_json(path.read_bytes())
    except (OSError, ValueError):
        return None


def _write(path: Path, value: object) -> None:
    # A full disk must not stop the bot from starting, or from saying that the disk is full.
    with suppress(OSError):
        write_whole(path, json.dumps(value))


@contextmanager
def only_bot(data: Path) -> Iterator[None]:
    """Two bots on one folder would answer everything twice, and spoil each other's Matrix keys."""
    try:
        held = FileLock(_file(data, "bot"), mode=0o600).acquire(blocking=False)
    except Timeout:
        raise Refusal(f"The bot is running on {data}. Stop it first.") from None
    with held:
        yield


def _mark(data: Path, key: bytes) -> Path:
    return _file(data, f"household-{hashlib.blake2b(key, digest_size=8).hexdigest()}")


def mark_folder(data: Path, key: bytes) -> None:
    """Record that this folder holds the files of the household whose key this is."""
    with suppress(OSError):
        _mark(data, key).touch(mode=0o600)


def is_marked(data: Path, key: bytes) -> bool:
    return _mark(data, key).exists()


def note_start(data: Path) -> float:
    """How long to wait before connecting. Discord resets the token of a bot that signs in a thousand times a day."""
    path, now = _file(data, "starts.json"), time.time()
    crashes = [at for at in _read(path, list[float]) or [] if at > now - CRASH_WINDOW]
    _write(path, [*crashes, now])
    return 0.0 if len(crashes) < FREE_STARTS else min(5.0 * 2 ** min(len(crashes) - FREE_STARTS, 10), LONGEST_PAUSE)


def note_clean_stop(data: Path) -> None:
    for name in ("starts.json", "pulse.json"):
        _file(data, name).unlink(missing_ok=True)


def pulse(data: Path, refused: dict[str, str]) -> None:
    _write(_file(data, "pulse.json"), [time.time(), refused])


def why_unhealthy(data: Path) -> str | None:
    """Why the bot is not healthy, if it is not."""
    if not (last := _read(data / "run" / "pulse.json", tuple[float, dict[str, str]])):
        return "The bot is not running."
    at, refused = last
    if (age := time.time() - at) > STALE_SECONDS:
        return f"The bot has not reached its database for {age:.0f} s. Look at its log."
    return " ".join(f"{name.capitalize()} is off: {why}" for name, why in refused.items()) or None
