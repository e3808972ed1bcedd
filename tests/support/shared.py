"""Other people's samples and benchmark data, which live beside the checkout and never in it."""

import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("SHARED_MATERIAL") or Path(__file__).resolve().parents[3] / "shared")


def shared(name):
    path = SHARED / name
    if not path.exists():
        pytest.skip(f"third-party material is not beside the checkout: shared/{name}")
    return path
