"""A y of two classes. Its column has two levels, the event last, so that its values are 0 and 1."""

from collections.abc import Callable

import numpy as np

from gd_regression.support.errors import InputError, listing
from gd_regression.tables.column import Column, folded

EVENTS = ("1", "true", "yes")


def in_classes(y: Column) -> Column:
    """The event is 1, true or yes; failing those, the later word or the larger number."""
    if y.levels:
        names, later = y.levels, y.values
    else:
        low, high = y.values.min(), y.values.max()
        later = (y.values == high).astype(np.float64)
        two = low < high and np.count_nonzero(y.values == low) + later.sum() == len(later)
        names = tuple(repr(float(value)).removesuffix(".0") for value in ((low, high) if two else np.unique(y.values)))
        names = ("false", "true") if two and y.notation.truth else names
    if len(names) != 2:
        found = f"only one value ({names[0]})" if len(names) == 1 else f"{len(names):,} values ({listing(names, 4)})"
        raise InputError(f"--loss logistic needs a y of two classes, but {y.name} has {found}. Choose another --y.")
    if folded(names[0]) in EVENTS and folded(names[1]) not in EVENTS:
        names, later = names[::-1], 1 - later
    return Column(y.name, later, "category", names)


def notes_on_classes(y: Column) -> list[str]:
    """For a y that is being fitted as numbers."""
    if len(y.values) < 3 or len(np.unique(y.values[:100])) > 2 or len(np.unique(y.values)) != 2:
        return []
    return [
        f"{y.name} has only two values, and a line will predict others beyond them. For the probability of each "
        "class, add --loss logistic."
    ]


def are_words(read: Callable[[], Column]) -> bool:
    """Whether a y that does not read as numbers holds categories, and not numbers with a bad cell among them."""
    try:
        levels = read().levels
    except InputError:
        return False
    return len(levels) == 2 or (bool(levels) and not any(level[:1].isdigit() for level in levels))


def two_classes(y: Column) -> Column:
    """A y that was read as words. They can be fitted only if they are two."""
    if len(y.levels) != 2:
        raise InputError(
            f"{y.name} holds categories ({listing(y.levels, 4)}). Give --y a column of numbers, or one of two classes "
            "with --loss logistic."
        )
    return in_classes(y)
