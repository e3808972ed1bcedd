"""When dreams run by themselves, and the one message a week that tells of them."""

import secrets
import time

from skills.core import outbox
from skills.core.app import App
from skills.core.jobs import BOT, Payload, enqueue
from skills.core.replies import Item, Reply, cmd
from skills.dream import pages
from store.database import SpaceTransaction, Transaction
from store.records import DAY, Profile, Status, Task, TaskStatus
from store.tasks import OPEN

KIND, TITLE = "dream", "Dream"
QUIET = 7 * DAY
# Notes of a space: when it last dreamt, what its owner has not heard yet, and the wordings that a model has seen.
LAST, UNTOLD, ASKED = "dreamt_at", "dream_untold", "dream_asked"
# Preferences of a profile.
CONSENT, SPOKE = "dream_model", "spoke_unasked_at"
_NEWS = {
    "refused": f"I refused a diff that would drop over a quarter of your memories. See {cmd('dream')}.",
    "trouble": f"Your model did not answer. See {cmd('board')}.",
}


class DreamPayload(Payload):
    scheduled: bool = False  # Nobody asked for it.
    part: bool = False  # Cut a diff that drops too much down to size, rather than refuse it.
    model: bool = True  # Whether the profile's model may be asked for shorter wordings.
    consent: str | None = None  # Leave to send, for this dream alone.
    memories: list[int] | None = None  # Those that the leave covers. None is all.


async def under_way(space_tx: SpaceTransaction) -> Task | None:
    return next(iter(await space_tx.tasks.all((TaskStatus.TODO, TaskStatus.RUNNING), kind=KIND)), None)


async def begin(space_tx: SpaceTransaction) -> str:
    """The key for the next dream, which takes the place of any that is stuck."""
    if task := await under_way(space_tx):
        return task.key or ""
    for task in await space_tx.tasks.all(OPEN, kind=KIND):
        await space_tx.tasks.update(task.id, status=TaskStatus.CANCELLED, result=None)
        await space_tx.tasks.comment(task.id, BOT, "A later dream took its place.")
    await space_tx.notes.put(LAST, time.time())
    return f"{KIND}:{secrets.token_hex(6)}"


async def _due(app: App, space_tx: SpaceTransaction) -> bool:
    last = await space_tx.notes.get(LAST)
    if last is not None and time.time() - last < app.options.dream_every_days * DAY:
        return False
    # An import has the first claim on the worker, and its memories are not all there yet.
    busy = any(each.kind for each in await space_tx.tasks.all((TaskStatus.TODO, TaskStatus.RUNNING)))
    return not busy and bool(await space_tx.memories.count([Status.ACTIVE, Status.PENDING]))


async def start_due(app: App) -> None:
    async with app.db.read() as tx:
        spaces = await tx.profiles.all_spaces() if app.options.dream_every_days else []
        due = [each.id for each in spaces if await _due(app, tx.space(each.id))]
    for space_id in due:
        async with app.db.writing(space_id) as space_tx:
            if await space_tx.notes.get(LAST) is None:
                await space_tx.notes.put(LAST, time.time())  # The first comes a full period after the first memory.
            elif await _due(app, space_tx):
                await enqueue(space_tx, KIND, await begin(space_tx), TITLE, DreamPayload(scheduled=True))


async def _has_news(tx: Transaction, profile: Profile) -> bool:
    if time.time() - (await tx.profiles.preferences(profile.id)).get(SPOKE, 0) < QUIET:
        return False
    space_txs = [tx.space(each.id) for each in await tx.profiles.spaces(profile.id)]
    if not any([await space_tx.notes.get(UNTOLD) for space_tx in space_txs]) or any(
        [await under_way(space_tx) for space_tx in space_txs]
    ):
        return False
    return await outbox.home(space_txs[0]) is not None


async def announce(app: App) -> None:
    """One message for all of a person's spaces, with counts alone."""
    async with app.db.read() as tx:
        waiting = [each for each in await tx.profiles.all() if await _has_news(tx, each)]
    for profile in waiting:
        async with app.db.write() as tx:
            if await _has_news(tx, profile):
                await _tell(app, tx, profile)


async def _tell(app: App, tx: Transaction, profile: Profile) -> None:
    spaces, items = await tx.profiles.spaces(profile.id), []
    for space in spaces:
        space_tx = tx.space(space.id)
        news, lines = await space_tx.notes.get(UNTOLD), await space_tx.proposals.all("open")
        await space_tx.notes.put(UNTOLD, None)
        dreams = {each.id for each in await space_tx.tasks.all(kind=KIND)}
        found = [each for each in await space_tx.memories.all([Status.PENDING], bare=True) if each.task_id in dreams]
        proposed = f"I propose {pages.counted(lines)}. " if lines else ""
        if text := _NEWS.get(news) or (news and (proposed + pages.noticed(found)).strip()):
            items.append(
                Item(text, space.name if len(spaces) > 1 else "", buttons=pages.part_buttons(lines, space.name))
            )
    if items and (place := await outbox.home(first := tx.space(spaces[0].id))):
        await outbox.post(app, first, place, Reply("Nothing changes until you say so.", "I dreamt", items=tuple(items)))
        await tx.profiles.prefer(profile.id, SPOKE, time.time())
