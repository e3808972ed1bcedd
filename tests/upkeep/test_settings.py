import pytest

from bot import settings
from skills.core.errors import Refusal


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setenv("HEARTHKEEP_DATA", str(tmp_path))
    return tmp_path / "hearthkeep.toml"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("wokers = 2", "no setting wokers. Did you mean workers"),
        ('[discord]\ntokn = "hunter2"', "no setting discord.tokn. Did you mean discord.token"),
        ('data = "/srv/memory"', "Only HEARTHKEEP_DATA"),
        ("workers = 0", "workers is wrong"),
        ('time_zone = "Mars/Olympus"', "time_zone is wrong"),
        ("workers = ", "line 1|end of document"),
    ],
)
def test_a_mistake_is_refused_by_name(file, text, words):
    file.write_text(text)
    with pytest.raises(Refusal, match=words) as refusal:
        settings.load()
    assert "hunter2" not in str(refusal.value)


def test_a_mistyped_variable_is_refused_and_an_unrelated_one_is_not(file, monkeypatch):
    monkeypatch.setenv("HEARTHKEEP_COMMAND", "anything")
    settings.load()
    monkeypatch.setenv("HEARTHKEEP_DISCORD_TOKN", "x")
    with pytest.raises(Refusal, match="HEARTHKEEP_DISCORD_TOKEN"):
        settings.load()


def test_variables_override_the_file_key_by_key(file, monkeypatch):
    file.write_text("workers = 2\n[discord]\nusers = [1]\ncards_at_once = 2")
    for name, value in {
        "WORKERS": "3",
        "DISCORD_CARDS_AT_ONCE": "7",
        "DISCORD_SERVERS": "[5]",
        "DATABASE_URL": "",
    }.items():
        monkeypatch.setenv(f"HEARTHKEEP_{name}", value)
    loaded = settings.load()
    assert (loaded.workers, loaded.url) == (3, None)
    assert (loaded.discord.users, loaded.discord.servers, loaded.discord.cards_at_once) == ([1], [5], 7)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows_reads_and_keeps_its_comments(file, encoding):
    file.write_bytes('# Zoë’s\r\nembedder = "modèles"\r\n[discord]\r\nusers = [1]\r\n'.encode(encoding))
    settings.save(file.parent, None, {"workers": 2})
    loaded = settings.load()
    assert (loaded.embedder, loaded.workers, loaded.discord.users) == ("modèles", 2, [1])
    assert "# Zoë’s" in file.read_text("utf-8")
