"""Decide whether a column of text holds numbers, dates or categories, and read it so."""

import re
from collections import Counter
from collections.abc import Collection

import numpy as np

from gd_regression.tables import arrow
from gd_regression.tables.column import Column, Kind, Notation
from gd_regression.tables.formats.source import Skipped, Wanted
from gd_regression.tables.values.categories import read_categories
from gd_regression.tables.values.cells import Cells
from gd_regression.tables.values.dates import by_pattern, check_clock, compact_day, read_dates
from gd_regression.tables.values.numbers import read_numbers
from gd_regression.tables.values.spelling import SPACE, UNCALCULATED, UNIT, sort_of

SAMPLE = 2_000
"""So many cells, evenly spread, decide a column's kind. Every cell must then fit it."""
FEW_LEVELS = 12
DATE_NAME = re.compile("(?i)date|day|month|period|time|datum|fecha|data|yyyymm")


def convert(cells: Cells, wanted: Wanted) -> Column | Skipped:
    if codes := [re.escape(code) for code in cells.known.missing if code != "none"]:
        cells = cells.rewritten(f"(?i)^(?:{'|'.join(codes)})$", "")
    if cells.habits.row_word == "row":
        remedy = "Open the workbook in a spreadsheet program, let it calculate, and save it."
        cells.refuse(arrow.among(cells.text, [UNCALCULATED]), f"is a formula that was never calculated. {remedy}")
    rows = np.flatnonzero(cells.present)
    picked = rows[np.linspace(0, len(rows) - 1, min(SAMPLE, len(rows))).astype(np.intp)]
    sample: list[str] = cells.text.take(arrow.from_numpy(picked)).to_pylist()
    unit = _shared_unit(sample, cells.known.unit)
    kind = wanted.kind or _kind(cells, Counter(cell.removesuffix(unit).rstrip() for cell in sample), wanted.optional)
    if kind == "category":
        return read_categories(cells, wanted)
    if kind == "date":
        days, written = read_dates(cells)
        if wanted.kind is None:
            check_clock(cells, days)
        return Column(cells.name, days, "date", notation=Notation(dates=written))
    if unit:
        if unit.lower() in ("k", "m"):  # thousands or millions, or else kelvin or metres
            bare = cells.present & ~arrow.matches(cells.text, f"{unit}$|^0$")
            cells.refuse(bare, f"lacks the {unit!r} that other cells have. Write the whole column one way.")
        cells.note(f"read in {unit!r}.")
        cells = cells.rewritten(f"([0-9]){SPACE}?{re.escape(unit)}$", r"\1")
    if sample and {cell.lower() for cell in sample} <= {"true", "false"}:
        cells = cells.rewritten("(?i)^true$", "1").rewritten("(?i)^false$", "0")
    values, notation = read_numbers(cells, unit)
    return Column(cells.name, values, notation=notation)


def are_dates_in_digits(name: str, sample: Collection[str], pattern: str | None) -> bool:
    """Whether cells such as 20240131 or 202401 are dates: the column's name or --date-format must say so."""
    if pattern and "%" in pattern:
        width = len(re.sub("%.", "00", pattern.replace("%Y", "0000").replace("%j", "000")))
        fitting = [len(cell) == width > 4 and -62_000 < by_pattern(cell, pattern) < 84_000 for cell in sample]
    else:
        fitting = [bool(DATE_NAME.search(name)) and not np.isnan(compact_day(cell)) for cell in sample]
    return sum(fitting) > 0.9 * len(fitting)


def _kind(cells: Cells, sample: Counter[str], optional: bool) -> Kind:
    """A column that is mostly numbers or dates is one, so that a typo is an error and never a category."""
    pattern = cells.habits.options.date_format or ""
    if are_dates_in_digits(cells.name, sample, pattern):
        return "date"
    sorts = {cell: sort_of(cell) for cell in sample}
    if "%" in pattern:
        sorts |= {cell: "date" for cell in sample if sorts[cell] == "text" and not np.isnan(by_pattern(cell, pattern))}
    words = Counter({cell: count for cell, count in sample.items() if sorts[cell] == "text"})
    if words:
        mostly_words = 2 * words.total() > sample.total() and 2 * len(words) > len(sample)
        labels = len(sample) <= FEW_LEVELS and min(words.values()) >= 3 and 20 * words.total() >= sample.total()
        codes = optional and len(words) >= 20 and 10 * len(words) >= len(sample)  # such as ticket numbers
        if mostly_words or labels or codes or ("+" in words and len(sample) <= FEW_LEVELS):
            if not mostly_words and labels:
                cells.note(f"read as categories, since {min(words)!r} appears often among the numbers.")
            return "category"
    counts = Counter(sorts.values())
    return "date" if counts["date"] > counts["number"] else "number"


def _shared_unit(sample: list[str], known: str) -> str:
    """The unit that most cells have after a number, as in "12 kg", or the model's if some have it; or nothing."""
    found = (re.fullmatch(rf"(.*[0-9]){SPACE}?([^\d\s.,)][^\d]*[23]?)", cell[:40]) for cell in sample)
    units = Counter(match[2] for match in found if match and sort_of(match.string) == "text")
    unit = max(units, key=units.__getitem__, default="")
    if known in units:
        return known
    measured = sum(cell.endswith(unit) and sort_of(cell.removesuffix(unit).rstrip()) == "number" for cell in sample)
    return unit if UNIT.fullmatch(unit) and 2 * measured > len(sample) else ""
