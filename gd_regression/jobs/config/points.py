"""Points written inside a config or a result."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any
from zlib import crc32

import numpy as np

from gd_regression.data.condense import row_blocks
from gd_regression.data.points import Points
from gd_regression.support.errors import InputError
from gd_regression.tables.column import Column

MAX_INLINE_CELLS = 200_000


def inline_table(points: Any) -> dict[str, Any]:
    """Columns from a table of lists, or from rows [x, …, y]. Typed columns come as bare numbers."""
    if isinstance(points, Mapping | list | tuple) and not points:
        raise InputError(
            "There are no points here. (A result keeps data from memory or a pipe only up to "
            f"{MAX_INLINE_CELLS:,} cells.) Give the table with --data TABLE."
        )
    if isinstance(points, Mapping):
        return dict(points) | {name: column.values for name, column in _typed_columns(points).items()}
    rows = points if isinstance(points, list | tuple) else [points]
    if not all(isinstance(row, list | tuple) and len(row) == len(rows[0]) > 1 for row in rows):
        raise InputError(
            "Write points as rows of one length, [[1, 2], [2, 4]], or as columns, {x = [1, 2], y = [2, 4]}."
        )
    width = len(rows[0]) - 1
    names = ["x"] if width == 1 else [f"x{place + 1}" for place in range(width)]
    return dict(zip([*names, "y"], map(list, zip(*rows, strict=True)), strict=True))


def retyped(found: Points, points: Any) -> Points:
    """Points that were read from `inline_table`, with their dates and categories known for such again."""
    typed = _typed_columns(points) if isinstance(points, Mapping) else {}
    if found.target.name in typed:
        raise InputError(f"{found.target.name} does not hold numbers, so it cannot be predicted. Choose another --y.")
    columns = (replace(typed.get(column.name, column), values=column.values) for column in found.columns)
    return replace(found, columns=tuple(columns))


def _typed_columns(points: Mapping[str, Any]) -> dict[str, Column]:
    return {name: _typed(name, column) for name, column in points.items() if isinstance(column, Mapping)}


def _typed(name: str, column: Mapping[str, Any]) -> Column:
    """A column of dates or categories, as `as_inline` writes it."""
    try:
        if "days" in column:
            return Column(name, np.array(column["days"], dtype=float), "date")
        levels = tuple(map(str, column["levels"]))
        return Column(name, np.arange(len(levels), dtype=float)[column["codes"]], "category", levels)
    except (KeyError, IndexError, TypeError, ValueError):
        raise InputError(f"Cannot read the points of {name!r}. Give a list of values.") from None


def as_inline(points: Points) -> dict[str, Any]:
    """The points as plain values that read back exactly, or none if there are too many."""
    if len(points) * (len(points.columns) + 1) > MAX_INLINE_CELLS:
        return {}

    def written(column: Column) -> Any:
        if column.kind == "category":
            return {"levels": list(column.levels), "codes": column.values.astype(int).tolist()}
        return {"days": column.values.tolist()} if column.kind == "date" else column.values.tolist()

    return {column.name: written(column) for column in (*points.columns, points.target)}


def fingerprint(points: Points) -> str:
    """A checksum of the values, to tell whether a file is still the one that a result came from."""
    checksum, every = 0, [*points.values, points.y]
    for rows in row_blocks(len(points), len(every)):
        checksum = crc32(np.array([values[rows] for values in every], dtype="<f8").data, checksum)
    return f"{checksum:08x}"
