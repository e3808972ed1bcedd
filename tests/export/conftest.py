import asyncio
import shutil

import pytest

from tests.export.life import live
from tests.support.household import KEYS, household


@pytest.fixture(scope="session")
def kept(tmp_path_factory):
    """A data folder with Sam's life in it, made when a test first asks."""
    return tmp_path_factory.mktemp("life"), {}


@pytest.fixture
async def home(request, tmp_path, kept, engine):
    """Copying a life is much quicker than living it."""
    folder, ids = kept
    copied = "ids" in request.fixturenames and engine == "sqlite"
    if copied:
        if not ids:
            KEYS.seed("life")  # Or what a later test adds would get the keys of these.
            async with household(folder) as first:
                ids |= await live(first.operator("sam"))
            KEYS.seed(0)
        await asyncio.to_thread(shutil.copytree, folder / "data", tmp_path / "data")
    async with household(tmp_path) as opened:
        yield opened


@pytest.fixture
async def ids(home, kept, engine):
    return kept[1] if engine == "sqlite" else await live(home.operator("sam"))
