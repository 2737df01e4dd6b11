"""The dataset: points, the recipe of their features, and the condensed rows that stand in for them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from numbers import Integral, Real
from types import MappingProxyType
from typing import Any, Final, Literal, Self

import numpy as np

from gd_regression.data.classes import in_classes
from gd_regression.data.condense import Condensed, condense
from gd_regression.data.dependence import dependent_features
from gd_regression.data.features import Recipe
from gd_regression.data.gather import gather
from gd_regression.data.magnitudes import are_usual, refuse_extremes
from gd_regression.data.points import Points
from gd_regression.support.arrays import Array
from gd_regression.support.display import Block, Shown, counted
from gd_regression.support.errors import InputError, listing, refuse_above, suggestion

MAX_DEGREE = 20
MAX_FEATURES = 1_000
AUTO: Final = "auto"
TEST_ROWS = ("random", "last")
VALIDATION_SHARE = 0.2


class Dataset(Shown):
    """Points to fit. `x` is a list, array, series, frame or dict of columns; `y` is numbers, or two classes.

    `weights` says how much each row counts. Rows with a missing value or no weight are dropped, with a note. A dataset
    is a snapshot: it copies what it is given, and its own arrays are read-only.
    """

    complete: Points
    """Every row with no missing value, in the original order."""
    points: Points
    """Those to train on."""
    held_out: Points | None
    validation: Points | None = None
    """Training rows that were set aside, to say when to stop: see `validating`."""
    shape: dict[str, Any]
    """The degree, intercept, test size, test rows and seed that it was made with."""
    reading: Mapping[str, Any] = MappingProxyType({})
    """If it was loaded from a table: the options that were given for reading it, and its name as `source`."""
    recipe: Recipe
    factor: Array
    """The triangular factor of [centred design, y]: see `condense`."""
    rows_dropped: int
    notes: tuple[str, ...]
    _read_notes: tuple[str, ...]
    _whole: Dataset | None = None

    def __init__(
        self,
        x: Any,
        y: Any,
        *,
        weights: Any = None,
        degree: int | Literal["auto"] = 1,
        intercept: bool = True,
        test_size: float | None = None,
        test_rows: str | None = None,
        seed: int = 0,
        names: Sequence[str] | None = None,
        target: str | None = None,
    ) -> None:
        given, notes = gather(x, y, weights, names, target)
        points, dropped = given.complete()
        notes = notes + dropped + points.notes_on_codes()
        self._prepare(points, len(given) - len(points), notes, degree, intercept, test_size, test_rows, seed)

    @classmethod
    def of(cls, points: Points, dropped: int, notes: Sequence[str], **options: Any) -> Self:
        """A dataset from points that are already typed and complete. It takes them over, without a copy."""
        data = cls.__new__(cls)
        data._prepare(points, dropped, list(notes), **options)
        return data

    def _prepare(
        self,
        points: Points,
        dropped: int,
        notes: list[str],
        degree: int | Literal["auto"] = 1,
        intercept: bool = True,
        test_size: float | None = None,
        test_rows: str | None = None,
        seed: int = 0,
    ) -> None:
        _check_shape(degree, intercept, test_size, test_rows)
        if len(points) < 2:
            remedy = f"{notes[-1]} Fill the gaps, or choose another --x." if dropped and notes else "Add rows."
            raise InputError(f"A fit needs at least 2 complete rows, and the data has {len(points)}. {remedy}")
        self.complete, self.rows_dropped, self.held_out, self._read_notes = points, dropped, None, tuple(notes)
        powers = 1 if degree == AUTO else int(degree)  # until a loss is known, by which to choose
        self.shape = {"degree": AUTO if degree == AUTO else powers, "intercept": bool(intercept)}
        self.shape |= {"test_size": test_size, "test_rows": test_rows, "seed": seed}
        if test_size:
            points, held_out = points.split(float(test_size), seed, last=self.is_series)
            self.held_out = _scorable(held_out.with_levels_of(points), notes)
        self.points, self.notes = points.with_levels_of(points), tuple(notes)
        for part in filter(None, (self.complete, self.points, self.held_out)):
            part.freeze()
        with np.errstate(all="ignore"):
            self.recipe = self.points.recipe(powers, bool(intercept))
        refuse_above(MAX_FEATURES, len(self.features), "features", "Choose fewer with --x, or lower --degree.")
        self._check_names()
        with np.errstate(all="ignore"):
            self.factor = condense(self.recipe, self.points.values, self.y, self.points.relative_weights)
            self._check_sizes(powers)

    def changed(self, **shape: Any) -> Dataset:
        """The same points with another degree, intercept, test size, test rows or seed."""
        for key in shape.keys() - self.shape.keys():
            raise InputError(f"A dataset has no {key!r} to change. {suggestion(key, self.shape)}")
        if self.shape | shape == self.shape:
            return self
        data = self.of(self.complete, self.rows_dropped, self._read_notes, **self.shape | shape)
        data.reading = self.reading
        return data

    def on(self, points: Points, recipe: Recipe | None = None, factor: Array | None = None) -> Dataset:
        """The same features, or these, on other rows of the same table."""
        data = copy(self)
        for key in [key for key in vars(data) if isinstance(getattr(type(data), key, None), cached_property)]:
            del vars(data)[key]
        data.points, data.recipe = points, recipe or self.recipe
        if factor is None:
            factor = condense(data.recipe, points.values, points.y, points.relative_weights)
        data.factor = factor
        return data

    def as_classes(self) -> Dataset:
        """The dataset for logistic loss, in which y is 1 for the event and 0 for the other class."""
        data = self if self.recipe.classes else self._in_classes
        if data.y.min() == data.y.max():
            remedy = "do without --early-stop, which sets some aside" if data.validation else "hold fewer out"
            raise InputError(
                f"--loss logistic needs a y of two classes, but {self.target} is {data.recipe.classes[int(data.y[0])]} "
                f"in every row to train on. Add rows of the other class, or {remedy}."
            )
        return data

    @cached_property
    def _in_classes(self) -> Dataset:
        points = self.complete.with_target(in_classes(self.complete.target))
        if self.points is self.complete and np.array_equal(points.y, self.y):  # then the factor stands
            data = self.on(points, replace(self.recipe, target=None, classes=points.target.levels), self.factor)
            data.complete = points
            points.freeze()
            return data
        data = self.of(points, self.rows_dropped, self._read_notes, **self.shape)
        data.reading = self.reading
        return data

    def as_numbers(self) -> Dataset:
        """The dataset for any other loss."""
        if self.recipe.classes:
            raise InputError(
                f"{self.target} holds categories ({listing(self.recipe.classes)}). For two classes, add --loss "
                "logistic. Or give --y a column of numbers."
            )
        return self

    def validating(self, seed: int) -> Dataset:
        """The dataset with a share of its training rows moved to `validation`."""
        if seed not in self._validating:
            if len(self) < 1 / VALIDATION_SHARE:
                raise InputError(f"--early-stop cannot spare a fifth of {len(self)} rows to validate on. Add rows.")
            kept, validation = self.points.split(VALIDATION_SHARE, seed, last=self.is_series)
            self._validating[seed] = data = self.on(kept)
            data.validation, data._whole = validation, self
        return self._validating[seed]

    @cached_property
    def _validating(self) -> dict[int, Dataset]:
        return {}

    @property
    def whole(self) -> Dataset:
        """With any validation rows back among the others."""
        return self._whole or self

    @property
    def is_series(self) -> bool:
        """Whether the rows run in time, so that only later ones may test a fit."""
        return bool(self.shape["test_rows"] == "last")

    @property
    def condensed(self) -> Condensed:
        return Condensed(self.recipe, self.factor / np.sqrt(len(self)), len(self) * self.points.mean_weight)

    @property
    def rows_used(self) -> int:
        """Complete rows, before any were held out."""
        return len(self.complete)

    @property
    def features(self) -> tuple[str, ...]:
        return self.recipe.names

    @property
    def target(self) -> str:
        return self.points.target.name

    @property
    def x(self) -> Array:
        """The raw features of the training rows, one column each."""
        return self.recipe.design(self.points.values, centred=False)[:, self.recipe.intercept :]

    @property
    def y(self) -> Array:
        return self.points.y

    @property
    def weights(self) -> Array | None:
        return self.points.weights.values if self.points.weights else None

    @property
    def weighting(self) -> str:
        """To follow a count of its rows."""
        return f", weighted by {self.points.weights.name}" if self.points.weights else ""

    def __len__(self) -> int:
        return len(self.points)

    @cached_property
    def y_rms(self) -> float:
        return float(np.linalg.norm(self.factor[:, -1]) / np.sqrt(len(self)))

    @cached_property
    def y_scale(self) -> float:
        """The yardstick of the gap: y's standard deviation, unless that is lost in y's own rounding.

        For two classes it is 1, a unit of log-odds.
        """
        if self.recipe.classes:
            return 1.0
        if self.recipe.intercept:
            deviation = np.linalg.norm(self.factor[1:, -1]) / np.sqrt(len(self))
        else:
            deviation = np.sqrt(self.points.mean((self.y - self.points.mean(self.y)) ** 2))
        return max(float(deviation), 1e-8 * self.y_rms) or 1.0

    def sample(self, rows: int) -> Dataset:
        """A stand-in with fewer rows. It keeps the whole data's factor, so that it is scaled exactly alike."""
        data = copy(self)
        data.points = self.points.take(np.random.default_rng(0).choice(len(self), rows, replace=False))
        data.factor = self.factor * np.sqrt(rows / len(self))
        return data

    def independent(self) -> Dataset:
        """The dataset without features that are constant or exact combinations of earlier ones."""
        return self._reduced or self

    @cached_property
    def _reduced(self) -> Dataset | None:
        if len(self) < self.recipe.size:
            self._undetermined(
                f"{counted(len(self), 'row')} cannot determine {self.recipe.size} coefficients. "
                "Add rows, use fewer features, or give --ridge or --lasso."
            )
        dependent = dependent_features(self.recipe, self.factor[:-1, :-1])
        if not dependent:
            return None
        names = listing(self.features[place] for place in dependent)
        kept = [feature for place, feature in enumerate(self.recipe.features) if place not in dependent]
        if not kept:
            self._undetermined(f"{names} varies only in its last digits, so no slope can be fitted. Give another --x.")
        data = self.on(self.points, self.recipe.keeping(kept))
        data.notes += (f"Left out {names}: constant, or an exact combination of earlier columns.",)
        vars(data)["_reduced"] = None
        return data

    def blocks(self) -> list[Block]:
        rows = counted(len(self), "row") + (f", with {len(self.held_out):,} more held out" if self.held_out else "")
        return [f"{self.target} from {listing(self.features)}: {rows}{self.weighting}."]

    def _undetermined(self, reason: str) -> None:
        """The data cannot settle the slopes that were asked for."""
        raise InputError(reason)

    def _check_names(self) -> None:
        twice = [name for name, count in Counter(self.features).items() if count > 1]
        if twice:
            raise InputError(f"Two features would be called {twice[0]!r}. Rename one column, or leave it out.")

    def _check_sizes(self, degree: int) -> None:
        usual = are_usual(self.recipe, self.factor, self.y_rms, degree)
        lone_level = any(len(source.levels) == 1 for source in self.recipe.inputs)
        if usual and self.recipe.intercept and not lone_level:  # then no pass over the rows is needed
            return
        points = Points(tuple(self.points.x_columns), self.points.target) if self.points.terms else self.points
        ranges = points.ranges
        if all(low == high for low, high in ranges[:-1]):
            names = listing(points.x_names)
            self._undetermined(f"{names} is the same in every row, so no slope can be fitted. Give an --x that varies.")
        refuse_extremes(points, ranges, degree)


def require_dataset(data: object) -> Dataset:
    if not isinstance(data, Dataset):
        raise InputError(f"Expected a Dataset, not a {type(data).__name__}. Make one: Dataset(x, y) or load(table).")
    return data


def _check_shape(degree: object, intercept: object, test_size: object, test_rows: object) -> None:
    if not (1 <= int(degree) <= MAX_DEGREE if isinstance(degree, Integral) else str(degree) == AUTO):
        raise InputError(
            f"--degree must be a whole number from 1 to the limit of {MAX_DEGREE}, or auto, not {degree!r}."
        )
    if test_rows is not None and str(test_rows) not in TEST_ROWS:
        raise InputError(f"Unknown --test-rows {test_rows!r}. {suggestion(str(test_rows), TEST_ROWS)}")
    if intercept not in (True, False):
        raise InputError(f"intercept must be True or False, not {intercept!r}.")
    if test_size is not None and not (isinstance(test_size, Real) and 0 <= float(test_size) < 1):
        raise InputError(f"--test-size is the share of rows to hold out, between 0 and 1, not {test_size!r}.")


def _scorable(held_out: Points, notes: list[str]) -> Points | None:
    """The held-out rows whose categories all occur in training."""
    known = ~np.isnan(sum(held_out.values, 0 * held_out.y))
    if not known.all():
        notes.append(f"Not scoring {counted(int((~known).sum()), 'held-out row')} of a category that training lacks.")
    return held_out.take(known) if known.any() else None
