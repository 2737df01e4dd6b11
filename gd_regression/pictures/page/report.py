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

MOST_BYTES = 2_000_000
LETTERS, FEWEST_LETTERS = 650_000, 50_000
"""The runs' share of the page. It shrinks if the other parts leave less."""
DETAIL = 8


def report(scene: Scene, notes: Sequence[str], explanations: Sequence[Explanation]) -> str:
    """The whole report."""
    backdrops = Backdrops(scene.style.theme)
    stage, swept = _stage(scene, backdrops), slider_stops(scene.runs)
    slider = Slider(swept, scene, backdrops) if swept else None
    hand = Hand(scene.land, backdrops) if suits_hand(scene.land.problem) else None
    others = {"slider": slider and slider.packed(), "hand": hand and hand.packed()}
    values = {
        "slider": slider,
        "hand": hand,
        "notes": notes,
        "explanations": explanations,
        "replay": replay(scene.runs),
    }

    page = _with_player("report.html", scene, stage, values, others)
    if (excess := len(page.encode()) - MOST_BYTES) < 0:
        return page
    room = len(deflated([track.packed for track in stage.tracks])) - excess
    return _with_player("report.html", scene, stage.within(max(int(0.9 * room), FEWEST_LETTERS)), values, others)


def inline(scene: Scene, still: Figure) -> str:
    """The player alone, for a notebook: in a frame of its own, and a still picture where frames are not allowed."""
    picture, backdrops = BytesIO(), Backdrops(scene.style.theme)
    write_figure(still, picture, "png")
    player = _with_player("player.html", scene, _stage(scene, backdrops), {}, {})
    return rendered(
        "inline.html", backdrops, scene=scene, player=player, picture=b64encode(picture.getvalue()).decode()
    )


def _stage(scene: Scene, backdrops: Backdrops) -> Stage:
    stage = Stage(scene.shown, backdrops, scene.runs, scene.lanes, scene.style.frames, DETAIL, every_step=True)
    return stage.within(LETTERS)


def _with_player(template: str, scene: Scene, stage: Stage, values: dict[str, Any], others: dict[str, Any]) -> str:
    """The template takes the further `values`, and the scripts of its other figures take `others`."""
    order = bottom_up(scene.runs)
    player = stage.packed(scene.style.fps) | {"runs": [stage.tracks[place].packed | {"pen": place} for place in order]}
    packed = deflated({"fineness": FINENESS, "hidden": HIDDEN, "badges": BADGES, "player": player} | others)
    shown = {"title": scene.heading, "scene": scene, "stage": stage, "order": order}
    return rendered(template, stage.backdrops, **shown, **values, packed=packed)
