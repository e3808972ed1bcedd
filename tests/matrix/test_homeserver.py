import pytest

from adapters.matrix.homeserver import Homeserver, path
from skills.core.errors import Unavailable


async def test_a_request_that_outlives_its_connection_is_put_off_and_is_no_fault(unused_tcp_port):
    async with Homeserver(f"http://127.0.0.1:{unused_tcp_port}") as server:
        pass
    with pytest.raises(Unavailable, match="has ended"):
        await server.get(path("sync"))
