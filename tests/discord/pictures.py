"""Renders the pictures in docs/images from an invented history: python -m tests.discord.pictures"""

import asyncio
import shutil
import tempfile
from contextlib import contextmanager
from functools import partialmethod
from pathlib import Path
from unittest.mock import patch

from playwright.async_api import BrowserType

from tests.discord.rig import cards, discord_rig, export
from tests.support.chatgpt import chat

IMAGES = Path(__file__).parents[2] / "docs" / "images"
PHONE = (390, 844)
HISTORY = (
    ("Weekend walks", "2025-02-08", "I live in Porto. Where can I walk by the sea on Sunday?"),
    ("Sourdough maths", "2025-03-15", "Always answer in metric units. How much water goes with a kilo of flour?"),
    ("Tidying a CSV", "2025-04-02", "I use Fedora on my laptop. How do I drop the empty rows from this CSV?"),
    ("Bakery plan", "2025-09-21", "I've decided to quit my job and open a bakery. What should I work out first?"),
    ("Dinner for six", "2025-10-04", "I'm a vegetarian. What can I cook for six people?"),
    ("Vet visit", "2025-10-11", "I have a greyhound called Pilot. What should I ask the vet?"),
    ("Running shoes", "2025-10-15", "I'm training for a marathon. How often should I change shoes?"),
    ("Tides", "2025-10-19", "Why are there two tides a day?"),
    ("A thank-you note", "2025-11-02", "Write a short thank-you note to a neighbour."),
)


@contextmanager
def with_chromium():
    """The simulator asks Playwright for its own browser, and gives it less time than a busy machine needs."""
    launch = partialmethod(BrowserType.launch, executable_path=shutil.which("chromium"))
    with patch.object(BrowserType, "launch", launch), patch("simcord.preview._capture._CAPTURE_DEADLINE", 180):
        yield


def camera(rig, viewer, channel, width=PHONE[0]):
    """Its screenshots show all of one message, however tall."""
    return rig.env.preview(channel, viewers=[viewer], width=width, height=2400)


async def main(folder):
    async with discord_rig(folder) as rig:
        rig.env.backend.edit_bot_profile("Hearthkeep")
        ada = rig.person("ada")
        await ada.slash("mode", mode="strict")
        chats = [chat(f"example-{n}", words, title=title, date=date) for n, (title, date, words) in enumerate(HISTORY)]
        await ada.slash("import", rig.imports, file=export(*chats), yes=True)
        (thread,) = rig.imports.threads
        async with camera(rig, ada.member, thread, 720) as preview:
            await preview.screenshot(IMAGES / "thread.png", target=thread.last_message)
        async with camera(rig, ada.user, ada.user.dm_channel) as preview:
            await preview.screenshot(IMAGES / "card.png", target=cards(ada)[1])
            page = (await ada.slash("review")).response
            await ada.tick(page, "marathon")
            await preview.screenshot(IMAGES / "page.png", target=page)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, with_chromium():
        asyncio.run(main(Path(scratch)))
