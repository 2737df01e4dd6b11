"""The ways to read a printout: which columns are the parameters, which update each row shows, and where it began."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.lab.mistakes.printout import Printout
from gd_regression.support.arrays import Array, Indices
from gd_regression.support.display import counted
from gd_regression.support.errors import InputError, listing, refuse_above

MAX_UPDATES = 1_000_000
STRIDES = (2, 3, 4, 5, 10, 15, 20, 25, 30, 40, 50, 100, 150, 200, 250, 300, 400, 500, 1000, 2000, 5000, 10_000)
"""How often learners print, for a history that does not number its rows."""
COUNTER = r"(steps?|epochs?|iter\w*|it|updates?|[iktn])"
MEASURE = r"(\w*(loss|cost|mse|error)\w*|j|lr|rate|alpha|gap|\w*grad\w*|d[abcmw]\d*|djd\w+|dtheta\w*)"
INTERCEPTS = ("intercept", "bias", "const", "theta0", "θ0", "b0", "w0", "beta0", "t0", "c", "a", "b")


@dataclass(frozen=True, eq=False)
class Columns:
    """Some columns of a printout as the parameters, the intercept first."""

    printout: Printout
    places: tuple[int, ...]

    @cached_property
    def values(self) -> Array:
        """As far as they are finite."""
        values = self.printout.values[:, self.places]
        return values[: int(np.append(np.isfinite(values).all(axis=1), False).argmin())]

    @property
    def overflows(self) -> bool:
        return len(self.values) < len(self.printout.values)

    @cached_property
    def printed_slack(self) -> Array:
        return self.printout.slack[: len(self.values), self.places]

    @cached_property
    def slack(self) -> Array:
        """A 0 or a 1 among longer numbers has only dropped its zeros."""
        whole = self.values == np.round(self.values)
        if whole.all():
            return self.printed_slack
        longer = np.where(whole, 0.0, self.printed_slack).max(axis=0)
        longer = np.where(longer > 0, longer, longer.max())
        return np.where(whole & (np.abs(self.values) < 10), np.minimum(longer, self.printed_slack), self.printed_slack)

    @cached_property
    def still(self) -> bool:
        """Whether every row after the first is the same."""
        return len(self.values) > 1 and bool((self.values[min(1, len(self.values) - 2) :] == self.values[-1]).all())

    @cached_property
    def flat(self) -> bool:
        """Whether the first is too."""
        return self.still and bool((self.values[0] == self.values[-1]).all())


@dataclass(frozen=True, eq=False)
class Reading:
    columns: Columns
    steps: Indices
    """Of each row of the printout."""
    start: Array | None
    """None if it has to be found from the rows."""
    stride: int = 1
    """Above 1 if the rows are not numbered, and were guessed to be this far apart."""
    late: bool = False
    """Whether the printout's own count says that several updates came before its first row."""

    @cached_property
    def hides_start(self) -> bool:
        return self.start is None and bool(self.steps[0] > 0)

    @property
    def unreached(self) -> bool:
        """Rows that stand still fit any loop begun where it rests. One that reaches them from its start is likelier."""
        return self.columns.still and self.start is None

    @cached_property
    def likely_start(self) -> Array:
        """Where to begin looking for it: at the first row, one update before that, or else at zero."""
        if self.start is not None:
            return self.start
        first, second = self.columns.values[:2]
        back = self.steps[0] * (second - first) / max(self.steps[1] - self.steps[0], 1)
        return np.asarray(first - back if self.steps[0] <= 1 else 0 * first)


def readings(printout: Printout, data: Dataset, start: Array, length: int | None) -> list[Reading]:
    """The likeliest first. `length` is that of the run, if it was given."""
    names = [re.sub(r"[\W_]", "", name).casefold() for name in printout.names]
    features = [re.sub(r"[\W_]", "", name).casefold() for name in data.features]
    size, others = data.recipe.size, list(range(len(names)))
    counters = [place for place in others if _counts(printout.values[:, place])]
    named = [place for place in counters if re.fullmatch(COUNTER, names[place]) and names[place] not in features]
    # With no column to spare, rising whole numbers are a parameter only beside other whole numbers, or by chance.
    spare = len(names) > size or (len(printout.values) > 3 and bool((printout.values % 1 > 0).any()))
    counter = next(iter(named or counters * spare), None)
    others = [
        place
        for place in others
        if place != counter and (names[place] in features or not re.fullmatch(MEASURE, names[place]))
    ]
    if len(others) < size:  # a word such as "loss" may stand before the parameters too
        others = [
            place
            for place in range(len(names))
            if place != counter and (place in others or names.count(names[place]) > 1)
        ]
    if len(others) < size:
        wanted = listing(data.recipe.parameter_names)
        raise InputError(
            f"The history has {counted(len(others), 'column')} of parameters, and this fit has {size} ({wanted}). "
            "Print them all, or choose your loop's features with --x, or give --no-intercept."
        )
    every = [Columns(printout, places) for places in _orders(others, names, features, data.recipe.intercept)]
    found, late = [], counter is not None and bool(printout.values[0, counter] > 2)
    for stride, steps in _clocks(
        None if counter is None else printout.values[:, counter], len(printout.values), length
    ):
        found += [Reading(columns, steps, start, stride, late) for columns in every]
        found += [Reading(columns, steps, None, stride, late) for columns in every if len(columns.values) > 1]
    return sorted(found, key=lambda each: (each.stride, each.start is None, each.hides_start))


def _counts(column: Array) -> bool:
    """Whole numbers that rise. The start may share the first update's number."""
    rises = np.diff(column)
    whole = (column == np.round(column)).all() and column[0] >= -1 and column[-1] < 1e12
    return bool(whole and (rises[1:] > 0).all() and (rises[:1] >= 0).all() and (len(column) != 2 or rises[0] > 0))


def _orders(places: list[int], names: list[str], features: list[str], intercept: bool) -> list[tuple[int, ...]]:
    """Names only say what to try first: a and b are the slope and the intercept as often as the reverse."""
    size = len(features) + intercept
    if size <= 2:
        orders = list(permutations(places[:8], size))
    else:
        windows = [places[first : first + size] for first in range(len(places) - size + 1)][:8]
        orders = [tuple(order) for w in windows for order in (w, w[-1:] + w[:-1], w[::-1])]
        orders += [(lone, *rest) for lone in places if names[lone] in INTERCEPTS for rest in _runs(places, lone, size)]
    if all(feature in names for feature in features):
        slopes = [names.index(feature) for feature in features]
        firsts = [(place,) for place in places if place not in slopes] if intercept else [()]
        orders = [(*first, *slopes) for first in firsts] + orders

    def doubt(order: tuple[int, ...]) -> int:
        return INTERCEPTS.index(names[order[0]]) if intercept and names[order[0]] in INTERCEPTS else len(INTERCEPTS)

    return sorted(dict.fromkeys(orders), key=doubt)


def _runs(places: list[int], without: int, size: int) -> list[list[int]]:
    rest = [place for place in places if place != without]
    return [rest[first : first + size - 1] for first in range(len(rest) - size + 2)][:8]


def _clocks(counter: Array | None, rows: int, length: int | None) -> Iterator[tuple[int, Indices]]:
    """A loop may count from 0 or 1, and print before or after its update."""
    if counter is not None:
        steps = counter.astype(np.intp)
        refuse_above(MAX_UPDATES, steps[-1], "steps of history", "Give its earlier rows.")
        after_start = np.append(0, steps[1:] + 1)
        clocks = [steps, steps + 1, steps - steps[0], after_start]
        sound = {tuple(each[:3]): each for each in clocks if each[0] >= 0 and (np.diff(each) > 0).all()}
        yield from ((1, each) for each in sound.values())
        return
    count = np.arange(rows)
    if length:
        yield 1, length // rows * (count + 1) if length >= rows else count
    yield from ((1, count), (1, count + 1))
    for stride in (each for each in STRIDES if each * rows <= MAX_UPDATES):
        steps = stride * count
        clocks = [steps, steps + 1, steps + stride, np.append(0, steps[:-1] + 1), np.maximum(steps, 1)]
        yield from ((stride, each) for each in clocks)
