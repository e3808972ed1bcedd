"""Putting back what a Hearthkeep export holds, once its conversations are stored. What is here already stands."""

import asyncio
import secrets
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from skills.commitments.tasks import key_of
from skills.core.jobs import BOT, Ask, Job, stop
from skills.core.ports.embedder import NoEmbedder
from skills.core.ports.networks import Encoder
from skills.core.ports.saved import Distilled, Saved, SavedMemory, SavedTask
from skills.core.replies import Button, Reply
from skills.distil.describing import Describer
from skills.export import preferences
from skills.export.jsonl import installation
from skills.export.restore_checks import clean_history, cleaned, prepare
from skills.ingest.payload import ImportOptions, RestoreAnswer
from skills.memory import gate
from skills.memory.changes import Editor, editing
from skills.memory.compare import Comparer, Fit
from skills.memory.intake import Intake
from skills.memory.keeper import carrier, fingerprints_of, hold_if_rejected_in_part, link_conflicts, rivals_of
from skills.memory.repeats import matched, replace_part
from skills.recall.cues import make_cues
from skills.recall.indexing import BATCH, top_up
from skills.text.fingerprints import digest
from skills.text.strings import count
from store.bound import chunks
from store.database import SpaceTransaction
from store.memories import LIVE
from store.records import Change, Conversation, Memory, Status

PER_STEP = 25
_PLACE = "restoring"


def _question(job: Job, active: int, settings: int) -> Ask:
    """Ask whether the export is the person's own, since a file can say that anything was approved."""
    buttons = (
        Button("It is mine", "restore-answer", {"id": job.task.id, "trusted": True}, "yes"),
        Button("Review them first", "restore-answer", {"id": job.task.id, "trusted": False}),
        stop(job.task),
    )
    text = (
        f"It has {count(active, 'memory')} marked as active, which your agents would act on. "
        "If it is your own export, I restore them as they were. Otherwise they wait for your review."
    )
    if settings:
        text += f" Only if it is yours do I take its {count(settings, 'setting')}."
    return Ask(Reply(text, "Is this your own export?", buttons=buttons, private=False))


async def restore(job: Job, exports: Sequence[Saved]) -> None:
    active = sum(each.memory.status == Status.ACTIVE for saved in exports for each in saved.memories)
    options, trusted = ImportOptions.of(job.task), RestoreAnswer.of(job.task).trusted
    if trusted is None and options.yes:
        trusted = True
    settings = sum(len(saved.settings) for saved in exports)
    if (active or settings) and trusted is None:
        raise _question(job, active, settings)
    counts = job.state.setdefault("restore_counts", {})
    for saved in exports[job.state.setdefault("exports_restored", 0) :]:
        await _Restorer(job, saved, bool(trusted)).run()
    nouns = {"retired": "rejected or ended memory", "tasks": "task", "fingerprints": "fingerprint"}
    parts = [count(counts[name], noun) for name, noun in nouns.items() if counts.get(name)]
    parts += [f"{count(counts['barred_tasks'], 'task')} kept out"] if counts.get("barred_tasks") else []
    async with job.step() as space_tx, editing(job.app, space_tx, BOT):
        # Last, as a `never` rule does not reach what was stored before it was made.
        parts += await _settings(job, space_tx, exports) if trusted else []
        job.state["restored"] = ", ".join(["a Hearthkeep export", *parts])
    # The running bot looks after its own index.
    if job.watcher and not options.no_distil:
        await job.progress("Indexing")
        with suppress(NoEmbedder):
            while await top_up(job.app, job.space_id):
                pass
            while await make_cues(job.app, job.space_id, BATCH, pending=True):
                pass


async def _settings(job: Job, space_tx: SpaceTransaction, exports: Sequence[Saved]) -> list[str]:
    forgotten = (await Intake.of(job.app, space_tx)).forgotten
    counts = [await preferences.put(space_tx.tx, job.profile, saved.settings, forgotten) for saved in exports]
    added, unfit = map(sum, zip(*counts, strict=True))
    parts = [count(added, "setting")] if added else []
    if unfit:
        parts.append(f"{count(unfit, 'setting')} kept out")
    return parts


class _Known:
    """The memories that the space had before, which the file's may repeat or contradict."""

    def __init__(self, key: bytes, memories: Sequence[Memory], encoder: Encoder) -> None:
        self.key = key
        self.alike: dict[object, list[Memory]] = defaultdict(list)
        self.comparer = Comparer(encoder, ((each, None) for each in memories))
        for memory in memories:
            for mark in self._marks(memory):
                self.alike[mark].append(memory)

    def _marks(self, memory: Memory) -> list[object]:
        """The keys by which a memory is recognised, surest first. The same quote in other words is an edited memory."""
        words = (digest(self.key, memory.text), memory.project)
        spans = [(each.message_id, each.start, each.end) for each in memory.evidence]
        return [*((words, span) for span in spans), words, *spans]

    def same(self, memory: Memory) -> int | None:
        for mark in self._marks(memory):
            if found := self.alike.get(mark):
                return min(found, key=lambda each: each.status != memory.status).id
        return None

    def prepare(self, memories: Sequence[Memory]) -> None:
        """It blocks."""
        self.comparer.prepare(((each, None) for each in memories if not self.same(each)), together=False)


class _Restorer:
    def __init__(self, job: Job, saved: Saved, trusted: bool) -> None:
        self.job = job
        self.saved = saved
        self.trusted = trusted
        self.counts = job.state["restore_counts"]
        self.tally = job.state.setdefault("tally", {})

    async def run(self) -> None:
        job, memories = self.job, self.saved.memories
        async with job.app.db.reading(job.space_id) as space_tx:
            self.intake = await Intake.of(job.app, space_tx)
            self.rejected = await space_tx.fingerprints.all("rejected")
            here = await space_tx.memories.all(Status)
        start = {
            "newest": max((each.id for each in here), default=0),
            "done": 0,
            "ids": {},
            "batch": secrets.token_hex(4),
        }
        self.place: dict[str, Any] = job.state.setdefault(_PLACE, start)
        self.ids: dict[str, int] = self.place["ids"]  # The store's id for each of the file's.
        before = [each for each in here if each.id <= self.place["newest"]]
        self.known = await asyncio.to_thread(_Known, job.app.db.key, before, job.app.ports.networks().english)
        for some in chunks(memories[self.place["done"] :], PER_STEP):
            await job.progress("Restoring", self.place["done"] / len(memories), count(self.place["done"], "memory"))
            await self._memories(some)
        for some in chunks(memories, PER_STEP):
            async with job.step() as space_tx:
                for each in some:
                    await self._link(space_tx, each)
        for marks in chunks(self.saved.distilled, 2 * PER_STEP):
            async with job.step() as space_tx:
                await _mark_distilled(space_tx, marks)
        async with job.step() as space_tx:
            await self._tasks(space_tx)
            await self._fingerprints(space_tx)
            job.state["exports_restored"] += 1
            del job.state[_PLACE]

    async def _memories(self, some: list[SavedMemory]) -> None:
        job = self.job
        async with job.app.db.reading(job.space_id) as space_tx:
            found = [
                c
                for key in {q.conversation for each in some for q in each.quotes}
                for c in await space_tx.conversations.keyed(key)
            ]
        conversations = {(each.source, each.key): each for each in found}
        describer = await Describer.of(job.app, job.profile.id, job.space_id)
        losses = await asyncio.to_thread(
            lambda: [prepare(each, conversations, self.intake, describer, self.trusted) for each in some]
        )
        sound = [each.memory for each, loss in zip(some, losses, strict=True) if not loss]
        await asyncio.to_thread(self.known.prepare, sound)
        async with job.step() as space_tx, editing(job.app, space_tx, BOT, deal=False) as editor:
            for each, loss in zip(some, losses, strict=True):
                outcome = loss or await self._keep(editor, each)
                _add(self.counts if outcome == "retired" else self.tally, outcome)
            self.place["done"] += len(some)

    async def _keep(self, editor: Editor, saved: SavedMemory) -> str:
        """Store one memory. Returns the name under which it is counted."""
        memories, memory = (
            editor.space_tx.memories,
            replace(saved.memory, id=0, superseded_by=None, task_id=self.job.task.id),
        )
        matches = await matched(editor.space_tx, self.known.comparer.relate(memory))
        approved = memory.status == Status.ACTIVE
        if known := await memories.get(self.known.same(memory) or 0) or carrier(memory, matches, asked=approved):
            memory.id, outcome = known.id, "merged"
        elif memory.status in LIVE and not self.rejected.isdisjoint(fingerprints_of(editor.app.db.key, memory)):
            return "barred"
        else:
            rivals = await rivals_of(editor, matches) if memory.status in LIVE else []
            hold_if_rejected_in_part(memory, matches)
            if rivals:
                memory.status, memory.reason = Status.PENDING, gate.CONFLICT
            await editor.add(memory)
            await link_conflicts(editor, memory, rivals)
            outcome = memory.status.value if memory.status in LIVE else "retired"
        for each in memory.evidence:
            await memories.add_evidence(memory.id, each.message_id, each.start, each.end)
        for part in (each for each, fit in matches if fit == Fit.FULLER and not known):
            await replace_part(editor, memory, part)
        self.ids[str(saved.memory.id)] = memory.id
        return outcome

    def _id(self, saved: int | None) -> int | None:
        return self.ids.get(str(saved)) if saved else None

    def _values(self, values: dict[str, Any]) -> dict[str, Any]:
        """These fields, with the file's id in `superseded_by` and in the reason replaced by the store's."""
        if not (old := values.get("superseded_by")):
            return values
        new = self._id(old)
        worded = (
            {"reason": values["reason"].replace(f"Memory {old} ", f"Memory {new} " if new else "A memory ")}
            if "reason" in values
            else {}
        )
        return values | worded | {"superseded_by": new}

    def _change(self, change: Change) -> Change:
        """A line of history in a new batch, so that an undo cannot reach a decision that the space already had."""
        batch = digest(b"", f"{self.place['batch']} {change.batch}")[:16]
        return replace(change, batch=batch, before=self._values(change.before), after=self._values(change.after))

    async def _link(self, space_tx: SpaceTransaction, saved: SavedMemory) -> None:
        """Restore a memory's conflicts and history. This comes after adding, as they may name one later in the file."""
        memory = await space_tx.memories.get(self._id(saved.memory.id) or 0)
        if not memory or memory.id <= self.place["newest"]:
            return
        for old in await space_tx.memories.some(filter(None, map(self._id, saved.contradicts))):
            if old.id != memory.id:
                await space_tx.memories.add_conflict(old.id, memory.id)
        if saved.memory.superseded_by:
            values = self._values({"superseded_by": saved.memory.superseded_by, "reason": memory.reason})
            await space_tx.memories.update(memory, values, by=BOT, action="relinked", batch=self.place["batch"])
        if history := clean_history(self.intake, saved.history, memory):
            await space_tx.export_rows.put_history(memory.id, [self._change(each) for each in history])

    async def _tasks(self, space_tx: SpaceTransaction) -> None:
        here = [each for each in await space_tx.tasks.all() if not each.kind]
        dated = {(each.title, each.created_at) for each in here}
        following = {each.memory_id: each for each in here}
        for saved in self.saved.tasks:
            if not (task := self._fit(saved)):
                _add(self.counts, "barred_tasks")
            elif (task.title, task.created_at) not in dated and not 0 < (task.memory_id or 0) <= self.place["newest"]:
                # Restoring a commitment has made its task already.
                made = (task.memory_id and following.get(task.memory_id)) or await space_tx.tasks.add(
                    task.title, memory_id=task.memory_id, key=key_of(task.memory_id) if task.memory_id else None
                )
                values = {"status": task.status, "due_at": task.due_at, "created_at": task.created_at}
                await space_tx.export_rows.put_task(made.id, task.comments, **values)
                _add(self.counts, "tasks")

    def _fit(self, task: SavedTask) -> SavedTask | None:
        texts, _ = cleaned(self.intake, [task.title, *(each.text for each in task.comments)])
        if cleaned(self.intake, [task.title])[1] or (task.memory_id and not self._id(task.memory_id)):
            return None
        comments = [replace(each, text=text) for each, text in zip(task.comments, texts[1:], strict=True) if text]
        return replace(task, title=texts[0], memory_id=self._id(task.memory_id), comments=comments)

    async def _fingerprints(self, space_tx: SpaceTransaction) -> None:
        saved = self.saved
        if saved.installation == installation(self.job.app.db.key):
            await space_tx.fingerprints.add(saved.forgotten, "forgotten")
            await space_tx.fingerprints.add(saved.rejected, "rejected")
            self.counts["fingerprints"] = self.counts.get("fingerprints", 0) + len(saved.forgotten + saved.rejected)
        elif saved.forgotten or saved.rejected:
            text = (
                "What you forgot is not in that export. But only the bot that made it can recognise those words, "
                "so importing an older export from ChatGPT or Claude here could bring them back."
            )
            await self.job.tell(space_tx, Reply(text))


def _add(counts: dict[str, int], name: str) -> None:
    counts[name] = counts.get(name, 0) + 1


async def _mark_distilled(space_tx: SpaceTransaction, marks: Sequence[Distilled]) -> None:
    """Mark what the file says was distilled. A conversation with more messages here goes on waiting."""
    done: list[Conversation] = []
    needing = []
    for mark in marks:
        for each in await space_tx.conversations.keyed(mark.key):
            fresh = any(message.id > each.distilled_through for message in each.messages)
            if each.source == mark.source and len(each.messages) <= mark.messages and fresh:
                done.append(each)
                if mark.needs_model:
                    needing.append(each.id)
    await space_tx.conversations.mark_distilled(done, needing)
