"""What stands above the panels: a heading, the legend, and a name over each column if the panels are in columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gd_regression.pictures.layout import legend
from gd_regression.pictures.layout.legend import GAP, ROW, SWATCH, Key
from gd_regression.pictures.layout.text import HEADING, LABEL, TITLE, fitted, width, wrapped

EDGE, BASELINE = 14.0, 26.0


class Words(NamedTuple):
    text: str
    left: float
    baseline: float
    size: float = LABEL
    muted: bool = False
    bold: bool = False


@dataclass
class Header:
    """Laid out for a picture of this width, row by row from the top."""

    width: float
    height: float = 0.0
    words: list[Words] = field(default_factory=list)
    swatches: list[tuple[Key, float, float]] = field(default_factory=list)
    """Each with its left end and its height."""

    def add_heading(self, heading: str, aside: str, corner: str) -> None:
        """The aside follows the heading where it fits, and otherwise goes under it. `corner` only keeps room."""
        room = self.width - 2 * EDGE - (width(corner, TITLE) + 24 if corner else 0)
        lines = wrapped(heading, room, HEADING, bold=True).split("\n")
        self.words += [Words(line, EDGE, BASELINE + ROW * row, HEADING, bold=True) for row, line in enumerate(lines)]
        left, row = EDGE + width(lines[-1], HEADING, bold=True) + 12, len(lines) - 1
        if aside and left + width(aside, LABEL) > EDGE + room:
            left, row = EDGE, row + 1
        self.words.append(Words(fitted(aside, self.width - 2 * EDGE, LABEL), left, BASELINE + ROW * row, muted=True))
        self.height = BASELINE + ROW * row + 10

    def add_legend(self, keys: Sequence[Key]) -> None:
        entries = legend.arrange(list(keys), self.width - 2 * EDGE)
        for key, row, left, detail_left, _ in entries:
            baseline = self._add_swatch(key, EDGE + left, row)
            self.words.append(Words(key.name, EDGE + left + key.swatch + GAP, baseline))
            self.words.append(Words(key.detail, EDGE + detail_left, baseline, muted=True))
        self.height += (entries[-1].row + 1) * ROW if entries else 0

    def add_columns(self, keys: Sequence[Key]) -> None:
        """A column's detail follows its name, unless one of them has no room for that."""
        each = (self.width - EDGE / 2) / len(keys)
        room = each - 2 * EDGE - SWATCH - GAP
        names = [wrapped(key.name, room, TITLE, bold=True).split("\n") for key in keys]
        used = [width(lines[-1], TITLE, bold=True) + 2 * GAP for lines in names]
        below = any(start + width(key.detail, LABEL) > room for key, start in zip(keys, used, strict=True))
        self.height += ROW / 2
        for place, (key, lines, start) in enumerate(zip(keys, names, used, strict=True)):
            baseline, left = self._add_swatch(key, place * each + EDGE, 0), place * each + EDGE + SWATCH + GAP
            self.words += [Words(line, left, baseline + ROW * row, TITLE, bold=True) for row, line in enumerate(lines)]
            at = left + start * (not below), baseline + ROW * (len(lines) - 1 + below)
            self.words.append(Words(fitted(key.detail, room, LABEL), *at, muted=True))
        self.height += ROW * (max(map(len, names)) + below)

    def _add_swatch(self, key: Key, left: float, row: int) -> float:
        """Returns the baseline of the words beside it."""
        # A quarter pixel off the grid, since on it the last bit of a float would decide where a line snaps.
        middle = self.height + (row + 0.5) * ROW + 0.25
        self.swatches.append((key, left, middle))
        return middle + 4.5
