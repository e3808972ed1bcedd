import errno
import json
import os
import shutil
import time
from dataclasses import replace

import pytest
from sqlalchemy import event

from skills.ingest.uploads import sweep
from tests.exports.invented import chatgpt, claude, said, save, zipped
from tests.support.chatgpt import chat, write_export
from tests.support.household import household, text

BEES = chat("bees", "I keep bees.", date="2026-01-10")
OSLO = chat("oslo", "I live in Oslo.", date="2026-02-10")
TEA = chat("tea", "I prefer tea to coffee.", date="2026-03-10")


async def stored(member):
    async with (await member.context()).read() as space_tx:
        return {each.key: [message.text for message in each.messages] for each in await space_tx.conversations.newest()}


def outcomes(report):
    counts = dict(report.data["conversations"])
    assert counts.pop("found") == sum(counts.values())
    return {name: number for name, number in counts.items() if number}


def uploads(home):
    return [path for path in home.data.glob("profiles/*/uploads/**/*") if path.is_file()]


@pytest.fixture
def anna(home):
    return home.operator("anna")


async def test_the_same_export_adds_nothing_and_a_later_one_only_what_is_new(anna):
    assert outcomes(await anna.imports(BEES, OSLO)) == {"imported": 2}
    memories = await anna.memories()
    assert outcomes(await anna.imports(BEES, OSLO)) == {"unchanged": 2}
    assert await anna.memories() == memories != []
    grown = chat("bees", "I keep bees.", "And wasps?")
    assert outcomes(await anna.imports(grown, OSLO, TEA)) == {"imported": 2, "unchanged": 1}
    assert (await stored(anna))["bees"] == ["I keep bees.", "Here you go.", "And wasps?", "Here you go."]


async def test_the_report_counts_messages_that_it_cannot_place(anna):
    novel = said("novel", "Hello.")
    report = await anna.imports(chatgpt("some", "Hi.", novel), chatgpt("all", novel), options="--no-distil")
    assert (outcomes(report), report.data["unplaced_messages"]) == ({"imported": 1, "failed": 1}, 1)
    assert "1 message of a kind that I do not know" in text(report)


@pytest.mark.parametrize("name", ["report.json", "report.md"])
async def test_the_report_accounts_for_every_conversation(home, anna, name):
    private = chat("private", "Hush.", title="Hush") | {"is_do_not_remember": True}
    noisy = chatgpt("noisy", "Look.", {"author": {"role": "tool"}, "content": {"text": "x" * 900}}, title="a | b")
    chats = [noisy, chat("empty"), private, chat("bad") | {"mapping": 7}]
    report = await anna.imports(*chats, options=f"--no-distil --report {home.scratch / name}")
    assert outcomes(report) == {"imported": 1, "empty": 1, "opted_out": 1, "failed": 1}
    assert "1% yours, 99% machine noise" in text(report)
    written = (home.scratch / name).read_text()
    if name.endswith(".json"):
        assert [each["outcome"] for each in json.loads(written)["each"]] == ["imported", "empty", "opted_out", "failed"]
    else:
        assert "| chatgpt | noisy | 2025-01-01 | a \\| b | imported |" in written
        assert written.count("| chatgpt |") == 4
    assert "Hush" not in written
    assert not home.holds("Hush")


async def test_the_report_names_the_files_that_were_not_read(home, anna):
    export = save(home.scratch, zipped({"conversations.json": [BEES], "old chats.7z": "7z packed"}), "all.zip")
    await anna.do(f"import {export} --no-distil --report {home.scratch / 'report.md'}")
    written = (home.scratch / "report.md").read_text()
    assert "- Not read: 1 file" in written and "| file | old chats.7z |" in written


@pytest.mark.parametrize("order", ["{copy} {export}", "{export} {copy}", "{copy},{export}", "{export},{copy}"])
async def test_a_saved_copy_and_the_export_add_up_to_one_conversation(home, anna, order):
    turns = "#### You:\nYes.\n\n#### ChatGPT:\n**Good.**\n\n"
    copy = save(home.scratch, f"Link: https://chatgpt.com/c/abc-12345\n\n{turns}", "copy.md")
    export = save(home.scratch, [chatgpt("abc-12345", "Yes.", "Good.", "Yes.")])
    for paths in order.format(copy=copy, export=export).split(","):
        await anna.do(f"import {paths} --no-distil")
    assert [[each.strip("*") for each in said] for said in (await stored(anna)).values()] == [["Yes.", "Good.", "Yes."]]


async def test_a_report_never_replaces_another_file(home, anna, sam):
    path = write_export(home.scratch / "export.zip", BEES)
    assert "will not write over" in (await anna.do(f"import {path} --report {path}")).text
    assert (await sam.do(f"import --report {home.scratch / 'r.md'}", path)).refused
    assert not (home.scratch / "r.md").exists()


@pytest.mark.parametrize(
    ("options", "keys"),
    [
        ("--after 2026-02-10", {"oslo", "tea"}),
        ("--before 2026-02-10", {"bees"}),
        ("--limit 1 --after 2026-02-01", {"oslo"}),
    ],
)
async def test_dates_and_limit(anna, options, keys):
    report = await anna.imports(BEES, OSLO, TEA, options=f"--no-distil {options}")
    assert (await stored(anna)).keys() == keys
    assert sum(report.data["passed_over"].values()) == 3 - len(keys)


async def test_a_dry_run_tells_what_is_new_and_stores_nothing(anna):
    await anna.imports(BEES, options="--no-distil")
    report = await anna.imports(BEES, OSLO, options="--dry-run")
    assert outcomes(report) == {"imported": 1, "unchanged": 1}
    assert (list(await stored(anna)), await anna.memories()) == (["bees"], [])


async def test_importing_nothing_is_not_success(anna):
    report = await anna.imports(chat("empty"), BEES, options="--after 2027-01-01")
    assert report.refused
    assert "1 empty, 1 outside the dates" in report.text


async def test_an_unreadable_file_does_not_lose_the_others(home, anna):
    paths = [save(home.scratch, "Dear diary", "a.txt"), write_export(home.scratch / "b.zip", BEES), home.scratch / "c"]
    paths.append(save(home.scratch, zipped({"users.json": []}), "light_metadata-000.zip"))
    report = await anna.do(f"import {' '.join(map(str, paths))} --no-distil")
    assert outcomes(report) == {"imported": 1, "failed": 2}
    assert paths[0].exists()
    assert paths[1].exists()


async def test_secrets_and_never_rules_reach_no_file(home, sam):
    await sam.do("never health, Project Falcon")
    said = "My password is Otter2024. I have asthma. Project Falcon is late. I live in Oslo."
    await sam.imports(chat("a", said, title="Otter2024 and asthma", reply="Otter2024 is weak."))
    assert await stored(sam) == {"a": ["My password is [secret]. I live in Oslo.", "[secret] is weak."]}
    assert not any(map(home.holds, ["Otter2024", "asthma", "is late"]))
    assert uploads(home) == []
    assert "3 by your never rules" in text(sam.inbox[1])


async def test_a_rule_can_be_taken_away_and_is_ones_own(home, sam):
    listed = await sam.do("never bees")
    path = write_export(home.scratch / "export.zip", chat("a", "I keep bees.", reply="Bees!"))
    await sam.do("import --no-distil", path)
    await (ben := home.member("ben")).do("import --no-distil", path)
    assert (len(await stored(sam)), len(await stored(ben))) == (0, 1)
    await sam.press(listed, "Remove", 1)
    await sam.do("import --no-distil", path)
    assert len(await stored(sam)) == 1


async def test_the_example_gives_memories_cards_and_a_conflict(home, sam):
    await sam.do("import --example")
    assert await sam.memories("active")
    assert sam.cards
    assert any(each.conflicts_with for each in await sam.memories("pending"))
    assert not home.holds("Example-1234")


async def test_a_first_import_offers_topics_and_then_a_trial(home, sam):
    chats = [OSLO, chat("ill", "I have asthma."), *(chat(f"c{n}", f"What is {n} squared?") for n in range(12))]
    await sam.in_channel().say("", write_export(home.scratch / "export.zip", *chats))
    [thread] = [post for post in sam.posts if post.place.thread]
    offer = thread.reply
    assert await stored(sam) == {}
    assert (await home.member("ben").press(offer, "Import everything")).refused

    await sam.press(offer, "Keep out health")
    assert thread.reply.title == "I tried the first 10 conversations"
    assert any("Oslo" in text(each) for each in sam.inbox)
    assert "answered" in (await sam.press(offer, "Keep out finance")).text
    assert all("Stop" in [button.label for button in version.buttons] for version in thread.versions)

    await sam.press(thread.reply, "Go on")
    assert "14 found: 14 imported" in text(thread.reply)
    assert not any("Oslo" in text(version) for version in thread.versions)
    assert (await sam.do("never")).data == {"rules": ["health"]}
    assert not home.holds("asthma")

    await sam.say("", write_export(home.scratch / "later.zip", TEA))
    assert "tea" in await stored(sam)


async def test_a_stopped_imports_upload_is_swept_and_can_be_sent_again(home, sam):
    path = write_export(home.scratch / "export.zip", BEES)
    await sam.say("", path)
    await sam.press(sam.inbox[-1], "Stop")
    await sweep(home.app)
    [kept] = uploads(home)
    for each in (kept, kept.parent):
        os.utime(each, (0, time.time() - 25 * 3600))
    await sweep(home.app)
    assert uploads(home) == []
    await sam.press(sam.inbox[-1], "Go on")
    assert "Send it again" in sam.inbox[-1].text
    await sam.do("import --yes", path)
    assert list(await stored(sam)) == ["bees"]


async def test_an_unreadable_upload_is_deleted_and_explained_in_private(home, sam):
    await sam.in_channel().say("", save(home.scratch, zipped({"conversations.json": []})[:-9], "my-diary.zip"))
    assert "my-diary.zip. It is damaged" in sam.inbox[-1].text
    assert not any("diary" in text(post.reply) for post in sam.posts if post.place.audience != "direct")
    assert uploads(home) == []


async def test_a_team_export_asks_in_chat_and_refuses_at_the_terminal(home, sam, anna):
    path = save(home.scratch, [claude("a", "I live in Oslo."), claude("b", "I live in Rome.", account="ben")])
    assert "--account" in (await anna.do(f"import {path} --yes")).text
    assert outcomes(await anna.do(f"import {path} --account anna --no-distil")) == {"imported": 1}
    await sam.do("import --no-distil", path)
    await sam.press(sam.inbox[-1], "This is me", 2)
    assert (list(await stored(anna)), list(await stored(sam))) == (["a"], ["b"])


async def test_the_operator_can_keep_originals_and_limit_uploads(tmp_path):
    async with household(tmp_path, keep_originals=True, uploads_per_hour=2, largest_upload_mb=1) as home:
        sam = home.member("sam").in_channel()
        assert await sam.say("", save(tmp_path, b"x" * 2_000_000, "holiday.zip")) is None
        assert "over 1 MB" in (await sam.say("", save(tmp_path, b"x" * 2_000_000, "conversations.json"))).text
        assert sam.removed_uploads == ["conversations.json"]
        path = write_export(tmp_path / "export.zip", BEES)
        await sam.do("import --no-distil", path)
        assert [each.read_bytes() for each in home.data.glob("profiles/*/originals/*")] == [path.read_bytes()]
        assert "2 files an hour" in (await sam.say("", path)).text
        assert not (await home.member("ben").say("", path)).refused


async def test_a_disk_that_fills_during_an_upload_says_so(home, sam):
    async def fill(to, most):
        to.write_bytes(b"half")
        raise OSError(errno.ENOSPC, "No space left on device")

    upload = sam.upload(write_export(home.scratch / "export.zip", BEES))
    for file in (replace(upload, save=fill), replace(upload, size=shutil.disk_usage(home.data).total)):
        home.app.options.largest_upload_mb = 1 << 40
        assert "no room" in (await home.bot.host.said(sam.caller, "", [file])).text
    assert uploads(home) == []


async def test_a_database_that_fills_loses_nothing(home, sam):
    pages = 250

    @event.listens_for(home.app.db.engine.sync_engine, "begin")
    def limit(connection):
        connection.exec_driver_sql(f"PRAGMA max_page_count = {pages}")

    await sam.imports(*(chat(f"c{n}", f"Word{n} " * 3000) for n in range(80)), options="--no-distil")
    assert "disk is full" in sam.inbox[-1].text
    assert 0 < len(await stored(sam)) < 80
    pages = 10**6
    await sam.press(sam.inbox[-1], "Retry")
    assert "80 found: 80 imported" in text(sam.inbox[-1])
    assert uploads(home) == []


async def test_claude_codes_folder_is_found_for_the_operator_alone(home, anna, sam, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.scratch))
    assert "keeps no logs" in (await anna.do("import --claude-code")).text
    save(home.scratch, {"type": "user", "sessionId": "s", "message": {"content": "Hi."}}, "projects/hive/s.jsonl")
    assert outcomes(await anna.do("import --claude-code --no-distil")) == {"imported": 1}
    assert (await sam.do("import --claude-code")).refused
