"""Why cross-validation chose as it did: its curves, the coefficients along the way, and what more rows would buy."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from gd_regression.lab.selection.selection import Selection
from gd_regression.penalties import KINDS
from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.panels.data import exact_style
from gd_regression.pictures.panels.panel import Panel
from gd_regression.pictures.stills.fit import Still
from gd_regression.pictures.stills.rate_axis import swatch
from gd_regression.pictures.style import Style
from gd_regression.pictures.theme import THEMES, Theme
from gd_regression.support.arrays import Array
from gd_regression.support.spelling import as_flags

BAND_ALPHA = 0.15
MOST_NAMED = 8
HEADROOM = 30
"""Errors are kept in view up to this many times the chosen one. Too high a degree can be wrong by any amount."""


def selection_still(selection: Selection, style: Style) -> Still:
    theme = THEMES[style.theme]
    paths = [PathPanel(selection, kind) for kind in KINDS if kind in selection.curves][-1:]
    panels = [*(ValidationPanel(selection, key) for key in selection.curves), *paths, LearningPanel(selection)]
    keys = [
        Key("rows left out", "", _left_out_style(theme)),
        Key("± 1 standard error", "", swatch(theme.ink, BAND_ALPHA)),
        Key("rows trained on", "", _trained_style(theme)),
        Key("chosen", "", exact_style(theme.ink)),
        *(key for panel in paths for key in panel.keys(theme)),
    ]
    return Still(panels, f"Cross-validation chooses {as_flags(selection.keywords)}", keys)


class ValidationPanel(Panel):
    def __init__(self, selection: Selection, key: str) -> None:
        self.curve = curve = selection.curves[key]
        self.title, self.x = f"Error against {key}", _tried_axis(selection, key)
        rule = "the lowest that is as good, within error" if key == "degree" else "the one with the least error"
        self.note = f"chosen: {rule}"
        least = int(curve.means.argmin())
        self.y = _error_axis(
            curve.means[curve.choice], curve.means, curve.means[least] + curve.spreads[least] * np.array([-1, 1])
        )

    def draw(self, axes: Axes, theme: Theme) -> None:
        values, means, spreads = self.curve.values, self.curve.means, self.curve.spreads
        band = np.clip([means - spreads, means + spreads], self.y.low, self.y.high)
        axes.fill_between(values, *band, color=theme.ink, alpha=BAND_ALPHA, lw=0, label="band")
        axes.plot(values, means, marker="o" * (len(values) < 30), ms=4, label="errors", **_left_out_style(theme))
        axes.axvline(values[self.curve.choice], label="chosen", **exact_style(theme.ink))


class PathPanel(Panel):
    """The coefficients that are largest at the chosen strength have colours and names."""

    def __init__(self, selection: Selection, kind: str) -> None:
        self.curve, self.path, self.names = selection.curves[kind], selection.path(kind), selection.recipe.names
        chosen = np.abs(self.path[self.curve.choice])
        self.order = np.lexsort((-np.abs(self.path).sum(axis=0), -chosen))
        self.title, self.x = f"Coefficients against {kind}", _tried_axis(selection, kind)
        if selection.penalty.lasso:
            self.note = f"{np.count_nonzero(chosen):,} of {len(chosen):,} are not zero where chosen"
        reach = 4 * chosen.max() or np.inf  # powers of one column grow without bound as the penalty fades
        self.y = Axis.around("coefficient × spread", self.path.clip(-reach, reach), 0.0)

    def draw(self, axes: Axes, theme: Theme) -> None:
        for rank, place in reversed(list(enumerate(self.order))):
            axes.plot(self.curve.values, self.path[:, place], label="path", **self._style(rank, theme))
        axes.axvline(self.curve.values[self.curve.choice], label="chosen", **exact_style(theme.ink))

    def keys(self, theme: Theme) -> list[Key]:
        names = [self.names[place] for place in self.order[:MOST_NAMED]]
        if len(self.order) > MOST_NAMED:
            names.append(f"{len(self.order) - MOST_NAMED:,} more")
        return [Key(name, "", self._style(rank, theme)) for rank, name in enumerate(names)]

    def _style(self, rank: int, theme: Theme) -> dict[str, Any]:
        return {"color": theme.pen(rank).colour, "lw": 1.6} if rank < MOST_NAMED else {"color": theme.frame, "lw": 0.8}


class LearningPanel(Panel):
    title, note = "Error against rows", "once they meet, more rows add little"

    def __init__(self, selection: Selection) -> None:
        self.learning = rows, training, held_out = selection.learning
        self.x = Axis.around("rows trained on (log scale)", rows, spacing="log")
        self.y = _error_axis(held_out[-1], training, held_out)

    def draw(self, axes: Axes, theme: Theme) -> None:
        rows, training, held_out = self.learning
        axes.plot(rows, training, marker="o", ms=3, label="training", **_trained_style(theme))
        axes.plot(rows, held_out, marker="o", ms=4, label="errors", **_left_out_style(theme))


def _tried_axis(selection: Selection, key: str) -> Axis:
    values = selection.curves[key].values
    if key == "degree":
        return Axis("degree", 0.5, len(values) + 0.5, "count")
    return Axis.around(f"{key} (log scale)", values, spacing="log", margin=0.02)


def _error_axis(chosen: float, *errors: Array) -> Axis:
    held = np.concatenate(errors)
    held = held[np.isfinite(held)].clip(0, HEADROOM * chosen or np.inf)
    if held.max() > 10 * held.min() > 0.1 * chosen:
        return Axis.around("mean cost of a row (log scale)", held, spacing="log")
    return Axis.around("mean cost of a row", held)


def _left_out_style(theme: Theme) -> dict[str, Any]:
    return {"color": theme.ink, "lw": 1.7}


def _trained_style(theme: Theme) -> dict[str, Any]:
    return {"color": theme.muted, "lw": 1.4, "linestyle": (0, (1, 1.6))}
