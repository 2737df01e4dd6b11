"""Text in pictures: always plain, measured before it is placed, and wrapped or cut to the room it has.

Sizes are in the pixels of a picture at zoom 1.
"""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import accumulate
from typing import Any

import numpy as np
from matplotlib.font_manager import FontProperties, findfont, fontManager, get_font
from matplotlib.ft2font import LoadFlags
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from numpy.typing import NDArray

from gd_regression.support.arrays import Array
from gd_regression.support.display import plain

POINTS = 0.72
"""To a pixel, at 100 dots an inch."""
HEADING, TITLE, LABEL, SMALL = 16.0, 14.0, 13.0, 12.0
LINE = 15.0
"""From one line of a label to the next."""
BREAK = re.compile(r"[ =_,:/-]|(?<=[a-z])(?=[A-Z])")
FAMILY = "DejaVu Sans"
"""It comes with matplotlib, so pictures look the same everywhere."""
OTHER_SCRIPTS = (
    *("Noto Sans CJK JP", "Noto Sans CJK SC", "Noto Sans Devanagari", "Noto Sans Thai", "WenQuanYi Zen Hei"),
    *("Microsoft YaHei", "Yu Gothic", "Malgun Gothic", "Nirmala UI", "Leelawadee UI", "Arial Unicode MS"),
)


def lettering(text: str, size: float, colour: str, *, bold: bool = False) -> dict[str, Any]:
    """Keywords under which matplotlib shows `text` as it is: `$` and `_` mean nothing."""
    families = [FAMILY] if all(map(_own_width, text.replace("\n", ""))) else [FAMILY, *_other_families()]
    return {
        "fontfamily": families,
        "fontsize": size * POINTS,
        "fontweight": "bold" if bold else "normal",
        "color": colour,
        "parse_math": False,
        "usetex": False,
    }


def width(text: str, size: float, *, bold: bool = False) -> float:
    """A little more than its longest line takes. Summing letters is far quicker than laying them out."""
    return 1.04 * size * max(sum(_own_width(letter, bold) or 1.15 for letter in line) for line in text.split("\n"))


def wrapped(text: str, room: float, size: float, lines: int = 2, *, bold: bool = False) -> str:
    """The text on at most so many lines, broken between words where it can be. Only the last line is ever cut."""
    text = plain(text)
    ends = accumulate(width(letter, size, bold=bold) for letter in text[: int(4 * room / size) + 1])
    most = sum(end <= room for end in ends)
    if lines < 2 or most in (0, len(text)):
        return fitted(text, room, size, bold=bold)
    breaks = [match.end() for match in BREAK.finditer(text[: most + 1]) if match.end() <= most + match[0].isspace()]
    end = breaks[-1] if breaks else most
    return f"{text[:end].rstrip()}\n{wrapped(text[end:].lstrip(), room, size, lines - 1, bold=bold)}"


def fitted(text: str, room: float, size: float, *, bold: bool = False) -> str:
    """The text on one line, with its middle left out if need be: names often differ only at their ends."""
    text = shown = plain(text)
    keep = min(len(text), int(4 * room / size))
    while keep > 0 and width(shown, size, bold=bold) > room:
        keep -= 1
        shown = f"{text[: keep - keep // 3].rstrip()}…{text[len(text) - keep // 3 :].lstrip()}"
    return shown


def outline(text: str, size: float) -> Path:
    """A few plain letters as one shape that ends at (0, 0): ten times quicker to draw than text, for a counter."""
    ends = size * np.cumsum([_own_width(letter) for letter in text[::-1]])
    corners, codes = zip(*map(_letter, text[::-1]), strict=True)
    placed = size * np.concatenate(corners)
    placed[:, 0] -= ends.repeat(list(map(len, codes)))
    return Path(placed, np.concatenate(codes))


@contextmanager
def any_letters() -> Iterator[None]:
    """A letter that no installed font has is drawn as a box, which says as much as matplotlib's warning would."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        yield


@lru_cache(4096)
def _own_width(letter: str, bold: bool = False) -> float:
    """As a share of the font size; 0 for a letter that the usual font lacks."""
    font = get_font(findfont(_properties(bold)))
    if not font.get_char_index(ord(letter)):
        return 0.0
    font.set_size(100, 72)
    return max(font.load_char(ord(letter), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / 100, 1e-9)


@cache
def _letter(letter: str) -> tuple[Array, NDArray[np.uint8]]:
    """The corners of its outline, and how they are joined."""
    if letter == " ":
        return np.empty((0, 2)), np.empty(0, np.uint8)
    shape = TextPath((0, 0), letter, size=1, prop=_properties(bold=False))
    return np.asarray(shape.vertices), np.asarray(shape.codes)


@cache
def _properties(bold: bool) -> FontProperties:
    return FontProperties(family=[FAMILY], style="normal", weight="bold" if bold else "normal")


@cache
def _other_families() -> list[str]:
    installed = {font.name for font in fontManager.ttflist}
    return [name for name in OTHER_SCRIPTS if name in installed]
