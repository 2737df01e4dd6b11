"""The numbers that the page's scripts read, made small. `stage.js` undoes each of these."""

import json
import zlib
from base64 import b64encode
from math import ceil
from typing import Any

from gd_regression.support.arrays import Array, Indices


def rows_text(rows: Array | Indices) -> str:
    """Rows of 16-bit numbers in base 64, each as its change from the one before, which deflates well.

    The page repeats the last row, so repeats at the end are left out.
    """
    changes = rows.astype("<i2")
    changes[1:] -= changes[:-1].copy()  # any overflow wraps around, and wraps back in the page
    whole, size = changes.tobytes(), changes[0].nbytes
    return b64encode(whole[: size * max(ceil(len(whole.rstrip(b"\0")) / size), 1)]).decode()


def deflated(values: Any) -> str:
    return b64encode(zlib.compress(_json(values), 1)).decode()


def letters_for(values: Any, room: int) -> int:
    """How much of the page these take, at most. Those that fit the room as they are need not be deflated to tell."""
    size = len(_json(values))
    return size if size <= room else len(deflated(values))


def _json(values: Any) -> bytes:
    return json.dumps(values, separators=(",", ":"), allow_nan=False).encode()
