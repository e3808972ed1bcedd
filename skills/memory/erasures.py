"""The record that something was erased, when and by whom, and of the sweeps that are due. It has no words."""

import secrets
import time
from collections.abc import Sequence
from typing import Any

from skills.text.strings import count
from store.database import SpaceTransaction, Transaction

NOTE = "erasures"
SWEEPS = "sweeps"
Sweep = dict[str, Any]
KEPT = 200
NOUNS = {
    "memories": "memory",
    "conversations": "whole conversation",
    "passages": "passage",
    "titles": "title",
    "board": "board entry",
}


def summary(counts: dict[str, int]) -> str:
    parts = [count(counts[name], noun) for name, noun in NOUNS.items() if counts[name]]
    return ", ".join(parts) or "its mentions in my own records and files"


async def all(space_tx: SpaceTransaction) -> list[tuple[float, str, dict[str, int]]]:
    return [(each["at"], each["by"], each["counts"]) for each in await space_tx.notes.get(NOTE) or []]


async def add(space_tx: SpaceTransaction, by: str, counts: dict[str, int]) -> None:
    earlier = await space_tx.notes.get(NOTE) or []
    await space_tx.notes.put(NOTE, [*earlier, {"at": time.time(), "by": by, "counts": counts}][-KEPT:])


async def schedule_sweep(
    tx: Transaction,
    *,
    spaces: Sequence[int] = (),
    indexes: Sequence[int] = (),
    memories: Sequence[int] = (),
    files: Sequence[str] = (),
    search: bool = False,
    folders: Sequence[str] = (),
) -> Sweep:
    """Record what is left to clear, in the transaction that erased the rows. `skills.forget.sweep` does it.

    `spaces` have their indexes rebuilt and their outside copies removed; `indexes` only the first. `files` are the
    fingerprints of paths to delete. With `search`, so are the files in which a forgotten sentence is found.
    """
    sweep = {"id": secrets.token_hex(8), "spaces": spaces, "indexes": indexes, "memories": memories}
    whole: Sweep = sweep | {"files": files, "search": search, "folders": folders}
    await tx.notes.put(SWEEPS, [*(await tx.notes.get(SWEEPS) or []), whole])
    return whole
