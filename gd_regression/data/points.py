"""Rows of x and y as typed columns: gathered from what the user has, cleared of gaps, and split."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Any, Self

import numpy as np

from gd_regression.data.condense import row_blocks
from gd_regression.support.arrays import Array, Indices, Mask
from gd_regression.support.display import counted
from gd_regression.support.errors import InputError, listing
from gd_regression.tables.column import Column, Lines
from gd_regression.tables.formats.memory import column_from
from gd_regression.tables.table import is_table, open_table


@dataclass(frozen=True, eq=False)
class Points:
    columns: tuple[Column, ...]
    target: Column
    no_gaps: bool = False
    """Known to have no missing value, so that no one need look."""

    @property
    def values(self) -> list[Array]:
        return [column.values for column in self.columns]

    @property
    def y(self) -> Array:
        return self.target.values

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def ranges(self) -> list[tuple[float, float]]:
        """The lowest and highest value of each x column, then of y. NaN where a column has a gap."""
        every = [*self.values, self.y]
        lows, highs = np.full(len(every), np.inf), np.full(len(every), -np.inf)
        for rows in row_blocks(len(self), len(every)):
            block = np.array([values[rows] for values in every])
            lows, highs = np.minimum(lows, block.min(axis=1)), np.maximum(highs, block.max(axis=1))
        return list(zip(lows.tolist(), highs.tolist(), strict=True))

    def spot_check(self) -> bytes:
        """A spread of rows, by which to notice that shared arrays have been overwritten."""
        return b"".join(values[:: 1 + len(values) // 61].tobytes() for values in (*self.values, self.y))

    def take(self, rows: Indices | Mask | slice) -> Self:
        return replace(self, columns=tuple(each.take(rows) for each in self.columns), target=self.target.take(rows))

    def complete(self, lines: Lines | None = None) -> tuple[Self, list[str]]:
        """The rows with no missing value, and a note on the others. `lines` says where each stood in a file."""
        every = (*self.columns, self.target)
        if self.no_gaps:
            return self, []
        gappy = [column for column, (low, _) in zip(every, self.ranges, strict=True) if np.isnan(low)]
        if not gappy:
            return self, []
        missing = np.zeros(len(self), dtype=bool)
        for column in gappy:
            missing |= np.isnan(column.values)
        rows = np.flatnonzero(missing)
        word, places = ("row", range(1, len(self) + 1)) if lines is None else ("line", lines)
        names = listing(column.name for column in gappy)
        if missing.all():
            raise InputError(f"No rows are left: each lacks a value in one of {names}. Leave the emptiest column out.")
        shown = listing((places[row] for row in rows[:20]), 20) + (", …" if len(rows) > 20 else "")
        where = f"{word}{'s' * (len(rows) > 1)} {shown}"
        return self.take(~missing), [f"Dropped {counted(len(rows), 'row')} with a missing value in {names} ({where})."]

    def split(self, test_size: float, seed: int) -> tuple[Self, Self]:
        """Training and held-out rows, the same as scikit-learn's `train_test_split` gives."""
        held = ceil(test_size * len(self))
        if len(self) - held < 2:
            raise InputError(
                f"--test-size {test_size:g} leaves fewer than 2 of {len(self)} rows to train on. Lower it."
            )
        order = np.random.RandomState(seed).permutation(len(self))
        return self.take(order[held:]), self.take(order[:held])

    def with_levels_of(self, other: "Points") -> Self:
        """These points, keeping only the category levels that occur in `other`. Cells of other levels go missing."""

        def recoded(column: Column, model: Column) -> Column:
            if column.kind != "category":
                return column
            present = np.flatnonzero(np.bincount(model.values.astype(np.intp)))
            codes = np.full(len(column.levels), np.nan)
            codes[present] = np.arange(len(present))
            levels = tuple(column.levels[code] for code in present)
            return replace(column, values=codes[column.values.astype(np.intp)], levels=levels)

        if all(column.kind != "category" for column in self.columns):
            return self
        return replace(self, columns=tuple(map(recoded, self.columns, other.columns)))


def gather(x: Any, y: Any, names: Sequence[str] | None, target: str | None) -> Points:
    """Points from lists, arrays, series or frames."""
    x = by_column(x)
    if type(x) is np.ndarray and np.can_cast(x.dtype, np.float64):
        x = x.astype(np.float64, copy=False)  # far faster whole than a column at a time
    clean = _is_clean_matrix(x)
    columns = [Column(name, values) for name, values in _columns(x, "x")] if clean else _x_columns(x)
    if names is not None:
        names = [names] if isinstance(names, str) or not np.iterable(names) else list(names)
        if len(names) != len(columns):
            raise InputError(f"x has {counted(len(columns), 'column')} but there are {counted(len(names), 'name')}.")
        columns = [replace(column, name=str(name)) for column, name in zip(columns, names, strict=True)]
    targets = _columns(y, "y")
    if len(targets) != 1:
        raise InputError(f"y must be one column, not {len(targets)}. Fit each on its own.")
    values = column_from(str(target or targets[0][0]), targets[0][1], "number")
    if len(values.values) != len(columns[0].values):
        raise InputError(f"x has {counted(len(columns[0].values), 'row')} but y has {len(values.values):,}.")
    return Points(tuple(columns), values, no_gaps=clean and not np.isnan(values.values).any())


def by_column(x: Any) -> Any:
    """Rows given as dicts become one dict of columns."""
    if isinstance(x, list | tuple) and x and all(isinstance(row, Mapping) for row in x):
        return {name: [row.get(name) for row in x] for name in dict.fromkeys(name for row in x for name in row)}
    return x


def _is_clean_matrix(x: Any) -> bool:
    """One pass along a matrix's memory costs far less than a pass down each of its columns."""
    with np.errstate(all="ignore"):
        return type(x) is np.ndarray and x.dtype == np.float64 and x.size > 0 and bool(np.isfinite(x.sum()))


def _x_columns(x: Any) -> list[Column]:
    if is_table(x):
        table = open_table(x)
        columns = list(table.read(table.names).columns.values())
    else:
        columns = [column_from(name, values) for name, values in _columns(x, "x")]
    if not columns:
        raise InputError("x has no columns. Give at least one.")
    return columns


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
