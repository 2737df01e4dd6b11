"""Which optimizer forgives a bad rate? Give each the same rates and steps, and see how many of them arrive."""

import numpy as np
from common import save
from matplotlib.figure import Figure

import gd_regression as gd

OPTIMIZERS = ("gd", "momentum", "nesterov", "adagrad", "rmsprop", "adam", "amsgrad")
LOWEST, HIGHEST = 1e-4, 1e3
STEPS = 2000


def main(count: int = 400) -> dict[str, float]:
    """Return, for each optimizer, over how many powers of ten its rates arrive."""
    race = gd.sweep("noisy-line", optimizer=OPTIMIZERS, lr_range=(LOWEST, HIGHEST), count=count, steps=STEPS)
    arriving = {sweep.name: sweep.rates[np.isfinite(sweep.arrivals)] for sweep in race.sweeps}
    names = sorted(arriving, key=lambda name: -len(arriving[name]))
    decades = {name: float(len(arriving[name]) / count * np.log10(HIGHEST / LOWEST)) for name in names}
    for name, width in decades.items():
        beyond = ", and still does at the highest rate tried" if HIGHEST in arriving[name] else ""
        print(f"{name:9} arrives over {width:.1f} powers of ten{beyond}")
    print(f"On this problem {names[0]} forgives the most, and {names[-1]} the least.")

    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    axes.eventplot([arriving[name] for name in names], linelengths=0.6)
    axes.set_yticks(range(len(names)), names)
    axes.set(xscale="log", xlim=(LOWEST, HIGHEST), ylim=(len(names) - 0.5, -0.5), xlabel="learning rate")
    axes.set_title(f"The rates that arrive within {STEPS:,} steps")
    save(figure, "forgiving_optimizers")
    return decades


if __name__ == "__main__":
    main()
