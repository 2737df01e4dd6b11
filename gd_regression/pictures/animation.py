"""Runs in motion. Nothing is drawn, and matplotlib is not imported, until a file is asked for."""

from collections.abc import Sequence
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

lazy from matplotlib.figure import Figure

from gd_regression.lab.runs import Runs
from gd_regression.pictures.style import FILMS, PAGE, STILLS, Style, suffix_of
from gd_regression.support.errors import InputError
from gd_regression.support.files import PathLike, atomic, check_writable
lazy from gd_regression.lab.explain.explanation import Explanation
lazy from gd_regression.pictures.film import encode
lazy from gd_regression.pictures.film.marks import FinalMarks
lazy from gd_regression.pictures.film.render import Film
lazy from gd_regression.pictures.layout.figure import save_figure
lazy from gd_regression.pictures.page.report import inline, report
lazy from gd_regression.pictures.scene import Scene


def check_output(path: PathLike) -> str:
    """Refuse a file that could not be written, before any work. Returns its suffix."""
    suffix = suffix_of(path, (*FILMS, PAGE, *STILLS))
    if suffix == ".mp4" and not find_spec("imageio_ffmpeg"):
        raise InputError("MP4 needs the video extra: pip install imageio-ffmpeg. GIF and WebP work without it.")
    check_writable(path)
    return suffix


class Animation:
    """Save it as often as you like: its GIF, WebP, MP4 and PNG files share one backdrop."""

    def __init__(self, runs: Runs, style: Style | None = None, explanations: Sequence[Explanation] = ()) -> None:
        if not len(runs):
            raise InputError("There are no runs to draw. Give at least one.")
        self.runs, self.style, self.explanations = runs, style or Style(), explanations

    def __repr__(self) -> str:
        return f"Animation of {', '.join(run.name for run in self.scene.runs)}. Write it with .save('descent.gif')."

    def _repr_html_(self) -> str:
        return inline(self.scene, self.figure())

    @cached_property
    def scene(self) -> Scene:
        return Scene(self.runs, self.style)

    def figure(self) -> Figure:
        """The final state, as a new matplotlib figure."""
        grid = self.scene.grid()
        grid.figure.add_artist(FinalMarks(self.scene, grid))
        return grid.figure

    def save(self, path: PathLike) -> Path:
        """Write a film (.gif, .webp, .mp4), a page (.html) or a still of the final state (.png, .svg, .pdf)."""
        suffix = check_output(path)
        if suffix == PAGE:
            with atomic(path) as draft:
                draft.write_text(report(self.scene, self.runs.notes, self.explanations), encoding="utf-8")
            return Path(path)
        if suffix not in encode.WRITERS:
            return save_figure(self.figure(), path)
        film = self._film
        with atomic(path) as draft:
            encode.WRITERS[suffix](film, draft)
        return Path(path)

    @cached_property
    def _film(self) -> Film:
        return Film(self.scene)
