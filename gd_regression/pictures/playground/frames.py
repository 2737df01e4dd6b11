"""How much each plot and the slider show. A frame stays put while it still serves, so that little jumps about."""

from collections.abc import Mapping

import numpy as np

from gd_regression.lab.runs import Run
from gd_regression.lab.scan import rate_span
from gd_regression.support.arrays import Array

Frames = Mapping[str, list[float]]
"""The two ends of each axis: x, y, a, b and rate."""

SHAPE = 1.2
"""A plot's width over its height."""
MOST_WIDENING = 3.0
"""Up to this, the map is widened so that its angles are true."""


def frames(run: Run, before: Frames) -> Frames:
    data = run.problem.data
    return {
        "x": _around(data.x, before.get("x")),
        "y": _around(data.y, before.get("y")),
        **map_frames(run, before),
        "rate": _rates(run, before.get("rate")),
    }


def _holds(ends: list[float], low: float, high: float) -> bool:
    margin = 0.03 * (ends[1] - ends[0])
    return ends[0] + margin <= low and high <= ends[1] - margin


def _around(values: Array, before: list[float] | None) -> list[float]:
    low, high = float(values.min()), float(values.max())
    if before and _holds(before, low, high) and (len(values) < 5 or high - low > (before[1] - before[0]) / 5):
        return before
    margin = 0.14 * (high - low or abs(low) or 1.0)
    return [low - margin, high + margin]


def map_frames(run: Run, before: Frames) -> Frames:
    """Centred on the minimum, since a zig-zag swings as far beyond it as it began before it."""
    problem, start = run.problem, run.trained[0]
    ends = np.sort([start, problem.best], axis=0).T
    if "a" in before and all(_holds(before[axis], *pair) for axis, pair in zip("ab", ends, strict=True)):
        return {axis: before[axis] for axis in "ab"}
    root, offset = problem.valley_floor.root, start - problem.best
    height = max(float(np.linalg.norm(root @ offset)), problem.data.y_scale * problem.stiffness**0.5)
    reach = 1.35 * np.maximum(np.abs(offset), 0.3 * height / np.linalg.norm(root, axis=0))
    true = np.array([SHAPE, 1]) * max(reach[0] / SHAPE, reach[1])
    reach = true if (true <= MOST_WIDENING * reach).all() else reach
    return dict(zip("ab", np.array([problem.best - reach, problem.best + reach]).T.tolist(), strict=True))


def _rates(run: Run, before: list[float] | None) -> list[float]:
    low, high = rate_span(run.plan)
    wanted = [min(30 * low, run.lr), max(high / 3, run.lr)]
    serves = before and before[0] <= run.lr <= before[1] and np.abs(np.log10(np.divide(before, wanted))).max() < 0.4
    return before if before and serves else wanted
