"""What `fit` says, as blocks that the terminal and its page both show."""

from collections.abc import Mapping
from itertools import compress
from math import floor

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.data.equation import centred_facts, fit_text, is_long, value_text
from gd_regression.data.features import Input
from gd_regression.data.model import Model
from gd_regression.exact.closed_form import LeastSquares
from gd_regression.exact.logistic.fit import LogisticFit
from gd_regression.exact.problem import Problem
from gd_regression.exact.scores import AnyScores, ClassScores, any_scores
from gd_regression.jobs.commands.fit_at import Places
from gd_regression.jobs.output.model import SavedModel
from gd_regression.lab.runs import Run
from gd_regression.lab.summary import class_facts, coefficient_grid, loss_text
from gd_regression.support.display import Block, Facts, Grid, Heading, counted, number
from gd_regression.support.errors import listing
from gd_regression.tables.column import Column

MOST_RESIDUALS = 25
PARTS = {"train": "training", "test": "held out"}


def answer_blocks(best: Model, run: Run, found: Mapping[str, AnyScores]) -> list[Block]:
    """The fit, its coefficients, and its scores."""
    problem, data, alone = run.problem, run.problem.data, run.problem.unique or run.verdict == "stopped"
    answer = Facts(
        [
            ("Fit", fit_text(best) + ("" if alone else ", among others that are as good")),
            *centred_facts(best, data),
            *class_facts(data),
            *_baselines(data),
            ("Score", _headline_score(found, data)),
            *_zeros(best, problem),
            *(run.selection.facts() if run.selection else []),
        ]
    )
    named = {PARTS[part]: each for part, each in found.items()}
    return [answer, *_coefficient_tables(best, problem), _score_grid(named), *_confusion(named, best)]


def _confusion(named: Mapping[str, AnyScores], best: Model) -> list[Block]:
    rows = [
        [
            f"{part}, {best.target} = {name}",
            *(f"{count:,.0f}" if count == int(count) else number(count) for count in row),
        ]
        for part, each in named.items()
        if isinstance(each, ClassScores)
        for name, row in zip(best.classes, each.confusion, strict=True)
    ]
    return [Grid(["confusion", *(f"predicted {name}" for name in best.classes)], rows)] if rows else []


def _headline_score(found: Mapping[str, AnyScores], data: Dataset) -> str:
    """That of the held-out rows if there are any, since only they say how the fit will do on new ones."""
    part = "test" if "test" in found else "train"
    score, rows = found[part], "held-out" if part == "test" else "training"
    on = f"on the {counted(score.rows, f'{rows} row')}"
    if isinstance(score, ClassScores):
        commoner = max(map(sum, score.confusion)) / sum(map(sum, score.confusion))
        return (
            f"log-loss {number(score.log_loss, 4)} and accuracy {score.accuracy:.1%} {on}, of which the commoner "
            f"class is {commoner:.1%}"
        )
    name = "R²" if data.recipe.intercept else "R² (about zero)"
    explained = "" if np.isnan(score.r_squared) else f"{name} {number(score.r_squared, 4)} and "
    return f"{explained}RMSE {number(score.rmse, 4)} {on}"


def _zeros(best: Model, problem: Problem) -> list[tuple[str, str]]:
    if not problem.penalty.lasso:
        return []
    names = list(compress(best.features, best.coefficients == 0))
    kept = f"keeps {len(best.features) - len(names):,} of {counted(len(best.features), 'feature')}"
    return [("Lasso", f"{kept}, and gives 0 to {listing(names, 8)}" if names else kept)]


def _coefficient_tables(best: Model, problem: Problem) -> list[Grid]:
    if isinstance(best, LogisticFit):
        return best.tables()
    if isinstance(best, LeastSquares) and best.uncertainty:
        return [best.table()]
    squares = problem.least_squares
    beside = {"least squares": squares} if squares and squares.raw is not best.raw else {}
    return [coefficient_grid({"estimate": best, **beside})]


def detail_facts(best: Model, problem: Problem, means: Mapping[str, float]) -> list[tuple[str, str]]:
    """What a textbook gives beside the answer. The means serve hand work, which a long equation is past."""
    points = problem.data.points
    facts = [("Loss", loss_text(problem))]
    if isinstance(best, LeastSquares) and best.uncertainty:
        adjusted = "" if np.isnan(best.adjusted_r_squared) else f", adjusted R² {number(best.adjusted_r_squared)}"
        facts.append(("Spread", f"residual variance {number(best.residual_variance)}{adjusted}"))
    if best.classes:
        facts.append(("Odds", f"a unit more of a feature multiplies the odds of {best.event} by its odds ratio"))
    if means and not is_long(best):
        columns = {column.name: column for column in (*points.columns, points.target)}
        facts.append(("Means", ", ".join(f"{name} {_mean_text(mean, columns[name])}" for name, mean in means.items())))
    return facts


def caveats(best: Model, run: Run) -> list[str]:
    """Which statistics are missing, and why."""
    if isinstance(best, LeastSquares):
        return best.caveats
    if isinstance(best, LogisticFit) and best.has_errors:
        on_weights = "The standard errors and the confusion table count a weight as so many rows."
        return [on_weights] if best.data.weighting else []
    causes = {
        "to a fit that was stopped early": run.verdict == "stopped",
        "under a lasso, which picks and shrinks": run.problem.penalty.lasso,
        f"under {run.problem.loss.name} loss": not (run.problem.loss.quadratic or best.classes),
        "under ridge, which biases the fit": run.problem.penalty.ridge,
        "once the same rows have chosen the degree": run.selection,
    }
    return [f"Standard errors, p-values and intervals do not apply {next(filter(causes.get, causes))}."]


def _baselines(data: Dataset) -> list[tuple[str, str]]:
    inputs = (data.recipe.inputs[place] for place in data.recipe.used)
    firsts = (f"{source.name}={source.levels[0]}" for source in inputs if source.levels)
    levels = ", ".join(first for first in firsts if first not in data.features)
    return [("Baseline", f"{levels}; any other level counts 1 in its rows and 0 elsewhere")] if levels else []


def _mean_text(mean: float, column: Column) -> str:
    """A mean of dates is given to the day, or to the second if they have times."""
    if column.kind == "date":
        mean = round(mean * 86_400) / 86_400 if np.any(column.values % 1) else floor(mean)
    return value_text(mean, Input(column.name, column.kind, centre=mean))


def outcome(run: Run) -> str:
    return f"{run.verdict}, with a gap of {number(run.gap, 2)} after {counted(run.steps, 'step')}"


def descent_blocks(run: Run) -> list[Block]:
    """The descent in full: how to repeat it, how it went, and where it ended beside the exact fit."""
    problem = run.problem
    models = {} if problem.separation else {"closed form" if problem.is_quadratic else "exact minimum": problem.minimum}
    facts = Facts([("Descent", run.settled.flags()), ("Verdict", f"{outcome(run)}. {run.advice}")])
    return [facts, coefficient_grid(models | {"descent": run.model}, digits=10)]


def line_blocks(own: Model, best: Model, data: Dataset) -> list[Block]:
    """The user's line against the best one."""
    blocks: list[Block] = [
        Heading(f"Your line: {own.equation}"),
        _score_grid({"your line": any_scores(own, data.points), "best fit": any_scores(best, data.points)}),
    ]
    if len(data) <= MOST_RESIDUALS:
        blocks += [_residual_grid(own, best, data), f"A residual is {data.target} − prediction."]
    return blocks


def _residual_grid(own: Model, best: Model, data: Dataset) -> Grid:
    columns = [data.y]
    for model in (own, best):
        predictions = model.on_y(model.at(data.points.values))
        columns += [predictions, data.y - predictions]
    numbers = np.column_stack(columns)
    numbers[np.abs(numbers) < 1e-13 * np.abs(data.y).max()] = 0  # rounding, where by hand it is exactly 0
    places = Places(data.recipe, data.points.values)
    header = [", ".join(places.texts(0)), data.target, "your line", "residual", "best fit", "residual"]
    rows = [[", ".join(places.texts(row).values()), *map(number, values)] for row, values in enumerate(numbers)]
    return Grid(header, rows)


def prediction_facts(places: Places, model: SavedModel, run: Run) -> Facts:
    """The exact fit's predictions, and the descent's if it ended somewhere else."""
    facts, reached = [], run.model.restored(run.model.at(places.values))
    columns = model.apply(places.values, places.weights)
    what = f"P({model.event})" if model.classes else model.predicted
    for row, (prediction, *interval) in enumerate(zip(*columns.values(), strict=True)):
        place = ", ".join(f"{name} = {text}" for name, text in places.texts(row).items())
        weight = "" if places.weights is None else f" of weight {number(places.weights[row])}"
        ends = " to ".join(number(end) for end in interval)
        spread = "" if np.isnan(interval).all() else f"; 95% of new points{weight} fall from {ends}"
        other = (
            "" if run.verdict in ("converged", "stopped") else f"; the descent's own fit gives {number(reached[row])}"
        )
        facts.append((f"At {place}", f"{what} = {number(prediction)}{spread}{other}"))
    return Facts(facts)


def _score_grid(named: Mapping[str, AnyScores]) -> Grid:
    rows = [[name, f"{each.rows:,}", *map(number, each.measures.values())] for name, each in named.items()]
    return Grid(["", "rows", *next(iter(named.values())).measures], rows)
