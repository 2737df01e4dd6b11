"""The answer: the closed form with its statistics, beside one self-tuned descent."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from gd_regression.data.model import model_of
from gd_regression.exact.closed_form import LeastSquares
from gd_regression.exact.scores import Scores, scores
from gd_regression.jobs.folder import Writer
from gd_regression.jobs.history import write_history
from gd_regression.jobs.job import Job
from gd_regression.jobs.places import read_places
from gd_regression.jobs.result import Result, pictures
from gd_regression.jobs.run import RunResult, described
from gd_regression.jobs.saved import SavedModel, check_model_path
from gd_regression.lab.experiment import requests_for
from gd_regression.lab.request import Request
from gd_regression.lab.runs import Runs, coefficient_grid
from gd_regression.lab.self_tuned import one_descent
from gd_regression.lab.starts import given_params
from gd_regression.support.arrays import Array
from gd_regression.support.display import Block, Facts, Grid, Heading, counted, number
from gd_regression.support.errors import InputError
from gd_regression.support.files import PathLike
from gd_regression.tables.options import ReadOptions

ROWS_SHOWN = 25
SCORES_HEADER = ["", "rows", "SSE", "RMSE", "MAE", "R²"]


class FitResult(RunResult):
    command = "fit"

    def __init__(self, job: Job) -> None:
        if job.settings.save:
            check_model_path(job.settings.save)
        super().__init__(job)

    @classmethod
    def perform(cls, source: Any, options: dict[str, Any]) -> Self:
        result = super().perform(source, options)
        path = result.job.settings.save
        if path and not result.diverged:
            result.save_model(path)
        result.written += [f"The descent diverged, so {path} was not written."] * bool(path and result.diverged)
        return result

    def _requests(self) -> list[Request]:
        descent = self.job.descent
        for key in ("lr", "optimizer"):
            if len(descent.get(key, ())) > 1 and key not in self.job.options:
                del descent[key]  # a config's list is for its comparison
        self._descent = descent
        return requests_for(**{"lr": "good"} | descent)

    def _train(self) -> Runs:
        request, settings = self.requests[0], self.job.settings
        data = self.job.data if request.ridge else self.job.data.independent()
        self.line = None
        if settings.line is not None:
            self.line = model_of(data.recipe, data.target, given_params(settings.line, data, "--line"))
        reading = ReadOptions(decimal=settings.decimal, date_format=settings.date_format)
        self._places = read_places(settings.at, data.recipe, reading) if settings.at is not None else None
        return one_descent(data, self._descent)

    @property
    def diverged(self) -> bool:
        return self.runs[0].verdict == "diverged"

    @cached_property
    def model(self) -> SavedModel:
        """The exact minimum of the loss in use, with what `predict` needs."""
        return SavedModel.of(self.goal)

    def predict(self, x: Any) -> Array:
        return self.minimum.predict(x)

    def save_model(self, path: PathLike) -> None:
        if self.diverged:
            raise InputError("The descent diverged, so there is no model to save. Lower --lr, or leave it out.")
        self.model.save(path)
        self.written.append(f"Saved the model as {path}.")

    @property
    def notes(self) -> tuple[str, ...]:
        return (*super().notes, *(self.model.far_outside(self._places[1]) if self._places else ()))

    @cached_property
    def scores(self) -> dict[str, Scores]:
        parts = {"train": self.data.points, "test": self.data.held_out}
        return {name: scores(self.minimum, points) for name, points in parts.items() if points}

    @classmethod
    def file_names(cls, job: Job) -> list[str]:
        return ["history.csv", *pictures(job, ["fit"] + ["line"] * (job.settings.line is not None))]

    def writers(self) -> dict[str, Writer]:
        writers: dict[str, Writer] = dict.fromkeys(pictures(self.job, ["fit", "line"]), self._draw)
        return writers | {"history.csv": lambda path: write_history(self.runs, path)}

    def _draw(self, path: Path) -> None:
        from gd_regression.pictures.figures import save_figure
        from gd_regression.pictures.fit import fit_figure, line_figure

        if self.line and path.stem == "line":
            save_figure(line_figure(self.minimum, self.line, self.data, self.job.look), path)
        else:
            save_figure(fit_figure(self.minimum, self.data, self.job.look), path)

    def config(self, folder: Path) -> dict[str, Any]:
        return Result.config(self, folder)

    def details(self) -> dict[str, Any]:
        best, means = self.closed_form, self._means()
        statistics = {
            "mae": best.mae,
            "t": best.by_name(best.t_values),
            "p": best.by_name(best.p_values),
            "intervals": best.by_name(best.intervals),
        }
        details = {
            "closed_form": best.to_dict() | statistics,
            "means": means,
            "scores": {name: each._asdict() for name, each in self.scores.items()},
        }
        if self.line:
            details["line"] = self.line.to_dict() | scores(self.line, self.data.points)._asdict()
        if self._places:
            columns = self.model.apply(self._places[1])
            details["at"] = [
                {"x": label} | {key: float(values[row]) for key, values in columns.items()}
                for row, label in enumerate(self._places[0])
            ]
        return details | self._explained()

    def blocks(self) -> list[Block]:
        best = self.minimum
        means = ", ".join(f"{name} {number(value)}" for name, value in self._means().items())
        facts = [("Fit", described(best)), ("Loss", f"{self.goal.loss.name} = {self.goal.formula}"), ("Means", means)]
        blocks: list[Block] = [block for each in self.explanations for block in each.blocks()]
        blocks += [Heading(self.title()), Facts(facts), *self._side_by_side()]
        if isinstance(best, LeastSquares):
            blocks += best.statistics()
        else:
            blocks.append(f"Standard errors, p-values and intervals do not apply under {self.goal.loss.name} loss.")
        if self.data.held_out or not isinstance(best, LeastSquares):
            labels = {"train": "training", "test": "held out"}
            blocks.append(_score_grid({labels[name]: each for name, each in self.scores.items()}))
        return blocks + self._own_line() + self._predictions()

    def _means(self) -> dict[str, float]:
        columns = (*self.data.points.columns, self.data.points.target)
        return {column.name: float(column.values.mean()) for column in columns if column.kind != "category"}

    def _side_by_side(self) -> list[Block]:
        run, plan = self.runs[0], self.runs[0].plan
        models = {"closed form" if self.goal.loss.quadratic else "exact minimum": self.minimum, "descent": run.model}
        if self.least_squares and self.least_squares is not self.minimum:
            models["least squares"] = self.least_squares
        method = f"{run.options} --optimizer {plan.optimizer}" + ("" if plan.steady else f" --schedule {plan.schedule}")
        outcome = f"{run.verdict}, with a gap of {number(run.gap, 2)} after {counted(run.steps, 'step')}. {run.advice}"
        return [coefficient_grid(models, digits=10), Facts([("Descent", method), ("Verdict", outcome)])]

    def _own_line(self) -> list[Block]:
        if not self.line:
            return []
        points, models = self.data.points, {"your line": self.line, "best fit": self.minimum}
        blocks: list[Block] = [
            Heading(f"Your line: {self.line.equation}"),
            _score_grid({name: scores(model, points) for name, model in models.items()}),
        ]
        if len(points) <= ROWS_SHOWN:
            own, best = (model.at(points.values) for model in models.values())
            first = self.data.x[:, 0] if len(self.data.features) == 1 else np.arange(1, len(points) + 1)
            columns = [first, points.y, own, own - points.y, best, best - points.y]
            label = self.data.features[0] if len(self.data.features) == 1 else "row"
            header = [label, self.data.target, "your line", "residual", "best fit", "residual"]
            rows = np.column_stack(columns)
            rows[np.abs(rows) < 1e-13 * np.abs(rows).max(axis=0)] = 0
            blocks += [Grid(header, [list(map(number, row)) for row in rows]), "A residual is prediction − y."]
        return blocks

    def _predictions(self) -> list[Block]:
        if not self._places:
            return []
        labels, columns = self._places[0], self.model.apply(self._places[1])
        header = ["at", f"predicted {self.data.target}", "95% of points from", "to"][: len(columns) + 1]
        rows = [[label, *(number(values[row]) for values in columns.values())] for row, label in enumerate(labels)]
        return [Grid(header, rows)]


def _score_grid(named: Mapping[str, Scores]) -> Grid:
    return Grid(SCORES_HEADER, [[name, f"{each.rows:,}", *map(number, each[1:])] for name, each in named.items()])


def fit(source: Any = None, **options: Any) -> FitResult:
    """The exact fit with its statistics, beside a self-tuned descent, as `gd-regression fit` gives them.

    `source` and the keywords are as for `run`. Files are written only if `out` or `save` is given.
    """
    return FitResult.perform(source, options)
