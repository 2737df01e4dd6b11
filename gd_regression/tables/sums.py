"""Know a row of totals by its arithmetic."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from gd_regression.tables.rows import Row
from gd_regression.tables.spelling import POINT, marks_fitting, sort_of

CLUTTER = {mark: re.compile(f"[^-0-9e{mark}{POINT}]") for mark in ".,"}
CONVINCING = 3
"""So many columns that add up are no chance."""
NEIGHBOURS = 400


def adds_up(row: Row, others: Sequence[Row], set_apart: bool, more: Callable[[int], Iterable[str]] | None) -> bool:
    """Whether the row's numbers are the sums of their columns, with too many rows for that to be chance.

    A row that is `set_apart` by a label or a gap needs less proof. `more` fetches the rest of a long column.
    """
    columns = [at for at, cell in enumerate(row.cells) if sort_of(cell) == "number"][:CONVINCING]
    if not columns or len(others) < (3 if set_apart else 5) or (len(columns) < 2 and not set_apart):
        return False

    def is_sum(at: int, mark: str) -> bool:
        return _is_sum(row.cells[at], chain(_column(others, at), more(at) if more else ()), mark)

    def towers(at: int, mark: str) -> bool:
        near = _column(others[:: 1 + len(others) // NEIGHBOURS], at)
        return abs(_rough(row.cells[at], mark)) > 2 * max((abs(_rough(cell, mark)) for cell in near), default=0)

    # A sum of thousands of rows dwarfs them, so an ordinary row costs no second pass through a large file.
    return any(
        (not more or any(towers(at, mark) for at in columns)) and all(is_sum(at, mark) for at in columns)
        for mark in marks_fitting(row.cells[columns[0]])
    )


def _column(rows: Iterable[Row], at: int) -> Iterable[str]:
    return (row.cells[at] for row in rows if at < len(row.cells))


def _is_sum(cell: str, cells: Iterable[str], mark: str) -> bool:
    total, running, largest, terms = _rough(cell, mark), 0.0, 0.0, 0
    for other in cells:
        if term := _rough(other, mark):
            running, largest, terms = running + term, max(largest, abs(term)), terms + 1
    # A spreadsheet sums its hidden digits too. That slack is given only to a number far too large to be data.
    decimals = re.search(f"[{mark}]([0-9]+)", cell)
    slack = math.sqrt(terms) / 10 ** len(decimals[1]) if decimals and abs(total) > 2 * largest else 0.0
    return terms > 2 and total != 0 and math.isclose(running, total, rel_tol=1e-9, abs_tol=min(slack, abs(total) / 1e3))


def _rough(cell: str, mark: str) -> float:
    """A cell's number, or 0 if it has none."""
    try:
        return float(CLUTTER[mark].sub("", cell.replace("−", "-")).replace(mark, ".").replace(POINT, "."))
    except ValueError:
        return 0.0
