"""What is remembered of a home's queue. It is digests and ids: the words stay in Hermes's own files."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field

from skills.core import outbox
from skills.core.replies import Reply, cmd
from skills.forget import chat_replies
from skills.text.fingerprints import digest
from store.agents import Link
from store.database import SpaceTransaction

WANTED = "Hermes wants to save it."  # How the reason of an addition's memory begins.
SEE = f"{cmd('hermes inbox')} lists the changes, and says why any were left alone. {cmd('review')} has the memories."


@dataclass
class Notes:
    stamp: str = ""  # Of the queue, when a look at it was last asked for.
    memories: dict[str, int] = field(default_factory=dict)  # By "write:entry", the memory of each addition.
    cards: dict[str, str] = field(default_factory=dict)  # By write, the version of it that its card shows.
    reported: list[str] = field(default_factory=list)  # The writes that were left alone.
    barred: list[str] = field(default_factory=list)  # Those with words that were forgotten, or that a rule keeps out.

    @classmethod
    async def of(cls, space_tx: SpaceTransaction, link: Link) -> "Notes":
        return cls(**await space_tx.notes.get(f"hermes inbox {link.id}") or {})


@asynccontextmanager
async def noting(space_tx: SpaceTransaction, link: Link) -> AsyncIterator[Notes]:
    yield (notes := await Notes.of(space_tx, link))
    await space_tx.notes.put(f"hermes inbox {link.id}", None if notes == Notes() else vars(notes))


def part(key: bytes, write_key: str, entry: str) -> str:
    """How one addition of a write is known."""
    return f"{write_key}:{digest(key, entry)}"


def post_key(key: str) -> str:
    return f"hermes:{key}"


async def close(space_tx: SpaceTransaction, link: Link, key: str, outcome: str) -> None:
    """Leave one line of a write's card, if it has one."""
    async with noting(space_tx, link) as notes:
        if notes.cards.pop(key, None):
            shelf = await chat_replies.shelf(space_tx.tx, link.profile_id)
            await shelf.posts.rewrite(post_key(key), outbox.dump(Reply(outcome)))
