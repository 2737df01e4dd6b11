"""Find the totals and notes among a table's rows. The less a row says that it is a total, the more its numbers must."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache

import numpy as np

from gd_regression.support.arrays import Array
from gd_regression.support.errors import InputError
from gd_regression.tables.column import folded
from gd_regression.tables.formats.rows import Row
from gd_regression.tables.layout.find import Layout
from gd_regression.tables.values.spelling import MISSING, POINT, is_value, marks_fitting, rough_number, sort_of

FOOT_ROWS, MOST_COLUMNS = 200, 50
SUM = "totals?|totale|totaal|totalt|totaux|sum|summe|suma|soma|somme|gesamt\\w*|insgesamt|итого|合计|合計|[σ∑]"
MEAN = r"mean|average|avg|median|mittelwert|moyenne|promedio|std\.? ?dev\w*|standard deviation|overall"
TOTAL = re.compile(rf"(?i)(grand |overall )?({SUM}|{MEAN})( g[eé]n?[eé]?ral| ?[(:/].*| (of|for|all) .*| [\d-]+|\.)?")
SUBTOTAL = re.compile(rf"(?i)(sub|sous)-? ?({SUM}).*|zwischensumme.*")
HINT = re.compile(rf"(?i)\b({SUM}|{MEAN}|all|combined)\b|^(world|points possible)$")
"""In a label such as "UK total" or "All Saints". The row's numbers must bear it out."""
STATISTIC = re.compile(
    r"(?i)(min|max|minimum|maximum|count|n|r?sd|s\.d|std|st\.? ?dev\w*(\.[sp])?|sem?|(std\.?|standard) ?err\w*"
    r"|var|variance|cv|mode|range|all|(25|50|75)%|slope|intercept|r\^?[2²]?|corr\w*)[.:]?"
)
"""These may be names, like Max, so they count only below a total or in a column of numbers."""
NOTE = re.compile(r"(?i)(data )?(sources?|notes?|quelle|fuente|fonte|bron)\s*:.*|[©*†].*[a-z]{3}.*|.* .*:.*[a-z].*")

Middle = Callable[[int], Iterable[tuple[int, str]]]
"""Reads a column again, as lines and cells, from the part of a large file that lies between its two ends."""


def leave_out_totals(rows: Sequence[Row], layout: Layout, middle: Middle | None = None) -> None:
    """`rows` are all the table's, or of a large file its two ends and what `mentions_total` between them."""
    rows = [row for row in rows if any(row.cells)]
    for at in range(len(rows) - 1, max(0, len(rows) - FOOT_ROWS), -1):
        if _is_note(rows[at], layout, after_gap=rows[at].line > rows[at - 1].line + 1):
            layout.leave("note", rows[at])
        elif any(map(is_value, rows[at].cells)):
            break
    if rows := [row for row in rows if row.line not in layout.left]:
        _Totals(rows, layout, middle).find()


def mentions_total(text: str) -> bool:
    return ("l" in text and "otal" in text) or ("L" in text and "OTAL" in text) or ("m" in text and "summe" in text)


def total_is_a_level(head: Sequence[Row], layout: Layout) -> bool:
    """Whether the word recurs among the first rows without marking totals, so that a large file needs no search."""
    rows, trial = [row for row in head[:FOOT_ROWS] if row.filled], replace(layout, left={}, remarks=[])
    if recurs := sum(mentions_total("".join(row.cells)) for row in rows) > 2:
        with suppress(InputError):
            _Totals(rows, trial, None).find()
    return recurs and len(trial.left) < 3


class _Totals:
    def __init__(self, rows: list[Row], layout: Layout, middle: Middle | None) -> None:
        self.rows, self.layout, self.middle, self.column = rows, layout, middle, cache(self._column)
        self.guesses, self.spread = not layout.options.in_place, rows[:-1][:: 1 + len(rows) // 50]
        self.filled = [at for at in range(layout.width) if sum(not any(row.cells[at:][:1]) for row in self.spread) < 2]
        self.plain = [row for row in self.spread if not HINT.search(_label(row))]
        self.found: list[int] = []
        """The lines of the totals so far."""

    def find(self) -> None:
        rows, layout, ordinary = self.rows, self.layout, set(map(folded, self.layout.options.levels))
        top = _label(rows[0]) if len(rows) > 3 and self.guesses else ""
        if top and ((TOTAL.fullmatch(top) and self._is_tall_sum(0, 1)) or self._adds_up(0)):
            layout.leave("totals", rows[0])
        for at, row in enumerate(rows[1:], 1):
            is_sought = not FOOT_ROWS <= at <= len(rows) - FOOT_ROWS or mentions_total("".join(row.cells))
            if not is_sought or folded(label := _label(row)) in ordinary:
                continue
            if self._is_total(at, label):
                layout.leave("totals", row)
                self.found.append(row.line)
                if 1 < len(rows) - at < FOOT_ROWS and self._ends_table(at, label):
                    return
            elif HINT.search(label):
                ordinary.add(folded(label))  # a word that recurs is a category
        for row in (rows[0], rows[-1]):
            if self.guesses and row.line not in layout.left and HINT.fullmatch(_label(row).rpartition(" ")[2]):
                layout.remarks.append(f"Kept {layout.row_word} {row.line} as data: {row}. Remove it if it is not.")

    def _is_total(self, at: int, label: str) -> bool:
        row, last, named, hinted = self.rows[at], len(self.rows) - at < 10, TOTAL.fullmatch(label), HINT.search(label)
        misplaced = label in row.under_values(self.layout.sorts)
        if SUBTOTAL.fullmatch(label) or (misplaced and (named or (last and STATISTIC.fullmatch(label)))):
            return True
        if len(self.found) > 20 and re.search("(?i)^total |total$", label):
            return True  # enough of its kind have added up
        if not hinted:
            return self.guesses and (last or self._has_gap(row)) and self._adds_up(at)
        if last and self.guesses and all(map(self._is_working, self.rows[at + 1 :])):
            labels = list(map(_label, self.rows[-FOOT_ROWS:]))
            is_rating = label.lower() == "average" and 2 * len(set(labels)) <= len(labels)
            ends_so = hinted.end() == len(label) and self._has_gap(row)
            if labels.count(label) == 1 and ((named and not is_rating) or ends_so):
                return True
        if self.middle and not last and not self._towers(row, 1):
            return False
        sums, means = self._matches(at, fewest=2 if re.search(f"(?i){SUM}", label) else 3)
        enough = len(_numbers(row)) * (0.5 if named or label.lower().endswith("total") else 1)
        return len(sums | means if self.guesses else sums) >= enough > 0 or bool(self._towers(row, 2) & sums)

    def _adds_up(self, at: int) -> bool:
        """Whether a row that does not say so is a total. It must be beyond chance; if it is in doubt, ask."""
        row, below, apart = self.rows[at], self.rows[at + 1 : at + 10], self._has_gap(self.rows[at])
        if (len(self.rows) > 50 or not at) and not self._is_tall_sum(at, 2 if self.middle else 1):
            return False  # which spares an ordinary file a second reading
        numbers = _numbers(row)
        sums = self._matches(at, fewest=2 if apart and len(numbers) > 1 else 3)[0]
        digits = {place: sum(map(str.isdigit, row.cells[place].strip("0.,"))) for place in sums}
        at_end = not at or all(map(self._is_working, below))
        if len(sums) < max(len(numbers), 1 if apart and at_end else 2):
            # The others may be rates. In a series of halves the first is about the sum of the rest, but not so large.
            set_off = (apart or bool(_label(row))) and len(self.rows) > 5 and at_end
            return set_off and any(digits[place] >= 3 for place in sums & self._towers(row, 2.5))
        if (apart and (at_end or not row.cells[0])) or (at and below and self._is_above_means(at)):
            return True
        shares = [[_size(other, place) / _size(row, place) for other in self.spread] for place in numbers]
        if np.allclose(shares, shares[0], rtol=1e-9, atol=0):
            return False  # columns in proportion add up together, as 10, 20, 30, 40, 100 and their doubles do
        if not at_end:  # any third row may be the sum of the first two, as in 1, 2, 3
            return apart and bool(sum(digits.values()) >= 6 or self._towers(row, 1) or self._matches(at, 3)[0])
        if sum(digits.values()) < 6:
            self._ask(row, "are the sums of the others. If they are totals, remove them or label them Total")
        return True

    def _ends_table(self, at: int, label: str) -> bool:
        """Whether only working stands below this total, such as a mean or a slope. If so, leave that out too."""
        row, below = self.rows[at], self.rows[at + 1 :]
        is_mean = self.guesses and len(below) < 10 and self._is_above_means(at)
        if not SUBTOTAL.fullmatch(label) and (is_mean or all(map(self._is_working, below))):
            for other in below:
                self.layout.leave("totals", other)
            return True
        words = [cell for other in below for cell in other.cells if sort_of(cell) == "text"]
        seen = words + [cell for other in self.rows[:at][-FOOT_ROWS:] for cell in other.cells]
        go_on = any(HINT.search(word) or words.count(word) > 1 or seen.count(word) > 2 for word in set(words))
        if self.guesses and TOTAL.fullmatch(label) and len(self.found) == 1 and not go_on:
            self._ask(row, "are totals with rows below them. Remove the totals, and those rows unless they are data")
        return False

    def _is_above_means(self, at: int) -> bool:
        return 0 < len(_numbers(self.rows[at + 1])) == len(self._matches(at + 1, 3, self.rows[at].line)[1])

    def _ask(self, row: Row, doubt: str) -> None:
        raise InputError(f"The numbers on {self.layout.row_word} {row.line}, {row}, {doubt}. --all-rows keeps them.")

    def _is_working(self, row: Row) -> bool:
        label, cells = _label(row), row.under_values(self.layout.sorts)
        is_whole = len(row.cells) >= self.layout.width and all(cell and sort_of(cell) != "text" for cell in cells)
        return bool(not is_whole or TOTAL.fullmatch(label) or STATISTIC.fullmatch(label))

    def _has_gap(self, row: Row) -> bool:
        """Whether it leaves a cell empty that the others fill, or has a word among the numbers."""
        cells = row.cells + [""] * (self.layout.width - len(row.cells))
        return not all(cells[at] for at in self.filled) or "text" in map(sort_of, row.under_values(self.layout.sorts))

    def _towers(self, row: Row, times: float) -> set[int]:
        """Where it is so many times larger than a spread of the other rows."""
        others, sizes = [one for one in self.plain if one is not row], {at: _size(row, at) for at in _numbers(row)}
        return {at for at, size in sizes.items() if all(size > times * _size(other, at) for other in others)}

    def _is_tall_sum(self, at: int, times: float) -> bool:
        return any(self._matches(at, 2, places=[place])[0] for place in self._towers(self.rows[at], times))

    def _matches(self, at: int, fewest: int, before: int = 0, places: Sequence[int] = ()) -> tuple[set[int], set[int]]:
        """Where it has the sum, and where the mean, of the rows since the last total, or of all the rows."""
        row, sums, means = self.rows[at], set(), set()
        before = (before or row.line) if at else self.rows[-1].line + 1
        since = max((line for line in self.found[-2:] if line < before), default=0)
        for place, mark in [(one, mark) for one in places or _numbers(row) for mark in marks_fitting(row.cells[one])]:
            (lines, numbers), value = self.column(place, mark), rough_number(row.cells[place], mark)
            decimals = re.search(f"[{mark}{POINT}]([0-9]+)", row.cells[place])
            unit = 10.0 ** -len(decimals[1]) if decimals else 1.0
            counts = (lines < before) & ~np.isin(lines, [row.line, *self.layout.left])
            for terms in (numbers[counts & (lines > start)] for start in {0, since}):
                if value and np.count_nonzero(terms) >= fewest:
                    # A spreadsheet sums its hidden digits too. That slack is given only to a number too large for data.
                    is_large = unit < 1 and abs(value) > 2 * np.abs(terms).max()
                    slack = min(unit * len(terms) ** 0.5, abs(value) / 1e3) if is_large else abs(value) / 1e9
                    sums |= {place} if abs(terms.sum() - value) <= slack else set()
                    means |= {place} if abs(terms.mean() - value) <= max(0.51 * unit, abs(value) / 1e3) else set()
        return sums, means

    def _column(self, place: int, mark: str) -> tuple[Array, Array]:
        """The lines that have a number there, and the numbers."""
        cells = {row.line: row.cells[place] for row in self.rows if place < len(row.cells)}
        cells.update(self.middle(place) if self.middle else ())
        numbers = {line: rough_number(cell, mark) for line, cell in cells.items() if cell.lower() not in MISSING}
        return np.array([*numbers]), np.array([*numbers.values()])


def _label(row: Row) -> str:
    words = [cell for cell in row.cells[:MOST_COLUMNS] if sort_of(cell) == "text"]
    return max(words, key=lambda word: len(word) < 40 and bool(HINT.search(word) or SUBTOTAL.match(word)), default="")


def _numbers(row: Row) -> list[int]:
    return [place for place, cell in enumerate(row.cells[:MOST_COLUMNS]) if sort_of(cell) == "number"]


def _size(row: Row, place: int) -> float:
    return abs(rough_number("".join(row.cells[place : place + 1])))


def _is_note(row: Row, layout: Layout, after_gap: bool) -> bool:
    first, under = row.filled[0], row.under_values(layout.sorts)
    if sort_of(first) != "text" or not re.search(r"[^\W\d]{3}", first):
        return False
    says_so, misplaced = bool(NOTE.fullmatch(first)), first == row.cells[0] and layout.sorts[0] != "text"
    if not {"number", "date"} & set(layout.sorts):  # among nothing but text, only a note that says so is one
        return says_so and len(row.filled) < layout.width
    if any(map(is_value, row.cells)):
        apart = misplaced or (after_gap and not (len(row.cells) == layout.width and all(map(is_value, under))))
        return (says_so and (apart or first[:7].lower() == "source:")) or (misplaced and first[-1] == ":")
    if len(row.filled) > 1 and len(row.cells) == layout.width:
        gaps = any(sort_of(cell) == "missing" for cell in row.filled)
        return (after_gap and not gaps) or says_so or first[-1] == ":" or sum(cell.count(" ") for cell in under) > 1
    is_sentence = first.count(" ") > (0 if first in under and layout.width > 1 else 2) or ":" in first
    is_sentence &= says_so or first in under or not layout.options.in_place  # or it is a long name with no values
    return after_gap or (misplaced and layout.width > 1) or len(row.cells) != layout.width or is_sentence
