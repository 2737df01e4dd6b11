"""The curvature of a problem, and the rates at which descent changes its behaviour."""

from dataclasses import dataclass
from typing import Any

from gd_regression.data.dataset import Dataset, require_dataset
from gd_regression.lab.options import Request
from gd_regression.lab.rates import Rates
from gd_regression.lab.settle import Tuner
from gd_regression.optimizers import GD
from gd_regression.support.arrays import Array
from gd_regression.support.display import Block, Facts, Shown, number


@dataclass(frozen=True, eq=False, repr=False)
class Curvature(Shown):
    rates: Rates

    @property
    def eigenvalues(self) -> Array:
        """Of the Hessian as trained, the largest first. For a loss that is not squared, those of mean(r²)/2."""
        return self.rates.plan.problem.valley.eigenvalues

    @property
    def condition_number(self) -> float:
        return self.rates.plan.problem.valley.condition_number

    @property
    def limit(self) -> float | None:
        """No run converges above this rate. None where steps are bounded, so that no rate diverges."""
        return self.rates.limit

    @property
    def measured(self) -> bool:
        """Whether the limit comes from a quick sweep, because theory does not give it."""
        return self.rates.measured

    @property
    def fastest(self) -> float | None:
        return self.rates.fastest

    @property
    def fastest_to_print(self) -> float | None:
        """None in a long valley, where it is the limit to many digits, and rounded it could diverge."""
        return self.fastest if self.fastest and self.limit and self.fastest < 0.9999 * self.limit else None

    @property
    def zigzag(self) -> float | None:
        """Plain descent jumps across the valley above this rate."""
        plan = self.rates.plan
        return 1 / plan.problem.valley.stiffest if plan.exact and type(plan.optimizer) is GD else None

    def to_dict(self) -> dict[str, Any]:
        keys = ("limit", "fastest", "zigzag", "condition_number", "measured")
        return {key: getattr(self, key) for key in keys} | {"scale": self.rates.plan.problem.scale}

    def facts(self) -> list[tuple[str, str]]:
        scale = self.rates.plan.problem.scale
        under = "" if scale == "none" else f" with --scale {scale}"
        if self.limit is None:
            limit = "none found: no rate that was tried diverges"
        elif self.measured:
            limit = f"rates diverge above about {number(self.limit, 3)}{under} (measured)"
        else:
            limit = f"rates diverge above {number(self.limit)}{under}"
        if self.zigzag:
            limit += f", and zig-zag above {number(self.zigzag)}"
        rate = number(self.fastest_to_print) if self.fastest_to_print else "just below the limit"
        fastest = f"; the fastest rate is {rate}" if self.fastest else ""
        return [("Limit", limit), ("Valley", f"condition number {number(self.condition_number, 5)}{fastest}")]

    def blocks(self) -> list[Block]:
        return [Facts(self.facts())]


def curvature(data: Dataset, scale: str = "none", **options: Any) -> Curvature:
    """The curvature of the problem that `descend` would train with the same options, by default unscaled."""
    request = Request.of("100%", scale=scale, **options)
    return Curvature(Tuner(require_dataset(data)).settle([request])[0])
