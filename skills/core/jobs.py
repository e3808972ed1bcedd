"""Long work runs as a job: a task on the board that a worker claims, and that resumes from its last step."""

import time
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import asdict
from typing import Any, Protocol, Self

from pydantic import BaseModel, ConfigDict

from skills.core import outbox
from skills.core.app import App
from skills.core.chat import Place
from skills.core.context import Context
from skills.core.hooks import JOBS
from skills.core.progress import Meter
from skills.core.replies import Button, Reply, cmd
from store.database import SpaceTransaction
from store.records import Profile, Task, TaskStatus

BOT = "hearthkeep"
SLICE_SECONDS = 5.0
SECONDS_BETWEEN_EDITS = 10.0  # For a platform that this process does not serve.


class LeaseLost(Exception):
    """The task was cancelled, moved or given to another worker. The step in flight is rolled back."""


class GiveWay(Exception):
    """The job goes to the back of the queue, and resumes from its last step."""


class Ask(Exception):
    """The job waits, in the review column, for a button of this question. Its command calls `resume`."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


class Payload(BaseModel):
    """What a job is started with, or an answer that was added to that later.

    A task keeps them all in one JSON object, of which each model reads only its own keys. Tasks outlive a release, so
    a key keeps its name, and a new one needs a default. Forgetting may replace any string in a task that has ended.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    @classmethod
    def of(cls, task: Task) -> Self:
        return cls.model_validate(task.payload)

    def stored(self) -> dict[str, Any]:
        """The JSON of the fields that were given."""
        return self.model_dump(mode="json", exclude_unset=True)


class Consent(Payload):
    """The part of a payload that any job may have."""

    yes: bool = False  # It was started with --yes.


class Watcher(Protocol):
    """Someone at the terminal who waits for the job."""

    def progress(self, stage: str, done: float | None, counts: str) -> None: ...

    def tell(self, reply: Reply) -> None: ...


class Job:
    def __init__(self, app: App, task: Task, profile: Profile, watcher: Watcher | None = None) -> None:
        self.app = app
        self.task = task
        self.profile = profile
        self.space_id = task.space_id
        self.state = dict(task.state)  # JSON, saved by each step. Keep people's words out of it.
        self.place = Place(**task.place) if task.place else None
        self.watcher = watcher
        self._meter = Meter()
        self._shown = float("-inf")
        self._began = time.monotonic()

    @asynccontextmanager
    async def _held(self) -> AsyncIterator[SpaceTransaction]:
        async with self.app.db.jobs_turn:
            if not self.watcher:
                await self.app.db.wait_until_idle()
            async with self.app.db.writing(self.space_id) as space_tx:
                if not await space_tx.tasks.update(self.task.id, holding=self.task.lease):
                    raise LeaseLost
                yield space_tx

    @asynccontextmanager
    async def step(self) -> AsyncIterator[SpaceTransaction]:
        """A transaction that commits together with `state`, and only while this worker still holds the task."""
        async with self._held() as space_tx:
            yield space_tx
            await space_tx.tasks.update(self.task.id, state=self.state, attempts=0)

    async def progress(self, stage: str, done: float | None = None, counts: str = "") -> None:
        """Show how far the job is, as often as the platform allows. Others may read this, so give only counts."""
        if self.watcher:
            self.watcher.progress(stage, done, counts)
        new_stage = self.state.get("stage") != stage
        platform = self.app.platforms.get(self.place.platform) if self.place else None
        pause = platform.seconds_between_edits if platform else SECONDS_BETWEEN_EDITS
        text = self._meter.read(stage, done, counts)
        due = self.place is not None and time.monotonic() - self._shown >= pause
        if not (due or new_stage):
            return
        async with self._held() as space_tx:
            if new_stage:
                self.state["stage"] = stage
                await space_tx.tasks.comment(self.task.id, BOT, f"{stage}. {counts}".strip())
            if due:
                self._shown = time.monotonic()
                await show(self.app, space_tx, self.task, Reply(text, stage, buttons=(stop(self.task),), private=False))

    async def tell(self, space_tx: SpaceTransaction, reply: Reply, about: Iterable[int] = ()) -> None:
        """Say something to the owner alone."""
        if self.watcher:
            self.watcher.tell(await outbox.bind(self.app, space_tx, reply))
        elif place := await private_place(space_tx, self.place):
            await outbox.post(self.app, space_tx, place, reply, about=about, fallback=self.place)

    async def give_way(self) -> None:
        """Raise GiveWay if the job has had its turn and others wait. Call it between steps where resuming is cheap."""
        if not self.watcher and time.monotonic() - self._began > SLICE_SECONDS:
            async with self.app.db.read() as tx:
                if await tx.queue.anyone_waiting(JOBS):
                    raise GiveWay


def stop(task: Task) -> Button:
    return Button("Stop", "task cancel", {"id": task.id})


async def private_place(space_tx: SpaceTransaction, place: Place | None) -> Place | None:
    """Where private news of work that shows at `place` goes."""
    if place and place.audience == "direct":
        return place
    home = await outbox.home(space_tx)
    return home if not place or (home and home.peer == place.peer) else Place(place.platform, place.peer)


async def show(
    app: App,
    space_tx: SpaceTransaction,
    task: Task,
    reply: Reply,
    *,
    public: str = "I sent you the details in private.",
) -> None:
    """Update the task's one message. Where others can read it, it says `public`, and a private reply is sent apart."""
    place = Place(**task.place) if task.place else None
    if not place:
        return
    if reply.private and place.audience != "direct":
        await outbox.post(app, space_tx, await private_place(space_tx, place) or place, reply, fallback=place)
        reply = Reply(public, private=False)
    await outbox.post(app, space_tx, place, reply, key=f"task:{task.id}:{task.runs}")


async def enqueue(
    space_tx: SpaceTransaction,
    kind: str,
    key: str,
    title: str,
    payload: Payload | None = None,
    place: Place | None = None,
    **values: Any,
) -> tuple[Task, bool]:
    """The one task for this key, and whether it was started now rather than found under way.

    A finished task starts afresh. One that was blocked, stopped or waiting goes on from its last step.
    """
    values |= {"payload": payload.stored() if payload else {}, "place": place and asdict(place)}
    if not (task := await space_tx.tasks.keyed(key)):
        return await space_tx.tasks.add(title, kind=kind, key=key, **values), True
    if task.status in (TaskStatus.TODO, TaskStatus.RUNNING):
        return task, False
    values.setdefault("not_before", time.time())
    values.setdefault("state", {} if task.status == TaskStatus.DONE else task.state)
    await space_tx.tasks.update(task.id, status=TaskStatus.TODO, result=None, attempts=0, runs=task.runs + 1, **values)
    return await space_tx.tasks.get(task.id) or task, True


async def resume(space_tx: SpaceTransaction, task: Task, answer: Payload | None = None) -> bool:
    """Put a blocked, stopped or waiting task back in the queue, adding `answer` to its payload."""
    if task.status not in (TaskStatus.BLOCKED, TaskStatus.REVIEW, TaskStatus.CANCELLED):
        return False
    again: dict[str, Any] = {
        "payload": task.payload | (answer.stored() if answer else {}),
        "not_before": time.time(),
        "attempts": 0,
        "result": None,
    }
    return await space_tx.tasks.update(task.id, status=TaskStatus.TODO, **again)


async def start(ctx: Context, kind: str, key: str, title: str, payload: Payload | None = None) -> Reply:
    """Put a job on the caller's board, with a thread for its progress. `title` is private; the thread's name is not."""
    async with ctx.read() as space_tx:
        task = await space_tx.tasks.keyed(key)
    place = None
    under_way = task and task.status in (TaskStatus.TODO, TaskStatus.RUNNING)
    if not under_way and (platform := ctx.app.platforms.get(ctx.caller.place.platform)):
        place = await platform.open_thread(ctx.caller, f"Hearthkeep {kind}, {time.strftime('%d %b %H:%M')}")
    async with ctx.write() as space_tx:
        task, started = await enqueue(space_tx, kind, key, title, payload, place)
        if started:
            await show(ctx.app, space_tx, task, Reply("Waiting to start.", buttons=(stop(task),), private=False))
    text = f"Got it: task {task.id}."
    if place and place != ctx.caller.place and place.thread:
        text += " Its progress is in the thread."
    return Reply(
        text if started else f"That is already task {task.id}. See {cmd('board')}.", private=False, task=task.id
    )
