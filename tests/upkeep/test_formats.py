"""What was stored in any earlier format opens whole. The samples are invented, and are never written again."""

import gzip
import json

import pytest

from store import schema
from store.database import FILE_NAME
from store.records import Status
from tests.support.chatgpt import chat
from tests.support.household import household
from tests.upkeep.format_sample import FORMATS, answers, row_counts


def holds(now, then):
    """Later versions may add keys to an answer, and may take nothing away."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.mark.parametrize("revision", schema.REVISIONS)
async def test_it_opens_whole(tmp_path, revision):
    expected = json.loads((FORMATS / f"{revision}.json").read_text("utf-8"))
    (tmp_path / "data").mkdir()
    (path := tmp_path / "data" / FILE_NAME).write_bytes(gzip.decompress((FORMATS / f"{revision}.db.gz").read_bytes()))
    async with household(tmp_path, [], database_url=None) as home:
        async with home.app.db.read() as tx:
            assert await tx.integrity_problems() == []
        assert holds(row_counts(path), expected["rows"])
        now = await answers(home)
        for line, answer in expected["answers"].items():
            assert holds(now[line], answer), line

        sam = home.member("1")
        labelled = {memory.text: (memory.subject, memory.topic) for memory in await sam.memories(*Status)}
        assert labelled["I drive a Skoda"] == ("self", "vehicle")
        assert all(subject and topic for subject, topic in labelled.values())
        assert (await home.bot.host.press(sam.caller, expected["button"])).text.startswith("Kept")
        assert "greyhound" in (await sam.do("search what kind of dog do I have")).data[0]["text"]
        await sam.imports(chat("again", "I keep bees in Otley.", "Where can I swim?"))
        assert not home.holds("Otley")
        await sam.do("unmerge --yes")
        twin = home.member("@sam:example.org", "matrix")
        assert [memory.text for memory in await twin.memories()] == ["我在东京的办公室工作"]
