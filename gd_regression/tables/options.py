"""What a user can say about a file when it does not speak for itself."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gd_regression.support.errors import InputError

DATE_ORDERS = ("day-first", "month-first")


@dataclass(frozen=True)
class ReadOptions:
    """Each is worked out from the file when left as None."""

    sheet: str | int | None = None
    """A workbook's sheet, by name or by position from 1."""
    encoding: str | None = None
    decimal: str | None = None
    """The decimal mark: "." or ","."""
    date_format: str | None = None
    """`day-first`, `month-first` or a strptime pattern."""
    names: str | Sequence[str] | None = None
    """What to call the columns, in order, as a list or with commas between: for a table that has no header."""
    header: int | None = None
    """The line that holds the names, from 1; or 0 if none does."""
    all_rows: bool = False
    """Take no row for a total or a note."""
    missing: str | float | Sequence[str | float] | None = None
    """Values that mean "no value". With `none` among them, every other number is real."""
    in_place: bool = False
    """For predicting: keep empty rows, and take a row for a total only if it says so and adds up."""
    levels: Sequence[str] = ()
    """Known to be categories, and so no labels of totals."""

    @property
    def codes(self) -> tuple[str, ...]:
        given = np.ravel(np.array([] if self.missing is None else self.missing, dtype=object))
        return tuple(str(code).strip().removesuffix(".0") for code in given)

    @property
    def column_names(self) -> list[str] | None:
        names = self.names.split(",") if isinstance(self.names, str) else self.names
        return None if names is None else [*map(str, names)]

    def given(self) -> dict[str, Any]:
        """Those that were not left to the file."""
        values = vars(self) | {"names": self.column_names and tuple(self.column_names)}
        return {key: value for key, value in values.items() if value != getattr(ReadOptions, key)}

    def __post_init__(self) -> None:
        if self.header is not None and (type(self.header) is not int or self.header < 0):
            raise InputError(f"--header is the line of the names, from 1, or 0 if there is none; not {self.header!r}.")
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
        if self.date_format not in (None, *DATE_ORDERS) and "%" not in str(self.date_format):
            raise InputError(
                f"--date-format must be day-first, month-first or a pattern such as %d/%m/%Y, not {self.date_format!r}."
            )
        try:
            codecs.lookup(self.encoding or "utf-8")
            "".encode(self.encoding or "utf-8")  # refuses codecs that are not for text
        except LookupError, UnicodeError:
            raise InputError(f"Unknown --encoding {self.encoding!r}. Try utf-8, cp1252, cp1250 or shift-jis.") from None
