"""Labels for statements that are known to be worth keeping, such as what someone asks the bot to remember."""

import asyncio
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, tzinfo

from skills.commitments.clock import zone_of
from skills.core.app import App
from skills.core.ports.embedder import NoEmbedder
from skills.core.ports.networks import Encoder, Networks
from skills.distil.builtin.facts import look_at
from skills.distil.builtin.finding import Found
from skills.distil.builtin.labels import Labels
from skills.distil.builtin.traits import Occasion, memory_of
from skills.distil.builtin.windows import Turn
from skills.memory.languages import is_multilingual
from skills.text.language import ENGLISH, language_of
from store.records import Memory

READ = 600  # Characters.
_THE_USER = re.compile(r"(?i)\b(?:the )?user(['’]s)?\b")


@dataclass(frozen=True)
class Describer:
    """The networks, as one space's owner needs them. Its methods block."""

    networks: Networks
    zone: tzinfo = UTC
    multilingual: bool = False

    @classmethod
    async def of(cls, app: App, profile_id: int | None, space_id: int) -> "Describer":
        async with app.db.read() as tx:
            preferences = await tx.profiles.preferences(profile_id) if profile_id else {}
        return cls(app.ports.networks(), zone_of(app, preferences), await is_multilingual(app, space_id))

    def describe(self, text: str, said_at: float | None) -> Memory:
        """Its words stay as they are."""
        occasion = self.occasion(text, said_at)
        return memory_of(text, self.labels(text, occasion.language), occasion)

    def occasion(self, text: str, said_at: float | None, project: str | None = None) -> Occasion:
        return Occasion(said_at, self.zone, language_of([text]) if self.multilingual else ENGLISH, project)

    def labels(self, text: str, language: str) -> Labels:
        if language != ENGLISH:
            with suppress(NoEmbedder):
                return _labels(text, self.networks.multilingual)
        return _labels(text, self.networks.english)


def _labels(text: str, encoder: Encoder) -> Labels:
    # Vendors write "The user lives in Leeds", and the writer has learnt from the first person.
    said = _THE_USER.sub(lambda found: "my" if found[1] else "I", text[:READ])
    return look_at([[Turn(said)]], [[Found(0, 0, len(said), 1.0)]], encoder)[0][0].labels


async def label_memories(app: App, profile_id: int | None, space_id: int) -> None:
    """Give a subject and a topic to those of a space that were stored without. Nothing else of theirs changes."""
    describer = await Describer.of(app, profile_id, space_id)
    async with app.db.reading(space_id) as space_tx:
        unlabelled = [each for each in await space_tx.memories.with_folded() if each.topic is None]
    seen = await asyncio.to_thread(lambda: [describer.describe(each.text, None) for each in unlabelled])
    async with app.db.writing(space_id) as space_tx:
        await space_tx.memories.put_labels(list(zip(unlabelled, seen, strict=True)))
