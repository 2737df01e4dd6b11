"""Plan and carry out the sweeps: which rates, how many, and for how long. Every contender gets the same budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.lab.options import Rate, Request, parse_rate
from gd_regression.lab.plan import Plan
from gd_regression.lab.rates import MEASURED_STEPS, Rates
from gd_regression.lab.runs import distinct
from gd_regression.lab.scan import scan_each
from gd_regression.lab.settle import Tuner
from gd_regression.lab.sweeps.probe import CHECKPOINTS, rate_span
from gd_regression.lab.sweeps.range_test import RangeTest
from gd_regression.lab.sweeps.rate_map import RateMap, Vary, variable_keys
from gd_regression.lab.sweeps.sweep import Sweep, descent_options
from gd_regression.lab.trace import check_size
from gd_regression.support.errors import InputError, refuse_above, suggestion
from gd_regression.support.ranges import Range

USUAL_RATES, MAP_RATES, FEWEST_RATES = 300, 150, 40
USUAL_ERRORS = 1_000_000_000
"""Where a step goes through many rows, the default count shrinks to stay near this much work."""
MAX_ERRORS = 200_000_000_000
MAX_PASSES = 1_000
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
    def of(cls, lr_range: Any, count: int | None, vary: str | None, range_test: bool, repeats: int | None) -> "Scope":
        if count is not None:
            Range(2, whole=True).check("--count", count)
        if repeats is not None:
            Range(1, whole=True).check("--repeats", repeats)
        ends = None if lr_range is None else _ends(lr_range)
        return cls(ends, count, None if vary is None else Vary.parse(vary), range_test, repeats or 1)

    def check(self, requests: Sequence[Request]) -> None:
        """Refuse what can be refused before any data is read."""
        passes = sum(self.repeats + (self.vary.size(each) if self.vary else 0) for each in requests)
        refuse_above(MAX_PASSES, passes, "passes over the rates", "Ask for fewer --repeats, or values in --vary.")
        steps = max(request.steps or request.epochs or MEASURED_STEPS for request in requests)
        check_size(passes * (self.count or FEWEST_RATES), steps)
        if self.vary and not any(self.vary.owner(request) for request in requests):
            keys = (key for request in requests for key in variable_keys(request))
            raise InputError(
                f"--vary {self.vary.key}: the optimizer, schedule and loss in use have no such setting. "
                f"{suggestion(self.vary.key, keys)}"
            )

    def passes(self, request: Request) -> list[Request]:
        """What is trained in each of this request's passes over the rates."""
        varied = self.vary.requests(request) if self.vary else []
        return [request] * self.repeats + varied


class Study:
    """A sweep for each request, the best first, and any maps and range tests."""

    def __init__(self, data: Dataset, requests: Sequence[Request], scope: Scope) -> None:
        self.scope, self._tuner = scope, Tuner(data)
        requests = [replace(request, rates=scope.lr_range or ("good",)) for request in requests]
        self._check_repeats(requests, len(data))
        self._check_work(requests, MEASURED_STEPS)
        settled = [_lengthened(*pair) for pair in zip(requests, self._tuner.settle(requests), strict=True)]
        self._affordable = self._check_work(requests, max(landmarks.plan.steps for landmarks in settled))

        sweeps = [self._sweep(*each) for each in zip(_names(requests, settled), requests, settled, strict=True)]
        vary = scope.vary
        self.sweeps = sorted(sweeps, key=lambda sweep: (not sweep.arrives, _standing(sweep)))
        self.maps = [self._map(sweep, vary) for sweep in sweeps if vary and vary.owner(sweep.request)]
        self.range_tests = [RangeTest.of(sweep) for sweep in self.sweeps if scope.range_test]
        self.notes = [*(note for each in settled for note in each.plan.problem.data.notes), *self._tuner.notes]

    def _sweep(self, name: str, request: Request, landmarks: Rates) -> Sweep:
        plan, count = landmarks.plan, self._count(USUAL_RATES)
        # Between the fastest rate and the limit there is often under 2%, which an even spread would step over.
        crowd = 0 if landmarks.measured or self.scope.lr_range or count < 100 else count // 10
        rates = np.geomspace(*self._span(landmarks), count - crowd)
        if crowd:
            shares = 1 + np.append(-np.geomspace(0.1, 0.001, crowd - 3), [0.001, 0.003, 0.01])
            rates = np.sort(np.append(rates, plan.stated_limit * shares))
        plans = [plan]
        if plan.batches:
            seeds = range(plan.batches.seed + 1, plan.batches.seed + self.scope.repeats)
            plans += [replace(plan, batches=replace(plan.batches, seed=seed)) for seed in seeds]
        return Sweep(name, request, landmarks, rates, plans, scan_each(plans, rates))

    def _map(self, sweep: Sweep, vary: Vary) -> RateMap:
        values = vary.values(sweep.request)
        plans = [self._plan(request, sweep.plan) for request in vary.requests(sweep.request)]
        highs = [self._span(Rates(plan))[1] for plan in (plans[0], plans[-1])]
        low = min(highs) * sweep.rates[0] / sweep.rates[-1]
        rates = np.geomspace(low, max(highs), self._count(MAP_RATES))
        key = vary.key if vary.owner(sweep.request) == "optimizer" else None
        return RateMap(sweep.name, sweep.request, vary, values, rates, plans, scan_each(plans, rates, CHECKPOINTS, key))

    def _plan(self, request: Request, like: Plan) -> Plan:
        return request.plan(self._tuner.problem(request, like.problem.scale), like.steps)

    def _count(self, usual: int) -> int:
        return self.scope.count or min(max(self._affordable, FEWEST_RATES), usual)

    def _span(self, landmarks: Rates) -> tuple[float, float]:
        if self.scope.lr_range:
            low, high = map(landmarks.number, self.scope.lr_range)
            if not low < high:
                raise InputError(f"--lr-range goes from {low:g} to {high:g}. Give a lower rate, then a higher one.")
            refuse_above(MAX_DECADES, np.log10(high) - np.log10(low), "powers of ten in --lr-range", "Narrow it.")
            return low, high
        low, high = rate_span(landmarks.plan)
        if landmarks.plan.exact:
            low = landmarks.number("small") / 5
        return low, high if landmarks.measured else 3 * landmarks.plan.stated_limit

    def _check_repeats(self, requests: Sequence[Request], rows: int) -> None:
        if self.scope.repeats > 1 and not any(request.batches(rows) and request.shuffle for request in requests):
            raise InputError(
                f"--repeats reshuffles mini-batches, and without them every repeat is the same. Add a --batch-size "
                f"below the {rows:,} rows, and leave shuffling on."
            )

    def _check_work(self, requests: Sequence[Request], default_steps: int) -> int:
        """Refuse too much, and say how many rates the usual amount of work would buy."""
        data, count = self._tuner.data, self.scope.count or FEWEST_RATES
        passes = [each for request in requests for each in self.scope.passes(request)]
        lengths = [each.asked_steps(len(data)) or default_steps for each in passes]
        check_size(count * len(passes), max(lengths))
        work = sum(steps * _rows_in_a_step(each, data) for each, steps in zip(passes, lengths, strict=True))
        remedy = "Lower --count or --steps, or use a small --batch-size."
        refuse_above(MAX_ERRORS, count * work, "errors (runs × steps × rows)", remedy)
        return USUAL_ERRORS // work


def _rows_in_a_step(request: Request, data: Dataset) -> int:
    """Squared loss on full batches works on the condensed rows."""
    if batches := request.batches(len(data)):
        return batches.size
    return len(data.factor) if request.loss.quadratic else len(data)


def _ends(given: Any) -> tuple[Rate, ...]:
    pieces = given.replace(":", ",").split(",") if isinstance(given, str) else given
    try:
        low, high = map(parse_rate, pieces)
    except (TypeError, ValueError):
        raise InputError(
            f"Cannot read --lr-range {given!r}. Give two rates above 0, as in 0.001,0.1, or shares, as in 50%,110%."
        ) from None
    for end in (low, high):
        if isinstance(end, float):
            RATE_RANGE.check("Each end of --lr-range", end)
    return low, high


def _lengthened(request: Request, landmarks: Rates) -> Rates:
    """Steps in which only the good rate arrives would show little of the others."""
    if request.steps or request.epochs or landmarks.plan.steps >= MEASURED_STEPS:
        return landmarks
    return Rates(replace(landmarks.plan, steps=MEASURED_STEPS))


def _standing(sweep: Sweep) -> float:
    return float((sweep.arrivals if sweep.arrives else sweep.typical_gaps)[sweep.best])


def _names(requests: Sequence[Request], settled: Sequence[Rates]) -> list[str]:
    """The optimizer, and whatever else sets a contender apart."""
    options = [descent_options(request, each.plan) for request, each in zip(requests, settled, strict=True)]
    names = []
    for request, own in zip(requests, options, strict=True):
        telling = [key for key in own if key != "optimizer" and len({str(each.get(key)) for each in options}) > 1]
        names.append(" ".join([str(request.optimizer), *(f"{key}={own[key]}" for key in telling)]))
    return distinct(names)
