"""What a user can say about a file when it does not speak for itself."""

import codecs
from dataclasses import dataclass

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

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
        if self.date_format not in (None, *DATE_ORDERS) and "%" not in str(self.date_format):
            raise InputError(
                f"--date-format must be day-first, month-first or a pattern such as %d/%m/%Y, not {self.date_format!r}."
            )
        try:
            codecs.lookup(self.encoding or "utf-8")
            "".encode(self.encoding or "utf-8")  # refuses codecs that are not for text
        except (LookupError, UnicodeError):
            raise InputError(f"Unknown --encoding {self.encoding!r}. Try utf-8, cp1252, cp1250 or shift-jis.") from None
