from skills.core.ports.embedder import NoEmbedder
from store.records import Author, Conversation, Message
from tests.support.chatgpt import epoch
from tests.support.household import embedder


class Missing:
    name = embedder().name

    def embed(self, texts):
        raise NoEmbedder("There is no model.")


class Another:
    """A model whose vectors have another name, another width and another order."""

    name = "another"

    def embed(self, texts):
        return embedder().embed(texts)[:, :3:-1].copy()


async def stores(member, key, words, source="chatgpt", project=None, date="2026-03-01", author=Author.PERSON):
    """Put a conversation in the history as if it had been distilled while there was no embedder."""
    conversation = Conversation(source, key, "Untitled", [Message(key, author, words)], epoch(date), project=project)
    async with (await member.context()).write() as space_tx:
        await space_tx.conversations.add([conversation])
        await space_tx.conversations.mark_distilled(await space_tx.conversations.get([conversation.id]))
    return conversation.id


async def recalled(member, line):
    return [each["text"] for each in (await member.do(f"recall {line}")).data]


async def searched(member, line):
    return [each["conversation"] for each in (await member.do(f"search {line}")).data]
