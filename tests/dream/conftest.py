from tests.dream.clock import clock
from tests.model.conftest import server

__all__ = ["clock", "server"]
