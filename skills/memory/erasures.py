"""The record that something was forgotten, when and by whom. It has counts and no words."""

import time

from skills.text.strings import count
from store.database import SpaceTransaction

NOTE = "erasures"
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
