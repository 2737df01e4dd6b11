"""Find the totals and notes among a table's rows."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, takewhile
from typing import NamedTuple, Protocol

from gd_regression.tables.formats.rows import Row
from gd_regression.tables.formats.source import quoted
from gd_regression.tables.layout.find import Layout
from gd_regression.tables.layout.sums import Summary
from gd_regression.tables.values.spelling import POINT, is_value, sort_of

FOOT_ROWS = 200
TOTAL = re.compile(
    r"(?i)(grand |sub-? ?|overall )?(totals?|totale|totaal|totalt|totaux|sum|summe|suma|soma|somme|gesamt\w*|insgesamt"
    r"|mean|average|avg|median|mittelwert|moyenne|promedio|std\.? ?dev\w*|standard deviation|overall|итого|合计|合計)"
    r"( général| general| geral| ?[(:/].*| (of|for|all) .*| [\d-]+|\.)?"
)
STATISTIC = re.compile(
    r"(?i)(min|max|minimum|maximum|count|n|r?sd|s\.d|std|st\.? ?dev\w*(\.[sp])?|sem?|(std\.?|standard) ?err\w*"
    r"|var|variance|cv|mode|range|all|(25|50|75)%)[.:]?"
)
"""These may be names, like Max, so they count only beside a total or in a column of numbers."""
HINT = re.compile(r"(?i)\b(totals?|sum|all|mean|average|avg|overall|combined)\b")
"""In a label such as "UK total" or "Class average". The row's numbers must bear it out."""
DOUBT = re.compile(r"(?i)(^|\s)(totals?|mean|average)$|^(world|points possible)$")
"""Seldom the label of an observation."""
SUBTOTAL = re.compile(r"(?i)sub-? ?total.*|.+ total|total .+")
NOTE = re.compile(r"(?i)(data )?(sources?|notes?|quelle|fuente|fonte|bron)\s*:.*|[©*†].*[a-z]{3}.*|.* .*:.*[a-z].*")


class Middle(Protocol):
    """The rows of a large file that lie between its two ends. They are read again only if the ends call for it."""

    def cells(self, position: int) -> Iterable[str]: ...

    def rows_near(self, word: str) -> Iterable[Row]:
        """At least the rows that hold this word, in any case."""


class Extras(NamedTuple):
    rows: Sequence[Row] = ()
    """The rows that are not data, in order."""
    remarks: Sequence[str] = ()


def totals_and_notes(rows: Sequence[Row], layout: Layout, middle: Middle | None = None) -> Extras:
    """`rows` are all the table's, apart from any `middle`."""
    end = len(rows)
    labels = [_label(row) for row in rows[-FOOT_ROWS:]]
    for at in range(len(rows) - 1, max(0, len(rows) - FOOT_ROWS), -1):
        row, label = rows[at], _label(rows[at])
        in_value_column = bool(label) and layout.sorts[:1] != ["text"] and label == row.cells[0]
        if (
            _is_note(row, layout, after_gap=row.line > rows[at - 1].line + 1)
            or _says_total(label, labels)
            or (STATISTIC.fullmatch(label) and in_value_column)
            or (at >= end - 2 and _sums_up(row, rows[:at], layout, middle))
            or (label.lower() == "total" and _closes_group(row, rows[:at]))
        ):
            end = at
        elif not STATISTIC.fullmatch(label) and any(map(is_value, row.cells)):
            break

    kept, left = rows[:end], {row.line: row for row in rows[end:]}
    if totals := set(filter(TOTAL.fullmatch, map(_label, left.values()))):
        above = chain(kept, middle.rows_near("total") if middle else ())
        left |= {row.line: row for row in above if _is_subtotal(row, layout, totals)}
    if len(kept) > 3 and _label(kept[0]) and _sums_up(kept[0], kept[1:], layout, middle):
        left[kept[0].line] = kept[0]
    ends = {row.line: row for row in (*kept[:1], *kept[-1:]) if row.line not in left}
    doubts = [
        f"Kept {layout.row_word} {line} as data, though it is labelled {quoted(_label(row))}. Remove it if it is not."
        for line, row in ends.items()
        if DOUBT.search(_label(row))
    ]
    found = sorted(left.values())
    return Extras(found, _remarks(found, layout.row_word) + doubts)


def _says_total(label: str, labels: Sequence[str]) -> bool:
    """A word that recurs is a category. So is "Average" among others that recur, such as Good and Poor."""
    is_rating = label.lower() == "average" and 2 * len(set(labels) - {""}) <= len(list(filter(None, labels)))
    is_alone = labels.count(label) == 1 or label.lower().startswith("sub")
    return bool(TOTAL.fullmatch(label)) and is_alone and not is_rating


def _sums_up(row: Row, others: Sequence[Row], layout: Layout, middle: Middle | None) -> bool:
    """The less a row says that it is a total, the more its numbers must."""
    summary = Summary(Row(row.line, row.cells[: layout.width]), others, middle.cells if middle else None)
    set_apart, label = _is_set_apart(row, layout), _label(row)
    if summary.all_add_up(set_apart):
        return True
    if HINT.search(label) and all(_label(other) != label for other in others[-FOOT_ROWS:]):
        has_gap = not all(row.cells[: layout.width]) and bool(DOUBT.search(label))
        return has_gap or summary.one_adds_up(digits=1, times=1) or summary.averages()
    # In a series of halves the first is about the sum of the rest, and twice the second.
    return (set_apart or bool(label)) and len(others) >= 5 and summary.one_adds_up(digits=3, times=2.5)


def _closes_group(row: Row, above: Sequence[Row]) -> bool:
    """Whether the row is the sum of the rows since the last one with its label."""
    label = _label(row)
    group = list(takewhile(lambda other: _label(other) != label, reversed(above)))
    return Summary(row, group).all_add_up(set_apart=True)


def _label(row: Row) -> str:
    return next((cell for cell in row.cells if sort_of(cell) == "text"), "")


def _is_subtotal(row: Row, layout: Layout, totals: set[str]) -> bool:
    """A name such as "Total Recall" is not: a subtotal says so, ends in the word, or leaves other text cells empty."""
    if "total" not in " ".join(row.cells).lower() or not (SUBTOTAL.fullmatch(_label(row)) or _label(row) in totals):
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
    return after_gap or misplaced or len(row.cells) != layout.width or len(first.split()) > 3 or ":" in first


def _is_set_apart(row: Row, layout: Layout) -> bool:
    return any(
        (not cell and sort != "missing") or (sort_of(cell) == "text" and sort != "text") or TOTAL.fullmatch(cell)
        for cell, sort in zip(row.cells, layout.sorts, strict=False)
    )


def _remarks(left: Sequence[Row], row_word: str) -> list[str]:
    remarks = []
    for row in left[:5]:
        what = "the totals" if any(map(is_value, row.cells)) and not NOTE.fullmatch(row.filled[0]) else "the note"
        remarks.append(f"Skipped {what} on {row_word} {row.line}: {quoted(', '.join(row.filled).replace(POINT, '.'))}.")
    if len(left) > 5:
        remarks.append(f"Skipped {len(left) - 5:,} more totals or notes.")
    return [*remarks[:-1], f"{remarks[-1]} --all-rows keeps such rows."] if remarks else []
