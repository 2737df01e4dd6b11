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

from gd_regression.support.arrays import Array
from gd_regression.tables.column import PLAIN, Column, Kind, Notation


@dataclass(frozen=True)
class Input:
    """What the recipe remembers of one x column."""

    name: str
    kind: Kind = "number"
    centre: float = 0.0
    levels: tuple[str, ...] = ()
    notation: Notation = PLAIN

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
    power: int = 1
    level: int | None = None
    anchor: int = 0
    """Centred, this is x^anchor · (x − c)^(power − anchor): powers below `anchor` are not in the fit to lean on."""


@dataclass(frozen=True)
class Recipe:
    inputs: tuple[Input, ...]
    features: tuple[Feature, ...]
    intercept: bool

    @classmethod
    def of(cls, columns: Sequence[Column], degree: int, intercept: bool) -> Self:
        """A category's first level is its baseline. With no intercept to stand for it, the first category has none."""
        inputs, features, has_baseline = [], [], intercept
        for index, column in enumerate(columns):
            if column.kind == "category":
                inputs.append(Input(column.name, column.kind, levels=column.levels, notation=column.notation))
                # A lone level still gets its column, so that it is left out by name like any constant.
                levels = range(has_baseline or column.zero_first, len(column.levels)) or range(1)
                has_baseline = True
                features += [Feature(index, level=level) for level in levels]
            else:
                inputs.append(Input(column.name, column.kind, middle(column.values), notation=column.notation))
                features += [Feature(index, power) for power in range(1, degree + 1)]
        return cls(tuple(inputs), (), intercept).keeping(features)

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
    def names(self) -> tuple[str, ...]:
        def name(feature: Feature) -> str:
            source = self.inputs[feature.input]
            if feature.level is not None:
                return f"{source.name}={source.levels[feature.level]}"
            return source.name if feature.power == 1 else f"{source.name}^{feature.power}"

        return tuple(map(name, self.features))

    @property
    def used(self) -> list[int]:
        """The inputs that some feature reads."""
        return sorted({feature.input for feature in self.features})

    @property
    def size(self) -> int:
        """How many parameters a fit has."""
        return self.intercept + len(self.features)

    def design(self, values: Sequence[Array], *, centred: bool = True, out: Array | None = None) -> Array:
        """The design matrix for these input values: a column of ones if there is an intercept, then the features."""
        design = np.empty((len(values[0]), self.size), order="F") if out is None else out
        if self.intercept:
            design[:, 0] = 1.0
        for place, feature in enumerate(self.features, self.intercept):
            x, column = values[feature.input], design[:, place]
            if feature.level is not None:
                np.equal(x, feature.level, out=column, casting="unsafe")
            elif not centred or feature.power == feature.anchor:
                column[:] = x if feature.power == 1 else x**feature.power
            else:
                np.subtract(x, self.inputs[feature.input].centre, out=column)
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
            shift = Fraction(sign * self.inputs[feature.input].centre)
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


def middle(values: Array) -> float:
    """One of the values, near their mean. Subtracting it keeps whole numbers whole and makes a constant exactly 0."""
    sample = values[:: 1 + len(values) // 1009]
    return float(sample[np.abs(sample - sample.mean()).argmin()])
