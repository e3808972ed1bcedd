"""Hits as the entries of a reply."""

from dataclasses import replace

from skills.core.context import Context
from skills.core.replies import Button, Item, Quote
from skills.memory.showing import VEILING_PLATFORMS, item, limits
from skills.recall.results import MemoryHit, MessageHit
from skills.text.strings import day, shorten, squeeze
from store.records import Author

SPEAKERS = {Author.PERSON: "you", Author.PASTED: "pasted text", Author.ASSISTANT: "the assistant"}


def history_is_ephemeral(ctx: Context) -> bool:
    """Whether passages of the history go in an ephemeral message, as nothing marks the sensitive ones."""
    return ctx.caller.place.platform in VEILING_PLATFORMS


def memory_item(hit: MemoryHit) -> Item:
    memory = hit.memory
    if not hit.shared:
        return item(memory)
    parts = ("household", memory.reason.rstrip("."), memory.kind.value, day(memory.said_at), limits(memory))
    return replace(item(memory, quoted=False), note=" · ".join(filter(None, parts)), buttons=())


def message_item(hit: MessageHit) -> Item:
    chat, name = hit.conversation, f"m{hit.message.id}"
    caption = f"{SPEAKERS[hit.message.author]}, {day(hit.said_at) or 'undated'}"
    lines = [shorten(squeeze(chat.title), 100) or "Untitled"]
    buttons = [Button("Source", "source", {"id": name, "at": hit.span[0]})]
    if gone := hit.superseded:
        now = f" Now: {shorten(squeeze(gone.now.text), 200)}" if gone.now else ""
        lines.append(f"Superseded on {day(gone.memory.ended_at) or 'an unknown day'}.{now}")
        buttons.append(Button("Timeline", "history", {"id": str(gone.memory.id), "timeline": True}))
    return Item(
        "\n".join(lines),
        " · ".join(filter(None, (name, chat.source, chat.project and f"project {shorten(chat.project, 60)}"))),
        (Quote(hit.quote, caption, chat.url),),
        tuple(buttons),
    )
