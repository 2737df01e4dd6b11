"""Points written inside a config or a result."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any
from zlib import crc32

import numpy as np
from pydantic import TypeAdapter

from gd_regression.data.classes import two_classes
from gd_regression.data.condense import row_blocks
from gd_regression.data.expressions import Computed, sources_of
from gd_regression.data.points import Points
from gd_regression.support.errors import InputError
from gd_regression.tables.column import Column, Kind, Notation

MAX_INLINE_CELLS = 200_000
VALUES = {"number": "numbers", "date": "days", "category": "codes"}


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
    target, computed = found.target, isinstance(found.target, Computed)
    if not computed and target.name in typed:
        column = replace(typed[target.name], values=target.values)
        found = replace(found, target=two_classes(column) if column.levels else column)
    if any(typed.get(each.name, each).kind == ("category" if computed else "date") for each in sources_of(target)):
        raise InputError(f"{found.target.name} does not hold numbers, so it cannot be predicted. Choose another --y.")
    columns = (replace(typed.get(column.name, column), values=column.values) for column in found.columns)
    return replace(found, columns=tuple(columns))


def _typed_columns(points: Mapping[str, Any]) -> dict[str, Column]:
    return {name: _typed(name, column) for name, column in points.items() if isinstance(column, Mapping)}


def _typed(name: str, column: Mapping[str, Any]) -> Column:
    """A column with its kind and notation, as `as_inline` writes it."""
    try:
        notation = TypeAdapter(Notation).validate_python(column.get("notation", {}))
        if "levels" not in column:
            kind: Kind = "date" if "days" in column else "number"
            return Column(name, np.array(column[VALUES[kind]], dtype=float), kind, notation=notation)
        levels = tuple(map(str, column["levels"]))
        codes = np.arange(len(levels), dtype=float)[column["codes"]]
        return Column(name, codes, "category", levels, notation, bool(column.get("zero_first")))
    except KeyError, IndexError, TypeError, ValueError:
        raise InputError(f"Cannot read the points of {name!r}. Give a list of values.") from None


def as_inline(points: Points) -> dict[str, Any]:
    """The points as plain values that read back exactly, or none if there are too many."""
    if len(points) * len(points.originals) > MAX_INLINE_CELLS:
        return {}
    return all_inline(points)


def all_inline(points: Points) -> dict[str, Any]:
    bare = None if points.target.levels or points.target.notation.truth else points.target
    return {column.name: points.y.tolist() if column is bare else _written(column) for column in points.originals}


def _written(column: Column) -> Any:
    """Plain numbers are a bare list."""
    if column.kind == "number" and column.notation in (Notation(), Notation(decimal=".")):
        return column.values.tolist()
    notation = {key: value for key, value in asdict(column.notation).items() if value}
    traits = {"levels": list(column.levels), "notation": notation, "zero_first": column.zero_first}
    values = column.values.astype(int) if column.levels else column.values
    return {key: value for key, value in traits.items() if value} | {VALUES[column.kind]: values.tolist()}


def fingerprint(points: Points) -> str:
    """A checksum of the values, to tell whether a file is still the one that a result came from."""
    checksum, every = 0, [column.values for column in points.originals]
    for rows in row_blocks(len(points), len(every)):
        checksum = crc32(np.array([values[rows] for values in every], dtype="<f8").data, checksum)
    return f"{checksum:08x}"
