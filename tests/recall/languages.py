"""Facts and indirect questions in six languages, and how many of them are answered."""

import re
from collections import Counter
from pathlib import Path

from skills.recall.history import search_history
from skills.recall.indexing import top_up
from skills.recall.memories import recall_memories
from tests.recall.support import stores

_, *_PARTS = re.split(r"(?m)^(\w\w)\n", Path(__file__).with_suffix(".txt").read_text(encoding="utf-8"))
SETS = {
    language: [line.split(" | ") for line in lines.splitlines()]
    for language, lines in zip(_PARTS[::2], _PARTS[1::2], strict=True)
}


async def asked(member, language):
    """Gives the member a language's facts, each as a memory and as a message, and counts the answers."""
    *facts, unanswerable = SETS[language]
    app, space_id, counts = member.home.app, (await member.context()).space.id, Counter()
    for number, (fact, *_) in enumerate(facts):
        await stores(member, f"fact-{number}", fact)
    await top_up(app, space_id)

    async def count(command, find, words):
        for fact, *questions in facts:
            for kind, question in zip((command, f"{command} in English"), questions, strict=False):
                hits = (await find(app, space_id, question)).hits
                right = [each for each in hits if words(each) == fact]
                counts[f"{kind}: top 5"] += len(right)
                counts[f"{kind}: first"] += bool(right) and right[0] is hits[0]
                counts[f"{kind}: close"] += sum(each.close for each in right)
                counts[f"{kind}: close but wrong"] += sum(each.close for each in hits if words(each) != fact)
        for question in unanswerable:
            hits = (await find(app, space_id, question.removeprefix("? "))).hits
            counts[f"{command}: close to the unanswerable"] += any(each.close for each in hits)
            counts[f"{command}: any hit for the unanswerable"] += bool(hits)

    await count("search", search_history, lambda hit: hit.message.text)
    for fact, *_ in facts:
        await member.has(fact)
    await count("recall", recall_memories, lambda hit: hit.memory.text)
    return counts
