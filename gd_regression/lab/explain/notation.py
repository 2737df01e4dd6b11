"""The letters in which a run is worked: one set for its formulas and for its numbers."""

from dataclasses import dataclass
from functools import cached_property

from gd_regression.lab.explain.methods import Method
from gd_regression.lab.explain.rules import RULES, Rule
from gd_regression.lab.runs import Run
from gd_regression.losses import Loss
from gd_regression.optimizers import GD

MOST_FEATURES = 3


@dataclass(frozen=True, eq=False)
class Notation:
    run: Run

    @property
    def loss(self) -> Loss:
        return self.run.plan.problem.loss

    @property
    def first(self) -> int:
        """Where the coefficients begin among the parameters."""
        return int(self.run.plan.problem.data.recipe.intercept)

    @cached_property
    def symbols(self) -> dict[str, str]:
        """Each parameter that is shown, with the feature it multiplies. A prime marks one on scaled features."""
        count = len(self.run.features)
        prime, letter = ("", "x") if self.run.scale == "none" else ("′", "z")
        marks = [""] if count == 1 else [str(place + 1) for place in range(min(count, MOST_FEATURES))]
        intercept = {f"a{prime}": ""} if self.first else {}
        return intercept | {f"b{mark}{prime}": letter + mark for mark in marks}

    @cached_property
    def method(self) -> Method:
        return Method(self.run.plan, list(self.symbols))

    @property
    def bend(self) -> str:
        """What multiplies the features in the Hessian's sums."""
        return self.w if self.loss.quadratic else f"{self.w}bend·"

    @property
    def summand(self) -> str:
        """What is summed for the gradient: a row's error, or else the slope of its cost."""
        return self.w + ("r" if self.loss.quadratic or self.run.problem.is_logistic else "pull")

    @property
    def factor(self) -> float:
        """The slope of a row's cost over its summand. On paper the 2 of a square goes outside the sum."""
        return 2 * self.loss.quadratic if self.loss.quadratic else 1.0

    @property
    def w(self) -> str:
        """What goes before each thing that is summed."""
        return "w·" if self.run.problem.data.points.weights else ""

    @property
    def rule(self) -> Rule | None:
        return RULES.get(type(self.run.plan.optimizer))

    @property
    def is_plain(self) -> bool:
        return type(self.run.plan.optimizer) is GD
