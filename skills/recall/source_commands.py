"""The conversation around a memory's quote or a message that was found."""

import re
from typing import Annotated

from pydantic import Field

from skills.core.commands import HIDDEN, POSITIONAL, Arguments, InSpace, command
from skills.core.context import Context
from skills.core.errors import Refusal
from skills.core.replies import Button, Item, Reply, cmd
from skills.memory.decisions import find
from skills.recall.drawing import SPEAKERS, history_is_ephemeral
from skills.text.strings import day, shorten, squeeze
from store.database import SpaceTransaction
from store.records import Conversation, Message

LONGEST_IN_CHAT = 1200  # Of the message that was asked for. Those around it get a third of this.
MOST_AROUND_IN_CHAT = 3
_ID = re.compile(r"(m|#?)([0-9]{1,18})", re.IGNORECASE)


class Source(Arguments):
    id: Annotated[str, POSITIONAL] = Field(
        min_length=1,
        max_length=300,
        description="A memory (12), a message from a search (m345) or a conversation's id.",
    )
    around: int = Field(2, ge=0, le=1000, description="How many messages to show before and after.")
    quote: int = Field(1, ge=1, description="Which of a memory's quotes, if it has several.")
    space: InSpace = None
    at: Annotated[int | None, HIDDEN] = None  # Where in the message the passage that was found begins.
    turned: Annotated[bool, HIDDEN] = False


async def _locate(space_tx: SpaceTransaction, args: Source) -> tuple[Conversation, int | None, int]:
    """The conversation, and the message and the place in it that were meant."""
    # Some vendors number their conversations. A memory of that number comes first.
    chats, named = await space_tx.conversations.keyed(args.id), _ID.fullmatch(args.id)
    if chats and not (named and await space_tx.memories.get(int(named[2]))):
        return chats[0], None, 0
    if named:
        message_id, start = int(named[2]), args.at or 0
        if named[1].lower() != "m":
            (memory,) = await find(space_tx, [int(named[2])])
            if args.quote > len(memory.evidence):
                raise Refusal(f"Memory {memory.id} has no quote {args.quote}. See {cmd(f'why {memory.id}')}.")
            message_id, start = memory.evidence[args.quote - 1].message_id, memory.evidence[args.quote - 1].start
        if held := (await space_tx.conversations.messages([message_id])).get(message_id):
            return (await space_tx.conversations.get([held[0]]))[0], message_id, start
    raise Refusal(f"You have no such message or conversation in this space. Find one with {cmd('search')}.")


def _item(message: Message, start: int, longest: int | None, *, meant: bool) -> Item:
    text = message.text
    if longest and len(text) > longest:
        start = max(0, min(start - longest // 4, len(text) - longest))
        text = ("…" if start else "") + shorten(text[start:], longest)
    parts = (SPEAKERS[message.author], day(message.said_at), f"m{message.id}", "this one" if meant else "")
    return Item(text, " · ".join(filter(None, parts)))


@command("source", "Show the conversation around a memory or a message.", topic="Find")
async def source(ctx: Context, args: Source) -> Reply:
    async with ctx.read() as space_tx:
        chat, meant, start = await _locate(space_tx, args)
    messages, around = chat.messages, args.around if ctx.local else min(args.around, MOST_AROUND_IN_CHAT)
    middle = next((place for place, each in enumerate(messages) if each.id == meant), around)
    first, after = max(0, middle - around), min(len(messages), middle + around + 1)
    shown, marked = messages[first:after], None if args.turned else meant
    items = []
    for message in shown:
        this = message.id == marked
        longest = None if ctx.local else LONGEST_IN_CHAT // (1 if this else 3)
        items.append(_item(message, start if this else 0, longest, meant=this))
    turns = {"Earlier": max(0, first - 1 - around)} if first else {}
    turns |= {"Later": min(len(messages) - 1, after + around)} if after < len(messages) else {}
    return Reply(
        f"From {chat.source}, {day(chat.started_at) or 'undated'}. Messages {first + 1} to {after} of {len(messages)}.",
        shorten(squeeze(chat.title), 100) or "Untitled",
        items=tuple(items),
        link=chat.url,
        buttons=tuple(
            Button(label, "source", {"id": f"m{messages[to].id}", "around": around, "turned": True})
            for label, to in turns.items()
        ),
        ephemeral=history_is_ephemeral(ctx),
        replaces=args.turned,
        data={
            "conversation": chat.key,
            "title": chat.title,
            "source": chat.source,
            "date": day(chat.started_at),
            "url": chat.url,
            "message": meant,
            "messages": [{"message": m.id, "author": m.author, "date": day(m.said_at), "text": m.text} for m in shown],
        },
    )
