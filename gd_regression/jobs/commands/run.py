"""The main job: train several runs and compare them with the exact answer."""

from functools import cached_property
from pathlib import Path
from typing import Any

from gd_regression.exact.scores import AnyScores, Scores, any_scores
from gd_regression.jobs.config.merge import loss_hints, run_entries
from gd_regression.jobs.config.settings import RUN_KEYS
from gd_regression.jobs.job import Job
from gd_regression.jobs.result import FILM_FILE, PAGE_FILE, Result
from gd_regression.lab.api import compare
from gd_regression.lab.summary import facts
from gd_regression.pictures.animation import Animation
from gd_regression.support.display import Block, Facts, Grid, Heading, number
from gd_regression.support.spelling import plain
lazy from gd_regression.lab.explain.explanation import explain


class RunResult(Result):
    command = "run"
    films_and_pages = (FILM_FILE, PAGE_FILE)

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.runs = compare(job.data, job.descents())
        updates = job.settings.explain
        self.explanations = [explain(run, updates) for run in self.runs] if updates else []
        self.animation = Animation(self.runs, job.style, self.explanations)

    @property
    def notes(self) -> tuple[str, ...]:
        return (*super().notes, *loss_hints(run_entries(self.job.given)))

    @cached_property
    def held_out_scores(self) -> dict[str, AnyScores]:
        """How each run predicts the held-out rows, if there are any."""
        points = self.data.held_out
        return {run.name: any_scores(run.model, points) for run in self.runs} if points else {}

    def _draw(self, path: Path) -> None:
        self.animation.save(path)

    def config(self, folder: Path) -> dict[str, Any]:
        """The settings of the descent move into the runs. The seed also stays, since it chooses the held-out rows."""
        settled = super().config(folder) | self.chosen
        shared = {key: value for key, value in settled.items() if key == "seed" or key not in RUN_KEYS}
        return shared | {"runs": [plain({"name": each.name} | each.values()) for each in self.runs.entries()]}

    def details(self) -> dict[str, Any]:
        details = {
            "held_out": {name: each._asdict() for name, each in self.held_out_scores.items()},
            "explanations": [each.to_dict() for each in self.explanations],
        }
        return {key: value for key, value in details.items() if value}

    def blocks(self) -> list[Block]:
        return [
            *(block for each in self.explanations for block in each.blocks()),
            Heading(self.title()),
            Facts(facts(self.runs)),
            *self.runs.blocks(),
            *_held_out_blocks(self.held_out_scores),
        ]


def _held_out_blocks(scores: dict[str, AnyScores]) -> list[Block]:
    rows, names = [], ["log-loss", "accuracy"]
    for name, each in scores.items():
        names = ["RMSE", "R²"] if isinstance(each, Scores) else names
        rows.append([name, number(each.measures[names[0]]), number(each.measures[names[1]], 4)])
    return [Grid(["held-out rows", *names], rows)] if rows else []


def run(source: Any = None, **options: Any) -> RunResult:
    """Train several runs and compare them, as `gd-regression run` does.

    `source` is a TOML config, a table (a file, frame or dict), a Dataset, an earlier results.json, or the name of an
    example or a lesson. Every option of the command is a keyword. The results folder is written only if `out` names
    it, or is True for the command's default.
    """
    return RunResult.perform(source, options)
