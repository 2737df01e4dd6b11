"""Cross-validation: fit to some of the training rows, and score the fit on others that it has never seen.

Under squared loss each piece of the rows is condensed once. A fold's training rows are then a merger of pieces, and a
lower degree is a choice of columns, so that a whole search costs about one pass. Other losses go back to the rows.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import accumulate, pairwise

import numpy as np

from gd_regression.data.condense import Condensed
from gd_regression.data.dataset import Dataset
from gd_regression.data.features import Recipe
from gd_regression.exact.paths import path_of
from gd_regression.exact.problem import Problem
from gd_regression.exact.robust import settled
from gd_regression.losses import Loss
from gd_regression.penalties import Penalty
from gd_regression.support.arrays import Array, Indices
from gd_regression.support.errors import InputError
from gd_regression.support.progress import progress


@dataclass(frozen=True, eq=False)
class Folds:
    data: Dataset
    asked: Loss
    """As it was given, so that each fit measures a `delta=auto` on its own rows."""
    recipe: Recipe
    """The widest that will be tried."""
    pieces: list[Indices]

    @classmethod
    def of(cls, data: Dataset, loss: Loss, recipe: Recipe, count: int, seed: int) -> Folds:
        """Those of scikit-learn's shuffled `KFold` or, for a series, of its `TimeSeriesSplit`."""
        forward = data.is_series
        if len(data) < max(count + 2 * forward, 4):
            raise InputError(
                f"Cross-validation in {count} folds needs more than these {len(data)} rows. Lower --folds, or give a "
                "number in place of auto."
            )
        order, later = data.points.order(seed, shuffled=not forward), len(data) // (count + 1) * np.arange(count, 0, -1)
        pieces = np.split(order, len(data) - later) if forward else np.array_split(order, count)
        return cls(data, loss, recipe, [np.sort(piece) for piece in pieces])

    @cached_property
    def loss(self) -> Loss:
        """The one yardstick by which every fit is scored."""
        return settled(self.asked, self.data)

    def __len__(self) -> int:
        return len(self.pieces) - self.data.is_series

    def rows(self) -> Iterator[tuple[Indices, Indices]]:
        """Each fold's rows to train on, and those to score on. In a series, only the past may be trained on."""
        for place in range(self.data.is_series, len(self.pieces)):
            later = [] if self.data.is_series else self.pieces[place + 1 :]
            yield np.concatenate(self.pieces[:place] + later), self.pieces[place]

    def errors(self, recipe: Recipe, penalties: Sequence[Penalty]) -> Array:
        """The mean cost of a held-out row, with a row for each penalty and a column for each fold."""
        if self.loss.quadratic:
            stiffness = Problem(self.data, self.loss).stiffness
            relative = [penalty.times(1 / stiffness) for penalty in penalties]
            return np.column_stack([self._condensed_errors(*fold, recipe, relative) for fold in self._condensed])
        errors = []
        with progress(len(self) * len(penalties), "cross-validating", "fit") as advance:
            for fold in self.rows():
                seen, unseen = (self.subset(rows, recipe) for rows in fold)
                for penalty in penalties:
                    errors.append(self.scored(seen, penalty, unseen)[0])
                    advance(1)
        return np.reshape(errors, (len(self), -1)).T

    def subset(self, rows: Indices, recipe: Recipe) -> Dataset:
        return self.data.on(self.data.points.take(rows), recipe)

    def scored(self, seen: Dataset, penalty: Penalty, *others: Dataset) -> list[float]:
        """The mean cost of a row in each of the others, for the exact fit to these. Infinite if they fix none."""
        share = len(seen) / len(self.data) if self.loss.summed else 1
        try:
            problem = Problem.of(seen, self.asked, penalty.times(share))
            if problem.separation:
                raise problem.separation.refusal()
            problem = problem.scaled(problem.scales[-1])
            best = problem.best[:, None]
        except InputError:
            return [np.inf] * len(others)
        judged = replace(problem, loss=self.loss)
        losses = (float(judged.on(other).losses(best)[0]) for other in others)
        return [loss / (len(other) if self.loss.summed else 1) for loss, other in zip(losses, others, strict=True)]

    def whole(self, recipe: Recipe) -> Condensed:
        """All the training rows."""
        return reduce(Condensed.merged, self._pieces).narrowed(recipe)

    @cached_property
    def _pieces(self) -> list[Condensed]:
        grouped = self.data.points.take(np.concatenate(self.pieces))  # each column is then fetched only once
        ends = pairwise(accumulate(map(len, self.pieces), initial=0))
        return [self.data.on(grouped.take(slice(*each)), self.recipe).condensed for each in ends]

    @cached_property
    def _condensed(self) -> list[tuple[Condensed, Condensed]]:
        pieces = self._pieces
        before = list(accumulate(pieces[:-1], Condensed.merged))
        if self.data.is_series:
            return list(zip(before, pieces[1:], strict=True))
        after = list(accumulate(pieces[:0:-1], Condensed.merged))[::-1]
        between = map(Condensed.merged, before[:-1], after[1:], strict=True)
        return list(zip([after[0], *between, before[-1]], pieces, strict=True))

    def _condensed_errors(
        self, seen: Condensed, unseen: Condensed, recipe: Recipe, penalties: Sequence[Penalty]
    ) -> Array:
        path = path_of(seen.narrowed(recipe), penalties)
        return (self.loss.quadratic or 1.0) * unseen.narrowed(recipe).mean_squares(path)
