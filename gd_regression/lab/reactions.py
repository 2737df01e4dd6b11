"""How an optimizer reacts to made-up gradients. Trying it serves a user's own as well as those that are built in."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gd_regression.optimizers import Optimizer


@dataclass(frozen=True, eq=False)
class Reactions:
    optimizer: Optimizer
    size: int
    """The number of parameters."""

    def pushes_harder(self, step: int = 1000) -> bool:
        """Whether a steeper gradient makes it take a longer step. Adam's steps stay about the rate."""
        return self._last_move([1e30], step) > 1e5 * self._last_move([1e20], step)

    @property
    def slows_down(self) -> bool:
        """Whether its steps fade when its gradients do. Lion's do not."""
        return self._last_move([1.0] * 20 + [1e-6] * 200) < self._last_move([1.0] * 20) / 2

    @cached_property
    def keeps_its_pace(self) -> bool:
        """Whether the same gradient moves it as far later on. AdaGrad's steps shrink with time."""
        return self._last_move([1.0] * 400) > self._last_move([1.0] * 50) / 2

    @cached_property
    def forgets(self) -> bool:
        """Whether, as Adam does, it divides by the size of past gradients, all memory of which fades in time."""
        params = np.zeros(self.size)
        _, state = self.optimizer.direction(params + 1, params, self.optimizer.start(params), 1)
        before = [np.abs(each).max() for each in state]
        for step in range(2, 100):
            _, state = self.optimizer.direction(params, params, state, step)
        faded = (np.abs(now).max() < then for now, then in zip(state, before, strict=True))
        return not self.pushes_harder() and all(faded)

    def _last_move(self, gradients: Sequence[float], first_step: int = 1) -> float:
        """The size of the optimizer's direction once it has met these gradients in turn."""
        params = np.zeros(self.size)
        state = self.optimizer.start(params)
        with np.errstate(all="ignore"):
            for step, gradient in enumerate(gradients, first_step):
                direction, state = self.optimizer.direction(params + gradient, params, state, step)
        return float(np.abs(direction).max())
