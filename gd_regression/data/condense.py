"""Condense any number of rows into a few that have the same sum of squares for every fit.

If [X y] = QR with Q orthonormal, then |Xw − y|² = |R·(w, −1)|² for all w. So R, a small triangle, is a dataset
on which squared loss and its gradient are those of the original.

QR finds R safely. Cholesky of the Gram matrix finds it several times faster, but only where the columns point in
clearly different directions. Where they do not, a pilot factor from a sample of rows can usually turn them apart.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from gd_regression.data.features import Recipe, middle
from gd_regression.data.triangular import condition, invert, triangle
from gd_regression.support.arrays import EPS, Array, Indices

BLOCK_CELLS = 2**16
QR_IS_CHEAP_CELLS = 50_000
CHOLESKY_CONDITION = 50.0
"""Cholesky squares the condition number: under this one it keeps about 12 digits."""
ONE_THREAD_PRODUCTS = 400_000
"""OpenBLAS shares any more among the cores, and on a narrow block they wait for each other longer than they work."""
PILOT_CONDITION = 1e5
PILOT_ROWS = 1_000


@dataclass(frozen=True, eq=False)
class Condensed:
    """Condensed rows on their own. They can be merged, and cut to fewer features, with no look at the real ones."""

    recipe: Recipe
    rows: Array
    """The factor, scaled so that its sum of squares is the real rows' mean square."""
    weight: float
    """That of all the real rows, or their number."""

    def merged(self, other: Condensed) -> Condensed:
        weight = self.weight + other.weight
        both = [np.sqrt(each.weight / weight) * each.rows for each in (self, other)]
        return Condensed(self.recipe, triangle(np.vstack(both)), weight)

    def narrowed(self, recipe: Recipe) -> Condensed:
        """For a recipe with only some of these features."""
        if recipe is self.recipe:
            return self
        places = {feature: place for place, feature in enumerate(self.recipe.features, recipe.intercept)}
        kept = np.array([0] * recipe.intercept + [places[feature] for feature in recipe.features])
        return Condensed(recipe, self.of_columns(kept), self.weight)

    def of_columns(self, kept: Indices) -> Array:
        return triangle(self.rows[:, np.append(kept, -1)])

    def mean_squares(self, centred: Array) -> Array:
        """mean(r²) for each column of parameters."""
        return np.asarray(((self.rows[:, :-1] @ centred - self.rows[:, -1:]) ** 2).sum(axis=0))


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    """Stretches of rows small enough to stay in the processor's cache."""
    size = max(BLOCK_CELLS // width, min(4 * width, 1024))
    return (slice(first, first + size) for first in range(0, rows, size))


def condense(recipe: Recipe, values: Sequence[Array], y: Array, weights: Array | None = None) -> Array:
    """The square upper triangular factor R of [centred design, y]. A row times √w counts w times in every square."""
    shift = middle(y) if recipe.intercept else 0.0
    width = recipe.size + 1

    def blocks(stride: int = 1) -> Iterator[Array]:
        inputs, target, block = [x[::stride] for x in values], y[::stride], np.empty((0, width))
        for rows in row_blocks(len(target), width):
            if len(block) != len(target[rows]):
                block = np.empty((len(target[rows]), width), order="F")
            recipe.design([x[rows] for x in inputs], out=block[:, :-1])
            np.subtract(target[rows], shift, out=block[:, -1])
            if weights is not None:
                block *= np.sqrt(weights[::stride][rows, None])
            yield block

    factor = None
    if len(y) * recipe.size > QR_IS_CHEAP_CELLS:
        stride = len(y) // max(PILOT_ROWS, 4 * width)
        factor = _by_cholesky(blocks(), _pilot(_by_qr(blocks(stride))) if stride >= 4 else None)
    if factor is None:
        factor = _by_qr(blocks())
    factor[0, -1] += shift * factor[0, 0]
    return factor


def _by_qr(blocks: Iterator[Array]) -> Array:
    factor = triangle(next(blocks))
    for block in blocks:
        factor = triangle(np.concatenate([factor.T, block.T], axis=1).T)  # stacked in LAPACK's own memory order
    return factor


def _pilot(sample: Array) -> Array | None:
    """The sample's factor, if the columns need turning apart and it can be trusted to do so."""
    sample[-1, -1] = max(sample[-1, -1], EPS * np.linalg.norm(sample[:, -1]))  # the sample may fit perfectly
    needed = CHOLESKY_CONDITION / 2 < condition(sample) < np.inf
    return sample if needed and condition(sample[:-1, :-1]) < PILOT_CONDITION else None


def _by_cholesky(blocks: Iterator[Array], pilot: Array | None) -> Array | None:
    if pilot is not None:
        turn = invert(pilot)
        blocks = ((turn.T @ block.T).T for block in blocks)
    try:
        factor = np.linalg.cholesky(sum(map(gram, blocks)), upper=True).astype(np.float64)
    except np.linalg.LinAlgError:
        return None
    if condition(factor) > CHOLESKY_CONDITION:
        return None
    return factor if pilot is None else factor @ pilot


def gram(block: Array) -> Array:
    """blockᵀ·block, for one block or for each of a stack."""
    rows, width = block.shape[-2:]
    size = ONE_THREAD_PRODUCTS // width**2
    parts = np.split(block, range(size, rows, size), axis=-2) if size >= 4 * width else [block]
    return np.asarray(sum(part.mT @ part for part in parts))
