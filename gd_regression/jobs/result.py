"""What the results of the commands that train have in common, and how they are saved."""

from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, Self, cast

from pydantic_core import to_jsonable_python

from gd_regression.data.dataset import AUTO, Dataset
from gd_regression.data.model import Model
from gd_regression.exact.closed_form import LeastSquares, least_squares
from gd_regression.exact.problem import Problem
from gd_regression.jobs.config.points import fingerprint
from gd_regression.jobs.config.portable import in_order, portable
from gd_regression.jobs.config.replay import RESULT_FILE, RESULT_FORMAT
from gd_regression.jobs.config.starter import write_starter
from gd_regression.jobs.job import Job
from gd_regression.jobs.output.destinations import check_destinations
from gd_regression.jobs.output.folder import Writer, write_folder
from gd_regression.jobs.output.history import HISTORY_FILE, write_history
from gd_regression.jobs.output.json import json_text
from gd_regression.lab.curvature import Curvature
from gd_regression.lab.runs import Runs
from gd_regression.lab.selection.selection import Selection
from gd_regression.penalties import KINDS
from gd_regression.support.display import Shown, counted
from gd_regression.support.errors import listing
from gd_regression.support.files import PathLike
from gd_regression.support.version import VERSION
lazy from gd_regression.pictures.layout.figure import save_figure
lazy from gd_regression.pictures.stills.selection import selection_still

PAGE_FILE = "report.html"
FILM_FILE = "convergence.gif"
SELECTION = "selection"


class Result(Shown):
    """A finished job. A subclass trains in its `__init__`, names its pictures, and draws them in `_draw`."""

    command: ClassVar[str]
    table_name: ClassVar[str] = HISTORY_FILE
    films_and_pages: ClassVar[tuple[str, ...]] = ()
    runs: Runs

    def __init__(self, job: Job) -> None:
        self.job = job
        self.written: list[str] = []
        """A sentence for each thing that was written."""

    @classmethod
    def perform(cls, source: Any, options: dict[str, Any]) -> Self:
        return cls.of(Job.of(cls.command, source, options))

    @classmethod
    def of(cls, job: Job) -> Self:
        """Check where everything will go, do the work, and write what was asked for."""
        check_destinations(job, [RESULT_FILE, cls.table_name, *cls._picture_names(job, job.selects)])
        with job.tracing_faults():
            result = cls(job)
        result.write_outputs()
        # Last, since a config that is there already would refuse a second try.
        if path := job.settings.save_config:
            write_starter(job, Path(path))
            result.written.append(f"Wrote the config {path}.")
        return result

    @classmethod
    def still_names(cls, job: Job) -> list[str]:
        """Without the suffix, which the job chooses."""
        return ["summary"]

    @classmethod
    def _picture_names(cls, job: Job, with_selection: bool) -> list[str]:
        if not job.settings.pictures:
            return []
        stills = [*cls.still_names(job), SELECTION] if with_selection else cls.still_names(job)
        return [*(f"{name}.{job.settings.stills}" for name in stills), *cls.films_and_pages]

    def _write_table(self, path: Path) -> None:
        write_history(self.runs, path)

    def _draw(self, path: Path) -> None:
        """Write whichever of its own pictures has this name."""
        raise NotImplementedError

    def write_outputs(self) -> None:
        """Write the files that the job's settings ask for."""
        if self.job.folder:
            self.save(self.job.folder)

    def save(self, folder: PathLike) -> Path:
        """Write the results folder, and move a different job that is there into its `earlier` folder."""
        folder = Path(folder)
        writers: dict[str, Writer] = {
            RESULT_FILE: lambda path: path.write_text(self.to_json(folder) + "\n"),
            self.table_name: self._write_table,
        }
        for name in self._picture_names(self.job, self.job.selects and self.selection is not None):
            writers[name] = self._draw_selection if Path(name).stem == SELECTION else self._draw
        kept = write_folder(folder, writers, self.job.inputs)
        self.written.append(f"Wrote {listing(writers)} to {folder}.")
        if kept:
            self.written.append(f"Moved the earlier job to {kept}.")
        return folder

    def _draw_selection(self, path: Path) -> None:
        style = self.job.style
        save_figure(selection_still(cast(Selection, self.selection), style).figure(style), path)

    @property
    def selection(self) -> Selection | None:
        """What cross-validation chose, for the first run that left anything to it."""
        return next(filter(None, (run.selection for run in self.runs)), None)

    @property
    def chosen(self) -> dict[str, Any]:
        """What to give in place of each of the job's `auto`s, unless its runs came to different values."""
        chosen: dict[str, Any] = {}
        if self.job.data.shape["degree"] == AUTO:
            chosen["degree"] = self.data.shape["degree"]
        penalties = {run.problem.penalty for run in self.runs}
        if len(penalties) == 1 and (kinds := [kind for kind in KINDS if self.job.given.get(kind) == AUTO]):
            (penalty,) = penalties
            chosen |= {kind: getattr(penalty, kind) for kind in kinds} | {"penalty_units": penalty.units}
        return chosen

    @property
    def problem(self) -> Problem:
        """That of the first run."""
        return self.runs[0].plan.problem

    @property
    def data(self) -> Dataset:
        return self.problem.data

    @property
    def notes(self) -> tuple[str, ...]:
        problems = dict.fromkeys(run.problem for run in self.runs)
        on_losses = dict.fromkeys(note for problem in problems for note in problem.notes)
        return (*self.job.notes, *self.runs.notes, *on_losses)

    @property
    def curvature(self) -> Curvature:
        return self.runs[0].diagnosis.curvature

    @property
    def minimum(self) -> Model:
        """The minimum of the first run's own objective. Classes that separate have none."""
        if self.problem.separation:
            raise self.problem.separation.refusal()
        return self.problem.minimum

    @cached_property
    def closed_form(self) -> LeastSquares | None:
        """The least-squares fit, with the ridge if that is the minimum. A lasso also takes data that has none."""
        if self.problem.is_logistic:
            return None
        if isinstance(self.minimum, LeastSquares):
            return self.minimum
        ridge, units = self.problem.penalty.ridge, self.problem.penalty.units
        return self.least_squares or (least_squares(self.data, ridge, units) if ridge else None)

    @property
    def least_squares(self) -> LeastSquares | None:
        return self.problem.least_squares

    def title(self) -> str:
        data = self.data
        held_out = f", {len(data.validation):,} to stop by" if data.validation else ""
        held_out += f", and {len(data.held_out):,} held out" if data.held_out else ""
        columns = listing((data.recipe.inputs[place].name for place in data.recipe.used), 6)
        return f"{self.job.name}: {data.target} from {columns}; {counted(len(data), 'row')}{held_out}{data.weighting}"

    def config(self, folder: Path) -> dict[str, Any]:
        """The settings that replay this result from a file in `folder`."""
        config = {"name": self.job.name} | portable(self.job, folder)
        if "data" in config:
            return config | {"fingerprint": self._fingerprint}
        return config | {"rows_dropped": self.data.rows_dropped}

    @cached_property
    def _fingerprint(self) -> str:
        return fingerprint(self.job.data.complete)

    def details(self) -> dict[str, Any]:
        """What this kind of result adds to the shared shape."""
        return {}

    def to_dict(self, folder: PathLike | None = None) -> dict[str, Any]:
        """The result as strict JSON values. The config's paths count from `folder`."""
        data = self.data
        values = {
            "format": RESULT_FORMAT,
            "version": VERSION,
            "command": self.command,
            "data": {
                "target": data.target,
                "features": list(data.features),
                **({"weights": data.points.weights.name} if data.points.weights else {}),
                **({"classes": classes, "event": classes[1]} if (classes := list(data.recipe.classes)) else {}),
                "rows_used": data.rows_used,
                "rows_dropped": data.rows_dropped,
                "rows_trained": len(data),
            },
            "closed_form": self.closed_form and self.closed_form.to_dict(),
            "curvature": self.curvature.to_dict(),
            "runs": [run.to_dict() for run in self.runs],
        }
        if self.selection:
            values["selection"] = self.selection.to_dict()
        if separation := self.problem.separation:
            values |= {"minimum": None, "separation": separation.to_dict()}
        elif self.minimum is not self.closed_form:
            values["minimum"] = self.minimum.to_dict() | {"unique": self.problem.unique}
        if self.least_squares and self.least_squares is not self.closed_form:
            values["least_squares"] = self.least_squares.to_dict()
        config = in_order(self.config(Path(folder or self.job.folder or ".")))
        return dict(to_jsonable_python(values | self.details() | {"config": config}, inf_nan_mode="null"))

    def to_json(self, folder: PathLike | None = None) -> str:
        return json_text(self.to_dict(folder))
