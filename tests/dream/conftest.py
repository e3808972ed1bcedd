from tests.model.conftest import server
from tests.places.clock import clock

__all__ = ["clock", "server"]
