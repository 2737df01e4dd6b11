"""The rate against one other setting: `--vary beta=0:0.99`."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gd_regression.lab.options import Options
from gd_regression.lab.plan import Plan
from gd_regression.lab.scan import CONVERGED, Scan
from gd_regression.lab.verdicts import VERDICTS
from gd_regression.penalties import KINDS
from gd_regression.support.arrays import Array
from gd_regression.support.display import rounded
from gd_regression.support.errors import InputError
from gd_regression.support.ranges import Range
from gd_regression.support.spelling import as_flags

PARTS = ("optimizer", "schedule", "loss")
OWN_KEYS = dict.fromkeys(KINDS, Range(0)) | {"batch_size": Range(1, whole=True)}
OPTIMIZER_VALUES, OTHER_VALUES = 100, 16
"""An optimizer's settings are trained side by side. Any other value needs a pass of its own."""
HELD_OUT_DIGITS = 5


@dataclass(frozen=True)
class Vary:
    key: str
    low: float
    high: float
    count: int | None = None

    @classmethod
    def parse(cls, text: str) -> Vary:
        key, _, span = text.partition("=")
        try:
            low, high, *rest = map(float, span.split(":"))
            (count,) = rest or [np.nan]
        except ValueError:
            raise InputError(
                f"Cannot read --vary {text!r}. Write KEY=LOW:HIGH, as in beta=0:0.99, or KEY=LOW:HIGH:COUNT."
            ) from None
        if not -np.inf < low < high < np.inf:
            raise InputError(f"--vary {text} must go from a lower number to a higher one, as in beta=0:0.99.")
        if rest:
            Range(2, whole=True).check("--vary's count", count)
        return cls(key.strip().replace("-", "_"), low, high, int(count) if rest else None)

    def owner(self, options: Options) -> str | None:
        """The option that holds the key, or None if none takes one of this name."""
        parts = (part for part in PARTS if self.key in getattr(options, part).settings)
        return self.key if self.key in OWN_KEYS else next(parts, None)

    def size(self, options: Options) -> int:
        owner = self.owner(options)
        return 0 if owner is None else self.count or (OPTIMIZER_VALUES if owner == "optimizer" else OTHER_VALUES)

    @property
    def label(self) -> str:
        return "batch size" if self.key == "batch_size" else self.key

    @property
    def logarithmic(self) -> bool:
        return self.low > 0 and self.high >= 20 * self.low

    def values(self, options: Options) -> Array:
        for end in (self.low, self.high):
            self.applied(options, end)
        values = (np.geomspace if self.logarithmic else np.linspace)(self.low, self.high, self.size(options))
        digits = _digits(values)
        values[1:-1] = [rounded(value, digits) for value in values[1:-1]]
        try:
            self.applied(options, self.low + min(0.5, (self.high - self.low) / 2))
        except InputError:  # both ends were taken, so it is the fraction that was refused
            return np.unique(values.round())
        return values

    def variants(self, options: Options) -> list[Options]:
        """The options at each value; none if they have no such setting."""
        return [self.applied(options, float(value)) for value in self.values(options)] if self.owner(options) else []

    def applied(self, options: Options, value: float) -> Options:
        owner = self.owner(options)
        changed: Any = value
        if owner in PARTS:
            changed = getattr(options, owner).changed(**{self.key: value})
        else:
            OWN_KEYS[self.key].check(f"--vary's {self.key}", value)
            changed = int(value) if OWN_KEYS[self.key].whole else value
        return replace(options, **{str(owner): changed})


def _digits(values: Array) -> int:
    """Few enough to retype, and enough to keep the values evenly spread."""
    sizes = np.maximum(np.abs(values[:-1]), np.abs(values[1:]))
    return 2 + int(np.ceil(-np.log10(max(np.min(np.diff(values) / sizes), 1e-15))))


def variable_keys(options: Options) -> list[str]:
    return [*(key for part in PARTS for key in getattr(options, part).settings), *OWN_KEYS]


@dataclass(frozen=True, eq=False)
class RateMap:
    """Two-dimensional arrays have a row for each value of the setting and a column for each rate."""

    name: str
    vary: Vary
    values: Array
    rates: Array
    plans: list[Plan]
    scan: Scan

    @cached_property
    def costs(self) -> Array:
        return self.scan.costs(self.plans)

    @property
    def moves_minimum(self) -> bool:
        """Whether the setting changes the answer, and not only the way there."""
        return not self.plans[0].problem.shares_minimum(self.plans[-1].problem)

    @cached_property
    def held_out_losses(self) -> Array:
        """At the minimum for each value of a penalty. NaN for other settings, or with no held-out rows."""
        problems = [plan.problem for plan in self.plans]
        ranked = self.vary.key in KINDS
        losses = [
            each.held_out.losses(each.best[:, None])[0] if ranked and each.held_out else None for each in problems
        ]
        return np.array(losses, dtype=float)

    @property
    def winners(self) -> int:
        """How many values have the least held-out loss, to the digits that are shown."""
        shown = np.array([float(f"{loss:.{HELD_OUT_DIGITS}g}") for loss in self.held_out_losses])
        return int((shown == shown.min()).sum())

    @property
    def best(self) -> tuple[int, int] | None:
        """The row and column of the run that arrived first or, if none did, ended closest. None if all diverged.

        Where the rows differ in their minimum, only held-out rows can say which is best, and only if there is no tie.
        """
        row = int((self.held_out_losses if self.moves_minimum else self.costs.min(axis=1)).argmin())
        if self.moves_minimum and self.winners != 1:
            return None
        column = int(self.costs[row].argmin())
        return (row, column) if np.isfinite(self.costs[row, column]) else None

    @property
    def arrives(self) -> bool:
        return bool((self.scan.codes == CONVERGED).any())

    @cached_property
    def theory_limits(self) -> Array:
        """The stability boundary; NaN where theory gives none."""
        return np.array(
            [plan.floor_limit or plan.stated_limit if plan.steady else None for plan in self.plans], dtype=float
        )

    @cached_property
    def measured_limits(self) -> Array:
        """Midway between the last rate that does not grow and the next; NaN where that is outside the map."""
        edges = len(self.rates) - self.scan.growing[:, ::-1].argmin(axis=1)
        between = np.sqrt(self.rates[:-1]) * np.sqrt(self.rates[1:])
        return np.asarray(np.append(between, np.nan)[edges - 1])

    def row(self, row: int) -> dict[str, Any]:
        """One value of the setting, at its own best rate."""
        column = self.costs[row].argmin()
        return {
            "value": float(self.values[row]),
            "lr": float(self.rates[column]),
            "verdict": VERDICTS[self.scan.codes[row, column]],
            "arrived_at": float(self.scan.arrivals[row, column]),
            "passes": float(self.scan.passes[row, column]),
            "gap": float(self.scan.closeness[row, column]),
            "held_out_loss": float(self.held_out_losses[row]),
            "measured_limit": float(self.measured_limits[row]),
            "limit": float(self.theory_limits[row]),
        }

    def option(self, row: int) -> str:
        """That value of the setting, as it is typed."""
        options = self.plans[row].options
        owner = str(self.vary.owner(options))
        units = {"penalty_units": options.penalty_units} if owner in KINDS and options.penalty_units else {}
        return as_flags({owner: options.keywords()[owner]} | units)

    def to_dict(self) -> dict[str, Any]:
        rows = [self.row(row) for row in range(len(self.values))]
        return {"name": self.name, "key": self.vary.key, "best": self.best and rows[self.best[0]], "rows": rows}
