"""A mistake is a right loop with one thing changed. It overrides the hook for that thing, and leaves the others."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from gd_regression.objective import Objective
from gd_regression.optimizers import Optimizer
from gd_regression.support.arrays import Array, Indices, State


class Turn(NamedTuple):
    """What the loop has at hand during one update."""

    params: Array
    rate: Array | float
    state: State
    gradient_at: Callable[[Array], Array]
    direction_of: Callable[[Array], Array]
    """What the optimizer would make of a gradient."""


class Mistake:
    """Parameters have a row each, the intercept first, and a column for each of many runs."""

    name: ClassVar[str]
    """The finding."""
    does: ClassVar[str]
    """Completes "Your loop …"."""
    hint: ClassVar[str]
    """A question that leads to the cure without giving it."""
    cure: ClassVar[str]

    linear: ClassVar[bool] = True
    """Whether the gradient of a squared loss is still linear in the parameters."""
    needs_intercept: ClassVar[bool] = False

    def rows(self, objective: Objective) -> Objective:
        """The data that an update really sees."""
        return objective

    def slopes(self, objective: Objective, params: Array) -> Array:
        """What each row's features are multiplied by, before any weight."""
        return objective.loss.slope(objective.errors(params))

    def gradient(self, gradient: Array, objective: Objective, params: Array) -> Array:
        """What is worked out in place of this gradient."""
        return gradient

    def followed(self, gradient: Array, turn: Turn) -> Array:
        """The gradient that reaches the optimizer."""
        return gradient

    def optimizer(self, right: Optimizer) -> Optimizer:
        return right

    def stored(self, params: Array) -> Array:
        """What becomes of the new parameters."""
        return params

    def recorded(self, steps: Indices) -> Indices:
        """The updates that the rows of the history really show."""
        return steps

    def changes(self, *hooks: str) -> bool:
        return any(getattr(type(self), hook) is not getattr(Mistake, hook) for hook in hooks)
