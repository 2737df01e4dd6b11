"""Where exactly does descent break? At 2/λmax, says theory, and with momentum at a known multiple of that."""

import numpy as np
from common import save, valley
from matplotlib.figure import Figure

import gd_regression as gd

BETA = 0.9
THEORY = {"gd": 2.0, "momentum": 2 * (1 + BETA), "nesterov": 2 * (1 + BETA) / (1 + 2 * BETA)}
"""The limit times λmax."""


def main(problems: int = 12) -> float:
    """Return the largest relative difference between a measured limit and theory."""
    datasets = [valley(condition, seed) for seed, condition in enumerate(np.geomspace(2, 2000, problems))]
    stiffest = np.array([gd.curvature(data).eigenvalues[0] for data in datasets])
    figure = Figure((7, 4.5), layout="constrained")
    axes = figure.subplots()
    worst = 0.0
    for name, factor in THEORY.items():
        sweeps = [gd.sweep(data, optimizer=name, scale="none", steps=500, count=40) for data in datasets]
        measured = np.array([sweep.measured_limit for sweep in sweeps], dtype=float)
        worst = max(worst, float(np.abs(measured * stiffest / factor - 1).max()))
        print(f"{name:9} breaks at {np.median(measured * stiffest):.4f}/λmax; theory says {factor:.4f}/λmax")
        (line,) = axes.loglog(stiffest, factor / stiffest, linewidth=1, label=f"{name}: {factor:.3g}/λmax")
        axes.loglog(stiffest, measured, "o", color=line.get_color())
    print(f"On {problems} problems, no measured limit is more than {worst:.3%} from theory.")

    axes.set(xlabel="largest curvature λmax", ylabel="rate above which runs grow")
    axes.set_title("Where descent breaks: measured (dots) and in theory (lines)")
    axes.legend()
    save(figure, "where_descent_breaks")
    return worst


if __name__ == "__main__":
    main()
