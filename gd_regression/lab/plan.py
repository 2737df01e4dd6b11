"""A problem with settled options: everything about a run except its rate, and what is known before it trains."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from gd_regression.active_set import ActiveSet
from gd_regression.descent import Batches
from gd_regression.exact.logistic.separation import overlap_everywhere
from gd_regression.exact.problem import Problem
from gd_regression.exact.theory import Theory, is_covered
from gd_regression.lab.options import Options, check_size
from gd_regression.lab.pairs import refuse_clash
from gd_regression.lab.reactions import Reactions
from gd_regression.lab.starts import starting_point
from gd_regression.lab.trace import Trace
from gd_regression.objective import Objective
from gd_regression.optimizers import Optimizer
from gd_regression.schedules import Constant, Schedule
from gd_regression.searches import Backtracking, Exact
from gd_regression.second_order import Conjugate, Newton
from gd_regression.support.arrays import Array
from gd_regression.support.display import rounded
from gd_regression.vertex import Vertex

HORIZON = 30
"""A verdict speaks of what a run would do in this many times its steps."""
SAMPLE_ROWS = 1_000
LIGHT_RIDGE = 0.01
STEP_EFFORT = 20_000
"""Effort is counted in operations on one number. Python's own part in a step is worth about this many."""
DRAW_EFFORT = 100
"""Of shuffling one row and fetching it for a batch."""
USUAL_LOOKS = 5
FEW_RUNS = 4
SPARE_EFFORT = 4e8
"""What a run that no one asked for may take: about a fifth of a second."""


@dataclass(frozen=True, eq=False)
class Plan:
    problem: Problem
    options: Options
    start: Array
    """In the data's units."""

    @classmethod
    def of(cls, problem: Problem, options: Options, default_steps: int) -> Plan:
        steps = options.length(len(problem.data))
        check_size(len(options.lr), steps or 1)
        # Epochs are steps, and a batch of all the rows is no batch.
        batch_size = options.batch_size if options.batches(len(problem.data)) else None
        refuse_clash(options.changed(loss=problem.loss, steps=steps, batch_size=batch_size))
        settled = options.changed(loss=problem.loss, scale=problem.scale, **({} if steps else {"steps": default_steps}))
        return cls(problem, settled, starting_point(options.start, problem.data, options.seed))

    def changed(self, **options: Any) -> Plan:
        """Another way from the same start to the same minimum."""
        changed = self.options.changed(**options)
        return Plan(self.problem.scaled(options.get("scale", self.problem.scale)), changed, self.start)

    def longer(self, steps: int) -> Plan:
        """The same run, carried on. A schedule that was fitted to its length holds its last value."""
        if self.is_open_ended:
            return self.changed(steps=steps)
        return self.changed(steps=steps, schedule=self.schedule.changed(length=self._span))

    @cached_property
    def is_open_ended(self) -> bool:
        """Whether the schedule gives the same rates whatever the run's length, and can go on past it."""
        at, steps = self.schedule.at, max(self.steps, self.schedule.warmup + 2)  # all schedules begin alike
        try:
            at(HORIZON * steps - 1, HORIZON * steps)
        except ArithmeticError, LookupError:  # a user's own need serve only the steps that were asked for
            return False
        some = np.linspace(0, steps - 1, 7).astype(int).tolist()
        return all(at(step, steps) == at(step, 3 * steps + 9) for step in some)

    @property
    def _span(self) -> int:
        """A schedule that has not begun has no last value, so it gets the length of the longest run."""
        steps = HORIZON * self.steps if self.ends_in_warmup else self.steps
        return self.schedule.length or max(steps - self.schedule.warmup, 1)

    @property
    def ends_in_warmup(self) -> bool:
        return self.steps <= self.schedule.warmup

    def effort(self, runs: int = 1) -> float:
        """Of one step of so many runs."""
        rows, size = self.batches.size if self.batches else len(self.objective.target), len(self.origin)
        if self.schedule.watches_loss:
            rows += len(self.objective.target) // self.epoch
        drawing = max(STEP_EFFORT, DRAW_EFFORT * self.batches.size) if self.batches else 0
        python = (STEP_EFFORT + drawing) * (1 if self.elementwise else runs)
        gradient = rows * (3 + size / 5) + size * (30 + size / 5)
        looks = USUAL_LOOKS if self.schedule.searches else 0
        hessian = 3 * python + runs * size * (gradient / 10 + size**2) if self.optimizer.preconditions else 0
        return (1 + looks) * (python + runs * gradient) + hessian

    @property
    def stride(self) -> int:
        """A Hessian reads one row in so many."""
        return self.optimizer.stride if isinstance(self.optimizer, Newton) and not self.problem.loss.quadratic else 1

    @property
    def passes_a_step(self) -> float:
        """Over the data, a search's looks aside. A Hessian is as much arithmetic as a gradient for each parameter."""
        each = 1 + len(self.origin) * self.optimizer.preconditions / self.stride + self.schedule.watches_loss
        return each / self.epoch

    def passes(self, trace: Trace, steps: Array) -> Array:
        """How many passes over the data each run had made by its step here, which must be recorded or infinite."""
        if trace.looks is None:
            return steps * self.passes_a_step
        looks = trace.looks[np.searchsorted(trace.recorded, np.minimum(steps, trace.steps)), np.arange(len(steps))]
        return steps * self.passes_a_step + looks / self.epoch

    @property
    def counts_passes(self) -> bool:
        """Two methods do a varying amount of work inside each step."""
        return not isinstance(self.optimizer, Vertex | ActiveSet)

    @property
    def is_costly(self) -> bool:
        """Whether a step takes more than its gradient, so that steps alone would flatter it."""
        return self.schedule.searches or self.optimizer.preconditions

    def affordable(self, steps: int, runs: int = 1, spare: float = SPARE_EFFORT) -> int:
        """As many of these steps as can be spent on a trial: a moment's worth, or a share of the plan's own.

        A few runs get as many as one, so that their verdicts do not depend on their company.
        """
        effort = max(self.effort(), self.effort(runs) / FEW_RUNS)
        return min(steps, int(rounded(max(spare / effort, self.steps / 5, 50), 1)))

    @property
    def sampled(self) -> Plan:
        """The plan on a sample of the rows, if every step or verdict would otherwise go through very many."""
        return self._on_sample or self

    @cached_property
    def _on_sample(self) -> Plan | None:
        data, loss = self.problem.data, self.problem.loss
        size = max(SAMPLE_ROWS, 10 * data.recipe.size, 2 * self.batches.size if self.batches else 0)
        if loss.quadratic or loss.summed or len(data) < 2 * size:
            return None
        batch_size = self.batches.size if self.batches else None
        options = self.options.changed(steps=self.steps, batch_size=batch_size)
        sample = replace(self.problem, data=data.sample(size))
        # A few rows may lack the rare class, or separate where all do not.
        if sample.is_logistic and not (np.ptp(sample.data.y) if sample.penalty else overlap_everywhere(sample.data)):
            return None
        return Plan(sample, options, self.start)

    @property
    def optimizer(self) -> Optimizer:
        return self.options.optimizer

    @property
    def schedule(self) -> Schedule:
        return self.options.schedule

    @property
    def tolerance(self) -> float:
        return self.options.tolerance

    @cached_property
    def batches(self) -> Batches | None:
        return self.options.batches(len(self.problem.data))

    @property
    def epoch(self) -> int:
        """How many steps see every row once."""
        return self.batches.per_epoch(len(self.problem.data)) if self.batches else 1

    @cached_property
    def steps(self) -> int:
        return self.options.length(len(self.problem.data)) or 0

    @cached_property
    def origin(self) -> Array:
        """The start, as trained."""
        return self.problem.scaling.from_raw @ self.start

    @cached_property
    def start_gap(self) -> float:
        return float(self.problem.gaps(self.origin[:, None])[0])

    @property
    def objective(self) -> Objective:
        return self.problem.on_rows if self.batches else self.problem.objective

    @property
    def elementwise(self) -> bool:
        """Whether many rates can be trained in one array."""
        schedule = self.schedule.elementwise or not (self.schedule.watches_loss or self.schedule.searches)
        optimizer = self.optimizer.elementwise or type(self.optimizer) in (Newton, Conjugate)  # these go by columns
        return optimizer and self.problem.loss.elementwise and schedule

    @property
    def steady(self) -> bool:
        """Whether the rate never changes."""
        return type(self.schedule) is Constant and not self.schedule.warmup

    @property
    def averages(self) -> bool:
        return 0 < self.options.average_from <= self.steps

    @property
    def stated_limit(self) -> Any:
        """The optimizer's own limit for a constant rate, where it holds: on full batches of a parabola."""
        if not (self.problem.is_quadratic or isinstance(self.optimizer, Vertex)) or self.batches:
            return None
        if self.schedule.searches:  # twice the step to a parabola's bottom climbs as high again
            return 2.0 if type(self.schedule) is Exact else None
        return self.optimizer.limit(self.problem.valley.stiffest)

    @cached_property
    def floor_limit(self) -> float | None:
        """Under logistic loss, the same limit for the bend at the minimum. Above it, the minimum repels a run."""
        problem = self.problem
        if not problem.is_logistic or problem.separation or problem.penalty.lasso or self.batches:
            return None
        return self.optimizer.limit(problem.valley_floor.stiffest) if self.steady else None

    @property
    def ridge_limit(self) -> float | None:
        """Where theory has a run under logistic loss blow up. The data's slope is bounded, and a ridge's is not."""
        if not (self.problem.is_logistic and self.steady and is_covered(self.optimizer)):
            return None
        penalty = self.objective.penalty
        if not (penalty and self.problem.penalty.ridge):
            return np.inf
        return self.optimizer.limit(2 * float(np.linalg.norm(penalty.ridge, 2)) ** 2)

    @cached_property
    def with_minimum(self) -> Plan:
        """The plan itself or, where the classes separate, the same with a light ridge."""
        if not self.problem.separation:
            return self
        options = self.options.changed(ridge=LIGHT_RIDGE, penalty_units="standard")
        return Plan(replace(self.problem, penalty=options.penalty), options, self.start)

    @property
    def sizes_its_steps(self) -> bool:
        """Whether the method works out how far to go, so that the textbook rate is 1."""
        return isinstance(self.optimizer, Newton | Vertex | ActiveSet) or isinstance(self.schedule, Exact)

    @property
    def keeps_its_rate(self) -> bool:
        """Whether a limit binds it. Any other schedule could bring a run back from beyond one."""
        return self.steady or self.schedule == Exact()

    @property
    def has_known_limit(self) -> bool:
        return self.stated_limit is not None and self.keeps_its_rate

    @property
    def exact(self) -> bool:
        """Whether theory gives the whole path."""
        plain = self.steady and not (self.batches or self.options.average_from)
        return is_covered(self.optimizer) and plain and self.problem.is_quadratic

    @cached_property
    def theory(self) -> Theory:
        problem, valley = self.problem, self.problem.valley
        offsets = np.abs(problem.along_valley(self.origin[:, None])[:, 0])
        noise = 1e-11 * np.linalg.norm(offsets) + 8 * problem.resolution
        # Under ridge, part of each direction's curvature is the penalty's, and does not show in the predictions.
        hidden = np.zeros_like(offsets)
        if problem.objective.penalty:
            hidden = ((problem.objective.penalty.ridge @ valley.inverse @ valley.directions) ** 2).sum(axis=0)
        return Theory(self.optimizer, valley.eigenvalues, offsets * np.sqrt(np.abs(1 - hidden)), offsets > noise)

    def arrival(self, lr: float) -> float:
        """The step at which theory has this rate arrive."""
        return float(self.theory.arrivals(np.array([lr]), self.tolerance)[0])

    @property
    def weight_decay(self) -> float:
        return getattr(self.optimizer, "weight_decay", 0.0)

    @cached_property
    def reactions(self) -> Reactions:
        return Reactions(self.optimizer, len(self.origin))

    def pushes_harder(self, step: int = 1000) -> bool:
        return self.reactions.pushes_harder(step)

    @cached_property
    def settles(self) -> bool:
        """Whether it can come to rest at a constant rate: its gradients must fade, and its steps with them.

        A batch's gradient never fades, nor does the slope at a corner, nor do Lion's steps.
        """
        near, nearer = self.problem.loss.slope(np.array([1e-7, 1e-9]) * self.problem.data.y_scale)
        if self.batches or nearer > near / 2:
            return False
        return self.exact or self.reactions.slows_down

    @property
    def grows_bolder(self) -> bool:
        """Whether it comes to rest, but with steps that lengthen as it forgets and no schedule to hold them back."""
        return type(self.schedule) is Constant and self.reactions.forgets and self.settles

    @property
    def restraint(self) -> str:
        """Why no rate diverges, where none does."""
        if isinstance(self.schedule, Backtracking):
            return "the backtracking search shortens any step that is too long"
        return f"{self.optimizer.name} on {self.problem.loss.name} takes steps of a bounded size"

    @cached_property
    def can_explode(self) -> bool:
        """Whether an error can feed on itself, by making a slope and so a step that grow without bound."""
        if isinstance(self.schedule, Backtracking):
            return False
        if self.sizes_its_steps:  # whatever the slope, these go by the loss
            return True
        if self.problem.is_logistic:  # its error is never more than 1
            return self.pushes_harder() and self.problem.penalty.ridge > 0
        with np.errstate(all="ignore"):
            near, far = (np.abs(self.problem.loss.slope(np.array([-size, size]))).max() for size in (1e110, 1e120))
        steepens = not far <= 1e5 * near or np.isinf(far)
        return self.pushes_harder() and (steepens or self.problem.penalty.ridge > 0)
