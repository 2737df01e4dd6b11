"""Find the features that add nothing: constants, and exact combinations of earlier ones."""

import numpy as np

from gd_regression.data.features import Recipe
from gd_regression.data.triangular import invert
from gd_regression.support.arrays import EPS, Array

ROUNDING = 100 * EPS


def dependent_features(recipe: Recipe, design: Array) -> list[int]:
    """The features whose residual on the earlier ones is no more than the rounding of the inputs could explain.

    That bound is 100·eps·Σ|cⱼ|·‖xⱼ‖ over the combination c, the column itself included. `design` is condensed.
    """
    blur = _blur(recipe, design)
    if all_distinct(invert(design), blur):
        return []
    basis = np.zeros((recipe.size, len(design)))  # orthonormal rows spanning the kept columns
    mixes = np.zeros((recipe.size, recipe.size))  # each of those rows as a combination of columns
    dependent = []
    for place, column in enumerate(design.T):
        shares = basis[:place] @ column
        shares += basis[:place] @ (column - shares @ basis[:place])  # a second pass mends the first one's rounding
        residual = column - shares @ basis[:place]
        mix = -shares @ mixes[:place]
        mix[place] = 1.0
        size = np.linalg.norm(residual)
        if size <= ROUNDING * (np.abs(mix) @ blur):
            dependent.append(place - recipe.intercept)
        else:
            basis[place], mixes[place] = residual / size, mix / size
    return dependent


def all_distinct(inverse: Array, blur: Array) -> bool:
    """The same test for all columns at once: each column of a factor's inverse is a combination over its residual."""
    with np.errstate(all="ignore"):
        return bool(np.all(ROUNDING * (blur @ np.abs(inverse)) < 1))


def _blur(recipe: Recipe, design: Array) -> Array:
    """How far each centred column moves, in units of eps, when its input is rounded.

    For x itself that is its uncentred norm. A centred power is as uncertain, relative to its size, as x − c is.
    """
    centred = np.linalg.norm(design, axis=0)
    blur: Array = np.linalg.norm(design @ recipe.to_centred, axis=0)
    for place, feature in enumerate(recipe.features, recipe.intercept):
        if feature.power > max(feature.anchor, 1) and centred[place - 1]:
            blur[place] = blur[place - 1] * (centred[place] / centred[place - 1])
    return blur
