"""Colours. Runs take theirs from the colour-blind-safe sets of Okabe and Ito and of Paul Tol, and a shape besides."""

from dataclasses import dataclass
from typing import NamedTuple

MARKERS = "osDX*pPh^v<>"
"""Triangles come last, since they look like the arrow of a run that is out of view."""
LARGER = {"*": 1.5, "P": 1.15, "X": 1.15, "^": 1.15, "v": 1.15, "<": 1.15, ">": 1.15, "s": 0.9, "D": 0.85}
"""So that all shapes seem of one size."""


class Pen(NamedTuple):
    """What tells one run from the others, in every panel."""

    colour: str
    marker: str
    """In matplotlib's letters."""


@dataclass(frozen=True)
class Theme:
    paper: str
    ink: str
    """Titles, and the exact answer."""
    muted: str
    """Tick labels and notes."""
    frame: str
    grid: str
    points: str
    valley: str
    """The shade of the lowest ground on a map of the loss. It fades to paper on the way up."""
    colours: tuple[str, ...]

    @property
    def arrows(self) -> dict[str, str]:
        """The colours of the arrows that take a lone run's update apart."""
        return {"gradient": self.ink, "velocity": self.colours[2], "step": self.colours[1]}

    def pen(self, place: int) -> Pen:
        return Pen(self.colours[place % len(self.colours)], MARKERS[place % len(MARKERS)])


THEMES = {
    "light": Theme(
        paper="#ffffff",
        ink="#1c2128",
        muted="#57606a",
        frame="#a8b0b9",
        grid="#eceef1",
        points="#6b7480",
        valley="#cfd8e4",
        colours=(
            *("#0072b2", "#009e73", "#d55e00", "#cc79a7", "#e69f00", "#56b4e9"),
            *("#332288", "#999933", "#882255", "#117733", "#aa4499", "#663300"),
        ),
    ),
    "dark": Theme(
        paper="#14181f",
        ink="#eef1f5",
        muted="#a9b2bd",
        frame="#59626e",
        grid="#242a33",
        points="#9aa4b0",
        valley="#3a4658",
        colours=(
            *("#56b4e9", "#2fcb9b", "#ff8547", "#e695c2", "#f0e442", "#9c8cff"),
            *("#99ddff", "#bbcc33", "#ee6677", "#44aa99", "#e69f00", "#ffccbb"),
        ),
    ),
}
