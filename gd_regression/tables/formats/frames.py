"""Tables whose columns are already typed: frames, dicts and Parquet files."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

from gd_regression.support.errors import InputError
from gd_regression.tables.formats.files import File
from gd_regression.tables.formats.memory import as_array, as_text, read_values
from gd_regression.tables.formats.source import Loaded, Wanted
from gd_regression.tables.options import ReadOptions


class Frame:
    delimiter = ","
    decimal = "."
    row_word = "row"

    def __init__(self, names: Sequence[object], rows: int, column: Callable[[int], Any], options: ReadOptions) -> None:
        self._names = [str(name) for name in names]
        self.header: Sequence[str] | None = self._names
        self.width = len(names)
        self._rows, self._column, self._options = rows, column, options

    def load(self, wanted: Sequence[Wanted]) -> Loaded:
        notes: list[str] = []
        columns = [read_values(self._column(one.position), one, self._options, notes) for one in wanted]
        return Loaded(columns, range(1, self._rows + 1), notes)

    def text(self) -> list[Any]:
        return [as_text(as_array(name, self._column(position))) for position, name in enumerate(self._names)]


def is_frame(source: object) -> bool:
    # Asked of the type, since a frame answers to the names of its columns too.
    return isinstance(source, Mapping) or hasattr(type(source), "columns")


def open_frame(frame: Any, options: ReadOptions) -> Frame:
    if isinstance(frame, Mapping):
        return _open_dict(frame, options)
    if hasattr(type(frame), "iloc"):  # pandas
        return Frame(list(frame.columns), len(frame), lambda position: frame.iloc[:, position], options)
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
        with opened() as parquet:
            return parquet.read([names[position]], use_threads=False).column(0)

    with opened() as parquet:
        names = [name for name in parquet.schema_arrow.names if not name.startswith("__index_level_")]
        return Frame(names, parquet.metadata.num_rows, column, options)
