"""Find the table among the rows: what stands above it, its header and units, and which rows are data."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gd_regression.support.errors import InputError
from gd_regression.tables.formats.rows import RULE, Row, is_hashed
from gd_regression.tables.formats.source import quoted, refuse_wide
from gd_regression.tables.layout.heading import find_heading, heading_at, is_label, is_units, names_index, under_values
from gd_regression.tables.layout.numeric_names import names_columns
from gd_regression.tables.values.spelling import Sort, is_value, sort_of

SAMPLE_CELLS = 6_000
FAILED_CELL = re.compile(r"#{3,}|#\S+[!?]")
"""What a spreadsheet shows in place of a value. It starts no comment."""


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    sorts: list[Sort]
    """What each column mostly holds."""
    first_line: int
    """No data stands above this line."""
    notes: tuple[str, ...]
    row_word: str

    @property
    def width(self) -> int:
        return len(self.sorts)

    def is_data(self, row: Row) -> bool:
        """Comments, rules and repeats of the header are not."""
        first = row.cells[0]
        if row.line < self.first_line or row.cells[: self.width] == self.header or _is_rule(row):
            return False
        if is_hashed(first):  # in a column of text, #1 or #ff0000 may be a label
            is_cell = self.sorts[0] == "text" or bool(FAILED_CELL.fullmatch(first))
            return is_cell and len(row.cells) >= self.width and any(map(is_value, row.cells[1:]))
        return True

    def fitted(self, row: Row) -> list[str]:
        """A row's cells, one for each column. Only text may be left off the end: numbers may have shifted."""
        cells, width = row.cells, self.width
        if len(cells) == width:
            return cells
        if row.extent > width:
            found, remedy = row.extent, "Remove the extra field, or put quotes round a cell that holds the separator."
        elif {"number", "date"} & set(self.sorts[len(cells) :]):
            found, remedy = len(cells), "Complete the row, with NA for each missing value, or remove it."
        else:
            return cells[:width] + [""] * (width - len(cells))
        raise InputError(
            f"There {'is 1 field' if found == 1 else f'are {found} fields'} on {self.row_word} {row.line}, "
            f"but the table has {width}: {quoted(' | '.join(cells))}. {remedy}"
        )


def sampled(rows: Sequence[Row]) -> Sequence[Row]:
    """Rows spread evenly, fewer of them in a wide table."""
    most = max(12, SAMPLE_CELLS // max(len(rows[-1].cells), len(rows[len(rows) // 2].cells))) if rows else 1
    return rows[:: -(-len(rows) // most) or 1]


def find_layout(
    rows: Sequence[Row], row_word: str, header: int | None, *, aligned: bool = False, row_names: bool = False
) -> Layout:
    """Lay out a table from its first rows. `header` is the line of its names, or 0 for none, if the user has said.

    In `aligned` text a title splits into cells as a header does. With `row_names`, the header may be one name short,
    as R writes it.
    """
    rows = [row for row in rows if not _is_rule(row)]
    heading = heading_at(header, rows, row_word) if header else None
    rows = [row for row in rows if row.line > (header or 0)]
    plain = [row for row in rows if not is_hashed(row.cells[0])]
    body = _body(plain) or _body(rows)
    if not body:
        return _text_only(plain or rows, heading, header == 0, row_word)
    length = len(body[0].cells)
    refuse_wide(length)
    sorts = _sorts(body, length)
    start = next((at for at, row in enumerate(rows) if _is_clean(row, sorts)), rows.index(body[0]))
    remarks = []
    if header is None:
        heading = find_heading(rows[:start], sorts, aligned)
        if names_columns(rows[start], body, heading, row_word):
            heading, start = rows[start], start + 1
            remarks = [f"Took the numbers on {row_word} {heading.line} for names; --header 0 reads them as data."]

    used = max(row.extent for row in [*rows[start:], body[-1]] if len(row.cells) == length)
    if heading is None:
        first = next((row for row in rows[:start] if _is_partly_data(row, sorts)), rows[start])
        unnamed = (
            f"There is no header, so the columns are col1, col2, … Name them with --names, or with "
            f"--header {first.line} if that {row_word} holds names."
        )
        notes = _above(plain, first, row_word) + [unnamed] * (header is None)
        return Layout(None, sorts[:used], first.line, tuple(notes), row_word)

    names, notes = heading.cells, _above(plain, heading, row_word) + remarks
    if row_names and len(names) == used - 1 and _are_row_names([row.cells[0] for row in body], sorts[0]):
        names = ["", *names]
    width = max(Row(0, names).extent, min(used, len(names)))
    first_line = heading.line + 1
    for row in rows[:start]:
        if row.line >= first_line and not is_hashed(row.cells[0]):
            if names_index(row, sorts):
                names = [row.cells[0], *names[1:]]
            elif is_units(row, sorts):
                notes.append(f"Skipped the units on {row_word} {row.line}: {quoted(', '.join(row.filled))}.")
            else:
                break
            first_line = row.line + 1
    blank: list[Sort] = ["missing"] * width
    return Layout(names[:width], (sorts + blank)[:width], first_line, tuple(notes), row_word)


def _is_rule(row: Row) -> bool:
    return all(RULE.fullmatch(cell) for cell in row.cells if cell)


def _body(rows: Sequence[Row]) -> list[Row]:
    """A sample of rows that hold values and have the usual length."""
    valued = [row for row in sampled(rows) if any(map(is_value, row.cells))]
    weights: Counter[int] = Counter()
    for row in valued:
        weights[len(row.cells)] += sum(map(is_value, row.cells))
    length = max(weights, key=weights.__getitem__, default=0)
    return [row for row in valued if len(row.cells) == length]


def _sorts(body: Sequence[Row], length: int) -> list[Sort]:
    def usual(cells: Iterable[str]) -> Sort:
        counts = Counter(map(sort_of, cells))
        choices: tuple[Sort, ...] = ("number", "date", "text")
        sort = max(choices, key=counts.__getitem__)
        return sort if counts[sort] else "missing"

    return [usual(row.cells[position] for row in body) for position in range(length)]


def _text_only(rows: Sequence[Row], heading: Row | None, unnamed: bool, row_word: str) -> Layout:
    """With no values to go by, the header is the first row of the usual length."""
    if not heading:
        if not rows:
            raise InputError("The table is empty: it has no header and no rows. Check the file, or export it again.")
        length = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
        heading = next(row for row in rows if len(row.cells) == length)
    sorts: list[Sort] = ["text"] * heading.extent
    notes = tuple(_above([row for row in rows if not is_hashed(row.cells[0])], heading, row_word))
    if unnamed:
        return Layout(None, sorts, heading.line, notes, row_word)
    return Layout(heading.cells[: heading.extent], sorts, heading.line + 1, notes, row_word)


def _is_clean(row: Row, sorts: Sequence[Sort]) -> bool:
    """Whether this is beyond doubt a row of data."""
    if len(row.cells) < len(sorts) or (is_label(row) and (sorts[0] != "text" or row.cells[0][:2] == "# ")):
        return False
    pairs = [(sort_of(cell), sort) for cell, sort in zip(row.cells, sorts, strict=False) if sort in ("number", "date")]
    right = sum(found == sort for found, sort in pairs)
    clean = all(found in (sort, "missing") for found, sort in pairs)
    return clean and 2 * right > len(pairs) and not row.cells[0].endswith(":")


def _is_partly_data(row: Row, sorts: Sequence[Sort]) -> bool:
    cells = under_values(row, sorts)
    gaps = len(row.cells) == len(sorts) and all(sort_of(cell) == "missing" for cell in cells) and any(cells)
    return not is_label(row) and (gaps or 2 * sum(map(is_value, row.cells)) >= min(len(row.filled), 2 * len(cells)) > 0)


def _are_row_names(cells: Sequence[str], sort: Sort) -> bool:
    return len(set(cells)) == len(cells) and (sort == "text" or all(map(str.isdecimal, cells)))


def _above(rows: Sequence[Row], top: Row, row_word: str) -> list[str]:
    skipped = [row for row in rows if row.line < top.line]
    if not skipped:
        return []
    title = quoted(" ".join(skipped[0].filled))
    return [f"The table starts on {row_word} {top.line}; skipped what stands above it, from {title}."]
