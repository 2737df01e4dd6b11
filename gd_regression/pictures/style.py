"""How a picture should look, and its kinds of file. Light to import, so that options are checked before any work."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from gd_regression.pictures.theme import THEMES
from gd_regression.support.errors import InputError, refuse_above, suggestion
from gd_regression.support.files import PathLike
from gd_regression.support.ranges import Range

PANELS = {
    "fit": "the line, curve or plane over the points; with more columns, the same as predicted",
    "predicted": "predicted against actual values",
    "coefficients": "each coefficient approaching its exact value",
    "contours": "the paths over the contours of the loss",
    "bowl": "the paths on the loss surface, in 3-D",
    "parabola": "points hopping on the loss between the start and the optimum",
    "gap": "the distance from the best fit at each step, on a log scale",
    "loss": "the loss at each step",
    "held-out": "the loss on the held-out rows at each step, beside the training loss",
    "rate": "the learning rate at each step",
    "size": "the size of the coefficients at each step",
}
FILMS, STILLS, PAGE = (".gif", ".webp", ".mp4"), (".png", ".svg", ".pdf"), ".html"
LAYOUTS = ("overlay", "per-run")
SIZES = {"small": (900, 340), "wide": (1200, 450), "square": (1080, 1080), "slide": (1920, 1080)}
SMALLEST, LARGEST = 300, 4096
MAX_FPS = 50
"""Browsers slow a faster GIF down."""
MAX_FRAMES = 600
MAX_PIXELS = 1_300_000_000
"""In all frames together: a slide's worth, 600 times."""


@dataclass(frozen=True, init=False)
class Style:
    fps: float
    frames: int
    """At most. A run of fewer steps has a frame for each."""
    size: tuple[int, int] | None
    """Width and height in pixels, or None to suit the panels."""
    panels: tuple[str, ...] | None
    """None to suit the data and the runs."""
    theme: str
    layout: str
    """All runs over each other in each panel, or a column of panels for each."""
    title: str
    """Empty for one that says what is fitted."""
    finding: str
    """What a lesson shows, in a sentence for the head of its page."""

    def __init__(
        self,
        fps: float = 15,
        frames: int = 120,
        size: str | Sequence[int] | None = None,
        panels: str | Sequence[str] | None = None,
        theme: str = "light",
        layout: str = "overlay",
        title: str = "",
        finding: str = "",
    ) -> None:
        Range(1, MAX_FPS, "[]").check("--fps", fps)
        Range(2, MAX_FRAMES, "[]", whole=True).check("--frames", frames)
        pixels = None if size is None else _size(size)
        if pixels:
            work = pixels[0] * pixels[1] * frames
            refuse_above(MAX_PIXELS, work, "pixels in all frames", "Lower --size or --frames.")
        names = None if panels is None else _panels(panels)
        vars(self).update(fps=fps, frames=int(frames), size=pixels, panels=names, theme=_known("theme", theme, THEMES))
        vars(self).update(layout=_known("layout", layout, LAYOUTS), title=title.strip(), finding=finding.strip())

    @classmethod
    def of(cls, **options: Any) -> Self:
        """A style from the options that are not None."""
        known = [field.name for field in fields(cls)]
        return cls(**{_known("option", key, known): value for key, value in options.items() if value is not None})


def suffix_of(path: PathLike, known: Sequence[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in known:
        raise InputError(f"Cannot tell what kind of picture {path} should be. End its name in {', '.join(known)}.")
    return suffix


def _known(what: str, typed: object, valid: Sequence[str] | dict[str, Any]) -> str:
    name = str(typed).strip().lower()
    if name not in valid:
        raise InputError(f"There is no {what} called {typed!r}. {suggestion(name, valid)}")
    return name


def _size(size: object) -> tuple[int, int]:
    sides = size
    if isinstance(size, str):
        typed = re.fullmatch(r"\s*(\d{1,9})\s*[x×,]\s*(\d{1,9})\s*", size.lower())
        sides = tuple(map(int, typed.groups())) if typed else SIZES.get(size.strip().lower())
    if not isinstance(sides, tuple | list) or len(sides) != 2:
        raise InputError(f"--size must be WIDTHxHEIGHT, like 1200x450, or one of {', '.join(SIZES)}; not {size!r}.")
    for side in sides:
        Range(SMALLEST, LARGEST, "[]", whole=True).check("Each side of --size", side)
    return int(sides[0]), int(sides[1])


def _panels(panels: object) -> tuple[str, ...]:
    items = panels if isinstance(panels, tuple | list) else [panels]
    typed = [name for item in items for name in str(item).split(",") if name.strip()]
    if not typed:
        raise InputError(f"--panels names no panel. Choose from: {', '.join(PANELS)}.")
    return tuple(dict.fromkeys(_known("panel", name, PANELS) for name in typed))
