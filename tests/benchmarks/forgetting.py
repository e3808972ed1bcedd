"""How many characters `forget` would cut for each memory of a real history.

    python -m tests.benchmarks.forgetting [FOLDER]

The history is `real.json`, with the replies that LongMemEval has of it, and 200 of LongMemEval's chats in which a model
plays the person. FOLDER keeps it for the next run. It needs the shared folder.
"""

import asyncio
import gzip
import json
import sys
import tempfile
from pathlib import Path
from statistics import median, quantiles

from skills.distil.builtin.training.corpus import real_rows
from skills.forget.planning import Target, plan_for
from tests.support.chatgpt import chat
from tests.support.household import household
from tests.support.shared import SHARED

PLAYED = 200


def exported(key, turns):
    export = chat(key, *(text for text, _ in turns), title="Untitled")
    for number, (_, reply) in enumerate(turns):
        export["mapping"][f"{key}-{2 * number + 1}"]["message"]["content"]["parts"] = [reply]
    return export


def history():
    with gzip.open(SHARED / "data/longmemeval/chats.jsonl.gz", "rt", encoding="utf-8") as lines:
        chats = [[text for _, text in each] for each in map(json.loads, lines) if each and each[0][0] == "user"]
    whole = {each[0].strip(): list(zip(each[::2], each[1::2], strict=False)) for each in chats}
    real = json.loads((SHARED / "data/labelled/real.json").read_text("utf-8"))["conversations"]
    for number, row in enumerate(real + real_rows(held_out=False)):
        if turns := whole.pop(row["turns"][0].strip(), None):
            yield exported(f"answered{number}", turns)
        elif number < len(real):
            yield exported(f"unanswered{number}", [(text, "") for text in row["turns"]])
    for row in real_rows(held_out=True):
        whole.pop(row["turns"][0].strip(), None)
    played = [turns for turns in whole.values() if any("by the way" in text.lower() for text, _ in turns)]
    yield from (exported(f"played{number}", turns) for number, turns in enumerate(played[:PLAYED]))


async def measure(folder):
    sizes = {}
    async with household(folder, []) as home:
        sam = home.operator("sam")
        if not await sam.memories():
            await sam.imports(*history())
        for memory in await sam.memories():
            async with (await sam.context()).read() as space_tx:
                plan = await plan_for(space_tx, home.app.db.key, Target([memory.id]))
            part = plan.headings[memory.evidence[0].conversation_id].key.rstrip("0123456789")
            sizes.setdefault(part, []).append(sum(b - a for each in plan.cuts.values() for a, b in each.spans))
    for part, cut in sizes.items():
        print(f"{part}: {len(cut)} memories, median {median(cut):.0f}, 90% {quantiles(cut, n=10)[-1]:.0f}, {max(cut)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(measure(Path(sys.argv[1] if sys.argv[1:] else scratch)))
