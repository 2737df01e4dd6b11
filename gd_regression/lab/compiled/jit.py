"""What Numba needs in order to compile a part's methods as they stand. Needs the `fast` extra."""

from collections import namedtuple
from collections.abc import Callable
from functools import cache
from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, overload, overload_method

from gd_regression.support.arrays import Array
from gd_regression.support.part import Part

Compiled = Callable[..., Any]
CACHE_LINE = 64


def compiled(function: Compiled, *, inner: bool = True, summing: bool = False) -> Compiled:
    """Overflow gives infinity, as in NumPy. Nothing may allocate, so no array's references need counting.

    An `inner` function becomes part of its caller. One that is `summing` may add in any fixed order, as BLAS does.
    """
    result: Compiled = njit(
        function,
        error_model="numpy",
        fastmath={"reassoc", "contract"} if summing else False,
        forceinline=inner,
        nogil=not inner,
        no_cpython_wrapper=inner,
        no_cfunc_wrapper=True,
        _nrt=False,
    )
    return result


def read_only(array: Array) -> Array:
    """To Numba each layout is another type, and so is an array that can be written. Each would be compiled anew."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def aligned(shape: tuple[int, ...]) -> Array:
    """Zeros that start on a cache line, so that no vector straddles two."""
    room = np.zeros(prod(shape) + CACHE_LINE // 8)
    return room[-room.ctypes.data % CACHE_LINE // 8 :][: prod(shape)].reshape(shape)


def settings_of(part: Part) -> tuple[Any, ...]:
    """What fills its record. The extra field keeps a tuple from being empty or all of one type."""
    return (*part.settings.values(), None)


def record_of(part: Part) -> Any:
    """The type of a named tuple of the part's settings, to stand in for `self`."""
    kind: type = type(part)
    return _record_type(kind, tuple(part.settings))


@cache
def _record_type(part: type, keys: tuple[str, ...]) -> Any:
    record: Any = namedtuple(part.__name__, [*keys, "padding_"])  # type: ignore[misc]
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


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def local_array(typing_context: Any, rows: Any, columns: Any) -> Any:
    """An empty array of constant shape. The compiler knows that no other overlaps it, and may keep it in registers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(signature.return_type)(context, builder)
        data = cgutils.alloca_once(builder, ir.DoubleType(), rows.literal_value * columns.literal_value)
        data.align = CACHE_LINE
        sizes = (rows.literal_value, columns.literal_value, 8 * columns.literal_value, 8)
        height, width, stride, eight = (context.get_constant(types.intp, each) for each in sizes)
        layout = {"shape": [height, width], "strides": [stride, eight], "itemsize": eight}
        context.populate_array(array, data=data, meminfo=None, **layout)
        return array._getvalue()

    return types.float64[:, ::1](rows, columns), generate
