"""The loop of `descent.py` and the sums of `objective.py`, one number at a time, for Numba to compile.

No loss, optimizer or schedule is written again here: their own methods are called. Runs lie along the last axis, so
that the innermost loops become vector instructions. For a run on its own those loops vanish: `lone` is then the number
of its parameters, which lets the compiler unroll the next ones. Otherwise it is 0.
"""

from functools import cache
from typing import Any

from gd_regression.lab.compiled.cache import remembered
from gd_regression.lab.compiled.jit import Compiled, compiled, local_array, prefetch, tuple_access
from gd_regression.logistic import Logistic
from gd_regression.losses import Loss

LOOK_AHEAD = 16


@cache
def kernel(records: tuple[Any, Any, Any], sizes: tuple[int, int], watching: bool, lone: int) -> Compiled:
    """The loop for the records of a loss, an optimizer and a schedule, the last two with states of these sizes."""
    parts = [record.part for record in records]
    add_gradient, take_losses = _objective(parts[0], lone)
    direction, at, react = compiled(parts[1].direction), compiled(parts[2].at), compiled(parts[2].react)
    as_loss, as_optimizer, as_schedule = records
    (read, write), (recall, remember) = map(tuple_access, sizes)

    def advance(settings: Any, objective: Any, course: Any, now: Any, history: Any, first: int, last: int) -> None:
        """Make the updates after number `first`, up to `last`. `orders` starts with the epoch of the first of them."""
        loss, optimizer, schedule = as_loss(*settings[0]), as_optimizer(*settings[1]), as_schedule(*settings[2])
        orders, size, steps, lr = course
        params, states, memories, base, gradient, scratch, losses = now
        recorded, trained, used, row = history
        rows, (width, runs) = orders.shape[1], (lone, 1) if lone else params.shape
        if lone:  # each step waits for the one before, and should not wait for memory too
            params, gradient = local_array(lone, 1), local_array(lone, 1)
        for place in range(lone):
            params[place, 0], gradient[place, 0] = now[0][place, 0], 0.0
        epoch, begin = 0, first % -(-rows // size) * size

        for step in range(first + 1, last + 1):
            add_gradient(loss, objective, orders[epoch], begin, min(begin + size, rows), params, gradient, scratch)
            multiplier = at(schedule, step - 1, steps)
            for place in range(width):
                for run in range(runs):
                    before = read(states, place, run)
                    move, after = direction(optimizer, gradient[place, run], params[place, run], before, float(step))
                    write(states, place, run, after)
                    params[place, run] -= base[run] * multiplier * move
                    gradient[place, run] = 0.0

            if step == recorded[row]:
                for run in range(runs if len(used) else 0):
                    used[row, run] = base[run] * multiplier
                for place in range(width):
                    for run in range(runs):
                        trained[row, place, run] = params[place, run]
                row += 1

            begin += size
            if begin >= rows:
                epoch, begin = min(epoch + 1, len(orders) - 1), 0
                if watching:
                    take_losses(loss, objective, params, losses, scratch)
                    for run in range(runs):
                        reaction, memory = react(schedule, losses[run], recall(memories, 0, run))
                        remember(memories, 0, run, memory)
                        base[run] = lr[run] * reaction

        for place in range(lone):
            now[0][place, 0] = params[place, 0]

    loop: Compiled = remembered(compiled(advance, inner=False), records, sizes, watching, lone)
    return loop


@cache
def _objective(kind: type[Loss], lone: int) -> tuple[Compiled, Compiled]:
    (value, slope), summed = _of_one_row(kind), kind.summed
    dot, pull = _products(lone)
    from_y = 0.0 if issubclass(kind, Logistic) else -1.0  # a row's sum is its score, or else its error

    def add_gradient(
        loss: Any, objective: Any, order: Any, begin: int, end: int, params: Any, gradient: Any, slopes: Any
    ) -> None:
        design, target, weight, weights, penalty, hessian, at_zero = objective
        width, runs = (lone, 1) if lone else params.shape
        if len(hessian):  # as in `Quadratic`
            for place in range(width):
                dot(hessian, place, params, at_zero[place], gradient[place])
            return
        if end - begin < len(order):
            weight = 1.0 if summed else 1 / (end - begin)
        for place in range(begin, end):
            soon = order[min(place + LOOK_AHEAD, len(order) - 1)]
            prefetch(target, soon)
            for cell in (0, width // 2, width - 1):
                prefetch(design, soon * width + cell)
            dot(design, order[place], params, from_y * target[order[place]], slopes)
            share = weight * weights[order[place]] if len(weights) else weight
            for run in range(runs):
                slopes[run] = share * slope(loss, slopes[run], target[order[place]])
            pull(design, order[place], slopes, gradient)
        for term in range(len(penalty)):
            dot(penalty, term, params, 0.0, slopes)
            for run in range(runs):
                slopes[run] *= 2 * (end - begin) / len(order) if summed else 2.0
            pull(penalty, term, slopes, gradient)

    def take_losses(loss: Any, objective: Any, params: Any, losses: Any, errors: Any) -> None:
        design, target, weight, weights, penalty = objective[:5]
        for run in range(len(losses)):
            losses[run] = 0.0
        for point in range(len(target)):
            dot(design, point, params, from_y * target[point], errors)
            share = weight * weights[point] if len(weights) else weight
            for run in range(len(losses)):
                losses[run] += share * value(loss, errors[run], target[point])
        for term in range(len(penalty)):
            dot(penalty, term, params, 0.0, errors)
            for run in range(len(losses)):
                losses[run] += errors[run] ** 2

    return compiled(add_gradient), compiled(take_losses)


def _of_one_row(kind: type[Loss]) -> tuple[Compiled, Compiled]:
    """Its cost and its slope, from its sum and its y."""
    slope = compiled(kind.slope)
    if issubclass(kind, Logistic):
        predict = compiled(kind.predict)
        return compiled(kind.cost), compiled(lambda loss, score, y: slope(loss, predict(loss, score) - y))
    value = compiled(kind.value)
    return compiled(lambda loss, error, y: value(loss, error)), compiled(lambda loss, error, y: slope(loss, error))


@cache
def _products(lone: int) -> tuple[Compiled, Compiled]:
    def dot(matrix: Any, row: int, params: Any, start: float, out: Any) -> None:
        """out = start + matrix[row] @ params"""
        for run in range(len(out)):
            out[run] = start
        odd = len(params) % 4
        for at in range(odd):
            entry = matrix[row, at]
            for run in range(len(out)):
                out[run] += entry * params[at, run]
        for at in range(odd, len(params), 4):  # four at a time, since storing a sum takes longer than adding to it
            entries, a, b, c, d = matrix[row, at:], params[at], params[at + 1], params[at + 2], params[at + 3]
            first, second, third, fourth = entries[0], entries[1], entries[2], entries[3]
            for run in range(len(out)):
                out[run] += first * a[run] + second * b[run] + third * c[run] + fourth * d[run]

    def lone_dot(matrix: Any, row: int, params: Any, start: float, out: Any) -> None:
        for place in range(lone):
            start += matrix[row, place] * params[place, 0]
        out[0] = start

    def pull(matrix: Any, row: int, slopes: Any, gradient: Any) -> None:
        """gradient += outer(matrix[row], slopes)"""
        for place in range(lone if lone else len(gradient)):
            entry = matrix[row, place]
            for run in range(1 if lone else len(slopes)):
                gradient[place, run] += entry * slopes[run]

    return compiled(lone_dot if lone else dot, summing=True), compiled(pull, summing=True)
