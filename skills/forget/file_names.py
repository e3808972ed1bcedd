"""An import's task holds the names of its files, and a name may have a word that was forgotten."""

from skills.board.jobs import Job
from skills.forget import sweep
from skills.forget.fingerprints import FILE_NAMES, Forgotten
from skills.forget.spans import FORGOTTEN


async def scrub(job: Job) -> None:
    """Only once the files have been read, as a name helps to tell a format and a path leads to the file."""
    async with job.app.db.reading(job.space_id) as own:
        forgotten = Forgotten(job.app.db.key, await own.fingerprints.all("forgotten")).within(*FILE_NAMES)
    files = job.payload["files"]
    nameless = [
        each | {"name": FORGOTTEN, "path": each["path"] if each["ours"] else FORGOTTEN}
        if forgotten.echoes(each["name"])
        else each
        for each in files
    ]
    if nameless == files:
        return
    async with job.step() as own:
        await own.tasks.update(job.task.id, title=f"Import {FORGOTTEN}", payload=job.payload | {"files": nameless})
        await sweep.owe(own.tx)
    await sweep.finish(job.app)
