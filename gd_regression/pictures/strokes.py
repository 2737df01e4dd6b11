"""A run's marks in a panel's pixels, for all frames at once. The film paints them, and the page packs them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gd_regression.lab.runs import Run
from gd_regression.pictures.panels.panel import Kind, Mark, Panel, PixelMap
from gd_regression.pictures.timeline import frame_steps
from gd_regression.support.arrays import Array, Indices

ARROW = np.array([(0, 0), (-12, 7), (-9, 0), (-12, -7)], dtype=float)
"""Its tip is at the origin, and it points to the right."""
BEHIND_ARROW = 16.0
BARB = 8.0
SHORTEST_UPDATE = 60.0
"""The arrows of a shorter one are enlarged to this, all by one factor."""
MOST_BEADS = 80
LONG_TRAIL = 5
"""In widths of its panel. A longer trail is a scribble, and is drawn thin and beneath the others."""
BADGES = ("arrows", "dots")
"""The kinds that go over everything else, and may stand outside the window."""


def bottom_up(runs: Sequence[Run]) -> list[int]:
    """Runs that flail go at the bottom. A slow one goes on top of a quick one, which shows beyond its end."""
    return sorted(
        range(len(runs)), key=lambda place: (runs[place].verdict in ("converged", "slow", "stopped"), runs[place].gap)
    )


def strokes(panel: Panel, window: PixelMap, run: Run, rows: Indices, lane: float, detail: int = 0) -> Iterator[Mark]:
    """The run at these of its recorded rows. With `detail`, its trail has only about so many points for each."""
    if panel.only not in (None, run):
        return
    trail = panel.trail(run)
    if trail is not None:
        points, ends, wild = window(trail), np.minimum(rows, run.finite_rows - 1), run.verdict == "diverged"
        yield from _trail(_until_gone(points, window), window, ends, detail, beaded=panel.beads, wild=wild)
        yield from _dots(points[ends, None], window)
    for mark in panel.marks(run, rows, lane):
        points = window(mark.xy)
        if mark.kind in ("dots", "tags"):
            yield from _dots(points, window, aside=(3 + lane * (panel.tag_room - 3)) * (mark.kind == "tags"))
        elif mark.kind == "update":
            yield from _update(points[:, 0], points[:, 1:] - points[:, :1])
        else:
            yield replace(mark, xy=points)


def _trail(points: Array, window: PixelMap, rows: Indices, detail: int, *, beaded: bool, wild: bool) -> Iterator[Mark]:
    rows = np.minimum(rows, len(points) - 1)
    jumps = np.fmax(np.minimum(np.hypot(*(points[1:] - points[:-1]).T), window.width), 0)
    travelled = np.concatenate([[0], np.cumsum(jumps)])
    # Steps too short to see are skipped, so a trail costs its length and not its count.
    moved = np.flatnonzero(np.diff(np.floor(travelled / 2), prepend=-1))
    kept = np.union1d(moved[frame_steps(np.arange(len(moved)), detail * len(rows))] if detail else moved, rows)
    apart = np.flatnonzero(jumps > 6)
    long, crowded = travelled[-1] > LONG_TRAIL * window.width, len(apart) > MOST_BEADS
    upto, opacity = np.searchsorted(kept, rows) + 1, 0.6 if long and crowded else 1.0
    yield Mark("scribble" if long or (wild and beaded) else "trail", points[None, kept], upto, opacity)
    if beaded and len(apart) and not crowded:
        yield Mark("beads", points[None, apart], np.searchsorted(apart, rows))


def _until_gone(trail: Array, window: PixelMap) -> Array:
    """Up to where it leaves the window for good. Further jumps would only stripe the picture."""
    seen = np.flatnonzero(window.holds(trail))
    if not len(seen) or seen[-1] == len(trail) - 1:
        return trail if len(seen) else trail[:1]
    last, jump = trail[seen[-1]], trail[seen[-1] + 1] - trail[seen[-1]]
    walls = [window.left - 1, window.top - 1] + (jump > 0) * np.array([window.width + 2, window.height + 2])
    share = np.divide(walls - last, jump, out=np.ones(2), where=jump != 0).min()
    return np.vstack([trail[: seen[-1] + 1], last + share * jump])


def _dots(points: Array, window: PixelMap, aside: float = 0.0) -> Iterator[Mark]:
    """A dot that is outside the window stands at the edges beyond which it lies, behind an arrow."""
    outside, low = ~window.holds(points)[..., None], np.array([window.left, window.top])
    points = np.where(np.isnan(points), 0, points)
    tips = np.clip(points, low, low + np.array([window.width, window.height]))
    ways = _unit(np.sign((points - tips).round()) * outside)
    tips[..., 0] += aside
    if ways.any():
        arrows = np.where(outside[..., None], tips[..., None, :] + ARROW @ _turns(ways), np.nan)
        yield Mark("arrows", arrows.reshape(len(points), -1, 2))
    yield Mark("dots", tips - BEHIND_ARROW * ways)


def _update(tails: Array, vectors: Array) -> Iterator[Mark]:
    """Three arrows, each of three sticks."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    gain = np.maximum(SHORTEST_UPDATE / np.maximum(lengths.max(axis=1), 1e-300), 1)
    kinds: tuple[Kind, ...] = ("step", "velocity", "gradient")
    for kind, vector, length in zip(kinds, vectors.swapaxes(0, 1), lengths.swapaxes(0, 1), strict=True):
        tips = np.where(gain * length > 1, tails + gain * vector, np.nan)
        barbs = np.minimum(gain * length, BARB)[:, None] * np.array([(-1, 0.5), (-1, -0.5)]) @ _turns(_unit(vector))
        yield Mark(kind, np.stack([tails, tips, tips + barbs[:, 0], tips, tips + barbs[:, 1], tips], axis=1))


def _unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-300))


def _turns(ways: Array) -> Array:
    """The matrices that turn the x axis each of these ways."""
    return np.stack([ways, ways[..., ::-1] * [-1, 1]], axis=-2)
