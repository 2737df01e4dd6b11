"""Which row names the columns, which give their units, and where a second table has its own."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile

from gd_regression.support.errors import InputError
from gd_regression.tables.formats.rows import Row, is_hashed
from gd_regression.tables.values.spelling import (
    POINT,
    UNIT,
    Sort,
    is_measured,
    is_value,
    is_word,
    rough_number,
    sort_of,
)

YEAR = re.compile("(1[89]|20)[0-9]{2}")
NUMERAL = re.compile(r"[-+−$(.]?[0-9]")
ENOUGH_ROWS = 5
LABEL_NAME = re.compile(r"(?i)id|n[or]?|name|label|time|day|week|month|year|run|trial|sample|country|city|group")


def find_heading(top: list[Row], body: list[Row], sorts: Sequence[Sort], aligned: bool, word: str) -> Row | None:
    """The header among the rows down to the first that looks like data, which may itself be names such as years."""
    *above, first = top
    doubtful = [row for row in above if _is_half_data(row, body, sorts)]
    heading = _worded_heading([row for row in above if row not in doubtful], sorts, aligned)
    heading = heading or _commented_heading(above, len(sorts), aligned)
    verdict = _are_names(first, body, heading)
    if verdict is None or (doubtful and not heading):
        row = first if verdict is None else doubtful[0]
        raise InputError(
            f"The first {word} of the table, {row}, is unlike the rest and could be names or data. Say which: "
            f"--header {row.line} if it names the columns, or --header 0 if it is data."
        )
    return first if verdict else heading


def second_table(rows: Sequence[Row], header: list[str] | None, values: int) -> tuple[Row, Row, bool] | None:
    """Its first row, its header, and whether a gap or a title sets it apart. Rows of so many `values` stand above."""
    rows = [row for row in rows if row.cells[0][:1] != "#"]
    for at, (above, row) in enumerate(pairwise(rows[2:-1]), 3):
        top, after_gap = at, row.line > above.line + 1
        digits = NUMERAL.match(row.cells[-1]) or any(map(NUMERAL.match, row.cells))
        if (digits and not after_gap and above.cells[-1]) or row.is_rule:
            continue
        below = next((other for other in rows[at + 1 : at + 4] if any(map(is_value, other.cells))), row)
        names = [name for name, cell in zip(row.cells, below.cells, strict=False) if name and is_value(cell)]
        named = all(map(is_word, names)) or _are_years(row, neighbours=[below, rows[at - 2]])
        if not named or len(row.filled) < 2 or len(set(names)) < max(len(names), 1) or row.extent > len(below.cells):
            continue
        while top and (rows[top - 1].is_rule or _is_title(rows[top - 1], len(row.cells))):
            top -= 1
        titled, earlier = not all(other.is_rule for other in rows[top:at]), rows[:top]
        count = sum(sum(map(is_value, other.cells)) >= values for other in earlier[-100:])
        dwarfed = values > 1 and 10 * top < len(rows) and len(row.cells) != len(rows[top - 1].cells)
        repeats = row.cells == header or row.cells in [other.cells for other in earlier[:50]]
        after_gap |= rows[top].line > rows[top - 1].line + 1
        is_header = (titled and (repeats or after_gap)) or (len(names) > 1 and not repeats)
        if is_header and count > values and not dwarfed:  # a few rows above a large table are details of its export
            return rows[top], row, titled or after_gap
    return None


def _is_title(row: Row, width: int) -> bool:
    return is_word(row.filled[0]) and (len(row.cells) < width or all(sort_of(cell) == "text" for cell in row.filled))


def has_row_names(names: Sequence[str], labels: Sequence[str], written: str) -> bool:
    """Whether a header that is one name short leaves the first column unnamed, as R does, and not the last."""
    counts = [*labels] == [str(count) for count in range(1, len(labels) + 1)]
    like_names = (counts or not any(map(is_value, labels))) and not LABEL_NAME.fullmatch(names[0])
    return len(set(labels)) == len(labels) and (written == "quoted" or (written == "bare" and like_names))


def is_units(row: Row, sorts: Sequence[Sort]) -> bool:
    cells = row.under_values(sorts)
    if len(row.cells) > 1 and set(row.filled) == {"-"}:
        return True
    words = [cell for cell in cells if sort_of(cell) == "text"]
    return bool(words) and not any(map(is_value, cells)) and (_looks_like_units(words) or sum(map(is_word, words)) > 1)


def names_index(row: Row, sorts: Sequence[Sort]) -> bool:
    """Under a header of several rows, pandas gives the name of the first column a row to itself."""
    alone = len(row.cells) > 1 and row.filled == row.cells[:1]
    return alone and sorts[0] == "date" and is_word(row.cells[0]) and not re.fullmatch(UNIT, row.cells[0][:40])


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
        if best and ((units and not afresh and count <= most + 1) or all(map(is_measured, row.filled))):
            continue
        if count > most or (count == most > 0 and (afresh or aligned) and all(map(is_word, row.under_values(sorts)))):
            best, most = row, count
    return best


def _commented_heading(above: Sequence[Row], length: int, aligned: bool) -> Row | None:
    """A header behind a #, as NumPy writes it, perhaps with its units on the next line."""
    headings = []
    above = [row for row in above if not re.fullmatch("#[-#=* ]*", "".join(row.cells))]
    gappy_data = takewhile(lambda row: any(map(is_value, row.cells)) and not is_hashed(row[1][0]), reversed(above))
    for row in reversed(above[: len(above) - len(list(gappy_data))][-2:]):
        first, *rest = row.cells
        bare = first if re.fullmatch("# ?of .*", first) or (first == "#" and not aligned) else first.lstrip("# ")
        cells = [bare, *rest] if bare or not aligned else rest
        if not is_hashed(first) or len(cells) != length or any(map(is_value, cells)) or not cells[-1]:
            break
        headings.append(Row(row.line, cells))
    return headings[-1 if _looks_like_units(headings[0].cells) else 0] if headings else None


def _count_names(row: Row, sorts: Sequence[Sort], aligned: bool, last: bool) -> int:
    """How many columns the row would name, or 0 if it cannot be the header. `last` says that the data follows it."""
    cells = row.cells
    worded = any(map(is_word, row.under_values(sorts))) or all(sort_of(cell) == "text" for cell in row.filled)
    if cells[0].endswith(":") or is_hashed(cells[0]) or not worded:
        return 0
    # A header of the wrong length is still the header if the data follows: rows that do not fit it are then an error.
    one_short = last and len(cells) == len(sorts) - 1 and all(map(is_word, row.under_values(sorts)))
    if (aligned and len(cells) != len(sorts) and not one_short) or (row.extent > len(sorts) and not last):
        return 0
    columns = [position for position, sort in enumerate(sorts) if sort != "missing"]
    named = columns[1:] or columns  # the first column often has no name
    names = {cells[position] for position in named if position < len(cells)} - {""}
    short = last and 1 < len(row.filled) <= len(cells) < len(sorts)
    return 1 + sum(not is_value(name) for name in names) if short or 2 * len(names) >= len(named) else 0


def _is_detail(row: Row, sorts: Sequence[Sort]) -> bool:
    """Whether this is a line such as "Units: Celsius" or "Latitude,52.1", which is neither header nor data."""
    first, *rest = row.filled
    return is_word(first) and (len(row.cells) < len(sorts) or (sorts[0] != "text" and all(map(is_value, rest))))


def _looks_like_units(cells: Sequence[str]) -> bool:
    return 2 * sum(bool(re.fullmatch(UNIT, cell[:40])) for cell in cells) >= len(cells)


def _is_half_data(row: Row, body: Sequence[Row], sorts: Sequence[Sort]) -> bool:
    """As in Ann,1,absent. Its numbers are like those below them, and are neither years nor a series such as 1,2,3."""
    places = [at for at, cell in enumerate(row.cells[: len(sorts)]) if sort_of(cell) == sorts[at] != "text" and cell]
    cells, words = [row.cells[at] for at in places], set(filter(is_word, row.under_values(sorts)))
    steps = {after - before for before, after in pairwise(map(rough_number, cells))}
    is_series = steps == {1} or (len(cells) > 2 and len(steps) == 1) or all(map(YEAR.fullmatch, cells))
    if is_series or len(row.cells) != len(sorts) or not 0 < len(words) <= len(cells) or is_hashed(row.cells[0]):
        return False
    return min(_distance(rough_number(row.cells[at]), [other.cells[at] for other in body[1:]]) for at in places) <= 1


def _are_names(row: Row, body: Sequence[Row], heading: Row | None) -> bool | None:
    """Whether numbers, such as years or the 0,1,2 that pandas writes, are the header. None if there is no telling."""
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
    unlike = min(distances) > 5 or (labelled and len(names) > 1 and len(later) >= ENOUGH_ROWS and all(fractional))
    return None if unlike else False


def _are_years(row: Row, neighbours: Sequence[Row] = ()) -> bool:
    """As in Country,2019,2020; but not a birth and a death, or two rents, among `neighbours` like them."""
    values = [cell for cell in row.cells if is_value(cell)]
    ordered = sorted(set(values)) in (values, values[::-1])
    if not (ordered and len(row.cells) > len(values) > 1 and all(map(YEAR.fullmatch, values))):
        return False
    first, last, others = int(values[0]), int(values[-1]), [cell for other in neighbours for cell in other.cells]
    is_near = any(abs(rough_number(cell) - first) < 10 * abs(last - first) for cell in others)
    return not is_near and not any(map(_are_years, neighbours))


def _follow_0_1(columns: Sequence[Sequence[str]]) -> bool:
    """Whether these are an x and a y that go on from the point (0, 1), as a decay or a growth does."""
    if len(columns) != 2 or min(map(len, columns)) < 2:
        return False
    xs, ys = [0.0, *map(rough_number, columns[0])], list(map(rough_number, columns[1]))
    return xs == sorted(set(xs)) and abs(ys[0] - 1) <= 3 * max(abs(b - a) for a, b in pairwise(ys[:4]))


def _distance(value: float, cells: Sequence[str]) -> float:
    """How far the value lies outside the range of these cells, in widths of that range."""
    numbers = list(map(rough_number, cells))
    if len(numbers) < ENOUGH_ROWS or min(numbers) == max(numbers):
        return 0.0
    return max(min(numbers) - value, value - max(numbers), 0) / (max(numbers) - min(numbers))
