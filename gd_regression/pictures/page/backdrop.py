"""A panel's backdrop as matplotlib draws it, made fit to stand inside a page and to follow the page's colours."""

import re
from dataclasses import asdict, dataclass
from functools import cache
from io import StringIO
from itertools import count

import numpy as np
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.colors import to_rgb

from gd_regression.pictures.layout.figure import DPI, ON_TOP, write_figure
from gd_regression.pictures.layout.grid import PanelGrid
from gd_regression.pictures.panels.panel import Panel, PixelMap
from gd_regression.pictures.style import Style
from gd_regression.pictures.theme import THEMES, Theme

SIZE = (360, 330)


@dataclass(frozen=True)
class Backdrop:
    name: str
    title: str
    window: PixelMap
    ground: Markup
    guides: Markup
    """The exact fits, which go over the runs' lines."""


class Backdrops:
    """Those of one page. Each is drawn once, however many figures show it."""

    def __init__(self, theme: str) -> None:
        self.theme = theme
        self.drawn: dict[Panel, Backdrop] = {}

    def of(self, panel: Panel) -> Backdrop:
        if panel not in self.drawn:
            self.drawn[panel] = _backdrop(panel, f"panel-{len(self.drawn)}", self.theme)
        return self.drawn[panel]


def palette(theme: Theme) -> dict[str, str]:
    """A theme's colours, by the names of the page's CSS variables."""
    named = asdict(theme)
    runs = {f"run-{place}": colour for place, colour in enumerate(named.pop("colours"))}
    return named | runs


def _backdrop(panel: Panel, name: str, theme: str) -> Backdrop:
    grid, file = PanelGrid([panel], Style(size=SIZE, theme=theme)), StringIO()
    for place, line in enumerate(grid.figure.axes[0].lines):
        if line.zorder == ON_TOP:
            line.set_gid(f"guide-{place}")
    with rc_context({"svg.fonttype": "none", "svg.image_inline": True}):
        write_figure(grid.figure, file, "svg")
    svg = file.getvalue()
    svg = svg[svg.index('<g id="figure_1">') : svg.rindex("</svg>")]

    guide = re.compile(r'<g id="guide-\d+">[^/]*/>\s*</g>')
    layers = _tidied(guide.sub("", svg) + "\0" + "".join(guide.findall(svg)), name, THEMES[theme]).split("\0")
    # matplotlib has escaped all the text, and counts in points.
    ground, guides = (Markup(f'<g transform="scale({DPI / 72:.6f})">{layer}</g>') for layer in layers)
    return Backdrop(name, panel.full_title, grid.maps[0], ground, guides)


def _tidied(svg: str, name: str, theme: Theme) -> str:
    """Shorter, with ids of its own and colours by name. Only tags are touched, never the text between them."""
    numbers, ids = count(), dict[str, str]()

    def renamed(match: re.Match[str]) -> str:
        return match[1] + ids.setdefault(match[2], f"{name}-{next(numbers)}")

    def tidy(match: re.Match[str]) -> str:
        tag = match[0]
        if tag.startswith("<image"):
            tag = re.sub(r' id="[^"]*"', "", tag)
        else:
            tag = re.sub(r"(\.\d\d)\d+", r"\1", tag).replace(" \n", " ").replace("xlink:href", "href")
            tag = re.sub(r'^<g id="[^"]*"', "<g", re.sub(r'font-family: [^;"]*;? ?', "", tag))
        tag = re.sub(r'( id="|href="#|url\(#)(\w+)', renamed, tag)
        return re.sub(r"#[0-9a-f]{6}\b", lambda colour: by_name(colour[0], theme), tag)

    # The markers of a scatter share one style, which need be said only once.
    svg = re.sub(r'<use [^>]*?( style="[^"]*")/>(?:\s*<use [^>]*\1/>)+', _style_hoisted, svg)
    return re.sub(r"<[^>]*>", tidy, re.sub(r">\n\s*<", "><", svg))


def _style_hoisted(match: re.Match[str]) -> str:
    return f"<g{match[1]}>{match[0].replace(match[1], '')}</g>"


@cache
def by_name(colour: str, theme: Theme) -> str:
    """Any colour that the theme does not name is a shade of the loss map, between the valley's and the paper's."""
    for name, value in palette(theme).items():
        if value == colour:
            return f"var(--{name})"
    own, valley, paper = (np.sum(to_rgb(each)) for each in (colour, theme.valley, theme.paper))
    share = (paper - own) / (paper - valley)
    return f"color-mix(in srgb, var(--valley) {share:.0%}, var(--paper))" if 0 <= share <= 1 else colour
