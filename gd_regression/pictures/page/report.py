"""The runs as one web page that needs no other file and no network.

Python works out every number and every place beforehand. The page's scripts only choose what to show.
"""

from base64 import b64encode
from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from gd_regression.pictures.layout.figure import write_figure
from gd_regression.pictures.page import prose
from gd_regression.pictures.page.backdrop import SIZE, Backdrops, palette
from gd_regression.pictures.page.hand import Hand, is_line
from gd_regression.pictures.page.replay import replay
from gd_regression.pictures.page.slider import PENS, Slider
from gd_regression.pictures.page.stage import Stage
from gd_regression.pictures.page.stops import slider_stops
from gd_regression.pictures.page.strokes import FINENESS, HIDDEN
from gd_regression.pictures.scene import Scene
from gd_regression.pictures.strokes import BADGES, bottom_up
from gd_regression.pictures.theme import LARGER, MARKERS, THEMES
from gd_regression.support.display import number, plain
from gd_regression.support.version import VERSION

LETTERS = 400_000
"""The runs' share of the page. With the slider's and the backdrops', it stays under 2 MB."""
DETAIL = 8


def report(scene: Scene, notes: tuple[str, ...]) -> str:
    """The whole report."""
    values = _player(scene)
    backdrops, swept = values["backdrops"], slider_stops(scene.runs)
    slider = Slider(swept, scene, backdrops) if swept else None
    hand = Hand(scene, backdrops) if all(is_line(run.plan.problem.data) for run in scene.runs) else None
    values["packed"] |= {"slider": slider and slider.packed(), "hand": hand and hand.packed()}
    return _rendered("report.html", **values, slider=slider, hand=hand, notes=notes, replay=replay(scene.runs))


def inline(scene: Scene, still: Figure) -> str:
    """The player alone, for a notebook: in a frame of its own, and a still picture where frames are not allowed."""
    picture = BytesIO()
    write_figure(still, picture, "png")
    player = _rendered("player.html", **_player(scene))
    return _rendered("inline.html", scene=scene, player=player, picture=b64encode(picture.getvalue()).decode())


def _player(scene: Scene) -> dict[str, Any]:
    backdrops = Backdrops()
    panels = scene.shown
    stage = Stage(panels, backdrops, scene.runs, scene.lanes, scene.style.frames, DETAIL).within(LETTERS)
    order = bottom_up(scene.runs)
    runs = [stage.tracks[place].packed | {"pen": place} for place in order]
    packed = {"fineness": FINENESS, "hidden": HIDDEN, "badges": BADGES}
    packed["player"] = stage.timeline(scene.style.fps) | {"runs": runs}
    return {"scene": scene, "stage": stage, "order": order, "backdrops": backdrops, "packed": packed}


def _rendered(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> Environment:
    loader = PackageLoader("gd_regression.pictures.page", "")
    templates = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    templates.lstrip_blocks = True
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    templates.filters |= {"number": number, "plain": plain}
    templates.globals |= {
        "source": lambda name: Markup(loader.get_source(templates, name)[0]),
        "palettes": {name: palette(theme) for name, theme in THEMES.items()},
        "shapes": [_shape(marker) for marker in MARKERS],
        "verdict_pens": PENS,
        "prose": prose,
        "SIZE": SIZE,
        "BADGES": BADGES,
        "VERSION": VERSION,
    }
    return templates


def _shape(marker: str) -> str:
    """The corners of a run's marker, about 10 pixels across."""
    style = MarkerStyle(marker)
    size = 10.4 * LARGER.get(marker, 1)
    # Curves are cut into pieces of about a unit's length, so the outline is made large and then shrunk.
    (corners,) = style.get_path().to_polygons(style.get_transform() + Affine2D().scale(10 * size, -10 * size))
    return " ".join(f"{x:.2f},{y:.2f}" for x, y in np.asarray(corners) / 10)
