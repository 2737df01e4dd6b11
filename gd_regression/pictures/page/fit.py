"""A finished fit as one web page: what the terminal says, with pictures."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gd_regression.data.model import Model
from gd_regression.exact.problem import Problem
from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.page.backdrop import Backdrops
from gd_regression.pictures.page.render import rendered
from gd_regression.pictures.stills.fit import Still
from gd_regression.pictures.style import Style
from gd_regression.support.arrays import Array
from gd_regression.support.display import Block, number

MOST_EFFECTS = 40
NARROWEST_AXIS = 290
"""In pixels, on a phone."""


class Effect(NamedTuple):
    """One row of the plot of coefficients."""

    name: str
    estimate: str
    interval: str
    places: list[float]
    """Of the interval's low end, the estimate and the high end, as shares of the axis."""
    spans_zero: bool


class Effects:
    """The coefficients on one axis. To be comparable, each is drawn times a typical change of its feature."""

    def __init__(self, model: Model, problem: Problem) -> None:
        features = model.recipe.features
        self.scaled = [feature.level is None and len(features) > 1 for feature in features]
        """A category's level changes by 1, and a lone feature has no other to be compared with."""
        intervals: Array = getattr(model, "intervals", np.full((len(model.params), 2), np.nan))[1:]
        self.has_intervals = bool(np.isfinite(intervals).all())
        low, high = intervals.T if self.has_intervals else (model.coefficients, model.coefficients)
        values = np.column_stack([low, model.coefficients, high])
        drawn = values * np.where(self.scaled, problem.scaling.deviations, 1)[:, None]
        shown = np.sort(np.argsort(-np.abs(drawn[:, 1]), kind="stable")[:MOST_EFFECTS])

        axis = Axis.around("", drawn[shown], 0.0, margin=0.08)
        places, labels = axis.ticks(NARROWEST_AXIS, upright=False)
        self.zero, self.ticks = float(axis.share(0)), list(zip(axis.share(places).tolist(), labels, strict=True))
        self.rows = [self._row(model.features[at], values[at], axis.share(drawn[at])) for at in shown]

    def _row(self, name: str, values: Array, places: Array) -> Effect:
        low, estimate, high = (number(value, 4) for value in values)
        interval = f"{low} to {high}" if self.has_intervals else ""
        return Effect(name, estimate, interval, places.tolist(), self.has_intervals and values[0] < 0 < values[2])


def fit_page(
    model: Model,
    problem: Problem,
    fit: Still,
    more: Mapping[str, Still | None],
    blocks: Sequence[Block],
    notes: Sequence[str],
    style: Style,
) -> str:
    """The blocks begin with a heading and the answer, which the pictures follow. Any `more` come last."""
    data = problem.data
    heading, answer, *rest = blocks
    return rendered(
        "fit.html",
        Backdrops(style.theme),
        title=style.title or f"Fitting {data.target}",
        heading=heading,
        answer=answer,
        rest=rest,
        notes=notes,
        target=model.fitted,
        fit=fit,
        more={name: still for name, still in more.items() if still},
        exact=np.array_equal(model.raw, problem.minimum.raw),
        effects=Effects(model, problem),
    )
