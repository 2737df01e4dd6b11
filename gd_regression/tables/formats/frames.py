"""Columns that are already typed: lists, arrays, series, frames, dicts and Parquet files. Only text needs pyarrow."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gd_regression.support.arrays import Array
from gd_regression.support.errors import InputError
from gd_regression.tables.column import NOT_FINITE, Column, Kind, Lines, Notation, Skipped, Wanted, bad_cell
from gd_regression.tables.formats.files import File
from gd_regression.tables.options import ReadOptions
from gd_regression.tables.values.spelling import is_nothing, spelt

Getter = Callable[[int], Any]
PERIODS = {unit: (unit, 1) for unit in "MDhs"} | {"Q": ("M", 3), "W": ("D", 7), "H": ("h", 1), "min": ("m", 1)}
PERIOD_ENDS = ("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC", "- SUN MON TUE WED THU FRI SAT")
PERIOD_STARTS = {end: start for ends in PERIOD_ENDS for start, end in enumerate(ends.split(), -11)}
"""The month or day, from 1970, on which pandas starts quarter or week 0, by how it ends."""


class Frame:
    delimiter, decimal, row_word = ",", ".", "row"

    def __init__(self, names: Sequence[object], rows: int, column: Getter, options: ReadOptions, indexes: int = 0):
        """The last `indexes` columns are a pandas index."""
        self.header: Sequence[str] | None = [str(name) for name in names]
        self.width, self.indexes, self._rows, self._column, self._options = len(names), indexes, rows, column, options

    def load(self, wanted: Sequence[Wanted]) -> tuple[list[Column | Skipped], Lines, list[str]]:
        notes: list[str] = []
        columns = [read_values(self._column(one.position), one, self._options, notes) for one in wanted]
        return columns, range(1, self._rows + 1), notes

    def text(self) -> list[Any]:
        return [as_text(as_array(name, self._column(position))) for position, name in enumerate(self.header or ())]


def open_frame(frame: Any, options: ReadOptions) -> Frame:
    if isinstance(frame, Mapping):
        return _open_dict(frame, options)
    if hasattr(type(frame), "iloc"):  # pandas
        levels = [at for at, name in enumerate(frame.index.names) if name is not None and name not in frame.columns]
        columns = [*frame.items(), *((frame.index.names[at], frame.index.get_level_values(at)) for at in levels)]
        return Frame([name for name, _ in columns], len(frame), lambda at: columns[at][1], options, len(levels))
    if hasattr(type(frame), "column_names"):  # pyarrow
        return Frame(frame.column_names, len(frame), frame.column, options)
    if hasattr(type(frame), "to_series"):  # polars
        return Frame(frame.columns, len(frame), frame.to_series, options)
    raise InputError(f"Cannot read a {type(frame).__name__}. Give a pandas or polars DataFrame; collect a lazy one.")


def _open_dict(columns: Mapping[Any, Any], options: ReadOptions) -> Frame:
    lengths = {
        name: len(one if getattr(one, "ndim", 0) == 1 else as_array(str(name), one)) for name, one in columns.items()
    }
    if len(set(lengths.values())) > 1:
        sizes = ", ".join(f"{name!r} has {length:,}" for name, length in lengths.items())
        raise InputError(f"Columns differ in length: {sizes}. Give each one value for every row.")
    refuse_unaligned(columns.items())
    return Frame(list(columns), max(lengths.values(), default=0), list(columns.values()).__getitem__, options)


def refuse_unaligned(named: Iterable[tuple[Any, Any]]) -> None:
    """Where pandas objects label their rows differently, pairing by label and by position would both be a guess."""
    indexes = [(name, values.index) for name, values in named if hasattr(type(values), "iloc")]
    for (first, index), (second, other) in pairwise(indexes):
        if not index.equals(other):
            raise InputError(
                f"{first} and {second} have different indexes, so it is not clear which rows belong together. Pair "
                f"them by label with {second}.loc[{first}.index], or by position with {second}.to_numpy()."
            )


def open_parquet(file: File, options: ReadOptions) -> Frame:
    import pyarrow as pa
    from pyarrow.parquet import ParquetFile

    @contextmanager
    def opened() -> Iterator[Any]:
        try:
            with file.open() as stream:
                yield ParquetFile(stream, pre_buffer=False)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"Cannot read {file.name} as Parquet ({error}). Export it again.") from None

    def column(position: int) -> Any:
        name, place = fields[position]
        if isinstance(place, dict):  # an index that counts is stored as its ends
            return np.arange(place["start"], place["stop"], place["step"])
        with opened() as parquet:
            return _as_pandas_had_it(parquet.reader.read_column(place), described.get(name, {}))

    with opened() as parquet:
        schema, rows = parquet.schema_arrow, parquet.metadata.num_rows
    pandas = schema.pandas_metadata or {}
    described = {each.get("field_name"): each for each in pandas.get("columns", ())}
    index = pandas.get("index_columns", ())
    fields: list[tuple[str, Any]] = [(name, at) for at, name in enumerate(schema.names) if "__index_level_" not in name]
    fields.sort(key=lambda field: field[0] in index)
    fields += [(one["name"], one) for one in index if isinstance(one, dict) and one["name"] not in (None, *described)]
    indexes = sum(name in index or place in index for name, place in fields)
    return Frame([name for name, _ in fields], rows, column, options, indexes)


def _as_pandas_had_it(values: Any, described: Mapping[str, Any]) -> Any:
    """Parquet holds a period, and a category of whole numbers, as bare integers. pandas notes what they were."""
    if period := re.fullmatch(r"period\[(\w+)-?(\w*)]", described.get("numpy_type", "")):
        counts = as_array("", values.cast(getattr(values.type, "storage_type", values.type)))
        if period[1] in ("Y", "A"):
            return counts + 1970
        if period[1] not in PERIODS:
            raise InputError(f"Column {described['name']!r} holds periods. Make them dates, with .dt.to_timestamp().")
        unit, length = PERIODS[period[1]]
        return (length * counts + PERIOD_STARTS.get(period[2], 0)).astype(f"m8[{unit}]").view(f"M8[{unit}]")
    return values.dictionary_encode() if described.get("pandas_type") == "categorical" else values


def column_from(name: str, values: Any, kind: Kind | None = None, notes: list[str] | None = None) -> Column:
    """One list, array or series as a column. An array of float64 is not copied."""
    column = read_values(values, Wanted(name, kind=kind), ReadOptions(), [] if notes is None else notes)
    assert isinstance(column, Column)  # only optional columns are skipped
    return column


def read_values(values: Any, wanted: Wanted, options: ReadOptions, notes: list[str]) -> Column | Skipped:
    declared = str(getattr(values, "dtype", getattr(values, "type", ""))).lower()
    if wanted.kind is None and declared.startswith(("categor", "enum", "dictionary")):
        wanted = replace(wanted, kind="category")
    is_period = wanted.kind != "category" and re.match(r"period\[[^y]", declared)  # years are numbers
    array = as_array(wanted.name, getattr(values, "array", values).to_timestamp() if is_period else values)
    if array.dtype.kind == "M" and wanted.kind in (None, "date"):
        return Column(wanted.name, _days(array - np.datetime64("1970-01-01")), "date")
    if wanted.kind in (None, "number") and (numbers := _numbers(wanted.name, array)) is not None:
        if (infinite := np.isinf(numbers)).any():
            row = int(np.argmax(infinite))
            raise bad_cell(wanted.name, f"row {row + 1}", str(array[row]), NOT_FINITE)
        return Column(wanted.name, numbers, notation=Notation(truth=array.dtype == bool))

    from gd_regression.tables.values.cells import Cells, Habits
    from gd_regression.tables.values.convert import convert

    lines = range(1, len(array) + 1)
    return convert(Cells(wanted.name, as_text(array), lines, Habits(options), notes, wanted.notation), wanted)


def as_array(name: str, values: Any) -> NDArray[Any]:
    """A 1-D array in which a missing value is NaN, NaT or None."""
    if type(values).__module__.startswith("pyarrow"):
        return _from_arrow(values)
    if str(getattr(values, "dtype", "")).endswith("Int128"):  # polars has these, and NumPy does not
        values = values.to_list()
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
    return np.asarray(spans.astype("m8[us]") / np.timedelta64(1, "D"))


def _from_arrow(values: Any) -> NDArray[Any]:
    import pyarrow as pa

    from gd_regression.tables.arrow import floats

    if pa.types.is_floating(values.type) or pa.types.is_integer(values.type):
        return floats(values)
    if pa.types.is_date(values.type) or pa.types.is_timestamp(values.type):
        micros = floats(values.cast(pa.timestamp("us"), safe=False).cast(pa.int64()))
        return micros.astype("m8[us]").view("M8[us]")
    return np.fromiter(values.to_pylist(), dtype=object, count=len(values))
