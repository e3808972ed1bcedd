"""Search and recall, measured inside one process.

    python -m tests.benchmarks.search recall          invented questions that are worded unlike their memories
    python -m tests.benchmarks.search history         LongMemEval, in two halves: weights were chosen on the first
    python -m tests.benchmarks.search speed [SCALE]   a running bot's reply times on the reference export

Embedding takes minutes, so sentences' vectors are kept in the file that VECTORS names, if that is set.
"""

import asyncio
import json
import os
import pickle
import re
import sys
import tempfile
import time
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import numpy as np

from skills.memory.gate import DESTINATIONS
from skills.recall import indexing
from skills.recall.cues import make_cues
from skills.recall.history import search_history
from skills.recall.memories import recall_memories
from skills.text.vectors import pack, unpack
from store.records import Author, Conversation, Kind, Memory, Message, Status
from store.search import nearest
from tests.support.household import embedder, household
from tests.support.shared import shared

INVENTED = Path(__file__).parents[1] / "recall" / "questions.txt"


class Remembering:
    """Embeds each sentence once. The tag that tells the copies of a larger export apart is not read."""

    def __init__(self):
        self.name = embedder().name
        self.path = os.environ.get("VECTORS") and Path(os.environ["VECTORS"])
        self.known = pickle.loads(self.path.read_bytes()) if self.path and self.path.exists() else {}

    def embed(self, texts):
        texts = [re.sub(r" \(#\d+\)$", "", each) for each in texts]
        if new := list(set(texts) - self.known.keys()):
            self.known.update(zip(new, map(pack, embedder().embed(new)), strict=True))
        return np.array([unpack(self.known[each]) for each in texts])

    def close(self):
        if self.path:
            self.path.write_bytes(pickle.dumps(self.known))


def tools():
    sys.path.insert(0, str(shared("tools")))
    import exports

    return exports


def questions():
    return tools().read_lines(shared("data/longmemeval/questions.jsonl.gz"))


def epoch(date):
    return datetime.strptime(date[:10], "%Y/%m/%d").replace(tzinfo=UTC).timestamp()


async def store(ctx, chats, titled=False):
    """Store and index (key, time, [(author, text)]) as distilling would, without looking for memories."""
    chats = iter(chats)
    while some := list(islice(chats, 200)):
        batch = [
            Conversation(
                "chatgpt",
                key,
                turns[0][1][:40] if titled else "",
                [Message(str(n), *turn, at + 30 * n) for n, turn in enumerate(turns)],
                at,
            )
            for key, at, turns in some
        ]
        async with ctx.write() as space_tx:
            await space_tx.conversations.add(batch)
            batch = await space_tx.conversations.get(each.id for each in batch)
            await space_tx.conversations.mark_distilled(batch)
            typed = [message for each in batch for message in each.messages if message.author == Author.PERSON]
            await space_tx.conversations.put_vectors(indexing.embedded(ctx.app.ports.embedder(), typed))


async def remember(ctx, facts):
    async with ctx.write() as space_tx:
        for kind, words in facts:
            await space_tx.memories.add(
                Memory(words, Kind(kind), DESTINATIONS[kind], 1, Status.ACTIVE), by="", batch=""
            )
    await make_cues(ctx.app, ctx.space.id, len(facts))


def percent(values):
    return round(100 * float(np.mean(values)), 1)


async def recall(home):
    """Each person has the next one's memories too, which makes about ninety to choose among."""
    people = [
        [line.split(" | ") for line in block.splitlines() if not line.startswith("#")]
        for block in INVENTED.read_text(encoding="utf-8").split("\n\n")
    ]
    found = []
    for number, person in enumerate(people):
        ctx = await home.operator(f"p{number}").context()
        await remember(ctx, [line[:2] for line in person + people[(number + 1) % len(people)]])
        for _, answer, question in person:
            hits = (await recall_memories(home.app, ctx.space.id, question)).hits
            found.append(answer in [hit.memory.text for hit in hits])
    return {"questions": len(found), "answer_in_top_5": percent(found)}


async def history(home):
    rows = []
    for number, question in enumerate(questions()):
        ctx, sessions = await home.operator(f"p{number}").context(), {s["id"]: s for s in question["sessions"]}
        reply = (Author.ASSISTANT, "Here you go.")
        said = {key: [t for turn in s["turns"] for t in ((Author.PERSON, turn), reply)] for key, s in sessions.items()}
        await store(ctx, [(key, epoch(sessions[key]["date"]), turns) for key, turns in said.items()])
        found = await search_history(
            home.app, ctx.space.id, question["question"], limit=50, today=epoch(question["asked"])
        )
        chats = set(list(dict.fromkeys(hit.conversation.key for hit in found.hits))[:5])
        answers = {key for key, s in sessions.items() if s["answer"]}
        evidence = {(key, s["turns"][n]) for key, s in sessions.items() for n in s["evidence"]}
        turns = {(hit.conversation.key, hit.message.text) for hit in found.hits[:10]}
        rows.append((bool(answers & chats), answers <= chats, len(evidence & turns) / len(evidence)))
    names = ("any_chat_at_5", "all_chats_at_5", "turn_recall_at_10")
    halves = {"tuned on": rows[::2], "held out": rows[1::2]}
    return {half: dict(zip(names, map(percent, zip(*each, strict=True)), strict=True)) for half, each in halves.items()}


async def timed(member, lines):
    """Milliseconds. On a busy machine the processor time, of all threads together, is the fairer guide."""
    times = []
    for line in lines:
        wall, processor = time.perf_counter(), time.process_time()
        assert not (await member.do(line, drain=False)).refused
        times.append((time.perf_counter() - wall, time.process_time() - processor))
    (median, _), (wall, processor) = (1000 * np.percentile(times, [50, 95], axis=0)).round().tolist()
    return {"first": round(1000 * times[0][0]), "median": median, "p95": wall, "processor_p95": processor}


async def speed(home, scale="1"):
    sam, chats = home.member("sam"), tools().read_lines(shared("data/longmemeval/chats.jsonl.gz"))
    ctx, authors = await sam.context(), {"user": Author.PERSON, "assistant": Author.ASSISTANT}
    for copy in range(int(scale)):
        tagged = ([(authors[role], text + f" (#{copy})" * bool(copy)) for role, text in chat] for chat in chats)
        await store(
            ctx, ((f"{copy}-{n}", tools().START + 43_200 * n, turns) for n, turns in enumerate(tagged)), titled=True
        )
    own = [
        text.partition(". ")[0][:200] for chat in chats for role, text in chat if role == "user" and text[:2] == "I'"
    ]
    await remember(ctx, [("identity", each) for each in own[:1000]] * int(scale))
    home.app.ports.embedder().close()
    home.app.ports.embedder.provide(embedder)
    serving = asyncio.create_task(home.bot.serve())
    try:
        return await speeds(sam)
    finally:
        serving.cancel()
        await asyncio.gather(serving, return_exceptions=True)


async def speeds(sam):
    asked = [each["question"] for each in questions()]
    words = [max(re.findall(r"\w+", each), key=len) for each in asked]
    return {
        "search": await timed(sam, [f"search {each} --today 2024-06-01" for each in asked]),
        "search with filters": await timed(sam, [f"search {each} --since 2024 --source chatgpt" for each in asked]),
        "search with a filter that few pass": await timed(sam, [f"search {each} --until 2023-01" for each in asked]),
        "search for one word": await timed(sam, [f"search {each}" for each in words]),
        "recall": await timed(sam, [f"recall {each}" for each in asked[:60]]),
        "vectors_held_mb": round(
            sum(s.size for s in nearest.shelves(sam.home.app.db.engine.sync_engine).values()) / 1e6
        ),
    }


async def main(what="", *arguments):
    if not (measure := {"recall": recall, "history": history, "speed": speed}.get(what)):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        async with household(Path(folder)) as home:
            home.app.ports.embedder.provide(Remembering)
            print(json.dumps(await measure(home, *arguments)))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
