"""Typed columns: what is asked of a table, and what reading it gives."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self
from unicodedata import normalize

from gd_regression.support.arrays import Array, Indices, Mask
from gd_regression.support.errors import InputError, refuse_above

Kind = Literal["number", "date", "category"]
Lines = Indices | range
"""Where each row stood, from 1. A range serves where none is skipped, and costs no memory."""
MAX_COLUMNS = 10_000
NOT_FINITE = "is not a finite number. Correct it, or leave the cell empty to drop the row."
Skipped = str
"""Stands in for an optional column that is no use, and says why."""


@dataclass(frozen=True)
class Notation:
    """How a column was written. A model keeps it, to settle what a later table leaves in doubt."""

    decimal: str = ""
    dates: str = ""
    """`day-first`, `month-first` or a strptime pattern."""
    unit: str = ""
    """A unit, a currency, or % where 12 stands for 12%."""
    missing: tuple[str, ...] = ()
    """What `--missing` said."""
    truth: bool = False
    """Whether 1 and 0 were written as true and false."""


PLAIN = Notation()


@dataclass(frozen=True, eq=False)
class Column:
    """One column as floats, with NaN for a missing cell.

    A date counts days from 1970-01-01. A category holds positions in `levels`, which are in alphabetical order.
    """

    name: str
    values: Array
    kind: Kind = "number"
    levels: tuple[str, ...] = ()
    notation: Notation = PLAIN
    zero_first: bool = False
    """Its first level gets no coefficient even in a fit with no intercept, as in the results of version 0.1."""

    def take(self, rows: Indices | Mask | slice) -> Self:
        return replace(self, values=self.values[rows])


@dataclass(frozen=True, eq=False)
class Reading:
    """Columns of equal length, where each row came from, and what the reader has to say."""

    columns: dict[str, Column]
    lines: Lines
    """Each row's line in the file (or row in the sheet or frame), from 1."""
    skipped: dict[str, str] = field(default_factory=dict)
    """Optional columns that were no use, each with the reason."""
    notes: tuple[str, ...] = ()
    row_word: str = "row"


def folded(text: str) -> str:
    """The form in which names and levels are compared: case and outer spaces do not count."""
    return normalize("NFC", text.strip().casefold())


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


def refuse_wide(columns: int) -> None:
    refuse_above(MAX_COLUMNS, columns, "columns", "Put each observation in a row, and keep only the columns you need.")


def bad_cell(name: str, place: str, cell: str, complaint: str) -> InputError:
    return InputError(f"Column {name!r}, {place}: {quoted(cell)} {complaint}")


def quoted(text: str, most: int = 60) -> str:
    return repr(text if len(text) <= most else text[:most] + "…")
