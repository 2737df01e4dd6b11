"""The peer of `gd-regression run`: a NumPy loop, and the same three panels drawn by FuncAnimation."""

import json
from typing import Any

import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.figure import Figure

X, Y = np.arange(10.0), np.array([1.0, 3, 2, 5, 7, 8, 8, 9, 10, 12])
DESIGN = np.column_stack([np.ones(10), X])
BEST = np.linalg.lstsq(DESIGN, Y)[0]
RATES, STEPS, FRAMES = {"small": 0.00077, "good": 0.0154, "overshoot": 0.0351}, 1500, 120


def descend(lr: float) -> Any:
    path = np.zeros((STEPS + 1, 2))
    for step in range(STEPS):
        path[step + 1] = path[step] - lr * 2 * DESIGN.T @ (DESIGN @ path[step] - Y) / len(Y)
    return path


def animation(paths: dict[str, Any]) -> tuple[Any, FuncAnimation]:
    figure = Figure(figsize=(12, 4.5), dpi=100)  # under pyplot, each frame would be drawn twice
    fit, contours, gap = figure.subplots(1, 3)
    fit.scatter(X, Y, color="grey")
    fit.plot(X, DESIGN @ BEST, "k--")
    fit.set(title="The line", xlabel="x", ylabel="y", xlim=(-0.5, 9.5), ylim=(-1, 13))
    a, b = np.meshgrid(np.linspace(-1, 3.4, 100), np.linspace(-0.6, 3.3, 100))
    losses = np.log(((a[..., None] + b[..., None] * X - Y) ** 2).mean(axis=-1))
    contours.contourf(a, b, losses, 12, cmap="Greys_r", alpha=0.2)
    contours.contour(a, b, losses, 12, colors="grey", linewidths=0.5)
    contours.set(title="Loss contours", xlabel="intercept a", ylabel="slope b", xlim=(-1, 3.4), ylim=(-0.6, 3.3))
    gap.set(title="Gap to the best fit", xlabel="step", ylabel="gap", yscale="log", xlim=(0, STEPS), ylim=(1e-7, 1e4))
    gaps = {name: np.sqrt((((path - BEST) @ DESIGN.T) ** 2).mean(axis=1)) / Y.std() for name, path in paths.items()}
    marks = {
        name: [axes.plot([], [], f"C{place}-o", markevery=[-1], label=name)[0] for axes in (fit, contours, gap)]
        for place, name in enumerate(paths)
    }
    fit.legend(loc="upper left")
    counter = figure.suptitle("")

    def draw(step: int) -> list[Any]:
        for name, (line, trail, curve) in marks.items():
            line.set_data(X, np.clip(DESIGN @ paths[name][step], -1e3, 1e3))
            trail.set_data(*np.clip(paths[name][: step + 1], -1e3, 1e3).T)
            curve.set_data(np.arange(step + 1), gaps[name][: step + 1])
        counter.set_text(f"step {step} of {STEPS}")
        return []

    steps = np.arange(FRAMES) + ((STEPS - FRAMES + 1) * np.linspace(0, 1, FRAMES) ** 4).astype(int)
    return figure, FuncAnimation(figure, draw, frames=steps.tolist())


if __name__ == "__main__":
    trained = {name: descend(lr) for name, lr in RATES.items()}
    np.savetxt("history.csv", np.vstack(list(trained.values())), delimiter=",")
    still, film = animation(trained)
    film.save("convergence.gif", writer="pillow", fps=20)
    still.savefig("summary.png")
    print(json.dumps({"closed_form": {"intercept": BEST[0], "coefficients": {"x": BEST[1]}}}))
