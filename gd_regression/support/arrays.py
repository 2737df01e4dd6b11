"""Names for the array types used throughout."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

State = tuple[Any, ...]
"""What a part remembers from one step to the next."""

EPS = float(np.finfo(np.float64).eps)
