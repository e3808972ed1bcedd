"""Renders the pictures in docs/images from an invented history: python -m tests.discord.pictures"""

import asyncio
import shutil
import tempfile
from functools import partialmethod
from pathlib import Path
from unittest.mock import patch

from playwright.async_api import BrowserType

from tests.discord.rig import cards, discord_rig, export
from tests.discord.simulator import text_of
from tests.support.chatgpt import chat

IMAGES = Path(__file__).parents[2] / "docs" / "images"
HISTORY = (
    ("Weekend walks", "2025-02-08", "I live in Porto. Where can I walk by the sea on Sunday?"),
    ("Sourdough maths", "2025-03-15", "Always answer in metric units. How much water goes with a kilo of flour?"),
    ("Tidying a CSV", "2025-04-02", "I use Fedora on my laptop. How do I drop the empty rows from this CSV?"),
    ("Bakery plan", "2025-09-21", "I've decided to quit my job and open a bakery. What should I work out first?"),
    ("Dinner for six", "2025-10-04", "I'm a vegetarian. What can I cook for six people?"),
    ("Tides", "2025-10-19", "Why are there two tides a day?"),
    ("A thank-you note", "2025-11-02", "Write a short thank-you note to a neighbour."),
)


async def photograph(rig, viewer, channel, message, name):
    async with rig.env.preview(channel, viewers=[viewer], width=720, height=900) as preview:
        await preview.screenshot(IMAGES / name, target=message)


async def main(folder):
    async with discord_rig(folder) as rig:
        rig.env.backend.edit_bot_profile("Hearthkeep")
        ada = rig.person("ada")
        chats = [chat(f"example-{n}", words, title=title, date=date) for n, (title, date, words) in enumerate(HISTORY)]
        await ada.slash("import", rig.imports, file=export(*chats), yes=True)
        (thread,) = rig.imports.threads
        await photograph(rig, ada.member, thread, thread.last_message, "thread.png")
        (card,) = [each for each in cards(ada) if "bakery" in text_of(each)]
        await photograph(rig, ada.user, ada.user.dm_channel, card, "card.png")


if __name__ == "__main__":
    # The simulator asks Playwright for its own browser.
    launch = partialmethod(BrowserType.launch, executable_path=shutil.which("chromium"))
    with tempfile.TemporaryDirectory() as scratch, patch.object(BrowserType, "launch", launch):
        asyncio.run(main(Path(scratch)))
