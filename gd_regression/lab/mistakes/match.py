"""Whether a loop gives a history's numbers, to their digits. An unknown rate or start is fitted to the rows first."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gd_regression.lab.mistakes.loop import Loop
from gd_regression.lab.mistakes.readings import Reading
from gd_regression.lab.trace import checkpoints
from gd_regression.support.arrays import Array, Indices
from gd_regression.support.display import rounded

DOUBLE, SINGLE = 1e-13, 2e-7
"""What rounding may add in one update, as a share of the parameters, in 64 and in 32 bits."""
OVERFLOWING = 1e30
"""From here a loop in 32 bits may print inf or NaN."""
ROUND_RATES = np.array([1, 1.25, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 6, 7, 7.5, 8, 9])
FIRST_ROWS = 3
MOST_TRUNCATED = 40
MOST_TRIED = 4
MOST_DERIVATIVES = 4_000_000


@dataclass(frozen=True, eq=False)
class Match:
    """A loop from one start at one rate, beside one reading of the history."""

    loop: Loop
    reading: Reading
    start: Array
    lr: float
    exact: bool = False
    """To half a unit in the last digit. Otherwise to a whole unit, or to the precision of 32 bits."""

    @cached_property
    def updates(self) -> Indices:
        return self.loop.updates(self.reading.steps)

    def path(self, updates: Indices, noise: float = 0.0) -> Array:
        return self.loop.paths(self.start[:, None], np.array([self.lr]), updates, noise)[..., 0]

    def allowance(self, rows: int) -> Array:
        """How far each of the first rows may be from the loop's own numbers."""
        columns, data = self.reading.columns, self.loop.problem.data
        sizes = np.maximum.accumulate(np.maximum(np.abs(columns.values[:rows]), np.abs(self.start)))
        # Rounding in the largest term of a prediction reaches every parameter, through its own feature.
        reach = np.linalg.norm(data.factor[:, :-1] @ data.recipe.to_centred, axis=0)
        sizes = sizes + (sizes * reach).max(axis=1, keepdims=True) * (reach / reach.max() ** 2)
        drift = np.asarray(sizes * (8 + self.updates[:rows, None]) + 1e-300, np.float64)
        return (
            columns.slack[:rows] + DOUBLE * drift if self.exact else 2 * columns.printed_slack[:rows] + SINGLE * drift
        )

    def misfits(self, rows: int) -> Array:
        """For each of the first rows and each parameter, the difference as a multiple of what is allowed."""
        return np.nan_to_num(
            np.abs(self.path(self.updates[:rows]) - self.values[:rows]) / self.allowance(rows), nan=np.inf
        )

    @property
    def values(self) -> Array:
        return self.reading.columns.values


def matched(loop: Loop, readings: list[Reading], lr: float | None, shows: Callable[[Match], bool]) -> Match | None:
    """The likeliest reading under which the loop gives every row, and the rows are evidence of it."""
    found = None
    for guess in guesses(loop, readings, lr):
        loose = fitted(guess, free_rate=lr is None)
        best = loose and (fitted(replace(loose, exact=True), free_rate=lr is None) or loose)
        if best and shows(best):
            if best.exact:
                return best
            found = found or best
    return found


def guesses(loop: Loop, readings: list[Reading], lr: float | None, within: float = 0.6) -> list[Match]:
    """The readings that come nearest on their first rows, each with its best round rate. All are run at once."""
    # A loop with no memory can be picked up at its first row. Any other has to be traced back to its start.
    tried = [each for each in readings if len(each.columns.values) and not (loop.memoryless and each.hides_start)]
    if not tried:
        return []
    rates = _rates(loop) if lr is None else np.array([lr])
    origins = [each.likely_start for each in tried]
    places = {key: place for place, key in enumerate(dict.fromkeys(map(tuple, origins)))}
    starts = np.array(list(places))
    # Truncation leaves a rate nothing to be fitted by, so more rows have to choose it here.
    rows = MOST_TRUNCATED if loop.truncates and lr is None else FIRST_ROWS
    heads = [loop.updates(each.steps)[: min(rows, len(each.columns.values))] for each in tried]
    wanted = np.unique(np.concatenate(heads))
    paths = loop.paths(np.repeat(starts.T, len(rates), axis=1), np.tile(rates, len(starts)), wanted)
    paths = paths.reshape(len(wanted), -1, len(starts), len(rates))
    scored = []
    for reading, origin, head in zip(tried, origins, heads, strict=True):
        distances = _distances(paths[np.searchsorted(wanted, head), :, places[tuple(origin)]], reading, origin)
        scored.append((distances.min(), Match(loop, reading, origin, float(rates[distances.argmin()]))))
    order = sorted(range(len(tried)), key=lambda place: scored[place][0])
    hidden = [place for place in order if tried[place].start is None and heads[place][0] > 0]
    near = [place for place in order if place not in hidden and scored[place][0] <= within]
    return [scored[place][1] for place in [*sorted(near[:MOST_TRIED]), *hidden[: 2 * MOST_TRIED]]]


def _rates(loop: Loop) -> Array:
    """Round rates, and more of them about the limit, where a small change of rate is a large change of path."""
    stiffest = loop.problem.valley.stiffest
    decades = 10.0 ** np.arange(np.floor(min(-np.log10(stiffest) - 5, -4)), max(3 - np.log10(stiffest), 1))
    rates = np.outer(decades, np.arange(1, 10, 0.05) if loop.truncates else ROUND_RATES).ravel()
    margins = np.geomspace(1e-3, 0.9, 15)
    return np.append(rates, (loop.optimizer.limit(stiffest) or 2 / stiffest) * (1 + np.append(-margins, margins)))


def _distances(paths: Array, reading: Reading, origin: Array) -> Array:
    """For each rate, how far off the rows are, next to how far they moved. Explosions count by their digits."""
    values, slack = reading.columns.values[: len(paths)], reading.columns.printed_slack[: len(paths)]
    blur = 4 * slack.max(axis=1, keepdims=True) + 1e-300
    moved = np.abs(values - origin).max(axis=1, keepdims=True) + blur
    lesser = np.minimum(moved, np.abs(paths - origin[:, None]).max(axis=1) + blur)
    off = np.abs(paths - values[..., None]) / lesser[:, None]
    growth = max(1.0, float(np.log(moved[-1, 0] / (np.abs(origin).max() + moved[min(1, len(moved) - 1), 0]))))
    return np.asarray(np.fmin(np.log1p(off.max(axis=(0, 1))), np.inf) / growth)


def fitted(match: Match, free_rate: bool) -> Match | None:
    """Adjust what is unknown until the loop gives every row. Most loops fail on the first few, so those come first."""
    total, unknowns = len(match.values), free_rate or match.reading.start is None
    rows, bar = 0, 1.25 if unknowns else 1.0  # a fitted start or rate is itself a little off
    while rows < total:
        rows = min(total, max(FIRST_ROWS + 1, 16 * rows))
        for _ in range(20):
            values, updates, allowance = match.values[:rows], match.updates[:rows], match.allowance(rows)
            path = match.path(updates)
            if (np.abs(path - values) <= bar * allowance).all():
                break
            if rows > FIRST_ROWS + 1 and not match.loop.is_linear:
                # Adam near the minimum, or absolute loss at a corner, blows rounding up until no two loops agree.
                shaken = match.path(updates, noise=DOUBLE if match.exact else SINGLE)
                allowance = allowance + 10 * np.maximum.accumulate(np.nan_to_num(np.abs(shaken - path)))
                if (np.abs(path - values) <= bar * allowance).all():
                    break
            if not unknowns or not (better := _improved(match, allowance, free_rate, bar)):
                return None
            match = better
        else:
            return None
    if match.reading.columns.overflows and np.abs(match.path(match.updates[total : total + 1])).max() < OVERFLOWING:
        return None
    return match


def _improved(match: Match, allowance: Array, free_rate: bool, bar: float) -> Match | None:
    """One step of Gauss and Newton's method, or None if no start and rate nearby would do."""
    size = len(match.start)
    rows = checkpoints(len(allowance) - 1, max(MOST_DERIVATIVES // size**2, 64))
    values, allowance = match.values[rows], allowance[rows]
    scale = np.minimum(np.abs(match.values[:2]).max(axis=0), np.abs(match.start).max() + 1)
    scale = scale + match.reading.columns.printed_slack[0]
    nudges = np.diag(np.append(1e-6 * scale, 1e-7))[:, [match.reading.start is None] * size + [free_rate]]
    nudges = np.column_stack([np.zeros(size + 1), nudges])
    paths = match.loop.paths(match.start[:, None] + nudges[:-1], match.lr * np.exp(nudges[-1]), match.updates[rows])
    off = paths - values[..., None]
    if free_rate:  # the rate enters as a power, so large misses are taken by their logarithm
        sizes = (np.abs(values) + np.abs(match.start) + allowance)[..., None]
        off = (np.arcsinh(paths / sizes) - np.arcsinh(values[..., None] / sizes)) * np.hypot(sizes, values[..., None])
    off = (off / allowance[..., None]).reshape(-1, nudges.shape[1])
    misses, slopes = off[:, 0], off[:, 1:] - off[:, :1]
    if not np.abs(off).max() < 1e150:
        return None
    step = _least_worst(slopes, -misses, bar)
    left = misses + slopes @ step
    if np.abs(left).max() > bar and np.linalg.norm(left) > 0.7 * np.linalg.norm(misses):
        return None
    change = nudges[:, 1:] @ step
    # From far enough out, some start passes through any few rows. Nobody begins there.
    reach = np.abs(match.values[0]).max() + match.loop.problem.data.y_rms
    if match.updates[0] and np.abs(match.start + change[:-1]).max() > 100 * reach:
        return None
    return replace(match, start=match.start + change[:-1], lr=match.lr * float(np.exp(np.clip(change[-1], -1, 1))))


def _least_worst(slopes: Array, wanted: Array, bar: float) -> Array:
    """Least squares, reweighted towards the smallest worst miss while that could bring it under the bar (Lawson)."""
    sizes, weights = np.linalg.norm(slopes, axis=0) + 1e-300, np.full(len(wanted), 1 / len(wanted))
    for _ in range(60):
        root = np.sqrt(weights)
        step: Array = np.linalg.lstsq(root[:, None] * slopes / sizes, root * wanted, rcond=1e-10)[0] / sizes
        misses = np.abs(slopes @ step - wanted)
        if misses.max() < 0.9 * bar or not 0 < weights @ misses**2 <= bar**2:
            break
        weights = weights * misses / (weights @ misses)
    return step


def with_round_rate(match: Match) -> Match:
    """The same match at the shortest rate that still gives every row."""
    for digits in range(1, 7):
        shorter = replace(match, lr=rounded(match.lr, digits))
        if np.isclose(shorter.lr, match.lr, rtol=1e-15, atol=0):
            return shorter
        if refitted := fitted(shorter, free_rate=False):
            return refitted
    return match


def departure(match: Match) -> tuple[int, Array]:
    """The first row that the loop does not give, and each parameter's misfit there."""
    for rows in (min(FIRST_ROWS, len(match.values)), len(match.values)):
        misfits = match.misfits(rows)
        for row in np.flatnonzero((misfits > 1).any(axis=1)):
            return int(row), misfits[row]
    return min(len(match.values), len(match.updates) - 1), np.full(len(match.start), np.inf)
