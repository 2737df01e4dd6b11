"""What Numba needs in order to compile a part's methods as they stand. Needs the `fast` extra."""

from collections import namedtuple
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.extending import intrinsic, overload, overload_method

from gd_regression.support.part import Part

Compiled = Callable[..., Any]


def compiled(function: Compiled, *, inner: bool = True, **options: Any) -> Compiled:
    """Overflow gives infinity, as in NumPy. Nothing may allocate, so no array's references need counting."""
    result: Compiled = njit(
        function, error_model="numpy", no_cpython_wrapper=inner, no_cfunc_wrapper=True, _nrt=False, **options
    )
    return result


def as_record(part: Part) -> Any:
    """A named tuple of the part's settings, to stand in for `self`."""
    kind: type = type(part)
    return _record_type(kind, tuple(part.settings))(**part.settings)


@cache
def _record_type(part: type, keys: tuple[str, ...]) -> Any:
    # The extra field keeps the tuple from being empty or all of one type, which Numba treats differently.
    record: Any = namedtuple(part.__name__, [*keys, "padding_"], defaults=[None])  # type: ignore[misc]
    setattr(record, "part", part)  # noqa: B010 (mypy knows only a named tuple's own fields)
    return record


@overload_method(types.NamedTuple, "multiplier")  # type: ignore[untyped-decorator]
def _multiplier(self: Any, step: Any, length: Any) -> Any:
    """Let `Schedule.at` call `self.multiplier` on a record."""
    method = compiled(self.instance_class.part.multiplier)

    def multiplier(self: Any, step: Any, length: Any) -> Any:
        return method(self, step, length)

    return multiplier


@overload(np.clip)  # type: ignore[untyped-decorator]
def _clip(a: Any, a_min: Any, a_max: Any) -> Any:
    """Numba knows `np.clip` only for arrays."""

    def clip(a: Any, a_min: Any, a_max: Any) -> Any:
        return a_min if a < a_min else a_max if a > a_max else a

    return clip if isinstance(a, types.Float) else None


@cache
def tuple_access(size: int) -> tuple[Compiled, Compiled]:
    """Functions that read and write a state tuple of this size in the array `states[:, row, run]`."""
    if not size:
        return compiled(lambda states, row, run: ()), compiled(lambda states, row, run, state: None)
    read_rest, write_rest = tuple_access(size - 1)

    def read(states: Any, row: int, run: int) -> Any:
        return read_rest(states, row, run) + (states[size - 1, row, run],)  # noqa: RUF005 (Numba cannot unpack)

    def write(states: Any, row: int, run: int, state: Any) -> None:
        write_rest(states, row, run, state)
        states[size - 1, row, run] = state[size - 1]

    return compiled(read), compiled(write)


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Ask the processor to start fetching `array.flat[index]`. Waiting for a shuffled row is most of a step."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), ir.IntType(8).as_pointer())
        word = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        for_reading, keep_close, is_data = word(0), word(3), word(1)
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, for_reading, keep_close, is_data])

    return types.void(array, types.intp), generate
