"""Know a row of totals or means by its arithmetic."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

from gd_regression.tables.formats.rows import Row
from gd_regression.tables.values.spelling import MISSING, POINT, marks_fitting, rough_number, sort_of

CONVINCING = 3
"""So many columns that add up are no chance."""
MOST_COLUMNS = 50
NEIGHBOURS = 400


@dataclass(frozen=True)
class Summary:
    """A row that may sum the others up."""

    row: Row
    others: Sequence[Row]
    more: Callable[[int], Iterable[str]] | None = None
    """Fetches the rest of a column, in a large file."""

    def all_add_up(self, set_apart: bool) -> bool:
        """Whether its numbers are the sums of their columns. A row `set_apart` by a gap or a word needs less proof."""
        columns = self._columns[:CONVINCING]
        if not columns or len(self.others) < (3 if set_apart else 5) or (len(columns) < 2 and not set_apart):
            return False
        # A sum of thousands of rows dwarfs them, so an ordinary row costs no second pass through a large file.
        return (not self.more or any(self._towers(at, 2) for at in columns)) and all(map(self._is_sum, columns))

    def one_adds_up(self, digits: int, times: float) -> bool:
        """Whether some number is the sum of its column, has so many significant digits, and is so many times any term.

        The row's other numbers may be rates or codes.
        """
        cells = self.row.cells
        long = (at for at in self._columns if sum(map(str.isdigit, cells[at].strip("0.,"))) >= digits)
        return any(map(self._is_sum, islice((at for at in long if self._towers(at, times)), CONVINCING)))

    def averages(self) -> bool:
        """Whether its numbers are the means of their columns, to the digits that it shows."""
        return bool(self._columns) and all(map(self._is_mean, self._columns[:CONVINCING]))

    @cached_property
    def _columns(self) -> list[int]:
        return [at for at, cell in enumerate(self.row.cells[:MOST_COLUMNS]) if sort_of(cell) == "number"]

    def _towers(self, at: int, times: float) -> bool:
        near = list(_column(self.others[:: 1 + len(self.others) // NEIGHBOURS], at))
        factor = max(times, 2) if self.more else times
        return any(
            abs(number) > factor * max((abs(rough_number(cell, mark)) for cell in near), default=0)
            for mark, number, _ in self._readings(at)
        )

    def _is_sum(self, at: int) -> bool:
        for mark, total, unit in self._readings(at):
            running, largest, terms = _tally(filter(None, self._numbers(at, mark)))
            # A spreadsheet sums its hidden digits too. That slack is given only to a number too large to be data.
            slack = min(unit * math.sqrt(terms), abs(total) / 1e3) if unit < 1 and abs(total) > 2 * largest else 0.0
            if terms > 2 and total != 0 and math.isclose(running, total, rel_tol=1e-9, abs_tol=slack):
                return True
        return False

    def _is_mean(self, at: int) -> bool:
        for mark, mean, unit in self._readings(at):
            running, _, terms = _tally(self._numbers(at, mark))
            if terms > 2 and math.isclose(running / terms, mean, rel_tol=1e-3, abs_tol=0.51 * unit):
                return True
        return False

    def _readings(self, at: int) -> Iterable[tuple[str, float, float]]:
        """Each decimal mark that the cell fits, with the cell's value and that of its last digit."""
        cell = self.row.cells[at]
        for mark in marks_fitting(cell):
            decimals = re.search(f"[{mark}{POINT}]([0-9]+)", cell)
            yield mark, rough_number(cell, mark), 10.0 ** -len(decimals[1]) if decimals else 1.0

    def _numbers(self, at: int, mark: str) -> Iterable[float]:
        cells = chain(_column(self.others, at), self.more(at) if self.more else ())
        return (rough_number(cell, mark) for cell in cells if cell.lower() not in MISSING)


def _tally(numbers: Iterable[float]) -> tuple[float, float, int]:
    """Their sum, the largest size among them, and their count, in one pass."""
    running, largest, count = 0.0, 0.0, 0
    for number in numbers:
        running, largest, count = running + number, max(largest, abs(number)), count + 1
    return running, largest, count


def _column(rows: Iterable[Row], at: int) -> Iterable[str]:
    return (row.cells[at] for row in rows if at < len(row.cells))
