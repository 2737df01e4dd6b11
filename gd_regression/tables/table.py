"""Open a table and read its columns."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gd_regression.support.errors import InputError, suggestion
from gd_regression.tables.column import Kind, Reading, folded
from gd_regression.tables.memory import column_from
from gd_regression.tables.options import ReadOptions


class Table:
    def __init__(self, columns: Mapping[str, Any]) -> None:
        self._columns = columns
        self.names = tuple(columns)

    def find(self, key: str | int) -> str:
        for name in self.names:
            if folded(name) == folded(str(key)):
                return name
        if str(key).isdecimal() and 1 <= int(key) <= len(self.names):
            return self.names[int(key) - 1]
        raise InputError(f"No column {key!r}. {suggestion(str(key), self.names)}")

    def read(
        self, required: Sequence[str], optional: Sequence[str] = (), kinds: Mapping[str, Kind] | None = None
    ) -> Reading:
        columns = {n: column_from(n, self._columns[n], (kinds or {}).get(n)) for n in (*required, *optional)}
        return Reading(columns, np.arange(len(self._columns[self.names[0]])) + 1)


def is_table(source: object) -> bool:
    return isinstance(source, Mapping) or hasattr(source, "columns")


def open_table(source: Any, options: ReadOptions = ReadOptions()) -> Table:  # noqa: B008
    if is_table(source):
        return Table({str(name): source[name] for name in getattr(source, "columns", source)})
    header, *rows = csv.reader(Path(source).read_text().splitlines())
    return Table(dict(zip(header, zip(*rows, strict=True), strict=True)))
