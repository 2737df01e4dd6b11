"""One column as text, with what is needed to read it and to point at a cell."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from gd_regression.support.arrays import Mask
from gd_regression.tables import arrow
from gd_regression.tables.column import Lines, Notation, bad_cell
from gd_regression.tables.options import ReadOptions
from gd_regression.tables.values.spelling import MISSING, POINT


@dataclass(frozen=True)
class Habits:
    """What the user and the rest of the file say about cells that could be read two ways."""

    options: ReadOptions
    marks: frozenset[str] = frozenset()
    """Decimal marks seen beyond doubt."""
    orders: frozenset[str] = frozenset()
    """Orders of day and month seen beyond doubt."""
    delimiter: str = ","
    row_word: str = "row"

    @property
    def decimal(self) -> str | None:
        """The file's decimal mark, if it has shown just one."""
        return self.options.decimal or (min(self.marks) if len(self.marks) == 1 else None)


@dataclass(frozen=True)
class Cells:
    name: str
    text: arrow.Texts
    """Trimmed, and never null."""
    lines: Lines
    habits: Habits
    notes: list[str]
    """Where to leave remarks for the user."""
    known: Notation
    """How the column was written for the model, and the codes that mean missing."""

    @cached_property
    def present(self) -> Mask:
        """The cells that are not missing, if this is a column of numbers or dates."""
        return ~arrow.among(self.text, MISSING)

    def first(self, where: Mask) -> str:
        return str(self.text[int(np.argmax(where))].as_py())

    def refuse(self, where: Mask, complaint: str) -> None:
        """Quote the first of these cells, if there are any."""
        if where.any():
            place = f"{self.habits.row_word} {self.lines[int(np.argmax(where))]}"
            if self.habits.row_word == "line" and where[0] and not where[len(where) // 2 :].any():
                complaint += " If this line belongs to the heading, remove it or give the last such line as --header."
            raise bad_cell(self.name, place, self.first(where).replace(POINT, "."), complaint)

    def rewritten(self, pattern: str, replacement: str) -> Cells:
        return replace(self, text=pc.replace_substring_regex(self.text, pattern, replacement))

    def note(self, remark: str) -> None:
        self.notes.append(f"Column {self.name!r}: {remark}")
