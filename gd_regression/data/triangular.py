"""Upper triangular matrices: making them, inverting them, and judging how many digits they cost."""

import numpy as np

from gd_regression.support.arrays import Array

SMALL = 64


def triangle(matrix: Array) -> Array:
    """The R of a QR factorisation, square and with no negative number on its diagonal."""
    factor = np.zeros((matrix.shape[1], matrix.shape[1]))
    top = np.asarray(np.linalg.qr(matrix, mode="r"))
    factor[: len(top)] = top * np.where(top.diagonal() < 0, -1.0, 1.0)[:, None]
    return factor


def penalised(factor: Array, coefficients: Array, weight: float) -> Array:
    """The triangular factor once rows for the penalty weight·|coefficients @ params|² have joined the data's."""
    if not weight:
        return factor
    rows = np.vstack([factor, np.sqrt(weight) * coefficients])
    # QR keeps the digits of small rows only if the large ones come first.
    return triangle(rows[np.argsort(-np.abs(rows).max(axis=1), kind="stable")])


def invert(upper: Array) -> Array:
    """The inverse, by halves. No row is swapped, so this is back substitution, blind to units. NaN if singular."""
    if not upper.diagonal().all():
        return np.full_like(upper, np.nan)
    if len(upper) <= SMALL:
        return np.linalg.inv(upper).astype(np.float64)
    half, inverse = len(upper) // 2, np.zeros_like(upper)
    inverse[:half, :half], inverse[half:, half:] = invert(upper[:half, :half]), invert(upper[half:, half:])
    inverse[:half, half:] = -inverse[:half, :half] @ upper[:half, half:] @ inverse[half:, half:]
    return inverse


def condition(upper: Array) -> float:
    """The most times that any column is longer than its residual on the others: 1 if all are at right angles."""
    with np.errstate(all="ignore"):
        worst = np.linalg.norm(invert(upper / np.linalg.norm(upper, axis=0)), axis=1).max(initial=1.0)
    return np.inf if np.isnan(worst) else float(worst)
