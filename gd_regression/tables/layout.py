"""Find the table among the rows: what stands above it, its header and units, and which rows are data."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gd_regression.support.errors import InputError
from gd_regression.tables.rows import RULE, Row, is_hashed
from gd_regression.tables.source import quoted, refuse_wide
from gd_regression.tables.spelling import UNIT, Sort, is_value, sort_of

SAMPLE_CELLS = 6_000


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
            return self.sorts[0] == "text" and len(row.cells) >= self.width and any(map(is_value, row.cells[1:]))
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


def find_layout(rows: Sequence[Row], row_word: str, *, aligned: bool = False, row_names: bool = False) -> Layout:
    """Lay out a table from its first rows.

    In `aligned` text a title splits into cells as a header does. With `row_names`, the header may be one name short,
    as R writes it.
    """
    rows = [row for row in rows if not _is_rule(row)]
    plain = [row for row in rows if not is_hashed(row.cells[0])]
    body = _body(plain) or _body(rows)
    if not body:
        return _text_only(plain or rows, row_word)
    length = len(body[0].cells)
    refuse_wide(length)
    sorts = _sorts(body, length)
    start = next((at for at, row in enumerate(rows) if _is_clean(row, sorts)), rows.index(body[0]))
    if _names_are_numbers(rows[start], body):
        start += 1
        heading: Row | None = rows[start - 1]
    else:
        heading = _heading(rows[:start], sorts, aligned) or _commented_heading(rows[:start], length, aligned)

    used = max(row.extent for row in [*rows[start:], body[-1]] if len(row.cells) == length)
    if heading is None:
        first = next((row for row in rows[:start] if _is_partly_data(row, sorts)), rows[start])
        notes = [
            *_above(plain, first, row_word),
            "There is no header, so the columns are col1, col2, … unless --names calls them something else.",
        ]
        return Layout(None, sorts[:used], first.line, tuple(notes), row_word)

    names, notes = heading.cells, _above(plain, heading, row_word)
    if row_names and len(names) == used - 1 and _are_row_names([row.cells[0] for row in body], sorts[0]):
        names = ["", *names]
    width = max(Row(0, names).extent, min(used, len(names)))
    first_line = heading.line + 1
    for row in rows[:start]:
        if row.line >= first_line and not is_hashed(row.cells[0]):
            if not _is_units(row, sorts):
                break
            notes.append(f"Skipped the units on {row_word} {row.line}: {quoted(', '.join(row.filled))}.")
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


def _text_only(rows: Sequence[Row], row_word: str) -> Layout:
    """With no values to go by, the header is the first row of the usual length."""
    if not rows:
        raise InputError("The table is empty: it has no header and no rows. Check the file, or export it again.")
    length = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    heading = next(row for row in rows if len(row.cells) == length)
    sorts: list[Sort] = ["text"] * heading.extent
    notes = _above([row for row in rows if not is_hashed(row.cells[0])], heading, row_word)
    return Layout(heading.cells[: heading.extent], sorts, heading.line + 1, tuple(notes), row_word)


def _under_values(row: Row, sorts: Sequence[Sort]) -> list[str]:
    """The row's cells in the columns of numbers and dates."""
    return [cell for cell, sort in zip(row.cells, sorts, strict=False) if sort in ("number", "date")]


def _is_word(cell: str) -> bool:
    """Text that is not just a mistyped number."""
    return sort_of(cell) == "text" and not re.fullmatch(r"[-+<>~]?[\d.,]+\S{0,2}[\d.,]*", cell)


def _is_label(row: Row) -> bool:
    return row.cells[0].endswith(":") or is_hashed(row.cells[0])


def _is_clean(row: Row, sorts: Sequence[Sort]) -> bool:
    """Whether this is beyond doubt a row of data."""
    if len(row.cells) < len(sorts) or (_is_label(row) and (sorts[0] != "text" or row.cells[0][:2] == "# ")):
        return False
    pairs = [(sort_of(cell), sort) for cell, sort in zip(row.cells, sorts, strict=False) if sort in ("number", "date")]
    right = sum(found == sort for found, sort in pairs)
    clean = all(found in (sort, "missing") for found, sort in pairs)
    return clean and 2 * right > len(pairs) and not row.cells[0].endswith(":")


def _is_partly_data(row: Row, sorts: Sequence[Sort]) -> bool:
    cells = _under_values(row, sorts)
    gaps = len(row.cells) == len(sorts) and all(sort_of(cell) == "missing" for cell in cells) and any(cells)
    return not _is_label(row) and (
        gaps or 2 * sum(map(is_value, row.cells)) >= min(len(row.filled), 2 * len(cells)) > 0
    )


def _is_units(row: Row, sorts: Sequence[Sort]) -> bool:
    cells = _under_values(row, sorts)
    if len(row.cells) > 1 and set(row.filled) == {"-"}:
        return True
    words = [cell for cell in cells if sort_of(cell) == "text"]
    if not words or any(map(is_value, cells)):
        return False
    return _looks_like_units(words) or sum(map(_is_word, words)) > 1


def _looks_like_units(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(UNIT.fullmatch(cell[:40])) for cell in cells) >= len(cells)


def _heading(above: Sequence[Row], sorts: Sequence[Sort], aligned: bool) -> Row | None:
    """Of the rows above the data, the one that names the most columns.

    Among equals the first wins, so that a mistyped row of data is never taken for it. After an empty line or
    a detail of the export, the search starts afresh.
    """
    best, most = None, 0
    for at, row in enumerate(above):
        count = _count_names(row, sorts, aligned, last=at == len(above) - 1)
        afresh = at > 0 and (row.line > above[at - 1].line + 1 or _is_detail(above[at - 1], sorts))
        units = (
            _is_units(row, sorts) and _looks_like_units(row.filled) and not re.search(r"\w{3} ", "|".join(row.cells))
        )
        if best is not None and units and not afresh and count <= most + 1:
            continue
        if count > most or (count == most > 0 and (afresh or aligned) and _is_wordy(row, sorts)):
            best, most = row, count
    return best


def _count_names(row: Row, sorts: Sequence[Sort], aligned: bool, last: bool) -> int:
    """How many columns the row would name, or 0 if it cannot be the header. `last` says that the data follows it."""
    cells = row.cells
    worded = any(map(_is_word, _under_values(row, sorts)))
    if _is_label(row) or not (worded or all(sort_of(cell) == "text" for cell in row.filled)):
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
    return all(map(_is_word, _under_values(row, sorts)))


def _commented_heading(above: Sequence[Row], length: int, aligned: bool) -> Row | None:
    """A header behind a #, as NumPy writes it, perhaps with its units on the next line."""
    headings = []
    for row in reversed(above[-2:]):
        first, *rest = row.cells
        bare = first if re.fullmatch("# ?of .*", first) or (first == "#" and not aligned) else first.lstrip("# ")
        cells = [bare, *rest] if bare or not aligned else rest
        if not is_hashed(first) or len(cells) != length or any(map(is_value, cells)) or not cells[-1]:
            break
        headings.append(Row(row.line, cells))
    if len(headings) == 2 and _looks_like_units(headings[0].cells):
        return headings[1]
    return headings[0] if headings else None


def _names_are_numbers(row: Row, body: Sequence[Row]) -> bool:
    """Whether the first row is a header all the same: Country,2019,2020, or the 0,1,2 that pandas writes."""

    def are_years(cells: Sequence[str]) -> bool:
        values = [cell for cell in cells if is_value(cell)]
        years = all(re.fullmatch("(1[89]|20)[0-9]{2}", cell) for cell in values)
        return years and len(cells) > len(values) > 1 and values == sorted(set(values))

    later = [other for other in body if other.line > row.line]
    if are_years(row.cells):
        return bool(later) and not any(are_years(other.cells) for other in later)
    counted = row.filled == [str(position) for position in range(len(row.filled))] and len(row.cells) > 2
    return counted and bool(later) and all(not cell.isdecimal() for other in later for cell in other.cells[1:])


def _are_row_names(cells: Sequence[str], sort: Sort) -> bool:
    return len(set(cells)) == len(cells) and (sort == "text" or all(map(str.isdecimal, cells)))


def _above(rows: Sequence[Row], top: Row, row_word: str) -> list[str]:
    skipped = [row for row in rows if row.line < top.line]
    if not skipped:
        return []
    title = quoted(" ".join(skipped[0].filled))
    return [f"The table starts on {row_word} {top.line}; skipped what stands above it, from {title}."]
