"""What a life runs without: the trained models, whose judgement is no part of it, and two costs of the drivers."""

import re
import zlib
from contextlib import contextmanager
from dataclasses import replace
from unittest.mock import patch

import numpy as np

from skills.memory.changes import editing
from skills.memory.gate import DESTINATIONS
from store.records import Kind, Memory, Status


class Hashes:
    """In place of the embedding model."""

    name = "hashes"

    def embed(self, texts):
        return np.eye(384, dtype=np.float32)[[zlib.crc32(each.encode()) % 384 for each in texts]]


def plain(text):
    return Memory(text, Kind.IDENTITY, DESTINATIONS[Kind.IDENTITY], 0.8, Status.ACTIVE)


async def distil(ctx, chance):
    """Make memories of some of the facts that have just been imported."""
    async with ctx.write() as space_tx, editing(ctx.app, space_tx, "test") as editor:
        waiting = await space_tx.conversations.waiting(None)
        messages = [message for each in waiting for message in each.messages]
        quoted = {each[0] for each in await space_tx.memories.quoted(message.id for message in messages)}
        for message in (each for each in messages if each.id not in quoted):
            if (fact := re.match(r"I keep a \w+", message.text)) and chance.random() < 0.6:
                status = chance.choice([Status.ACTIVE] * 3 + [Status.PENDING])
                await editor.add(memory := replace(plain(fact[0]), status=status))
                await space_tx.memories.add_evidence(memory.id, message.id, *fact.span())
        await space_tx.conversations.mark_distilled(waiting)


async def _at_once(_connection, call, *arguments, **named):
    return call(*arguments, **named)


@contextmanager
def in_place():
    with (
        patch("skills.distil.describing.Describer.describe", lambda _, said, at: plain(said)),
        patch("skills.memory.compare.index.judge", lambda *_, **__: None),
        # A life does one thing at a time, and would spend half of it handing statements to a thread and back.
        patch("aiosqlite.Connection._execute", _at_once),
        # A quarter of its round trips would ask PostgreSQL whether it is still there.
        patch("sqlalchemy.dialects.postgresql.asyncpg.PGDialect_asyncpg.do_ping", lambda *_: True),
    ):
        yield
