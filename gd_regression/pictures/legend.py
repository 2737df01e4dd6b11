"""The legend: keys set out in as few rows as hold them."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from gd_regression.pictures.text import LABEL, fitted, width

SWATCH, GAP, BETWEEN, ROW = 28.0, 7.0, 22.0, 20.0
LONGEST_NAME, SHORTEST_NAME = 300.0, 110.0
MOST_ROWS = 4


@dataclass(frozen=True)
class Key:
    name: str
    detail: str
    style: dict[str, Any]
    """Keywords for the line that is its swatch."""


@dataclass(frozen=True)
class Entry:
    """A key in its place, with its text cut to fit."""

    key: Key
    left: float
    row: int
    detail_left: float


def arrange(keys: list[Key], room: float) -> list[Entry]:
    """Fill columns in reading order. Long names are cut further only to keep the legend from swamping the picture."""
    for longest in (LONGEST_NAME, 200.0, 150.0, SHORTEST_NAME):
        cut = [_cut(key, longest, room) for key in keys]
        entries = next(filter(None, (_in_columns(cut, columns, room) for columns in range(len(keys), 0, -1))), [])
        if not entries or entries[-1].row < MOST_ROWS:
            break
    return entries


def _cut(key: Key, longest: float, room: float) -> Key:
    room -= SWATCH + 2 * GAP
    name = fitted(key.name, min(longest, 0.45 * room) if key.detail else room, LABEL)
    return Key(name, fitted(key.detail, room - width(name, LABEL), LABEL), key.style)


def _in_columns(keys: list[Key], columns: int, room: float) -> list[Entry]:
    """No entries if the columns do not fit."""
    names, sizes = [], []
    for column in (keys[first::columns] for first in range(columns)):
        names.append(max((width(key.name, LABEL) + GAP for key in column if key.detail), default=0))
        ends = (names[-1] + width(key.detail, LABEL) if key.detail else width(key.name, LABEL) for key in column)
        sizes.append(SWATCH + GAP + max(ends) + BETWEEN)
    lefts = [0.0, *accumulate(sizes)]
    if columns > 1 and lefts[-1] - BETWEEN > room:
        return []
    places = (divmod(place, columns) for place in range(len(keys)))
    return [
        Entry(key, lefts[column], row, lefts[column] + SWATCH + GAP + names[column])
        for key, (row, column) in zip(keys, places, strict=True)
    ]
