"""Draw the rows of a dataset: as markers while they can be told apart, and as a density beyond."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from gd_regression.pictures.layout.figure import DPI
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.layout.text import POINTS, SMALL, lettering, wrapped
from gd_regression.pictures.theme import LARGER, Pen, Theme
from gd_regression.support.arrays import Array, Indices

MOST_MARKERS = 3_000
CELL = 3.0
"""Of a density, in pixels."""
SHADES = 12
CORNERS = {"upper left": (0, 1), "upper right": (1, 1), "lower left": (0, 0), "lower right": (1, 0)}


def sample(count: int, most: int) -> Indices:
    """Which of so many rows to show: all, or the same random few every time."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def held_out_key(theme: Theme) -> Key:
    """Hollow, as no run's marker is."""
    return Key("held out", "", {"ls": "", "marker": "^", "mfc": "none", "mec": theme.colours[4]})


def draw_points(axes: Axes, xy: Array, colour: str, weights: Array | None = None) -> None:
    size, alpha = _marker(len(xy))
    if weights is not None:
        axes.scatter(
            xy[:, 0], xy[:, 1], _areas(size, weights), lw=0, alpha=0.8 * alpha, color=colour, zorder=2, label="data"
        )
    else:
        axes.plot(*xy.T, ls="", marker="o", ms=size, mew=0, alpha=alpha, color=colour, zorder=2, label="data")


def draw_levels(
    axes: Axes, xy: Array, levels: Array, pens: dict[str, Pen], theme: Theme, weights: Array | None = None
) -> None:
    """Each level of a category in its own pen, named in the corner that the points leave freest."""
    shown = sample(len(xy), MOST_MARKERS)
    xy, levels, (size, alpha) = xy[shown], levels[shown], _marker(len(shown))
    lines = []
    for level, (colour, marker) in enumerate(pens.values()):
        style: dict[str, Any] = {"ls": "", "marker": marker, "ms": size * LARGER.get(marker, 1), "mew": 0}
        paint: dict[str, Any] = {"color": colour, "alpha": alpha, "zorder": 2, "label": "data"}
        own = levels == level
        lines += axes.plot(*xy[own & (weights is None)].T, **paint, **style)  # with weights, only for the legend
        if weights is not None:
            axes.scatter(xy[own, 0], xy[own, 1], _areas(style["ms"], weights[shown][own]), marker=marker, lw=0, **paint)
    shares = axes.transLimits.transform(xy)
    corner = max(CORNERS, key=lambda name: np.abs(shares - CORNERS[name]).sum(axis=1).min())
    names = [wrapped(name, 130, SMALL) for name in pens]
    place: dict[str, Any] = {"loc": corner, "handlelength": 0.8, "handletextpad": 0.4, "labelspacing": 0.25}
    backing: dict[str, Any] = {
        "facecolor": theme.paper,
        "edgecolor": "none",
        "framealpha": 0.85,
    }  # if no corner is free
    legend = axes.legend(lines, names, fontsize=SMALL * POINTS, markerscale=6 / size, **place, **backing)
    for text in legend.get_texts():
        text.set(**lettering(text.get_text(), SMALL, theme.ink))


def draw_held_out(axes: Axes, xy: Array, theme: Theme, beside: int, **style: Any) -> None:
    """`beside` is how many other points there are. Over their density only a few are drawn, so as not to hide it."""
    shown = xy[sample(len(xy), MOST_MARKERS // (12 if beside > MOST_MARKERS else 1))]
    size = _marker(max(len(shown), min(beside, MOST_MARKERS)))[0] + 0.8
    axes.plot(*shown.T, ms=size, mew=size / 5, zorder=2, label="held out", **held_out_key(theme).style | style)


def _marker(count: int) -> tuple[float, float]:
    """Size and opacity: the more points, the lighter each."""
    crowd = np.log10(max(count, 1))
    return float(np.interp(crowd, (1, 2, 3.5), (6, 4.4, 2.4))), float(np.interp(crowd, (1, 2, 3.5), (1, 0.75, 0.45)))


def _areas(size: float, weights: Array) -> Array:
    """In proportion to the weights, short of vanishing or of hiding the others."""
    return size**2 * np.clip(weights, 0.1, 12)


def draw_density(axes: Axes, blocks: Iterable[tuple[slice, Array]], colour: str, weights: Array | None) -> None:
    """Each block is a stretch of rows, and their places."""
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    across, up = (int(side * DPI / axes.figure.dpi / CELL) for side in axes.bbox.size)
    counts = np.zeros((up, across))
    for block, xy in blocks:
        columns = np.clip((xy[:, 0] - left) * (across / (right - left)), 0, across - 1).astype(np.int32)
        rows = np.clip((xy[:, 1] - bottom) * (up / (top - bottom)), 0, up - 1).astype(np.int32)
        own = None if weights is None else weights[block]
        counts += np.bincount(rows * across + columns, own, minlength=across * up).reshape(up, across)
    # Even a lone point stays visible: it may be the outlier that moves the line.
    shade = np.round(SHADES * np.sqrt(counts / counts.max())) / SHADES
    image = np.empty((up, across, 4))
    image[..., :3], image[..., 3] = to_rgb(colour), np.where(counts, 0.22 + 0.68 * shade, 0)
    extent = (left, right, bottom, top)
    axes.imshow(image, extent=extent, origin="lower", aspect="auto", interpolation="none", zorder=2, label="data")
