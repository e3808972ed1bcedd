import pytest

from store.records import Kind
from tests.dream.clock import clock

__all__ = ["clock"]


@pytest.fixture
async def sensors(sam):
    """A decision, and the one that took its place. Both were reviewed long after they were said."""
    old = await sam.has("I use MQTT for the sensors", kind=Kind.DECISION, date="2025-01-10")
    new = await sam.has("I use Zigbee for the sensors", "pending", Kind.DECISION, "2025-06-04", rival=old)
    await sam.do(f"approve {new}")
    return old, new
