"""Scaling: a change of coordinates that alters the route of the descent and never its destination."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.data.triangular import invert, penalised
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


def scaling(data: Dataset, name: Scale, ridge: float = 0.0, relative_ridge: float = 0.0) -> Scaling:
    """`relative_ridge` is the ridge as it weighs against mean(r²), which is what whitening must flatten."""
    recipe, first = data.recipe, int(data.recipe.intercept)
    design = data.factor[:-1, :-1] / np.sqrt(len(data))
    raw = design @ recipe.to_centred
    means = raw[0, 1:] / raw[0, 0] if first else np.zeros(recipe.size)
    deviations = np.linalg.norm(raw[first:, first:], axis=0)

    if name == "none":
        return Scaling(name, means, deviations, recipe.to_centred, np.eye(recipe.size), np.eye(recipe.size))
    if name == "whiten":
        root = penalised(design, recipe.to_raw[first:], relative_ridge)
        inverse = invert(root)
        return Scaling(name, means, deviations, inverse, recipe.to_raw @ inverse, root @ recipe.to_centred)

    sizes = np.concatenate([[1.0] * first, np.sqrt(deviations**2 + ridge)])
    to_centred, to_raw, from_raw = recipe.to_centred / sizes, np.diag(1 / sizes), np.diag(sizes)
    if first:
        to_centred[0, 1:] = -design[0, 1:] @ to_centred[1:, 1:] / design[0, 0]
        to_raw[0, 1:], from_raw[0, 1:] = -means / sizes[1:], means
    return Scaling(name, means, deviations, to_centred, to_raw, from_raw)
