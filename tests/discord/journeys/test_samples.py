import pytest

from tests.discord.simulator import text_of
from tests.support.shared import shared


@pytest.mark.parametrize(
    ("folder", "words"),
    [("chatgpt/sanand0", ["6 found", "6 imported"]), ("claude/openwebui-importer", ["85 found", "84 empty"])],
)
async def test_real_exports_dropped_in_one_message(server, ada, folder, words):
    files = [(path.name, path.read_bytes()) for path in shared(f"samples/exports/{folder}").glob("*.json")]
    await ada.say(where=server.imports, files=files)
    report = text_of(*server.imports.threads[0].history(viewer=ada.member))
    assert all(each in report for each in words), report
