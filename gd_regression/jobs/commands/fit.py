"""The answer: the exact fit with its statistics, beside one self-tuned descent."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from gd_regression.data.model import Model, model_of
from gd_regression.exact.cautions import Cautions
from gd_regression.exact.closed_form import LeastSquares
from gd_regression.exact.logistic.fit import LogisticFit
from gd_regression.exact.problem import Problem
from gd_regression.exact.scores import AnyScores, any_scores
from gd_regression.jobs.commands.fit_at import Places, read_places
from gd_regression.jobs.commands.fit_cautions import caution_blocks
from gd_regression.jobs.commands.fit_report import (
    answer_blocks,
    caveats,
    descent_blocks,
    detail_facts,
    line_blocks,
    outcome,
    prediction_facts,
)
from gd_regression.jobs.config.merge import differing, loss_hints, single_entry
from gd_regression.jobs.job import Job
from gd_regression.jobs.output.model import SavedModel
from gd_regression.jobs.output.model_file import save_model
from gd_regression.jobs.result import PAGE_FILE, Result
from gd_regression.lab.api import HAND_TUNING, one_descent
from gd_regression.lab.starts import given_params
from gd_regression.support.arrays import Array
from gd_regression.support.display import Block, Facts, Heading
from gd_regression.support.errors import InputError, listing
from gd_regression.support.files import PathLike
lazy from gd_regression.lab.explain.explanation import explain
lazy from gd_regression.pictures.layout.figure import save_figure
lazy from gd_regression.pictures.page.fit import fit_page
lazy from gd_regression.pictures.stills.fit import Still, fit_still, line_still
lazy from gd_regression.pictures.stills.selection import selection_still

STEERING = HAND_TUNING | {"scale", "steps", "epochs", "start", "tolerance"}
"""The options that show an interest in the descent, and not only in the answer."""


class FitResult(Result):
    """`answer` is the fit, and `runs` holds the one descent."""

    command = "fit"
    films_and_pages = (PAGE_FILE,)
    line: Model | None = None
    """The user's own, from `--line`."""
    places: Places | None = None
    """Where `--at` asks for a prediction."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        settings = job.settings
        self.descent = single_entry(job.given, job.options)
        self.runs = one_descent(job.data, self.descent, first=self._before_training)
        self.explanations = [explain(self.runs[0], settings.explain)] if settings.explain else []

    def _before_training(self, problem: Problem) -> None:
        settings, data = self.job.settings, problem.data
        if problem.separation and not data.validation:  # stopping early is one way to hold the coefficients back
            raise problem.separation.refusal()
        if settings.line is not None:
            self.line = model_of(data.recipe, data.target, given_params(settings.line, data, "--line"))
        if settings.at is not None:
            self.places = read_places(settings.at, data, settings.decimal, settings.date_format)

    @property
    def diverged(self) -> bool:
        return self.runs[0].verdict == "diverged"

    @property
    def stopped(self) -> bool:
        return self.runs[0].verdict == "stopped"

    @cached_property
    def answer(self) -> Model:
        """The exact minimum of the loss in use, or where the descent stopped early. Once chosen, it has no tests."""
        best = self.runs[0].model if self.stopped else self.minimum
        if self.problem.is_logistic:
            return LogisticFit.of(best, self.data) if self.stopped or self.selection else best
        chosen = self.selection and isinstance(best, LeastSquares) and best.uncertainty
        return Model(best.recipe, best.target, best.raw, best.centred) if chosen else best

    @cached_property
    def model(self) -> SavedModel:
        """The answer, with what `predict` needs."""
        return SavedModel.of(self.answer, self.problem)

    def predict(self, x: Any) -> Array:
        return self.answer.predict(x)

    @cached_property
    def scores(self) -> dict[str, AnyScores]:
        """On the training rows (`train`) and, if there are any, the held-out ones (`test`)."""
        best, held_out = self.answer, self.data.held_out
        train = best.scores if isinstance(best, LeastSquares) else any_scores(best, self.data.points)
        return {"train": train, "test": any_scores(best, held_out)} if held_out else {"train": train}

    @cached_property
    def cautions(self) -> Cautions | None:
        """Those of plain least squares, whatever the loss and penalty. Too few rows leave it none."""
        return Cautions.of(self.least_squares) if self.least_squares else None

    @property
    def means(self) -> dict[str, float]:
        columns = (*self.data.points.columns, self.data.points.target)
        return {column.name: self.data.points.mean(column.values) for column in columns if column.kind != "category"}

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [*super().notes, *loss_hints([self.descent])]
        if unused := sorted(differing(self.job.given.get("runs", []))):
            notes.append(f"fit trains one descent, so it leaves out what the [[runs]] differ in: {listing(unused)}.")
        if self.places:
            notes += self.model.far_outside(self.places.values) + self._notes_on_new_weights(self.places)
        if self.diverged and self.job.settings.save:
            notes.append(f"The descent diverged, so {self.job.settings.save} was not written.")
        return tuple(notes)

    def _notes_on_new_weights(self, places: Places) -> list[str]:
        if not self.model.weights or not places.lacks_weight:
            return []
        needed = listing(self.model.weights.columns)
        return [f"A new point's interval depends on its weight. For one, give {needed} in --at too."]

    def config(self, folder: Path) -> dict[str, Any]:
        """Points that the result keeps have lost their file, so a caution needs to be told where they stood."""
        config, points = super().config(folder), self.data.complete
        if config.get("points") and self.cautions and len(self.cautions.rows):
            config["places"] = {points.row_word: points.lines_of(slice(None)).tolist()}
        return config

    def save_model(self, path: PathLike) -> None:
        if self.diverged:
            raise InputError("The descent diverged, so there is no model to save. Lower --lr, or leave it out.")
        save_model(self.model, path)
        held = "the step at which the descent stopped" if self.stopped else "the exact fit, not the descent's"
        self.written.append(f"Saved the model as {path}. It holds {held}.")

    def write_outputs(self) -> None:
        super().write_outputs()
        if self.job.settings.save and not self.diverged:
            self.save_model(self.job.settings.save)

    @classmethod
    def still_names(cls, job: Job) -> list[str]:
        return ["fit"] if job.settings.line is None else ["fit", "line"]

    @cached_property
    def _stills(self) -> dict[str, Still]:
        """For both the picture files and the page."""
        fit = {"fit": fit_still(self.answer, self.data, self.job.style, self.cautions)}
        return fit | {"line": line_still(self.answer, self.line, self.data, self.job.style)} if self.line else fit

    def _write_page(self, path: Path) -> None:
        style, stills = self.job.style, self._stills
        selection = selection_still(self.selection, style) if self.selection else None
        more = {"line": stills.get("line"), "selection": selection}
        page = fit_page(self.answer, self.problem, stills["fit"], more, self.blocks(), self.notes, style)
        path.write_text(page, encoding="utf-8")

    def _draw(self, path: Path) -> None:
        if path.name == PAGE_FILE:
            self._write_page(path)
        else:
            save_figure(self._stills[path.stem].figure(self.job.style), path)

    def _statistics(self, exact: LeastSquares) -> dict[str, Any]:
        if self.selection or self.problem.penalty or self.stopped:
            exact = replace(exact, uncertainty=None)
        tests = {"t": exact.t_values, "p": exact.p_values, "intervals": exact.intervals}
        return exact.to_dict() | {"mae": exact.mae} | {key: exact.by_name(tests[key]) for key in tests}

    def details(self) -> dict[str, Any]:
        details: dict[str, Any] = {
            "closed_form": self.closed_form and self._statistics(self.closed_form),
            "means": self.means,
            "cautions": self.cautions and self.cautions.to_dict(),
            "scores": {name: each._asdict() for name, each in self.scores.items()},
        }
        if self.selection and self.problem.is_logistic and not self.problem.separation:
            details["minimum"] = LogisticFit.of(self.minimum, self.data).to_dict() | {"unique": self.problem.unique}
        if self.line:
            details["line"] = self.line.to_dict() | any_scores(self.line, self.data.points)._asdict()
        if self.places:
            details["at"] = self.places.predicted_by(self.model)
        if self.explanations:
            details["explanations"] = [each.to_dict() for each in self.explanations]
        return details

    def blocks(self) -> list[Block]:
        run = self.runs[0]
        in_full = bool(self.descent.keys() & STEERING or self.explanations) or run.verdict != "converged"
        blocks = [Heading(self.title()), *answer_blocks(self.answer, run, self.scores)]
        if self.places:
            blocks.append(prediction_facts(self.places, self.model, run))
        blocks += caution_blocks(self.cautions, self.problem, degree_is_open="degree" not in self.chosen)
        brief = [] if in_full else [("Descent", outcome(run))]
        blocks += [Facts([*detail_facts(self.answer, self.problem, self.means), *brief]), *caveats(self.answer, run)]
        if self.line:
            blocks += line_blocks(self.line, self.answer, self.data)
        if in_full:
            blocks += [Heading("The descent"), *descent_blocks(run)]
        return blocks + [block for each in self.explanations for block in each.blocks()]


def fit(source: Any = None, **options: Any) -> FitResult:
    """The exact fit with its statistics, beside a self-tuned descent, as `gd-regression fit` gives them.

    `source` and the keywords are as for `run`. Files are written only if `out` or `save` is given.
    """
    return FitResult.perform(source, options)
