"""The numbers that the page's scripts read, made small. `stage.js` undoes each of these."""

import json
import zlib
from base64 import b64encode
from typing import Any

import numpy as np

from gd_regression.support.arrays import Array, Indices


def rows_text(rows: Array | Indices) -> str:
    """Rows of 16-bit numbers in base 64, each as its change from the one before, which deflates well.

    The page repeats the last row, so repeats at the end are left out.
    """
    changes = np.diff(rows.astype(np.int64), axis=0, prepend=0)
    last = np.flatnonzero(changes.reshape(len(rows), -1).any(axis=1)).max(initial=0)
    return b64encode(changes[: last + 1].astype("<i2").tobytes()).decode()


def deflated(values: Any) -> str:
    return b64encode(zlib.compress(_json(values), 3)).decode()


def letters_for(values: Any, room: int) -> int:
    """How much of the page these take, at most. Those that fit the room as they are need not be deflated to tell."""
    size = len(_json(values))
    return size if size <= room else len(deflated(values))


def _json(values: Any) -> bytes:
    return json.dumps(values, separators=(",", ":"), allow_nan=False).encode()
