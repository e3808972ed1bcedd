"""The running bot: platforms, worker, delivery and chores in one process."""

import asyncio
import gc
import logging
import sys
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from functools import partial

from bot import health, loops
from bot.delivery import Courier
from bot.dispatch import Dispatcher
from bot.settings import Settings
from bot.wiring import wire
from bot.worker import Worker
from skills.core.app import App
from skills.core.chat import Platform
from skills.core.errors import Refusal, log_fault
from skills.core.hooks import CHORES
from skills.forget import sweep

log = logging.getLogger(__name__)
FIRST_PAUSE, LONGEST_PAUSE = 5.0, 300.0


class Bot:
    def __init__(self, app: App, settings: Settings) -> None:
        self.app = app
        self.settings = settings
        self.host = Dispatcher(app)
        self.worker = Worker(app, settings.workers)
        self.refused: dict[str, str] = {}  # Why a platform is off.

    def add(self, platforms: Iterable[Platform]) -> None:
        self.app.platforms |= {platform.name: platform for platform in platforms}

    async def drain(self) -> None:
        """Do all the work and deliver all the posts that are ready, without the loops."""
        parts: list[Courier | Worker] = [
            *(Courier(self.app, each) for each in self.app.platforms.values()),
            self.worker,
        ]
        while sum([await part.drain() for part in parts]):
            pass

    async def do_chores(self) -> None:
        for chore in CHORES:
            await chore(self.app)

    async def serve(self, wait: float = 0.0) -> None:
        """Until cancelled, or until the settings of every platform have been refused. It connects after `wait`."""
        # A full collection walks every object made at start-up, and no button is answered meanwhile.
        gc.freeze()
        platforms = list(self.app.platforms.values())
        work = [self.worker.serve(), *(Courier(self.app, each).serve() for each in platforms)]
        work += [loops.every(seconds, chore.__name__, partial(chore, self.app)) for chore, seconds in CHORES.items()]
        work.append(loops.every(health.PULSE_SECONDS, "the pulse", self._pulse))
        tasks = [asyncio.create_task(each) for each in work]
        try:
            await asyncio.sleep(wait)
            async with asyncio.TaskGroup() as connections:  # When stopped, it waits for every platform to close.
                for platform in platforms:
                    connections.create_task(self._connect(platform))
            if platforms:
                raise Refusal(" ".join(self.refused.values()))
            await asyncio.gather(*tasks)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _pulse(self) -> None:
        async with self.app.db.read() as tx:
            await tx.profiles.household()
        health.pulse(self.settings.data, self.refused)

    async def _connect(self, platform: Platform) -> None:
        """Keep one platform connected, whatever happens to the other, unless its settings are refused."""
        from tenacity import retry, retry_if_result, wait_exponential

        @retry(retry=retry_if_result(lambda ended: ended is None), wait=wait_exponential(FIRST_PAUSE, LONGEST_PAUSE))
        async def serve() -> Refusal | None:
            try:
                await platform.serve(self.host)
            except Refusal as refusal:
                return refusal
            except Exception as error:
                log_fault(log, platform.name, error)
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError  # A fault while it closed has taken the place of the stop.
            return None

        self.refused[platform.name] = str(await serve())
        log.error("%s is off: %s", platform.name, self.refused[platform.name])


@asynccontextmanager
async def open_bot(settings: Settings, platforms: Iterable[Platform] = ()) -> AsyncIterator[Bot]:
    # After each query or run of a network, its thread would wait the usual 5 ms for a busy one to yield.
    sys.setswitchinterval(0.0005)
    async with wire(settings) as app:
        bot = Bot(app, settings)
        bot.add(platforms)
        try:
            await sweep.finish(app)  # A forgetting that was cut short is finished before anything else.
            yield bot
        finally:
            await bot.worker.close()
