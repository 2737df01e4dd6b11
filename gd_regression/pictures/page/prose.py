"""What the page says in words and tables."""

import re
from collections.abc import Sequence

from gd_regression.lab import summary
from gd_regression.lab.explain.explanation import Explanation
from gd_regression.lab.runs import Run
from gd_regression.support.display import Block, Grid, counted

MOST_COEFFICIENTS = 101


def facts(runs: Sequence[Run]) -> list[tuple[str, str]]:
    data = runs[0].problem.data
    held_out = f", and {len(data.held_out):,} held out" if data.held_out else ""
    size = f"{counted(len(data), 'row')}{held_out}; {counted(len(data.features), 'feature')}"
    return [("Data", size), *summary.facts(runs)]


def comparison(runs: Sequence[Run]) -> Block:
    return summary.comparison(runs)[0]


def coefficients(runs: Sequence[Run]) -> Grid | None:
    """A line's two numbers are in the comparison already."""
    if all(len(run.features) == 1 for run in runs):
        return None
    grid = summary.coefficients(runs)
    rows, more = list(grid.rows[:MOST_COEFFICIENTS]), len(grid.rows) - MOST_COEFFICIENTS
    return Grid(grid.header, rows + [[f"{more:,} more", *["…"] * len(grid.header[1:])]] * (more > 0))


def rules(runs: Sequence[Run]) -> list[tuple[list[str], tuple[tuple[str, str], ...]]]:
    """Each update rule in use, with the names of the runs that follow it."""
    found: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for run in runs:
        found.setdefault(tuple(Explanation(run, (), 0).formulas().pairs), []).append(run.name)
    return [(names, lines) for lines, names in found.items()]


def around_options(text: str) -> list[str]:
    """Words and options in turn, so that an option and its value can be kept on one line."""
    return re.split(r"(--(?:lr|scale|schedule) [\w.-]*\w(?: --scale \w+)?|--[a-z][a-z-]*)", text)
