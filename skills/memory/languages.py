"""Which spaces are read with the multilingual model. It is large, so only a history that needs it gets it."""

import asyncio

from skills.core.app import App
from skills.core.ports.embedder import Embedder
from skills.text.language import ENGLISH, language_of
from store.database import SpaceTransaction

NOTE = "multilingual"
SAMPLE = 1000  # Of the latest conversations.
ENOUGH, ENOUGH_SHARE = 20, 0.05


async def is_multilingual(app: App, space_id: int) -> bool:
    async with app.db.reading(space_id) as space_tx:
        return await _is_multilingual(app, space_tx)


async def _is_multilingual(app: App, space_tx: SpaceTransaction) -> bool:
    if app.options.multilingual != "auto":
        return app.options.multilingual == "always"
    # A merge brings a space's history, but leaves its notes behind.
    spaces = {space_tx.space_id, *await space_tx.tx.profiles.merged_spaces(space_tx.space_id)}
    return any([await space_tx.tx.space(each).notes.get(NOTE) for each in spaces])


async def embedder_of(app: App, space: int | SpaceTransaction) -> Embedder:
    """The model of a space's messages, memories and questions. Inside a transaction, pass that in place of the id."""
    multilingual = await (is_multilingual(app, space) if isinstance(space, int) else _is_multilingual(app, space))
    return app.ports.multilingual_embedder() if multilingual else app.ports.embedder()


async def needs_multilingual(app: App, space_id: int) -> bool:
    """Whether it is multilingual, or enough of its conversations are in other languages than English to make it so."""
    if (already := await is_multilingual(app, space_id)) or app.options.multilingual == "never":
        return already
    async with app.db.reading(space_id) as space_tx:
        openings = await space_tx.conversations.openings(SAMPLE)
    foreign = await asyncio.to_thread(lambda: sum(language_of([each]) != ENGLISH for each in openings))
    return foreign > 0 and foreign >= min(ENOUGH, ENOUGH_SHARE * len(openings))
