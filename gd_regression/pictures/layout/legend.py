"""The legend: keys with a detail in aligned columns, and the others flowing on after them."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from gd_regression.pictures.layout.text import LABEL, fitted, width

SWATCH, GAP, BETWEEN, ROW = 26.0, 6.0, 16.0, 20.0
NAME_LENGTHS = (1e4, 400.0, 300.0, 200.0, 150.0, 110.0)
MOST_ROWS = 6


@dataclass(frozen=True)
class Key:
    name: str
    detail: str
    style: dict[str, Any]
    """Keywords for the line that is its swatch."""

    @property
    def swatch(self) -> float:
        """A marker with no line needs less room."""
        return 0.7 * SWATCH if self.style.get("ls") == "" else SWATCH


class Entry(NamedTuple):
    """A key in its place, with its text cut to fit."""

    key: Key
    row: int
    left: float
    detail_left: float
    right: float


def arrange(keys: list[Key], room: float) -> list[Entry]:
    entries = _table([key for key in keys if key.detail], room)
    row, left = (entries[-1].row, entries[-1].right + BETWEEN) if entries else (0, 0.0)
    short = [_cut(key, room, room) for key in keys if not key.detail]
    sizes = [key.swatch + GAP + width(key.name, LABEL) for key in short]
    if entries and left + sum(sizes) + BETWEEN * (len(sizes) - 1) > room:
        row, left = row + 1, 0.0
    for key, size in zip(short, sizes, strict=True):
        if left and left + size > room:
            row, left = row + 1, 0.0
        entries.append(Entry(key, row, left, left + size, left + size))
        left += size + BETWEEN
    return entries


def _table(keys: list[Key], room: float) -> list[Entry]:
    """In as many columns as fit. Long names are cut further only to keep the legend from swamping the picture."""
    for longest in NAME_LENGTHS:
        cut = [_cut(key, longest, room) for key in keys]
        entries = next(filter(None, (_in_columns(cut, columns, room) for columns in range(len(keys), 0, -1))), [])
        if not entries or entries[-1].row < MOST_ROWS:
            break
    return entries


def _cut(key: Key, longest: float, room: float) -> Key:
    room -= SWATCH + 2 * GAP
    detail = fitted(key.detail, 0.55 * room, LABEL)
    return Key(fitted(key.name, min(longest, room - width(detail, LABEL)), LABEL), detail, key.style)


def _in_columns(keys: list[Key], columns: int, room: float) -> list[Entry]:
    """No entries if the columns do not fit."""
    names, sizes = [], []
    for column in (keys[first::columns] for first in range(columns)):
        names.append(SWATCH + 2 * GAP + max(width(key.name, LABEL) for key in column))
        sizes.append(names[-1] + max(width(key.detail, LABEL) for key in column))
    lefts = [0.0, *accumulate(size + BETWEEN for size in sizes)]
    if columns > 1 and lefts[-1] - BETWEEN > room:
        return []
    places = (divmod(place, columns) for place in range(len(keys)))
    return [
        Entry(key, row, lefts[column], lefts[column] + names[column], lefts[column] + sizes[column])
        for key, (row, column) in zip(keys, places, strict=True)
    ]
