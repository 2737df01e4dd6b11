"""Whether two classes separate, so that logistic loss has no minimum: Albert and Anderson (1984).

Turn each row of the other class about. The classes separate if some direction raises the scores of some rows and lowers
none, for along it the loss falls for ever. Otherwise positive multiples of the rows add up to nothing (Stiemke's
lemma). So look for the shortest sum that takes each row at least once. It is either nothing, or just such a direction.
That is least squares with no negative coefficient, which ends after finitely many steps: Lawson and Hanson (1974).
"""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.data.dependence import ROUNDING
from gd_regression.data.triangular import invert
from gd_regression.exact.lasso import ActiveSet
from gd_regression.support.arrays import Array, Mask
from gd_regression.support.display import counted
from gd_regression.support.errors import InputError, listing

SAMPLE_ROWS = 1_000
TIE = 1e-9
"""A row at so small an angle to the boundary lies on it. Rounding the inputs moves a row less."""


@dataclass(frozen=True, eq=False)
class Separation:
    target: str
    apart: Mask
    """The rows that can be predicted with certainty. The others lie on the boundary."""
    features: list[str]
    """Those that the boundary depends on."""

    def __str__(self) -> str:
        how = "with every row on its own side of a boundary"
        if not self.apart.all():
            how = f"in part, with a boundary that sets {counted(int(self.apart.sum()), 'row')} apart without a mistake"
        return f"The classes of {self.target} separate by {listing(self.features, 4)}, {how}"

    def to_dict(self) -> dict[str, Any]:
        return {"complete": bool(self.apart.all()), "rows_apart": int(self.apart.sum()), "features": self.features}

    def refusal(self) -> InputError:
        return InputError(
            f"{self}. So the loss has no minimum: it falls for ever as the coefficients grow. Add a penalty, such as "
            "--ridge 0.01 or --ridge auto."
        )


_found: WeakKeyDictionary[Dataset, Separation | None] = WeakKeyDictionary()


def separation_of(data: Dataset) -> Separation | None:
    """For data of two classes and independent features."""
    if data not in _found:
        _found[data] = _search(data)
    return _found[data]


def _search(data: Dataset) -> Separation | None:
    stride = len(data) // max(SAMPLE_ROWS, 20 * data.recipe.size)
    if stride > 1 and overlap_everywhere(data, stride):
        return None
    rows, turn = _turned_rows(data)
    apart, moved = np.zeros(len(data), dtype=bool), np.zeros(data.recipe.size, dtype=bool)
    sizes = np.linalg.norm(data.factor[:, :-1] @ data.recipe.to_centred, axis=0)
    # One direction need not raise every row that can be raised, so look again among the rest.
    while not apart.all() and (direction := _shortest_sum(rows[~apart])[0]).any():
        apart |= rows @ direction > TIE
        parts = np.abs(data.recipe.to_raw @ turn @ direction) * sizes
        moved |= parts > TIE**0.5 * parts[data.recipe.intercept :].max()
    features = [name for name, moves in zip(data.features, moved[data.recipe.intercept :], strict=True) if moves]
    return Separation(data.target, apart, features) if apart.any() else None


def overlap_everywhere(data: Dataset, stride: int = 1) -> bool:
    """Whether every direction lowers one of these rows, so that they alone fix a minimum."""
    direction, held = _shortest_sum(_turned_rows(data, stride)[0])
    return not direction.any() and held == data.recipe.size


def _turned_rows(data: Dataset, stride: int = 1) -> tuple[Array, Array]:
    """The rows, whitened, of length 1 and turned about for the other class; and the matrix that whitens them."""
    turn = invert(data.factor[:-1, :-1])
    rows = data.recipe.design([x[::stride] for x in data.points.values]) @ turn
    rows *= ((2 * data.y[::stride] - 1) / np.maximum(np.linalg.norm(rows, axis=1), 1e-300))[:, None]
    return rows, turn


def _shortest_sum(rows: Array) -> tuple[Array, int]:
    """Its direction, or zeros if it is nothing; and how many rows it takes more than once."""
    active, total = ActiveSet(rows.T), rows.sum(axis=0)
    for _ in range(50 * rows.shape[1] + 50):
        extra = active.mixes @ (-total @ active.basis)
        if (extra < 0).any():
            active.slide(extra - active.values)
            continue
        active.values, shortest = extra, total - active.basis @ (total @ active.basis)
        shortest -= active.basis @ (shortest @ active.basis)  # a second pass mends the first one's rounding
        if (length := np.linalg.norm(shortest)) <= ROUNDING * (len(rows) + extra.sum()):
            break
        rises = rows @ (shortest / length)
        if rises.min() >= -TIE:
            return (shortest / length if rises.max() > TIE else 0 * total), len(extra)
        active.admit(int(rises.argmin()), 1.0)
    return 0 * total, len(active.places)
