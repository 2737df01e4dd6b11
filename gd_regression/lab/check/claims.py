"""Test a part before trusting it: that it keeps to its interface, and that what it claims is so."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from gd_regression.descent import moves
from gd_regression.lab.check.likeness import require_alike
from gd_regression.lab.check.trials import (
    Fault,
    called,
    mismatches,
    repeatable,
    require_elementwise,
    require_finite,
    shaped,
    with_state,
)
from gd_regression.logistic import Logistic
from gd_regression.losses import HalfMSE, Loss
from gd_regression.objective import Objective
from gd_regression.optimizers import Optimizer
from gd_regression.schedules import Constant, Schedule
from gd_regression.support.arrays import EPS, Array
from gd_regression.support.display import Block, Facts, Heading, Shown, number
from gd_regression.support.errors import InputError, suggestion
from gd_regression.support.part import Part, function_as_part, is_function
from gd_regression.support.ranges import Range
from gd_regression.updates import update_for

FAMILIES = (Loss, Optimizer, Schedule)
SLOPE_TOLERANCE = 1e-5
TRIAL_STEPS = 40
LIMIT_MARGIN = 0.02
LIMIT_STEPS = 2_000
RUN_LENGTHS = (1, 2, 10, 1_000)
PURE = "leaves its inputs alone, and gives the same answer twice"
NOT_CLAIMED = "not claimed, so its runs train one at a time"

Findings = Iterator[tuple[str, str]]


@dataclass(frozen=True, repr=False)
class Checked(Shown):
    """A part that passed, and what was tried."""

    part: Part
    findings: Mapping[str, str]

    def blocks(self) -> list[Block]:
        return [Heading(f"The {self.part.family} {self.part} passes."), Facts(list(self.findings.items()))]


def check(part: Part | type[Part] | str, like: Part | type[Part] | str | None = None) -> Checked:
    """Try out a loss, an optimizer or a schedule, given as itself, its class or its name.

    With `like`, it must also give the same numbers as that part, step by step. Raises InputError at the first thing
    that does not hold.
    """
    model = None if like is None else _found(like)
    found = _found(part, model)
    try:
        with np.errstate(all="ignore"):
            if isinstance(found, Loss):
                findings = dict(_logistic(found) if isinstance(found, Logistic) else _loss(found))
            else:
                findings = dict(_optimizer(found) if isinstance(found, Optimizer) else _schedule(found))
            if model:
                findings[f"like {model}"] = require_alike(found, model, trial_errors(2))
            return Checked(found, findings)
    except Fault as fault:
        raise InputError(f"The {found.family} {found} fails: {fault}") from fault.__cause__


def _found(part: object, model: Part | None = None) -> Loss | Optimizer | Schedule:
    if is_function(part):
        raise function_as_part(part, [model.family] if model else [family.family for family in FAMILIES])
    if isinstance(part, str):
        name = part.partition(":")[0].strip()
        families = [family for family in FAMILIES if family.named(name)]
        if not families:
            names = [name for family in FAMILIES for name in family.choices()]
            raise InputError(f"No loss, optimizer or schedule is called {name!r}. {suggestion(name, names, 40)}")
    else:
        families = [family for family in FAMILIES if issubclass(part if isinstance(part, type) else type(part), family)]
    if len(families) != 1:
        cause = "names more than one kind of part" if families else "is not a part"
        raise InputError(f"{part!r} {cause}. Give a subclass of Loss, Optimizer or Schedule.")
    return families[0].parse(part)


def _logistic(loss: Logistic) -> Findings:
    scores, y = np.repeat([-1000, -3, -0.5, 0, 1, 1000], 2), np.tile([0.0, 1.0], 6)
    require_finite("cost", loss.cost(scores, y), "a score", scores)
    yield "answers", "finite for both classes at scores from -1,000 to 1,000"
    rises = (loss.cost(scores + 1e-5, y) - loss.cost(scores - 1e-5, y)) / 2e-5
    if not np.allclose(loss.slope(loss.predict(scores) - y), rises, rtol=SLOPE_TOLERANCE):
        raise Fault("its slope is not the derivative of its cost, per unit of score.")
    yield "slope", "matches finite differences of cost at each of them"


def _loss(loss: Loss) -> Findings:
    errors = _errors(loss)
    for method in (loss.value, loss.slope):
        given = np.append(errors, 0.0)
        require_finite(method.__name__, repeatable(partial(_answer, method), given), "an error", given)
    sizes = f"{len(errors)} errors of sizes from 0.001 to {number(errors.max(), 1)}"
    yield "answers", f"finite at 0 and at {sizes}; {PURE}"

    require_slope(loss, errors, SLOPE_TOLERANCE)
    yield "slope", "matches finite differences of value at each of them"

    if loss.elementwise:
        for method in (loss.value, loss.slope):
            require_elementwise(partial(_answers, method), errors.reshape(1, 2, -1))
    yield "elementwise", "holds" if loss.elementwise else NOT_CLAIMED

    if loss.quadratic is not None:
        require_quadratic(loss, loss.quadratic, errors)
    yield "quadratic", f"holds, with factor {number(loss.quadratic)}" if loss.quadratic else "not claimed"


def _answer(method: Callable[[Array], Array], errors: Array) -> Array:
    return shaped(method.__name__, called(method, errors), errors.shape)


def _answers(method: Callable[[Array], Array], series: Array) -> Array:
    return np.array([_answer(method, errors) for errors in series])


def trial_errors(reach: int) -> Array:
    """Both signs, from 0.001 to 10^reach. Sizes near 1 come first, to make a fault easy to read."""
    sizes = 0.987 * np.logspace(-3, reach, 8 * (reach + 3))  # off the round numbers, where kinks lie
    return np.outer(sizes[np.argsort(np.abs(np.log(sizes / 2)))], [1, -1.01]).ravel()


def _errors(loss: Loss) -> Array:
    """As far out as the loss stays finite."""
    for reach in (6, 4, 2, 1):
        errors = trial_errors(reach)
        if np.isfinite(_answer(loss.value, errors)).all() and np.isfinite(_answer(loss.slope, errors)).all():
            break
    return errors


def require_slope(loss: Loss, errors: Array, tolerance: float) -> None:
    slopes = np.asarray(loss.slope(errors.copy()))
    for place, slope in enumerate(slopes):
        trials = [_difference(loss, errors, place, share) for share in (1e-7, 1e-5, 1e-3, 3e-2)]
        _, fine, wide, widest = (rise for rise, _ in trials)
        # Rounding inside a formula, as in hypot(r, delta) − delta, makes its differences disagree, or vanish.
        if abs(widest - wide) > 0.1 * abs(wide):
            continue
        blur = 10 * abs(fine - wide) if wide else tolerance * np.abs(slopes).max()
        if not any(abs(slope - rise) <= tolerance * abs(rise) + noise + blur for rise, noise in trials):
            raise Fault(
                f"at an error of {number(errors[place])} its slope is {number(slope)}, but finite differences "
                f"of its value give {number(fine)}. Make slope the derivative of value."
            )


def _difference(loss: Loss, errors: Array, place: int, share: float) -> tuple[float, float]:
    """How fast the total cost rises with one error, and how much of that could be rounding."""
    nudge = np.zeros_like(errors)
    nudge[place] = width = share * abs(errors[place])
    above, below = loss.value(errors + nudge), loss.value(errors - nudge)
    moved = (above != below) | (nudge > 0)
    return (above - below).sum() / (2 * width), 10 * EPS * np.abs(above[moved]).sum() / width


def require_quadratic(loss: Loss, factor: float, errors: Array) -> None:
    if not Range(0, ends="()").holds(factor):
        raise Fault(f"quadratic must be the factor of r², a number above 0, not {factor!r}.")
    values, claimed = loss.value(errors.copy()), factor * errors**2
    for place in mismatches(values, claimed):
        raise Fault(
            f"it claims to be quadratic with factor {number(factor)}, but an error of {number(errors[place])} "
            f"costs {number(values[place])}, not {number(claimed[place])}. Mend the factor, or drop the claim."
        )


def _optimizer(optimizer: Optimizer) -> Findings:
    def directions(gradients: Array) -> Array:
        params = gradients[0] / 2
        state, taken = called(optimizer.start, params), []
        for step, gradient in enumerate(gradients, 1):
            direction, state = with_state(optimizer.direction, gradient, params, state, step)
            taken.append(shaped("direction", direction, gradient.shape))
        return np.array(taken)

    # Steps × parameters × runs, with each run on a scale of its own.
    gradients = np.random.default_rng(0).normal(size=(TRIAL_STEPS, 3, 4)) * [1, 1e-3, 30, 1e5]
    for run in (*np.moveaxis(gradients, -1, 0), np.zeros((TRIAL_STEPS, 3))):
        require_finite("direction", repeatable(directions, run), "a gradient", run)
    yield "answers", f"finite for gradients from 0 to about 1e5; {PURE}"

    mean = directions(np.ones((TRIAL_STEPS, 3))).mean()
    if not mean > 0:
        raise Fault(
            f"under a steady gradient of 1 its direction averages {number(mean)}, which does not lead downhill. "
            "The loop subtracts the direction, so give it the gradient's sign."
        )
    yield "direction", "leads downhill"

    if optimizer.elementwise:
        require_elementwise(directions, gradients)
    yield "elementwise", "holds" if optimizer.elementwise else NOT_CLAIMED

    limits = {curvature: called(optimizer.limit, curvature) for curvature in (1.0, 0.03, 40.0)}
    stated = {curvature: limit for curvature, limit in limits.items() if limit is not None}
    for curvature, limit in stated.items():
        require_limit(optimizer, curvature, limit)
    yield "limit", f"holds to within {LIMIT_MARGIN:.0%} on parabolas" if stated else "not stated, so it is measured"


def require_limit(optimizer: Optimizer, curvature: float, limit: float) -> None:
    claim = f"it states a limit of {number(limit) if isinstance(limit, float) else limit} at curvature {curvature:g}"
    if not Range(0, ends="()").holds(limit):
        raise Fault(f"{claim}. Return a number above 0, or None.")
    parabola = Objective(np.ones((1, 1)), np.zeros(1), HalfMSE(), curvature)
    for rate in (limit * (1 - LIMIT_MARGIN), limit * (1 + LIMIT_MARGIN)):
        update = update_for(parabola, optimizer, Constant())
        path = moves(parabola, np.ones(1), rate, LIMIT_STEPS, optimizer, Constant(), update=update)
        diverges = any(not abs(move.params[0]) < 1e6 for move in path)
        if diverges != (rate > limit):
            outcome = "already diverges" if diverges else "does not diverge"
            raise Fault(f"{claim}, but a rate of {number(rate)} {outcome}. Mend limit, or remove it.")


def _schedule(schedule: Schedule) -> Findings:
    kind = type(schedule)
    overrides = schedule.watches_loss or kind.multiplier is not Schedule.multiplier or kind.at is not Schedule.at
    if not (overrides or kind.is_built_in()):
        raise Fault("it changes nothing. Give it a method called multiplier, or one called react.")

    def multiplier(step: int, steps: int) -> float:
        return schedule.at(step, steps)

    def multipliers(steps: range) -> Array:
        return np.array([shaped("multiplier", called(multiplier, step, steps.stop), ()) for step in steps])

    for length in RUN_LENGTHS:
        steps = range(schedule.warmup, schedule.warmup + length)
        values = repeatable(multipliers, steps)
        _require_multipliers("multiplier", values, f"a run of {steps.stop} at update", steps)
    if not values.any():
        raise Fault(f"its multiplier is 0 at all {len(values):,} updates, so nothing would move. Make it positive.")
    span = " to ".join(dict.fromkeys([number(values.min(), 3), number(values.max(), 3)]))
    yield "multiplier", f"{span} over {len(values):,} updates, and sound in runs as short as one"
    if schedule.watches_loss:
        yield from _reactions(schedule)


def _reactions(schedule: Schedule) -> Findings:
    def reactions(losses: Array) -> Array:
        state, taken = called(schedule.start, losses[0]), []
        for loss in losses[1:]:
            reaction, state = with_state(schedule.react, loss, state)
            shared = np.ndim(reaction) == 0 and reaction is not None  # one number may serve every run
            taken.append(shaped("react", np.full(loss.shape, reaction) if shared else reaction, loss.shape))
        return np.array(taken)

    epochs = np.arange(5.0 * TRIAL_STEPS)
    losses = np.column_stack([0.9**epochs, 1 + 0 * epochs, 1.1**epochs, 2 + np.sin(epochs), 0 * epochs])
    for run in losses.T:
        _require_multipliers("react", repeatable(reactions, run), "a loss of", run[1:])
    yield "react", f"sound on losses that fall, stall, rise and swing; {PURE}"
    if schedule.elementwise:
        require_elementwise(reactions, losses, vector=False)
    yield "elementwise", "holds" if schedule.elementwise else NOT_CLAIMED


def _require_multipliers(method: str, values: Array, what: str, inputs: Any) -> None:
    for place in np.flatnonzero(~(np.isfinite(values) & (values >= 0))):
        raise Fault(f"{method} gives {values[place]:g} for {what} {inputs[place]:g}. Keep it finite and at least 0.")
