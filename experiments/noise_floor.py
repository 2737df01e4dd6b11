"""How close can mini-batches get at a constant rate? The gap settles near a multiple of √(rate / batch size)."""

import numpy as np
from common import save
from matplotlib.figure import Figure

import gd_regression as gd

RATES = np.geomspace(0.005, 0.08, 5)
BATCH_SIZES = (2, 8, 32, 128)


def floors(data: gd.Dataset, batch_size: int, steps: int) -> list[float]:
    """The root-mean-square gap at each rate, once the start is forgotten."""
    runs = gd.descend(data, lr=RATES, batch_size=batch_size, steps=steps)
    return [float(np.sqrt(np.mean(run.gaps[run.recorded > 1000] ** 2))) for run in runs]


def main(steps: int = 20_000) -> tuple[float, float]:
    """Return the powers of the rate and of the batch size in the floor."""
    # With many rows an epoch outlasts a run's memory. In a short epoch the batches' errors would partly cancel.
    random = np.random.default_rng(0)
    x, noise = random.normal(size=(2, 200_000))
    y = 1 + 2 * x + noise
    data = gd.Dataset(x, y)
    gaps = np.array([floors(data, size, steps) for size in BATCH_SIZES])
    rates, sizes = np.meshgrid(RATES, BATCH_SIZES)
    logs = gd.Dataset(np.log(np.column_stack([rates.ravel(), sizes.ravel()])), np.log(gaps.ravel()))
    of_rate, of_size = gd.least_squares(logs).coefficients
    print(f"The floor goes as rate^{of_rate:.2f} × batch size^{of_size:.2f}; theory says 0.5 and -0.5.")
    print(
        f"To halve it, divide the rate by {2 ** (1 / of_rate):.1f}, or take {2 ** (-1 / of_size):.1f} times the batch."
    )

    # Each of the two parameters jitters with variance rate · σ² / batch size.
    theory = np.sqrt(2 * rates * noise.var() / sizes) / y.std()
    figure = Figure((7, 4.5), layout="constrained")
    axes = figure.subplots()
    for size, measured, predicted in zip(BATCH_SIZES, gaps, theory, strict=True):
        (dots,) = axes.loglog(RATES, measured, "o", label=f"batches of {size}")
        axes.loglog(RATES, predicted, linewidth=1, color=dots.get_color())
    axes.set_xticks(RATES, [f"{rate:.2g}" for rate in RATES])
    axes.set_xticks([], minor=True)
    axes.set(xlabel="learning rate", ylabel="gap at which the run settles")
    axes.set_title("The noise floor: measured (dots) and in theory (lines)")
    axes.legend()
    save(figure, "noise_floor")
    return of_rate, of_size


if __name__ == "__main__":
    main()
