"""The main job: train several runs and compare them with the exact answer."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gd_regression.data.model import Model
from gd_regression.exact.scores import Scores, scores
from gd_regression.jobs.export import plain
from gd_regression.jobs.folder import Writer
from gd_regression.jobs.history import write_history
from gd_regression.jobs.job import RUN_KEYS, Job
from gd_regression.jobs.result import Result, pictures
from gd_regression.lab.curvature import Curvature
from gd_regression.lab.experiment import experiment
from gd_regression.lab.explain import Explanation, explain
from gd_regression.lab.request import Request
from gd_regression.lab.runs import Run, Runs
from gd_regression.losses import MSE
from gd_regression.support.display import Block, Facts, Grid, Heading, number

if TYPE_CHECKING:
    from gd_regression.pictures.animation import Animation

HALF_MSE_HINT = "The loss is mean(r²). If your course's cost has 1/2m in front, add --loss half-mse to match its rates."


class RunResult(Result):
    command = "run"

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.requests = self._requests()
        self.runs = self._train()
        wanted = job.settings.explain
        self.explanations: list[Explanation] = [explain(run, wanted) for run in self.runs] if wanted else []

    def _requests(self) -> list[Request]:
        return self.job.requests()

    def _train(self) -> Runs:
        return experiment(self.job.data, self.requests)

    @property
    def notes(self) -> tuple[str, ...]:
        typed = any(type(ask.loss) is MSE and not isinstance(rate, str) for ask in self.requests for rate in ask.rates)
        return self.runs.notes + (HALF_MSE_HINT,) * (typed and self.job.settings.loss is None)

    @cached_property
    def animation(self) -> "Animation":
        from gd_regression.pictures.animation import Animation

        return Animation(self.runs, self.job.look)

    @classmethod
    def file_names(cls, job: Job) -> list[str]:
        return ["history.csv", *pictures(job, ["summary"], ["convergence.gif", "report.html"])]

    def writers(self) -> dict[str, Writer]:
        drawn = pictures(self.job, ["summary"], ["convergence.gif", "report.html"])
        writers: dict[str, Writer] = dict.fromkeys(drawn, lambda path: self.animation.save(path))
        return writers | {"history.csv": lambda path: write_history(self.runs, path)}

    @cached_property
    def held_out_scores(self) -> dict[str, Scores]:
        """How each run predicts the held-out rows, if there are any."""
        points = self.data.held_out
        return {run.name: scores(run.model, points) for run in self.runs} if points else {}

    def config(self, folder: Path) -> dict[str, Any]:
        """Every rate, scale and step count as it was settled, so that no later choice of defaults can alter them."""
        shared = {key: value for key, value in super().config(folder).items() if key not in RUN_KEYS - {"seed"}}
        groups: dict[object, list[Run]] = {}
        for run in self.runs:
            groups.setdefault(run.group, []).append(run)
        entries = [_settled(ask, runs) for ask, runs in zip(self.requests, groups.values(), strict=True)]
        return shared | {"runs": entries}

    def details(self) -> dict[str, Any]:
        details: dict[str, Any] = {}
        if self.held_out_scores:
            details["held_out"] = {name: each._asdict() for name, each in self.held_out_scores.items()}
        return details | self._explained()

    def _explained(self) -> dict[str, Any]:
        return {"explanations": [each.to_dict() for each in self.explanations]} if self.explanations else {}

    def blocks(self) -> list[Block]:
        blocks = [Heading(self.title()), Facts(self._facts()), *self.runs.blocks()]
        if self.held_out_scores:
            rows = [[name, number(each.rmse), number(each.r_squared, 4)] for name, each in self.held_out_scores.items()]
            blocks.append(Grid(["held-out rows", "RMSE", "R²"], rows))
        return [block for each in self.explanations for block in each.blocks()] + blocks

    def _facts(self) -> list[tuple[str, str]]:
        goals = list(dict.fromkeys(run.plan.problem.goal for run in self.runs))
        facts = [("Exact fit", described(self.least_squares))] if self.least_squares else []
        for goal in goals:
            facts.append(("Loss", f"{goal.loss.name} = {goal.formula}, with r = prediction − {self.data.target}"))
            if goal.ridge or not goal.loss.quadratic:
                facts.append(("Its minimum", described(goal.minimum) + ("" if goal.unique else ", among others")))
        curvatures = {tuple(Curvature(run.group.rates).facts()) for run in self.runs if run.plan.exact}
        plans = {(str(run.plan.optimizer), str(run.plan.schedule), run.plan.batches) for run in self.runs}
        problems = {run.plan.problem for run in self.runs}
        if len(plans) == 1 and len(problems) == 1 and len(curvatures) <= 1:
            facts += self.curvature.facts()
        return [*facts, ("Descent", self._method())]

    def _method(self) -> str:
        """What all the runs have in common."""
        traits = [
            {str(run.plan.optimizer) for run in self.runs},
            {"" if run.plan.steady else f"schedule {run.plan.schedule}" for run in self.runs},
            {f"batches of {run.plan.batches.size}" if run.plan.batches else "" for run in self.runs},
            {f"{run.steps:,} steps" if run.steps > 1 else "1 step" for run in self.runs},
            {"" if run.scale == "none" else f"--scale {run.scale}" for run in self.runs},
        ]
        shared = [word for trait in traits if len(trait) == 1 for word in trait if word]
        return ", ".join(shared) + "; the gap is a run's distance from the best fit, as a share of y's spread"


def described(model: Model) -> str:
    """The equation, and for a line which number is which."""
    inputs = model.recipe.inputs
    per_day = "".join(f"; {source.name} counts days from 1970-01-01" for source in inputs if source.kind == "date")
    if len(model.features) > 1:
        return model.equation + per_day
    intercept = f"intercept a = {number(model.intercept)}, " * model.recipe.intercept
    return f"{model.equation} ({intercept}slope b = {number(model.coefficients[0])}{' a day' * bool(per_day)}{per_day})"


def _settled(request: Request, runs: list[Run]) -> dict[str, Any]:
    plan = runs[0].plan
    entry = {
        "name": [run.name for run in runs],
        "lr": [run.lr for run in runs],
        "optimizer": plan.optimizer,
        "schedule": plan.schedule,
        "loss": request.loss,
        "ridge": request.ridge,
        "steps": plan.steps,
        "start": request.start,
        "scale": plan.problem.scale,
        "tolerance": plan.tolerance,
        "seed": request.seed,
        "driver": plan.driver,
    }
    if plan.batches:
        entry |= {"batch_size": plan.batches.size, "shuffle": plan.batches.shuffle}
    return dict(plain(entry))


def run(source: Any = None, **options: Any) -> RunResult:
    """Train several runs and compare them, as `gd-regression run` does. Files are written only if `out` is given.

    `source` is a TOML config, a table (a file, frame or dict), a Dataset, an earlier results.json, or the name of an
    example or a lesson. Every option of the command is a keyword.
    """
    return RunResult.perform(source, options)
