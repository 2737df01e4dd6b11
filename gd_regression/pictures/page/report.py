"""The runs as one web page that needs no other file and no network.

Python works out every path beforehand. The page's scripts only choose what to show.
"""

from base64 import b64encode
from collections.abc import Sequence
from io import BytesIO
from typing import Any

from matplotlib.figure import Figure

from gd_regression.lab.explain.explanation import Explanation
from gd_regression.pictures.layout.figure import write_figure
from gd_regression.pictures.page.backdrop import Backdrops
from gd_regression.pictures.page.hand import Hand, suits_hand
from gd_regression.pictures.page.packing import deflated
from gd_regression.pictures.page.render import rendered
from gd_regression.pictures.page.replay import replay
from gd_regression.pictures.page.slider import Slider
from gd_regression.pictures.page.stage import Stage
from gd_regression.pictures.page.stops import slider_stops
from gd_regression.pictures.page.strokes import FINENESS, HIDDEN
from gd_regression.pictures.scene import Scene
from gd_regression.pictures.strokes import BADGES, bottom_up

LETTERS = 650_000
"""The runs' share of the page. With the slider's and the backdrops', it stays under 2 MB."""
DETAIL = 8


def report(scene: Scene, notes: Sequence[str], explanations: Sequence[Explanation]) -> str:
    """The whole report."""
    backdrops = Backdrops(scene.style.theme)
    values, packed = _player(scene, backdrops)
    swept = slider_stops(scene.runs)
    slider = Slider(swept, scene, backdrops) if swept else None
    hand = Hand(scene.land, backdrops) if suits_hand(scene.land.problem) else None
    packed |= {"slider": slider and slider.packed(), "hand": hand and hand.packed()}
    values |= {"slider": slider, "hand": hand, "notes": notes, "explanations": explanations}
    return rendered("report.html", backdrops, **values, packed=deflated(packed), replay=replay(scene.runs))


def inline(scene: Scene, still: Figure) -> str:
    """The player alone, for a notebook: in a frame of its own, and a still picture where frames are not allowed."""
    picture, backdrops = BytesIO(), Backdrops(scene.style.theme)
    write_figure(still, picture, "png")
    values, packed = _player(scene, backdrops)
    player = rendered("player.html", backdrops, **values, packed=deflated(packed))
    return rendered(
        "inline.html", backdrops, scene=scene, player=player, picture=b64encode(picture.getvalue()).decode()
    )


def _player(scene: Scene, backdrops: Backdrops) -> tuple[dict[str, Any], dict[str, Any]]:
    """What the template needs, and what the scripts need."""
    stage = Stage(scene.shown, backdrops, scene.runs, scene.lanes, scene.style.frames, DETAIL, every_step=True)
    stage, order = stage.within(LETTERS), bottom_up(scene.runs)
    player = stage.packed(scene.style.fps) | {"runs": [stage.tracks[place].packed | {"pen": place} for place in order]}
    packed = {"fineness": FINENESS, "hidden": HIDDEN, "badges": BADGES, "player": player}
    return {"title": scene.heading, "scene": scene, "stage": stage, "order": order}, packed
