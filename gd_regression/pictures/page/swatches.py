"""The pictures' markers and legend keys, as SVG."""

import numpy as np
from markupsafe import Markup
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D
from matplotlib.typing import ColorType, MarkerType

from gd_regression.pictures.layout.legend import Key
from gd_regression.pictures.layout.text import POINTS
from gd_regression.pictures.page.backdrop import by_name
from gd_regression.pictures.theme import Theme

REACH = 12
"""Of a swatch's line, each way from its middle."""


def outline(marker: MarkerType, size: float) -> str:
    """The SVG path of a marker that is so many pixels across."""
    style = MarkerStyle(marker)
    # Curves are cut into pieces of about a unit's length, so the outline is made large and then shrunk.
    large = style.get_transform() + Affine2D().scale(10 * size, -10 * size)
    pieces = style.get_path().to_polygons(large, closed_only=False)
    return "".join("M" + " ".join(f"{x:.2f},{y:.2f}" for x, y in np.asarray(piece) / 10) for piece in pieces)


def swatch(key: Key, theme: Theme) -> Markup:
    """The key's line and marker, in colours that follow the page's."""

    def colour(given: ColorType) -> str:
        return "none" if given == "none" else by_name(to_hex(given), theme)

    line, paths = Line2D([], [], **key.style), []
    if line.get_linestyle() != "None":
        width, dashes = line.get_linewidth() / POINTS, key.style.get("linestyle")
        pattern = " ".join(f"{width * dash:.1f}" for dash in dashes[1]) if isinstance(dashes, tuple) else "none"
        style = f"stroke: {colour(line.get_color())}; stroke-width: {width:.1f}; stroke-dasharray: {pattern}"
        paths.append(f'<path d="M{-REACH} 0H{REACH}" style="{style}" opacity="{line.get_alpha() or 1}"/>')
    if "marker" in key.style:
        style = f"fill: {colour(line.get_markerfacecolor())}; stroke: {colour(line.get_markeredgecolor())}; "
        style += f"stroke-width: {line.get_markeredgewidth() / POINTS:.1f}"
        shape = outline(key.style["marker"], min(line.get_markersize() / POINTS, 14))
        shift = 0.7 * REACH * ("markevery" in key.style)  # an arrow's head
        paths.append(f'<path d="{shape}" transform="translate({shift:.0f})" style="{style}"/>')
    return Markup("".join(paths))
