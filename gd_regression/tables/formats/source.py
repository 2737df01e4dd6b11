"""What every kind of table offers, and what is asked of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from gd_regression.support.errors import InputError, refuse_above
from gd_regression.tables.column import PLAIN, Column, Kind, Lines, Notation

MAX_COLUMNS = 10_000


@dataclass(frozen=True)
class Wanted:
    """A column to read."""

    name: str
    position: int = 0
    kind: Kind | None = None
    optional: bool = False
    levels: Sequence[str] = ()
    """Levels known beforehand, which are never taken for missing values."""
    notation: Notation = PLAIN


@dataclass(frozen=True)
class Skipped:
    """Stands in for an optional column that is no use."""

    reason: str


@dataclass(frozen=True)
class Loaded:
    columns: list[Column | Skipped]
    lines: Lines
    notes: list[str]


class Source(Protocol):
    header: Sequence[str] | None
    """The names as written, if the table has any."""
    width: int
    delimiter: str
    decimal: str
    row_word: str
    indexes: int
    """So many of the last columns are a frame's named index."""

    def load(self, wanted: Sequence[Wanted]) -> Loaded: ...

    def text(self) -> list[Any]:
        """Every column as a pyarrow array of strings."""


def refuse_wide(columns: int) -> None:
    refuse_above(MAX_COLUMNS, columns, "columns", "Put each observation in a row, and keep only the columns you need.")


def bad_cell(name: str, place: str, cell: str, complaint: str) -> InputError:
    return InputError(f"Column {name!r}, {place}: {quoted(cell)} {complaint}")


def quoted(text: str, most: int = 60) -> str:
    return repr(text if len(text) <= most else text[:most] + "…")


NOT_FINITE = "is not a finite number. Correct it, or leave the cell empty to drop the row."
