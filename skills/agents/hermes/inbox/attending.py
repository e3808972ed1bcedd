"""Going through a home's queue: new writes get cards, and decisions on either side reach the other."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from skills.agents.hermes import links
from skills.agents.hermes.inbox import cards
from skills.agents.hermes.inbox.additions import Judge
from skills.agents.hermes.inbox.grounds import Words
from skills.agents.hermes.inbox.notes import SEE, Notes, close, noting, part, post_key
from skills.agents.hermes.inbox.sorting import Fate, Survey, Waiting, survey
from skills.core import outbox
from skills.core.jobs import Job
from skills.core.ports.hermes import Home
from skills.core.replies import Reply
from skills.forget import chat_replies
from skills.memory import decisions
from skills.memory.changes import editing
from skills.memory.intake import Intake
from store.agents import Link
from store.bound import chunks
from store.records import Status

AT_ONCE = 5  # Cards of changes. The rest follow as those are decided.
PER_STEP = 20
WORTH_TELLING = 5  # Fewer writes than this are cleared without a message.
CLEARED = (Fate.KNOWN, Fate.REFUSED)


class _Round:
    def __init__(self, job: Job, link: Link, home: Home) -> None:
        self.job, self.app, self.link, self.home = job, job.app, link, home
        self._judge: Judge | None = None
        # In the job's state, since a decision that is made meanwhile starts the job again.
        self.tally: dict[str, int] = job.state.setdefault(str(link.id), {})

    async def judge(self) -> Judge:
        self._judge = self._judge or await Judge.of(self.app, self.link)
        return self._judge

    async def notes(self) -> Notes:
        async with self.app.db.reading(self.link.space_id) as space_tx:
            return await Notes.of(space_tx, self.link)

    async def words(self, waiting: Sequence[Waiting], intake: Intake) -> Words:
        writes = [each.write for each in waiting]
        return await Words.around(self.app, self.job.profile, self.link, self.home, writes, intake)

    def count(self, fate: Fate) -> None:
        self.tally[fate.name] = self.tally.get(fate.name, 0) + 1

    def parts(self, found: Survey) -> dict[str, tuple[Waiting, str]]:
        entries = ((each, entry) for each in found.waiting for entry in each.write.additions)
        return {part(self.app.db.key, each.key, entry): (each, entry) for each, entry in entries}

    async def follow_hermes(self, found: Survey) -> None:
        """Close the cards of what has left the queue, or no longer applies."""
        notes, there = await self.notes(), {each.key: each for each in found.waiting}
        for key in notes.cards:
            if key not in there or there[key].fate != Fate.CARD:
                said = "That write of Hermes's was decided in Hermes."
                if key in there:
                    said = f"Hermes's write {there[key].write.id} is not for me to apply now. {there[key].why}".strip()
                async with self.job.step() as space_tx:
                    await close(space_tx, self.link, key, said)
        queued = self.parts(found)
        gone = [key for key in notes.memories if key not in queued and not self._is_unread(key, there)]
        for some in chunks(gone, PER_STEP):
            async with (
                self.job.step() as space_tx,
                editing(self.app, space_tx, "hermes") as editor,
                noting(space_tx, self.link) as now,
            ):
                for key in some:
                    editor.next_decision()
                    memory = await space_tx.memories.get(now.memories.pop(key, 0))
                    if not memory or memory.status != Status.PENDING:
                        continue
                    if key.partition(":")[2] not in found.entries:
                        await decisions.reject(editor, memory)
                    elif not decisions.needs_care(memory):  # Hermes approves in bulk, and shows no conflict.
                        await decisions.approve(editor, memory)

    @staticmethod
    def _is_unread(key: str, there: dict[str, Waiting]) -> bool:
        waiting = there.get(key.partition(":")[0])
        return bool(waiting and waiting.write.fault)

    async def take_additions(self, found: Survey) -> None:
        """Make memories of the new ones, and clear those that need no decision or have had one."""
        queued, tracked = self.parts(found), (await self.notes()).memories
        async with self.app.db.reading(self.link.space_id) as space_tx:
            undecided = {m.id for m in await space_tx.memories.some(tracked.values()) if m.status == Status.PENDING}
        settled = {key for key in queued.keys() & tracked.keys() if tracked[key] not in undecided}
        await self._clear(queued, settled)
        # The longest first, so that what says less is known by the time it comes.
        new = [key for key, (each, _) in queued.items() if each.fate == Fate.MEMORY and key not in tracked]
        if not (new := sorted(new, key=lambda key: -len(queued[key][1]))):
            return
        words, judge = await self.words([queued[key][0] for key in new], found.intake), await self.judge()
        for some in chunks(new, PER_STEP):
            claims = await judge.prepare([(queued[key][0].write, queued[key][1]) for key in some], words)
            async with (
                self.job.step() as space_tx,
                editing(self.app, space_tx, "hermes", deal=new[-1] in some) as editor,
                noting(space_tx, self.link) as notes,
            ):
                for key, claim in zip(some, claims, strict=True):
                    written = key.partition(":")[2] in found.entries
                    if isinstance(fate := Fate.KNOWN if written else await judge.keep(editor, claim), int):
                        notes.memories[key] = fate
                        self.count(Fate.MEMORY)
                    elif fate in CLEARED:
                        notes.memories[key] = 0  # No memory has this id, so it is cleared even after a crash.
                        settled.add(key)
                        self.count(fate)
                    else:
                        notes.barred.append(queued[key][0].key)
        await self._clear(queued, settled)

    async def _clear(self, queued: dict[str, tuple[Waiting, str]], settled: set[str]) -> None:
        if not settled:
            return
        for write in {queued[key][0].write for key in settled}:
            rest = [entry for key, (each, entry) in queued.items() if each.write is write and key not in settled]
            await asyncio.to_thread(self.home.queue.remove, write, but=rest)
        async with self.job.step() as space_tx, noting(space_tx, self.link) as notes:
            notes.memories = {key: memory for key, memory in notes.memories.items() if key not in settled}

    async def _drop(self, waiting: Waiting, fate: Fate) -> None:
        await asyncio.to_thread(self.home.queue.remove, waiting.write)
        async with self.job.step() as space_tx:
            self.count(fate)
            await close(space_tx, self.link, waiting.key, "That write needs no decision now.")

    async def deal(self, found: Survey) -> None:
        """Redraw the cards whose write would now do something else, and post more until enough are out."""
        for each in (each for each in found.waiting if each.fate in CLEARED):
            await self._drop(each, each.fate)
        async with self.app.db.reading(self.link.space_id) as space_tx:
            dealt, place = (await Notes.of(space_tx, self.link)).cards, await outbox.home(space_tx)
            shelf = await chat_replies.shelf(space_tx.tx, self.link.profile_id)
            # One that forgetting has taken out of the chat is not posted again.
            out = {key for key in dealt if await shelf.posts.keyed(post_key(key))}
        changes = [each for each in found.waiting if each.fate == Fate.CARD]
        due = [each for each in changes if each.key in out and dealt[each.key] != each.version]
        due += [each for each in changes if each.key not in dealt] if len(out) < AT_ONCE else []
        if not (due and place):
            return
        words = await self.words(due, found.intake)
        for each in due:
            if len(out | {each.key}) > AT_ONCE:
                break
            card = await cards.draw(self.app, self.link, each, words, await self.judge())
            if card.fate == Fate.REFUSED:
                await self._drop(each, card.fate)
                continue
            async with self.job.step() as space_tx, noting(space_tx, self.link) as notes:
                if card.fate == Fate.LEFT:
                    notes.barred.append(each.key)
                    continue
                await chat_replies.post(
                    self.app, space_tx, self.link.profile_id, place, card.at(place), post_key(each.key)
                )
                notes.cards[each.key] = each.version
                out.add(each.key)

    async def report(self, found: Survey) -> tuple[tuple[str, str], ...]:
        """Counts for the sync's report. What was left alone is told once, even if nobody asked."""
        job, now = self.job, Counter(each.fate for each in found.waiting)
        tally = {fate: self.tally.get(fate.name, 0) if fate in (Fate.MEMORY, *CLEARED) else now[fate] for fate in Fate}
        facts = tuple((fate.value, f"{number:,}") for fate, number in tally.items() if number)
        left, notes = [each.key for each in found.waiting if each.fate == Fate.LEFT], await self.notes()
        if facts or notes.reported or notes.barred:
            async with job.step() as space_tx, noting(space_tx, self.link) as notes:
                backlog = sum(tally[each] for each in CLEARED) >= WORTH_TELLING and not self.tally.get("told")
                if (backlog or set(left) - set(notes.reported)) and not (job.watcher or job.place):
                    await job.tell(space_tx, Reply(SEE, "Writes that waited in Hermes", facts=facts))
                    self.tally["told"] = 1
                notes.reported = left
                notes.barred = [each.key for each in found.waiting if each.key in notes.barred]
        return facts


async def attend(job: Job, link: Link, home: Home) -> tuple[tuple[str, str], ...]:
    """Returns the lines of the report, which hold counts only."""
    if not links.owns(job.app, link, await asyncio.to_thread(home.ledger)):
        return ()
    turn, found = _Round(job, link, home), await survey(job.app, link, home)
    await turn.follow_hermes(found)
    await turn.take_additions(found)
    await turn.deal(found)
    return await turn.report(await survey(job.app, link, home))
