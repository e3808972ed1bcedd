"""A distilling run's use of its model: ask the person first, then read what waits, paying for nothing twice."""

import asyncio
import secrets
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from skills.core.errors import Blocked
from skills.core.jobs import Ask, Job
from skills.core.ports.chat_models import tokens
from skills.core.replies import Item, Reply, cmd
from skills.distil.describing import Describer
from skills.distil.model import asking, estimate, packing
from skills.distil.model.candidates import candidates
from skills.distil.model.metered import Model, model_for
from skills.distil.model.packing import Piece
from skills.distil.model.prompt import Claim
from skills.memory.candidate import Reading
from skills.text.strings import count
from store.records import Conversation, Form

MOST_NAMED = 10
MOST_FAILURES_IN_A_ROW = 3  # Beyond this the model is at fault, not the text, and going on would only cost more.


async def model_reader(job: Job, most: int | None, batch: int) -> "ModelReader | None":
    """The reader that uses the profile's model for this job.

    None if the built-in distiller is to do the work. Raises Ask until the person has agreed to the estimate.
    """
    model = await model_for(job.app, job.profile, "distil")
    answer = estimate.EstimateAnswer.of(job.task)
    if not model or not answer.send:
        return None
    reader = ModelReader(job, model)
    endpoint = model.endpoint
    terms = [endpoint.url, endpoint.model, endpoint.price_in, endpoint.price_out, most is None]
    run = job.state.get("model", {})
    if (
        run.get("terms") == terms
        and run["runs"] == job.task.runs
        and (run["offer"] == answer.offer or not run["estimate"]["calls"])
    ):
        return reader
    async with job.step() as space_tx:
        await space_tx.model_cache.read_again(only_foreign=True)
    # A trial and the run that follows it are estimated apart, and reported together.
    earlier = estimate.data(job.state).get("model", {}) if run.get("runs") == job.task.runs else {}
    run = (
        await reader.survey(most, batch)
        | {"earlier": earlier}
        | {name: run[name] for name in ("refused", "told") if earlier and name in run}
        | {"terms": terms, "runs": job.task.runs, "offer": secrets.token_hex(8)}
    )
    async with job.step():
        job.state["model"] = run
    if run["estimate"]["calls"]:
        raise Ask(estimate.question(run, endpoint, await model.spent(), job.task.id))
    return reader


class ModelReader:
    def __init__(self, job: Job, model: Model) -> None:
        self.job = job
        self.model = model
        self._limit = packing.room(model.endpoint)[0]
        self._claims: list[tuple[Piece, list[Claim]]] = []
        self._unread: set[int] = set()  # The model has no answer for some piece of these.
        self._later: set[int] = set()  # These came after the estimate, so they wait for one of their own.
        self._malformed = 0

    async def survey(self, most: int | None, batch: int) -> dict[str, Any]:
        """Walk through what waits just as the run will, counting what it would send."""
        await self.job.progress("Estimating", None, "Nothing is sent yet.")
        async with self.job.app.db.reading(self.job.space_id) as space_tx:
            ids = [each.id for each in await space_tx.conversations.waiting(most, brief=True)]
        total, seen, through = Counter[str](), set[str](), 0
        for at in range(0, len(ids), batch):
            async with self.job.app.db.reading(self.job.space_id) as space_tx:
                found = {each.id: each for each in await space_tx.conversations.get(ids[at : at + batch])}
            conversations = [found[each] for each in ids[at : at + batch] if each in found]
            through = max([through, *(message.id for each in conversations for message in each.messages)])
            pieces, known = await self._pieces(conversations)
            wanted = {digest: piece for digest, piece in pieces if digest not in known and digest not in seen}
            seen |= wanted.keys()
            total["conversations"] += len({piece.conversation.id for piece in wanted.values()})
            for pack in packing.pack(wanted.values(), self._limit):
                request = asking.request(self.model, pack)
                carried = tokens(request.text)
                expected = estimate.OUT_PER_CALL + round(estimate.OUT_PER_TOKEN_IN * carried)
                total.update(calls=1, tokens_in=tokens(request.instructions) + carried, tokens_out=expected)
                total["most_out"] += request.with_room(self.model.endpoint).most_tokens
        figures: dict[str, float] = {
            name: total[name] for name in ("conversations", "calls", "tokens_in", "tokens_out")
        }
        figures["dollars"] = self.model.endpoint.price(total["tokens_in"], total["tokens_out"])
        run = {"estimate": figures, "most": self.model.endpoint.price(total["tokens_in"], total["most_out"])}
        return run | {"waiting": len(ids), "ids": _ranges(ids), "through": through, "used": {}}

    async def next_batch(self, size: int) -> list[Conversation]:
        """The next conversations that the model has read to the end. Empty when no more can be."""
        while True:
            passed = self._unread | self._later
            async with self.job.app.db.reading(self.job.space_id) as space_tx:
                waiting = await space_tx.conversations.waiting(size + len(passed), brief=True)
                ids = [each.id for each in waiting if each.id not in passed][:size]
                found = {each.id: each for each in await space_tx.conversations.get(ids)}
            if not found:
                return []
            self._later |= {each.id for each in found.values() if not _covered(each, self.job.state["model"])}
            conversations = [found[each] for each in ids if each not in self._later]
            await self._read(conversations)
            if done := [each for each in conversations if each.id not in self._unread]:
                return done

    def revise(self, conversations: Sequence[Conversation], reading: Reading, describer: Describer) -> int:
        """Put the model's candidates in place of the built-in distiller's. Returns how many had no evidence. Blocks."""
        taken = [each for each in conversations if _is_for_model(each) and not self._refused(each)]
        read = {message.id for each in taken for message in each.messages}
        proposed = list(candidates(self._claims, reading, describer, time.time()))
        reading.candidates = [each for each in reading.candidates if each.message_id not in read]
        reading.candidates += filter(None, proposed)
        reading.needs_model &= {each.id for each in conversations if self._refused(each)}
        malformed, self._malformed = self._malformed, 0
        return proposed.count(None) + malformed

    async def finish(self) -> None:
        """Block the task if the model failed on anything. A retry then asks about those again."""
        run = self.job.state["model"]
        run["later"] = len(self._later)
        if untold := list(run.get("refused", ()))[run.get("told", 0) :]:
            async with self.job.step() as space_tx:  # The report may be read by others, so it has only their number.
                refused = await space_tx.conversations.get([int(each) for each in untold[:MOST_NAMED]], brief=True)
                titles = tuple(Item(each.title) for each in refused)
                await self.job.tell(space_tx, Reply(title="Your model refused these conversations", items=titles))
                run["told"] = len(run["refused"])
        if failed := run.get("failed"):
            async with self.job.step():
                run["failed"], run["failures"] = [], 0
            raise Blocked(
                "model_answer",
                f"{self.model.endpoint.model} gave no complete JSON answer for {count(len(failed), 'conversation')}, "
                "even when asked again. What it has not read still waits. Try again, choose a more capable model or a "
                f"larger context with {cmd('model use')}, or do without by {cmd('model off distil')}.",
            )

    def _refused(self, conversation: Conversation) -> bool:
        return str(conversation.id) in self.job.state["model"].get("refused", ())

    async def _pieces(self, conversations: Sequence[Conversation]) -> tuple[list[tuple[str, Piece]], dict[str, Any]]:
        """Each piece with its digest, and the cached claims by digest."""

        def cut() -> list[tuple[str, Piece]]:
            every = (packing.pieces(each, self._limit) for each in conversations if _is_for_model(each))
            return [(piece.digest(self.model.endpoint), piece) for pieces in every for piece in pieces]

        pieces = await asyncio.to_thread(cut)
        async with self.job.app.db.reading(self.job.space_id) as space_tx:
            return pieces, await space_tx.model_cache.get(digest for digest, _ in pieces)

    async def _read(self, conversations: Sequence[Conversation]) -> None:
        pieces, known = await self._pieces(conversations)
        run = self.job.state["model"]
        failed = set(run.get("failed", ()))
        wanted = {d: piece for d, piece in pieces if d not in known and piece.conversation.id not in failed}
        if not run["estimate"]["calls"]:
            # Nobody was asked, as all was cached. What has left the cache since must wait for an estimate.
            self._later |= {piece.conversation.id for piece in wanted.values()}
            wanted.clear()
        for whole in packing.pack(wanted.values(), self._limit):
            if not (pack := [piece for piece in whole if not self._refused(piece.conversation)]):
                continue
            await self._progress()
            before = len(known)
            try:
                async for answered in asking.ask(self.model, pack):
                    known |= await self._keep(answered)
                    if piece := answered.refused:
                        run.setdefault("refused", {})[str(piece.conversation.id)] = piece.conversation.key
            finally:
                if self.model.used:
                    async with self.job.step():
                        self._account()
            pack = [piece for piece in pack if not self._refused(piece.conversation)]
            run["failures"] = run.get("failures", 0) + 1 if pack and len(known) == before else 0
            failed |= {piece.conversation.id for piece in pack if piece.digest(self.model.endpoint) not in known}
            async with self.job.step():
                run["failed"] = sorted(failed)  # So that a run that gives way does not pay for them again.
            if run["failures"] >= MOST_FAILURES_IN_A_ROW:
                await self.finish()
            await self.job.give_way()
        pieces = [(digest, piece) for digest, piece in pieces if not self._refused(piece.conversation)]
        self._unread |= {piece.conversation.id for digest, piece in pieces if digest not in known}
        self._claims = [
            (piece, [Claim.model_validate(claim) for claim in known[digest]])
            for digest, piece in pieces
            if piece.conversation.id not in self._unread
        ]

    async def _keep(self, answered: asking.Answered) -> dict[str, Any]:
        rows = [
            (piece, piece.digest(self.model.endpoint), [claim.model_dump(mode="json") for claim in claims])
            for piece, claims in answered.claims
        ]
        self._malformed += answered.malformed
        async with self.job.step() as space_tx:
            # Words that were forgotten while the model read them must not come back by way of its answer.
            stored = await space_tx.conversations.messages(line.message.id for row in rows for line in row[0].lines)
            texts = {key: message.text for key, (_, message) in stored.items()}
            intact = [
                row for row in rows if all(texts.get(line.message.id) == line.message.text for line in row[0].lines)
            ]
            await space_tx.model_cache.put(
                [(piece.conversation.id, digest, claims) for piece, digest, claims in intact]
            )
            self._account()
        return {digest: claims for _, digest, claims in rows}

    def _account(self) -> None:
        """Move the model's count of its use into the task's state."""
        used, run = self.model.used, self.job.state["model"]
        added = {**used, "dollars": self.model.endpoint.price(used["tokens_in"], used["tokens_out"])}
        run["used"] = {name: run["used"].get(name, 0) + added.get(name, 0) for name in {*added, *run["used"]}}
        used.clear()

    async def _progress(self) -> None:
        run = self.job.state["model"]
        done, expected = run["used"].get("calls", 0), run["estimate"]["calls"]
        await self.job.progress(
            "Distilling", done / max(expected, done + 1), f"Call {done + 1:,} of about {expected:,}."
        )


def _ranges(ids: Sequence[int]) -> list[list[int]]:
    """Ids as the first and last of each run, which keeps the task's state small."""
    runs: list[list[int]] = []
    for each in sorted(ids):
        if runs and runs[-1][1] == each - 1:
            runs[-1][1] = each
        else:
            runs.append([each, each])
    return runs


def _covered(conversation: Conversation, run: dict[str, Any]) -> bool:
    """Whether the estimate counted all of it."""
    counted = any(first <= conversation.id <= last for first, last in run["ids"])
    return counted and all(message.id <= run["through"] for message in conversation.messages)


def _is_for_model(conversation: Conversation) -> bool:
    """Whether to send it to the model. A vendor's summary and a note to the bot are memories already."""
    return conversation.form not in (Form.SUMMARY, Form.NOTE)
