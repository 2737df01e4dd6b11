"""What the tests of pictures share: decoding files, and judging the text of a figure."""

from itertools import combinations

import numpy as np
from matplotlib.colors import to_rgb
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Affine2D
from PIL import Image, ImageSequence

from gd_regression.pictures.layout.text import any_letters


def decoded(path):
    """The frames, as arrays of red, green and blue, and how many milliseconds each lasts."""
    with Image.open(path) as image:
        both = [
            (np.asarray(f.convert("RGB"), dtype=np.int16), f.info.get("duration"))
            for f in ImageSequence.Iterator(image)
        ]
    return [frame for frame, _ in both], [duration for _, duration in both]


def shows(frame, axes, xy, colour, within=1, tolerance=12):
    """Whether the frame has this colour where matplotlib's own transform puts these data coordinates."""
    x, y = axes.transData.transform(xy)
    row, column = int(len(frame) - y), int(x)
    patch = frame[row - within : row + within + 1, column - within : column + within + 1]
    return bool((np.abs(patch - 255 * np.array(to_rgb(colour))).max(axis=-1) <= tolerance).any())


def texts(figure):
    """Every text that is really drawn."""
    found = list(figure.texts)
    for axes in figure.axes:
        found += axes.texts
        if axes.axison:
            found += [axes.xaxis.label, axes.yaxis.label, *axes.get_xticklabels(), *axes.get_yticklabels()]
    return [text for text in found if text.get_text()]


def wording(figure):
    return [text.get_text() for text in texts(figure)]


def faults(figure):
    """The texts that are cut off, and the pairs that overlap."""
    with any_letters():
        figure.draw_without_rendering()
        outlines = [(text.get_text(), _outline(text)) for text in texts(figure)]
    cut = [name for name, corners in outlines if corners.min() < 0 or (corners.max(axis=0) > figure.bbox.size).any()]
    paths = [(name, Path(corners)) for name, corners in outlines]
    return cut + [(a, b) for (a, one), (b, other) in combinations(paths, 2) if one.intersects_path(other)]


def _outline(text):
    centre, angle = Text.get_window_extent(text).get_points().mean(axis=0), text.get_rotation()
    text.set_rotation(0)
    half = Text.get_window_extent(text).size / 2 - 0.5
    text.set_rotation(angle)
    corners = half * [(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]
    return centre + Affine2D().rotate_deg(angle).transform(corners)
