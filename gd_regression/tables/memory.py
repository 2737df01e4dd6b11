"""Lists, arrays and series to columns."""

from typing import Any

import numpy as np

from gd_regression.tables.column import Column, Kind


def column_from(name: str, values: Any, kind: Kind | None = None) -> Column:
    """One list, array or series as a column."""
    array = np.asarray(values)
    try:
        if kind != "category":
            return Column(name, array.astype(np.float64, copy=False))
    except ValueError:
        pass
    levels, codes = np.unique(array.astype(str), return_inverse=True)
    return Column(name, codes.astype(np.float64), "category", tuple(map(str, levels)))
