"""Unit vectors as bytes, and how alike they are."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

WIDTH = 384
Floats = NDArray[np.float32]

_STORED = "<f2"


def pack(vector: Floats) -> bytes:
    return (vector / np.linalg.norm(vector)).astype(_STORED).tobytes()


def unpack(vectors: Sequence[bytes]) -> Floats:
    """A row for each."""
    return np.frombuffer(b"".join(vectors), _STORED).reshape(-1, WIDTH).astype(np.float32)


def cosines(rows: Floats, vector: bytes) -> Floats:
    # Not `@`, whose threads spin, and are slower than one as soon as a core is busy.
    found: Floats = np.einsum("ij,j->i", rows, unpack([vector])[0])
    return found
