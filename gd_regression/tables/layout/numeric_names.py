"""Tell a header made of numbers, such as years or the 0,1,2 that pandas writes, from a first row of data."""

import re
from collections.abc import Sequence
from itertools import pairwise

from gd_regression.support.errors import InputError
from gd_regression.tables.formats.rows import Row
from gd_regression.tables.formats.source import quoted
from gd_regression.tables.values.spelling import POINT, is_value, marks_fitting, rough_number, sort_of

YEAR = re.compile("(1[89]|20)[0-9]{2}")
ENOUGH_ROWS = 5


def names_columns(row: Row, body: Sequence[Row], heading: Row | None, row_word: str) -> bool:
    """Whether what looks like the first row of data is the header. `heading` is the best row of words above it."""
    later = [other for other in body if other.line > row.line]
    values = {at: cell for at, cell in enumerate(row.cells) if is_value(cell)}
    names = list(values.values())
    if not later or len(set(names)) < len(names) or not "".join(names).isdecimal():
        return False
    years = _are_years(row) and not any(map(_are_years, later))
    if heading and not years:
        return False
    below = [[other.cells[at] for other in later if at < len(other.cells)] for at in values]
    below = [[cell for cell in cells if sort_of(cell) == "number"] for cells in below]
    distances = [_distance(float(name), cells) for name, cells in zip(names, below, strict=True)]
    fractional = [bool(cells) and all(re.search(f"[.,{POINT}]", cell) for cell in cells) for cells in below]
    labelled = len(row.filled) > len(names)

    if years:
        fully_named = heading is not None and len(set(heading.filled)) >= len(row.filled)
        return not fully_named or min(distances) > 1
    if len(names) > 1 and row.filled == [str(position) for position in range(len(names))]:
        return not row.cells[0] or (not _follow_0_1(below) and (max(distances) > 0.5 or any(fractional)))
    if labelled and len(names) > 1 and names == [str(position) for position in range(1, len(names) + 1)]:
        return min(distances) > 0.5
    if all(map(YEAR.fullmatch, names)) and (min(distances) > 1 or (labelled and all(fractional))):
        return True
    if min(distances) > 5 or (labelled and len(names) > 1 and len(later) >= ENOUGH_ROWS and all(fractional)):
        raise InputError(
            f"The first {row_word} of the table, {quoted(', '.join(row.cells))}, is unlike the rest and could be names "
            f"or data. Say which: --header {row.line} if it names the columns, or --header 0 if it is data."
        )
    return False


def _are_years(row: Row) -> bool:
    """As in Country,2019,2020."""
    values = [cell for cell in row.cells if is_value(cell)]
    ordered = sorted(set(values)) in (values, values[::-1])
    return ordered and len(row.cells) > len(values) > 1 and all(map(YEAR.fullmatch, values))


def _follow_0_1(columns: Sequence[Sequence[str]]) -> bool:
    """Whether these are an x and a y that go on from the point (0, 1), as a decay or a growth does."""
    if len(columns) != 2 or min(map(len, columns)) < 2:
        return False
    xs, ys = [0.0, *map(_number, columns[0])], list(map(_number, columns[1]))
    return xs == sorted(set(xs)) and abs(ys[0] - 1) <= 3 * max(abs(b - a) for a, b in pairwise(ys[:4]))


def _number(cell: str) -> float:
    return rough_number(cell, marks_fitting(cell)[:1] or ".")


def _distance(value: float, cells: Sequence[str]) -> float:
    """How far the value lies outside the range of these cells, in widths of that range."""
    numbers = list(map(_number, cells))
    if len(numbers) < ENOUGH_ROWS or min(numbers) == max(numbers):
        return 0.0
    return max(min(numbers) - value, value - max(numbers), 0) / (max(numbers) - min(numbers))
