"""Take totals and notes off the foot of a table."""

import math
import re
from collections.abc import Sequence

from gd_regression.tables.layout import Layout
from gd_regression.tables.rows import Row
from gd_regression.tables.source import quoted
from gd_regression.tables.spelling import POINT, is_value, marks_fitting, sort_of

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
CLUTTER = {mark: re.compile(f"[^-0-9e{mark}{POINT}]") for mark in ".,"}


def without_foot(rows: list[Row], layout: Layout, whole: bool) -> tuple[list[Row], list[str]]:
    """The data among a table's last rows, and a remark on each thing left out. `whole` says that these are all rows."""
    end = len(rows)
    labels = [_label(row) for row in rows[-FOOT_ROWS:]]
    for at in range(len(rows) - 1, max(0, len(rows) - FOOT_ROWS), -1):
        row, label = rows[at], _label(rows[at])
        in_value_column = bool(label) and layout.sorts[:1] != ["text"] and label == row.cells[0]
        if (
            _is_note(row, layout, after_gap=row.line > rows[at - 1].line + 1)
            or (TOTAL.fullmatch(label) and labels.count(label) == 1)
            or (STATISTIC.fullmatch(label) and in_value_column)
            or (whole and at == end - 1 and _adds_up(row, rows[:at], layout))
        ):
            end = at
        elif not STATISTIC.fullmatch(label) and any(map(is_value, row.cells)):
            break

    kept, left = rows[:end], rows[end:]
    if whole and any(TOTAL.fullmatch(_label(row)) for row in left):
        left += [row for row in kept if SUBTOTAL.fullmatch(_label(row)) and _is_subtotal(row, layout)]
    if whole and len(kept) > 3 and _adds_up(kept[0], kept[1:], layout) and _label(kept[0]):
        left.append(kept[0])
    lines = {row.line for row in left}
    return [row for row in kept if row.line not in lines], _remarks(sorted(left), layout.row_word)


def _label(row: Row) -> str:
    return next((cell for cell in row.cells if sort_of(cell) == "text"), "")


def _is_subtotal(row: Row, layout: Layout) -> bool:
    """A name such as "Total Recall" is not: a subtotal says so, ends in the word, or leaves other text cells empty."""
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


def _adds_up(row: Row, others: Sequence[Row], layout: Layout) -> bool:
    """Whether every number in the row is the sum of its column, with too many rows for that to be chance."""
    columns = [at for at, cell in enumerate(row.cells[: layout.width]) if sort_of(cell) == "number"]
    set_apart = any(
        (not cell and sort != "missing") or (sort_of(cell) == "text" and sort != "text") or TOTAL.fullmatch(cell)
        for cell, sort in zip(row.cells, layout.sorts, strict=False)
    )
    if not columns or len(others) < (3 if set_apart else 5) or (len(columns) < 2 and not set_apart):
        return False

    def is_sum(at: int, mark: str) -> bool:
        total = _rough(row.cells[at], mark)
        running, terms = 0.0, 0
        for other in others:
            if at < len(other.cells) and (term := _rough(other.cells[at], mark)):
                running, terms = running + term, terms + 1
        return terms > 2 and total != 0 and math.isclose(running, total, rel_tol=1e-9)

    return any(all(is_sum(at, mark) for at in columns) for mark in marks_fitting(row.cells[columns[0]]))


def _rough(cell: str, mark: str) -> float:
    """A cell's number, or 0 if it has none."""
    try:
        return float(CLUTTER[mark].sub("", cell.replace("−", "-")).replace(mark, ".").replace(POINT, "."))
    except ValueError:
        return 0.0


def _remarks(left: Sequence[Row], row_word: str) -> list[str]:
    remarks = []
    for row in left[:5]:
        what = "the totals" if any(map(is_value, row.cells)) and not NOTE.fullmatch(row.filled[0]) else "the note"
        remarks.append(f"Skipped {what} on {row_word} {row.line}: {quoted(', '.join(row.filled).replace(POINT, '.'))}.")
    return [*remarks, f"Skipped {len(left) - 5:,} more totals or notes."] if len(left) > 5 else remarks
