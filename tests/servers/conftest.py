import pytest

from adapters.agents.servers import hindsight, holographic, honcho, ladybug, openviking, supermemory


@pytest.fixture
def small_pages(monkeypatch):
    for module in (hindsight, holographic, honcho, ladybug, openviking, supermemory):
        monkeypatch.setattr(module, "PAGE", 2)
