"""All that a reader has set, as the page holds it and a link carries it; and the runs that follow from it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Any

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.data.examples import EXAMPLES
from gd_regression.lab.api import compare
from gd_regression.lab.curvature import Curvature
from gd_regression.lab.diagnosis import Diagnosis
from gd_regression.lab.options import Options, parse_rate
from gd_regression.lab.plan import Plan
from gd_regression.lab.runs import Run
from gd_regression.lab.settle import settle
from gd_regression.logistic import Logistic
from gd_regression.support import display
from gd_regression.support.errors import InputError, refuse_above
from gd_regression.support.spelling import plain
from gd_regression.tables.column import Column

Json = dict[str, Any]

MAX_POINTS, MAX_STEPS, MAX_PINS, LONGEST_NAME = 500, 50_000, 7, 60
USUAL_STEPS = 300
OFFERED = ("noisy-line", "five-points", "ten-points", "outliers", "houses", "two-classes")
"""The examples in the page's menu, each as its first column and its last."""


@dataclass(frozen=True)
class State:
    x: tuple[float, ...]
    y: tuple[float, ...]
    names: tuple[str, str] = ("x", "y")
    options: Json = field(default_factory=dict)
    """The keywords of `descend` for the run in hand."""
    pins: tuple[Json, ...] = ()
    """The same for each run that is kept to compare."""
    code: str | None = None
    """The reader's own loop. Only `answers.loop` runs it."""
    challenge: str | None = None

    @classmethod
    def of(cls, given: Any) -> State:
        """From plain values, which may have come in anyone's link."""
        try:
            x, y = np.asarray_chkfinite([given["x"], given["y"]], dtype=float).reshape(2, len(given["x"])).tolist()
            first, second = (display.plain(name)[:LONGEST_NAME] for name in given["names"])
            options, *pins = map(dict, [given["options"], *given["pins"]])
            code, challenge = (None if given[key] is None else str(given[key]) for key in ("code", "challenge"))
        except KeyError, TypeError, ValueError:
            raise InputError("This link is damaged, perhaps cut short. Ask for it again.") from None
        refuse_above(MAX_POINTS, len(x), "points", "Give the playground fewer, or use gd-regression run.")
        refuse_above(MAX_PINS, len(pins), "pinned runs", "Compare fewer at a time.")
        return cls(tuple(x), tuple(y), (first, second), options, tuple(pins), code, challenge)

    def to_dict(self) -> Json:
        return dict(vars(self))

    @property
    def data(self) -> Dataset:
        return _dataset(self.x, self.y, self.names)

    @property
    def plan(self) -> Plan:
        return _curvature(self.data, json.dumps(self.options | {"lr": 1.0})).plan

    @property
    def run(self) -> Run:
        return _run(self.data, json.dumps(self.options))

    @property
    def pinned(self) -> list[Run]:
        """They are trained again on the points as they now stand, so that the comparison stays fair."""
        try:
            runs = [_run(self.data, json.dumps(options)) for options in self.pins]
        except InputError as error:
            raise InputError(f"Unpin the run that does not suit these points. {error}") from None
        if any(run.problem.is_logistic != self.plan.problem.is_logistic for run in runs):
            raise InputError("Logistic loss fits log-odds and the others fit y, so they share no map. Unpin to go on.")
        return runs

    @property
    def example(self) -> str | None:
        return next((name for name in OFFERED if (example(name).x, example(name).y) == (self.x, self.y)), None)

    @property
    def usual_loss(self) -> str | None:
        return "logistic" if set(self.y) == {0, 1} else None

    def settled(self, asked: Sequence[Options]) -> tuple[State, tuple[str, ...]]:
        """These points with the runs that were asked for, the last in hand and the others pinned; and the notes."""
        for options in asked:
            _check(options, self.data)
        runs = compare(
            self.data, [each if each.epochs else each.changed(steps=each.steps or USUAL_STEPS) for each in asked]
        )
        *pins, options_in_hand = (keywords(run.settled) for run in runs)
        state = replace(self, y=tuple(runs.data.y.tolist()), options=options_in_hand, pins=tuple(pins))
        return state, (*class_notes(runs.data.points.target), *runs.notes)


def class_notes(y: Column) -> list[str]:
    """The page holds numbers alone, so two classes become 0 and 1."""
    return [] if y.levels in ((), ("0", "1")) else [f"In {y.name}, 1 stands for {y.levels[1]} and 0 for {y.levels[0]}."]


def keywords(settled: Options) -> Json:
    """One run's options as the page holds them: those not at their defaults, with each part as a table."""
    said = settled.keywords(against=defaults_for(settled))
    return dict(plain({key: getattr(settled, key) for key in said})) | {"lr": said["lr"]}


def defaults_for(options: Options) -> Options:
    """What may go unsaid beside these. An optimizer can bring a schedule with it."""
    return Options(lr=(), schedule=Options.of(optimizer=options.optimizer).schedule, driver=options.driver)


@cache
def example(name: str) -> State:
    (x_name, x), *_, (y_name, y) = EXAMPLES[name].columns().items()
    return State(tuple(map(float, x)), tuple(map(float, y)), (x_name, y_name))


@lru_cache(maxsize=2)
def _dataset(x: tuple[float, ...], y: tuple[float, ...], names: tuple[str, str]) -> Dataset:
    if len(set(x)) < 2:
        raise InputError("Click in the plot to add points. A line needs two, with different x.")
    return Dataset(np.array(x), np.array(y), names=names[:1], target=names[1])


@lru_cache(maxsize=4 * MAX_PINS)
def _run(data: Dataset, options: str) -> Run:
    given = json.loads(options)
    rate = parse_rate(given.get("lr", "good"))
    curvature = _curvature(data, json.dumps(given | {"lr": 1.0}))
    return Run("", Diagnosis.trained(curvature, np.array([curvature.rate(rate)])), 0)


@lru_cache(maxsize=2 * MAX_PINS)
def _curvature(data: Dataset, options: str) -> Curvature:
    """All that holds for any rate, such as the minimum and the limit, is kept while the slider moves."""
    asked = Options.of(**json.loads(options) | {"driver": None})
    _check(asked, data)
    (curvature,), _ = settle(data, [asked])
    return curvature


def _check(options: Options, data: Dataset) -> None:
    refuse_above(MAX_STEPS, options.length(len(data)) or 0, "steps", "For longer runs, use gd-regression run.")
    if isinstance(options.loss, Logistic) and len(np.unique(data.y)) != 2:
        raise InputError(
            "Logistic loss needs a y of two classes. Pick the example two-classes, paste your own, or clear the points "
            "and add some high and some low."
        )
    if options.early_stop:
        raise InputError("The playground trains on all its points, so it cannot show --early-stop.")
    for part in (options.optimizer, options.schedule, options.loss):
        if not part.is_built_in():
            raise InputError(f"The playground holds only the built-in parts, so it cannot run {part.name}.")
