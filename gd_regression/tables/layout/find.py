"""Find the table among the rows, and account for each row: it is data, the header, or left out with a reason."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from gd_regression.support.errors import InputError, listing
from gd_regression.tables.column import folded, refuse_wide
from gd_regression.tables.formats.rows import Row, is_hashed
from gd_regression.tables.layout.heading import find_heading, has_row_names, is_units, names_index, second_table
from gd_regression.tables.options import ReadOptions
from gd_regression.tables.values.spelling import UNIT, Sort, is_value, is_word, sort_of

SAMPLE_CELLS = 6_000
FAILED_CELL = re.compile(r"#{3,}|#\S+[!?]")
"""What a spreadsheet shows in place of a value. It starts no comment."""


@dataclass
class Layout:
    options: ReadOptions
    row_word: str
    aligned: bool = False
    """Whether spaces part the cells, so that a title or a remark splits into cells too."""
    header: list[str] | None = None
    sorts: list[Sort] = field(default_factory=list)
    """What each column mostly holds."""
    first_line: int = 1
    end_line: float = float("inf")
    """Where a second table starts."""
    left: dict[int, tuple[str, Row]] = field(default_factory=dict)
    """Each line that is left out, with what it holds. It fills as the table is read."""
    remarks: list[str] = field(default_factory=list)
    all_hashed: bool = False

    @property
    def width(self) -> int:
        return len(self.sorts)

    def leave(self, what: str, row: Row) -> None:
        self.left.setdefault(row.line, (what, row))

    def data(self, rows: Sequence[Row]) -> list[Row]:
        """The rows of data among these. Empty rows count only `in_place`."""
        rows, name = [row for row in rows if row.line >= self.first_line], self.header and self.header[0]
        self.end_at_second_table([row for row in rows if any(row.cells)], values=1)
        for row in rows:
            first = row.cells[0] if any(row.cells) and row.line < self.end_line else "0"
            if first.lstrip("-")[:1].isalnum() and first != name:
                continue
            if row.cells[: self.width] == self.header:
                self.leave("repeated header", row)
            elif row.is_rule or self.is_comment(row):
                self.leave("rule" if row.is_rule else "comment", row)
            elif is_hashed(first) and self.sorts[0] == "number" and not any("after #" in said for said in self.remarks):
                self.remarks.append(f"Kept {self.row_word} {row.line} as data: {row}. A comment has a space after #.")
        end, left, in_place = self.end_line, self.left, self.options.in_place
        return [row for row in rows if row.line < end and row.line not in left and (in_place or any(row.cells))]

    def end_at_second_table(self, rows: Sequence[Row], values: int) -> None:
        found = not self.options.all_rows and second_table(rows, self.header, values)
        if not found or set(map(folded, self.options.codes)) & set(map(folded, found[1].filled)):
            return
        top, heading, set_apart = found
        remark = f"a second table, from {self.row_word} {top.line} on: {top}. --header {heading.line} reads that one"
        if not set_apart:
            raise InputError(f"There seems to be {remark}; an empty {self.row_word} above it lets the first be read.")
        if top.line < self.end_line:
            self.end_line = top.line
            self.remarks.append(f"Skipped {remark}.")

    def is_comment(self, row: Row) -> bool:
        """A full row that starts with a label such as #1001 is data. With a space after the #, it is commented out."""
        if not is_hashed(row.cells[0]):
            return False
        first, rest = row.cells[0], row.under_values(["text", *self.sorts[1:]])
        fits = len(row.cells) >= self.width and (any(map(is_value, rest)) or not any(map(is_word, rest)))
        if self.sorts[0] == "text":
            return not fits or (first[1:2] in " #" and not self.all_hashed and not FAILED_CELL.fullmatch(first))
        is_label = re.fullmatch(r"#\w*\d\w*", first) and self.width > (1 if self.options.in_place else 2)
        return not (fits and (is_label or (FAILED_CELL.fullmatch(first) and any(map(is_value, rest)))))

    def fitted(self, row: Row) -> list[str]:
        """A row's cells, one for each column. Only text may be left off the end: numbers may have shifted."""
        cells, width = row.cells, self.width
        if len(cells) == width:
            return cells
        if row.extent > width and not (self.aligned and _ends_in_remark(row, width)):
            found, remedy = row.extent, "Name or remove the extra field, or quote a cell that holds the separator."
        elif any(cells) and {"number", "date"} & set(self.sorts[len(cells) :]):
            found, remedy = len(cells), "Complete the row, with NA for each missing value, or remove it."
        else:
            return cells[:width] + [""] * (width - len(cells))
        raise InputError(
            f"There {'is 1 field' if found == 1 else f'are {found} fields'} on {self.row_word} {row.line}, "
            f"but the table has {width}: {row}. {remedy}"
        )

    def notes(self) -> list[str]:
        groups, notes = defaultdict(list), []
        for _, (what, row) in sorted(self.left.items()):
            groups[what].append(row)
        for what, rows in groups.items():
            lines = [row.line for row in rows]
            where = f"{lines[0]} to {lines[-1]}" if lines[-1] - lines[0] < len(lines) else listing(lines, 8)
            place = f"{self.row_word}s {where}, from" if len(lines) > 1 else f"{self.row_word} {lines[0]}:"
            what += "s" * (len(lines) > 1 and what[-1] != "s")
            notes.append(f"Skipped the {what} on {place} {rows[0]}.")
            notes[-1] += " --all-rows keeps such rows." * what.startswith(("total", "note"))
        return notes + self.remarks


def sampled(rows: Sequence[Row]) -> Sequence[Row]:
    """Rows spread evenly, fewer of them in a wide table."""
    most = max(12, SAMPLE_CELLS // max(1, len(rows[-1].cells), len(rows[len(rows) // 2].cells))) if rows else 1
    return rows[:: -(-len(rows) // most) or 1]


def lay_out(layout: Layout, every: Sequence[Row], row_names: str = "") -> None:
    """Fill a layout in from the first rows. `row_names` is "quoted" or "bare" if R may have written them so."""
    every, given = [row for row in every if any(row.cells)], layout.options.header
    heading = next((Row(line, [a.lstrip("# ") or a, *rest]) for line, (a, *rest) in every if line == given), None)
    if given and not heading:
        raise InputError(f"--header {given}: that {layout.row_word} is empty, or not near the top. Count from 1.")
    rows = [row for row in every if row.line > (given or 0) and not row.is_rule and row.line not in layout.left]
    layout.end_at_second_table(rows, values=2)
    rows = [row for row in rows if row.line < layout.end_line]
    rows = _without_remarks(rows, heading) if layout.aligned else rows
    plain = [row for row in rows if row.cells[0][:1] != "#" or not is_hashed(row.cells[0])]
    if body := _body(plain) or _body(rows):
        layout.all_hashed = is_hashed(body[0].cells[0])
        heading = _lay_out_values(layout, rows, body, heading, row_names)
    else:  # with no values to go by, the header is the first row of the usual length
        if not (heading or rows):
            raise InputError("The table is empty: it has no header and no rows. Check the file, or export it again.")
        lengths = Counter(len(row.cells) for row in plain or rows)
        heading = heading or max(plain or rows, key=lambda row: lengths[len(row.cells)])
        layout.sorts, layout.first_line = ["text"] * heading.extent, heading.line + (given != 0)
        layout.header = None if given == 0 else heading.cells[: heading.extent]
    for row in every[: layout.first_line]:
        if row.line < layout.first_line and not (heading and row.line == heading.line):
            layout.leave("comment" if is_hashed(row.cells[0]) else "rule" if row.is_rule else "title", row)


def _lay_out_values(layout: Layout, rows: list[Row], body: list[Row], heading: Row | None, names_of: str) -> Row | None:
    """Set the sorts, the header and the first line of data. Returns the row that names the columns."""
    length, word = len(body[0].cells), layout.row_word
    refuse_wide(length)
    sorts = layout.sorts = [_usual(row.cells[position] for row in body) for position in range(length)]
    clean = (at for at, row in enumerate(rows) if _is_clean(row, sorts) and not layout.is_comment(row))
    start = next(clean, rows.index(body[0]))
    if layout.options.header is None:
        heading = find_heading(rows[: start + 1], body, sorts, layout.aligned, word)
        if heading is rows[start]:
            start += 1
            layout.remarks += [f"Took the numbers on {word} {heading.line} for names; --header 0 reads them as data."]

    full = [row for row in [*rows[start:], body[-1]] if len(row.cells) == length]
    used = length if any(row.cells[-1] for row in full) else max(row.extent for row in full)
    if heading is None:
        first = next((row for row in rows[:start] if _is_partly_data(row, layout)), rows[start])
        layout.sorts, layout.first_line = sorts[:used], first.line
        if layout.options.header is None and not layout.options.names:
            layout.remarks.append(
                f"There is no header, so the columns are col1, col2, … Name them with --names, or with "
                f"--header {first.line} if that {word} holds names."
            )
        return None

    names, layout.first_line = heading.cells, heading.line + 1
    if len(names) == used - 1 and has_row_names(names, [row.cells[0] for row in rows[start:][:50]], names_of):
        names = ["", *names]
    width = max(Row(0, names).extent, min(used, len(names)))
    for row in rows[:start]:
        if row.line >= layout.first_line and not is_hashed(row.cells[0]):
            if names_index(row, sorts):
                names = [row.cells[0], *names[1:]]
            elif not is_units(row, sorts):
                break
            layout.leave("units" if is_units(row, sorts) else "second header", row)
    blank: list[Sort] = ["missing"] * width
    layout.header, layout.sorts = names[:width], (sorts + blank)[:width]
    return heading


def _ends_in_remark(row: Row, width: int) -> bool:
    """As in "2020 15.4 Provisional". A unit is no remark: it changes the number before it."""
    last, extra = [*row.cells[width - 1 :], "", ""][:2]
    return sort_of(last) != "text" and is_word(extra) and not re.fullmatch(UNIT, extra.strip("()[]")[:40])


def _without_remarks(rows: list[Row], heading: Row | None) -> list[Row]:
    """Cut rows to the header's width, if some row of values has just that width."""
    first = next((at for at, row in enumerate(rows[1:], 1) if sum(map(is_value, row.cells)) > 1), 0)
    above = [heading] if heading else rows[max(0, first - 2) : first]  # the names, and perhaps their units
    width = max({len(row.cells) for row in above} & {len(row.cells) for row in rows[first:]}, default=0)
    if width < 2:
        return rows
    return [Row(row.line, row.cells[:width]) if _ends_in_remark(row, width) else row for row in rows]


def _body(rows: Sequence[Row]) -> list[Row]:
    """A sample of rows that hold values and have the usual length."""
    valued = [row for row in sampled(rows) if any(map(is_value, row.cells))]
    lengths = Counter(len(row.cells) for row in valued for cell in row.cells if is_value(cell))
    length = max(lengths, key=lengths.__getitem__, default=0)
    return [row for row in valued if len(row.cells) == length]


def _usual(cells: Iterable[str]) -> Sort:
    counts = Counter(map(sort_of, cells))
    choices: tuple[Sort, ...] = ("number", "date", "text")
    return max(choices, key=counts.__getitem__) if counts.keys() - {"missing"} else "missing"


def _is_clean(row: Row, sorts: Sequence[Sort]) -> bool:
    """Whether this is beyond doubt a row of data."""
    pairs = [(sort_of(cell), sort) for cell, sort in zip(row.cells, sorts, strict=False) if sort in ("number", "date")]
    right = sum(found == sort for found, sort in pairs)
    clean = all(found in (sort, "missing") for found, sort in pairs)
    return len(row.cells) >= len(sorts) and clean and 2 * right > len(pairs) and not row.cells[0].endswith(":")


def _is_partly_data(row: Row, layout: Layout) -> bool:
    cells = row.under_values(layout.sorts)
    gaps = len(row.cells) == layout.width and all(sort_of(cell) == "missing" for cell in cells) and any(cells)
    half = 2 * sum(map(is_value, row.cells)) >= min(len(row.filled), 2 * len(cells)) > 0
    return (gaps or half) and not (layout.is_comment(row) or row.cells[0].endswith(":"))
