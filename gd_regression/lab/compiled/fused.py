"""A gradient on very many rows in one pass, shared among the cores. The loop around it is still `descent.moves`.

NumPy goes through all the errors once for each operation. Here a block of rows is fetched once, and every run makes
its errors, their slopes and its share of the gradient while that block is still in the processor's cache.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import Any

import numpy as np
from numba import config

from gd_regression.data.objectives import Blocked, Weighted, weights_of
from gd_regression.lab.compiled.cache import remembered
from gd_regression.lab.compiled.jit import Compiled, aligned, compiled, local_array, record_of, settings_of
from gd_regression.objective import Objective
from gd_regression.support.arrays import Array

BLOCK = 64
RUNS, PLACES = 4, 2
"""So many runs and parameters are taken together, which about fills the registers. Zeros make up the numbers."""
PIECES = 16
"""The rows are always cut and summed alike, so the digits do not depend on the number of cores."""
THREAD_CELLS = 1_000_000
"""Rows × parameters × runs that are worth waking a thread for."""


@dataclass(eq=False)
class Fused(Blocked):
    @staticmethod
    def of(objective: Objective) -> Fused:
        kind = FusedWeighted if isinstance(objective, Weighted) else Fused
        return kind(**{field.name: getattr(objective, field.name) for field in fields(objective)})

    def gradient(self, params: Array) -> Array:
        size, runs = len(params), params[0].size
        tiles = _tiled(params.reshape(size, runs).T, RUNS, PLACES)
        sums = np.zeros((PIECES, *tiles.shape))
        threads = min(config.NUMBA_NUM_THREADS, PIECES, 1 + len(self.target) * params.size // THREAD_CELLS)
        add_up, *given = self._job
        others = [self._pool.submit(add_up, *given, tiles, sums, first, threads) for first in range(1, threads)]
        add_up(*given, tiles, sums, 0, threads)
        for other in others:
            other.result()
        total = sums.sum(axis=0).transpose(1, 2, 0, 3).reshape(-1, RUNS * len(tiles))
        gradient: Array = self.weight * total[:size, :runs].reshape(params.shape)
        return gradient + self.penalty.gradient(params) if self.penalty else gradient

    @cached_property
    def _job(self) -> tuple[Any, ...]:
        weights = weights_of(self)
        add_up = _summing(record_of(self.loss), weights is not None)
        rows = (_tiled(each[:, None], BLOCK, 1) for each in (self.target, np.empty(0) if weights is None else weights))
        return add_up, settings_of(self.loss), _tiled(self.design, BLOCK, PLACES), *rows

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(PIECES)


@dataclass(eq=False)
class FusedWeighted(Fused, Weighted):
    """The two together."""


def _tiled(matrix: Array, height: int, width: int) -> Array:
    """Cut into tiles, as [down, across, column, row], so that a vector instruction takes several rows of a column."""
    down, across = -(-len(matrix) // height), -(-matrix.shape[1] // width)
    tiles = aligned((down, across * width, height))
    whole, columns = len(matrix) // height, matrix.shape[1]
    tiles[:whole, :columns] = matrix[: whole * height].reshape(whole, height, columns).mT
    tiles[whole:, :columns, : len(matrix) % height] = matrix[whole * height :].T
    return tiles.reshape(down, across, width, height)


@cache
def _summing(record: Any, weighted: bool) -> Compiled:
    slope, copy = compiled(record.part.slope), compiled(_copy)

    def add_up(
        settings: Any, design: Any, target: Any, weights: Any, params: Any, sums: Any, first: int, stride: int
    ) -> None:
        """Sum every so many of the pieces."""
        loss, few = record(*settings), local_array(PLACES, RUNS)
        errors, slopes = local_array(RUNS, BLOCK), local_array(RUNS, BLOCK)
        for piece in range(first, PIECES, stride):
            for block in range(len(design) * piece // PIECES, len(design) * (piece + 1) // PIECES):
                for group in range(len(params)):
                    for row in range(BLOCK):
                        for run in range(RUNS):
                            errors[run, row] = -target[block, 0, 0, row]
                    for part in range(params.shape[1]):  # errors += design @ params
                        copy(params[group, part], few)
                        for row in range(BLOCK):
                            for run in range(RUNS):
                                for place in range(PLACES):
                                    errors[run, row] += few[place, run] * design[block, part, place, row]
                    for row in range(BLOCK):
                        share = weights[block, 0, 0, row] if weighted else 1.0
                        for run in range(RUNS):
                            slopes[run, row] = share * slope(loss, errors[run, row])
                    for part in range(params.shape[1]):  # sums += design.T @ slopes
                        copy(sums[piece, group, part], few)
                        for row in range(BLOCK):
                            for run in range(RUNS):
                                for place in range(PLACES):
                                    few[place, run] += slopes[run, row] * design[block, part, place, row]
                        copy(few, sums[piece, group, part])

    loop: Compiled = remembered(compiled(add_up, inner=False, summing=True), [record], weighted)
    return loop


def _copy(source: Any, to: Any) -> None:
    for place in range(PLACES):
        for run in range(RUNS):
            to[place, run] = source[place, run]
