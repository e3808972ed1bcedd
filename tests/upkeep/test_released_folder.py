"""A data folder that version 0.1.0 left in the middle of its work. It is invented, and is never written again.

In it, Sam has forgotten "I keep bees in Otley". The card for "I like jazz" is in the chat, and the one for "I play
chess" is still in the outbox. Seven jobs wait, among them an import whose upload is held in the folder.
"""

import json
import sqlite3
import tarfile
from contextlib import closing
from dataclasses import replace

import pytest

from adapters.shares.pages import BrowserPages
from adapters.shares.providers import PROVIDERS
from adapters.shares.settings import ShareSettings
from skills.core.replies import Reply
from skills.text import sentences, wording
from store.database import FILE_NAME
from store.records import Status, TaskStatus
from tests.shares.invented import ID, PAYLOADS
from tests.support.chatgpt import chat
from tests.support.household import Chat, Posted, household
from tests.upkeep.format_sample import FORMATS

WRITTEN_IN = "/tmp/household"
TEXT = json.loads((FORMATS / "0001-text.json").read_text("utf-8"))


class InventedShare(BrowserPages):
    async def fetch(self, link):
        return replace(PROVIDERS["chatgpt"].read_data(PAYLOADS["chatgpt"]), link=link)


@pytest.fixture
def in_chat(tmp_path):
    """Unpacks the folder, and gives the ids of the delivered messages and the token of an Approve button."""
    with tarfile.open(FORMATS / "0001-folder.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Python has it from 3.11.4.
        archive.extractall(tmp_path)
    with closing(sqlite3.connect(tmp_path / "data" / FILE_NAME)) as database, database:
        for table, column in (("tasks", "payload"), ("hermes_links", "path")):
            database.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", (WRITTEN_IN, str(tmp_path)))
    return json.loads((tmp_path / "chat.json").read_text())


@pytest.fixture
async def home(tmp_path, in_chat):
    async with household(tmp_path, [discord := Chat("discord")], database_url=None) as opened:
        opened.app.ports.share_pages.provide(lambda: InventedShare(ShareSettings()))
        place = opened.member("sam").caller.place
        discord.messages |= {message: Posted(place, Reply(), []) for message in in_chat["delivered"]}
        yield opened


async def test_its_waiting_jobs_run_and_its_post_is_delivered(home, sam, tmp_path):
    ctx = await sam.context()
    async with ctx.read() as space:
        waiting = await space.tasks.all([TaskStatus.TODO])
    assert {task.kind for task in waiting} == {"import", "distil", "undo-import", "reindex", "dream", "fetch", "sync"}
    assert sam.cards == []

    await home.bot.drain()

    async with ctx.read() as space:
        ended = {task.kind: (await space.tasks.get(task.id)).status for task in waiting}
        conversations = {each.key for each in await space.conversations.newest()}
    del ended["sync"]  # The new memories have queued it again.
    assert ended == dict.fromkeys(ended, TaskStatus.DONE)
    assert {"oslo", "nurse", ID} <= conversations
    assert "mistake" not in conversations
    assert not [path for path in home.data.glob("profiles/*/uploads/**/*") if path.is_file()]
    remembered = " ".join(memory.text for memory in await sam.memories())
    assert "Oslo" in remembered
    assert "nurse" in remembered
    assert "Welsh" in (tmp_path / "hermes/memories/USER.md").read_text()

    (card,) = [each for each in sam.cards if each.text == "I play chess"]
    await sam.press(card, "Approve")
    assert "I play chess" in [memory.text for memory in await sam.memories(Status.ACTIVE)]


async def test_its_button_works_for_its_owner_alone(home, sam, in_chat):
    assert (await home.bot.host.press(home.member("kim").caller, in_chat["approve"])).refused
    assert not (await home.bot.host.press(sam.caller, in_chat["approve"])).refused
    assert "I like jazz" in [memory.text for memory in await sam.memories(Status.ACTIVE)]


async def test_its_forgotten_sentence_stays_forgotten(home, sam):
    again = chat("bees", "I keep bees in Otley. Where can I buy a smoker?")
    await sam.imports(again, chat("other", "Good morning. I keep bees in Otley. Is clover any use?"))
    assert home.holds("clover")
    assert not home.holds("Otley")


def test_sentences_are_split_as_they_were_for_stored_fingerprints():
    assert [[text, [list(span) for span in sentences.split(text)]] for text, _ in TEXT["sentences"]] == TEXT[
        "sentences"
    ]


def test_words_are_stemmed_as_they_were_for_stored_fingerprints():
    assert [[word, wording.stem(word)] for word, _ in TEXT["stems"]] == TEXT["stems"]
