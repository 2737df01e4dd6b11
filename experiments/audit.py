"""Are the verdicts true, and do the remedies do what they say?

Each random problem gets one run at a random rate. Its verdict is held against a minimum found by SciPy, and against
the same run carried on for thirty times its steps. Its remedy is then followed to the letter.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog, minimize
from scipy.special import expit

import gd_regression as gd

Array = NDArray[np.float64]
LONGER, TOLERANCE = 30, 1e-6
COSTS: dict[str, Any] = {
    "mse": lambda r: (r**2, 2 * r),
    "half-mse": lambda r: (r**2 / 2, r),
    "huber": lambda r: (np.where(np.abs(r) < 1, r**2 / 2, np.abs(r) - 0.5), np.clip(r, -1, 1)),
    "log-cosh": lambda r: (np.logaddexp(r, -r) - np.log(2), np.tanh(r)),
    "mae": lambda r: (np.abs(r), np.sign(r)),
    "quantile:q=0.7": lambda r: (np.maximum(0.3 * r, -0.7 * r), np.where(r > 0, 0.3, -0.7)),
}
CORNERS = {"mae": (-1.0, 1.0), "quantile:q=0.7": (-0.3, 0.7)}


class Case(NamedTuple):
    data: gd.Dataset
    options: dict[str, Any]


def case(seed: int) -> Case:
    random = np.random.default_rng(seed)

    def pick(*choices: Any) -> Any:
        return choices[random.integers(len(choices))]

    def built_in(family: Any) -> str:
        return str(pick(*(name for name, part in family.choices().items() if part.is_built_in())))

    rows, width = pick(11, 31, 75, 201), pick(1, 1, 2, 3, 5)
    x = random.normal(size=(rows, width)) + pick(0, 0, 1) * random.normal(size=(rows, 1))
    signal = x @ random.normal(size=width) + 2 * random.normal()
    y = (signal + pick(0.1, 0.5, 1) * random.standard_t(4, rows)) * pick(1, 1, 10, 1000)
    data = gd.Dataset((x + pick(0, 1, 3)) * 10 ** random.uniform(0, pick(0.3, 1, 2), width), y)
    loss = pick("mse", "half-mse", pick(*COSTS), pick(*COSTS))
    if seed % 5 == 4:  # two classes, of which some separate
        noise = pick(0.3, 1, 3) * random.logistic(size=rows)
        loss, data = "logistic", gd.Dataset(data.x, signal + noise > np.quantile(signal + noise, pick(0.5, 0.8)))
    options = {
        "loss": loss,
        "optimizer": pick("gd", built_in(gd.Optimizer), built_in(gd.Optimizer)),
        "schedule": pick("constant", "constant", built_in(gd.Schedule)),
        "batch_size": pick(None, None, None, 1, 8),
        "ridge": 0 if loss in CORNERS else pick(0, 0, 0, 0.05),
        "scale": pick("none", "none", "standard", "whiten"),
        "steps": pick(100, 200, 400, 1000),
    }
    options["average_from"] = pick(0, 0, 0, 0, 1, options["steps"] // 2)
    try:
        good = gd.descend(data, "good", **options)[0].lr
    except gd.InputError:  # a pair of options that is refused, such as Newton on absolute loss
        return case(seed + 10**6)
    return Case(data, options | {"lr": float(f"{good * 10 ** random.uniform(-2, 1.5):.3g}")})


def _separate(turned: Array) -> bool:
    """Whether some direction has every row on its own class's side."""
    margin = linprog(-turned.sum(axis=0), -turned, np.zeros(len(turned)), bounds=(-1, 1)).fun
    return margin is not None and margin < -1e-7


def minimum(data: gd.Dataset, loss: str, ridge: float) -> Array:
    """The best predictions, or scores, found with nothing from the package. Infinite where classes separate."""
    design = np.column_stack([np.ones(len(data)), data.x])
    basis, factor = np.linalg.qr(design)
    if loss in CORNERS:
        dual = linprog(-data.y, A_eq=basis.T, b_eq=np.zeros(len(factor)), bounds=CORNERS[loss])
        return np.asarray(basis @ -dual.eqlin.marginals)
    turned = basis * (2 * data.y - 1)[:, None]
    if loss == "logistic" and not ridge and _separate(turned):
        return np.full(len(data), np.inf)
    slopes = np.linalg.inv(factor)[1:]

    def of_rows(scores: Array) -> Any:
        if loss == "logistic":
            return np.logaddexp(0, scores) - data.y * scores, expit(scores) - data.y
        return COSTS[loss](scores - data.y)

    def objective(place: Array) -> tuple[float, Array]:
        costs, pulls = of_rows(basis @ place)
        value = costs.mean() + ridge * np.sum((slopes @ place) ** 2)
        return value, basis.T @ pulls / len(data) + 2 * ridge * slopes.T @ slopes @ place

    place = basis.T @ data.y
    for _ in range(4):
        place = minimize(objective, place, jac=True, method="BFGS", tol=0.0).x
    return np.asarray(basis @ place)


def gaps(run: gd.Run, data: gd.Dataset, best: Array) -> Array:
    with np.errstate(all="ignore"):
        offsets = run.path[:, :1] + run.path[:, 1:] @ data.x.T - best
        return np.asarray(np.sqrt(np.mean(offsets**2, axis=1)) / (1 if run.problem.is_logistic else data.y.std()))


def carried_on(data: gd.Dataset, options: dict[str, Any]) -> gd.Run:
    """A schedule that was fitted to the run's length holds its last value; any other goes on."""
    steps, schedule = options["steps"], gd.Schedule.parse(options["schedule"])
    if any(schedule.at(step, steps) != schedule.at(step, LONGER * steps) for step in range(steps)):
        schedule = schedule.changed(length=steps)
    longer: dict[str, Any] = {"steps": LONGER * steps, "schedule": schedule, "driver": "numpy"}
    return gd.descend(data, **options | longer)[0]


def is_true(run: gd.Run, long: gd.Run, now: Array, later: Array) -> bool:
    if np.isinf(now[0]):  # there is no minimum, and it must say so
        return run.verdict != "converged" and ("separate" in run.finding or run.finite_rows < len(now))
    level, last = np.median(now[-len(now) // 10 :]), np.median(later[long.recorded > 0.75 * long.steps])
    blows_up = long.finite_rows < len(later) or last > 10 * max(level, now[0], 1)
    strides = np.linalg.norm(np.diff(run.path[-len(now) // 4 :] / np.abs(run.path).max(), axis=0), axis=1)
    advance = np.linalg.norm((run.path[-1] - run.path[-len(now) // 4]) / np.abs(run.path).max())
    never_moves_again = (long.path[long.recorded >= run.steps] == run.path[-1]).all()
    truths = {
        "converged": now[-1] < 2 * TOLERANCE and (last < 10 * TOLERANCE or "not last" in run.advice),
        "slow": not blows_up and (last < level or later.min() < TOLERANCE),
        "oscillating": not blows_up and strides.sum() > 1.1 * advance,
        "stalled": not blows_up and (last > level / 3 or never_moves_again),
        "diverged": blows_up or last > max(now[0], 1),
    }
    return bool(truths[run.verdict]) and (run.verdict == "converged" or now[-1] > TOLERANCE / 2)


def sweep_checks(data: gd.Dataset, options: dict[str, Any], run: gd.Run) -> Iterator[tuple[str, bool]]:
    """The run's rate is the middle one of a sweep. It is borderline if a rate a quarter off gets another verdict."""
    others = {key: value for key, value in options.items() if key != "lr"}
    shared = (
        gd.sweep(data, lr_range=(run.lr / 100, run.lr * 100), count=301, **others).best.verdicts[150] == run.verdict
    )
    yield "verdicts that a wide sweep shares", shared
    if all(near.verdict == run.verdict for near in gd.descend(data, [run.lr / 1.25, run.lr * 1.25], **others)):
        yield "the same, without borderline rates", shared


def checks(seed: int) -> Iterator[tuple[str, bool]]:
    data, options = case(seed)
    (run,), long = gd.descend(data, **options), carried_on(data, options)
    best = minimum(data, options["loss"], options["ridge"])
    yield "verdicts that are true", is_true(run, long, gaps(run, data, best), gaps(long, data, best))
    if not run.problem.separation:  # which a sweep refuses
        yield from sweep_checks(data, options, run)
    if run.problem.is_logistic:
        yield "classes found to separate just where they do", bool(run.problem.separation) == np.isinf(best[0])
    if run.verdict == "converged":
        return
    yield "failed runs with a remedy", run.remedy is not None
    if remedy := run.remedy:
        (advised,) = gd.descend(data, **remedy.options)
        if np.isinf(best[0]):  # the remedy is then a ridge
            best = minimum(gd.Dataset(data.x / data.x.std(axis=0), data.y), "logistic", remedy.options["ridge"])
        gap = gaps(advised, data, best)[-1]
        as_stated = advised.verdict == remedy.verdict and abs(gap - remedy.gap) < 0.01 * gap + TOLERANCE
        yield "remedies that do as stated", as_stated
        yield "remedies that keep the optimizer", remedy.options["optimizer"].split(":")[0] == options["optimizer"]
        if options["batch_size"]:
            yield "remedies that keep the batches", remedy.options["batch_size"] == options["batch_size"]
        else:
            yield "full-batch remedies that arrive", gap < 2 * TOLERANCE


def main(problems: int = 600, first: int = 0) -> dict[str, float]:
    results: dict[str, dict[int, bool]] = defaultdict(dict)
    for seed in range(first, first + problems):
        for name, holds in checks(seed):
            results[name][seed] = holds
    for name, found in results.items():
        misses = [seed for seed, holds in found.items() if not holds]
        print(f"{name}: {len(found) - len(misses)} of {len(found)}; not so for seeds {misses[:20]}")
    return {name: float(np.mean(list(found.values()))) for name, found in results.items()}


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
