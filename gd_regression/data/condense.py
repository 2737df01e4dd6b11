"""Condense any number of rows into a few that have the same sum of squares for every fit.

If [X y] = QR with Q orthonormal, then |Xw − y|² = |R·(w, −1)|² for all w. So R, a small triangle, is a dataset
on which squared loss and its gradient are those of the original.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from gd_regression.data.features import Recipe, middle
from gd_regression.support.arrays import Array

BLOCK_CELLS = 2**16
# Cholesky squares the condition number: under this one it keeps about 11 digits, at a fraction of the cost of QR.
CHOLESKY_CONDITION = 300.0
QR_IS_CHEAP_CELLS = 20_000


def row_blocks(rows: int, width: int) -> Iterator[slice]:
    """Stretches of rows small enough to stay in the processor's cache."""
    size = max(BLOCK_CELLS // width, min(4 * width, 1024))
    return (slice(first, first + size) for first in range(0, rows, size))


def condense(recipe: Recipe, values: Sequence[Array], y: Array) -> Array:
    """The square upper triangular factor R of [centred design, y]."""
    shift = middle(y) if recipe.intercept else 0.0
    width = recipe.size + 1

    def blocks() -> Iterator[Array]:
        block = np.empty((0, width))
        for rows in row_blocks(len(y), width):
            if len(block) != len(y[rows]):
                block = np.empty((len(y[rows]), width), order="F")
            recipe.design([x[rows] for x in values], out=block[:, :-1])
            np.subtract(y[rows], shift, out=block[:, -1])
            yield block

    factor = _by_cholesky(blocks(), width) if len(y) * width > QR_IS_CHEAP_CELLS else None
    if factor is None:
        factor = np.zeros((width, width))
        for block in blocks():
            factor = triangle(np.vstack([factor, block]) if factor.any() else block)
    factor[0, -1] += shift * factor[0, 0]
    return factor


def triangle(matrix: Array) -> Array:
    """The R of a QR factorisation, square and with no negative number on its diagonal."""
    factor = np.zeros((matrix.shape[1], matrix.shape[1]))
    top = np.asarray(np.linalg.qr(matrix, mode="r"))
    factor[: len(top)] = top * np.where(top.diagonal() < 0, -1.0, 1.0)[:, None]
    return factor


def condition(matrix: Array) -> float:
    """The condition number once every column has length 1."""
    sizes = np.linalg.svd(matrix / np.linalg.norm(matrix, axis=0), compute_uv=False)
    return float(sizes[0] / max(sizes[-1], 1e-300))


def _by_cholesky(blocks: Iterator[Array], width: int) -> Array | None:
    gram = np.zeros((width, width))
    for block in blocks:
        gram += block.T @ block
    try:
        factor = np.linalg.cholesky(gram).T.astype(np.float64)
        return factor if np.isfinite(factor).all() and condition(factor) < CHOLESKY_CONDITION else None
    except np.linalg.LinAlgError:
        return None
