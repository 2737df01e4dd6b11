"""Decide whether a column of text holds numbers, dates or categories, and read it so."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from gd_regression.support.errors import refuse_above
from gd_regression.tables import arrow
from gd_regression.tables.column import Column, Kind, Notation, Skipped, Wanted, folded
from gd_regression.tables.values.cells import Cells
from gd_regression.tables.values.dates import by_pattern, check_clock, compact_day, read_dates
from gd_regression.tables.values.numbers import read_numbers
from gd_regression.tables.values.spelling import BLANKS, MISSING_WORDS, POINT, SPACE, UNCALCULATED, UNIT, sort_of

SAMPLE = 2_000
"""So many cells, evenly spread, decide a column's kind. Every cell must then fit it."""
FEW_LEVELS = 12
DATE_NAME = re.compile("(?i)date|day|month|period|time|datum|fecha|data|yyyymm")
MAX_LEVELS = 1_000
MOST_LONE_LEVELS = 8
"""With a level for each row any fit is perfect. Beyond a toy table, that means that the cells were misunderstood."""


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
    if truth := bool(sample) and {cell.lower() for cell in sample} <= {"true", "false"}:
        cells = cells.rewritten("(?i)^true$", "1").rewritten("(?i)^false$", "0")
    values, notation = read_numbers(cells, unit)
    return Column(cells.name, values, notation=replace(notation, truth=truth))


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
    return unit if re.fullmatch(UNIT, unit) and 2 * measured > len(sample) else ""


def read_categories(cells: Cells, wanted: Wanted) -> Column | Skipped:
    """Levels that differ only in case are one, spelt as it first appears, unless the column was named a category."""
    different, which = arrow.distinct(cells.text)
    if len(different) > 10 * MAX_LEVELS:  # too many even if most are other spellings
        return _too_many(wanted, len(different))
    cells_once = (re.sub(f"(?<=[0-9]){POINT}(?=[0-9])", ".", cell) for cell in different.to_pylist())
    written = [unicodedata.normalize("NFC", cell) for cell in cells_once]  # NFKC would make 10² into 102
    absent = _absent(written, wanted.levels)
    level_of = {cell: (folded(cell), cell if wanted.kind else "") for cell in written if cell not in absent}
    spellings = {level: cell for cell, level in reversed(level_of.items())}
    if len(spellings) > MAX_LEVELS:
        return _too_many(wanted, len(spellings))

    positions = {level: position for position, level in enumerate(sorted(spellings))}
    values = np.array([np.nan if cell in absent else positions[level_of[cell]] for cell in written], np.float64)[which]
    rows = int(np.count_nonzero(~np.isnan(values)))
    if wanted.optional and len(positions) > max(2, rows * (0.5 if len(positions) > 10 else 0.8)):
        return "free text"  # names and remarks seldom repeat; a short table gets the benefit of the doubt
    most_lone = 2 if all(re.match("[0-9].*:[0-9]{2}", cell) for cell in level_of) else MOST_LONE_LEVELS
    if wanted.kind is None and len(positions) > max(most_lone, 0.9 * rows):
        cells.refuse(
            ~np.isnan(values),
            "is neither a number nor a date, and no category either, as nearly every row differs. Write plain numbers, "
            "give the dates' pattern with --date-format, or insist with --category.",
        )
    if other := next((cell for cell, level in level_of.items() if spellings[level] != cell), None):
        remark = f"differs from {spellings[level_of[other]]!r} only in case. --category keeps them apart"
        cells.refuse((which == written.index(other)) & (len(positions) == 1), f"{remark}; or spell them alike.")
        cells.note(f"{other!r} {remark}; they were read as one.")
    if not wanted.levels:
        _note_lookalikes(cells, spellings.values())
    return Column(cells.name, values, "category", tuple(spellings[key] for key in positions))


def _note_lookalikes(cells: Cells, levels: Collection[str]) -> None:
    seen: dict[str, str] = {}
    for level in sorted(levels):
        if level.lower() == "na":
            cells.note(f"{level!r} was kept as a category. If it means missing, give it to --missing.")
        other = seen.setdefault(re.sub(r"[\s._]", "", folded(unicodedata.normalize("NFKC", level))), level)
        if folded(other) != folded(level) and not re.search("[0-9]", level):
            cells.note(f"{other!r} and {level!r} are separate categories. Spell them alike if they are one.")
            return


def _absent(written: Collection[str], known: Collection[str]) -> set[str]:
    """The cells that mean "missing". NA does, unless among codes like it (EU, NA); - does, unless beside +."""
    absent = {cell for cell in written if cell.lower() in BLANKS | MISSING_WORDS} - {"Na", "Nan", "Nat"}
    others = {cell.lower() for cell in written if cell not in absent}
    codes = {cell.lower() for cell in written if re.fullmatch("[A-Z]{2,5}", cell)} - {"yes", "true", "false", "male"}
    if others and others <= codes and not known:
        absent -= {"NA", "na"}
    levels = {*map(folded, known), *(["-", "--", "−", "–"] if "+" in written else [])}
    return {cell for cell in absent if folded(cell) not in levels}


def _too_many(wanted: Wanted, levels: int) -> Skipped:
    what = f"categories in column {wanted.name!r}"
    refuse_above(MAX_LEVELS, 0 if wanted.optional else levels, what, "Group them, or leave the column out.")
    return "free text"
