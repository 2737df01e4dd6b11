"""A table whose cells are text: gather the wanted columns block by block, and type them."""

import re
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from gd_regression.support.arrays import Indices
from gd_regression.tables import arrow
from gd_regression.tables.column import Column, Lines, Notation, Skipped, Wanted
from gd_regression.tables.formats.rows import Row
from gd_regression.tables.layout.find import Layout, sampled
from gd_regression.tables.values.cells import Cells, Habits
from gd_regression.tables.values.convert import are_dates_in_digits, convert
from gd_regression.tables.values.numbers import plain_numbers
from gd_regression.tables.values.spelling import NUMBER, UNIT, marks_shown, orders_shown, sort_of


class Block(NamedTuple):
    """Some rows of some columns."""

    columns: list[arrow.Texts]
    lines: Lines


Blocks = Callable[[Sequence[int]], Iterator[Block]]
"""Reads the table from its start, keeping the columns at the given positions."""


def last_block(rows: Sequence[Row], layout: Layout, positions: Sequence[int]) -> Block:
    """The rows less their totals and notes, and the empty lines that follow the data."""
    kept = [row for row in rows if row.line not in layout.left]
    is_clear = not rows or max(layout.left, default=0) < max((row.line for row in kept if row.filled), default=0)
    while kept and not (kept[-1].filled or (is_clear and kept[-1].cells)):
        kept.pop()
    return block_of(kept, layout, positions)


def block_of(rows: Sequence[Row], layout: Layout, positions: Sequence[int]) -> Block:
    table = [layout.fitted(row) for row in rows]
    columns = [arrow.texts([cells[position] for cells in table]) for position in positions]
    return Block(columns, np.array([row.line for row in rows], dtype=np.intp))


class Grid:
    indexes = 0

    def __init__(self, layout: Layout, head: Sequence[Row], blocks: Blocks, delimiter: str) -> None:
        """`head` holds the first data rows, which show the file's habits."""
        self._layout, self._blocks, self.row_word = layout, blocks, layout.row_word
        self._sample = [row.cells for row in sampled(head) if len(row.cells) >= layout.width]
        values = [cell for cells in self._sample for cell in Row(0, cells).under_values(layout.sorts)]
        self._units = next((row.cells for what, row in layout.left.values() if what == "units"), [])
        self._habits = Habits(layout.options, marks_shown(values), orders_shown(values), delimiter, layout.row_word)

        # An empty margin on the left is no column.
        rows = [Row(0, layout.header or []), *head]
        self._margin = next((at for at in range(layout.width) if any(any(row.cells[at:][:1]) for row in rows)), 0)
        self.header: Sequence[str] | None = layout.header and layout.header[self._margin :]
        self.width = layout.width - self._margin
        self.delimiter = delimiter if delimiter in (",", ";", "\t", "|") and self.width > 1 else ","
        self.decimal = self._habits.decimal or "."
        if self.decimal == "," and delimiter != ",":  # where the choice is ours, spare the quotes
            self.delimiter = self.delimiter.replace(",", ";")

    def text(self) -> list[arrow.Texts]:
        blocks = list(self._blocks(range(self._margin, self._layout.width)))
        columns = [arrow.joined(block.columns[at] for block in blocks) for at in range(self.width)]
        return _without(self._layout, columns, _joined([block.lines for block in blocks]))[0]

    def load(self, wanted: Sequence[Wanted]) -> tuple[list[Column | Skipped], Lines, list[str]]:
        habits = self._habits
        plain = {one for one in range(len(wanted)) if self._may_be_plain(wanted[one])}
        (gathered, lines), notes = self._gather(wanted, plain), self._layout.notes()

        def read_as_text(again: Sequence[int]) -> None:
            if again:
                for at, text in zip(again, self._gather([wanted[at] for at in again], set())[0], strict=True):
                    gathered[at] = text

        read_as_text([at for at in plain if gathered[at] is None])
        # A decimal comma beyond the sample changes what 1.200 means in the columns that looked plain.
        if len(wanted) > 1 and not habits.marks and not habits.options.decimal:
            for one, found in zip(wanted, gathered, strict=True):
                if isinstance(found, pa.ChunkedArray) and self._layout.sorts[one.position + self._margin] == "number":
                    point, comma = (arrow.matches(found, NUMBER[mark]) for mark in ".,")
                    shown = {mark for mark, only in ((".", point > comma), (",", comma > point)) if only.any()}
                    habits = replace(habits, marks=habits.marks | shown)
            if "," in habits.marks:
                read_as_text([at for at in plain if isinstance(gathered[at], np.ndarray)])

        columns: list[Column | Skipped] = []
        for one, found in zip(wanted, gathered, strict=True):
            if isinstance(found, np.ndarray):
                mark = habits.decimal or "." * bool((found[:1000] % 1 > 0).any())
                columns.append(Column(one.name, found, notation=Notation(mark)))
            else:
                columns.append(convert(Cells(one.name, found, lines, habits, notes, one.notation), one))
        return [*map(self._with_unit, columns, wanted, strict=True)], lines, notes

    def _with_unit(self, column: Column | Skipped, wanted: Wanted) -> Column | Skipped:
        """A unit below the header counts as one in the cells. A % there does not say that 0.5 is a fraction."""
        unit = "".join(self._units[wanted.position + self._margin :][:1]).strip("()[]")
        if isinstance(column, Skipped) or column.kind != "number" or unit == "%" or not re.fullmatch(UNIT, unit[:40]):
            return column
        return replace(column, notation=replace(column.notation, unit=column.notation.unit or unit))

    def _cells(self, wanted: Wanted) -> list[str]:
        return [cell for row in self._sample if sort_of(cell := row[wanted.position + self._margin]) != "missing"]

    def _may_be_plain(self, wanted: Wanted) -> bool:
        if wanted.kind is not None:
            return wanted.kind == "number" and wanted.notation.decimal in ("", self._habits.decimal or ".")
        return not are_dates_in_digits(wanted.name, self._cells(wanted), self._habits.options.date_format)

    def _mark(self, wanted: Wanted) -> str | None:
        """The decimal mark of its plain numbers. Among hundreds it must show itself: 1.050 may be 1050."""
        cells, habits = self._cells(wanted), self._habits
        if any(2 <= len(cell) <= 3 and cell.isdecimal() for cell in cells) and not marks_shown(cells):
            return habits.options.decimal
        return habits.decimal or ("." if not habits.marks and habits.delimiter != ";" else None)

    def _gather(self, wanted: Sequence[Wanted], plain: set[int]) -> tuple[list[arrow.Texts], Lines]:
        """One pass over the table. Each column comes back as numbers, as text, or as None if it must be read again."""
        stores, lines = [_Store(self._mark(one), plain=at in plain) for at, one in enumerate(wanted)], []
        for block in _read_ahead(self._blocks([one.position + self._margin for one in wanted])):
            for store, text in zip(stores, block.columns, strict=True):
                store.add(text)
            lines.append(block.lines)
        return _without(self._layout, [store.result() for store in stores], _joined(lines))


class _Store:
    """A column as it grows: numbers for as long as its cells are plain numbers, or else text."""

    def __init__(self, mark: str | None, plain: bool) -> None:
        self._mark, self._plain = mark, plain
        self._numbers = bytearray()  # grows in place, where joining blocks would need the memory twice
        self._chunks: list[arrow.Texts] = []

    def add(self, text: arrow.Texts) -> None:
        if self._plain and (values := plain_numbers(text, self._mark)) is not None:
            self._numbers += values.data
            return
        self._plain = False
        if not self._numbers:
            self._chunks.append(text)

    def result(self) -> arrow.Texts:
        if self._plain:
            return np.frombuffer(self._numbers, np.float64)
        return None if self._numbers else arrow.joined(self._chunks)


def _joined(parts: Sequence[Lines]) -> Lines:
    parts = [part for part in parts if len(part)]
    span = range(parts[0][0], parts[-1][-1] + 1) if parts else range(0)
    return span if len(span) == sum(map(len, parts)) else np.concatenate([*map(_as_array, parts)])


def _as_array(lines: Lines) -> Indices:
    return np.arange(lines.start, lines.stop) if isinstance(lines, range) else lines


def _without(layout: Layout, columns: list[arrow.Texts], lines: Lines) -> tuple[list[arrow.Texts], Lines]:
    """Totals show only at the table's end, so some may have gone out in earlier blocks."""
    late = [line for line, (what, _) in layout.left.items() if what == "totals" and len(lines) and line <= lines[-1]]
    if not late:
        return columns, lines
    kept = ~np.isin(lines := _as_array(lines), late)
    mask = arrow.from_numpy(kept)
    return [one[kept] if isinstance(one, np.ndarray) else one and one.filter(mask) for one in columns], lines[kept]


def _read_ahead(blocks: Iterator[Block]) -> Iterator[Block]:
    """Split the next block on a second core while this one is turned into numbers."""
    with ThreadPoolExecutor(1) as worker:
        coming = worker.submit(next, blocks, None)
        while (block := coming.result()) is not None:
            coming = worker.submit(next, blocks, None)
            yield block
