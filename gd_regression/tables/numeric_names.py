"""Tell a header made of numbers, such as years or the 0,1,2 that pandas writes, from a first row of data."""

import re
from collections.abc import Sequence

from gd_regression.support.errors import InputError
from gd_regression.tables.rows import Row
from gd_regression.tables.source import quoted
from gd_regression.tables.spelling import POINT, is_value, marks_fitting, rough_number, sort_of

YEAR = re.compile("(1[89]|20)[0-9]{2}")
ENOUGH_ROWS = 5


def names_years(row: Row, body: Sequence[Row]) -> bool:
    """Whether the row is like Country,2019,2020, and no later one is."""

    def are_years(cells: Sequence[str]) -> bool:
        values = [cell for cell in cells if is_value(cell)]
        ordered = sorted(set(values)) in (values, values[::-1])
        return ordered and len(cells) > len(values) > 1 and all(map(YEAR.fullmatch, values))

    later = [other for other in body if other.line > row.line]
    return bool(later) and are_years(row.cells) and not any(are_years(other.cells) for other in later)


def is_unlike_data(row: Row, body: Sequence[Row], row_word: str) -> bool:
    """Whether a first row of different whole numbers, with no words above it, names the columns. In doubt, ask."""
    later = [other for other in body if other.line > row.line]
    values = {at: cell for at, cell in enumerate(row.cells) if is_value(cell)}
    if not later or not values or len(set(values.values())) < len(values) or not "".join(values.values()).isdecimal():
        return False
    below = {at: [other.cells[at] for other in later if at < len(other.cells)] for at in values}
    below = {at: [cell for cell in cells if sort_of(cell) == "number"] for at, cells in below.items()}
    distances = [_distance(float(values[at]), below[at]) for at in values]
    fractional = [bool(cells) and all(re.search(f"[.,{POINT}]", cell) for cell in cells) for cells in below.values()]

    if len(values) > 1 and row.filled == [str(position) for position in range(len(row.filled))]:
        # The point (0, 1) starts many a curve.
        xs = [0.0, *map(_number, below[min(values)])]
        starts_curve = len(values) == 2 and xs == sorted(set(xs))
        return not row.cells[0] or max(distances) > 0.5 or (any(fractional) and not starts_curve)
    if all(map(YEAR.fullmatch, values.values())) and min(distances) > 1:
        return True
    if min(distances) > 5:
        raise InputError(
            f"The first {row_word} of the table, {quoted(', '.join(row.cells))}, is unlike the rest and could be names "
            f"or data. Say which: --header {row.line} if it names the columns, or --header 0 if it is data."
        )
    return False


def _number(cell: str) -> float:
    return rough_number(cell, marks_fitting(cell)[:1] or ".")


def _distance(value: float, cells: Sequence[str]) -> float:
    """How far the value lies outside the range of these cells, in widths of that range."""
    numbers = list(map(_number, cells))
    if len(numbers) < ENOUGH_ROWS or min(numbers) == max(numbers):
        return 0.0
    return max(min(numbers) - value, value - max(numbers), 0) / (max(numbers) - min(numbers))
