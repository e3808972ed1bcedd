"""The export that holds everything: a JSON record to a line, in an order that does not change."""

import json
from collections import Counter
from collections.abc import AsyncIterator
from dataclasses import asdict
from typing import Any

from skills.core.context import Context
from skills.core.ports.saved import MARK, VERSION
from skills.export import preferences
from skills.export.contents import in_full
from skills.text.fingerprints import digest
from store.database import SpaceTransaction
from store.memories import FIELDS
from store.records import Conversation, Form, Sensitivity, Status

NAME = "hearthkeep.jsonl"
# Readers that split on every Unicode line end would cut a record at these.
_LINE_ENDS = str.maketrans({each: f"\\u{ord(each):04x}" for each in "\x85\u2028\u2029"})


def installation(key: bytes) -> str:
    return digest(key, "this installation")


def _line(sort: str, values: dict[str, Any]) -> str:
    return json.dumps({MARK: sort, **values}, ensure_ascii=False).translate(_LINE_ENDS) + "\n"


async def _memories(space_tx: SpaceTransaction, tally: Counter[str]) -> list[str]:
    rest = space_tx.export_rows
    memories = await space_tx.memories.all(Status)
    histories, contradicts, keys = await rest.histories(), await rest.contradictions(), await rest.quoted_keys()
    visible = {memory.id for memory in memories}
    tally.update(memories=len(memories), sensitive=sum(each.sensitivity != Sensitivity.NONE for each in memories))
    lines = []
    for memory in memories:
        values = {name: getattr(memory, name) for name in ("id", *FIELDS) if name != "task_id"}
        values["evidence"] = [
            {"quote": e.quote, "source": e.source, "conversation": e.conversation, "message": keys[e.message_id]}
            | {"start": e.start}
            for e in memory.evidence
        ]
        values["contradicts"] = sorted(visible.intersection(contradicts[memory.id]))
        names = ("at", "by", "action", "batch", "before", "after")
        values["history"] = [{name: getattr(each, name) for name in names} for each in histories[memory.id]]
        lines.append(_line("memory", values))
    return lines


async def _tasks(space_tx: SpaceTransaction) -> list[str]:
    """The lines for the person's own tasks. The bot's jobs mean nothing anywhere else."""
    names = ("title", "status", "created_at", "due_at", "memory_id")
    return [
        _line(
            "task",
            {name: getattr(task, name) for name in names}
            | {"comments": list(map(asdict, await space_tx.tasks.comments(task.id)))},
        )
        for task in await space_tx.tasks.all()
        if not task.kind
    ]


def _conversation(conversation: Conversation, needs_model: bool) -> str:
    names = ("source", "key", "title", "started_at", "url", "project", "form", "claimed")
    messages = [
        {"key": each.key, "author": each.author, "said_at": each.said_at, "text": each.text}
        | ({"hints": each.hints} if each.hints else {})
        for each in conversation.messages
    ]
    distilled = all(each.id <= conversation.distilled_through for each in conversation.messages)
    return _line(
        "conversation",
        {name: getattr(conversation, name) for name in names}
        | {"distilled": distilled, "needs_model": needs_model, "messages": messages},
    )


async def lines(ctx: Context, tally: Counter[str]) -> AsyncIterator[str]:
    """The lines of the export.

    Memories come first: in a file that is cut short, a conversation marked as distilled then has its memories.
    """
    yield _line("export", {"version": VERSION})
    if settings := preferences.of(ctx.preferences):
        yield _line("settings", asdict(settings))
    async with ctx.read() as space_tx:
        memories, tasks = await _memories(space_tx, tally), await _tasks(space_tx)
        barred = {
            "forgotten": await space_tx.fingerprints.all("forgotten"),
            "rejected": await space_tx.fingerprints.all("rejected"),
        }
        listed = await space_tx.conversations.newest(brief=True, forms=Form)
        needing = await space_tx.export_rows.needing_model()
    tally.update(tasks=len(tasks))
    yield "".join(memories + tasks)
    if any(barred.values()):
        yield _line(
            "fingerprints", {"installation": installation(ctx.app.db.key)} | {k: sorted(barred[k]) for k in barred}
        )
    listed.sort(key=lambda each: (each.started_at or 0, each.source, each.key))
    async for conversation in in_full(ctx, [each.id for each in listed]):
        tally.update(conversations=conversation.form in (Form.CHAT, Form.SHARE))
        yield _conversation(conversation, conversation.id in needing)
    yield _line("end", {})
