"""Settle what options leave open. Runs that are compared share one scale and one number of steps."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.data.scaling import SCALES, Scale
from gd_regression.exact.problem import Problem
from gd_regression.lab.curvature import FEWEST_STEPS, MEASURED_STEPS, MOST_STEPS, Curvature
from gd_regression.lab.options import NAMED_RATES, Options
from gd_regression.lab.plan import Plan
from gd_regression.lab.selection.search import chosen
from gd_regression.logistic import Logistic
from gd_regression.second_order import Newton
from gd_regression.support.display import number
from gd_regression.support.errors import InputError

Trials = Callable[[Scale], list[Curvature]]
"""The plans that leave their scale open, under some scale."""


def settle(data: Dataset, asked: Sequence[Options]) -> tuple[list[Curvature], list[str]]:
    """A plan for each set of options, inside what is now known of its rates; and notes on the data and the choices."""
    data, asked = chosen(data, asked)
    if len({isinstance(options.loss, Logistic) for options in asked}) > 1:
        raise InputError("Logistic loss fits log-odds, and the others fit y itself. Compare each in a run of its own.")
    problems: list[Problem] = []

    @cache
    def trial(place: int, scale: Scale) -> Curvature:
        options = asked[place].changed(scale=scale)
        problems.append(options.problem(data, known=problems))
        return Curvature(Plan.of(problems[-1], options, _usual_steps(options)))

    free = [place for place, options in enumerate(asked) if options.scale == "auto"]
    shared: Scale = "none"
    notes: list[str] = []
    if free and all(isinstance(rate, str) for options in asked for rate in options.lr):
        shared, notes = _mildest_scale(lambda scale: [trial(place, scale) for place in free])
    settled = [trial(place, shared if each.scale == "auto" else each.scale) for place, each in enumerate(asked)]

    open_ended = [place for place, options in enumerate(asked) if not options.length(len(data))]
    steps = max((_default_steps(asked[place], settled[place]) for place in open_ended), default=0)
    for place in open_ended:
        if settled[place].plan.steps != steps:
            settled[place] = Curvature(settled[place].plan.changed(steps=steps))
    notes += [
        f"Nothing is averaged, since --average-from {plan.options.average_from} is past the last step, {plan.steps:,}."
        for plan in (each.plan for each in settled)
        if plan.options.average_from > plan.steps
    ]
    return settled, [*(note for each in settled for note in each.plan.problem.data.notes), *notes]


def _usual_steps(options: Options) -> int:
    """Where nothing says how many are needed. Newton's steps are few and costly, and an average needs some to take."""
    return max(FEWEST_STEPS if isinstance(options.optimizer, Newton) else MEASURED_STEPS, 2 * options.average_from)


def _default_steps(options: Options, trial: Curvature) -> int:
    if not trial.plan.exact and not any(rate in NAMED_RATES for rate in options.lr):
        return _usual_steps(options)
    return max(trial.default_steps("zigzag" in options.lr, patient=options.scale != "auto"), 2 * options.average_from)


def _mildest_scale(trials: Trials) -> tuple[Scale, list[str]]:
    """The first scale under which every good run arrives; failing that, the first that ends about the closest."""
    misses: dict[Scale, float] = {}
    for scale in _worthwhile_scales(trials):
        misses[scale] = float(np.mean(list(map(_miss, trials(scale)))))
        if not misses[scale]:
            break
    least = min(misses.values())
    chosen = next(scale for scale, miss in misses.items() if miss <= (least + np.log(3) if least else 0))
    if chosen == "none":
        return chosen, []
    raw, scaled = (number(trials(scale)[0].condition_number, 3) for scale in ("none", chosen))
    if trials(chosen)[0].plan.problem.separation:
        fate = "is slower"
    else:
        fate = "ends further off" if least else "does not arrive"
    return chosen, [
        f"Training with --scale {chosen}, since the good rate {fate} on "
        f"the data as given (condition number {raw}, now {scaled}). Results are in the data's own units."
    ]


def _worthwhile_scales(trials: Trials) -> list[Scale]:
    """Measuring is slow, so skip a scale that is hopeless, or that changes next to nothing."""
    possible = min((trial.plan.problem.scales for trial in trials("none")), key=len)
    if any(trial.plan.options.early_stop for trial in trials("none")):
        possible = possible[:2]  # whitened, a run learns the noise as fast as the signal, and no step is worth keeping
    if all(trial.plan.exact for trial in trials("none")):
        return list(possible)
    scales: list[Scale] = []
    last = np.inf
    for scale in possible:
        condition = trials(scale)[0].condition_number
        if condition < min(last / 2, 1e6) or (scale == possible[-1] and not scales):
            scales.append(scale)
            last = condition
    return scales


def _miss(trial: Curvature) -> float:
    """0 if the good rate arrives, else how far off it ends, on a log scale."""
    plan = trial.plan
    if plan.exact:
        arrives = trial.needed_steps() <= max(plan.steps, MOST_STEPS)
        return 0.0 if arrives else 100.0 - 10 * SCALES.index(plan.problem.scale)
    if trial.needed_steps() < np.inf:
        return 0.0
    return float(np.log(2 + trial.scan.closeness[trial.good] / plan.tolerance))
