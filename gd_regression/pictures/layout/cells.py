"""Share a picture out among its panels. Lengths are in pixels at zoom 1, from the top left corner."""

from collections.abc import Callable, Sequence
from itertools import groupby
from math import log
from typing import NamedTuple

import numpy as np

from gd_regression.pictures.panels.panel import Panel

Rows = list[list[list[Panel]]]
"""Rows of stacks of panels. Most stacks hold one."""

USUAL_SIZES = {1: (720, 540), 2: (1000, 480), 3: (1200, 450), 4: (1200, 540), 5: (1200, 760), 6: (1200, 760)}
LARGEST_USUAL = (1200, 1100)
USUAL_CELL = (400, 300)
LEAST_WIDTH, LEAST_HEIGHT = 335.0, 300.0
SQUAT = 0.8
"""A panel that is wider than it must be can do with down to this share of that height."""
LOW = 0.7
"""A curve against time needs only this share of another panel's height."""


class Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float


def usual_size(panels: int, columns: int) -> tuple[int, int]:
    if columns > 1:
        return max(USUAL_CELL[0] * columns, 1000), USUAL_CELL[1] * (panels // columns) + 100
    return USUAL_SIZES.get(panels, LARGEST_USUAL)


def arranged(panels: Sequence[Panel], columns: int, across: float, down: float) -> Rows:
    """In so many columns or, for 0, so as to bring the panels nearest to their shapes with the largest type."""

    def in_rows(count: int) -> Rows:
        return [[[panels[place]] for place in row] for row in np.array_split(range(len(panels)), count)]

    def misfit(rows: Rows) -> float:
        boxes = cells(rows, Box(0, 0, across, down))
        shapes = [log(box.width / box.height / panel.shape) for panel, box in zip(panels, boxes, strict=True)]
        shrunk = log(zoom_for((across, down), rows, lambda _: 0, 1))
        return float(np.mean(np.square(shapes)) + (2 * shrunk) ** 2)

    if columns:
        return in_rows(len(panels) // columns)
    kinds = [list(group) for _, group in groupby(panels, lambda panel: panel.timed)]
    by_kind = [[[panel] for panel in kind] for kind in kinds]
    stacked = [[stack for kind in kinds for stack in ([kind] if kind[0].timed else [[panel] for panel in kind])]]
    return min([*map(in_rows, range(1, len(panels) + 1)), by_kind, stacked], key=misfit)


def cells(rows: Rows, area: Box) -> list[Box]:
    """One for each panel, in their order."""
    boxes = []
    heights = [max(sum(_tallness(panel) for panel in stack) for stack in row) for row in rows]
    for row, (top, down) in zip(rows, _shared(area.top, area.height, heights), strict=True):
        widths = [Panel.shape if stack[0].timed else stack[0].shape for stack in row]
        for stack, (left, across) in zip(row, _shared(area.left, area.width, widths), strict=True):
            boxes += [Box(left, start, across, part) for start, part in _shared(top, down, [1.0] * len(stack))]
    return boxes


def zoom_for(size: tuple[float, float], rows: Rows, header: Callable[[float], float], zoom: float) -> float:
    """The largest zoom, up to this, that leaves every panel its room. The header's height depends on its width."""
    panels = [panel for row in rows for stack in row for panel in stack]
    while True:
        across, down = size[0] / zoom, size[1] / zoom
        boxes = zip(panels, cells(rows, Box(0, 0, across, down - header(across))), strict=True)
        if all(_has_room(panel, box) for panel, box in boxes):
            return zoom
        zoom *= 0.97


def _has_room(panel: Panel, box: Box) -> bool:
    share = max(LEAST_WIDTH / box.width, SQUAT)
    return share <= 1 and box.height >= share * LEAST_HEIGHT * _tallness(panel)


def _tallness(panel: Panel) -> float:
    return LOW if panel.timed else 1.0


def _shared(start: float, length: float, weights: Sequence[float]) -> list[tuple[float, float]]:
    """The start and the length of each part, in whole pixels."""
    parts = length * np.array(weights) / sum(weights)
    return list(zip(np.round(start + parts.cumsum() - parts).tolist(), np.floor(parts).tolist(), strict=True))
