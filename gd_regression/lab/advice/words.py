"""A run's diagnosis in words: what happened, in numbers, and then its remedy."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np

from gd_regression.lab.advice.remedies import Remedy
from gd_regression.lab.diagnosis import Diagnosis
from gd_regression.lab.plan import Plan
from gd_regression.lab.symptoms import Symptoms
from gd_regression.lab.trace import Trace
from gd_regression.lab.verdicts import Cause
from gd_regression.optimizers import GD
from gd_regression.schedules import Constant
from gd_regression.second_order import Newton
from gd_regression.support.display import counted, number


def passes_text(passes: float) -> str:
    return f"{ceil(passes):,} pass{'es' * (ceil(passes) != 1)}"


@dataclass(frozen=True, eq=False)
class Words:
    diagnosis: Diagnosis
    place: int

    def finding(self) -> str:
        """What became of the run."""
        sentences = {
            Cause.ARRIVED: self._arrived,
            Cause.ON_ITS_WAY: self._slow,
            Cause.JUMPING: self._jumping,
            Cause.RINGING: self._ringing,
            Cause.NOISE: self._noise,
            Cause.SPENT: self._spent,
            Cause.WEIGHT_DECAY: self._weight_decay,
            Cause.ROUNDING: self._rounding,
            Cause.GROWING: self._growing,
            Cause.NO_MINIMUM: self._no_minimum,
            Cause.OFF_CENTRE: self._off_centre,
            Cause.UNSETTLED: self._unsettled,
        }
        with np.errstate(all="ignore"):
            return sentences[Cause(self.diagnosis.causes[self.place])]() + "."

    def cure(self, remedy: Remedy | None) -> str:
        """What to type instead, and what that gives."""
        if remedy is None:
            return "Nothing that was tried gets closer."
        flags = remedy.flags(instead_of=self.plan.options)
        condition = self.plan.problem.valley.condition_number
        offer = self._offer(remedy, flags)
        if remedy.settled.scale != self.plan.problem.scale and condition > 1000:
            return f"The valley is long and narrow (condition number {number(condition, 3)}). {offer}"
        return offer

    def _offer(self, remedy: Remedy, flags: str) -> str:
        if remedy.arrives:
            return f"Try {flags}, which arrives."
        if remedy.verdict == "stopped":
            return f"Try {flags}, which does not diverge, and keeps its best step."
        ends = f"a gap of {number(remedy.gap, 2)} with {flags}"
        if remedy.settled.batches(len(self.plan.problem.data)):
            return f"These batches get down to {ends}; full batches have no noise, and can go further."
        return f"Nothing that was tried arrives. The closest is {ends}."

    @property
    def plan(self) -> Plan:
        return self.diagnosis.plan

    @cached_property
    def trace(self) -> Trace:
        return self.diagnosis.trace.one(self.place)

    @cached_property
    def onward(self) -> Trace:
        return self.diagnosis.later(self.place)

    @property
    def lr(self) -> float:
        return float(self.trace.lr[0])

    @property
    def gap(self) -> str:
        return number(self.trace.final_gaps[0], 2)

    def _arrived(self) -> str:
        step, exactly = self.diagnosis.arrival(self.place)
        if not step:
            return f"It started at the answer, with a gap of {number(self.plan.start_gap, 2)}: try another --start"
        told = self.plan.is_costly and self.plan.counts_passes
        cost = f", after {passes_text(self.diagnosis.passes(self.place))} over the data" if told else ""
        arrived = f"Arrived {'at' if exactly else 'by'} step {step:,} of {self.plan.steps:,}{cost}{self._collinear()}"
        bolder = f"{self.plan.optimizer.name}'s steps grow as it forgets the steep gradients"
        if left := self.diagnosis.departure(self.place):
            why = f", since {bolder}" if self.plan.grows_bolder else ""
            doubt = f"will not last: left to run on{self._held}, it leaves again by step {left:,}{why}"
        elif self.diagnosis.is_fragile(self.place):
            doubt = f"may not last, since {bolder}"
        else:
            return arrived
        decay = ", or decay the rate" if type(self.plan.schedule) is Constant else ""
        return f"{arrived}. That {doubt}. Stop here{decay}"

    @property
    def _held(self) -> str:
        """More --steps would stretch a schedule that was fitted to the run, so that is not how it was carried on."""
        if self.plan.is_open_ended:
            return ""
        return " under a much longer run's schedule" if self.plan.ends_in_warmup else " at the schedule's final rate"

    def _collinear(self) -> str:
        problem = self.plan.problem
        if not problem.unique:
            return ", judged by its loss, since more than one fit attains the minimum"
        best, sizes = problem.minimum.coefficients, problem.scaling.deviations
        errors = np.abs(self.diagnosis.models[self.place].coefficients - best) * sizes
        off = errors / np.maximum(np.abs(best) * sizes, problem.data.y_scale)
        if off.max() < 1000 * self.plan.tolerance:
            return ""
        name = problem.data.features[off.argmax()]
        cure = "--scale whiten" if "whiten" in problem.scales else "more steps"
        return (
            f"; its predictions are right, but nearly collinear columns leave the coefficient of {name} off by "
            f"{number(errors[off.argmax()] / sizes[off.argmax()], 2)}, which {cure} would mend"
        )

    def _needs(self) -> str:
        """The steps to go, rounded up, if they are known."""
        plan, due = self.plan, self.diagnosis.due(self.place)
        if due == np.inf:
            return ""
        steps = max(due - plan.steps, 1)
        unit = 10 ** max(np.floor(np.log10(steps)) - 2, 0)
        steps = np.ceil(steps / unit) * unit
        about = "up to" if plan.exact and type(plan.optimizer) is not GD else "about"
        count = counted(int(steps), "more step") if steps < 1e9 else f"{number(steps, 2)} more steps"
        too_fine = plan.tolerance < plan.problem.resolution or self.diagnosis.curvature.lost_in_rounding
        unless = " (unless rounding stops it first)" if plan.exact and too_fine else ""
        return f"{about} {count}{self._held}{unless}"

    def _slow(self) -> str:
        if needs := self._needs():
            return f"Needs {needs}"
        more, gap = self.onward.steps - self.trace.steps, Symptoms(self.onward).very_last.level[0]
        later = f", and near {number(gap, 2)} after {counted(more, 'more step')}{self._held}"
        shown = later if more and gap < 0.9 * self.trace.final_gaps[0] else ""
        back = " back" if Symptoms(self.trace).thrown[0] else ""
        return f"Still on its way{back} at a gap of {self.gap}{shown}{self._cap()}"

    def _cap(self) -> str:
        """Why the steps are small for y's scale, if that is what holds the run back."""
        plan, trace, data, loss = self.plan, self.trace, self.plan.problem.data, self.plan.problem.loss
        if plan.problem.is_logistic:  # y has no scale
            return ""
        size = f"{data.target}'s scale (about {number(data.y_rms, 2)})"
        distance = np.abs(plan.problem.best - trace.trained[-1, :, 0]).max()
        move = np.abs(np.diff(trace.trained[..., 0], axis=0)).sum(axis=0).max() / plan.steps
        if not plan.pushes_harder() and distance > move * max(plan.steps / 2, 10):
            return (
                f": {plan.optimizer.name} moves a parameter by only about {number(move, 2)} a step, whatever {size}, "
                f"and has {number(distance, 2)} to go"
            )
        miss = trace.final_gaps[0] * data.y_scale
        slope, nearer = loss.slope(np.array([miss, miss / 10]))
        if slope < 1.01 * nearer and miss > 10 * slope:
            cap = "delta" if "delta" in loss.settings else "slope"
            return f": {loss.name}'s {cap} of {number(slope, 3)} caps each point's pull, whatever {size}"
        return ""

    def _jumping(self) -> str:
        state = f"Still jumping across the minimum at a gap of {self.gap}"
        if needs := self._needs():
            return f"{state}, and needs {needs}"
        if (limit := self.plan.floor_limit) and self.lr > limit:
            fate = "bounces for ever, though it cannot blow up" if self.plan.ridge_limit else "will never settle"
            return f"{state}. {self._above(limit, 'limit')} at the minimum, so it {fate}"
        plan = self.plan
        never_slows = plan.steady and plan.reactions.keeps_its_pace
        if never_slows and plan.problem.unique and not (plan.settles or plan.batches):
            return f"{state}. Its steps do not shrink with the gap, so no constant rate brings it to rest"
        return state

    def _ringing(self) -> str:
        needs = self._needs() or "over 1e60 more steps"
        return f"Momentum keeps carrying it past the minimum, and the swings need {needs} to die down"

    def _late_range(self) -> tuple[str, str]:
        """Of the gap, from late in the run to as far as it was carried on. That holds the gap in the table."""
        onward = self.onward.gaps[self.onward.recorded > self.trace.steps]
        late = np.append(Symptoms(self.trace).late.gaps, onward)
        return number(late.min(), 2), number(late.max(), 2)

    def _noise(self) -> str:
        low, high = self._late_range()
        return f"Batch noise keeps the gap wandering between {low} and {high}"

    def _off_centre(self) -> str:
        return f"Averaging gains little more: the mean of its iterates keeps a gap {self._late_gaps()}"

    def _unsettled(self) -> str:
        if (onward := self.onward).steps == self.trace.steps:
            return f"No longer approaching, with a gap {self._late_gaps()}"
        least, last = onward.gaps[onward.recorded >= self.trace.steps].min(), Symptoms(onward).late.level[0]
        return (
            f"It will not settle: left to run on{self._held}, its gap gets down to about {number(least, 2)} at best, "
            f"and is near {number(last, 2)} by step {onward.steps:,}"
        )

    def _late_gaps(self) -> str:
        low, high = self._late_range()
        return f"of {low}" if low == high else f"between {low} and {high}"

    def _spent(self) -> str:
        schedule, rate = f"The {self.plan.schedule.name} schedule", number(self.trace.used[-1, 0], 2)
        if not Symptoms(self.trace).spent[0]:
            return f"{schedule} goes on to cut the rate to next to nothing, with the gap still near {self.gap}"
        return f"{schedule} is spent, with the rate down to {rate} and the gap at {self.gap}"

    def _weight_decay(self) -> str:
        """Where the gap also moves about, noise or a corner may be as much to blame."""
        low, high = self._late_range()
        effect = f"holds the gap at {low}" if low == high else f"the gap stays between {low} and {high}"
        return f"Weight decay of {self.plan.weight_decay} draws it towards zero, and {effect}"

    def _rounding(self) -> str:
        return f"Rounding holds the gap at {self.gap}, as the steps are below the parameters' last digit"

    def _growing(self) -> str:
        curvature, fate = self.diagnosis.curvature, self.fate()
        if isinstance(self.plan.optimizer, Newton) and self.lr < 2 and not self.plan.problem.is_quadratic:
            flat = f"Far from the minimum {self.plan.problem.loss.name} loss hardly bends"
            return f"{flat}, so Newton's steps are too long and the error {fate}"
        if (limit := self.plan.ridge_limit) and self.lr > limit:
            return f"{self._above(limit, 'ridge’s own limit')}, so the error {fate}"
        if (limit := curvature.limit) is None or limit >= self.lr:
            return f"At rate {number(self.lr, 4)} the error {fate}"
        name, digits = ("measured limit", 3) if curvature.measured else ("limit", 4)
        return f"{self._above(limit, name, digits)}, so the error {fate}"

    def _above(self, limit: float, name: str, fewest: int = 4) -> str:
        digits = next(digits for digits in range(fewest, 18) if number(self.lr, digits) != number(limit, digits))
        return f"Rate {number(self.lr, max(digits, 4))} is above the {name} {number(limit, digits)}"

    def _no_minimum(self) -> str:
        trace, problem = self.trace, self.plan.problem
        half = int(np.searchsorted(trace.recorded, trace.steps // 2))
        ends = problem.models(trace.trained[[half, -1], :, 0].T)
        before, now = (number(float(np.hypot.reduce(model.coefficients, initial=0.0)), 4) for model in ends)
        return (
            f"The classes separate, so there is no minimum to arrive at: the size of the coefficients is {before} at "
            f"step {trace.recorded[half]:,} and {now} at the end, and a steeper boundary can always cost less"
        )

    def fate(self) -> str:
        """What the error of a diverged run does, as its curve shows."""
        trace, signs = self.trace, Symptoms(self.trace)
        if row := trace.overflow[0]:
            return f"overflowed by step {trace.recorded[row]:,}"
        if self.plan.problem.separation:
            return "blew up"
        at_its_peak = self.plan.steady or trace.gaps[:, 0].argmax() == len(trace.recorded) - 1
        if signs.rising[0] and at_its_peak and trace.final_gaps[0] > trace.gaps[0, 0]:
            return "keeps growing"
        if signs.thrown[0]:
            return f"blew up, with a gap of {number(trace.gaps.max(), 2)} at its peak"
        return "will grow if the run goes on"
