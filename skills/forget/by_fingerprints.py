"""Forgetting again, by fingerprints alone: what the other side of a merge forgot, or what a restore brought back."""

import asyncio

from skills.core.app import App
from skills.core.jobs import BOT
from skills.forget import files
from skills.forget.erasing import carry_out, remove_profile
from skills.forget.plan import Mark, Plan, quotable
from skills.forget.sweep import RESTORED
from skills.memory import decisions
from skills.memory.changes import editing
from skills.memory.erasures import schedule_sweep
from skills.text.echoes import errand
from skills.text.fingerprints import Forgotten, digest, digests
from skills.text.matching import Needles
from skills.text.spans import Span, around, meeting, overlaps, without
from store.database import SpaceTransaction
from store.records import Author, Memory, Status
from store.traces import Said

# By the space that is to be scrubbed: the other's fingerprints, and the plan that they gave.
Scrubs = dict[int, tuple[set[str], Plan]]


def _prints_of(key: bytes, memory: Memory) -> set[str]:
    return {digest(key, memory.text)}.union(*(digests(key, each.quote) for each in memory.evidence))


def _mark(forgotten: Forgotten, said: Said, must: list[Span], echoes: list[Span]) -> Mark:
    found = (errand(said.text, each, lambda rest: not forgotten.spared(rest)) for each in around(said.text, must))
    errands = list(filter(None, found))
    must = [part for each in must for part in without(said.text, each, meeting(each, errands))] if errands else must
    return Mark(said, must, echoes, errands)


async def _recognise(space_tx: SpaceTransaction, forgotten: Forgotten) -> Plan:
    plan = await Plan.of(space_tx)
    plan.take_conversations(key for key, each in plan.headings.items() if forgotten.bars(each.source, each.key))
    plan.take([key for key, each in plan.known.items() if _prints_of(forgotten.key, each) & forgotten.fingerprints])
    quoted: dict[int, list[Span]] = {}
    for each in (each for key in plan.memories for each in plan.known[key].evidence):
        quoted.setdefault(each.message_id, []).append((each.start, each.end))
    marks: list[Mark] = []

    def read(batch: list[list[Said]]) -> None:
        for chat in batch:
            heading = plan.headings[chat[0].conversation_id]
            plan.take_messages(chat, forgotten.copies((heading.source, heading.key), heading.title, chat))
            here = forgotten.within(heading.source, heading.key)
            for said in chat:
                must = quoted.get(said.id, [])
                if (repeats := here.repeats(said.text)) and said.author == Author.PERSON:
                    here = here.after([said.text])
                # Where the quote of a barred memory accounts for a sentence, another memory's part of it may stay.
                must = must + [each for each in repeats if not overlaps(each, must)]
                if (echoes := here.echoes(said.text)) or must or said.id in plan.whole:
                    marks.append(_mark(here, said, must, echoes))
            if here.scrub(heading.title)[1]:
                plan.titles.add(heading.id)

    async for batch in space_tx.traces.messages(plan.headings.keys() - plan.conversations):
        await asyncio.to_thread(read, batch)
    await asyncio.to_thread(plan.settle, marks)
    quotes = quotable(each.quote for key in plan.memories for each in plan.known[key].evidence)
    plan.sought.named = Needles(quotes, subject=forgotten.holds)
    await plan.widen(space_tx)
    return plan


async def plan_scrubs(app: App, target: SpaceTransaction, source: SpaceTransaction) -> Scrubs:
    """Read both histories ahead of the merge, so that nobody waits for that."""
    scrubs = {}
    for space_tx, other in ((target, source), (source, target)):
        if forgotten := await other.fingerprints.all("forgotten"):
            scrubs[space_tx.space_id] = forgotten, await _recognise(space_tx, Forgotten(app.db.key, forgotten))
    return scrubs


async def keep_barred_out(app: App, target: SpaceTransaction, source: SpaceTransaction, by: str, scrubs: Scrubs) -> int:
    """Scrub each space by the other's fingerprints, and say how many memories went.

    Never by its own: what a person has told the bot again since forgetting it is meant to stay.
    Once the merge is committed, `sweep.finish` clears the files.
    """
    erased = 0
    for space_tx, other in ((target, source), (source, target)):
        forgotten, rejected = await other.fingerprints.all("forgotten"), await other.fingerprints.all("rejected")
        planned, plan = scrubs.get(space_tx.space_id, (set(), None))
        if forgotten and (plan is None or planned != forgotten or not await plan.fits(space_tx)):
            plan = await _recognise(space_tx, Forgotten(app.db.key, forgotten))
        async with editing(app, space_tx, by, deal=False) as editor:
            if plan:
                doomed = files.fingerprints(app, await files.made_from(app, space_tx, plan, unread=True))
                await carry_out(editor, plan)
                await schedule_sweep(
                    space_tx.tx, spaces=[target.space_id], memories=sorted(plan.memories), files=doomed, search=True
                )
                erased += len(plan.going)
            for memory in await space_tx.memories.all(Status) if rejected else ():
                if _prints_of(app.db.key, memory) & rejected:
                    editor.next_decision()
                    await decisions.reject(editor, memory)
    return erased


async def forget_again(app: App) -> None:
    """Do what the restore left a note of, in one transaction with taking the note away."""
    async with app.db.write() as tx:
        if not (since := await tx.notes.get(RESTORED)):
            return
        for space_id, prints in since["forgotten"]:
            space_tx = tx.space(space_id)
            # Only the new ones: what the person had told the bot again before the backup is meant to stay.
            plan = await _recognise(space_tx, Forgotten(app.db.key, set(prints)))
            doomed = files.fingerprints(app, await files.made_from(app, space_tx, plan, unread=True))
            async with editing(app, space_tx, BOT) as editor:
                await carry_out(editor, plan)
            await space_tx.fingerprints.add(prints, "forgotten")
            await schedule_sweep(tx, spaces=[space_id], memories=sorted(plan.memories), files=doomed, search=True)
        for profile in await tx.profiles.all():
            if profile.id in since["erased"]:
                await remove_profile(app, tx, profile)
        await tx.notes.put(RESTORED, None)
