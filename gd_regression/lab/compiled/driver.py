"""Use compiled code where that is worth the wait: the whole loop for small steps, or the gradient for large ones.

The choice depends on the plan alone, never on what ran before, so that the same call always gives the same digits.
"""

from collections.abc import Callable
from importlib import import_module
from itertools import islice

import numpy as np

from gd_regression.data.objectives import Quadratic, weights_of
from gd_regression.lab.plan import SPARE_EFFORT, Plan
from gd_regression.losses import MAE, Huber, Quantile
from gd_regression.objective import Objective
from gd_regression.support.arrays import Array, Indices, State
from gd_regression.support.errors import InputError, listing

COMPILE_SECONDS = 0.5
"""To import Numba and load the loop from the cache."""
STEP_SECONDS = 6e-6
"""What NumPy spends on a step, however little there is to compute; twice this when it must also fetch a batch."""
NUMPY_WINS_ABOVE = 100_000
"""Rows × parameters × runs in one step, from which matrix products beat plain loops."""
WORK_BETWEEN_PAUSES = 100_000_000
ORDER_CELLS = 1_000_000
ARITHMETIC = (Huber, MAE, Quantile)
"""Losses whose slopes Numba turns into vector instructions. At `tanh` and `exp`, NumPy is the quicker."""


def wants_compiling(plan: Plan, runs: int) -> bool:
    worth_it = plan.steps * STEP_SECONDS * (2 if plan.batches else 1) > COMPILE_SECONDS
    small = _step_work(plan, runs) < NUMPY_WINS_ABOVE
    return plan.options.driver == "numba" or (plan.options.driver == "auto" and worth_it and small)


def fused_objective(plan: Plan, runs: int) -> Objective | None:
    """The objective with a compiled gradient, if full batches of many rows are what the plan's time goes on."""
    driver, large = plan.options.driver, _step_work(plan, runs) >= NUMPY_WINS_ABOVE
    wanted = driver == "numba" or (driver == "auto" and plan.steps * plan.effort(runs) > SPARE_EFFORT)
    if plan.batches or type(plan.problem.loss) not in ARITHMETIC or not (large and wanted and _has_numba(plan)):
        return None
    from gd_regression.lab.compiled.fused import Fused

    return Fused.of(plan.objective)


def fallback_notes(plan: Plan, obstacle: str | None) -> tuple[str, ...]:
    """Whoever asked for Numba by name is told if NumPy ran instead."""
    if obstacle and plan.options.driver == "numba":
        return (f"--driver numba was not used, and NumPy ran instead: {obstacle}.",)
    return ()


def record_compiled(
    plan: Plan, rates: Array, history: tuple[Indices, Array, Array], advance: Callable[[int], None]
) -> str | None:
    """Fill in the history. Or do nothing, and return what stands in the way."""
    if plan.schedule.searches or plan.optimizer.preconditions:
        return "a part that searches or preconditions is not compiled"
    if plan.options.average_from:
        return "averaging must see every step"
    if not (plan.elementwise and plan.optimizer.elementwise):
        return "only parts that claim to be elementwise are compiled"
    if plan.problem.penalty.lasso:
        return "the steps of a lasso are not compiled"
    if any(map(np.ndim, plan.optimizer.settings.values())):
        return "the runs of a map differ in their optimizer's settings"
    if not _has_numba(plan):
        return "Numba does not import"
    from numba.core.errors import NumbaError

    from gd_regression.lab.compiled.jit import aligned, read_only, record_of, settings_of
    from gd_regression.lab.compiled.kernel import kernel

    objective, schedule = plan.objective, plan.schedule
    params = np.repeat(plan.origin[:, None], len(rates), axis=1)
    design, target, *others = map(read_only, _arrays_of(objective))
    problem = (design, target, objective.weight, *others)
    rows, parts = len(target), (objective.loss, plan.optimizer, schedule)
    size, per_epoch = (plan.batches.size, plan.batches.per_epoch(rows)) if plan.batches else (rows, 1)
    try:
        states = _stacked(plan.optimizer.start(params), params.shape)
        memories = _stacked(schedule.start(objective.value(params)) if schedule.watches_loss else (), (1, len(rates)))
        starts = (params, states, memories, rates, 0 * params, 0 * rates, 0 * rates)
        now = tuple(np.add(each, 0.0, out=aligned(each.shape)) for each in starts)
        lone = len(params) if len(rates) == 1 else 0
        loop = kernel(tuple(map(record_of, parts)), (len(states), len(memories)), schedule.watches_loss, lone)
        records = tuple(map(settings_of, parts))

        def run(orders: Indices, first: int, last: int) -> None:
            row = int(np.searchsorted(history[0], first + 1))
            loop(records, problem, (orders, size, plan.steps, rates), now, (*history, row), first, last)

        run(np.arange(rows)[None], 0, 0)
    except NumbaError, TypeError, ValueError:
        return f"Numba cannot compile {listing(part for part in parts if not part.is_built_in()) or 'this run'}"

    # Compiled code hears no Ctrl-C and moves no progress bar, so it comes up for air.
    stride = max(WORK_BETWEEN_PAUSES // (_step_work(plan, len(rates)) + 50), 1)
    epochs = max(min(ORDER_CELLS // rows, stride // per_epoch), 1) if plan.batches else stride
    shuffles = plan.batches.orders(rows) if plan.batches else None
    for first in range(0, plan.steps, epochs * per_epoch):
        last = min(first + epochs * per_epoch, plan.steps)
        orders = np.array(list(islice(shuffles, -((first - last) // per_epoch))) if shuffles else [np.arange(rows)])
        for start in range(first, last, stride):
            stop = min(start + stride, last)
            run(orders, start, stop)
            advance(stop - start)
    return None


def _has_numba(plan: Plan) -> bool:
    try:
        import_module("numba")
    except Exception as error:  # one that does not match NumPy or LLVM fails in many ways
        if plan.options.driver == "numba":
            raise InputError(
                f"--driver numba needs the fast extra, but Numba does not import ({error}). "
                "Run pip install --upgrade numba, or leave --driver out."
            ) from error
        return False
    return True


def _arrays_of(objective: Objective) -> tuple[Array, ...]:
    """Its design, target, weights, ridge, Hessian and gradient at zero. Those that it does without are empty."""
    design = np.require(objective.design, requirements=["C", "W"])  # any other layout would be compiled afresh
    no_rows, weights = design[:0], weights_of(objective)
    linear = objective.linear_map[:2] if isinstance(objective, Quadratic) else (no_rows, np.empty(0))
    ridge = objective.penalty.ridge if objective.penalty else no_rows
    return design, objective.target, np.empty(0) if weights is None else weights, ridge, *linear


def _step_work(plan: Plan, runs: int) -> int:
    return (plan.batches.size if plan.batches else len(plan.objective.target)) * len(plan.origin) * runs


def _stacked(state: State, shape: tuple[int, ...]) -> Array:
    stacked = np.empty((len(state), *shape))
    for place, value in enumerate(state):
        stacked[place] = value
    return stacked
