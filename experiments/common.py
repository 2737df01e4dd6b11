"""What the experiments share: problems of a chosen shape, and a place for their figures."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import gd_regression as gd


def valley(condition: float, seed: int, features: int = 5, rows: int = 100) -> gd.Dataset:
    """A random problem, through the origin, whose Hessian has exactly this condition number."""
    random = np.random.default_rng(seed)
    columns, _ = np.linalg.qr(random.normal(size=(rows, features)))
    rotation, _ = np.linalg.qr(random.normal(size=(features, features)))
    x = np.sqrt(rows) * columns * np.geomspace(1, np.sqrt(condition), features) @ rotation
    y = np.sqrt(rows) * columns.sum(axis=1) + random.normal(0, 0.5, rows)
    return gd.Dataset(x, y, intercept=False)


def save(figure: Figure, name: str) -> None:
    path = Path("results", f"{name}.png")
    path.parent.mkdir(exist_ok=True)
    figure.savefig(path, dpi=120)
    print(f"Wrote {path}.")
