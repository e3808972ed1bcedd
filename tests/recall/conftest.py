import random
from types import SimpleNamespace

import pytest

from tests.support import household


@pytest.fixture(autouse=True)
def same_titles(monkeypatch):
    """A conversation's title counts in recall, and those that `has` makes are otherwise random."""
    seeded = random.Random(0)
    monkeypatch.setattr(household, "secrets", SimpleNamespace(token_hex=lambda size: seeded.randbytes(size).hex()))
