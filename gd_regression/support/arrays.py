"""Names for the array types used throughout, and two sums that treat each run on its own."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

Numbers = Array | float
"""One number, or one for each run."""

State = tuple[Any, ...]
"""What a part remembers from one step to the next."""

EPS = float(np.finfo(np.float64).eps)


def dot(first: Array, second: Array) -> Array:
    """The dot product of two vectors, or of each run's column in two matrices."""
    product: Array = (first * second).sum(axis=0)
    return product


def ratio(top: Array, bottom: Array) -> Array:
    """top / bottom, or 0 where there is nothing to divide by, as for a run that has arrived."""
    quotient: Array = top * (bottom != 0) / (bottom + (bottom == 0))
    return quotient
