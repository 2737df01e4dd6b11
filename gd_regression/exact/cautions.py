"""What may be wrong with a least-squares fit: a row that rules it, a curve that it misses, features that overlap.

All three come from the triangular factor R and one pass over the rows. The columns of design·R⁻¹ are orthonormal
features, so a row's leverage is its squared length there.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from gd_regression.data.condense import row_blocks
from gd_regression.data.dataset import Dataset
from gd_regression.data.triangular import invert, triangle
from gd_regression.exact.closed_form import LeastSquares
from gd_regression.support.arrays import EPS, Array, Indices

MOST_COOK = 1.0
CURVED_BELOW = 0.001
MOST_INFLATION = 10.0
HALF_THE_DIGITS = EPS**0.5


@dataclass(frozen=True, eq=False)
class Cautions:
    fit: LeastSquares
    rows: Indices
    """Among the training rows, those with a Cook's distance above 1, in the table's order. Cook (1977)."""
    distances: Array
    """Theirs. A row that alone decides a coefficient has an infinite one."""
    leverages: Array
    curve_p: float
    """The chance that the squares and cubes of the fitted values would help so much by luck. Ramsey's RESET (1969)."""
    inflations: dict[str, float]
    """Of the features whose variance the others inflate more than tenfold."""

    @classmethod
    def of(cls, fit: LeastSquares) -> Self:
        data = fit.data
        inverse = invert(data.factor[:-1, :-1])
        inflations = zip(fit.features, _inflations(data, inverse).tolist(), strict=True)
        collinear = {name: value for name, value in inflations if value > MOST_INFLATION}
        # The residuals of a perfect fit are rounding, in which no pattern means anything.
        if not fit.uncertainty or fit.rmse <= HALF_THE_DIGITS * data.y_scale + 100 * EPS * data.y_rms:
            return cls(fit, np.empty(0, dtype=np.intp), np.empty(0), np.empty(0), np.nan, collinear)
        found, curve_p = _scan(fit, inverse)
        rows = found[0].astype(np.intp)
        order = np.argsort(data.points.lines_of(rows))
        return cls(fit, rows[order], found[1, order], found[2, order], curve_p, collinear)

    @property
    def influential_lines(self) -> list[int]:
        """Lines of the file, or for a table in memory its rows from 1."""
        return list(map(int, self.fit.data.points.lines_of(self.rows)))

    @property
    def curved(self) -> bool:
        return self.curve_p < CURVED_BELOW

    @property
    def collinear(self) -> list[str]:
        return list(self.inflations)

    def to_dict(self) -> dict[str, Any]:
        return {"influential_lines": self.influential_lines, "curved": self.curved, "collinear": self.collinear}


def _scan(fit: LeastSquares, inverse: Array) -> tuple[Array, float]:
    """A column (row, Cook's distance, leverage) for each influential row, and the p-value of the test for a curve."""
    data, size = fit.data, fit.recipe.size
    weights, values = data.points.relative_weights, data.points.values
    unit = size * fit.residual_variance / data.points.mean_weight
    turns = np.vstack([inverse.T, _standard_fit(data, inverse), fit.centred])
    found, products = [np.empty((3, 0))], np.zeros((size + 3, 3))
    for rows in row_blocks(len(data), size + 3):
        design = fit.recipe.design([x[rows] for x in values])
        # Its rows: the orthonormal features, the squares and cubes of the fitted values, and the residuals.
        block = np.empty((size + 3, len(design)))
        np.matmul(turns, design.T, out=block[:-1])
        np.subtract(data.y[rows], block[-2], out=block[-1])
        np.multiply(block[-3] ** 2, block[-3], out=block[-2])
        block[-3] **= 2
        if weights is not None:
            block *= np.sqrt(weights[rows])
        products += np.matvec(block, block[-3:]).T  # thrice as quick as so thin a matrix product
        leverages, squares = np.einsum("ij,ij->j", block[:size], block[:size]), block[-1] ** 2
        most = leverages.max()
        if most < 0.5 and squares.max() * most <= MOST_COOK * unit * (1 - most) ** 2:  # as in nearly every block
            continue
        free = np.maximum(1 - leverages, HALF_THE_DIGITS)
        distances = np.where(free > HALF_THE_DIGITS, squares * leverages / (free**2 * unit), np.inf)
        swaying = np.flatnonzero(distances > MOST_COOK)
        found.append(np.array([rows.start + swaying, distances[swaying], leverages[swaying]]))
    return np.hstack(found), _curve_p(products[:size, :2], products[size:], len(data) - size)


def _standard_fit(data: Dataset, inverse: Array) -> Array:
    """Parameters that give the fitted values less their mean, at unit size. A level fit takes any direction."""
    first = int(data.recipe.intercept)
    shares = data.factor[first:-1, -1] if data.factor[first:-1, -1].any() else np.ones(len(data.features))
    return np.asarray(inverse[:, first:] @ shares * (np.sqrt(len(data)) / np.linalg.norm(shares)))


def _curve_p(overlaps: Array, products: Array, freedom: int) -> float:
    """The F test for adding the two powers. Where the fitted values are few, the features may span them already."""
    sizes = np.sqrt(products.diagonal()[:2])
    left, directions = np.linalg.eigh((products[:2, :2] - overlaps.T @ overlaps) / np.outer(sizes, sizes))
    new = left > HALF_THE_DIGITS
    added, freedom = int(new.sum()), freedom - int(new.sum())
    if not added or freedom < 1:
        return np.nan
    from scipy.special import betainc

    gain = np.sum((products[2, :2] / sizes @ directions)[new] ** 2 / left[new])
    return float(betainc(freedom / 2, added / 2, max(1 - gain / products[2, 2], 0)))


def _inflations(data: Dataset, inverse: Array) -> Array:
    """Each feature's sum of squares, over what is left of it once the features of other columns are taken out.

    Those of its own column are spared: x and x² must overlap, as must the levels of a category.
    """
    recipe, first = data.recipe, int(data.recipe.intercept)
    spreads = np.linalg.norm((data.factor[:-1, :-1] @ recipe.to_centred)[first:], axis=0)
    kin = defaultdict(list)
    for place, feature in enumerate(recipe.features, first):
        term = recipe.variables[feature.input].term
        kin[term.columns[0] if len(term.columns) == 1 else term.name].append(place)
    inflations = np.ones(recipe.size)
    for own in kin.values():
        # These rows of R⁻¹ are a root of the inverse of what is left of the group.
        left = np.linalg.solve(triangle(inverse[own].T).T, recipe.to_centred[np.ix_(own, own)])
        inflations[own] = (spreads[own] / np.linalg.norm(left, axis=0)) ** 2
    return inflations[first:]
