"""The landmarks on a plan's scale of rates: its limit, its named rates, and the steps that the good one needs.

They are derived where theory is exact. Elsewhere they are measured, by a quick scan of rates.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gd_regression.exact.theory import fastest_rate
from gd_regression.lab.options import Rate
from gd_regression.lab.plan import Plan
from gd_regression.lab.scan import CHECKPOINTS, Scan, affordable_rates, measured_limit, rate_span, scan, stretches
from gd_regression.lab.train import train
from gd_regression.lab.verdicts import Cause
from gd_regression.optimizers import GD
from gd_regression.support.arrays import EPS, Array
from gd_regression.support.display import Block, Facts, Shown, number, rounded
from gd_regression.support.errors import InputError

FEWEST_STEPS, MEASURED_STEPS, TRIAL_STEPS, MOST_STEPS = 50, 1_000, 2_000, 10_000
ROUND_COUNTS = [round(lead * 10**power) for power in (1, 2, 3, 4) for lead in (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)]
RATES_PER_DECADE, MOST_RATES = 6, 60


@dataclass(frozen=True, eq=False, repr=False)
class Curvature(Shown):
    plan: Plan

    @property
    def eigenvalues(self) -> Array:
        """Of the Hessian as trained, the largest first. For a loss that is not squared, those of mean(r²)/2.

        For logistic loss, those at its minimum.
        """
        return self.plan.problem.valley_floor.eigenvalues

    @property
    def condition_number(self) -> float:
        return self.plan.problem.valley_floor.condition_number

    @property
    def measured(self) -> bool:
        """Whether the limit comes from a scan, because theory does not give it."""
        return not (self.plan.has_known_limit or self.plan.floor_limit)

    @cached_property
    def limit(self) -> float | None:
        """No run converges above this rate. None where steps are bounded, so that no rate diverges."""
        if not self.measured:
            return float(self.plan.floor_limit or self.plan.stated_limit)
        if not (self.plan.can_explode or self.plan.weight_decay):
            return None
        brief = self.brief
        found = measured_limit(brief.plan.sampled, brief.tried, brief.scan.past_limit(self.plan.steady), within=0.02)
        # Every smooth minimum is a parabola close up, where twice Newton's step climbs as high again.
        return min(found, 2.0) if found and self.plan.sizes_its_steps and self.plan.keeps_its_rate else found

    @property
    def safe(self) -> float | None:
        """Under logistic loss, every plain step below this rate goes downhill, wherever it starts."""
        plan = self.plan
        holds = plan.problem.is_logistic and type(plan.optimizer) is GD and plan.steady and not plan.batches
        return 2 / plan.problem.valley.stiffest if holds else None

    @property
    def fastest(self) -> float | None:
        return fastest_rate(self.plan.optimizer, self.plan.problem.valley) if self.plan.exact else None

    @property
    def fastest_to_print(self) -> float | None:
        """None in a long valley, where it is the limit to many digits, and rounded it could diverge."""
        return self.fastest if self.fastest and self.limit and self.fastest < 0.9999 * self.limit else None

    @property
    def zigzag(self) -> float | None:
        """Plain descent jumps across the valley above this rate."""
        return 1 / self.plan.problem.valley.stiffest if self.plan.exact and type(self.plan.optimizer) is GD else None

    def rate(self, asked: Rate) -> float:
        """The number that a name or a share of the limit stands for."""
        if not isinstance(asked, str):
            return asked
        if not asked.endswith("%"):
            if self.textbook_arrival < np.inf:  # near any minimum, each step then leaves 1 − rate of its way to go
                small = rounded(3 / self.default_steps(), 2)
                return {"small": small, "good": 1.0, "zigzag": 1.8, "overshoot": 2.05}[asked]
            return self._derived(asked) if self.plan.exact else self._measured(asked)
        if self.plan.problem.separation:
            raise InputError(
                f"--lr {asked} is a share of the limit at the minimum, but the classes separate, so there is none. "
                "Give a number, or add --ridge."
            )
        if self.limit is None:
            raise InputError(
                f"--lr {asked} is a share of the stability limit, but there is none: {self.plan.restraint}. "
                "Give a number, or good."
            )
        return float(asked[:-1]) / 100 * self.limit

    @cached_property
    def textbook_arrival(self) -> float:
        """For a method that sizes its own steps, the one at which a rate of 1 arrives. Otherwise infinite."""
        if not self.plan.sizes_its_steps:
            return np.inf
        for steps in (FEWEST_STEPS // 2, max(self.brief.plan.steps, FEWEST_STEPS)):
            plan = self._scanned.changed(steps=steps)
            if (arrival := float(train(plan, np.ones(1), CHECKPOINTS).arrivals(plan.tolerance)[0])) < np.inf:
                break
        return arrival

    def needed_steps(self, also_zigzag: bool = False) -> float:
        """Enough steps for the good rate to arrive, with some to spare. Infinite if it will not."""
        if self.textbook_arrival < np.inf:
            return 1.2 * self.textbook_arrival
        if not self.plan.exact:
            return 1.2 * float(self.scan.arrivals[self.good])
        rates = map(self.rate, ["good", "zigzag"] if also_zigzag else ["good"])
        return np.inf if self.lost_in_rounding else 1.05 * max(map(self.plan.arrival, rates)) + 2

    def default_steps(self, also_zigzag: bool = False, patient: bool = False) -> int:
        """`patient` allows a longer, slower trial when a measured plan was still on its way."""
        needed = self.needed_steps(also_zigzag)
        if not self.plan.exact and not ((self.plan.steady or self.plan.schedule.searches) and needed < np.inf):
            slow = patient and self.plan.steady and self.scan.causes[self.good] == Cause.ON_ITS_WAY
            needed = Curvature(self.plan.changed(steps=MOST_STEPS)).needed_steps() if slow else MEASURED_STEPS
        return min(count for count in ROUND_COUNTS if count >= min(max(needed, FEWEST_STEPS), MOST_STEPS))

    @property
    def lost_in_rounding(self) -> bool:
        """Whether the last steps would be smaller than the parameters' last digit, so that the run stops short."""
        problem = self.plan.problem
        last_digit = EPS * np.abs(problem.best) * np.linalg.norm(problem.valley.inverse, axis=1)
        floor = np.linalg.norm(last_digit) * problem.valley.stiffest / 2
        floor /= np.sqrt(problem.stiffness) * problem.data.y_scale
        return bool(floor > self.plan.tolerance > 10 * problem.resolution)

    def _derived(self, name: str) -> float:
        plan, theory = self.plan, self.plan.theory
        if name == "overshoot":  # the error then grows by about 5% a step
            return rounded(1.025 * theory.limit())
        if name == "zigzag":
            return rounded(0.9 * plan.stated_limit)
        good = rounded(0.45 * min(plan.stated_limit, 2 / plan.problem.valley.stiffest))
        if name == "good":
            return good
        # The highest of these that, in the good rate's time, neither swings nor gets halfway there on a log scale.
        steps, small = self.default_steps(), good / 20 / 2.0 ** np.arange(24)
        far = theory.gaps(small, steps) > min(np.sqrt(plan.start_gap * plan.tolerance), 0.9 * plan.start_gap)
        fits = far & (theory.swings(small, steps) == 0) | (plan.start_gap <= plan.tolerance)
        return rounded(small[fits.argmax()], 2)

    @property
    def brief(self) -> Curvature:
        """For what no one asked for by name, such as the limit: a long run should not wait on forty more as long."""
        return self._shortened if self.plan.steps > TRIAL_STEPS else self

    @cached_property
    def _shortened(self) -> Curvature:
        return Curvature(self.plan.changed(steps=TRIAL_STEPS))

    @property
    def _scanned(self) -> Plan:
        """Rates are told apart by how they arrive, which takes a minimum."""
        return self.plan.with_minimum.sampled

    @cached_property
    def tried(self) -> Array:
        """The rates of the scan."""
        low, high = rate_span(self._scanned)
        count = min(int(RATES_PER_DECADE * np.log10(high / low)) + 1, MOST_RATES)
        return np.array(
            [rounded(rate, 2) for rate in np.geomspace(low, high, affordable_rates(count, [self._scanned]))]
        )

    @cached_property
    def scan(self) -> Scan:
        return scan(self._scanned, self.tried, CHECKPOINTS)

    @cached_property
    def good(self) -> int:
        """The place of a tried rate well inside those that arrive or, if none does, of the one that ends closest."""
        arrived = self.scan.causes == Cause.ARRIVED
        # A schedule can bring a run back from a blow-up, but no one would call that rate good.
        found = stretches(np.flatnonzero(arrived & self.scan.calm)) or stretches(np.flatnonzero(arrived))
        widest = max(found, key=len, default=[np.lexsort((self.scan.closeness, ~self.scan.calm))[0]])
        return int(widest[(len(widest) - 1) // 2])

    def _measured(self, name: str) -> float:
        plan, rates, causes, good = self._scanned, self.tried, self.scan.causes, float(self.tried[self.good])
        if name == "small":
            far = self.scan.gaps > np.sqrt(plan.start_gap * max(self.scan.closeness[self.good], plan.tolerance))
            short = far & np.isin(causes, [Cause.ON_ITS_WAY, Cause.SPENT]) & (rates < good / 5)
            return float(max(rates[short], default=rounded(good / 100)))
        if name == "zigzag":
            overshoot = self._measured("overshoot")
            arrived = (causes == Cause.ARRIVED) & (rates > good) & (rates < min(overshoot, 10 * good))
            return float(max(rates[arrived], default=rounded(min(3 * good, np.sqrt(good * overshoot)), 2)))
        if name == "overshoot" and self.plan.floor_limit:  # far enough above it for the bounce to be seen
            return rounded(1.5 * self.plan.floor_limit, 2)
        if name == "overshoot":
            wild = (causes != Cause.ARRIVED) & (self.scan.closeness > 0.2 * plan.start_gap)
            too_high = (causes == Cause.GROWING) & (rates > 1.02 * self.limit) if self.limit else wild
            return float(min(rates[too_high & (rates > good)], default=rates[-1]))
        return good

    def to_dict(self) -> dict[str, Any]:
        keys = ["limit", "fastest", "zigzag", "condition_number", "measured"]
        if self.plan.problem.is_logistic:
            keys.append("safe")
        return {key: getattr(self, key) for key in keys} | {"scale": self.plan.problem.scale}

    def facts(self) -> list[tuple[str, str]]:
        scale = self.plan.problem.scale
        under = "" if scale == "none" else f" with --scale {scale}"
        if self.plan.problem.separation:
            limit = "none, since the loss flattens out for ever"
        elif self.plan.floor_limit:
            blows_up = self.plan.ridge_limit or np.inf
            limit = f"rates above {number(self.limit)}{under} cannot settle at the minimum"
            if blows_up < np.inf:
                limit += f", and above {number(blows_up)} the ridge blows them up"
        elif self.limit is None:
            limit = "none found: no rate that was tried diverges"
        elif self.measured:
            limit = f"rates diverge above about {number(self.limit, 3)}{under} (measured)"
        else:
            limit = f"rates diverge above {number(self.limit)}{under}"
        if self.zigzag:
            limit += f", and zig-zag above {number(self.zigzag)}"
        rate = number(self.fastest_to_print) if self.fastest_to_print else "just below the limit"
        fastest = f"; the fastest rate is {rate}" if self.fastest else ""
        safe = f"every rate below {number(self.safe)}{under} goes downhill, as the loss bends by at most 1/4"
        where = " at the minimum" if self.plan.problem.is_logistic and not self.plan.problem.separation else ""
        valley = f"condition number {number(self.condition_number, 5)}{where}{fastest}"
        facts = [("Limit", limit), ("Valley", valley)]
        return [("Safe", safe), *facts] if self.safe else facts

    def blocks(self) -> list[Block]:
        return [Facts(self.facts())]
