"""Text to categories."""

import re
import unicodedata
from collections.abc import Collection

import numpy as np

from gd_regression.support.errors import refuse_above
from gd_regression.tables import arrow
from gd_regression.tables.column import Column, folded
from gd_regression.tables.formats.source import Skipped, Wanted
from gd_regression.tables.values.cells import Cells
from gd_regression.tables.values.spelling import BLANKS, MISSING_WORDS, POINT

MAX_LEVELS = 1_000
MOST_LONE_LEVELS = 8
"""With a level for each row any fit is perfect. Beyond a toy table, that means that the cells were misunderstood."""


def read_categories(cells: Cells, wanted: Wanted) -> Column | Skipped:
    """Levels that differ only in case are one, spelt as it first appears, unless the column was named a category."""
    different, which = arrow.distinct(cells.text)
    if len(different) > 10 * MAX_LEVELS:  # too many even if most are other spellings
        return _too_many(wanted, len(different))
    written = [_tidy(cell) for cell in different.to_pylist()]
    absent = _absent(written, wanted.levels)
    level_of = {cell: (folded(cell), cell if wanted.kind else "") for cell in written if cell not in absent}
    spellings = {level: cell for cell, level in reversed(level_of.items())}
    if len(spellings) > MAX_LEVELS:
        return _too_many(wanted, len(spellings))

    positions = {level: position for position, level in enumerate(sorted(spellings))}
    values = np.array([np.nan if cell in absent else positions[level_of[cell]] for cell in written], np.float64)[which]
    rows = int(np.count_nonzero(~np.isnan(values)))
    if wanted.optional and _is_free_text(len(positions), rows):
        return Skipped("free text")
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


def _tidy(cell: str) -> str:
    # NFC joins accents to their letters and, unlike NFKC, leaves 10² alone.
    return unicodedata.normalize("NFC", re.sub(f"(?<=[0-9]){POINT}(?=[0-9])", ".", cell))


def _absent(written: Collection[str], known: Collection[str]) -> set[str]:
    """The cells that mean "missing". NA does, unless among codes like it (EU, NA); - does, unless beside +."""
    absent = {cell for cell in written if cell.lower() in BLANKS | MISSING_WORDS} - {"Na", "Nan", "Nat"}
    others = {cell.lower() for cell in written if cell not in absent}
    codes = {cell.lower() for cell in written if re.fullmatch("[A-Z]{2,5}", cell)} - {"yes", "true", "false", "male"}
    if others and others <= codes and not known:
        absent -= {"NA", "na"}
    levels = {*map(folded, known), *(["-", "--", "−", "–"] if "+" in written else [])}
    return {cell for cell in absent if folded(cell) not in levels}


def _is_free_text(levels: int, rows: int) -> bool:
    """Names and remarks seldom repeat. A short table gets the benefit of the doubt."""
    return levels > max(2, rows * (0.5 if levels > 10 else 0.8))


def _too_many(wanted: Wanted, levels: int) -> Skipped:
    if not wanted.optional:
        refuse_above(
            MAX_LEVELS, levels, f"categories in column {wanted.name!r}", "Group them, or leave the column out."
        )
    return Skipped("free text")
