"""Unit vectors as the store keeps them: one signed byte a dimension, a quarter of the size and as good for ranking."""

import numpy as np
from numpy.typing import NDArray

# No dimension of a sentence embedding comes near 0.5, so the scale spends the byte where the values are.
SCALE = 254.0

Vectors = NDArray[np.float32]


def pack(vectors: Vectors) -> bytes:
    return bytes(np.clip(np.rint(vectors * SCALE), -127, 127).astype(np.int8).tobytes())


def unpack(packed: bytes) -> Vectors:
    """Packed vectors as one flat array. Reshape it if it holds several rows."""
    return np.frombuffer(packed, np.int8).astype(np.float32) / np.float32(SCALE)
