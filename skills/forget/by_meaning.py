"""Finding what someone wants forgotten when they describe it. It only ever chooses what is previewed."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from skills.core.context import Context
from skills.core.ports.embedder import NoEmbedder
from skills.core.replies import Button, Item, Reply, cmd
from skills.distil.describing import Describer
from skills.memory.cards import is_newest
from skills.memory.languages import embedder_of
from skills.memory.repeats import was_merged
from skills.memory.showing import note
from skills.recall.history import search_history
from skills.text.english import GRAMMAR, among
from skills.text.matching import words
from skills.text.strings import day
from skills.text.vectors import unpack
from skills.text.wording import stem
from store.records import Memory, Status
from store.search.filters import Filters

MOST_CHOICES = 5
# Added to a cosine for all the words and for the topic. One that is over gains if it is called old, or else loses.
WORDS, TOPIC, CALLED_OLD, OVER = 0.4, 0.2, 0.3, 0.15
FITS, SURE = 0.4, 0.6  # The least score that is offered, and the least that goes straight to its preview.
CLEAR, NEAR = 0.12, 0.2  # The lead that needs no choice, and how far behind the best one may be.
_PAST = among("old older previous former last earlier used was were outdated")
_VAGUE = GRAMMAR | _PAST | among("thing stuff bit memory ever")
_ALIKE = ({"home", "contact"}, {"health", "allergy"}, {"diet", "food", "allergy"}, {"device", "software"})


class Described(NamedTuple):
    memories: list[Memory]  # Of any status, best first.
    sure: bool = False  # There is one, and it stands out.


async def described(ctx: Context, description: str) -> Described:
    async with ctx.read() as space_tx:
        memories = [each for each in await space_tx.memories.all(Status) if not was_merged(each)]
    if not memories:
        return Described([])
    said = set(words(description))
    wanted = {stem(word) for word in said - _VAGUE}
    describer = await Describer.of(ctx.app, ctx.profile.id, ctx.space.id)
    topic = (await asyncio.to_thread(describer.describe, description, None)).topic
    topics = {topic}.union(*(each for each in _ALIKE if topic in each))
    scores = await _cosines(ctx, description, memories)
    for memory in memories:
        found = {stem(word) for word in words(memory.text)}
        share = len(wanted & found) / len(wanted) if wanted else 0
        scores[memory.id] += WORDS * share + TOPIC * (memory.topic in topics)
    fitting = [each for each in memories if scores[each.id] >= FITS]
    for memory in fitting:
        newer = (each for each in fitting if each.id in memory.conflicts_with and not is_newest(memory, [each]))
        if memory.status in (Status.SUPERSEDED, Status.EXPIRED) or any(newer):
            scores[memory.id] += CALLED_OLD if said & _PAST else -OVER
    fitting.sort(key=lambda each: -scores[each.id])
    behind = [scores[fitting[0].id] - scores[each.id] for each in fitting]
    if fitting and scores[fitting[0].id] >= SURE and all(gap >= CLEAR for gap in behind[1:]):
        return Described(fitting[:1], sure=True)
    return Described([each for each, gap in zip(fitting[:MOST_CHOICES], behind, strict=False) if gap <= NEAR])


def telling_words(description: str) -> str:
    """What to look for in the history, where no memory fits."""
    return " ".join(word for word in description.split() if word.lower() not in _VAGUE) or description


async def _cosines(ctx: Context, description: str, memories: list[Memory]) -> dict[int, float]:
    with suppress(NoEmbedder):  # Words and topics still find it.
        embedder = await embedder_of(ctx.app, ctx.space.id)
        async with ctx.read() as space_tx:
            vectors = {key: unpack(each) for key, each in (await space_tx.memories.vectors(embedder.name)).items()}
        missing = [each for each in memories if each.id not in vectors]
        asked, *made = await asyncio.to_thread(embedder.embed, [description, *(each.text for each in missing)])
        vectors |= {each.id: vector for each, vector in zip(missing, made, strict=True)}
        return {each.id: float(np.dot(vectors[each.id].ravel(), asked)) for each in memories}
    return dict.fromkeys((each.id for each in memories), 0.0)


def choice(memories: list[Memory], text: str, *, may_return: bool) -> Reply:
    """A list of memories, whose buttons lead to the usual preview."""

    def button(label: str, some: list[Memory]) -> Button:
        return Button(label, "forget", {"ids": [each.id for each in some], "may_return": may_return})

    items = tuple(Item(each.text, note(each), buttons=(button("Preview", [each]),)) for each in memories)
    reply = Reply(text, items=items, ephemeral=True, data={"forgotten": 0, "nearest": [each.id for each in memories]})
    return replace(reply, buttons=(button("Preview all", memories),)) if len(memories) > 1 else reply


async def offer_conversations(ctx: Context, description: str) -> Reply:
    found = await search_history(ctx.app, ctx.space.id, description, Filters(), limit=3 * MOST_CHOICES)
    chats = list({hit.conversation.id: hit.conversation for hit in found.hits if hit.close}.values())[:MOST_CHOICES]
    if not chats:
        return Reply(f"I found no such conversation, so nothing was changed. {cmd('conversations')} lists them.")
    items = (
        Item(each.title, day(each.started_at) or "", buttons=(Button("Preview", "forget", {"chats": [each.id]}),))
        for each in chats
    )
    return Reply("Which conversation do you mean? Nothing is erased yet.", items=tuple(items), ephemeral=True)
