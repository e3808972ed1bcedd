import pytest

from tests.model.scripted import serving
from tests.support.household import household


@pytest.fixture
def server():
    with serving() as scripted:
        yield scripted


@pytest.fixture
async def home(tmp_path, server):
    async with household(tmp_path, multilingual="never", model_servers={"house": server.url}) as opened:
        yield opened


@pytest.fixture
async def operator(home):
    """At the terminal, with a model to distil."""
    member = home.operator("sam")
    assert not (await member.do("model use distil house small --context 2048")).refused
    return member
