"""How many steps does a narrow valley cost? In proportion to κ for plain descent, and to √κ with the right momentum."""

import numpy as np
from common import save, valley
from matplotlib.figure import Figure

import gd_regression as gd


def best_momentum(condition: float) -> gd.Momentum:
    """Polyak's choice."""
    return gd.Momentum(((np.sqrt(condition) - 1) / (np.sqrt(condition) + 1)) ** 2)


def fewest_steps(condition: float, optimizer: gd.Optimizer, allowed: float) -> float:
    """At the best rate that a sweep finds."""
    sweep = gd.sweep(valley(condition, seed=0), optimizer=optimizer, scale="none", steps=round(allowed), count=100)
    return float(sweep.best.arrivals.min())


def main(largest: float = 3000, count: int = 8) -> dict[str, float]:
    """Return the power of κ with which each method's steps grow."""
    conditions = np.geomspace(10, largest, count)
    steps = {
        "plain descent": [fewest_steps(each, gd.GD(), 10 * each) for each in conditions],
        "momentum": [fewest_steps(each, best_momentum(each), 20 * np.sqrt(each)) for each in conditions],
    }
    figure = Figure((7, 4.5), layout="constrained")
    axes = figure.subplots()
    powers = {}
    for name, counts in steps.items():
        powers[name] = gd.least_squares(gd.Dataset(np.log(conditions), np.log(counts))).coefficients[0]
        print(f"{name}: steps grow as κ^{powers[name]:.2f}, to {counts[-1]:,.0f} at κ = {largest:,.0f}")
        axes.loglog(conditions, counts, "o-", label=f"{name}: grows as κ to the power {powers[name]:.2f}")

    axes.set(xlabel="condition number κ", ylabel="steps to arrive, at the best rate")
    axes.set_title("Momentum takes the square root of a valley's cost")
    axes.legend()
    save(figure, "steps_and_condition")
    return powers


if __name__ == "__main__":
    main()
