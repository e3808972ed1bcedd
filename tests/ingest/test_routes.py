import sys

import pytest

from skills.ingest import inbox
from store.records import Destination, Kind
from tests.exports.invented import save
from tests.ingest.test_import import BEES, stored
from tests.support.chatgpt import write_export
from tests.support.household import text

FIRST = "```\n[2025-03-04] [identity] Lives in Oslo. | confidence: high | destination: archive | reason: Stable."
SECOND = "[unknown] [environment] The wifi password is Otter2024 on a Pi. | confidence: low\n```\nMORE REMAIN: yes"


async def test_the_prompt_names_every_kind_and_is_known_when_pasted_back(sam):
    prompt = (await sam.do("prompt")).verbatim
    assert all(each in prompt for each in (*Kind, *Destination))
    assert len(prompt) < 1900  # It fits one Discord message.
    assert "the prompt itself" in (await sam.say(prompt)).text
    assert "no memories to list" in (await sam.say("I don't have any saved memories about you.")).text


async def test_a_pasted_answer_in_parts_all_waits_for_review(home, sam):
    await sam.do("mode trusting")
    await sam.say(FIRST)
    await sam.say(SECOND)
    first, second = await sam.memories()
    assert (first.status, first.kind, first.destination) == ("pending", "identity", "archive")
    assert (first.evidence[0].quote, second.status) == ("Lives in Oslo.", "pending")
    assert sum("more memories remain" in text(each) for each in sam.inbox) == 1
    assert not home.holds("Otter2024")
    assert "were all" in (await sam.say("MORE REMAIN: no")).text

    await sam.say("", save(home.scratch, f"{FIRST}\n{SECOND}", "message.txt"))
    assert len(await sam.memories()) == 2


@pytest.mark.parametrize("message", ["Hello!", "- eggs\n- milk", "[Draft] Dear Anna, how are you?", "Reason: none"])
async def test_other_messages_are_not_taken_for_memories(sam, message):
    assert (await sam.say(message)).task is None


async def test_the_guide_covers_each_vendor(home, sam):
    shown = text(await sam.do("guide"))
    assert all(name in shown for name in ("ChatGPT:", "Claude:", "Gemini:", "Grok:"))
    assert ".codex" in text(await sam.do("guide codex"))
    assert "Choose one of: chatgpt, claude" in text(await sam.do("guide eliza"))
    [usage] = (each for each in home.bot.host.usages() if each.name == "guide")
    assert {"codex", "deepseek"} < set(usage.parameters[0].choices)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows who has a file open")
async def test_the_inbox_waits_until_a_file_is_whole(home, sam, monkeypatch):
    async def tasks_after_looking(times=3):
        for _ in range(times):
            await inbox.look(home.app)
        async with ctx.read() as space_tx:
            return len(await space_tx.tasks.all())

    ctx, ben = await sam.context(), home.member("ben")
    folder = home.app.folder(ctx.profile, "inbox")
    whole = write_export(home.scratch / "export.zip", BEES).read_bytes()
    (folder / "export.zip").write_bytes(whole)
    assert await tasks_after_looking() == 0  # It has not been quiet for long enough.

    monkeypatch.setattr(inbox, "QUIET_SECONDS", 0)
    (folder / "export.zip").write_bytes(whole[:100])
    (folder / "other.zip.crdownload").write_bytes(whole)
    (folder / "link.zip").symlink_to(home.scratch / "export.zip")
    assert await tasks_after_looking() == 0
    with (folder / "export.zip").open("ab", buffering=0) as copying:
        copying.write(whole[100:])
        assert await tasks_after_looking() == 0

    assert await tasks_after_looking() == 1
    await home.bot.drain()
    await sam.press(sam.inbox[-1], "Import everything")
    assert (list(await stored(sam)), await stored(ben)) == (["bees"], {})
    assert (folder / "export.zip").read_bytes() == whole

    await sam.do("undo-import --yes")
    assert await tasks_after_looking() == 2  # The import and its undoing. The file is not read again.


async def test_an_inbox_file_whose_name_cannot_be_stored_is_reported_once(home, sam, monkeypatch):
    monkeypatch.setattr(inbox, "QUIET_SECONDS", 0)
    write_export(home.app.folder((await sam.context()).profile, "inbox") / "ex\x07port.zip", BEES)
    for _ in range(6):
        await inbox.look(home.app)
    await home.bot.drain()
    assert sum("Rename the file" in text(each) for each in sam.inbox) == 1


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("import " + "x" * 300, "no file or folder"),
        ("import --example --report ~no-such-user/r.md", "home folder"),
        ("export --to ~no-such-user/x", "home folder"),
        ("tidy apply 1 2", "no such line"),
    ],
)
async def test_what_names_nothing_is_refused_in_plain_words(home, line, words):
    await (sam := home.operator("sam")).context()
    reply = await sam.do(line)
    assert reply.refused and words in text(reply)


async def test_never_offers_only_the_topics_that_are_not_kept_out_yet(sam):
    offered = dict((await sam.do("never health")).facts)["Topics that you can add"]
    assert "finance" in offered and "health" not in offered
