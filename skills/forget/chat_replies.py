"""Answers that stay in a chat. Each is recorded by keyed digests of its words, so that forgetting can delete it."""

import asyncio
import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict
from itertools import pairwise

from skills.core import outbox
from skills.core.app import App
from skills.core.chat import Place, Sent
from skills.core.replies import Reply
from skills.memory import erasures, sharing
from skills.text.matching import is_unspaced, words
from skills.text.wording import FILLERS, stem
from store.database import SpaceTransaction, Transaction

_MARK = 4  # Bytes.
_RUN = 3  # An answer may shorten what it quotes, so this many words in a row count as showing it.


async def shelf(tx: Transaction, profile_id: int) -> SpaceTransaction:
    """The space in which a profile's answers are recorded: its first, because a chat has no spaces."""
    return tx.space((await tx.profiles.spaces(profile_id))[0].id)


async def note(app: App, sent: Sent, reply: Reply, at: float) -> None:
    """Record the digests of an answer that was sent. `at` is when the reply was made."""
    # A file is an export, which may be the person's only copy once they have erased their profile.
    if not reply.private or reply.files:
        return
    marks = await asyncio.to_thread(_marks, app.db.key, _texts(reply))
    async with app.db.write() as tx:
        if not (profile := await tx.profiles.of_peer(sent.place.peer)):
            return
        space_tx = await shelf(tx, profile.id)
        post_id = await space_tx.posts.add_marks(asdict(sent.place), sent.message, marks)
        if await outdated(tx, sent.place.peer, at):
            await space_tx.posts.withdraw([post_id])


async def post(app: App, space_tx: SpaceTransaction, profile_id: int, place: Place, reply: Reply, key: str) -> None:
    """Queue a message whose words are no memory's, recorded as an answer is."""
    kept = await shelf(space_tx.tx, profile_id)
    await outbox.post(app, kept, place, await outbox.bind(app, space_tx, reply), key=key)
    await kept.posts.mark(key, _marks(app.db.key, _texts(reply)))


async def outdated(tx: Transaction, peer: str, at: float) -> bool:
    """Whether something was erased while an answer was on its way. Those words are no longer there to compare."""
    if not (profile := await tx.profiles.of_peer(peer)):
        return True
    spaces = await tx.profiles.spaces(profile.id)
    return max([when for space in spaces for when, _, _ in await erasures.all(tx.space(space.id))], default=0) > at


async def take_back(
    app: App, space_tx: SpaceTransaction, texts: Iterable[str], topics: Iterable[Sequence[str]] = ()
) -> int:
    """Delete the chat answers that show part of a text, or all the words of a topic. Returns how many."""
    if not (answers := await space_tx.posts.marks()):
        return 0

    def showing() -> list[int]:
        signs = [run for text in set(texts) for run in _runs(_units(text))]
        signs += [[unit for word in topic for unit in _grams(_units(word))] for topic in topics]
        sought: dict[bytes, list[set[bytes]]] = {}
        for sign in filter(None, signs):
            marks = {_mark(app.db.key, each) for each in sign}
            sought.setdefault(min(marks), []).append(marks)

        def shows(packed: bytes) -> bool:
            held = {packed[at : at + _MARK] for at in range(0, len(packed), _MARK)}
            return any(sign <= held for mark in held & sought.keys() for sign in sought[mark])

        return [post_id for post_id, packed in answers.items() if shows(packed)]

    found = await asyncio.to_thread(showing)
    await space_tx.posts.withdraw(found)
    return len(found)


async def take_back_shared(app: App, tx: Transaction, memory_ids: Collection[int]) -> None:
    """Delete every member's answers that show the household's copies of these. The owner is told no count."""
    common, copies = await sharing.household(tx)
    shared = await common.memories.some(copy for key, copy in (await copies.originals()).items() if key in memory_ids)
    for profile in await tx.profiles.all() if shared else ():
        await take_back(app, await shelf(tx, profile.id), [each.text for each in shared])


def _texts(reply: Reply) -> Iterator[str]:
    yield from (reply.title, reply.text, reply.verbatim, reply.link or "", reply.note, *reply.retells)
    yield from (part for fact in reply.facts for part in fact)
    yield from (part for item in reply.items for part in (item.heading, item.text, item.note))
    for quote in (*reply.quotes, *(quote for item in reply.items for quote in item.quotes)):
        yield from (quote.text, quote.caption, quote.url or "")
    yield from (each.value for each in (reply.form.inputs if reply.form else ()))


def _units(text: str) -> list[str]:
    """The stems of its words, without the little ones. Of a script without spaces, its letters."""
    found = (word for word in words(text) if word not in FILLERS)
    return [unit for word in found for unit in (word if is_unspaced(word) else [stem(word)])]


def _grams(units: Sequence[str]) -> list[str]:
    """Each pair of neighbouring units, or the unit itself if there is only one."""
    return [*map(" ".join, pairwise(units))] or list(units)


def _runs(units: Sequence[str]) -> list[list[str]]:
    return [_grams(units[at : at + _RUN]) for at in range(max(1, len(units) - _RUN + 1))]


def _mark(key: bytes, gram: str) -> bytes:
    return hashlib.blake2b(gram.encode(), key=key, digest_size=_MARK, person=b"answer").digest()


def _marks(key: bytes, texts: Iterable[str]) -> bytes:
    grams = {gram for units in map(_units, texts) for gram in (*units, *_grams(units))}
    return b"".join(sorted(_mark(key, each) for each in grams))
