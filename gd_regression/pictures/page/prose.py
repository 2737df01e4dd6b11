"""What the page says in words and tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import cycle, takewhile
from math import inf

from gd_regression.lab import summary
from gd_regression.lab.explain.explanation import Explanation
from gd_regression.lab.runs import Run
from gd_regression.pictures.timeline import Timeline
from gd_regression.support.arrays import EPS
from gd_regression.support.display import Block, Grid, counted, rounded

MOST_COEFFICIENTS = 101
MOST_WORKED = 36
"""Updates, of all runs together."""
PHONE_LETTERS = 44
PENS = {"slow": 0, "converged": 1, "diverged": 2, "stalled": 3, "oscillating": 4}
UNBROKEN = re.compile(
    r"(--(?:lr|loss|optimizer|penalty-units|ridge|scale|schedule|steps|start) [\w.,:=-]*\w(?: --scale \w+)?"
    r"|--[a-z][a-z-]*(?: -?\d(?:[\w.,-]*\w)?| '[^']*')?)"  # an option, with its value
    r"|((?<!\w)[-−]?\d+(?:[,.]\d+)*(?:e-?\d+)?(?!\w))"  # a number
)

Lines = tuple[tuple[str, str], ...]


def verdict_pen(verdict: str) -> int:
    """Slow, converged and diverged take the colours of the three usual runs."""
    return PENS.get(verdict, len(PENS))


def facts(runs: Sequence[Run]) -> list[tuple[str, str]]:
    data = runs[0].problem.data
    held_out = f", and {len(data.held_out):,} held out" if data.held_out else ""
    size = f"{counted(len(data), 'row')}{held_out}; {counted(len(data.features), 'feature')}"
    return [("Data", size), *summary.facts(runs)]


def comparison(runs: Sequence[Run]) -> Grid:
    """A page has room for more than a terminal: the step of arrival, and a line's numbers beside any name."""
    columns = summary.columns(runs)
    verdicts = columns.pop("verdict")
    if any(arrivals := [f"{run.arrived_at:,}" if run.arrived_at is not None else "" for run in runs]):
        columns["arrived at step"] = [cell or "–" for cell in arrivals]
    return summary.grid_of(columns | {"verdict": verdicts})


def honours(runs: Sequence[Run], timeline: Timeline) -> list[str]:
    """A word for the runs that did best: the first to arrive or, if none did, the closest. None, if all are alike."""
    if not all(run.problem.shares_minimum(runs[0].problem) for run in runs):  # they are not in one race
        return [""] * len(runs)
    word = "first to arrive"
    scores = [inf if run.arrived_at is None else run.arrived_at / timeline.pace(run) for run in runs]
    if min(scores) == inf:
        # Gaps count as they are printed, and those too small to show in the loss are only rounding.
        word = "closest"
        scores = [inf if run.verdict == "diverged" else rounded(max(run.gap, EPS**0.5), 2) for run in runs]
    return [word if score == min(scores) < max(scores) else "" for score in scores]


def coefficients(runs: Sequence[Run]) -> Grid | None:
    """A line's two numbers are in the comparison already."""
    if all(len(run.features) == 1 for run in runs):
        return None
    grid = summary.coefficients(runs)
    rows, more = list(grid.rows[:MOST_COEFFICIENTS]), len(grid.rows) - MOST_COEFFICIENTS
    return Grid(grid.header, rows + [[f"{more:,} more", *["…"] * len(grid.header[1:])]] * (more > 0))


def rules(runs: Sequence[Run]) -> list[tuple[str, Lines]]:
    """The lines that all the runs begin with; then the rest of each rule, with the names of the runs that follow it."""
    found: dict[Lines, list[str]] = {}
    for run in runs:
        found.setdefault(tuple(Explanation(run, (), 0).formulas().pairs), []).append(run.name)
    shared = tuple(alike[0] for alike in takewhile(lambda alike: len(set(alike)) == 1, zip(*found, strict=False)))
    own = [(", ".join(names), lines[len(shared) :]) for lines, names in found.items()]
    return [(names, lines) for names, lines in [("", shared), *own] if lines]


def workings(explanations: Sequence[Explanation]) -> Iterator[tuple[str, list[Block]]]:
    """Each run's name and working, cut to what a page can hold."""
    shown = explanations[:MOST_WORKED]
    for each in shown:
        most = MOST_WORKED // len(shown)
        if (more := len(each.updates) - most) > 0:
            cut = replace(each, updates=each.updates[:most], asked=most)
            yield each.run.name, [*cut.working(), f"The terminal and results.json have {counted(more, 'more update')}."]
        else:
            yield each.run.name, each.working()


def kind(block: Block) -> str:
    return type(block).__name__


def needs_cards(grid: Grid) -> bool:
    """Whether a phone should show each row as a card: if the rows are named things, and too long for it."""
    letters = sum(2 + max(map(len, column)) for column in zip(grid.header, *grid.rows, strict=True))
    return not grid.header[0] and len(grid.header) > 2 and letters > PHONE_LETTERS


def pieces(text: str) -> Iterator[tuple[str, str]]:
    """The text in pieces, each with its kind. An option or a number is kept on one line."""
    return ((kind, piece) for kind, piece in zip(cycle(("words", "option", "number")), UNBROKEN.split(text)) if piece)
