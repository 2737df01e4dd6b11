"""What the terminal and the page both say about some runs: the facts of their problem, and tables of their ends."""

from collections.abc import Sequence
from math import ceil
from typing import TYPE_CHECKING

from gd_regression.data.dataset import Dataset
from gd_regression.data.equation import centred_facts, fit_text
from gd_regression.data.model import Model
from gd_regression.exact.problem import Problem
from gd_regression.lab.options import OPTIONS
from gd_regression.lab.plan import Plan
from gd_regression.support.display import WIDTH, Block, Grid, counted, distinct, number

if TYPE_CHECKING:
    from gd_regression.lab.runs import Run

GAP = "the gap is a run's distance from the best fit, as a share of y's spread"
GAP_IN_SCORES = "the gap is a run's distance from the best fit, in log-odds"
LINE = ("intercept a", "slope b")
SAID_ELSEWHERE = ("lr", "optimizer", "loss", "ridge", "lasso", "penalty_units", "steps", "epochs", "driver")


def facts(runs: Sequence[Run]) -> list[tuple[str, str]]:
    """The exact fits and their losses, the limit if the runs share one, and how they descend."""
    found = []
    if squares := runs[0].problem.least_squares:
        found += [(_squares_name(runs).capitalize(), fit_text(squares)), *centred_facts(squares, squares.data)]
    for problem in _problems(runs):
        found.append(("Loss", loss_text(problem)))
        found += class_facts(problem.data)
        if problem.separation:
            found.append(("No minimum", f"{problem.separation}. The loss falls for ever as the coefficients grow"))
        elif not problem.is_least_squares:
            others = "" if problem.unique else ", among others"
            found.append((f"Best {problem.loss.name}", fit_text(problem.minimum) + others))
    for selection in dict.fromkeys(filter(None, (run.selection for run in runs))):
        found += selection.facts()
    if _share_a_limit(runs):
        found += runs[0].diagnosis.curvature.facts()
    first, *others_traits = ([*traits(plan), counted(plan.steps, "step")] for plan in {run.plan: 0 for run in runs})
    shared = [trait for trait in first if all(trait in each for each in others_traits)]
    gap = GAP_IN_SCORES if runs[0].problem.is_logistic else GAP
    gap = "with no best fit, there is no gap" if all(run.problem.separation for run in runs) else gap
    return [*dict.fromkeys(found), ("Descent", f"{', '.join(shared)}; {gap}" if shared else gap)]


def class_facts(data: Dataset) -> list[tuple[str, str]]:
    if not data.recipe.classes:
        return []
    (other, event), count = data.recipe.classes, int(data.y.sum())
    return [
        (
            "Classes",
            f"{event} is the event (y = 1) in {counted(count, 'row')}, and {other} (y = 0) in {len(data) - count:,}",
        )
    ]


def _problems(runs: Sequence[Run]) -> list[Problem]:
    return list({run.problem.formula: run.problem for run in runs}.values())


def _squares_name(runs: Sequence[Run]) -> str:
    return "exact fit" if all(run.problem.is_least_squares for run in runs) else "least squares"


def loss_text(problem: Problem) -> str:
    error = "sigmoid(a + b·x) − y" if problem.is_logistic else f"prediction − {problem.data.target}"
    return f"{problem.loss.name} = {problem.formula}, with r = {error}"


def traits(plan: Plan) -> list[str]:
    """How a plan descends: its optimizer, and each other option that is not the default."""
    options = plan.options.changed(lr=(1.0,))
    flags = (options.flags(key) for key in OPTIONS if key not in SAID_ELSEWHERE)
    return [str(plan.optimizer), *filter(None, flags)]


def _share_a_limit(runs: Sequence[Run]) -> bool:
    """Whether the runs differ in nothing that moves the stability limit."""
    return len({(run.problem.formula, *run.plan.options.labels().values(), run.plan.batches) for run in runs}) == 1


def comparison(runs: Sequence[Run]) -> list[Block]:
    """For a terminal. A line's two numbers move to a table of their own if they would push this one past the margin."""
    whole = columns(runs)
    brief = {name: cells for name, cells in whole.items() if name not in LINE}
    if brief != whole and sum(2 + max(map(len, [name, *cells])) for name, cells in whole.items()) - 2 <= WIDTH:
        return [grid_of(whole)]
    return [grid_of(brief), coefficients(runs)]


def columns(runs: Sequence[Run]) -> dict[str, list[str]]:
    """How the runs were set, and how they ended."""
    found = {"run": [run.name for run in runs], "rate": [number(run.lr) for run in runs]}
    if len({run.scale for run in runs}) > 1:
        found["--scale"] = [run.scale for run in runs]
    if len({run.steps for run in runs}) > 1:
        found["steps"] = [f"{run.steps:,}" for run in runs]
    if all(len(run.features) == 1 for run in runs):
        if runs[0].problem.data.recipe.intercept:
            found["intercept a"] = [_short(run.intercept, run) for run in runs]
        found["slope b"] = [_short(run.coefficients[0], run) for run in runs]
    if len({run.plan for run in runs}) > 1 and any(run.plan.is_costly for run in runs):
        found["passes"] = [f"{ceil(run.passes):,}" if run.passes and run.arrived_at else "–" for run in runs]
    return found | {
        "loss": [_short(run.loss, run) for run in runs],
        "gap": [number(run.gap, 2) for run in runs],
        "verdict": [str(run.verdict) for run in runs],
    }


def coefficients(runs: Sequence[Run]) -> Grid:
    """The exact fits beside the runs' own."""
    squares = runs[0].problem.least_squares
    exact: list[tuple[str, Model]] = [(_squares_name(runs), squares)] if squares else []
    others = (each for each in _problems(runs) if not (each.is_least_squares or each.separation))
    exact += [(f"best {each.loss.name}", each.minimum) for each in others]
    names, models = zip(*exact, *((run.name, run.model) for run in runs), strict=True)
    return coefficient_grid(dict(zip(distinct(names), models, strict=True)))


def grid_of(columns: dict[str, list[str]]) -> Grid:
    return Grid(list(columns), list(zip(*columns.values(), strict=True)))


def coefficient_grid(models: dict[str, Model], digits: int = 6) -> Grid:
    """A row for each parameter and a column for each model."""
    columns = [dict(zip(model.features, model.coefficients, strict=True)) for model in models.values()]
    names = dict.fromkeys(name for column in columns for name in column)
    rows = [[name, *(number(column.get(name), digits) for column in columns)] for name in names]
    if any(model.recipe.intercept for model in models.values()):
        rows.insert(0, ["intercept", *(number(model.intercept, digits) for model in models.values())])
    return Grid(["", *models], rows)


def _short(value: float, run: Run) -> str:
    """A runaway's digits mean little, and would push the table past the margin."""
    return number(value, 2 if run.verdict == "diverged" and abs(value) > 1e15 else 6)
