"""Which loops to try against a history, and in which order. A right loop that fits always wins."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, combinations, groupby, product

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.descent import Batches
from gd_regression.lab.mistakes import in_data, in_gradient, in_sigmoid, in_update
from gd_regression.lab.mistakes.drawn_rows import with_drawn_rows
from gd_regression.lab.mistakes.habits import LooksAhead, RoundsAsItGoes
from gd_regression.lab.mistakes.loop import Loop
from gd_regression.lab.mistakes.match import FIRST_ROWS, Match, departure, fitted, guesses, matched, with_round_rate
from gd_regression.lab.mistakes.mistake import Mistake
from gd_regression.lab.mistakes.readings import Reading
from gd_regression.lab.options import Options
from gd_regression.logistic import Logistic
from gd_regression.losses import MSE, HalfMSE
from gd_regression.optimizers import GD, Adagrad, Adam, Momentum, Nesterov, Optimizer, RMSprop
from gd_regression.support.errors import InputError

BATCH_SIZES = (1, 2, 3, 4, 5, 6, 8, 10, 16, 20, 25, 32, 50, 64, 100, 128, 200, 256, 512)
USUAL_OPTIMIZERS = (
    *(Momentum(beta) for beta in (0.9, 0.5, 0.8, 0.95, 0.99)),
    *(Nesterov(), Adam(), Adam(beta2=0.99), RMSprop(), RMSprop(0.9), Adagrad()),
)
STILL = (in_update.AliasedHistory, in_update.NeverUpdates, in_update.IntegerParameters)
"""The mistakes whose history can stand still anywhere."""
SLOWEST = 1e-5
"""The lowest rate that anyone is taken to use, times the steepest curvature."""
MOST_GUESSED = 2_100
"""Updates that a loop may take to reach the history's first rows, if nothing that was given points to it.

One that also has a mistake gets a tenth of that: missing it accuses nobody.
"""


def usual_mistakes(loop: Loop) -> Iterator[Mistake]:
    """The commonest form of each mistake that this loop could make. These are also tried in pairs."""
    yield from (in_gradient.SumNotMean(), in_gradient.Uphill(), in_gradient.MissingX(), in_gradient.FrozenIntercept())
    yield from (in_update.SequentialUpdate(), in_update.SequentialUpdate(intercept_first=False))
    yield from (in_update.GradientNotReset(), in_update.IntegerParameters(), in_update.AliasedHistory())
    yield from (in_data.Broadcast(), in_data.LastRowOnly(), in_data.ScaledFeatures("deviation"))
    yield from (in_gradient.SwappedGradients(), in_gradient.OneX(-1), in_data.Broadcast(across=True))
    if loop.problem.is_logistic:
        yield from (in_sigmoid.NoSigmoid(), in_sigmoid.FlippedSigmoid(), *map(in_sigmoid.SigmoidSlope, (1, 2)))
        yield from map(in_sigmoid.RoundedPrediction, (0, 1))
    if type(loop.optimizer) is not GD:
        yield in_update.StateNotKept()
    if isinstance(loop.optimizer, Adam):
        yield from (in_update.NoBiasCorrection(), in_update.StepNotCounted())


def rarer_mistakes(loop: Loop) -> Iterator[Mistake]:
    rows, size, both = len(loop.problem.data), loop.problem.data.recipe.size, (False, True)
    yield from (in_update.NeverUpdates(), in_update.AliasedHistory(start_copied=True), in_update.StaleGradient())
    yield from (in_update.GradientNotReset(kept / rows) for kept in (1, 2, -2))
    yield from (in_update.SequentialUpdate(first, slopes_together=True) for first in both if size > 2)
    yield from (in_gradient.DividedTwice(), in_gradient.Uphill(first=1), in_gradient.Uphill(others=1))
    yield from (in_gradient.FactorOfTwo(*factors) for factors in ((0.5, 0.5), (2, 2), (0.5, 1), (1, 0.5)))
    yield from (in_gradient.ExtraX(), in_gradient.FrozenSlope(), in_gradient.ForgottenIntercept())
    yield from (in_gradient.OneX(row) for row in (0, 1, None))
    yield from (in_gradient.UnsignedError(1), in_gradient.UnsignedError(2), in_data.LastRowOnly(divided=False))
    yield from (in_data.SkippedRow(first, counted) for first, counted in product(both, both))
    yield from (in_data.SwappedData(), in_data.ScaledFeatures("deviation", y_too=True))
    for by in ("sample deviation", "range", "range about the mean", "largest", "centring"):
        yield from (in_data.ScaledFeatures(by, y_too) for y_too in both)


@dataclass(frozen=True, eq=False)
class Search:
    data: Dataset
    options: Options
    given: frozenset[str]
    """The options that the learner stated. The rest are open."""
    lr: float | None
    readings: list[Reading]
    blames: bool = True
    """Whether to look further than the stated right loops."""

    def explanations(self) -> list[Match]:
        """Every finding that gives the history's numbers, the likeliest first."""
        if right := _first_exact(self._matches(self.stated, self._numbered)):
            if right.exact and not right.reading.columns.still:
                return self._with_rivals(right)
            return self._ranked(list(self._matches([*self.stated, *self._singles(self.stated)], self._numbered)))
        if not self.blames:
            return []
        shown = [each for each in self._numbered if not each.hides_start]
        wrong = self._ranked(list(self._matches(self._singles(self.stated), shown)))
        if right := self._unmentioned_right(wrong[0].reading if wrong else None):
            return self._ranked([right, *wrong]) if wrong else self._with_rivals(right)
        stages = [
            (self._singles(self.stated), [each for each in self._numbered if each.hides_start]),
            (self._pairs(), [each for each in shown if self.lr or not each.columns.still]),
            (self._singles(self._unstated(), rarer=False), shown),
            (self._singles(self.stated, rarer=False), [each for each in self.readings if each.stride > 1]),
        ]
        for loops, readings in stages:
            wrong = wrong or self._ranked(list(self._matches(loops, readings)))
        return wrong

    def _unmentioned_right(self, settled: Reading | None) -> Match | None:
        """These are tried before any blame. A mistake that fits has at least settled the columns."""
        readings = [each for each in self.readings if not each.columns.flat or each.late]
        if settled:
            readings = [each for each in readings if each.columns is settled.columns and not each.hides_start]
        by_stride = {stride: list(group) for stride, group in groupby(readings, lambda each: each.stride)}
        numbered = by_stride.pop(1, [])
        spaced = (match for group in by_stride.values() for match in self._matches(self.stated, group))
        found = _first_exact(chain(spaced, self._matches(self._other_right(), numbered)))
        return found or self._on_drawn_rows()

    def _with_rivals(self, right: Match) -> list[Match]:
        return self._ranked([right, *self._matches(self._singles([right.loop]), [right.reading])])

    def nearest(self) -> Match:
        """For a history that nothing explains: the right loop that keeps to it longest."""
        numbered = [each for each in self._numbered if each.start is not None or each.steps[0] == 0]
        tried = [guess for loop in self.stated for each in numbered for guess in guesses(loop, [each], self.lr, np.inf)]

        def keeping(match: Match) -> tuple[int, bool, float]:
            row, misfits = departure(match)
            agreed = int(match.updates[row - 1]) if row else -1
            off = np.abs(match.path(match.updates[row : row + 1]) - match.values[min(row, len(match.values) - 1)])
            return agreed, bool((misfits <= 1).any()), -float(np.nan_to_num(off, nan=np.inf).sum())

        if not tried:
            raise InputError("The history has no finite row. Print the start and the first updates, before any NaN.")
        return max(tried, key=keeping)

    def at_another_rate(self) -> Match | None:
        found = matched(self.stated[0], self._numbered, None, self._shows) if self.lr else None
        return with_round_rate(found) if found and not found.reading.columns.still else None

    @cached_property
    def stated(self) -> list[Loop]:
        """The right loops that the options describe."""
        options, rows = self.options, len(self.data)
        losses = [options.loss] if "loss" in self.given or self.lr is None else [MSE(), HalfMSE()]
        if "loss" not in self.given and np.isin(self.data.y, (0, 1)).all() and np.ptp(self.data.y):
            losses.append(Logistic())
        problems = [options.changed(loss=loss).problem(self.data) for loss in losses]
        length = options.length(rows) or int(self.readings[0].steps[-1])
        loops = [Loop(problem, options.optimizer, options.schedule, length) for problem in problems]
        if batches := options.batches(rows):
            orders = dict.fromkeys([replace(batches, shuffle=False), batches])
            loops = [each for loop in loops for order in orders for each in _batched(loop, order)]
        if problems[0].scale != "none":
            loops += [replace(loop, converts=False) for loop in loops]
        return [each for loop in loops for each in self._conventions(loop)]

    def _conventions(self, loop: Loop) -> Iterator[Loop]:
        yield loop
        if isinstance(optimizer := loop.optimizer, Momentum) and self.lr:
            yield replace(loop, share=1 - optimizer.beta)
        if isinstance(optimizer, Nesterov):
            yield replace(loop, optimizer=Momentum(optimizer.beta), changes=(LooksAhead(optimizer.beta),))

    def _other_right(self) -> Iterator[Loop]:
        """Right loops that the learner did not mention."""
        slack = np.median(self.readings[0].columns.printout.slack[-1, self.readings[0].columns.places])
        for loop in self.stated:
            if 1e-9 < slack < 0.1:
                yield loop.making(RoundsAsItGoes(round(-np.log10(2 * slack))))
            if "batch_size" not in self.given:
                sizes = [size for size in BATCH_SIZES if size < len(self.data)]
                yield from (each for size in sizes for each in _batched(loop, Batches(size, shuffle=False)))
            if "scale" not in self.given:
                yield replace(loop, problem=loop.problem.scaled("standard"))
            for optimizer in filter(self._could_mean, USUAL_OPTIMIZERS if loop.share == 1 else ()):
                yield from self._conventions(replace(loop, optimizer=optimizer, changes=()))

    def _on_drawn_rows(self) -> Match | None:
        plain = [
            replace(loop, batches=None) for loop in self.stated if type(loop.optimizer) is GD and not loop.by_epoch
        ]
        for loop, reading in product(plain if self.options.batch_size in (None, 1) else (), self._numbered):
            if drawn := with_drawn_rows(loop, reading, self.lr):
                guess = Match(drawn[0], reading, reading.columns.values[0], drawn[1])
                if loose := fitted(guess, free_rate=self.lr is None):
                    return fitted(replace(loose, exact=True), free_rate=self.lr is None) or loose
        return None

    def _could_mean(self, optimizer: Optimizer) -> bool:
        stated = self.options.optimizer
        unset = type(optimizer) is type(stated) and str(stated) == stated.name and optimizer != stated
        return unset or "optimizer" not in self.given

    def _unstated(self) -> Iterator[Loop]:
        """The commonest loops to go wrong in, besides the stated one."""
        for loop in self.stated:
            if "batch_size" not in self.given:
                yield from _batched(loop, Batches(1, shuffle=False))
            if "optimizer" not in self.given:
                yield from (replace(loop, optimizer=optimizer) for optimizer in (Momentum(), Adam()))

    def _singles(self, loops: Iterable[Loop], rarer: bool = True) -> Iterator[Loop]:
        for loop in loops:
            mistakes = [*usual_mistakes(loop), *(rarer_mistakes(loop) if rarer else ())]
            yield from (loop.making(each) for each in mistakes if self._possible(each, loop))

    def _pairs(self) -> Iterator[Loop]:
        for loop in self.stated:
            mistakes = [each for each in usual_mistakes(loop) if self._possible(each, loop)]
            yield from (loop.making(one, other) for one, other in combinations(mistakes, 2) if one.name != other.name)

    def _possible(self, mistake: Mistake, loop: Loop) -> bool:
        """Spares the work on mistakes that could not show, or that the history rules out at a glance."""
        about_rows = mistake.changes("rows") or isinstance(mistake, in_gradient.OneX | in_data.Broadcast)
        if about_rows and loop.batches and loop.batches.size == 1:
            return False
        match mistake:
            case in_update.SequentialUpdate() | in_gradient.Uphill(first=1) | in_gradient.FactorOfTwo(first=1):
                return self.data.recipe.size > 1
            case in_gradient.SumNotMean() if loop.problem.loss.summed:
                return False
            case in_gradient.SumNotMean() | in_gradient.DividedTwice():
                return self.lr is not None  # or it is only another rate
            case in_gradient.FactorOfTwo(first, others) if first == others:
                return self.lr is not None and ("loss" in self.given or (first < 1) == (loop.problem.loss == HalfMSE()))
            case in_update.AliasedHistory() | in_update.NeverUpdates():
                return any(each.columns.still for each in self._numbered)
            case in_update.IntegerParameters():
                return any((each.columns.values[1:] % 1 == 0).all() for each in self._numbered)
            case in_update.StateNotKept():
                return "optimizer" in self.given  # or it is plain descent, and right
            case in_data.SwappedData() | in_data.ScaledFeatures(y_too=True) if loop.problem.is_logistic:
                return False
            case in_data.ScaledFeatures():
                return not loop.batches and loop.problem.scale == "none"
        return self.data.recipe.intercept or not mistake.needs_intercept

    @cached_property
    def _numbered(self) -> list[Reading]:
        return [each for each in self.readings if each.stride == 1]

    def _matches(self, loops: Iterable[Loop], readings: list[Reading]) -> Iterator[Match]:
        settled = set()
        for loop in loops:
            usable = [each for each in readings if self._worth_trying(loop, each)]
            if loop.finding not in settled and (match := matched(loop, usable, self.lr, self._shows)):
                settled |= {loop.finding} if match.exact and not match.reading.unreached else set()
                yield match

    def _worth_trying(self, loop: Loop, reading: Reading) -> bool:
        if reading.stride > 1 and (reading.hides_start or reading.columns.flat or (loop.mistakes and not loop.leaps)):
            return False
        stands = reading.start is None and reading.columns.flat
        # Rows that stand still from a late update on may have come to rest there, by any route.
        if stands and not all(isinstance(each, STILL) and not reading.late for each in loop.mistakes):
            return False
        stated = loop.optimizer == self.options.optimizer and (not loop.batches or "batch_size" in self.given)
        if reading.hides_start and reading.steps[0] > 1 and (not stated or len(loop.mistakes) > 1):
            return False
        work = min(loop.updates(reading.steps[:FIRST_ROWS])[-1], loop.epoch if loop.leaps else np.inf)
        return bool(
            work <= MOST_GUESSED / (10 if loop.mistakes and not stated else 1) or (stated and reading.stride == 1)
        )

    def _shows(self, match: Match) -> bool:
        """Whether the rows are evidence: a start alone fits any loop, and so does a rate too small to move it."""
        columns, mistakes = match.reading.columns, match.loop.mistakes
        moved = np.ptp(np.vstack([match.values, match.start]), axis=0) > columns.slack.min(axis=0)
        if self.lr is None and not moved.any():
            # A right loop stands still at the minimum, or at a rate too slow for the digits.
            rate = (SLOWEST if mistakes else 0.5) / match.loop.problem.valley.stiffest
            right_fits = fitted(replace(match, loop=self.stated[0], lr=rate), free_rate=False) is not None
            return not right_fits and all(isinstance(each, STILL) for each in mistakes) if mistakes else right_fits
        return bool(match.updates[len(match.values) - 1] > 0 or (columns.overflows and not mistakes))

    def _ranked(self, found: list[Match]) -> list[Match]:
        if any(match.exact for match in found):
            found = [match for match in found if match.exact]

        def doubt(match: Match) -> tuple[bool, bool, bool]:
            return match.reading.unreached, bool(match.loop.mistakes), match.reading.start is None

        best: dict[str, Match] = {}
        for match in sorted(found, key=doubt):
            best.setdefault(match.loop.finding, match)
        ranked = list(best.values())
        return ranked if self.lr else [*map(with_round_rate, ranked[:1]), *ranked[1:]]


def _first_exact(matches: Iterable[Match]) -> Match | None:
    loose = None
    for match in matches:
        if match.exact:
            return match
        loose = loose or match
    return loose


def _batched(loop: Loop, batches: Batches) -> Iterator[Loop]:
    yield replace(loop, batches=batches)
    yield replace(loop, batches=batches, by_epoch=True)
