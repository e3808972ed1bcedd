import pytest

from skills.forget import forgetting
from skills.memory.changes import editing
from skills.memory.gate import DESTINATIONS
from store.records import Author, Conversation, Kind, Memory, Message, Status
from tests.support.chatgpt import epoch


async def talk(member, key, title, *turns, facts=(), status=Status.ACTIVE, task=None, **fields):
    """Store a conversation whose turns alternate, the person first. Each fact is a quote, or a text and its quote."""
    ctx, time = await member.context(), epoch("2026-03-01")
    authors = (Author.PERSON, Author.ASSISTANT)
    messages = [Message(f"{key}-{at}", authors[at % 2], text, time + at) for at, text in enumerate(turns)]
    ids = []
    async with ctx.write() as space_tx, editing(ctx.app, space_tx, "test") as editor:
        await space_tx.conversations.add(
            [source := Conversation("chatgpt", key, title, messages, time, **fields)], task
        )
        (source,) = await space_tx.conversations.get([source.id])
        await space_tx.conversations.mark_distilled([source])
        for fact in facts:
            text, quote = (fact, fact) if isinstance(fact, str) else fact
            message = next(each for each in source.messages if quote in each.text)
            if not isinstance(memory_id := text, int):
                memory = Memory(text, Kind.IDENTITY, DESTINATIONS[Kind.IDENTITY], 0.8, status, said_at=time)
                await editor.add(memory)
                memory_id = memory.id
            start = message.text.index(quote)
            await space_tx.memories.add_evidence(memory_id, message.id, start, start + len(quote))
            ids.append(memory_id)
    await member.home.bot.drain()
    return ids


async def stored(member, key):
    """The title and the texts of a conversation, or None."""
    async with (await member.context()).read() as space_tx:
        found = await space_tx.conversations.keyed(key)
    return [found[0].title, *(each.text for each in found[0].messages)] if found else None


def meanwhile(monkeypatch, work):
    """Have something happen between the making of a plan and its transaction."""
    forget = forgetting.forget

    async def late(*arguments, **named):
        monkeypatch.setattr(forgetting, "forget", forget)
        await work()
        return await forget(*arguments, **named)

    monkeypatch.setattr(forgetting, "forget", late)


@pytest.fixture
async def illness(sam):
    """The ids of a memory to forget and of one from the same message."""
    return await talk(
        sam,
        "c1",
        "Cooking with Zorblaxia",
        "Hello there. I was diagnosed with zorblaxia last spring. I live in Leeds. What can I cook?",
        "Sorry to hear it. People with Zorblaxia's symptoms should avoid salt.\nTry a lentil soup.",
        facts=["I was diagnosed with zorblaxia last spring", "I live in Leeds"],
    )
