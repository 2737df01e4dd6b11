"""Two columns from a spreadsheet's clipboard. The reader of files needs pyarrow, which no browser has."""

import re

import numpy as np

from gd_regression.data.classes import in_classes
from gd_regression.pictures.playground.state import MAX_POINTS, State, class_notes
from gd_regression.support.display import counted
from gd_regression.support.errors import InputError, listing, refuse_above
from gd_regression.tables.column import NOT_FINITE, Column, bad_cell, folded
from gd_regression.tables.formats.rows import Row, find_delimiter, split_rows
from gd_regression.tables.values.spelling import MINUS, SPACE, SYMBOL, is_word, marks_fitting, marks_shown, sort_of

MAX_CHARACTERS = 200_000


def read(text: str) -> tuple[State, list[str]]:
    """The points, and a note of any lines that were left out."""
    refuse_above(MAX_CHARACTERS, len(text), "characters", f"Paste at most {MAX_POINTS} rows of two columns.")
    rows = _rows(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")))
    names = ["x", "y"]
    if rows and is_word(rows[0].cells[0]):
        names = [cell or name for cell, name in zip(rows.pop(0).cells, names, strict=True)]
    gaps = [row.line for row in rows if "missing" in map(sort_of, row.cells)]
    rows = [row for row in rows if row.line not in gaps]
    if len(rows) < 2:
        raise InputError(
            f"A line needs at least 2 complete rows, and this has {len(rows)}. Paste two columns: x, then y."
        )
    y = _classes(names[1], rows) or Column(names[1], np.array(_numbers(names[1], rows, 1)))
    state = State.of(State(_numbers(names[0], rows, 0), tuple(y.values)).to_dict() | {"names": names})
    left_out = [f"Left out {counted(len(gaps), 'row')} with a missing value, on line {listing(gaps)}."] if gaps else []
    return state, left_out + class_notes(y)


def _classes(name: str, rows: list[Row]) -> Column | None:
    levels, codes = np.unique([folded(row.cells[1]) for row in rows], return_inverse=True)
    if len(levels) != 2 or not all(map(is_word, levels)):
        return None
    return in_classes(Column(name, codes.astype(float), "category", tuple(levels.tolist())))


def _rows(lines: list[str]) -> list[Row]:
    rows = [row for row in split_rows(lines, 1, *find_delimiter(lines)) if row.filled]
    for row in rows:
        if row.extent > 2 or len(row.cells) < 2:
            raise InputError(f"Line {row.line} has {counted(row.extent, 'cell')}. Paste two columns: x, then y.")
    return [Row(row.line, row.cells[:2]) for row in rows]


def _numbers(name: str, rows: list[Row], place: int) -> tuple[float, ...]:
    own, either = (
        marks_shown(cell for row in rows for cell in row.cells[part]) for part in (slice(place, place + 1), slice(2))
    )
    mark = "," if (own or either) == {","} else "."
    numbers = []
    for row in rows:
        cell, line = row.cells[place], f"line {row.line}"
        if "," in cell and marks_fitting(cell) == ".," and not either:
            raise bad_cell(name, line, cell, "may have a decimal comma, or thousands. Copy it without the comma.")
        bare = re.sub(f"{SYMBOL}|{SPACE}|['’{',' if mark == '.' else '.'}]", "", re.sub(MINUS, "-", cell))
        if mark not in marks_fitting(cell) or not re.fullmatch(r"[-+.,\deE]+", bare):
            raise bad_cell(name, line, cell, "is not a plain number. Correct it, or leave its row out.")
        numbers.append(float(bare.replace(",", ".")))
        if not np.isfinite(numbers[-1]):
            raise bad_cell(name, line, cell, NOT_FINITE)
    return tuple(numbers)
