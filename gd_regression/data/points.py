"""Rows of x and y as typed columns: where each stood, how much it counts, and which are fit to use."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import ceil
from typing import Self

import numpy as np

from gd_regression.data.codes import missing_code
from gd_regression.data.condense import row_blocks
from gd_regression.data.expressions import Computed, Term, sources_of, term_of
from gd_regression.data.features import Recipe
from gd_regression.support.arrays import Array, Indices, Mask
from gd_regression.support.display import counted, number
from gd_regression.support.errors import InputError, listing
from gd_regression.support.ranges import Range
from gd_regression.tables.column import Column, Lines

MAX_MAGNITUDE = 1e100


@dataclass(frozen=True, eq=False)
class Points:
    columns: tuple[Column, ...]
    """The table's own columns that x reads."""
    target: Column
    weights: Column | None = None
    terms: tuple[Term, ...] = ()
    """What x is, unless it is just those columns."""
    lines: Lines | None = None
    """Where each row stood in the table, unless they are simply its rows in order."""
    row_word: str = "row"
    _stacked: Array | None = field(default=None, init=False, repr=False)
    """If x's columns are the rows of one array: that array, with room before them for the intercept's ones."""

    @property
    def x_names(self) -> list[str]:
        return [term.name for term in self.terms] or [column.name for column in self.columns]

    @property
    def originals(self) -> list[Column]:
        """Each column of the table that these points were made from, once."""
        return [*self.columns, *self._beside]

    @property
    def _beside(self) -> list[Column]:
        """Those that x does not read."""
        read = {column.name for column in self.columns}
        sources = [*sources_of(self.target), *(sources_of(self.weights) if self.weights else ())]
        return list({each.name: each for each in sources if each is self.target or each.name not in read}.values())

    @cached_property
    def mean_weight(self) -> float:
        return float(self.weights.values.mean()) if self.weights else 1.0

    @cached_property
    def relative_weights(self) -> Array | None:
        """Scaled to a mean of 1, so that a weighted mean is still a sum over the number of rows."""
        return self.weights.values / self.mean_weight if self.weights else None

    def mean(self, values: Array) -> float:
        """Of one value for each row, by their weights."""
        return float(np.average(values, weights=self.relative_weights))

    @property
    def x_columns(self) -> list[Column]:
        """A column for each term of x."""
        named = {column.name: column for column in self.columns}
        return [term.column(named) for term in self.terms] or list(self.columns)

    def recipe(self, degree: int, intercept: bool) -> Recipe:
        target = term_of(self.target)
        recipe = Recipe.of(self.columns, self.terms, degree, intercept)
        return replace(recipe, target=target if target.formula else None, classes=self.target.levels)

    def lines_of(self, rows: Indices | Mask | slice) -> Indices:
        """Where these rows stood in the table."""
        lines = range(1, len(self) + 1) if self.lines is None else self.lines
        if not isinstance(lines, range):
            return lines[rows]
        if isinstance(rows, slice):
            return np.arange((part := lines[rows]).start, part.stop, part.step)
        return lines.start + lines.step * (np.flatnonzero(rows) if rows.dtype == bool else rows)

    def where(self, rows: Indices, most: int = 20) -> str:
        """The same in words, for the first few."""
        shown = listing(self.lines_of(rows[:most]), most) + (", …" if len(rows) > most else "")
        return f"{self.row_word}{'s' * (len(rows) > 1)} {shown}"

    @property
    def values(self) -> list[Array]:
        return [column.values for column in self.columns]

    @property
    def y(self) -> Array:
        return self.target.values

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def ranges(self) -> list[tuple[float, float]]:
        """The lowest and highest value of each x column, then of y. NaN where a column has a gap."""
        every = [*self.values, self.y]
        blocks = (np.array([values[rows] for values in every]) for rows in row_blocks(len(self), len(every)))
        return _ranges(blocks, len(every))

    def copied(self) -> Self:
        """The same points in memory of their own, out of reach of whoever gave them."""
        every = [column.values for column in self._every]
        spare = np.empty((1 + len(every), len(self)))  # its first row costs nothing until `design` fills it
        copy = spare[1:]

        def copy_block(rows: slice) -> Array:
            return np.stack([values[rows] for values in every], out=copy[:, rows])

        copies = iter(copy)
        points = self._each(lambda column: _with_own_sources(replace(column, values=next(copies))))
        # The ranges cost little while each block is in the cache, and save a second pass.
        ranges = _ranges(map(copy_block, row_blocks(len(self), len(every))), len(every))
        vars(points).update(ranges=ranges[: len(self.columns) + 1], _stacked=spare[: 1 + len(self.columns)])
        return points

    def __getstate__(self) -> dict[str, object]:
        """A pickle would hold the stacked columns twice."""
        return vars(self) | {"_stacked": None}

    def with_target(self, target: Column) -> Self:
        points = replace(self, target=target)
        vars(points)["_stacked"] = self._stacked
        return points

    def design(self, recipe: Recipe) -> Array:
        """The raw design matrix, a column at a time in memory. It is no copy if it is just the copied columns."""
        if self._stacked is None or not recipe.is_plain:
            return recipe.design(self.values, centred=False)
        self._stacked[0] = 1.0
        design = self._stacked[1 - recipe.intercept :].T
        design.flags.writeable = False
        return design

    def notes_on_codes(self) -> list[str]:
        """Numbers given in Python are taken as they are, but one such as -999 is pointed out."""
        ends = zip((*self.columns, self.target), self.ranges, strict=True)
        return [
            f"Column {column.name!r}: {code:.7g} was read as a number. If it means missing, put NaN in its place."
            for column, (low, high) in ends
            if (code := missing_code(column, low, high)) is not None
        ]

    def freeze(self) -> None:
        for column in self._every:
            column.values.flags.writeable = False

    def take(self, rows: Indices | Mask | slice) -> Self:
        return replace(self._each(lambda column: column.take(rows)), lines=self.lines_of(rows))

    @property
    def _every(self) -> list[Column]:
        return [*self.columns, self.target, *([self.weights] if self.weights else [])]

    def _each(self, change: Callable[[Column], Column]) -> Self:
        columns, target = tuple(map(change, self.columns)), change(self.target)
        return replace(self, columns=columns, target=target, weights=self.weights and change(self.weights))

    def complete(self) -> tuple[Self, list[str]]:
        """The rows with some weight and no missing value, and notes on the others. In them each expression holds."""
        points, notes = self._without_gaps()
        if points.weights:
            points = points._with_weight(points.weights, notes)
        for column in (*points.x_columns, points.target):
            points._refuse_undefined(column)
        return points, notes

    def _with_weight(self, weights: Column, notes: list[str]) -> Self:
        """A row of weight 0 is no evidence, so it must not count among the degrees of freedom or fill a batch."""
        self._refuse_undefined(weights)
        name, values = weights.name, weights.values
        if len(rows := np.flatnonzero((values < 0) | (values > MAX_MAGNITUDE))):
            raise InputError(
                f"A weight must be from 0 to {MAX_MAGNITUDE:.0e}, but {name} is {number(values[rows[0]])} at "
                f"{self.where(rows[:1])}. Mend it, or choose another --weights."
            )
        if len(values) and values.max() < 1 / MAX_MAGNITUDE:
            raise InputError(f"Every weight in {name} is zero, or too near it. Choose another --weights.")
        if values.all():
            return self
        rows = np.flatnonzero(values == 0)
        notes.append(f"Dropped {counted(len(rows), 'row')} with a weight of 0 in {name} ({self.where(rows)}).")
        return self.take(values > 0)

    def _refuse_undefined(self, column: Column) -> None:
        if isinstance(column, Computed) and len(rows := np.flatnonzero(np.isnan(column.values))):
            cells = listing(f"{source.name} is {number(source.values[rows[0]])}" for source in column.sources)
            others = f", nor in {counted(len(rows) - 1, 'more row')}" if len(rows) > 1 else ""
            raise InputError(
                f"{column.name} has no finite value at {self.where(rows[:1])}, where {cells}{others}. "
                "Change the expression, as log(x) to log(x + 1), or leave such rows out."
            )

    def _without_gaps(self) -> tuple[Self, list[str]]:
        gappy = [column for column, (low, _) in zip(self.columns, self.ranges, strict=False) if np.isnan(low)]
        gappy += [column for column in self._beside if np.isnan(column.values).any()]
        if not gappy:
            return self, []
        missing = np.zeros(len(self), dtype=bool)
        for column in gappy:
            missing |= np.isnan(column.values)
        rows = np.flatnonzero(missing)
        names = listing(column.name for column in gappy)
        if missing.all():
            raise InputError(f"No rows are left: each lacks a value in one of {names}. Leave the emptiest column out.")
        note = f"Dropped {counted(len(rows), 'row')} with a missing value in {names} ({self.where(rows)})."
        return self.take(~missing), [note]

    def order(self, seed: int, *, shuffled: bool = True) -> Indices:
        """The positions of the rows, shuffled as scikit-learn shuffles them."""
        Range(0, 2**32, whole=True).check("--seed", seed)
        return np.random.RandomState(int(seed)).permutation(len(self)) if shuffled else np.arange(len(self))

    def split(self, test_size: float, seed: int, *, last: bool = False) -> tuple[Self, Self]:
        """Training and held-out rows, the same as scikit-learn's `train_test_split` gives."""
        held = ceil(test_size * len(self))
        if len(self) - held < 2:
            raise InputError(
                f"--test-size {test_size:g} leaves fewer than 2 of {len(self)} rows to train on. Lower it."
            )
        order = np.roll(self.order(seed, shuffled=not last), held * last)
        return self.take(order[held:]), self.take(order[:held])

    def with_levels_of(self, other: Points) -> Self:
        """These points, keeping only the category levels that occur in `other`. Cells of other levels go missing."""

        def recoded(column: Column, model: Column) -> Column:
            if column.kind != "category":
                return column
            present = np.flatnonzero(np.bincount(model.values.astype(np.intp)))
            codes = np.full(len(column.levels), np.nan)
            codes[present] = np.arange(len(present))
            levels = tuple(column.levels[code] for code in present)
            return replace(column, values=codes[column.values.astype(np.intp)], levels=levels)

        if all(column.kind != "category" for column in self.columns):
            return self
        return replace(self, columns=tuple(map(recoded, self.columns, other.columns, strict=True)))


def _with_own_sources(column: Column) -> Column:
    if not isinstance(column, Computed):
        return column
    return replace(column, sources=tuple(replace(source, values=source.values.copy()) for source in column.sources))


def _ranges(blocks: Iterable[Array], width: int) -> list[tuple[float, float]]:
    lows, highs = np.full(width, np.inf), np.full(width, -np.inf)
    for block in blocks:
        lows, highs = np.minimum(lows, block.min(axis=1)), np.maximum(highs, block.max(axis=1))
    return list(zip(lows.tolist(), highs.tolist(), strict=True))
