import bz2
import errno
import gzip
import io
import json
import struct
import tarfile
import tempfile
import tracemalloc
import zipfile
import zlib

import pytest

from adapters.exports import jsonstream, limits
from adapters.exports.files import zstd
from skills.core.errors import Blocked, Refusal
from skills.core.ports.exports import Found, Progress
from tests.exports.invented import chatgpt, collect, load, read, save, zipped

TEXT = json.dumps([chatgpt("a", "Café — “open”."), chatgpt("b")], ensure_ascii=False, indent=1)


def tarred(members, mode="w:gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


RESAVED = {
    **{f"{name}.json": TEXT.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")},
    "crlf.json": TEXT.replace("\n", "\r\n"),
    "no-ending": TEXT,
    "wrapped.txt": '{"version": 1, "conversations": ' + TEXT + "}",
    "lines.jsonl": "\n".join(map(json.dumps, json.loads(TEXT))),
    "mac.zip": zipped({"Export/CONVERSATIONS (1).JSON": TEXT, "__MACOSX/Export/._CONVERSATIONS (1).JSON": b"\0\5"}),
    "windows.ZIP": zipped({"Export\\conversations.json": TEXT.encode("utf-16")}),
    "zip-by-content.bin": zipped({"conversations.json": TEXT}),
    "export.tar.gz": tarred({"./x/conversations.json": TEXT.encode(), "./x/._conversations.json": b"\0\5"}),
    "export.tar": tarred({"inner.zip": zipped({"conversations.json": TEXT})}, "w"),
    "conversations.json.gz": gzip.compress(TEXT.encode()),
    "conversations.json.bz2": bz2.compress(TEXT.encode()),
    "portal.zip": zipped(
        {
            "report.html": "<html></html>",
            "User Online Activity/Conversations_x-chatgpt-0001.zip": zipped({"conversations-000.json": TEXT}),
            "User Online Activity/Files_x-files-0001.zip": zipped({"upload.json": [chatgpt("attached")]}),
        }
    ),
}


@pytest.mark.parametrize("name", RESAVED)
def test_a_resaved_file_reads_like_a_clean_one(tmp_path, name):
    result = load(tmp_path, RESAVED[name], name)
    assert (result.texts(), result.skipped) == (["Café — “open”.", "I keep bees."], [])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"[]", "holds no conversations"),
        (b"Dear diary", "not an export"),
        (b"%PDF-1.7", "a PDF"),
        (b"Rar!\x1a", "RAR archive"),
        (TEXT[:60], "cut off"),
        (zipped({"conversations.json": TEXT})[:-30], "not downloaded to the end"),
        (gzip.compress(TEXT.encode())[:-30], "not downloaded to the end"),
        (zipped({"cat.png": b"x"}), "found no conversations"),
        (zipped({"conversations.json": TEXT}, zipfile.ZIP_BZIP2), "unusual way"),
        (zipped({"a.json": TEXT}).replace(b"\x14\x00\x00\x00\x08", b"\x14\x00\x01\x00\x08"), "has a password"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({"d.json": TEXT})})})}), "nested over 3 deep"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_an_unreadable_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(Refusal, match=cause):
        load(tmp_path, content, "export")


def test_a_missing_path_is_refused(tmp_path):
    with pytest.raises(Refusal, match="no file or folder"):
        collect(read(tmp_path / "missing"))


def test_a_damaged_shard_is_reported_and_the_rest_read(tmp_path):
    shards = {f"conversations-00{n}.json": [chatgpt(f"c{n}", f"Text {n}.")] for n in range(3)}
    packed = zipped(shards | {"conversations-003.json": b"\0" * 9}, zipfile.ZIP_STORED).replace(b"Text 0", b"Text X")
    result = load(tmp_path, packed, "export.zip")
    assert result.keys == ["c1", "c2"]
    assert [each.key for each in result.skipped] == ["conversations-000.json", "conversations-003.json"]


@pytest.mark.parametrize("damage", [('"Two."', '"Tw"o."'), ('"Two."]', '"Two."'), ('"Two."', "Two.")])
def test_reading_goes_on_after_broken_json(tmp_path, damage):
    text = json.dumps([chatgpt("a"), chatgpt("b", "Two."), chatgpt("c"), chatgpt("d")]).replace(*damage)
    result = load(tmp_path, text[:-40])
    assert (result.keys, result.outcomes) == (["a", "c"], ["failed", "failed"])


def test_a_file_of_endless_rubbish_is_given_up(tmp_path):
    result = load(tmp_path, [chatgpt("a"), *[None] * 50_000])
    assert result.keys == ["a"]
    assert len(result.skipped) < 2 * limits.FAULTS
    assert "Too much of it is damaged" in result.skipped[-1].reason


def test_the_window_may_end_anywhere(tmp_path, monkeypatch):
    text = json.dumps([chatgpt(key, 'é🙂 "x" \\', is_archived=False) for key in "abc"])
    for chunk in range(1, 60):
        monkeypatch.setattr(jsonstream, "_CHUNK", chunk)
        assert load(tmp_path, text).texts() == ['é🙂 "x" \\'] * 3


def test_one_large_file_is_streamed(tmp_path):
    path = save(tmp_path, {"conversations": [chatgpt(str(n), "word " * 20_000) for n in range(400)]})
    tracemalloc.start()
    found, progress = 0, []
    for entry in read(path):
        found += isinstance(entry, Found)
        progress += [entry.done] if isinstance(entry, Progress) else []
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found, progress[-1]) == (400, 1)
    assert progress == sorted(progress)
    assert peak < path.stat().st_size / 2


def test_a_conversation_over_the_limit_fails_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "RECORD_CHARS", 3 * limits.MB)
    result = load(tmp_path, [chatgpt("a"), chatgpt("b", "x" * 8 * limits.MB), chatgpt("c")])
    assert result.keys == ["a", "c"]
    assert ["over 3 MB" in each.reason for each in result.skipped] == [True]


@pytest.mark.parametrize("pack", [zipped, tarred, lambda members: gzip.compress(members["a.json"])])
def test_an_archive_that_expands_too_far_is_refused(tmp_path, monkeypatch, pack):
    monkeypatch.setattr(limits, "EXPANSION_FREE_BYTES", limits.MB)
    with pytest.raises(Refusal, match="unpacks to over"):
        load(tmp_path, pack({"a.json": b" " * 8 * limits.MB}), "export")


def test_media_is_never_opened_and_no_member_is_written(tmp_path, monkeypatch):
    members = {"../../up/conversations.json": TEXT, "/root.zip": zipped({}), "a.png": b"x", "file_00a1b2c3.dat": b"x"}
    path = save(tmp_path, zipped(members), "in/deep/export.zip")
    opened, really_open = set(), zipfile.ZipFile.open
    monkeypatch.setattr(zipfile.ZipFile, "open", lambda self, m: opened.add(m.filename) or really_open(self, m))
    assert collect(read(path, scratch=path.parent)).keys == ["a", "b"]
    assert opened == {"../../up/conversations.json", "/root.zip"}
    assert [each for each in tmp_path.rglob("*") if each.is_file()] == [path]


def test_links_in_a_folder_are_not_followed(tmp_path):
    save(tmp_path, [chatgpt("mine")], "inbox/a.json")
    (tmp_path / "inbox/b.json").symlink_to(save(tmp_path, [chatgpt("theirs")], "other/b.json"))
    (tmp_path / "inbox/more").symlink_to(tmp_path / "other")
    assert collect(read(tmp_path / "inbox")).keys == ["mine"]


def test_a_full_disk_is_named(tmp_path, monkeypatch):
    class Full(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", lambda dir: Full())
    with pytest.raises(Blocked, match="disk is too full"):
        load(tmp_path, RESAVED["portal.zip"], "portal.zip")


def test_a_zip_over_4_gib_without_zip64_is_read(tmp_path):
    """The videos are holes in a sparse file."""
    shard = [json.dumps([chatgpt(key)]).encode() for key in "ab"]
    members = {
        b"conversations-000.json": shard[0],
        b"a.mp4": 3 << 30,
        b"b.mp4": 2 << 30,
        b"conversations-001.json": shard[1],
    }
    directory = b""
    with (tmp_path / "big.zip").open("wb") as file:
        for name, content in members.items():
            length, crc = (content, 0) if isinstance(content, int) else (len(content), zlib.crc32(content))
            about = struct.pack("<5H3L2H", 20, 8, 0, 0, 33, crc, length, length, len(name), 0)
            directory += b"PK\1\2\x14\0" + about + struct.pack("<3H2L", 0, 0, 0, 0, file.tell() % 2**32) + name
            file.write(b"PK\3\4" + struct.pack("<5H3L2H", 20, 8, 0, 0, 33, 0, 0, 0, len(name), 0) + name)
            file.seek(length, 1) if isinstance(content, int) else file.write(content)
            file.write(b"PK\7\x08" + struct.pack("<3L", crc, length, length))
        end = struct.pack("<4H2LH", 0, 0, 4, 4, len(directory), file.tell() % 2**32, 0)
        file.write(directory + b"PK\5\6" + end)
    with zipfile.ZipFile(tmp_path / "big.zip") as archive, pytest.raises(zipfile.BadZipFile):
        archive.read("conversations-000.json")
    result = collect(read(tmp_path / "big.zip"))
    (tmp_path / "big.zip").unlink()
    assert (result.keys, result.skipped) == (["a", "b"], [])


@pytest.mark.parametrize(
    ("name", "content", "advice"),
    [
        ("export.zip", "<html><title>Expired</title></html>", "link may have expired"),
        ("chat.html", "<html><title>ChatGPT Data Export</title></html>", "whole zip"),
        ("takeout.zip", zipped({"Takeout/Gemini/gemini_gems_data.html": "<div></div>"}), "choose My Activity"),
        ("light_metadata-000.zip", zipped({"users.json": []}), "memories and projects zips"),
        ("export.zip", zipped({"conversations.json": []}), "right account"),
        ("memories.docx", zipped({"word/document.xml": "<w/>"}), "plain text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_wrong_download_gets_its_own_advice(tmp_path, name, content, advice):
    with pytest.raises(Refusal, match=advice):
        load(tmp_path, content, name)


def test_lists_of_memories_and_shares_are_read_beside_an_export(tmp_path):
    members = {
        "conversations.json": [chatgpt("a")],
        "agent/MEMORY.md": "- Rows.",
        "my memories.txt": "[2025-03-04] - Likes tea.",
        "share.md": "# Claude Conversation: Bees\n\n## User\n\nWhy?",
        "attachment.md": "I live on Mars.",
    }
    result = load(tmp_path, zipped(members), "all.zip")
    assert (result.memories, result.texts(form="share"), result.texts("pasted")) == (
        ["Rows.", "Likes tea."],
        ["Why?"],
        [],
    )


@pytest.mark.parametrize(
    ("other", "address"),
    [
        ({"snapshot_name": "Bees", "chat_messages": [{"sender": "human", "text": "Hi."}]}, ""),
        ([chatgpt("a")], "<!-- saved from url=(0036)https://chatgpt.com/share/abcd-1234 -->"),
    ],
)
def test_a_saved_page_is_read_beside_other_files(tmp_path, other, address):
    turns = (f'<div data-message-author-role="{role}">Why?</div>' for role in ("user", "assistant"))
    result = load(tmp_path, zipped({"a.json": other, "b.html": f"<!doctype html>{address}{''.join(turns)}"}), "all.zip")
    assert "Why?" in result.texts(form="share")


def test_every_file_that_might_hold_chats_is_read_or_named(tmp_path):
    known = {"conversations.json": [chatgpt("a")], "user_settings.json": {"dark": True}, "a.png": "picture"}
    others = {"group_chats.json": {"chats": [{"who": "me"}]}, "old/chats.7z": "7z packed", "talk.txt": "A short talk."}
    result = load(tmp_path, zipped(known | others), "all.zip")
    assert (result.keys, sorted(result.unread)) == (["a"], sorted(others))
    with pytest.raises(Refusal, match=r"I did not read old/chats\.7z"):
        load(tmp_path, zipped({"old/chats.7z": "7z packed"}), "all.zip")


def test_any_number_of_logs_may_each_be_compressed(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVES", 1)
    logs = {f"{key}.jsonl.zst": zstd.compress(json.dumps(chatgpt(key)).encode()) for key in "abc"}
    result = load(tmp_path, zipped(logs | {"c.jsonl.zst": logs["c.jsonl.zst"][:-9]}), "sessions.zip")
    assert (result.keys, [each.key for each in result.skipped]) == (["a", "b"], ["c.jsonl.zst"])
