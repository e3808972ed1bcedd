import os

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from store.account import under_key
from store.notes import Notes, SpaceNotes
from store.profiles import Profiles
from tests.support.cli import Cli
from tests.support.faults import catching
from tests.support.household import DEFAULTS, KEYS, household
from tests.support.postgres import running

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")
# It would also draw on the constants of whichever modules earlier tests of this worker happen to have loaded.
providers._get_local_constants = providers.Constants


@pytest.fixture(autouse=True)
def same_keys():
    KEYS.seed(0)


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    for name in [name for name in os.environ if name.startswith("HEARTHKEEP_")]:
        monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def faults():
    """A logged fault fails the test, unless it clears this list."""
    with catching() as caught:
        yield caught
    if caught:
        raise caught[0]


@pytest.fixture(autouse=True)
def accounted_keys(monkeypatch):
    """A note or a preference is a place for words, so storing one that forgetting has not heard of fails the test."""
    missed = set()

    def watch(table, owner, name, at):
        real = getattr(owner, name)

        async def put(self, *arguments):
            if not under_key(table, arguments[at]):
                missed.add((table, arguments[at]))
            await real(self, *arguments)

        monkeypatch.setattr(owner, name, put)

    watch("notes", Notes, "put", 0)
    watch("space_notes", SpaceNotes, "put", 0)
    watch("preferences", Profiles, "prefer", 1)
    yield missed
    assert not missed, "Say in KEYS, in store/account.py, what is kept under the key."


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("both_engines"):
        metafunc.parametrize("engine", ["sqlite", "postgres"], indirect=True)


@pytest.fixture(scope="session")
def postgres():
    with running() as server:
        yield server


@pytest.fixture(autouse=True)
def engine(request, monkeypatch):
    """TEST_ENGINE=postgres runs any test's households there."""
    name = getattr(request, "param", os.environ.get("TEST_ENGINE", "sqlite"))
    if name == "postgres":
        monkeypatch.setitem(DEFAULTS, "database_url", request.getfixturevalue("postgres").new_database())
    return name


@pytest.fixture
async def home(tmp_path):
    async with household(tmp_path) as opened:
        yield opened


@pytest.fixture
def sam(home):
    return home.member("sam")


@pytest.fixture
def cli(tmp_path):
    return Cli(tmp_path / "data")
