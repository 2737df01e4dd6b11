"""Where a loss is straight away from its corner, only the rows near the fit need be told apart.

All the far rows on one side cost just what their mean row does, counted as often. So a sample's minimum says which
rows are far, and two mean rows take their place. If each is still on its side at the smaller problem's minimum, that
is the whole problem's too. Portnoy and Koenker (1997).
"""

from collections.abc import Callable, Sequence

import numpy as np

from gd_regression.data.objectives import Weighted, weighed
from gd_regression.objective import Objective
from gd_regression.support.arrays import Array, Mask

FEWEST_ROWS = 2_000

Solver = Callable[[Objective, Array], tuple[Array, bool]]
"""From a start to the minimum, and whether it is the only one."""


def by_near_rows(objective: Objective, start: Array, solve: Solver) -> tuple[Array, bool]:
    """What `solve` gives on all the rows, from far fewer of them where that can be shown."""
    rows = len(objective.target)
    count = max(int(objective.design.size ** (2 / 3)), FEWEST_ROWS)
    if 4 * count > rows:
        return solve(objective, start)
    guess, _ = solve(objective.rows(np.random.default_rng(0).choice(rows, count, replace=False)), start)
    errors = objective.errors(guess)
    # A row far out is swung further by the same change in the fit.
    distances = np.abs(errors) / np.linalg.norm(objective.design, axis=1)
    while 2 * (count := 2 * count) <= rows:
        far = distances > np.partition(distances, count)[count]
        sides = [side for side in (far & (errors > 0), far & (errors < 0)) if side.any()]
        if not _pull_alike(objective, guess, sides):
            break
        params, unique = solve(_merged(objective, far, sides), guess)
        if _pull_alike(objective, params, sides):
            return params, unique
    return solve(objective, start)


def _pull_alike(objective: Objective, params: Array, sides: Sequence[Mask]) -> bool:
    slopes = objective.loss.slope(objective.errors(params))
    return all(slopes[side].min() == slopes[side].max() for side in sides)


def _merged(objective: Objective, far: Mask, sides: Sequence[Mask]) -> Objective:
    """The near rows, and then the mean row of each side."""
    weights = weighed(objective, np.ones(len(far)))
    shares = np.reshape(sides, (-1, len(far))) * weights
    totals = shares.sum(axis=1)
    design = np.vstack([objective.design[~far], shares @ objective.design / totals[:, None]])
    target = np.append(objective.target[~far], shares @ objective.target / totals)
    counted = np.append(weights[~far], totals)
    return Weighted(design, target, objective.loss, objective.weight, objective.penalty, weights=counted)
