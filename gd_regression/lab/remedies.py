"""What would help a plan's runs. Where theory cannot say, a quick sweep tries the remedy before it is advised."""

from dataclasses import dataclass
from functools import cached_property

from gd_regression.exact.problem import Problem
from gd_regression.lab.curvature import MEASURED_STEPS, MOST_STEPS, TRIAL_STEPS, Curvature
from gd_regression.lab.plan import Plan
from gd_regression.schedules import Cosine


def retyped(rate: float, plan: Plan) -> str:
    """The options that give this rate again: under scaling, a rate means nothing without its scale."""
    return plan.options.changed(lr=(rate,)).flags("lr", "scale")


@dataclass(frozen=True, eq=False)
class Remedies:
    rates: Curvature

    @property
    def plan(self) -> Plan:
        return self.rates.plan

    @cached_property
    def good(self) -> float:
        """The good rate for this plan."""
        return (self.rates if self.plan.exact else self.rates.brief).rate("good")

    @cached_property
    def good_arrival(self) -> float:
        return self.plan.arrival(self.good)

    @cached_property
    def better_scale(self) -> Problem | None:
        """The mildest scaling that makes the valley nearly round, if it is not already."""
        problem = self.plan.problem
        for scale in (
            problem.scales[problem.scales.index(problem.scale) + 1 :] if problem.valley.condition_number > 10 else ()
        ):
            other = problem.scaled(scale)
            if other.valley.condition_number < min(500, problem.valley.condition_number / 5):
                return other
        return None

    @cached_property
    def needs_scaling(self) -> bool:
        """Whether no stable rate would arrive in reasonable time, though a scaled problem's would."""
        if not self.better_scale:
            return False
        if self.plan.exact:
            return self.plan.arrival(self.rates.fastest or self.good) > max(self.plan.steps, MOST_STEPS)
        return self.plan.problem.valley.condition_number > max(self.plan.steps, TRIAL_STEPS)

    @cached_property
    def rescale(self) -> str:
        """A rate that suited the old scale rarely suits the new, so one goes with it."""
        plan = self.plan.changed(scale=(self.better_scale or self.plan.problem).scale)
        return f"scale the features with {retyped(Remedies(Curvature(plan)).good, plan)}"

    @cached_property
    def _decayed(self) -> Curvature:
        return Curvature(self.plan.changed(schedule=Cosine())).brief

    def calm_down(self, gap: float) -> str:
        """How to get closer than a run that jitters at this gap. A decaying rate must start higher to get as far."""
        if self.needs_scaling:
            return self.rescale
        if not self.plan.steady:
            return "decay the rate further, over more steps"
        trial = self._decayed
        options = f"{retyped(trial.rate('good'), self.plan)} --schedule cosine"
        helps = bool(trial.scan.closeness[trial.good] < gap) or trial.plan.steps < self.plan.steps
        over = f" over the same {self.plan.steps:,} steps" * (helps and self.plan.steps > MEASURED_STEPS)
        return f"decay the rate{over}, with {options}{'' if helps else ' and more steps'}"
