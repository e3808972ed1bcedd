"""A new place for words fails here, or in the `accounted_keys` fixture, until forgetting knows of it."""

import re
from pathlib import Path

from sqlalchemy import JSON, LargeBinary, String

from store.account import ACCOUNT, KEYS, SEARCHED, Holds
from store.tables import metadata
from store.tables.base import PRIVATE
from tests.forget.conftest import talk

ROOT = Path(__file__).parents[2]
WRITES = re.compile(
    r"""\b(write_whole|write_stream|write_text|write_bytes|shutil\.(copy\w*|move)|mk[sd]temp|TemporaryDirectory
    |NamedTemporaryFile|FileHandler)\b[(,] | open\([^\n]*["'][wax](b|:gz)?["']""",
    re.VERBOSE,
)
# Every module that writes a file, by what forgetting does about that file.
WRITERS = {
    "It is in the profile's folder, where it is searched and deleted": "skills/share/files skills/export/writing",
    "It is an upload, deleted after its import, or named in the report": """adapters/discord/uploads
        adapters/matrix/media adapters/web/server adapters/exports/databases skills/agents/hermes/learning
        skills/agents/hermes/inbox/grounds skills/ingest/uploads skills/ingest/route_commands""",
    "A `removes_copies` hook removes or names it": "adapters/agents/hermes/folder skills/export/folder",
    "It is the person's own, at a path that they named": "skills/ingest/report",
    "It is a backup, named in the report, or in a working folder that is swept": "bot/backups bot/forgotten_since",
    "It has none of a person's words": """adapters/matrix/account bot/health bot/settings skills/core/disk
        skills/distil/model/choice skills/recall/stats skills/servers/commands""",
}


def test_every_column_that_words_would_fit_is_accounted_for():
    columns = (column for table in metadata.tables.values() for column in table.c)
    wide = {(each.table.name, each.name) for each in columns if isinstance(each.type, String | JSON | LargeBinary)}
    assert wide == ACCOUNT.keys(), "Say in store/account.py what the column holds."


def test_words_are_only_where_they_can_be_erased():
    searched = {table for (table, _), holds in ACCOUNT.items() if holds in SEARCHED}
    assert searched <= PRIVATE.keys(), "Only a space's rows are searched."
    assert {table for table in searched if PRIVATE[table].merge == "stay"} == {"space_notes"}, "A merge hides them."
    keyed = {(table, holds) for table, kinds in KEYS.items() for holds in kinds if holds in SEARCHED}
    assert keyed == {("space_notes", Holds.CACHE)}, "A note with words must be a space's, and one that may be deleted."


def test_every_module_that_writes_a_file_is_accounted_for():
    sources = [path for top in ("bot", "adapters", "skills", "store") for path in (ROOT / top).rglob("*.py")]
    writing = [path for path in sources if "training" not in path.parts and WRITES.search(path.read_text())]
    found = {path.relative_to(ROOT).with_suffix("").as_posix() for path in writing}
    assert found == set(" ".join(WRITERS.values()).split()), "Say in WRITERS how forgetting reaches the file."


async def test_a_note_with_the_words_goes_even_from_a_space_that_was_merged_away(home):
    one, two = home.operator("one"), home.operator("two")
    await talk(one, "a", "Owls", "Do owls sleep?")
    await talk(two, "b", "Pets", "Quillfeather is ill.")
    async with (await two.context()).write() as space_tx:
        await space_tx.notes.put("portrait-rewordings", [{"text": "Has Quillfeather", "ids": [], "stamps": []}])
    await one.do("merge two --yes")
    assert (await one.do("forget --topic quillfeather --yes")).data["confirmed"] and not home.holds("quillfeather")
