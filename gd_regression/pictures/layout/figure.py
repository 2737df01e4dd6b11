"""Figures and axes in the house style, made without pyplot, and saved safely."""

from io import BytesIO
from pathlib import Path
from typing import IO, Any

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from gd_regression.pictures.layout.text import FAMILY, POINTS, SMALL, any_letters
from gd_regression.pictures.style import STILLS, suffix_of
from gd_regression.pictures.theme import Theme
from gd_regression.support.files import PathLike, atomic

DPI = 100
DASHED = (0, (4, 2.5))
"""The exact answer, in every picture."""
ON_TOP = 5
"""The zorder of backdrop lines that are drawn again over the moving ones, so that no run can hide them."""
UNDATED: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


class Picture(Figure):
    """A figure that shows itself in a notebook, as matplotlib's own do only once pyplot has been set up."""

    def _repr_png_(self) -> bytes:
        content = BytesIO()
        write_figure(self, content, "png")
        return content.getvalue()


def new_figure(size: tuple[int, int], theme: Theme, zoom: float = 1.0, *, layout: str = "none") -> Figure:
    """A figure of so many pixels, whose type and lines are `zoom` times their usual size."""
    dpi = DPI * zoom
    # The canvas rounds down, and would lose a pixel to the division's rounding.
    inches = ((size[0] + 1e-6) / dpi, (size[1] + 1e-6) / dpi)
    figure = Picture(inches, dpi, facecolor=theme.paper, layout=layout)  # type: ignore[arg-type]
    FigureCanvasAgg(figure)
    return figure


def style_axes(axes: Axes, theme: Theme, *, grid: bool = True) -> None:
    axes.set_facecolor(theme.paper)
    axes.set_axisbelow(True)
    for side, spine in axes.spines.items():
        spine.set(visible=side in ("left", "bottom"), color=theme.frame, linewidth=POINTS)
    axes.tick_params(which="both", direction="out", color=theme.frame, width=POINTS, top=False, right=False)
    axes.tick_params(length=3, pad=3, labelcolor=theme.muted, labelsize=SMALL * POINTS, labelfontfamily=FAMILY)
    axes.tick_params(gridOn=grid, grid_color=theme.grid, grid_linewidth=POINTS, grid_linestyle="-", grid_alpha=1)


def save_figure(figure: Figure, path: PathLike) -> Path:
    """Write a .png, .svg or .pdf."""
    kind = suffix_of(path, STILLS)[1:]
    with atomic(path) as draft:
        write_figure(figure, draft, kind)
    return Path(path)


def write_figure(figure: Figure, file: Path | IO[Any], kind: str) -> None:
    """At the figure's own size and colours, whatever the user's settings for `savefig`."""
    whole = figure.bbox_inches.frozen()
    with any_letters():
        figure.savefig(
            file,
            format=kind,
            dpi="figure",
            facecolor="auto",
            transparent=False,
            bbox_inches=whole,
            metadata=UNDATED.get(kind),
        )
