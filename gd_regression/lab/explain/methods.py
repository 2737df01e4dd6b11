"""Newton, conjugate gradient, the searches and averaging on paper. Unlike the other parts, they mix the parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np

from gd_regression.active_set import ActiveSet
from gd_regression.lab.explain.arithmetic import Lines, equals, term
from gd_regression.lab.explain.worked import Worked
from gd_regression.lab.plan import Plan
from gd_regression.searches import Backtracking, Exact
from gd_regression.second_order import Conjugate, Newton
from gd_regression.support.arrays import Array, ratio
from gd_regression.support.display import counted, number
from gd_regression.vertex import Vertex

MOST_TRIES = 8


@dataclass(frozen=True, eq=False)
class Method:
    plan: Plan
    symbols: Sequence[str]
    """Of the parameters that are shown."""

    @property
    def steers(self) -> bool:
        """Whether the direction is worked here."""
        return type(self.plan.optimizer) in (Newton, Conjugate)

    @property
    def pairs(self) -> list[tuple[int, int]]:
        """The entries of the Hessian that are shown: one of each mirrored pair."""
        return list(combinations_with_replacement(range(len(self.symbols)), 2))

    def steering_rule(self) -> Lines:
        if (stride := self.plan.stride) > 1:
            yield "", f"H reads one row in every {stride}, from the first, and its mean is over those"
        if type(self.plan.optimizer) is Newton:
            yield "", "direction ← the solution of H·direction = g"
        elif type(self.plan.optimizer) is Conjugate:
            yield "", "beta ← max(0, g·(g − last g) / (last g·last g)), where a dot between lists sums their products"
            yield "", "direction ← g + beta·last direction"
        elif type(self.plan.optimizer) is Vertex:
            yield "", "direction ← p − the lowest vertex of the loss, found by an interior-point method"
        elif type(self.plan.optimizer) is ActiveSet:
            yield "", "direction ← Newton's, with the lasso's slope added to g, for each p that it does not hold at 0"
            yield "", "its length is where the loss stops falling, or where a coefficient reaches 0"

    def search_rule(self) -> Lines:
        schedule = self.plan.schedule
        if type(schedule) in (Exact, Backtracking):
            yield "fall", "g·direction, summed over the parameters: how fast the loss falls as the step sets out"
        if type(schedule) is Backtracking:
            test = f"the loss is at most its old value − {schedule.c}·rate·fall"
            yield "search", f"from the rate given, rate ← {schedule.shrink}·rate until {test}"
        elif type(schedule) is Exact and self.plan.problem.loss.quadratic:
            yield "search", "step = fall / curve, where curve = direction·H·direction; rate ← the rate given·step"
        elif type(schedule) is Exact:
            yield "search", "step is where the loss stops falling along the direction; rate ← the rate given·step"

    def averaging_rule(self) -> Lines:
        if first := self.plan.options.average_from:
            yield "average", f"from update {first:,} on, mean ← mean + (p − mean)/count"
            yield "", "the run reports the mean, and the descent goes on from p"

    def hessian(self, update: Worked, factor: float) -> Lines:
        """`factor` is what stands outside the sums."""
        sheet, read = update.sheet, len(range(0, update.sheet.count, self.plan.stride))
        over = f"·{sheet.count}/{read}" * (read < sheet.count) if self.plan.problem.loss.summed else f"/{read}"
        if sheet.bending is None:
            return
        for row, column in self.pairs:
            working = f"{number(factor)}{over}·{term(sheet.bending.sums[row, column] / factor)}"
            if sheet.penalty is not None and sheet.penalty[row, column]:
                working += f" + 2·{term(sheet.penalty[row, column])}"
            name = f"H for {self.symbols[row]}, {self.symbols[column]}"
            yield name, equals(working, sheet.bending.hessian[row, column])

    def direction(self, update: Worked) -> Lines:
        workings = [""] * len(self.symbols)
        gradient = update.gradient
        if type(self.plan.optimizer) is Conjugate:
            last, heading = update.remembered
            beta = max(float(ratio(gradient @ (gradient - last), last @ last)), 0.0)
            if last.any():
                yield "g·(g − last g)", self._dot(gradient, gradient - last)
                yield "last g·last g", self._dot(last, last)
                yield "beta", equals(f"max(0, {number(gradient @ (gradient - last))}/{number(last @ last)})", beta)
            else:
                yield "beta", "0, with no last g to go by"
            workings = [f"{number(g)} + {number(beta)}·{term(old)}" for g, old in zip(gradient, heading, strict=True)]
        elif update.sheet.bending:
            hessian = update.sheet.bending.hessian
            if not np.allclose(hessian @ update.direction, gradient, rtol=1e-4, atol=1e-9 * np.abs(gradient).max()):
                yield "flat", f"H has a way with no bend, so flat = {self.plan.optimizer.settings['flat']} stands in"
            elif len(gradient) == 1:
                workings = [f"{number(gradient[0])}/{term(hessian[0, 0])}"]
            elif len(gradient) == 2 and (determinant := np.linalg.det(hessian)) > 1e-9 * hessian.diagonal().prod():
                (aa, ab), (_, bb), (ga, gb) = (map(term, each) for each in (*hessian, gradient))
                yield "determinant", equals(f"{aa}·{bb} − {ab}²", determinant)
                tops = f"{bb}·{ga} − {ab}·{gb}", f"{aa}·{gb} − {ab}·{ga}"
                workings = [f"({top})/{number(determinant)}" for top in tops]
        for symbol, working, value in zip(self.symbols, workings, update.direction, strict=False):
            yield f"direction for {symbol}", equals(working, value)

    def search(self, update: Worked) -> Lines:
        schedule = self.plan.schedule
        if type(schedule) not in (Exact, Backtracking):
            yield "rate", f"{number(update.lr)}, after {counted(update.looks, 'look')} by {schedule}"
            return
        yield "fall", self._dot(update.gradient, update.direction)
        if isinstance(schedule, Backtracking):
            yield from self._tries(update, schedule)
            return
        direction, step = update.direction, update.lr / update.offered
        if update.sheet.bending and self.plan.problem.loss.quadratic:
            hessian, sides = update.sheet.bending.hessian, [term(each) for each in direction]
            terms = [
                f"{term(hessian[row, row])}·{sides[row]}²"
                if row == column
                else f"2·{term(hessian[row, column])}·{sides[row]}·{sides[column]}"
                for row, column in self.pairs
            ]
            curve = float(direction @ hessian @ direction)
            yield "curve", equals(" + ".join(terms) * self._shows_all, curve)
            yield "step", equals(f"{number(update.fall)}/{number(curve)}" * bool(curve), step)
        else:
            yield "step", f"{number(step)}, found in {counted(update.looks, 'look')} at the data"
            for share in (0.9, 1, 1.1):
                yield f"loss at {share}·step", number(update.loss_along(share * step))
        yield "rate", equals(f"{number(update.offered)}·{term(step)}", update.lr)

    def average(self, update: Worked) -> Lines:
        if update.mean is None:
            return
        count = update.step - self.plan.options.average_from + 1
        for place, symbol in enumerate(self.symbols):
            working = ""
            if update.last_mean is not None:
                old = update.last_mean[place]
                working = f"{number(old)} + ({number(update.after[place])} − {term(old)})/{count}"
            yield f"mean {symbol}", equals(working, update.mean[place])
        yield "loss at the mean", number(float(self.plan.problem.objective.value(update.mean)))

    def _tries(self, update: Worked, schedule: Backtracking) -> Lines:
        if not update.looks:
            yield "rate", "0, since the direction does not lead downhill"
        for place in range(update.looks):
            if MOST_TRIES // 2 <= place < update.looks - MOST_TRIES // 2:
                if place == MOST_TRIES // 2:
                    yield "…", f"{update.looks - MOST_TRIES:,} more"
                continue
            rate = update.offered * schedule.shrink**place
            most = update.loss - schedule.c * rate * update.fall
            outcome = "take it" if place + 1 == update.looks else "shrink"
            loss = number(update.loss_along(rate))
            yield f"try rate {number(rate)}", f"loss {loss}, where at most {number(most)} will do: {outcome}"

    @property
    def _shows_all(self) -> bool:
        return len(self.symbols) == len(self.plan.origin)

    def _dot(self, one: Array, other: Array) -> str:
        products = " + ".join(f"{term(a)}·{term(b)}" for a, b in zip(one, other, strict=True))
        return equals(products * self._shows_all, float(one @ other))
