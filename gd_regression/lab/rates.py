"""Turn named rates and shares of the limit into numbers, and find how many steps the good rate needs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gd_regression.exact.theory import fastest_rate
from gd_regression.lab.options import Rate
from gd_regression.lab.plan import Plan
from gd_regression.lab.sweeps.probe import TRIAL_STEPS, Probe, rounded
from gd_regression.lab.verdicts import Cause
from gd_regression.support.arrays import EPS
from gd_regression.support.errors import InputError

FEWEST_STEPS = 50
MEASURED_STEPS = 1_000
MOST_STEPS = 10_000
ROUND_COUNTS = [round(lead * 10**power) for power in (1, 2, 3, 4) for lead in (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)]


@dataclass(frozen=True, eq=False)
class Rates:
    """The landmarks on a plan's scale of rates: from theory where it is exact, and otherwise measured."""

    plan: Plan

    @cached_property
    def probe(self) -> Probe:
        return Probe(self.plan)

    @cached_property
    def trial(self) -> Probe:
        """For what no one asked for by name, such as advice: a long run should not wait on forty more as long."""
        return Probe(replace(self.plan, steps=TRIAL_STEPS)) if self.plan.steps > TRIAL_STEPS else self.probe

    @property
    def measured(self) -> bool:
        return not self.plan.steady or self.plan.stated_limit is None

    @cached_property
    def limit(self) -> float | None:
        """The rate above which runs diverge; None if they never do."""
        return self.trial.limit if self.measured else float(self.plan.stated_limit)

    @property
    def fastest(self) -> float | None:
        return fastest_rate(self.plan.optimizer, self.plan.problem.valley) if self.plan.exact else None

    def number(self, rate: Rate) -> float:
        if not isinstance(rate, str):
            return rate
        if not rate.endswith("%"):
            return self._from_theory(rate) if self.plan.exact else self.probe.named(rate)
        if self.limit is None:
            raise InputError(
                f"--lr {rate} is a share of the stability limit, but {self.plan.optimizer.name} on "
                f"{self.plan.problem.loss.name} loss takes bounded steps and has none. Give a number, or good."
            )
        return float(rate[:-1]) / 100 * self.limit

    def arrival(self, rate: float) -> float:
        """The step at which theory has this rate arrive."""
        return float(self.plan.theory.arrivals(np.array([rate]), self.plan.tolerance)[0])

    def needed_steps(self, also_zigzag: bool = False) -> float:
        """Enough steps for the good rate to arrive, with some to spare. Infinite if it will not."""
        if not self.plan.exact:
            return 1.2 * float(self.probe.scan.arrivals[self.probe.good])
        names = ["good", "zigzag"] if also_zigzag else ["good"]
        return np.inf if self._lost_in_rounding else 1.05 * max(self.arrival(self.number(name)) for name in names) + 2

    def default_steps(self, also_zigzag: bool, patient: bool) -> int:
        """`patient` allows a longer, slower trial when a measured plan was still on its way."""
        needed = self.needed_steps(also_zigzag)
        if not self.plan.exact and not (self.plan.steady and needed < np.inf):
            slow = patient and self.plan.steady and self.probe.outcome == Cause.ON_ITS_WAY
            longer = Rates(replace(self.plan, steps=MOST_STEPS)) if slow else None
            needed = longer.needed_steps() if longer else MEASURED_STEPS
        return min(count for count in ROUND_COUNTS if count >= min(max(needed, FEWEST_STEPS), MOST_STEPS))

    @property
    def _lost_in_rounding(self) -> bool:
        """Whether the last steps would be smaller than the parameters' last digit, so that the run stops short."""
        problem = self.plan.problem
        last_digit = EPS * np.abs(problem.best) * np.linalg.norm(problem.valley.inverse, axis=1)
        floor = np.linalg.norm(last_digit) * problem.valley.stiffest / 2
        floor /= np.sqrt(problem.stiffness) * problem.data.y_scale
        return bool(floor > self.plan.tolerance > 10 * problem.resolution)

    def _from_theory(self, name: str) -> float:
        plan, theory = self.plan, self.plan.theory
        if name == "overshoot":  # the error then grows by about 5% a step
            return rounded(1.025 * theory.limit())
        if name == "zigzag":
            return rounded(0.9 * plan.stated_limit)
        good = rounded(0.45 * min(plan.stated_limit, 2 / plan.problem.valley.stiffest))
        if name == "good":
            return good
        # The highest of these that, in the good rate's time, neither swings nor gets halfway there on a log scale.
        steps = self.default_steps(also_zigzag=False, patient=False)
        small = good / 20 / 2.0 ** np.arange(24)
        far = theory.gaps(small, steps) > min(np.sqrt(plan.start_gap * plan.tolerance), 0.9 * plan.start_gap)
        fits = far & (theory.swings(small, steps) == 0) | (plan.start_gap <= plan.tolerance)
        return rounded(small[fits.argmax()], 2)
