"""The recipe that turns input columns into features: powers of numbers, and a 0/1 column for each category level.

Sums are taken over *centred* features, (x − c)ᵏ with c in the middle of the data, because raw powers of years or
timestamps agree in nearly all their digits. The *raw* features xᵏ span the same fits, and are what gets reported.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from math import comb
from typing import Self

import numpy as np

from gd_regression.data.expressions import Term, term_of
from gd_regression.support.arrays import Array
from gd_regression.tables.column import PLAIN, Column, Kind, Notation


@dataclass(frozen=True)
class Input:
    """What the recipe remembers of one x column, or of one expression."""

    name: str
    kind: Kind = "number"
    centre: float = 0.0
    levels: tuple[str, ...] = ()
    notation: Notation = PLAIN
    formula: str = ""

    @cached_property
    def term(self) -> Term:
        return Term(self.name, self.formula)

    def without_rows(self) -> Column:
        return Column(self.name, np.empty(0), self.kind, self.levels, self.notation)

    @property
    def is_clock(self) -> bool:
        """Whether it holds times with no date, which lie on day 0."""
        return self.kind == "date" and 0 < self.centre < 1

    @property
    def origin(self) -> str:
        """What its days are counted from, if it holds dates or times."""
        return "midnight" if self.is_clock else "1970-01-01"


@dataclass(frozen=True)
class Feature:
    """A power of an input, or the mark of one of its levels."""

    input: int
    """A place among the recipe's `variables`."""
    power: int = 1
    level: int | None = None
    anchor: int = 0
    """Centred, this is x^anchor · (x − c)^(power − anchor): powers below `anchor` are not in the fit to lean on."""


@dataclass(frozen=True)
class Recipe:
    inputs: tuple[Input, ...]
    """The table's own columns. Wherever `values` are asked for, they are one array for each of these."""
    features: tuple[Feature, ...]
    intercept: bool
    expressions: tuple[Input, ...] = ()
    """More inputs, which the recipe works out from those."""
    target: Term | None = None
    """What y is, if it is an expression."""
    classes: tuple[str, ...] = ()
    """If y has two classes: the other one, then the event. A fit then gives the event's log-odds."""

    @classmethod
    def of(cls, columns: Sequence[Column], terms: Sequence[Term], degree: int, intercept: bool) -> Self:
        """The features of the terms, which read these columns. With no terms, each column is one.

        A category's first level is its baseline. With no intercept to stand for it, the first category has none.
        """
        named = {column.name: column for column in columns}
        computed = [term for term in terms if term.formula]
        every = [*columns, *(term.column(named) for term in computed)]
        places = {column.name: place for place, column in enumerate(every)}
        inputs = [_input(column) for column in every]
        features, has_baseline = [], intercept
        for index in [places[term.name] for term in terms] or range(len(columns)):
            if (column := every[index]).kind == "category":
                # A lone level still gets its column, so that it is left out by name like any constant.
                levels = range(has_baseline or column.zero_first, len(column.levels)) or range(1)
                has_baseline = True
                features += [Feature(index, level=level) for level in levels]
            else:
                features += [Feature(index, power) for power in range(1, degree + 1)]
        return cls(tuple(inputs[: len(columns)]), (), intercept, tuple(inputs[len(columns) :])).keeping(features)

    def keeping(self, features: Sequence[Feature]) -> Self:
        """The recipe with just these features, each anchored at the start of its unbroken run of powers."""
        anchored: list[Feature] = []
        for feature in features:
            last = anchored[-1] if anchored else None
            if last and (last.input, last.power) == (feature.input, feature.power - 1):
                anchor = last.anchor
            else:
                anchor = 0 if self.intercept and feature.power == 1 else feature.power
            anchored.append(replace(feature, anchor=anchor))
        return replace(self, features=tuple(anchored))

    @cached_property
    def variables(self) -> tuple[Input, ...]:
        """All that a feature can be made from."""
        return self.inputs + self.expressions

    @cached_property
    def names(self) -> tuple[str, ...]:
        def name(feature: Feature) -> str:
            source = self.variables[feature.input]
            if feature.level is not None:
                return f"{source.name}={source.levels[feature.level]}"
            return source.term.raised(feature.power)

        return tuple(map(name, self.features))

    @cached_property
    def used_variables(self) -> list[int]:
        return sorted({feature.input for feature in self.features})

    @cached_property
    def used(self) -> list[int]:
        """The inputs that some feature reads, directly or through an expression."""
        read = {name for place in self.used_variables for name in self.variables[place].term.columns}
        return [place for place, source in enumerate(self.inputs) if source.name in read]

    @property
    def has_expressions(self) -> bool:
        return any(self.variables[place].formula for place in self.used_variables)

    @property
    def is_straight(self) -> bool:
        """Whether a fit is a line, a plane or the like in the table's own columns."""
        return not self.has_expressions and all(feature.power == 1 for feature in self.features)

    @property
    def is_plain(self) -> bool:
        """Whether the features are just the inputs, as they stand."""
        every = [(place, 1, None) for place in range(len(self.inputs))]
        return [(feature.input, feature.power, feature.level) for feature in self.features] == every

    def worked_out(self, values: Sequence[Array]) -> Sequence[Array]:
        """One array for each variable: the inputs' own, then those of the expressions."""
        if not self.expressions:
            return values
        named = {source.name: x for source, x in zip(self.inputs, values, strict=True)}
        return [*values, *(source.term.at(named) for source in self.expressions)]

    @property
    def parameter_names(self) -> list[str]:
        return ["intercept", *self.names] if self.intercept else list(self.names)

    @property
    def size(self) -> int:
        """How many parameters a fit has."""
        return self.intercept + len(self.features)

    def design(self, values: Sequence[Array], *, centred: bool = True, out: Array | None = None) -> Array:
        """The design matrix for these input values: a column of ones if there is an intercept, then the features."""
        design = np.empty((len(values[0]), self.size), order="F") if out is None else out
        if self.intercept:
            design[:, 0] = 1.0
        values = self.worked_out(values)
        for place, feature in enumerate(self.features, self.intercept):
            x, column = values[feature.input], design[:, place]
            if feature.level is not None:
                np.equal(x, feature.level, out=column, casting="unsafe")
            elif not centred or feature.power == feature.anchor:
                column[:] = x if feature.power == 1 else x**feature.power
            else:
                np.subtract(x, self.variables[feature.input].centre, out=column)
                if feature.power > 1:
                    column *= design[:, place - 1]
        return design

    @cached_property
    def to_centred(self) -> Array:
        """The matrix that turns raw parameters into centred ones."""
        return self._matrix(+1)

    @cached_property
    def to_raw(self) -> Array:
        return self._matrix(-1)

    def expansion(self, sign: int) -> Iterator[tuple[int, int, Fraction]]:
        """The exact entries (row, column, value) of `to_centred` (+1) or `to_raw` (−1), by the binomial theorem."""
        if self.intercept:
            yield 0, 0, Fraction(1)
        for place, feature in enumerate(self.features, self.intercept):
            yield place, place, Fraction(1)
            order = feature.power - feature.anchor if feature.level is None else 0
            shift = Fraction(sign * self.variables[feature.input].centre)
            for lost in range(1, order + 1):
                yield (0 if lost == feature.power else place - lost), place, comb(order, lost) * shift**lost

    def with_intercept(self, params: Array) -> Array:
        """Parameters, along the last axis, with an intercept of zero put first if the fit has none."""
        return params if self.intercept else np.insert(params, 0, 0.0, axis=-1)

    def _matrix(self, sign: int) -> Array:
        matrix = np.zeros((self.size, self.size))
        for row, column, value in self.expansion(sign):
            matrix[row, column] = value
        return matrix


def _input(column: Column) -> Input:
    centre = 0.0 if column.kind == "category" else middle(column.values)
    return Input(column.name, column.kind, centre, column.levels, column.notation, term_of(column).formula)


def middle(values: Array) -> float:
    """One of the values, near their mean. Subtracting it keeps whole numbers whole and makes a constant exactly 0."""
    sample = values[:: 1 + len(values) // 1009]
    return float(sample[np.abs(sample - sample.mean()).argmin()])
