"""Lists, arrays and series to columns. Only text needs pyarrow."""

from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gd_regression.support.arrays import Array
from gd_regression.support.errors import InputError
from gd_regression.tables.column import Column, Kind
from gd_regression.tables.formats.source import NOT_FINITE, Skipped, Wanted, bad_cell
from gd_regression.tables.options import ReadOptions
from gd_regression.tables.values.spelling import is_nothing, spelt


def column_from(name: str, values: Any, kind: Kind | None = None, notes: list[str] | None = None) -> Column:
    """One list, array or series as a column. An array of float64 is not copied."""
    column = read_values(values, Wanted(name, kind=kind), ReadOptions(), [] if notes is None else notes)
    assert isinstance(column, Column)  # only optional columns are skipped
    return column


def read_values(values: Any, wanted: Wanted, options: ReadOptions, notes: list[str]) -> Column | Skipped:
    if wanted.kind is None and _is_categorical(values):
        wanted = replace(wanted, kind="category")
    array = as_array(wanted.name, values)
    if array.dtype.kind == "M" and wanted.kind in (None, "date"):
        return Column(wanted.name, _days(array - np.datetime64("1970-01-01")), "date")
    numbers = _numbers(wanted.name, array) if wanted.kind in (None, "number") else None
    if numbers is not None:
        infinite = np.isinf(numbers)
        if infinite.any():
            row = int(np.argmax(infinite))
            raise bad_cell(wanted.name, f"row {row + 1}", str(array[row]), NOT_FINITE)
        return Column(wanted.name, numbers)

    from gd_regression.tables.values.cells import Cells, Habits
    from gd_regression.tables.values.convert import convert

    lines = range(1, len(array) + 1)
    return convert(Cells(wanted.name, as_text(array), lines, Habits(options), notes, wanted.notation), wanted)


def as_array(name: str, values: Any) -> NDArray[Any]:
    """A 1-D array in which a missing value is NaN, NaT or None."""
    if type(values).__module__.startswith("pyarrow"):
        return _from_arrow(values)
    if isinstance(values, np.ma.MaskedArray):
        kind = values.dtype.kind
        filled = values.data.astype(np.float64 if kind in "biuf" else values.dtype if kind in "mM" else object)
        filled[np.ma.getmaskarray(values)] = None
        values = filled
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name!r} has rows of unequal length. Give one value for each row.") from None
    if array.dtype.kind in "US" and not isinstance(values, np.ndarray):
        array = np.asarray(values, dtype=object)  # or NumPy would write the numbers among them as text
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        found = f"has shape {array.shape}" if array.ndim else f"is a single {type(values).__name__}"
        raise InputError(f"{name!r} {found}. Give a list or 1-D array with one value for each row.")
    if array.dtype.kind in "cV":
        raise InputError(f"{name!r} holds values of type {array.dtype}. Give real numbers, dates or text.")
    return array


def as_text(array: NDArray[Any]) -> Any:
    from gd_regression.tables.arrow import texts

    if array.dtype.kind in "mM":
        array = array.astype(f"{array.dtype.kind}8[us]")  # finer units come out as bare integers
    return texts(map(spelt, array.tolist()))


def _numbers(name: str, array: NDArray[Any]) -> Array | None:
    if array.dtype.kind == "m":
        return _days(array)
    if array.dtype.kind == "O":
        numeric = (Real, Decimal, np.bool_)
        if not all(isinstance(value, numeric) or is_nothing(value) for value in array):
            return None
        array = np.array([value if isinstance(value, numeric) else None for value in array], dtype=object)
    elif array.dtype.kind not in "biuf":
        return None
    try:
        with np.errstate(over="ignore"):
            return array.astype(np.float64, copy=False)
    except OverflowError:
        raise InputError(f"{name!r} holds a number too large to compute with. Rescale the column.") from None


def _days(spans: NDArray[Any]) -> Array:
    days: Array = spans.astype("m8[us]") / np.timedelta64(1, "D")
    return days


def _is_categorical(values: Any) -> bool:
    declared = getattr(values, "dtype", getattr(values, "type", ""))
    return str(declared).lower().startswith(("categor", "enum", "dictionary"))


def _from_arrow(values: Any) -> NDArray[Any]:
    import pyarrow as pa

    from gd_regression.tables.arrow import floats

    if pa.types.is_floating(values.type) or pa.types.is_integer(values.type):
        return floats(values)
    if pa.types.is_date(values.type) or pa.types.is_timestamp(values.type):
        micros = floats(values.cast(pa.timestamp("us"), safe=False).cast(pa.int64()))
        return micros.astype("m8[us]").view("M8[us]")
    return np.fromiter(values.to_pylist(), dtype=object, count=len(values))
