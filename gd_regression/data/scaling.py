"""Scaling: a change of coordinates that alters the route of the descent and never its destination."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from gd_regression.data.condense import Condensed
from gd_regression.data.dataset import Dataset
from gd_regression.data.dependence import ROUNDING
from gd_regression.data.triangular import invert, penalised
from gd_regression.penalties import NO_PENALTY, Penalty, Units
from gd_regression.support.arrays import Array

Scale = Literal["none", "standard", "whiten"]
SCALES: tuple[Scale, ...] = get_args(Scale)
"""From the mildest to the strongest."""


@dataclass(frozen=True, eq=False)
class Scaling:
    """The matrices between the parameters as trained and the same fit in other terms."""

    name: Scale
    means: Array
    deviations: Array
    """Of each raw feature (ddof 0). Without an intercept nothing is centred, so these are taken about zero."""
    to_centred: Array
    to_raw: Array
    from_raw: Array


def penalty_sizes(data: Condensed, units: Units) -> Array:
    """What each coefficient is multiplied by before it is penalised. That of a constant feature keeps 1."""
    if units == "data":
        return np.ones(len(data.recipe.features))
    first, design = int(data.recipe.intercept), data.rows[:-1, :-1]
    varies = np.linalg.norm(design[first:, first:], axis=0) > ROUNDING * np.linalg.norm(design[:, first:], axis=0)
    return np.where(varies, np.linalg.norm((design @ data.recipe.to_centred)[first:, first:], axis=0), 1.0)


def scaling(data: Dataset, name: Scale, penalty: Penalty = NO_PENALTY, relative_ridge: float = 0.0) -> Scaling:
    """`relative_ridge` is the ridge as it weighs against mean(r²), which is what whitening must flatten."""
    recipe, first = data.recipe, int(data.recipe.intercept)
    design = (condensed := data.condensed).rows[:-1, :-1]
    raw = design @ recipe.to_centred
    means = raw[0, 1:] / raw[0, 0] if first else np.zeros(recipe.size)
    deviations = np.linalg.norm(raw[first:, first:], axis=0)

    if name == "none":
        return Scaling(name, means, deviations, recipe.to_centred, np.eye(recipe.size), np.eye(recipe.size))
    priced = penalty_sizes(condensed, penalty.units)
    if name == "whiten":
        root = penalised(design, priced[:, None] * recipe.to_raw[first:], relative_ridge)
        inverse = invert(root)
        return Scaling(name, means, deviations, inverse, recipe.to_raw @ inverse, root @ recipe.to_centred)

    spreads = (
        np.sqrt(deviations**2 + penalty.ridge * priced**2) if penalty.ridge else penalty_sizes(condensed, "standard")
    )
    sizes = np.concatenate([[1.0] * first, spreads])
    to_centred, to_raw, from_raw = recipe.to_centred / sizes, np.diag(1 / sizes), np.diag(sizes)
    if first:
        to_centred[0, 1:] = -design[0, 1:] @ to_centred[1:, 1:] / design[0, 0]
        to_raw[0, 1:], from_raw[0, 1:] = -means / sizes[1:], means
    return Scaling(name, means, deviations, to_centred, to_raw, from_raw)
