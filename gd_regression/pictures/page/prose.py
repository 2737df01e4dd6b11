"""What the page says in words and tables."""

import re
from collections.abc import Sequence

from gd_regression.data.model import Model
from gd_regression.lab.curvature import Curvature
from gd_regression.lab.explain.explanation import Explanation
from gd_regression.lab.runs import Run, Runs, coefficient_grid
from gd_regression.pictures.scene import Scene
from gd_regression.support.display import Facts, Grid, counted, number

MOST_TERMS = 6
MOST_COEFFICIENTS = 101


def facts(scene: Scene) -> list[tuple[str, str]]:
    """The problem: its data, its losses, their exact minima and, where theory gives one for all the runs, its limit."""
    data, first = scene.data, scene.runs[0]
    held_out = f", and {len(data.held_out):,} held out" if data.held_out else ""
    found = [("Data", f"{counted(len(data), 'row')}{held_out}; {counted(len(data.features), 'feature')}")]
    problems = {run.plan.problem.formula: run.plan.problem for run in scene.runs}
    for formula, problem in problems.items():
        found.append(("Loss", f"{problem.loss.name} = {formula}, with r = prediction − {data.target}"))
        name = "Exact fit" if problem.is_least_squares else f"Best {problem.loss.name}"
        found.append((name, _equation(problem.minimum) + ("" if problem.unique else ", among others")))
    found += [("Least squares", _equation(guide.model)) for guide in scene.guides if guide.name != "exact fit"]
    plans = {(run.plan.problem, str(run.plan.optimizer), run.plan.exact) for run in scene.runs}
    return found + (Curvature(first.group.rates).facts() if len(plans) == 1 and first.plan.exact else [])


def comparison(runs: Sequence[Run]) -> Grid:
    return next(block for block in Runs(runs).blocks() if isinstance(block, Grid))


def coefficients(runs: Sequence[Run]) -> Grid | None:
    """The runs beside the first one's exact fit. A line's two numbers are in the comparison already."""
    if all(len(run.features) == 1 for run in runs):
        return None
    grid = coefficient_grid({"exact fit ": runs[0].plan.problem.minimum} | {run.name: run.model for run in runs})
    rows, more = list(grid.rows[:MOST_COEFFICIENTS]), len(grid.rows) - MOST_COEFFICIENTS
    return Grid(grid.header, rows + [[f"{more:,} more", *["…"] * len(runs), "…"]] * (more > 0))


def rules(runs: Sequence[Run]) -> list[tuple[list[str], tuple[tuple[str, str], ...]]]:
    """Each update rule in use, with the names of the runs that follow it."""
    found: dict[tuple[tuple[str, str], ...], list[str]] = {}
    for run in runs:
        plan = run.plan
        lines = list(next(block for block in Explanation(run, (), 0).blocks() if isinstance(block, Facts)).pairs)
        if plan.batches:
            lines.append(("batches", f"each gradient is taken on {counted(plan.batches.size, 'row')}"))
        if not plan.steady:
            lines.append(("schedule", f"{plan.schedule} multiplies the rate at each step"))
        found.setdefault(tuple(lines), []).append(run.name)
    return [(names, lines) for lines, names in found.items()]


def around_options(text: str) -> list[str]:
    """Words and options in turn, so that an option and its value can be kept on one line."""
    return re.split(r"(--(?:lr|scale|schedule) [\w.-]*\w(?: --scale \w+)?|--[a-z][a-z-]*)", text)


def _equation(model: Model) -> str:
    if len(model.features) > MOST_TERMS:
        return f"{counted(len(model.features), 'coefficient')}, in the table below"
    if len(model.features) > 1:
        return model.equation
    source = model.recipe.inputs[model.recipe.used[0]]
    unit = f" a day since {source.origin}" if source.kind == "date" else ""
    intercept = f"intercept a = {number(model.intercept)}, " * model.recipe.intercept
    return f"{model.equation} ({intercept}slope b = {number(model.coefficients[0])}{unit})"
