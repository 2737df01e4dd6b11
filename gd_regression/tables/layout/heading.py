"""Which of the rows above the data names the columns, and which give their units."""

import re
from collections.abc import Sequence
from itertools import takewhile

from gd_regression.support.errors import InputError
from gd_regression.tables.formats.rows import Row, is_hashed
from gd_regression.tables.values.spelling import UNIT, Sort, is_value, sort_of


def find_heading(above: Sequence[Row], sorts: Sequence[Sort], aligned: bool) -> Row | None:
    return _worded_heading(above, sorts, aligned) or _commented_heading(above, len(sorts), aligned)


def heading_at(line: int, rows: Sequence[Row], row_word: str) -> Row:
    for row in rows:
        if row.line == line:
            first = row.cells[0].lstrip("# ") or row.cells[0]
            return Row(line, [first, *row.cells[1:]])
    raise InputError(f"--header {line}: that {row_word} is empty, or not near the top. Count from 1; 0 means none.")


def is_units(row: Row, sorts: Sequence[Sort]) -> bool:
    cells = under_values(row, sorts)
    if len(row.cells) > 1 and set(row.filled) == {"-"}:
        return True
    words = [cell for cell in cells if sort_of(cell) == "text"]
    if not words or any(map(is_value, cells)):
        return False
    return _looks_like_units(words) or sum(map(_is_word, words)) > 1


def names_index(row: Row, sorts: Sequence[Sort]) -> bool:
    """Under a header of several rows, pandas gives the name of the first column a row to itself."""
    alone = len(row.cells) > 1 and row.filled == row.cells[:1]
    return alone and sorts[0] == "date" and _is_word(row.cells[0]) and not UNIT.fullmatch(row.cells[0][:40])


def under_values(row: Row, sorts: Sequence[Sort]) -> list[str]:
    """The row's cells in the columns of numbers and dates."""
    return [cell for cell, sort in zip(row.cells, sorts, strict=False) if sort in ("number", "date")]


def is_label(row: Row) -> bool:
    return row.cells[0].endswith(":") or is_hashed(row.cells[0])


def _worded_heading(above: Sequence[Row], sorts: Sequence[Sort], aligned: bool) -> Row | None:
    """Of the rows above the data, the one that names the most columns.

    Among equals the first wins, so that a mistyped row of data is never taken for it. After an empty line or
    a detail of the export, the search starts afresh.
    """
    best, most = None, 0
    for at, row in enumerate(above):
        count = _count_names(row, sorts, aligned, last=at == len(above) - 1)
        afresh = at > 0 and (row.line > above[at - 1].line + 1 or _is_detail(above[at - 1], sorts))
        units = is_units(row, sorts) and _looks_like_units(row.filled) and not re.search(r"\w{3} ", "|".join(row.cells))
        if best is not None and units and not afresh and count <= most + 1:
            continue
        if count > most or (count == most > 0 and (afresh or aligned) and _is_wordy(row, sorts)):
            best, most = row, count
    return best


def _commented_heading(above: Sequence[Row], length: int, aligned: bool) -> Row | None:
    """A header behind a #, as NumPy writes it, perhaps with its units on the next line."""
    headings = []
    gappy_data = takewhile(lambda row: is_value(row.cells[0]), reversed(above))
    for row in reversed(above[: len(above) - len(list(gappy_data))][-2:]):
        first, *rest = row.cells
        bare = first if re.fullmatch("# ?of .*", first) or (first == "#" and not aligned) else first.lstrip("# ")
        cells = [bare, *rest] if bare or not aligned else rest
        if not is_hashed(first) or len(cells) != length or any(map(is_value, cells)) or not cells[-1]:
            break
        headings.append(Row(row.line, cells))
    if len(headings) == 2 and _looks_like_units(headings[0].cells):
        return headings[1]
    return headings[0] if headings else None


def _count_names(row: Row, sorts: Sequence[Sort], aligned: bool, last: bool) -> int:
    """How many columns the row would name, or 0 if it cannot be the header. `last` says that the data follows it."""
    cells = row.cells
    worded = any(map(_is_word, under_values(row, sorts)))
    if is_label(row) or not (worded or all(sort_of(cell) == "text" for cell in row.filled)):
        return 0
    # A header of the wrong length is still the header if the data follows: rows that do not fit it are then an error.
    if aligned and len(cells) != len(sorts) and not (last and len(cells) == len(sorts) - 1 and _is_wordy(row, sorts)):
        return 0
    if row.extent > len(sorts) and not last:
        return 0
    columns = [position for position, sort in enumerate(sorts) if sort != "missing"]
    named = columns[1:] or columns  # the first column often has no name
    names = {cells[position] for position in named if position < len(cells)} - {""}
    short = last and 1 < len(row.filled) <= len(cells) < len(sorts)
    return 1 + sum(not is_value(name) for name in names) if short or 2 * len(names) >= len(named) else 0


def _is_detail(row: Row, sorts: Sequence[Sort]) -> bool:
    """Whether this is a line such as "Units: Celsius" or "Latitude,52.1", which is neither header nor data."""
    first, *rest = row.filled
    return _is_word(first) and (len(row.cells) < len(sorts) or (sorts[0] != "text" and all(map(is_value, rest))))


def _is_wordy(row: Row, sorts: Sequence[Sort]) -> bool:
    return all(map(_is_word, under_values(row, sorts)))


def _is_word(cell: str) -> bool:
    """Text that is not just a mistyped number."""
    return sort_of(cell) == "text" and not re.fullmatch(r"[-+<>~]?[\d.,]+\S{0,2}[\d.,]*", cell)


def _looks_like_units(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(UNIT.fullmatch(cell[:40])) for cell in cells) >= len(cells)
