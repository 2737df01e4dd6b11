"""Numbers that stand for "no value", such as -999."""

import re
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from gd_regression.support.arrays import Array
from gd_regression.tables.column import Column, Reading, bad_cell

NINES = re.compile(r"-(99+(\.9+|\.25)?|9\.99+)")
CODE = re.compile(rf"{NINES.pattern}|99+(\.9+)?|-?(999+[78]|777+|888+|3276[78])|-(1|9|77|88|[1-9]00+)")


def refuse_codes(reading: Reading, real: Sequence[tuple[float, float] | None] = ()) -> None:
    """`real` has, for each column, a range of values that are known to be no codes."""
    for column, span in zip_longest(reading.columns.values(), real):
        if (code := missing_code(column)) is not None and not (span and span[0] <= code <= span[1]):
            raise bad_cell(
                column.name,
                f"{reading.row_word} {reading.lines[int(np.argmax(column.values == code))]}",
                f"{code:.7g}",
                f"lies far from the rest, like a code for no value. Say which it is: --missing={code:.7g} leaves such "
                "cells out, and --missing none keeps them as numbers.",
            )


def missing_code(column: Column, low: float = np.nan, high: float = np.nan) -> float | None:
    """The lowest or highest value, if it is spelt as such codes are and lies far from the rest."""
    values = column.values
    if column.kind != "number" or "none" in column.notation.missing or not len(values):
        return None
    if np.isnan(low):
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    for sign, end in ((1, low), (-1, high)):
        if sign * end < 0 and CODE.fullmatch(f"{end:.7g}"):
            ordered = np.sort(sign * values[~np.isnan(values)].astype(np.float64))
            different = ordered[np.append(True, ordered[1:] > ordered[:-1])]
            for at, code in enumerate(sign * different[:-1][:3]):  # one code may stand beside another
                if not CODE.fullmatch(f"{code:.7g}"):
                    break
                if _is_far(code, sign * different[at + 1 :], recurs=ordered[0] == ordered[1]):
                    return float(end)
    return None


def _is_far(code: float, rest: Array, recurs: bool) -> bool:
    """`rest` starts nearest to the code, and must not reach halfway to it. The gap is measured in its usual steps."""
    nines, reach = bool(NINES.fullmatch(f"{code:.7g}")), rest[0] / code
    if nines and reach <= 0:
        return True
    if len(rest) < 2 or reach > (0.5 if nines or code > 0 or (recurs and code < -9) else 0.05 * (code < -9)):
        return False
    gap, steps = abs(rest[0] - code), np.abs(np.diff(rest))
    if code < 0 and (nines or recurs):
        return bool(gap > 3 * steps.mean())
    if code < 0:
        return bool(gap > (8 if code < -9 else 20) * steps.mean())
    like_prices = 2 * sum(f"{value:.7g}".endswith("9") for value in rest[:20]) > len(rest[:20]) + 1
    in_long_tail = not recurs and gap < 3 * steps.max()
    return bool(gap > 20 * steps.mean() and not like_prices and not in_long_tail)
