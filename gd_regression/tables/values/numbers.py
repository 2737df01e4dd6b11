"""Text to numbers: decimal marks, thousands, signs and symbols."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gd_regression.support.arrays import Array, Mask
from gd_regression.tables import arrow
from gd_regression.tables.column import NOT_FINITE, Notation
from gd_regression.tables.values.cells import Cells
from gd_regression.tables.values.spelling import CURRENCY, FOOTNOTE, INFINITY, MINUS, MISSING, NUMBER, POINT, SYMBOL

MARK_NAMES = {".": "point", ",": "comma"}
WHICH_MARK = (
    "could have a decimal mark or a thousands separator. Say which is the decimal mark: --decimal . or --decimal ,"
)


def plain_numbers(text: arrow.Texts, mark: str | None) -> Array | None:
    """The fast path: bare finite numbers with this decimal mark (None: whole numbers) and gaps, or else None."""
    if mark != "." and arrow.hold_any(text, "."):
        return None
    if mark == ",":
        text = pc.replace_substring(text, ",", ".")
    if (values := _cast(text)) is None:
        values = _cast(arrow.nulled(text, arrow.among(text, MISSING)))
    return None if values is None or np.isinf(values).any() else values


def _cast(text: arrow.Texts) -> Array | None:
    try:
        if len(text) > 1_000:  # a long cast that fails is slow, so fail early
            arrow.floats(text[:64])
        return arrow.floats(text)
    except pa.ArrowInvalid:
        return None


def read_numbers(cells: Cells, unit: str) -> tuple[Array, Notation]:
    cells.refuse(arrow.matches(cells.text, INFINITY), NOT_FINITE)
    fits = {mark: arrow.matches(cells.text, pattern) for mark, pattern in NUMBER.items()}
    cells.refuse(
        cells.present & ~fits["."] & ~fits[","],
        f"is not a number{unit and f' in {unit}'}. Correct it, or leave the cell empty to drop the row; if it means "
        "missing, give it to --missing.",
    )
    if (flagged := arrow.matches(cells.text, f"[^*#]{FOOTNOTE}$")).any():
        cells.note(f"read {cells.first(flagged)!r} and its like without the footnote mark.")
        cells = cells.rewritten(f"{FOOTNOTE}$", "")
    shown = _decimal_mark(cells, fits)
    mark = shown or "."
    why = "--decimal asks for" if cells.habits.options.decimal else "other cells of the column have"
    cells.refuse(
        cells.present & ~fits[mark],
        f"is not a number with the decimal {MARK_NAMES[mark]} that {why}. Write the whole column one way.",
    )
    text = arrow.nulled(cells.text, ~cells.present)
    clutter = f"{CURRENCY}|[^-−–(+0-9eE{mark}{POINT}]"
    for pattern, replacement in ((clutter, ""), (rf"{MINUS}|\(", "-"), (f"[,{POINT}]", ".")):
        text = pc.replace_substring_regex(text, pattern, replacement)
    values = arrow.floats(text)
    cells.refuse(np.isinf(values), NOT_FINITE)
    if not (cells.habits.options.decimal or cells.known.decimal) and (fits["."] == fits[","]).all():
        marked = arrow.matches(cells.text, f"[0-9][{mark}][0-9]")
        whole, sizes = np.abs(values[cells.present & ~marked]), np.abs(values[marked])
        # In 850, 920, 1.050 the last would lie nearer the others if it were 1000 times larger.
        if len(whole) and len(sizes) and 1000 > whole.max() > 1000**0.5 * np.median(sizes):
            cells.refuse(marked, WHICH_MARK)
    return values, Notation(shown, unit=_symbol(cells, values) + unit)


def _decimal_mark(cells: Cells, fits: dict[str, Mask]) -> str:
    """Decide by the option, then by the column's own cells, the rest of the file and the model; or ask."""
    habits = cells.habits
    if habits.options.decimal:
        return habits.options.decimal
    points, commas = int(fits["."].sum()), int(fits[","].sum())
    if (fits["."] != fits[","]).any():
        return "." if points >= commas else ","

    # Every cell fits both ways, so any mark has exactly three digits after it.
    with_point, with_comma = (arrow.matches(cells.text, f"[0-9][{mark}][0-9]") for mark in ".,")
    doubtful, mark = with_point | with_comma, habits.decimal or ""
    if not doubtful.any():
        return mark
    if mark == "," and habits.delimiter == "," and with_point.any():
        mark = ""  # quoted decimal commas beside bare points: such files often mix the two
    # With nothing else to go by, 1.250 and $1,250 have a decimal point; 1,250 and 1.250 € stay in doubt.
    unusual = (with_comma | arrow.matches(cells.text, CURRENCY)) & ~arrow.matches(cells.text, r"^[-(]?[$£]")
    by_custom = not (habits.marks or habits.delimiter == ";" or unusual.any())
    mark = mark or cells.known.decimal or "." * by_custom
    cells.refuse(doubtful & (not mark), WHICH_MARK)
    if (with_comma if mark == "." else with_point).any():
        cells.note(f"read {cells.first(doubtful)!r} with a decimal {MARK_NAMES[mark]}; --decimal changes that.")
    return mark


def _symbol(cells: Cells, values: Array) -> str:
    """Symbols are dropped, which is sound only if they all mean the same."""
    if not (marked := arrow.matches(cells.text, SYMBOL)).any():
        return ""
    symbols, which = arrow.distinct(pc.replace_substring_regex(cells.text, f"^.*?({SYMBOL}).*$", r"\1"))
    first = which[np.argmax(marked)]
    symbol: str = symbols[int(first)].as_py()
    # Beside 50%, a bare 0.5 could be a half or half a percent.
    comparable = cells.present & (values != 0) if symbol == "%" else marked
    cells.refuse(comparable & (which != first), f"is not in {symbol} as other cells are. Give the column one unit.")
    if symbol == "%":
        cells.note("read in percent, so 12% is 12.")
    return symbol
