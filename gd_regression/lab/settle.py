"""Settle the choices that requests leave open. Runs that are compared share one scale and one number of steps."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.data.scaling import SCALES, Scale
from gd_regression.exact.problem import Problem
from gd_regression.lab.options import NAMED_RATES, Request
from gd_regression.lab.rates import MEASURED_STEPS, MOST_STEPS, Rates
from gd_regression.support.display import number


@dataclass
class Tuner:
    data: Dataset
    notes: list[str] = field(default_factory=list)
    _problems: list[Problem] = field(default_factory=list)
    _trials: dict[tuple[Request, Scale], Rates] = field(default_factory=dict)

    def settle(self, requests: Sequence[Request]) -> list[Rates]:
        """Each request's plan, with the landmarks of its rates."""
        numeric = any(not isinstance(rate, str) for request in requests for rate in request.rates)
        free = [request for request in requests if request.scale == "auto"]
        shared = self._mildest_scale(free) if free and not numeric else "none"
        trials = [self._trial(request, shared if request.scale == "auto" else request.scale) for request in requests]
        open_ended = [pair for pair in zip(requests, trials, strict=True) if not (pair[0].steps or pair[0].epochs)]
        steps = max((self._default_steps(*pair) for pair in open_ended), default=0)
        return [
            trial
            if request.steps or request.epochs or trial.plan.steps == steps
            else Rates(replace(trial.plan, steps=steps))
            for request, trial in zip(requests, trials, strict=True)
        ]

    def problem(self, request: Request, scale: Scale) -> Problem:
        """Requests with the same loss and ridge share one minimum, which is then found once."""
        alike = [each for each in self._problems if (each.loss, each.ridge) == (request.loss, request.ridge)]
        problem = next((each for each in alike if each.scale == scale), None)
        if problem is None:
            problem = (alike[0] if alike else Problem.of(self.data, request.loss, request.ridge)).scaled(scale)
            self._problems.append(problem)
        return problem

    def _trial(self, request: Request, scale: Scale) -> Rates:
        if (request, scale) not in self._trials:
            self._trials[request, scale] = Rates(request.plan(self.problem(request, scale), MEASURED_STEPS))
        return self._trials[request, scale]

    def _default_steps(self, request: Request, trial: Rates) -> int:
        if not trial.plan.exact and not any(rate in NAMED_RATES for rate in request.rates):
            return MEASURED_STEPS
        return trial.default_steps("zigzag" in request.rates, patient=request.scale != "auto")

    def _mildest_scale(self, requests: list[Request]) -> Scale:
        """The first scale under which every good run arrives; failing that, the first that ends about the closest."""
        misses: dict[Scale, float] = {}
        for scale in self._worthwhile_scales(requests):
            misses[scale] = sum(self._miss(request, scale) for request in requests) / len(requests)
            if not misses[scale]:
                break
        least = min(misses.values())
        chosen = next(scale for scale, miss in misses.items() if miss <= (least + np.log(3) if least else 0))
        if chosen != "none":
            raw, scaled = (self.problem(requests[0], scale).valley.condition_number for scale in ("none", chosen))
            why = "ends further off" if least else "does not arrive"
            self.notes.append(
                f"Training with --scale {chosen}, since the good rate {why} on the data as given (condition "
                f"number {number(raw, 3)}, now {number(scaled, 3)}). Results are in the data's own units."
            )
        return chosen

    def _worthwhile_scales(self, requests: list[Request]) -> list[Scale]:
        """Measuring is slow, so skip a scale that is hopeless, or that changes next to nothing."""
        if all(self._trial(request, "none").plan.exact for request in requests):
            return list(SCALES)
        scales: list[Scale] = []
        last = np.inf
        for scale in SCALES:
            condition = self.problem(requests[0], scale).valley.condition_number
            if condition < min(last / 2, 1e6) or (scale == "whiten" and not scales):
                scales.append(scale)
                last = condition
        return scales

    def _miss(self, request: Request, scale: Scale) -> float:
        """0 if the good rate arrives, else how far off it ends, on a log scale."""
        trial = self._trial(request, scale)
        plan = trial.plan
        if plan.exact:
            allowed = max(plan.steps, MOST_STEPS)
            return 0.0 if trial.needed_steps() <= allowed else 100.0 - 10 * SCALES.index(scale)
        if trial.needed_steps() < np.inf:
            return 0.0
        return float(np.log(2 + trial.probe.scan.closeness[trial.probe.good] / plan.tolerance))
