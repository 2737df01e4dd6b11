"""One sentence for each run: what happened, in numbers, and what to do about it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gd_regression.lab.curvature import Curvature
from gd_regression.lab.plan import Plan
from gd_regression.lab.remedies import Remedies, retyped
from gd_regression.lab.symptoms import Symptoms
from gd_regression.lab.trace import Trace
from gd_regression.lab.verdicts import Cause
from gd_regression.optimizers import GD
from gd_regression.support.arrays import Array
from gd_regression.support.display import counted, number, rounded


def more_steps(steps: float, digits: int = 2) -> str:
    steps = max(np.ceil(steps) if steps < 10**digits else rounded(steps, digits), 1)
    return counted(int(steps), "more step") if steps < 1e9 else f"{number(min(steps, 1e60), 2)} more steps"


def arrival(plan: Plan, trace: Trace) -> tuple[int, bool]:
    """When a lone run arrived, and whether to the step. Between the checkpoints of a long run, theory may know."""
    step = int(trace.arrivals(plan.tolerance)[0])
    before = trace.recorded[trace.recorded < step].max(initial=-1)
    if step - before > 1 and plan.exact and type(plan.optimizer) is GD:
        due = plan.theory.arrivals(trace.lr, plan.tolerance)[0]
        if before < due <= step:
            return int(due), True
    return step, bool(step - before == 1)


@dataclass(frozen=True, eq=False)
class Adviser:
    trace: Trace
    """Of one run."""
    remedies: Remedies

    def advice(self, cause: Cause) -> str:
        sentences = {
            Cause.ARRIVED: self._arrived,
            Cause.ON_ITS_WAY: self._slow if self.plan.exact else self._seems_slow,
            Cause.JUMPING: self._jumping,
            Cause.RINGING: self._ringing,
            Cause.NOISE: self._noise,
            Cause.SPENT: self._spent,
            Cause.WEIGHT_DECAY: self._weight_decay,
            Cause.ROUNDING: self._rounding,
            Cause.GROWING: self._growing,
        }
        with np.errstate(all="ignore"):
            return sentences[cause]()

    @property
    def plan(self) -> Plan:
        return self.remedies.plan

    @property
    def rates(self) -> Curvature:
        return self.remedies.rates

    @property
    def lr(self) -> float:
        return float(self.trace.lr[0])

    @property
    def gap(self) -> str:
        return number(self.trace.final_gaps[0], 2)

    @cached_property
    def signs(self) -> Symptoms:
        return Symptoms(self.plan, self.trace)

    def _arrived(self) -> str:
        step, exactly = arrival(self.plan, self.trace)
        if not step:
            return f"It started at the answer, with a gap of {number(self.plan.start_gap, 2)}: try another --start."
        return f"Arrived {'at' if exactly else 'by'} step {step:,} of {self.plan.steps:,}{self._collinear()}."

    def _collinear(self) -> str:
        problem = self.plan.problem
        if not problem.unique:
            return ", judged by its loss, since more than one fit attains the minimum"
        best, sizes = problem.minimum.coefficients, problem.scaling.deviations
        errors = np.abs(problem.model(self.trace.trained[-1, :, 0]).coefficients - best) * sizes
        off = errors / np.maximum(np.abs(best) * sizes, problem.data.y_scale)
        if off.max() < 1000 * self.plan.tolerance:
            return ""
        name = problem.data.features[off.argmax()]
        return (
            f"; its predictions are right, but nearly collinear columns leave the coefficient of {name} off by "
            f"{number(errors[off.argmax()] / sizes[off.argmax()], 2)}, which --scale whiten would mend"
        )

    def _slow(self) -> str:
        total, remedies = self.plan.arrival(self.lr), self.remedies
        more = f"about {more_steps(total - self.plan.steps, 3)}" if total < np.inf else "over 1e60 more steps"
        if remedies.needs_scaling:
            return f"Needs {more}, and no stable rate would do: {remedies.rescale}."
        if self.lr < 0.8 * remedies.good and remedies.good_arrival < total:
            needed = counted(int(remedies.good_arrival), "step")
            return f"Needs {more}; {retyped(remedies.good, self.plan)} arrives in {needed}."
        if not remedies.better_scale:
            return f"Needs {more}: raise --steps."
        valley = f"a long, narrow valley (condition number {number(self.plan.problem.valley.condition_number, 3)})"
        return f"Needs {more} along {valley}: raise --steps, or {remedies.rescale}."

    def _seems_slow(self) -> str:
        cap = self._cap()
        return f"At a gap of {self.gap} it {self._pace(bool(cap))}{f', because {cap}' if cap else ''}: {self._faster}."

    def _pace(self, capped: bool) -> str:
        """The steps still needed, if the run goes on as it has lately."""
        trace, first = self.trace, self.signs.late.start - 1
        gap, span = trace.gaps[-1, 0], trace.recorded[-1] - trace.recorded[first]
        speed, fall = (trace.gaps[first, 0] - gap) / span, self.signs.fall[0]
        # Bounded steps close the gap by equal amounts at best; near a smooth minimum it falls by equal factors.
        if speed > 0 and not self.plan.can_explode and (capped or gap > 0.1 or self._saturated):
            moved = np.abs(trace.trained[-1, :, 0] - trace.trained[first, :, 0]).max()
            return f"needs at least {more_steps(max(gap / speed, capped * self._distance / moved * span))}"
        if not fall > 0:
            return "is barely moving"
        floor = max(self.plan.tolerance, self.signs.scatter[0] if self.plan.batches else 0.0)
        goal = " to get down to the batch noise" if floor > self.plan.tolerance else ""
        steps = np.log(gap / floor) / fall
        if self.plan.pushes_harder():
            steps = max(steps, self._steps_along_valley(floor))
        sure = self.plan.can_explode or self.plan.problem.valley.condition_number < 10
        return f"needs {'roughly' if sure else 'at least'} {more_steps(steps)}{goal}"

    def _steps_along_valley(self, floor: float) -> float:
        """So far the gap has fallen across the valley. What is left may lie along it, where each step does less."""
        plan = self.plan
        rest = replace(plan, start=plan.problem.model(self.trace.trained[-1, :, 0]).raw).theory
        rate = self.trace.used[self.signs.late].mean() * plan.gain
        return float(np.max(np.log(np.maximum(rest.errors / floor, 1)) / (rate * rest.eigenvalues)))

    @property
    def _faster(self) -> str:
        decay = self.plan.weight_decay
        if not self.plan.pushes_harder() and decay * np.abs(self.plan.problem.best).max() > 1:
            return f"first set weight_decay=0, since {decay} holds every parameter below about {number(1 / decay)}"
        if self.remedies.needs_scaling:
            return self.remedies.rescale
        longer = "give it more epochs or steps" if self.plan.batches else "raise --steps"
        if self.remedies.good > 1.3 * self.lr:
            return f"try {retyped(self.remedies.good, self.plan)}, or {longer}"
        return longer

    @property
    def _distance(self) -> float:
        """The furthest that any parameter has still to go, as trained."""
        return float(np.abs(self.plan.problem.best - self.trace.trained[-1, :, 0]).max())

    @property
    def _miss(self) -> Array:
        """The final gap, in the units of y."""
        return self.trace.final_gaps * self.plan.problem.data.y_scale

    @property
    def _saturated(self) -> bool:
        """Whether the loss pulls no harder at this distance than at a tenth of it."""
        slope = self.plan.problem.loss.slope
        return bool(slope(self._miss)[0] < 1.01 * slope(self._miss / 10)[0])

    def _cap(self) -> str:
        """Why the steps are small for y's scale, if that is what holds the run back."""
        data, loss = self.plan.problem.data, self.plan.problem.loss
        size = f"{data.target}'s scale (about {number(data.y_rms, 2)})"
        if not self.plan.pushes_harder() and self._distance > self.trace.used[-1, 0] * self.plan.steps / 2:
            moves = np.abs(np.diff(self.trace.trained[..., 0], axis=0)) / np.diff(self.trace.recorded)[:, None]
            move = number(self.lr, 3) if moves.max() > self.lr / 3 else number(moves.max(), 1)
            return (
                f"{self.plan.optimizer.name} moves a parameter by only about {move} a step, while {size} "
                f"leaves {number(self._distance, 2)} to go"
            )
        pull = loss.slope(self._miss)[0]
        if self._saturated and self._miss[0] > 10 * pull:
            cap = "delta" if "delta" in loss.settings else "slope"
            return f"{loss.name}'s {cap} of {number(pull, 3)} caps each point's pull, whatever {size}"
        return ""

    def _jumping(self) -> str:
        state = f"Still jumping across the minimum at a gap of {self.gap}"
        if self._dying_down:
            more = more_steps(np.log(self.trace.gaps[self.signs.late].max() / self.plan.tolerance) / self.signs.fall[0])
            return f"{state}, but less each time, and needs roughly {more}: raise --steps."
        if self.remedies.needs_scaling:
            return f"{state}, and a lower rate would crawl: {self.remedies.rescale}."
        if self.remedies.good < self.lr / 1.3:
            decay = "decay the rate with --schedule cosine" if self.plan.exact else self.remedies.calm_down(self._level)
            return f"{state}: try {retyped(self.remedies.good, self.plan)}, or {decay}."
        if self.plan.can_explode and self.signs.approaching[0] and not self.signs.chattering[0]:
            return f"{state}, though less each time: raise --steps."
        return f"{state}: {self.remedies.calm_down(self._level)}."

    @property
    def _dying_down(self) -> bool:
        """Whether the swings fade fast, and can go on fading: steps of a fixed size never shrink with the error."""
        plan, signs, gaps = self.plan, self.signs, self.trace.gaps
        if plan.exact or plan.batches or not plan.steady or self._saturated or plan.weight_decay:
            return False
        return bool(signs.fall[0] > 0 and gaps[signs.late].max() < gaps[signs.earlier].max() / 2 and plan.eases_off)

    def _ringing(self) -> str:
        more = more_steps(self.plan.arrival(self.lr) - self.plan.steps, 3)
        return (
            f"Momentum keeps carrying it past the minimum, and the swings need up to {more} to die down: "
            f"lower beta from {self.plan.optimizer.settings['beta']}, or raise --steps."
        )

    @property
    def _level(self) -> float:
        """The typical gap of late."""
        return float(np.median(self.trace.gaps[self.signs.late]))

    def _noise(self) -> str:
        return (
            f"Batch noise keeps the gap wandering around {number(self._level, 2)}: "
            f"{self.remedies.calm_down(self._level)}, or use larger batches for more epochs."
        )

    def _spent(self) -> str:
        rate = number(self.trace.used[-1, 0], 2)
        state = (
            f"The {self.plan.schedule.name} schedule is spent, with the rate down to {rate} and the gap at {self.gap}"
        )
        if self.remedies.needs_scaling:
            return f"{state}: {self.remedies.rescale}."
        if self.remedies.good > 2 * self.lr:
            return f"{state}: start higher, with {retyped(self.remedies.good, self.plan)}, or decay more slowly."
        if self.plan.batches:
            return f"{state}, batch noise included: give it more steps, or larger batches for more epochs."
        return f"{state}: decay more slowly, over more steps."

    def _weight_decay(self) -> str:
        state = f"Weight decay pulls it towards zero and holds the gap at {self.gap}"
        return f"{state}: lower weight_decay from {self.plan.weight_decay}."

    def _rounding(self) -> str:
        remedy = "try --scale whiten, or raise --tolerance" if self.remedies.better_scale else "raise --tolerance"
        return f"Rounding holds the gap at {self.gap}, as the steps are below the parameters' last digit: {remedy}."

    def _growing(self) -> str:
        row, limit, gaps = self.trace.overflow[0], self.rates.limit, self.trace.gaps
        fate = f"overflowed by step {self.trace.recorded[row]:,}" if row else "keeps growing"
        if not row and not self.plan.exact and (gaps[-2:].max() < 0.9 * gaps.max() or self.signs.fall[0] >= 0):
            fate = f"blew up, with a gap of {number(gaps.max(), 2)} at its peak"
        if limit is None or limit >= self.lr:
            cause = f"At rate {number(self.lr, 4)} the error {fate}"
        else:
            fewest = 3 if self.rates.measured else 4
            digits = next(digits for digits in range(fewest, 18) if number(self.lr, digits) != number(limit, digits))
            known = f"{'measured ' * self.rates.measured}limit {number(limit, digits)}"
            cause = f"Rate {number(self.lr, max(digits, 4))} is above the {known}, so the error {fate}"
        if self.remedies.needs_scaling:
            return f"{cause}, and a stable rate would crawl: {self.remedies.rescale}."
        lower = self.remedies.good if self.remedies.good < self.lr else rounded(self.lr / 10, 2)
        return f"{cause}: try {retyped(lower, self.plan)}."
