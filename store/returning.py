"""Messages that were cut with `--may-return` take their words again from the next import that has them."""

from collections import Counter
from collections.abc import Mapping

from store.bound import Bound
from store.records import Conversation
from store.search.keywords import keyword_index
from store.tables.history import conversations, messages, sentence_vectors
from store.tables.memory import evidence

MARK = {"may_return": "1"}  # Among such a message's hints.


def is_marked(hints: Mapping[str, str] | None) -> bool:
    return MARK.items() <= (hints or {}).items()


class Returning(Bound):
    async def refill(self, arriving: Mapping[int, Conversation]) -> Counter[int]:
        """`arriving` is by the ids of stored conversations. Returns how many messages of each were filled again."""
        filled = Counter[int]()
        hinted = (messages.c.conversation_id.in_(arriving), messages.c.hints.is_not(None))
        rows = (await self._select(messages, *hinted)).all() if arriving else []
        marked = [row for row in rows if is_marked(row.hints)]
        offered = {(at, m.key): m for at in {row.conversation_id for row in marked} for m in arriving[at].messages}
        for row in marked:
            new = offered.get((row.conversation_id, row.key))
            if new and not is_marked(new.hints) and await self._replace(row.id, row.text, new.text, new.hints):
                filled[row.conversation_id] += 1
        for key in filled:
            await self._update(conversations, conversations.c.id == key, title=arriving[key].title, distilled_through=0)
        return filled

    async def _replace(self, message_id: int, old: str, new: str, hints: Mapping[str, str] | None) -> bool:
        """False, with nothing changed, if the new text lacks the quote of a memory."""
        quotes = (await self._select(evidence, message_id=message_id)).all()
        places = {row.id: (new.find(old[row.start : row.end]), row) for row in quotes}
        if any(start < 0 for start, _ in places.values()):
            return False
        index, chosen = keyword_index(self.connection, self.space_id, messages), messages.c.id == message_id
        await index.remove(chosen)
        await self._update(messages, chosen, text=new, hints=hints)
        await index.add(chosen)
        await self._delete(sentence_vectors, sentence_vectors.c.message_id == message_id)
        await self._delete(evidence, evidence.c.message_id == message_id)
        moved = [row._asdict() | {"start": at, "end": at + row.end - row.start} for at, row in places.values()]
        await self._insert_new(evidence, moved)
        return True
