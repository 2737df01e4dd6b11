"""Split lines of text into rows of cells, and find the delimiter that does it best."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gd_regression.support.errors import InputError
from gd_regression.tables.column import quoted, refuse_wide
from gd_regression.tables.values.spelling import BLANKS, POINT, Sort, is_measured, is_value, sort_of

SPACES, GAPS = " ", "  "
"""Delimiters for aligned text: any run of spaces, or only a run of two or more, so that cells may hold a space."""
FIELDS = {
    SPACES: re.compile(r'"((?:[^"]|"")*)"(?![^ \t])|([^ \t]+)'),
    GAPS: re.compile(r'"((?:[^"]|"")*)"(?![^ \t])|([^ \t]+(?: [^ \t]+)*)'),
}
SEPARATORS = re.compile(r"[\s,;|]+")
MAX_CELL = 131_072
"""The csv module's own limit."""
RULE = re.compile(r"[-=_+:| ]*[-=_]{3}[-=_+:| ]*|```\w*")


class Row(NamedTuple):
    line: int
    cells: list[str]
    """Trimmed."""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def __str__(self) -> str:
        return quoted(", ".join(self.filled).replace(POINT, "."))

    @property
    def is_rule(self) -> bool:
        return not self.cells[0].lstrip("-")[:1].isalnum() and all(map(RULE.fullmatch, self.filled))

    def under_values(self, sorts: Sequence[Sort]) -> list[str]:
        """Its cells in the columns of numbers and dates."""
        return [cell for cell, sort in zip(self.cells, sorts, strict=False) if sort in ("number", "date")]

    @property
    def extent(self) -> int:
        """The number of cells, not counting empty ones at the end."""
        return next((at for at in range(len(self.cells), 0, -1) if self.cells[at - 1]), 0)


def is_hashed(cell: str) -> bool:
    return cell.startswith("#") and cell.lower() not in BLANKS


def split_rows(lines: Sequence[str], first: int, delimiter: str, width: int = 0) -> list[Row]:
    """Aligned text is split whichever way gives `width` cells."""
    if delimiter in FIELDS:
        return [Row(at, _aligned(line, delimiter, width)) for at, line in enumerate(lines, first)]
    return list(_delimited(lines, first, delimiter))


def _aligned(line: str, delimiter: str, width: int) -> list[str]:
    def split(by: str) -> list[str]:
        return [(bare or text.replace('""', '"')).strip() for text, bare in FIELDS[by].findall(line)]

    cells = split(delimiter)
    other = split(GAPS if delimiter == SPACES else SPACES) if width and len(cells) != width else cells
    return other if len(other) == width else cells


def _delimited(lines: Sequence[str], first: int, delimiter: str) -> Iterator[Row]:
    # A lone quote in a comment opens nothing.
    ended = [(line.replace('"', "") if line[:2] == "# " and line.count('"') % 2 else line) + "\n" for line in lines]
    reader = csv.reader(ended, delimiter=delimiter, skipinitialspace=True)
    done = 0
    try:
        for cells in reader:
            if reader.line_num > done + 1:  # several lines in one row: make sure that the quotes really pair up
                list(csv.reader(ended[done : reader.line_num], delimiter=delimiter, skipinitialspace=True, strict=True))
            yield Row(first + done, list(map(str.strip, cells)))
            done = reader.line_num
    except csv.Error:
        raise InputError(
            f"The row on line {first + done} has a quote that is never closed, or a cell over the limit of "
            f"{MAX_CELL:,} characters. Close the quote, or shorten the cell."
        ) from None


def find_delimiter(lines: Sequence[str]) -> tuple[str, int]:
    """The delimiter that sets the most numbers and dates apart in rows of one width, and that width."""
    if lines and (declared := re.fullmatch(r'"?sep=([,;|\t])"?[,;]*', lines[0])):
        return declared[1], 0
    lines = [line for line in lines if not line.lstrip().startswith("# ") and line.strip()]
    lines = lines if len(lines) <= 200 else [*lines[:50], *lines[50 :: len(lines) // 150]]
    splits = {delimiter: _trial(lines, delimiter) for delimiter in ("\t", ";", "|", ",", SPACES, GAPS)}
    best, best_width, best_score = "\t", 1, 0.0
    for delimiter, rows in splits.items():
        width, score = _score(rows, delimiter)
        if score > 1.25 * best_score:  # the rarer a delimiter is within cells, the earlier it stands
            best, best_width, best_score = delimiter, width, score

    def rows_of(delimiter: str, width: int) -> int:
        return sum(len(cells) == width for cells in splits[delimiter])

    if best_width > 1 and len(splits[best][0]) != best_width:  # a mark within cells does not split the header too
        for delimiter in "\t;|,":
            names = splits[delimiter][0]
            if len(names) > 1 and not any(map(is_value, names)) and rows_of(delimiter, len(names)) == len(lines):
                return delimiter, len(names)
    gaps_width, gaps_score = _score(splits[GAPS], GAPS)
    if best == SPACES and gaps_score >= best_score and rows_of(GAPS, gaps_width) > rows_of(SPACES, best_width):
        return GAPS, gaps_width
    if best == "\t" and _is_padded(splits["\t"]):
        return GAPS, gaps_width
    if best_width == 1 or _is_one_column(lines, splits[best]):
        return "\t", 1
    refuse_wide(best_width)
    return best, best_width


def _trial(lines: Sequence[str], delimiter: str) -> list[list[str]]:
    """Each line split by itself, so that a quote misread under the wrong delimiter spoils no other."""
    return [row.cells for line in lines for row in split_rows([line[:MAX_CELL]], 1, delimiter) if any(row.cells)]


def _score(rows: Sequence[list[str]], delimiter: str) -> tuple[int, float]:
    """The likeliest width and its points. Rows with values decide; rows of words only break ties."""
    scores: Counter[int] = Counter()
    for cells in rows:
        if any(map(is_value, cells[:30])):
            scores[len(cells)] += 50 if any(map(_is_crammed, filter(SEPARATORS.search, cells[:30]))) else 100
        elif len(cells) > 1 and delimiter != SPACES:
            scores[len(cells)] += 1
    width, score = scores.most_common(1)[0] if scores else (1, 0)
    return width, score * (0.5 if width == 1 else 1.0)


def _is_crammed(cell: str) -> bool:
    """Whether a cell looks like several that were not split."""
    return sort_of(cell) == "text" and sum(map(is_value, SEPARATORS.split(cell[:100]))) > 1


def _is_padded(rows: Sequence[list[str]]) -> bool:
    """Whether tabs were doubled to line columns up, so that rows agree in width only without their empty cells."""
    spans = [Row(0, cells) for cells in rows if len(cells) > 1]
    if len({len(row.cells) for row in spans}) == 1:
        return False
    return len({row.extent for row in spans}) > 1 and len({len(row.filled) for row in spans}) == 1


def _is_one_column(lines: Sequence[str], rows: Sequence[list[str]]) -> bool:
    """Whether a lone name stands over values such as 1,5 or 5 Jan 2024 or 70 kg, which only look like several cells."""
    name, *cells = map(str.strip, lines)
    whole = all(sort_of(cell) != "text" or is_measured(cell) for cell in cells)
    return whole and len(rows) > 1 and (len(rows[0]) == 1 or all(map(is_measured, cells))) and sort_of(name) == "text"
