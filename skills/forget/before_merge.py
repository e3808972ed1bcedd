"""Before a merge: what one side forgot or rejected does not come back with the other."""

import asyncio

from skills.core.app import App
from skills.forget import sweep
from skills.forget.erasing import carry_out
from skills.forget.plan import Plan, quotable
from skills.forget.planning import widen
from skills.memory import decisions
from skills.memory.changes import Editor, editing
from skills.text.fingerprints import Forgotten, digest, digests
from skills.text.matching import Needles
from skills.text.spans import FORGOTTEN, Span, overlaps
from store.database import SpaceTransaction
from store.records import Author, Memory, Status
from store.traces import Said


async def keep_barred_out(app: App, target: SpaceTransaction, source: SpaceTransaction, by: str) -> int:
    """Scrub each space by the other's fingerprints, and say how many memories went.

    Never by its own: what a person has told the bot again since forgetting it is meant to stay.
    Once the merge is committed, `sweep.finish` clears the files.
    """
    erased = 0
    for space_tx, other in ((target, source), (source, target)):
        forgotten, rejected = await other.fingerprints.all("forgotten"), await other.fingerprints.all("rejected")
        async with editing(app, space_tx, by, deal=False) as editor:
            if forgotten and (plan := await _plan(editor, Forgotten(app.db.key, forgotten))):
                await carry_out(editor, plan, bar=False)
                await sweep.schedule(space_tx.tx, spaces=[target.space_id], memories=sorted(plan.memories), files=None)
                erased += len(plan.going)
            for memory in await space_tx.memories.all(Status) if rejected else ():
                if _prints(app.db.key, memory) & rejected:
                    editor.next_decision()
                    await decisions.reject(editor, memory)
    return erased


def _prints(key: bytes, memory: Memory) -> set[str]:
    return {digest(key, memory.text)}.union(*(digests(key, each.quote) for each in memory.evidence))


async def _plan(editor: Editor, forgotten: Forgotten) -> Plan:
    traces = editor.space_tx.traces
    plan = await Plan.of(traces)
    plan.take_conversations(key for key, each in plan.headings.items() if forgotten.bars(each.source, each.key))
    plan.take([key for key, each in plan.known.items() if _prints(forgotten.key, each) & forgotten.fingerprints])
    inside = {key: forgotten.within(each.source, each.key) for key, each in plan.headings.items()}
    quoted: dict[int, list[Span]] = {}
    for each in (each for key in plan.memories for each in plan.known[key].evidence):
        quoted.setdefault(each.message_id, []).append((each.start, each.end))

    def mark(batch: list[Said]) -> list[tuple[Said, list[Span], list[Span]]]:
        marks = []
        for said in (each for each in batch if each.conversation_id not in plan.conversations):
            here, must = inside[said.conversation_id], quoted.get(said.id, [])
            if (repeats := here.repeats(said.text)) and said.author == Author.PERSON:
                here = inside[said.conversation_id] = here.after([said.text])
            # Where the quote of a barred memory accounts for a sentence, another memory's part of it may stay.
            must = must + [each for each in repeats if not overlaps(each, must)]
            if (echoes := here.echoes(said.text)) or must:
                marks.append((said, must, echoes))
        return marks

    plan.settle([each async for batch in traces.messages() for each in await asyncio.to_thread(mark, batch)])
    for key, heading in plan.headings.items():
        if key not in plan.conversations and inside[key].scrub(heading.title)[1]:
            plan.titles[key] = FORGOTTEN
    going = [plan.known[key] for key in plan.memories]
    plan.needles = Needles(quotable(each.quote for memory in going for each in memory.evidence))
    widen(plan)
    return plan
