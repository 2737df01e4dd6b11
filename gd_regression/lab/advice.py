"""One sentence for each run: what happened, in numbers, and what to do about it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gd_regression.data.scaling import SCALES
from gd_regression.lab.plan import Plan
from gd_regression.lab.probe import rounded
from gd_regression.lab.problem import Problem
from gd_regression.lab.rates import MOST_STEPS, Rates
from gd_regression.lab.symptoms import Symptoms
from gd_regression.lab.trace import Trace
from gd_regression.lab.verdicts import Cause
from gd_regression.support.display import counted, number


def retyped(rate: float, plan: Plan) -> str:
    """The options that give this rate again: under scaling, a rate means nothing without its scale."""
    scale = plan.problem.scale
    return f"--lr {number(rate)}" + ("" if scale == "none" else f" --scale {scale}")


def more_steps(steps: float, digits: int = 2) -> str:
    steps = max(np.ceil(steps) if steps < 10**digits else rounded(steps, digits), 1)
    return counted(int(steps), "more step") if steps < 1e9 else f"{number(min(steps, 1e60), 2)} more steps"


@dataclass(frozen=True, eq=False)
class Adviser:
    trace: Trace
    """Of one run."""
    rates: Rates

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
        return self.trace.plan

    @property
    def lr(self) -> float:
        return float(self.trace.rates[0])

    @property
    def gap(self) -> str:
        return number(self.trace.final_gaps[0], 2)

    @cached_property
    def signs(self) -> Symptoms:
        return Symptoms(self.trace)

    def _arrived(self) -> str:
        step = int(self.trace.arrivals[0])
        if not step:
            return f"It started at the answer, with a gap of {number(self.plan.start_gap, 2)}: try another --start."
        exactly = step - 1 in self.trace.recorded
        return f"Arrived {'at' if exactly else 'by'} step {step:,} of {self.plan.steps:,}{self._collinear()}."

    def _collinear(self) -> str:
        problem = self.plan.problem
        if not problem.goal.unique:
            return ", judged by its loss, since more than one fit attains the minimum"
        best, sizes = problem.goal.minimum.coefficients, problem.scaling.deviations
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
        total, good = self.rates.arrival(self.lr), self.rates.number("good")
        more = f"about {more_steps(total - self.plan.steps, 3)}" if total < np.inf else "over 1e60 more steps"
        if self.rates.arrival(self.rates.fastest or good) > max(self.plan.steps, MOST_STEPS) and self._better_scale:
            return f"Needs {more}, and no stable rate would do: {self._rescale}."
        if self.lr < 0.8 * good and self.rates.arrival(good) < total:
            needed = counted(int(self.rates.arrival(good)), "step")
            return f"Needs {more}; {retyped(good, self.plan)} arrives in {needed}."
        return f"Needs {more}: raise --steps" + (f", or {self._rescale}." if self._better_scale else ".")

    def _seems_slow(self) -> str:
        gaps, recorded, first = self.trace.gaps[:, 0], self.trace.recorded, self.signs.late.start - 1
        speed = (gaps[first] - gaps[-1]) / (recorded[-1] - recorded[first])
        if speed > 0 and (cap := self._cap()):
            moved = np.abs(self.trace.trained[-1, :, 0] - self.trace.trained[first, :, 0]).max()
            steps = max(gaps[-1] / speed, self._distance / moved * (recorded[-1] - recorded[first]), 1)
            return f"At this pace it needs about {more_steps(steps)}, because {cap}."
        noise = self.signs.scatter[0] if self.plan.batches else 0.0
        fall, need = self.signs.fall[0], np.log(gaps[-1] / max(self.plan.tolerance, noise))
        pace = f"needs roughly {more_steps(need / fall)}" if fall > 0 else "is barely moving"
        if speed > 0 and not self.plan.can_explode and self._even_pace:
            pace = f"needs at least {more_steps(gaps[-1] / speed)}"
        if fall > 0 and noise > self.plan.tolerance:
            pace += " to get down to the batch noise"
        ill = self.plan.problem.valley.condition_number > self.plan.steps and self._better_scale
        limit = self.plan.stated_limit
        if self.plan.batches and self.signs.wandering[0] and not ill:
            remedy = "raise --steps, and let a schedule calm the batch noise"
        elif ill:
            remedy = self._rescale
        elif self.signs.wandering[0] or (limit and self.trace.used[-1, 0] > 0.4 * limit):
            remedy = "raise --steps"
        else:
            remedy = f"try a rate above {number(self.lr, 3)}, or raise --steps"
        return f"At a gap of {self.gap} it {pace}: {remedy}."

    @property
    def _distance(self) -> float:
        """The furthest that any parameter has still to go, as trained."""
        return float(np.abs(self.plan.problem.best - self.trace.trained[-1, :, 0]).max())

    @property
    def _even_pace(self) -> bool:
        """Whether the gap falls by equal amounts, as under absolute loss, rather than by equal factors."""
        slope = self.plan.problem.goal.loss.slope
        miss = self.trace.final_gaps * self.plan.problem.data.y_scale
        return bool(self.trace.final_gaps[0] > 0.1 or slope(miss)[0] < 1.01 * slope(miss / 10)[0])

    def _cap(self) -> str:
        """Why the steps are small for y's scale, if that is what holds the run back."""
        problem, loss, distance = self.plan.problem, self.plan.problem.goal.loss, self._distance
        size = f"{problem.data.target}'s scale (about {number(problem.data.y_rms, 2)})"
        also = f", and {self._rescale}" if problem.valley.condition_number > 1e4 and self._better_scale else ""
        if not self.plan.pushes_harder() and distance > self.trace.used[-1, 0] * self.plan.steps / 2:
            return (
                f"{self.plan.optimizer.name} moves a parameter by at most about the rate, {number(self.lr, 3)}, and "
                f"{size} leaves one {number(distance, 2)} to go: raise the rate to match{also}"
            )
        miss = np.array([self.trace.final_gaps[0] * problem.data.y_scale])
        if (
            not loss.quadratic
            and miss[0] > 10 * loss.slope(miss)[0]
            and loss.slope(miss)[0] < 1.01 * loss.slope(miss / 10)[0]
        ):
            remedy = "raise delta or the rate" if "delta" in loss.settings else "raise the rate"
            cap = "delta" if "delta" in loss.settings else "slope"
            pull = number(loss.slope(miss)[0], 3)
            return f"{loss.name}'s {cap} of {pull} caps each point's pull, whatever {size}: {remedy}{also}"
        return ""

    def _jumping(self) -> str:
        lower = self.rates.number("good") if self.plan.exact else rounded(self.lr / 3, 2)
        shrinking = not self.plan.exact and self.signs.approaching[0] and not self.signs.chattering[0]
        return (
            f"Still jumping across the minimum{', ever less,' * bool(shrinking)} at a gap of {self.gap}: "
            f"{'raise --steps, ' * bool(shrinking)}try {retyped(lower, self.plan)}, or {self._decay}."
        )

    def _ringing(self) -> str:
        more = more_steps(self.rates.arrival(self.lr) - self.plan.steps, 3)
        return (
            f"Momentum keeps carrying it past the minimum, and the swings need up to {more} to die down: "
            f"lower beta from {self.plan.optimizer.settings['beta']}, or the rate."
        )

    def _noise(self) -> str:
        level = number(float(np.median(self.trace.gaps[self.signs.late])), 2)
        size = self.plan.batches.size if self.plan.batches else 0
        return f"Batch noise holds the gap near {level}: {self._decay}, or raise --batch-size from {size}."

    def _spent(self) -> str:
        noisy = self.plan.batches and (self.signs.wandering[0] or self.signs.crossing[0])
        remedy = "give it more steps or larger batches" if noisy else "decay more slowly, or give it more steps"
        rate = number(self.trace.used[-1, 0], 2)
        return (
            f"The {self.plan.schedule.name} schedule is spent, with the rate down to {rate} "
            f"and the gap at {self.gap}{' from batch noise' * bool(noisy)}: {remedy}."
        )

    def _weight_decay(self) -> str:
        decay = self.plan.optimizer.settings["weight_decay"]
        return f"Weight decay pulls it towards zero and holds the gap at {self.gap}: lower weight_decay from {decay}."

    def _rounding(self) -> str:
        remedy = "try --scale whiten, or raise --tolerance" if self._better_scale else "raise --tolerance"
        return f"Rounding holds the gap at {self.gap}, as the steps are below the parameters' last digit: {remedy}."

    def _growing(self) -> str:
        row, limit = self.trace.overflow[0], self.rates.limit
        fate = f"overflowed by step {self.trace.recorded[row]:,}" if row else "keeps growing"
        if not row and not self.plan.exact and self.trace.gaps[-2:].max() < 0.9 * self.trace.gaps.max():
            fate = f"blew up, to a gap of {number(self.trace.gaps.max(), 2)}"
        if limit is None or limit >= self.lr:
            cause, lower = f"At rate {number(self.lr, 4)} the error {fate}", rounded(self.lr / 10, 2)
        else:
            digits = next(digits for digits in range(4, 18) if number(self.lr, digits) != number(limit, digits))
            known = f"measured limit {number(limit, 3)}" if self.rates.measured else f"limit {number(limit, digits)}"
            cause = f"Rate {number(self.lr, digits)} is above the {known}, so the error {fate}"
            lower = self.rates.number("good") if self.plan.exact else rounded(0.45 * limit, 2)
        hopeless = self.plan.problem.valley.condition_number > 1e3 and self._better_scale
        return f"{cause}: try {retyped(lower, self.plan)}" + (f" or, better, {self._rescale}." if hopeless else ".")

    @property
    def _decay(self) -> str:
        return "decay the rate with --schedule cosine" if self.plan.steady else "decay the rate further"

    @cached_property
    def _better_scale(self) -> Problem | None:
        """The mildest scaling that makes the valley nearly round, if it is not already."""
        problem = self.plan.problem
        for scale in SCALES[SCALES.index(problem.scale) + 1 :] if problem.valley.condition_number > 10 else ():
            other = Problem(problem.goal, scale)
            if other.valley.condition_number < min(500, problem.valley.condition_number / 5):
                return other
        return None

    @property
    def _rescale(self) -> str:
        better = self._better_scale or self.plan.problem
        plan = replace(self.plan, problem=better)
        options = retyped(Rates(plan).number("good"), plan) if plan.exact else f"--scale {better.scale}"
        return f"scale the features with {options}"
