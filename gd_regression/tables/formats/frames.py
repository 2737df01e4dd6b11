"""Tables whose columns are already typed: frames, dicts and Parquet files."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np

from gd_regression.support.errors import InputError
from gd_regression.tables.formats.files import File
from gd_regression.tables.formats.memory import as_array, as_text, read_values
from gd_regression.tables.formats.source import Loaded, Wanted
from gd_regression.tables.options import ReadOptions

PERIODS = {unit: (unit, 1) for unit in "YMDhs"} | {"A": ("Y", 1), "Q": ("M", 3), "H": ("h", 1), "min": ("m", 1)}


class Frame:
    delimiter = ","
    decimal = "."
    row_word = "row"
    indexes = 0

    def __init__(self, names: Sequence[object], rows: int, column: Callable[[int], Any], options: ReadOptions) -> None:
        self.header: Sequence[str] | None = [str(name) for name in names]
        self.width, self._rows, self._column, self._options = len(names), rows, column, options

    def load(self, wanted: Sequence[Wanted]) -> Loaded:
        notes: list[str] = []
        columns = [read_values(self._column(one.position), one, self._options, notes) for one in wanted]
        return Loaded(columns, range(1, self._rows + 1), notes)

    def text(self) -> list[Any]:
        return [as_text(as_array(name, self._column(position))) for position, name in enumerate(self.header or ())]


def is_frame(source: object) -> bool:
    # Asked of the type, since a frame answers to the names of its columns too.
    return isinstance(source, Mapping) or hasattr(type(source), "columns")


def open_frame(frame: Any, options: ReadOptions) -> Frame:
    if isinstance(frame, Mapping):
        return _open_dict(frame, options)
    if hasattr(type(frame), "iloc"):  # pandas
        levels = [at for at, name in enumerate(frame.index.names) if name is not None and name not in frame.columns]
        columns = [*frame.items(), *((frame.index.names[at], frame.index.get_level_values(at)) for at in levels)]
        opened = Frame([name for name, _ in columns], len(frame), lambda position: columns[position][1], options)
        opened.indexes = len(levels)
        return opened
    if hasattr(type(frame), "column_names"):  # pyarrow
        return Frame(frame.column_names, len(frame), frame.column, options)
    if hasattr(type(frame), "to_series"):  # polars
        return Frame(frame.columns, len(frame), frame.to_series, options)
    raise InputError(f"Cannot read a {type(frame).__name__}. Give a pandas or polars DataFrame; collect a lazy one.")


def _open_dict(columns: Mapping[Any, Any], options: ReadOptions) -> Frame:
    lengths = {}
    for name, values in columns.items():
        is_series = getattr(values, "ndim", 0) == 1
        lengths[name] = len(values if is_series else as_array(str(name), values))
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
    described, index = (
        {each.get("field_name"): each for each in pandas.get("columns", ())},
        pandas.get("index_columns", ()),
    )
    fields: list[tuple[str, Any]] = [(name, at) for at, name in enumerate(schema.names) if "__index_level_" not in name]
    fields.sort(key=lambda field: field[0] in index)
    fields += [
        (each["name"], each) for each in index if isinstance(each, dict) and each["name"] not in (None, *described)
    ]
    frame = Frame([name for name, _ in fields], rows, column, options)
    frame.indexes = sum(name in index or place in index for name, place in fields)
    return frame


def _as_pandas_had_it(values: Any, described: Mapping[str, Any]) -> Any:
    """Parquet holds a period, and a category of whole numbers, as bare integers. pandas notes what they were."""
    if period := re.fullmatch(r"period\[(\w+).*", described.get("numpy_type", "")):
        counts = as_array("", values.cast(getattr(values.type, "storage_type", values.type)))
        if period[1] not in PERIODS:
            raise InputError(f"Column {described['name']!r} holds periods. Make them dates, with .dt.to_timestamp().")
        unit, length = PERIODS[period[1]]
        return counts + 1970 if unit == "Y" else (length * counts).astype(f"m8[{unit}]").view(f"M8[{unit}]")
    return values.dictionary_encode() if described.get("pandas_type") == "categorical" else values
