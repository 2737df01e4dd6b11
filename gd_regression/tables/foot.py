"""Find the totals and notes among a table's rows."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Protocol

from gd_regression.tables.layout import Layout
from gd_regression.tables.rows import Row
from gd_regression.tables.source import quoted
from gd_regression.tables.spelling import POINT, is_value, sort_of
from gd_regression.tables.sums import adds_up

FOOT_ROWS = 200
TOTAL = re.compile(
    r"(?i)(grand |sub-? ?|overall )?(totals?|totale|totaal|totalt|totaux|sum|summe|suma|soma|somme|gesamt\w*|insgesamt"
    r"|mean|average|avg|median|mittelwert|moyenne|promedio|std\.? ?dev\w*|standard deviation|overall|итого|合计|合計)"
    r"( général| general| geral| ?[(:/].*| (of|for|all) .*| [\d-]+|\.)?"
)
STATISTIC = re.compile(r"(?i)(min|max|minimum|maximum|count|n|sd|std|se|variance|range|all)[.:]?")
"""These may be names, like Max, so they count only beside a total or in a column of numbers."""
SUBTOTAL = re.compile(r"(?i)sub-? ?total.*|.+ total|total .+")
NOTE = re.compile(r"(?i)(data )?(sources?|notes?|quelle|fuente|fonte|bron)\s*:.*|[©*†].*[a-z]{3}.*|.* .*:.*[a-z].*")


class Middle(Protocol):
    """The rows of a large file that lie between its two ends. They are read again only if the ends call for it."""

    def cells(self, position: int) -> Iterable[str]: ...

    def rows_near(self, word: str) -> Iterable[Row]:
        """At least the rows that hold this word, in any case."""


def totals_and_notes(rows: Sequence[Row], layout: Layout, middle: Middle | None = None) -> list[Row]:
    """The rows that are not data, in order. `rows` are all the table's, apart from any `middle`."""

    def is_sum(row: Row, others: Sequence[Row]) -> bool:
        inside = Row(row.line, row.cells[: layout.width])
        return adds_up(inside, others, _is_set_apart(row, layout), middle.cells if middle else None)

    end = len(rows)
    labels = [_label(row) for row in rows[-FOOT_ROWS:]]
    for at in range(len(rows) - 1, max(0, len(rows) - FOOT_ROWS), -1):
        row, label = rows[at], _label(rows[at])
        in_value_column = bool(label) and layout.sorts[:1] != ["text"] and label == row.cells[0]
        if (
            _is_note(row, layout, after_gap=row.line > rows[at - 1].line + 1)
            or (TOTAL.fullmatch(label) and labels.count(label) == 1)
            or (STATISTIC.fullmatch(label) and in_value_column)
            or (at == end - 1 and is_sum(row, rows[:at]))
        ):
            end = at
        elif not STATISTIC.fullmatch(label) and any(map(is_value, row.cells)):
            break

    kept, left = rows[:end], {row.line: row for row in rows[end:]}
    if any(TOTAL.fullmatch(_label(row)) for row in left.values()):
        above = chain(kept, middle.rows_near("total") if middle else ())
        left |= {row.line: row for row in above if _is_subtotal(row, layout)}
    if len(kept) > 3 and _label(kept[0]) and is_sum(kept[0], kept[1:]):
        left[kept[0].line] = kept[0]
    return sorted(left.values())


def _label(row: Row) -> str:
    return next((cell for cell in row.cells if sort_of(cell) == "text"), "")


def _is_subtotal(row: Row, layout: Layout) -> bool:
    """A name such as "Total Recall" is not: a subtotal says so, ends in the word, or leaves other text cells empty."""
    if "total" not in " ".join(row.cells).lower() or not SUBTOTAL.fullmatch(_label(row)):
        return False
    gaps = any(not cell and sort == "text" for cell, sort in zip(row.cells, layout.sorts, strict=False))
    return gaps or not _label(row).lower().startswith("total ")


def _is_note(row: Row, layout: Layout, after_gap: bool) -> bool:
    first = row.filled[0]
    if sort_of(first) != "text" or not re.search(r"[^\W\d]{3}", first):
        return False
    if not {"number", "date"} & set(layout.sorts):  # among nothing but text, only a note that says so is one
        return bool(NOTE.fullmatch(first)) and len(row.filled) < layout.width
    if first == row.cells[0] and layout.sorts[0] != "text" and (NOTE.fullmatch(first) or first.endswith(":")):
        return True
    if any(map(is_value, row.cells)):
        return first.lower().startswith(("source:", "note:")) or (bool(NOTE.fullmatch(first)) and after_gap)
    if len(row.filled) > 1 and len(row.cells) == layout.width:
        gaps = any(sort_of(cell) == "missing" for cell in row.filled)
        return (after_gap and not gaps) or bool(NOTE.fullmatch(first)) or first.endswith(":")
    misplaced = layout.width > 1 and first == row.cells[0] and layout.sorts[0] != "text"
    return after_gap or misplaced or len(row.cells) != layout.width or len(first.split()) > 2 or ":" in first


def _is_set_apart(row: Row, layout: Layout) -> bool:
    return any(
        (not cell and sort != "missing") or (sort_of(cell) == "text" and sort != "text") or TOTAL.fullmatch(cell)
        for cell, sort in zip(row.cells, layout.sorts, strict=False)
    )


def remarks_on(left: Sequence[Row], row_word: str) -> list[str]:
    remarks = []
    for row in left[:5]:
        what = "the totals" if any(map(is_value, row.cells)) and not NOTE.fullmatch(row.filled[0]) else "the note"
        remarks.append(f"Skipped {what} on {row_word} {row.line}: {quoted(', '.join(row.filled).replace(POINT, '.'))}.")
    return [*remarks, f"Skipped {len(left) - 5:,} more totals or notes."] if len(left) > 5 else remarks
