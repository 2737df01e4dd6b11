"""Call a user's methods, and say plainly when they misbehave. `check` is built from these."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from gd_regression.support.arrays import Array
from gd_regression.support.display import number


class Fault(Exception):
    """What is wrong with a part, and the remedy."""


def called(method: Callable[..., Any], *arguments: Any) -> Any:
    """The method's result, provided that it neither raises nor changes the arrays it was given."""
    held = [(array, array.copy()) for array in _arrays(arguments)]
    try:
        result = method(*arguments)
    except Exception as error:
        raise Fault(f"{method.__name__} raised {type(error).__name__}: {error}") from error
    for array, before in held:
        for place in mismatches(array, before):
            raise Fault(
                f"{method.__name__} changed its input from {number(before[place])} to {number(array[place])}. "
                "Make a new array: write x = x * 2, not x *= 2."
            )
    return result


def with_state(method: Callable[..., Any], *arguments: Any) -> tuple[Any, Any]:
    """The result of a method that returns an answer and a state."""
    return pair(method.__name__, called(method, *arguments))


def pair(name: str, result: Any) -> tuple[Any, Any]:
    if not (isinstance(result, tuple | list) and len(result) == 2):
        raise Fault(f"{name} must return two things, its answer and the state. End it with `, state`.")
    return result[0], result[1]


def shaped(name: str, answer: Any, shape: tuple[int, ...]) -> Array:
    """A copy of the answer, which must be real numbers in this shape."""
    if not isinstance(answer, np.ndarray | np.number | float | int) or np.asarray(answer).dtype.kind not in "fiub":
        raise Fault(f"{name} returned a {type(answer).__name__}. Return {'an array' if shape else 'a real number'}.")
    if np.shape(answer) != shape:
        wanted = f"one number for each it is given, in the shape {shape}" if shape else "one number"
        raise Fault(f"{name} returned the shape {np.shape(answer)}. Return {wanted}.")
    return np.array(answer, dtype=np.float64)


def repeatable(trial: Callable[[Any], Array], inputs: Any) -> Array:
    """The trial's answers, which must be the same a second time: one part serves many runs."""
    first, second = trial(inputs), trial(inputs)
    for place in mismatches(first, second):
        raise Fault(
            f"the same inputs gave {number(first[place])} and then {number(second[place])}. "
            "Keep whatever it remembers in the state, not on self."
        )
    return first


def require_finite(name: str, answers: Array, what: str, inputs: Array) -> None:
    for place in map(tuple, np.argwhere(~np.isfinite(answers))):
        raise Fault(f"{name} gives {answers[place]} for {what} of {number(inputs[place])}. Keep it finite there.")


def require_elementwise(trial: Callable[[Array], Array], inputs: Array, vector: bool = True) -> None:
    """Each series along the first axis must fare the same in company as alone: as a `vector` of one, or a number."""
    try:
        together = trial(inputs)
    except Fault as fault:
        raise Fault(f"it claims to be elementwise, but given many runs at once, {fault}") from fault.__cause__
    for cell in np.ndindex(inputs.shape[1:]):
        series, among = inputs[:, *cell], together[:, *cell]
        alone = trial(series[:, None] if vector else series).ravel()
        for place in mismatches(alone, among):
            raise Fault(
                f"it claims to be elementwise, but gives {number(alone[place])} for a number on its own and "
                f"{number(among[place])} for the same number beside others. Drop the claim."
            )


def mismatches(first: Array, second: Array) -> Iterator[tuple[int, ...]]:
    """The places where two arrays differ by more than rounding."""
    return map(tuple, np.argwhere(~np.isclose(first, second, rtol=1e-9, atol=1e-14, equal_nan=True)))


def _arrays(value: object) -> Iterator[Array]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, tuple | list | Mapping):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _arrays(item)
