"""Plan and carry out the sweeps: which rates, how many, and for how long. Every contender gets the same budget."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.lab.curvature import MEASURED_STEPS, Curvature
from gd_regression.lab.onward import causes_of_many
from gd_regression.lab.options import Options, Rate, check_size, parse_rate
from gd_regression.lab.plan import Plan
from gd_regression.lab.scan import CHECKPOINTS, FEWEST_RATES, affordable_rates, rate_span, scan_each
from gd_regression.lab.selection.search import chosen
from gd_regression.lab.settle import settle
from gd_regression.lab.sweeps.range_test import RangeTest
from gd_regression.lab.sweeps.rate_map import RateMap, Vary, variable_keys
from gd_regression.lab.sweeps.sweep import Sweep
from gd_regression.support.display import distinct
from gd_regression.support.errors import InputError, refuse_above, suggestion
from gd_regression.support.ranges import Range
from gd_regression.support.spelling import as_word

USUAL_RATES, MAP_RATES, MANY_RATES = 300, 150, 100
MAX_ERRORS = 200_000_000_000
MAX_TRAININGS = 1_000
MAX_DECADES = 100
RATE_RANGE = Range(1e-250, 1e250)


@dataclass(frozen=True)
class Scope:
    """The options that only a sweep has."""

    lr_range: tuple[Rate, ...] | None = None
    count: int | None = None
    vary: Vary | None = None
    range_test: bool = False
    repeats: int = 1

    @classmethod
    def of(cls, lr_range: Any, count: int | None, vary: str | None, range_test: bool, repeats: int | None) -> Scope:
        if count is not None:
            Range(2, whole=True).check("--count", count)
        if repeats is not None:
            Range(1, whole=True).check("--repeats", repeats)
        ends = None if lr_range is None else _ends(lr_range)
        return cls(ends, count, None if vary is None else Vary.parse(vary), range_test, repeats or 1)

    def check(self, asked: Sequence[Options]) -> None:
        """Refuse what can be refused before any data is read."""
        if any(options.early_stop for options in asked):
            raise InputError("sweep ranks rates by how soon they arrive, so it cannot take --early-stop. Use run.")
        if self.range_test and (search := next((each.schedule for each in asked if each.schedule.searches), None)):
            raise InputError(f"--range-test sets the rate of each step, so it cannot take the {search.name} search.")
        trainings = sum(self.repeats + (self.vary.size(each) if self.vary else 0) for each in asked)
        refuse_above(MAX_TRAININGS, trainings, "passes over the rates", "Ask for fewer --repeats, or values in --vary.")
        steps = max(options.steps or options.epochs or MEASURED_STEPS for options in asked)
        check_size(trainings * (self.count or FEWEST_RATES), steps)
        if self.vary and not any(self.vary.owner(options) for options in asked):
            keys = (key for options in asked for key in variable_keys(options))
            raise InputError(
                f"--vary {self.vary.key}: the optimizer, schedule and loss in use have no such setting. "
                f"{suggestion(self.vary.key, keys)}"
            )

    def trainings(self, options: Options) -> list[Options]:
        """The options of each training over the rates: one for each seed, then one for each varied value."""
        varied = self.vary.variants(options) if self.vary else []
        return [options] * self.repeats + varied


class Study:
    """A sweep for each options, the best first, and any maps and range tests."""

    def __init__(self, data: Dataset, asked: Sequence[Options], scope: Scope) -> None:
        data, asked = chosen(data, asked)
        self.scope, self._data = scope, data
        asked = [options.changed(lr=scope.lr_range or ("good",)) for options in asked]
        if scope.vary and scope.vary.key == "lasso":  # so that the shared scale is one that a lasso can take
            asked = [
                options.changed(scale="standard") if options.scale == "auto" and not scope.lr_range else options
                for options in asked
            ]
        self._check_repeats(asked, len(data))
        self._check_work(asked, MEASURED_STEPS)
        settled, self.notes = settle(data, asked)
        for each in settled:
            if separation := each.plan.problem.separation:  # no rate arrives, so none is better
                raise separation.refusal()
        settled = [_lengthened(*pair) for pair in zip(asked, settled, strict=True)]
        self._check_work(asked, max(curvature.plan.steps for curvature in settled))
        self._trainings = [each.plan for each in settled for _ in scope.trainings(each.plan.options)]

        sweeps = [self._sweep(*each) for each in zip(_names(settled), settled, strict=True)]
        vary = scope.vary
        self.sweeps = sorted(sweeps, key=lambda sweep: (not sweep.arrives, _standing(sweep)))
        self.maps = [self._map(sweep, vary) for sweep in sweeps if vary and vary.owner(sweep.plan.options)]
        self.range_tests = [RangeTest.of(sweep) for sweep in self.sweeps if scope.range_test]

    def _sweep(self, name: str, curvature: Curvature) -> Sweep:
        plan, count = curvature.plan, self._count(USUAL_RATES)
        scarce = count < MANY_RATES and not (self.scope.count or self.scope.lr_range)
        low, high = self._span(curvature)
        if scarce and plan.sampled is not plan:  # the sample has shown which rates are far too low or too high
            low, high = max(low, curvature.rate("small") / 5), min(high, 10 * curvature.rate("overshoot"))
        # Between the fastest rate and the limit there is often under 2%, which an even spread would step over.
        even = curvature.measured or self.scope.lr_range or (count < MANY_RATES and not scarce)
        crowd = 0 if even else max(count // 10, 6)
        rates = np.geomspace(low, high, count - crowd)
        if crowd and curvature.limit:
            shares = 1 + np.append(-np.geomspace(0.1, 0.001, crowd - 3), [0.001, 0.003, 0.01])
            rates = np.sort(np.append(rates, curvature.limit * shares))
        if plan.sizes_its_steps and rates[0] < 1 < rates[-1]:  # the textbook's rate is far better than its neighbours
            rates[np.abs(np.log(rates)).argmin()] = 1.0
        plans = [plan]
        if plan.batches:
            seeds = range(plan.batches.seed + 1, plan.batches.seed + self.scope.repeats)
            plans += [plan.changed(seed=seed) for seed in seeds]
        return Sweep(name, curvature, rates, plans, scan_each(plans, rates, judge=causes_of_many))

    def _map(self, sweep: Sweep, vary: Vary) -> RateMap:
        values = vary.values(sweep.plan.options)
        plans = [
            Plan.of(each.problem(self._data, known=[sweep.plan.problem]), each, sweep.plan.steps)
            for each in vary.variants(sweep.plan.options)
        ]
        highs = [self._span(Curvature(plan))[1] for plan in (plans[0], plans[-1])]
        low = min(highs) * sweep.rates[0] / sweep.rates[-1]
        rates = np.geomspace(low, max(highs), self._count(MAP_RATES))
        key = vary.key if vary.owner(sweep.plan.options) == "optimizer" else None
        return RateMap(sweep.name, vary, values, rates, plans, scan_each(plans, rates, CHECKPOINTS, key))

    def _count(self, usual: int) -> int:
        return self.scope.count or affordable_rates(usual, self._trainings)

    def _span(self, curvature: Curvature) -> tuple[float, float]:
        if self.scope.lr_range:
            low, high = map(curvature.rate, self.scope.lr_range)
            if not low < high:
                raise InputError(f"--lr-range goes from {low:g} to {high:g}. Give a lower rate, then a higher one.")
            refuse_above(MAX_DECADES, np.log10(high) - np.log10(low), "powers of ten in --lr-range", "Narrow it.")
            return low, high
        low, high = rate_span(curvature.plan)
        if curvature.plan.exact:
            low = curvature.rate("small") / 5
        if curvature.plan.floor_limit:
            low = curvature.plan.floor_limit / 1000
        return low, high if curvature.measured or not curvature.limit else 3 * curvature.limit

    def _check_repeats(self, asked: Sequence[Options], rows: int) -> None:
        if self.scope.repeats > 1 and not any(options.batches(rows) and options.shuffle for options in asked):
            raise InputError(
                f"--repeats reshuffles mini-batches, and without them every repeat is the same. Add a --batch-size "
                f"below the {rows:,} rows, and leave shuffling on."
            )

    def _check_work(self, asked: Sequence[Options], default_steps: int) -> None:
        data, count = self._data, self.scope.count or FEWEST_RATES
        trainings = [each for options in asked for each in self.scope.trainings(options)]
        lengths = [each.length(len(data)) or default_steps for each in trainings]
        check_size(count * len(trainings), max(lengths))
        work = sum(steps * _rows_in_a_step(each, data) for each, steps in zip(trainings, lengths, strict=True))
        remedy = "Lower --count or --steps, or use a small --batch-size."
        refuse_above(MAX_ERRORS, count * work, "errors (runs × steps × rows)", remedy)


def _rows_in_a_step(options: Options, data: Dataset) -> int:
    """Squared loss on full batches works on the condensed rows."""
    if batches := options.batches(len(data)):
        return batches.size
    return len(data.factor) if options.loss.quadratic else len(data)


def _ends(given: Any) -> tuple[Rate, ...]:
    pieces = given.replace(":", ",").split(",") if isinstance(given, str) else given
    try:
        low, high = map(parse_rate, pieces)
    except TypeError, ValueError:
        raise InputError(
            f"Cannot read --lr-range {given!r}. Give two rates above 0, as in 0.001,0.1, or shares, as in 50%,110%."
        ) from None
    for end in (low, high):
        if isinstance(end, float):
            RATE_RANGE.check("Each end of --lr-range", end)
    return low, high


def _lengthened(options: Options, curvature: Curvature) -> Curvature:
    """Steps in which only the good rate arrives would show little of the others."""
    few = options.optimizer.preconditions  # Newton's steps are costly, and need no more
    if options.steps or options.epochs or curvature.plan.steps >= MEASURED_STEPS or few:
        return curvature
    return Curvature(curvature.plan.changed(steps=MEASURED_STEPS))


def _standing(sweep: Sweep) -> float:
    return float((sweep.passes if sweep.arrives else sweep.typical_gaps)[sweep.best])


def _names(settled: Sequence[Curvature]) -> list[str]:
    """The optimizer, and whatever else sets a contender apart."""
    typed = [each.plan.options.keywords(against=Options()) for each in settled]
    names = []
    for curvature, own in zip(settled, typed, strict=True):
        telling = [key for key in own if key != "optimizer" and any(each.get(key) != own[key] for each in typed)]
        names.append(" ".join([str(curvature.plan.optimizer), *(f"{key}={as_word(own[key])}" for key in telling)]))
    return distinct(names)
