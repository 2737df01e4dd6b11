"""Which learning rate should I use? Try hundreds, hold them against theory, and name one."""

from pathlib import Path
from typing import Any

lazy from matplotlib.figure import Figure

from gd_regression.jobs.commands.sweep_report import (
    findings,
    map_blocks,
    race_blocks,
    range_test_blocks,
    recommendation,
)
from gd_regression.jobs.config.settings import OPTIONS, flags_of
from gd_regression.jobs.job import Job
from gd_regression.jobs.output.sweep_table import write_runs
from gd_regression.jobs.result import Result
from gd_regression.lab.options import Options
from gd_regression.lab.runs import Run, Runs
from gd_regression.lab.sweeps.study import Scope, Study
from gd_regression.lab.sweeps.sweep import Sweep
from gd_regression.optimizers import Optimizer
from gd_regression.support.display import Block, Heading
from gd_regression.support.errors import InputError, suggestion
lazy from gd_regression.pictures.layout.figure import save_figure
lazy from gd_regression.pictures.stills.rate_map import map_figure
lazy from gd_regression.pictures.stills.sweep import race_figure, range_test_figure, sweep_figure


class SweepResult(Result):
    """`sweeps` has one sweep for each optimizer, the best first, and `runs` the recommended run of each."""

    command = "sweep"
    table_name = "sweep.csv"

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        scope = Scope.of(**job.settings.group("Sweep"))
        asked, notes = _with_owner(_contenders(job), job, scope)
        scope.check(asked)
        study = Study(job.data, asked, scope)
        self.sweeps, self.maps, self.range_tests = study.sweeps, study.maps, study.range_tests
        self.runs = Runs((sweep.recommended for sweep in self.sweeps), [*notes, *study.notes])

    @property
    def best(self) -> Sweep:
        return self.sweeps[0]

    @property
    def recommended(self) -> Run | None:
        """The run at the rate to use. If no rate arrives it is the closest, and if all diverge there is none."""
        return None if self.best.all_diverge else self.best.recommended

    @property
    def measured_limit(self) -> float | None:
        return self.best.measured_limit

    @property
    def keywords(self) -> dict[str, Any]:
        """`run(source, **keywords)` repeats the recommended run."""
        return self._keywords(self.best)

    @property
    def options(self) -> str:
        """The same, to paste after `gd-regression run SOURCE`."""
        return flags_of(self.keywords)

    def _keywords(self, sweep: Sweep) -> dict[str, Any]:
        """The run's own options, and each one given here that `run` would not know, or would take from a config."""
        settled, given = sweep.recommended.settled, self.job.options
        kept = settled.keywords(against=Options()).keys() | given.keys()
        of_table = {key: given[key] for key in OPTIONS if key in given and OPTIONS[key].group in ("Data", "Reading")}
        return {key: value for key, value in settled.keywords().items() if key in kept} | of_table | self.chosen

    def figure(self, name: str = "sweep") -> Figure:
        """`sweep`, or where they were asked for, `race`, `map` or `range-test`."""
        if name not in (names := self.still_names(self.job)):
            raise InputError(f"This sweep has no figure called {name!r}. {suggestion(name, names)}")
        drawings: dict[str, Any] = {
            "sweep": (sweep_figure, self.best),
            "race": (race_figure, self.sweeps),
            "map": (map_figure, self.maps),
            "range-test": (range_test_figure, self.range_tests),
        }
        draw, subject = drawings[name]
        figure: Figure = draw(subject, self.job.style)
        return figure

    @classmethod
    def still_names(cls, job: Job) -> list[str]:
        wanted = {"race": len(_contenders(job)) > 1, "map": job.settings.vary, "range-test": job.settings.range_test}
        return ["sweep", *filter(wanted.get, wanted)]

    def _write_table(self, path: Path) -> None:
        write_runs(self.sweeps, self.maps, path)

    def _draw(self, path: Path) -> None:
        save_figure(self.figure(path.stem), path)

    def details(self) -> dict[str, Any]:
        sweeps = [self._summary(sweep) for sweep in self.sweeps]
        details = {key: sweeps[0][key] for key in ("recommended", "measured_limit")} | {"sweeps": sweeps}
        extras: dict[str, list[Any]] = {"maps": self.maps, "range_tests": self.range_tests}
        return details | {key: [each.to_dict() for each in found] for key, found in extras.items() if found}

    def _summary(self, sweep: Sweep) -> dict[str, Any]:
        run, best = sweep.recommended, sweep.best
        recommended = {
            "lr": run.lr,
            "scale": run.scale,
            "steps": run.steps,
            "optimizer": str(run.plan.optimizer),
            "arrives": run.verdict == "converged",
            "options": flags_of(self._keywords(sweep)),
        }
        fastest = {"lr": sweep.rates[best], "arrived_at": sweep.arrivals[best], "gap": sweep.typical_gaps[best]}
        fastest["passes"] = sweep.passes[best]
        return {
            "name": sweep.name,
            "count": len(sweep.rates),
            "repeats": len(sweep.plans),
            "recommended": None if sweep.all_diverge else recommended,
            "best": None if sweep.all_diverge else {key: float(value) for key, value in fastest.items()},
            "working": sweep.working,
            "measured_limit": sweep.measured_limit,
            "limit": sweep.theory_limit,
            "ranges": [band._asdict() for band in sweep.bands],
        }

    def blocks(self) -> list[Block]:
        blocks = [Heading(self.title()), *race_blocks(self.sweeps), *findings(self.best)]
        blocks += [block for each in self.maps for block in map_blocks(each)]
        return blocks + range_test_blocks(self.range_tests) + recommendation(self.sweeps, self.options)


def _contenders(job: Job) -> list[Options]:
    """A config's own rates give way to the sweep's, and runs that differed only in those become one."""
    asked = (options.changed(lr=("good",), name=None) for options in job.descents())
    return list({repr(options): options for options in asked}.values())


def _with_owner(asked: list[Options], job: Job, scope: Scope) -> tuple[list[Options], list[str]]:
    """`--vary beta=…` with no optimizer named means the first one that has a beta."""
    vary = scope.vary
    if not vary or "optimizer" in job.given or len(asked) > 1 or vary.owner(asked[0]):
        return asked, []
    for name, optimizer in Optimizer.choices().items():
        if vary.key in optimizer.defaults():
            note = f"Training with --optimizer {name}, since plain descent has no {vary.key}."
            return [asked[0].changed(optimizer=Optimizer.parse(name))], [note]
    return asked, []


def sweep(source: Any = None, **options: Any) -> SweepResult:
    """Train hundreds of rates and recommend one, as `gd-regression sweep` does. Files are written only with `out`.

    `source` is as for `run`. Every option of the command is a keyword: `lr_range=(0.001, 0.1)`, `count=500`,
    `vary="beta=0:0.99"`, `optimizer=["gd", "adam"]`, `range_test=True`, `repeats=10`.
    """
    return SweepResult.perform(source, options)
