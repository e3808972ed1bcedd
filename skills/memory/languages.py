"""Which spaces are read with the multilingual model. It is large, so only a history that needs it gets it."""

import asyncio

from skills.core.app import App
from skills.text.language import ENGLISH, language_of

NOTE = "multilingual"
SAMPLE = 1000  # Of the latest conversations.
ENOUGH, ENOUGH_SHARE = 20, 0.05


async def is_multilingual(app: App, space_id: int) -> bool:
    if app.options.multilingual != "auto":
        return app.options.multilingual == "always"
    async with app.db.reading(space_id) as space_tx:
        return bool(await space_tx.notes.get(NOTE))


async def needs_multilingual(app: App, space_id: int) -> bool:
    """Whether it is multilingual, or enough of its conversations are in other languages than English to make it so."""
    if (already := await is_multilingual(app, space_id)) or app.options.multilingual == "never":
        return already
    async with app.db.reading(space_id) as space_tx:
        openings = await space_tx.conversations.openings(SAMPLE)
    foreign = await asyncio.to_thread(lambda: sum(language_of([each]) != ENGLISH for each in openings))
    return foreign > 0 and foreign >= min(ENOUGH, ENOUGH_SHARE * len(openings))
