import pytest

from tests.matrix.people import Person
from tests.matrix.relay import Relay
from tests.matrix.rig import Rig, WholeBot
from tests.matrix.synapse import NO_LIMITS, Synapse

_SERVER = pytest.StashKey()


@pytest.fixture(scope="session")
def synapse(pytestconfig, tmp_path_factory):
    """Kept in the stash, so that other folders of tests that import this fixture share the one server."""
    if _SERVER not in pytestconfig.stash:
        server = pytestconfig.stash[_SERVER] = Synapse(tmp_path_factory.mktemp("synapse"), NO_LIMITS).__enter__()
        pytestconfig.add_cleanup(server.__exit__)
    return pytestconfig.stash[_SERVER]


@pytest.fixture
async def person(synapse):
    """Registers someone new, whose app is open unless `listening` is false."""
    people = []

    async def register(name, listening=True):
        people.append(someone := Person(synapse.address))
        await someone.register(name)
        return await someone.listen() if listening else someone

    yield register
    for someone in people:
        await someone.close()


@pytest.fixture
async def sam(person):
    return await person("sam")


@pytest.fixture
async def kim(person):
    return await person("kim")


@pytest.fixture
async def rig(synapse, person, tmp_path):
    account = await person("bot", listening=False)
    await account.client.logout()
    running = Rig(synapse.address, account.id, tmp_path)
    await running.start()
    yield running
    await running.stop()


@pytest.fixture
async def relay(synapse):
    line = Relay(synapse.address)
    yield line
    await line.cut()


@pytest.fixture
async def bot(synapse, person, tmp_path):
    running = WholeBot(synapse.address, (await person("bot", listening=False)).id, tmp_path)
    await running.start()
    yield running
    await running.stop()
