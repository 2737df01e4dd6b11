"""What the page draws, in the units of its axes. The map of the loss is in the coordinates that are trained."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, product
from typing import Any

import numpy as np

from gd_regression.exact.problem import Problem
from gd_regression.lab.explain.explanation import Explanation
from gd_regression.lab.explain.worked import Worked, work
from gd_regression.lab.runs import Run
from gd_regression.pictures.playground.frames import SHAPE, Frames
from gd_regression.pictures.playground.state import Json
from gd_regression.support.arrays import Array
from gd_regression.support.display import Block

RAYS, RADII = 96, np.append(0, np.geomspace(0.0004, 4, 12))
LEVELS = 0.66 ** np.arange(0.5, 9)
"""The contours, as roots of a share of the map's greatest height."""
MOST_WORKED = 2_000
"""A history keeps no gradients, so updates are made again to be shown: up to this one."""


def landscape(problem: Problem, frames: Frames) -> Json:
    (a, b), prime = (frames[axis] for axis in "ab"), "" if problem.scale == "none" else "′"
    return {
        "frames": {"a": a, "b": b},
        "labels": [f"intercept a{prime}", f"slope b{prime}"],
        "stretched": not np.isclose((a[1] - a[0]) / (b[1] - b[0]), SHAPE),
        "best": None if problem.separation else problem.best.tolist(),
        "contours": _contours(problem, tuple(product(a, b))),
        "toRaw": problem.scaling.to_raw.tolist(),
    }


@lru_cache(maxsize=2)
def _contours(problem: Problem, corners: tuple[tuple[float, float], ...]) -> Any:
    """Every built-in loss is convex, so a ray from the minimum crosses each contour once."""

    def depths(offsets: Array) -> Array:  # under squared loss this root is a cone, which interpolates exactly
        return np.sqrt(np.maximum(problem.losses(problem.best[:, None] + offsets) - problem.best_loss, 0))

    farthest, turn = (np.array(corners) - problem.best).T, np.linspace(0, 2 * np.pi, RAYS, endpoint=False)
    valley = problem.valley_floor
    rays = valley.inverse @ [np.cos(turn), np.sin(turn)]
    rays *= np.linalg.norm(valley.root @ farthest, axis=0).max()
    levels = LEVELS * depths(farthest).max()
    tried = np.tile(RADII[:, None], RAYS)
    for _ in range(3):  # each guess is tried in its turn, which sharpens the corners of a loss such as mae
        along = np.maximum.accumulate(depths(tried[:, None] * rays))
        reach = np.array([np.interp(levels, *ray) for ray in zip(along.T, tried.T, strict=True)]).T
        if problem.is_quadratic:
            break
        tried = np.sort([*tried, *reach], axis=0)
    return (problem.best + reach[..., None] * rays.T).tolist()


def trail(run: Run, on: Problem) -> Json:
    """A run's path on a problem's map, and its gaps, as far as it stayed finite. With no minimum, its losses."""
    rows = slice(run.finite_rows)
    path = run.trained[rows] if run.scale == on.scale else run.path[rows] @ on.scaling.from_raw.T
    heights = run.losses if on.separation else run.gaps
    return {"steps": run.recorded[rows].tolist(), "path": _finite(path), "heights": _finite(heights[rows])}


def curve(problem: Problem, params: Array, frames: Frames) -> Any:
    """The predictions of these parameters, across the plot of the data."""
    x = np.linspace(frames["x"][0], frames["x"][1], 61)
    return _finite(np.column_stack([x, problem.model(params).predict(x)]))


def update(run: Run, row: int | None) -> Json:
    """The update that sets out from this row of the path; with no row, the formulas that every update follows."""
    if row is None:
        return {"blocks": blocks([Explanation(run, (), 0).formulas()])}
    step = int(run.recorded[row])
    made, coming = _updates(run)
    made += islice(coming, max(min(step + 1, MOST_WORKED) - len(made), 0))
    if step >= len(made):
        return {"blocks": blocks([f"Only the first {len(made):,} updates are worked."])}
    worked = made[step]
    arrows = {"from": _finite(worked.before), "downhill": _finite(-worked.gradient)}
    return {"blocks": blocks(Explanation(run, (worked,), 1).working()), "arrows": arrows}


@lru_cache(maxsize=1)
def _updates(run: Run) -> tuple[list[Worked], Iterator[Worked]]:
    return [], work(run.plan, run.lr)


def blocks(each: list[Block]) -> list[Json]:
    """What the terminal would print, as plain values. The page sets them as text, never as HTML."""
    return [
        {"kind": "Text", "text": one} if isinstance(one, str) else {"kind": type(one).__name__, **vars(one)}
        for one in each
    ]


def _finite(values: Array) -> Any:
    return np.clip(np.nan_to_num(values, nan=np.inf), -1e200, 1e200).tolist()
