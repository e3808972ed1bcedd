from dataclasses import replace

import pytest

from adapters.exports import likeness
from skills.ingest import uploads
from tests.exports.invented import chatgpt, claude, said, save, turn, zipped
from tests.support.household import Member

CHATS = [chatgpt("a", said("user", "I keep bees."))]
DIARY = "[2026-01-02] - Paid the rent\n[2026-01-09] - Saw the dentist\n"
NO_EXPORTS = {
    "shopping.txt": "- oat milk\n- six eggs\n",
    "message.txt": "- oat milk\n- six eggs\n",
    "diary.txt": DIARY,
    "soup.md": "# Soup\nFry the [[onions]].",
    "budget.json": {"rent": 900},
    "empty.json": b"",
    "holiday.zip": zipped({"beach.jpg": b"\xff\xd8", "README.md": "Our photos"}),
    "cut-off.zip": zipped({"beach.jpg": b"\xff\xd8"})[:-9],
    "tickets.html": "<html><body>Row F</body></html>",
}
EXPORTS = {
    "renamed.txt": CHATS,
    "mine.zip": zipped({"inner.zip": zipped({"conversations.json": CHATS})}),
    "team.json": [claude(name, turn("1", "human", "Hello"), account=name) for name in ("anna", "ben")],
    "manifest.json": {"data_files": [{"export_url": "https://example.org/1.zip"}]},
    "answer.txt": f"Here are my memories of you:\n{DIARY}",
    "conversations (1).json": '[{"title": "Cut o',
}


async def test_an_upload_left_by_a_crash_goes_at_once_and_one_in_flight_stays(home, sam):
    ctx = await sam.context()
    (nobodys := home.app.options.data / "arriving-dead").mkdir()
    left = [nobodys / "file", home.app.folder(ctx.profile, "uploads", "arriving-dead") / "0"]
    for file in left:
        file.write_text("with its secrets")
    with uploads.arriving(ctx.app, ctx.profile) as folder:
        (folder / "0").write_text("half of it")
        await uploads.sweep(home.app)
        assert (folder / "0").exists() and not any(file.exists() for file in left)


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_is_known_whatever_it_is_called(tmp_path, name):
    assert likeness(save(tmp_path, EXPORTS[name], "file"), name) == "export"


async def test_in_a_shared_place_a_file_that_is_no_export_is_left_alone(home):
    kim = home.member("kim").in_channel()
    stranger = Member(home, replace(kim.caller, admitted=False))
    for name, content in NO_EXPORTS.items():
        for someone in (kim, stranger):
            assert await someone.say("Here it is, what do you think?", save(home.scratch, content, name)) is None, name
    assert not kim.removed_uploads and not stranger.removed_uploads and not kim.inbox
    assert not list(home.app.options.data.glob("arriving-*"))
    async with home.app.db.read() as tx:
        assert not await tx.profiles.all()

    assert "task" in (await kim.do("import", home.scratch / "shopping.txt")).text
    both = await kim.say("", home.scratch / "shopping.txt", save(home.scratch, CHATS, "mine.json"))
    assert "Please delete it" in both.text and not kim.removed_uploads
    await kim.say("", home.scratch / "mine.json")
    assert kim.removed_uploads == ["mine.json"]
