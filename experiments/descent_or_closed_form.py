"""Descent or the closed form: which is quicker, and which has more digits right, as rows and features grow?

Both begin by condensing the rows, so a step of descent costs nothing per row.
"""

from collections.abc import Callable, Sequence
from time import perf_counter

import numpy as np
from common import save
from matplotlib.figure import Figure
from numpy.typing import NDArray

import gd_regression as gd

Array = NDArray[np.float64]
USUAL_ROWS, USUAL_FEATURES = 5_000, 10


def closed_form(data: gd.Dataset) -> Array:
    return gd.least_squares(data).coefficients


def descent(data: gd.Dataset) -> Array:
    """Stop when the gradient has fallen to 1e-10 of its first size. The rate suits independent standard features."""
    updates = gd.iterate(data, lr=0.3, steps=10_000)
    enough = 1e-10 * np.linalg.norm(next(updates).gradient)
    return next(update.params[1:] for update in updates if np.linalg.norm(update.gradient) < enough)


def trial(method: Callable[[gd.Dataset], Array], rows: int, features: int) -> tuple[float, float]:
    """The best time of three, from arrays to coefficients, and the digits right: y has no noise to hide the truth."""
    random = np.random.default_rng(0)
    x, truth = random.normal(size=(rows, features)), random.uniform(1, 2, features)
    y, times = 3 + x @ truth, []
    for _ in range(3):
        began = perf_counter()
        found = method(gd.Dataset(x, y))
        times.append(perf_counter() - began)
    return min(times), -np.log10(max(np.abs(found / truth - 1).max(), 1e-16))


def main(
    rows: Sequence[int] = (100, 1_000, 10_000, 100_000, 1_000_000), features: Sequence[int] = (2, 8, 30, 100, 300)
) -> dict[str, float]:
    """Return the fewest digits that each method had right."""
    series = {
        f"rows, with {USUAL_FEATURES} features": {count: (count, USUAL_FEATURES) for count in rows},
        f"features, with {USUAL_ROWS:,} rows": {count: (USUAL_ROWS, count) for count in features},
    }
    methods = {"closed form": closed_form, "descent": descent}
    figure = Figure((9, 6), layout="constrained")
    grid = figure.subplots(2, 2, sharex="col", sharey="row")
    fewest = dict.fromkeys(methods, np.inf)
    for (above, below), (label, shapes) in zip(grid.T, series.items(), strict=True):
        for name, method in methods.items():
            seconds, digits = np.array([trial(method, *shape) for shape in shapes.values()]).T
            fewest[name] = min(fewest[name], digits.min())
            print(f"{name:11} on {max(shapes):,} {label}: {1000 * seconds[-1]:.0f} ms, {digits[-1]:.1f} digits")
            above.loglog(list(shapes), seconds, "o-", label=name)
            below.semilogx(list(shapes), digits, "o-")
        below.set(xlabel=label, ylim=(0, 17))
    print(
        f"The closed form never has under {fewest['closed form']:.1f} digits right; descent, {fewest['descent']:.1f}."
    )

    grid[0, 0].set_ylabel("seconds")
    grid[1, 0].set_ylabel("digits right")
    grid[0, 0].legend()
    figure.suptitle("Descent against the closed form, on a round valley")
    save(figure, "descent_or_closed_form")
    return fewest


if __name__ == "__main__":
    main()
