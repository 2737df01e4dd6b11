"""Points from what a user holds in Python: lists, arrays, series and frames."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gd_regression.data.classes import are_words, two_classes
from gd_regression.data.points import Points
from gd_regression.support.display import counted
from gd_regression.support.errors import InputError
from gd_regression.tables.column import Column, Kind, Notation
from gd_regression.tables.formats.frames import column_from, refuse_unaligned
from gd_regression.tables.table import is_table, open_table


def gather(x: Any, y: Any, weights: Any, names: Sequence[str] | None, target: str | None) -> tuple[Points, list[str]]:
    """A copy of the points in lists, arrays, series or frames, with the reader's notes."""
    x, notes = by_column(x), list[str]()
    columns = _x_columns(x, notes)
    if names is not None:
        names = [names] if isinstance(names, str) or not np.iterable(names) else list(names)
        if len(names) != len(columns):
            raise InputError(f"x has {counted(len(columns), 'column')} but there are {counted(len(names), 'name')}.")
        columns = [replace(column, name=str(name)) for column, name in zip(columns, names, strict=True)]
    given = [*(x.items() if isinstance(x, Mapping) else [("x", x)])]

    def lone(values: Any, role: str, name: str | None = None) -> Column:
        pieces = _columns(values, role)
        if len(pieces) != 1:
            raise InputError(f"{role} must be one column, not {len(pieces)}. Fit each on its own.")
        read = partial(_column, str(name or pieces[0][0]), pieces[0][1], notes)
        try:
            column = read("number")
        except InputError:
            if role != "y" or not are_words(read):
                raise
            column = two_classes(read())
        if len(column.values) != len(columns[0].values):
            raise InputError(f"x has {counted(len(columns[0].values), 'row')} but {role} has {len(column.values):,}.")
        given.append((role, pieces[0][1]))
        return column

    points = Points(tuple(columns), lone(y, "y", target))
    if weights is not None:
        column = lone(weights, "weights")
        while column.name in (each.name for each in points.originals):  # as a series made from x is
            column = replace(column, name=f"{column.name} weights")
        points = replace(points, weights=column)
    refuse_unaligned(given)
    points = points.copied()
    for column, ends in zip((*points.columns, points.target), points.ranges, strict=True):
        if not np.isfinite(ends).all():
            column_from(column.name, column.values)  # refuses an infinite cell, by its row
    return points, notes


def by_column(x: Any) -> Any:
    """Rows given as dicts become one dict of columns."""
    if isinstance(x, list | tuple) and x and all(isinstance(row, Mapping) for row in x):
        return {name: [row.get(name) for row in x] for name in dict.fromkeys(name for row in x for name in row)}
    return x


def _x_columns(x: Any, notes: list[str]) -> list[Column]:
    if is_table(x):
        table = open_table(x)
        reading = table.read(table.names)
        notes += reading.notes
        return list(reading.columns.values())
    columns = [_column(name, values, notes) for name, values in _columns(x, "x")]
    if not columns:
        raise InputError("x has no columns. Give at least one.")
    return columns


def _column(name: str, values: Any, notes: list[str], kind: Kind | None = None) -> Column:
    """A plain array of numbers is taken unread: a pass down each column of a matrix costs more than the whole fit."""
    if type(values) is np.ndarray and values.ndim == 1 and np.can_cast(values.dtype, np.float64):
        return Column(name, values, notation=Notation(truth=values.dtype == bool))
    return column_from(name, values, kind, notes)


def _columns(values: Any, default: str) -> list[tuple[str, Any]]:
    """Split a list, array, series or frame into named one-dimensional pieces."""
    if is_table(values):
        names = list(getattr(values, "column_names", getattr(values, "columns", values)))
        return [(str(name), values[name]) for name in names]
    if hasattr(values, "name"):
        return [(str(values.name or default), values)]
    array = as_array(values)
    if array.ndim == 1:
        return [(default, values)]
    if array.ndim != 2:
        found = f"has shape {array.shape}" if array.ndim else f"is of type {type(values).__name__}"
        raise InputError(f"{default} {found}. Give a list or dense array of values or of rows, or a frame.")
    pieces = [column.tolist() if column.dtype == object else column for column in array.T]
    return [(default if len(pieces) == 1 else f"{default}{place}", piece) for place, piece in enumerate(pieces, 1)]


def as_array(values: Any) -> np.ndarray[Any, Any]:
    """An array in which numbers that stand beside text stay numbers."""
    if isinstance(values, np.ndarray):
        return np.asarray(values) if isinstance(values, np.matrix) else values
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError("The rows are not all of one length. Give each row a value for every column.") from None
    return np.asarray(values, dtype=object) if array.dtype.kind in "US" else array
