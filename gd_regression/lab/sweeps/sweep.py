"""One plan at hundreds of rates: where it works, where it breaks, and which rate to use."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gd_regression.lab.curvature import Curvature
from gd_regression.lab.diagnosis import Diagnosis
from gd_regression.lab.plan import Plan
from gd_regression.lab.runs import Run
from gd_regression.lab.scan import CONVERGED, DIVERGED, Band, Scan, bands, measured_limit, stretches
from gd_regression.lab.verdicts import VERDICTS, Verdict
from gd_regression.support.arrays import Array, Indices
from gd_regression.support.display import rounded

MARGIN = 1.25
"""A rate is judged by the worst run between it and this multiple of it."""
AS_GOOD = 1.03
"""Of the rates whose cost is within this factor of the least, the lowest is the safest."""
MOST_CANDIDATES = 500
MOST_ATTEMPTS = 6


@dataclass(frozen=True, eq=False)
class Sweep:
    """Arrays have a value for each rate. With several seeds, it is their median."""

    name: str
    curvature: Curvature
    rates: Array
    plans: list[Plan]
    """One for each seed."""
    scan: Scan
    """A row for each seed."""

    @property
    def plan(self) -> Plan:
        return self.curvature.plan

    @cached_property
    def gaps(self) -> Array:
        return np.asarray(np.median(self.scan.gaps, axis=0))

    @cached_property
    def typical_gaps(self) -> Array:
        """The final gap or, where it scatters, its median over the last 5% of the steps. Infinite if diverged."""
        return np.asarray(np.median(self.scan.closeness, axis=0))

    @cached_property
    def arrivals(self) -> Array:
        """The step at which each rate arrived; infinite if it did not."""
        return np.asarray(np.quantile(self.scan.arrivals, 0.5, axis=0, method="lower"))

    @cached_property
    def passes(self) -> Array:
        """The same in passes over the data, by which a costly step does not look free."""
        return np.asarray(np.quantile(self.scan.passes, 0.5, axis=0, method="lower"))

    @cached_property
    def predicted_steps(self) -> Array | None:
        """When theory has each rate arrive: exactly for plain descent, and at the latest with momentum."""
        return self.plan.theory.arrivals(self.rates, self.plan.tolerance) if self.plan.exact else None

    @cached_property
    def codes(self) -> Indices:
        """The commonest verdict, as its place in `VERDICTS`."""
        return np.asarray(np.eye(len(VERDICTS), dtype=np.intp)[self.scan.codes].sum(axis=0).argmax(axis=1))

    @property
    def verdicts(self) -> list[Verdict]:
        return [VERDICTS[code] for code in self.codes]

    @cached_property
    def bands(self) -> list[Band]:
        return bands(self.rates, self.codes)

    @cached_property
    def measured_limit(self) -> float | None:
        """Where runs begin to grow, by their records alone. None if all of them do, or none."""
        if self.plan.floor_limit:  # above that, runs bounce and need not grow
            return None
        if self.theory_limit is None and DIVERGED not in self.scan.codes:  # any that were thrown come back
            return None
        within = 1e-2 if self.plan.batches else 1e-4  # batch noise blurs the edge
        seeds = zip(self.plans, self.scan.past_limit(self.plan.steady), strict=True)
        limits = [limit for plan, growing in seeds if (limit := measured_limit(plan, self.rates, growing, within))]
        return float(np.median(limits)) if 2 * len(limits) >= len(self.plans) else None

    @property
    def theory_limit(self) -> float | None:
        return None if self.curvature.measured else self.curvature.limit

    @cached_property
    def costs(self) -> Array:
        """As in `Scan.costs`. One seed that diverges rules a rate out."""
        costs = self.scan.costs(self.plans)
        return np.where((self.scan.codes == DIVERGED).any(axis=0), np.inf, np.median(costs, axis=0))

    @property
    def best(self) -> int:
        """The place of the rate that arrived first or, if none did, ended closest. It has no margin."""
        return int(self.costs.argmin())

    @property
    def arrives(self) -> bool:
        return bool((self.codes == CONVERGED).any())

    @property
    def all_diverge(self) -> bool:
        return not np.isfinite(self.costs).any()

    @cached_property
    def working(self) -> tuple[float, float] | None:
        """The ends of the widest unbroken range of rates that arrive."""
        arrived = np.flatnonzero(self.codes == CONVERGED)
        ends = [(float(self.rates[places[0]]), float(self.rates[places[-1]])) for places in stretches(arrived)]
        return max(ends, key=lambda pair: pair[1] / pair[0], default=None)

    @cached_property
    def recommended(self) -> Run:
        """The run at the rate to use, trained alone as `run` would train it, so that its verdict will repeat."""
        choices = self._choices()
        if self.plan.sizes_its_steps and (self.codes[self.rates == 1] == CONVERGED).any():  # it needs no margin
            choices = [1.0, *choices]
        # Three digits are easy to retype, but a very narrow range of rates that arrive may need them all.
        runs = map(self._run, dict.fromkeys([*map(rounded, choices), choices[0]]))
        first = next(runs)
        if not self.arrives or first.verdict == "converged":
            return first
        return next((run for run in runs if run.verdict == "converged"), first)

    @cached_property
    def obstacle(self) -> Run | None:
        """Where the closest run is merely slow, one at a higher rate that shows why that would not help."""
        if self.recommended.verdict != "slow":
            return None
        higher = self._run(rounded(3 * self.recommended.lr))
        return higher if higher.verdict in ("stalled", "oscillating") else None

    def _choices(self) -> list[float]:
        """The rates that still do well when a quarter higher, the best first."""
        usable = self.codes == CONVERGED if self.arrives else np.isfinite(self.costs)
        calm = usable & self.scan.calm.all(axis=0)
        places = np.flatnonzero(calm if calm.any() else usable)
        if not len(places):
            return [float(self.rates[0])]
        places = places[:: -(-len(places) // MOST_CANDIDATES)]
        ends = np.searchsorted(self.rates, MARGIN * self.rates[places]) + 1
        worst = np.array([self.costs[place:end].max() for place, end in zip(places, ends, strict=True)])
        slack = AS_GOOD if self.arrives else 1.0
        order = np.argsort(np.maximum(worst, slack * worst.min()), kind="stable")
        return [float(rate) for rate in self.rates[places[order[:MOST_ATTEMPTS]]]]

    def _run(self, rate: float) -> Run:
        return Run(self.name, Diagnosis.trained(self.curvature, np.array([rate])), 0)


def differ_in_cost(sweeps: Sequence[Sweep]) -> bool:
    """Whether a race must be told in passes over the data, because steps would not be fair."""
    return any(sweep.plan.is_costly or sweep.plan.epoch != sweeps[0].plan.epoch for sweep in sweeps)
