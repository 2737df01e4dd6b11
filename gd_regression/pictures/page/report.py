"""The runs as one web page."""

from io import StringIO
from typing import TYPE_CHECKING

from gd_regression.pictures.figures import write_figure
from gd_regression.support.display import as_html

if TYPE_CHECKING:
    from gd_regression.pictures.animation import Animation


def report(animation: "Animation") -> str:
    picture = StringIO()
    write_figure(animation.figure(), picture, "svg")
    svg = picture.getvalue()
    return f'<!doctype html><meta charset="utf-8">{svg[svg.index("<svg") :]}{as_html(animation.runs.blocks())}'
