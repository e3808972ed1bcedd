"""The command line, but it is killed with SIGKILL in the midst of a job: `python -m tests.support.dying KEY WORDS...`.

Once a step has saved KEY in the job's state, the next does its work and never commits.
"""

import os
import signal
import sys
from contextlib import asynccontextmanager

from bot.main import main
from skills.core.jobs import Job

if __name__ == "__main__":
    key, step = sys.argv.pop(1), Job.step

    @asynccontextmanager
    async def fatal_step(job):
        async with step(job) as space_tx:
            saved = (await space_tx.tasks.get(job.task.id)).state
            yield space_tx
            if saved.get(key):
                os.kill(os.getpid(), signal.SIGKILL)

    Job.step = fatal_step
    main()
