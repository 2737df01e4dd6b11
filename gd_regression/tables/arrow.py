"""Between pyarrow, NumPy and Python, by raw buffers: pyarrow's own converters import pandas, which takes a second."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gd_regression.support.arrays import Array, Mask

Texts = Any
"""A pyarrow array of strings, whole or in chunks."""


def texts(cells: Iterable[str]) -> Texts:
    encoded = [cell.encode(errors="replace") for cell in cells]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int64)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers).cast(pa.string())


def joined(parts: Iterable[Texts]) -> Texts:
    return pa.chunked_array([chunk for part in parts for chunk in getattr(part, "chunks", [part])], pa.string())


def from_numpy(values: NDArray[Any]) -> Any:
    if values.dtype == np.bool_:
        return from_numpy(values.view(np.uint8)).cast(pa.bool_())
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def floats(array: Any) -> Array:
    """Any array that casts to doubles, with NaN for null. The result may be read-only."""
    array = array.cast(pa.float64(), safe=False)
    if array.null_count:
        array = pc.coalesce(array, from_numpy(np.array([np.nan]))[0])
    return _view(array, np.float64)


def mask(array: Any) -> Mask:
    return _view(array.cast(pa.uint8()), np.bool_)


def matches(cells: Texts, pattern: str) -> Mask:
    return mask(pc.match_substring_regex(cells, pattern))


def end_to_end(cells: Texts) -> bytes:
    """All the cells in UTF-8, with nothing between them. One search of this is far quicker than one in each cell."""
    parts = []
    for chunk in filter(len, getattr(cells, "chunks", [cells])):
        _, offsets, letters = chunk.buffers()
        first, last = np.frombuffer(offsets, np.int32)[[chunk.offset, chunk.offset + len(chunk)]]
        parts.append(memoryview(letters)[first:last])
    return b"".join(parts)


def hold_any(cells: Texts, characters: str) -> bool:
    letters = end_to_end(cells)
    return any(character.encode() in letters for character in characters)


def among(cells: Texts, words: Iterable[str]) -> Mask:
    """Which cells, in lower case, are one of the words."""
    return mask(pc.is_in(pc.ascii_lower(cells), value_set=texts(words)))


def nulled(cells: Texts, where: Mask) -> Texts:
    return pc.if_else(from_numpy(where), pa.nulls(1, cells.type)[0], cells)


def distinct(cells: Texts) -> tuple[Texts, NDArray[np.int32]]:
    """The different cells in order of appearance, and each cell's position among them."""
    different = pc.unique(cells)
    return different, _view(pc.index_in(cells, value_set=different), np.int32)


def _view(array: Any, dtype: Any) -> NDArray[Any]:
    if len(array) == 0:
        return np.empty(0, dtype)
    if isinstance(array, pa.ChunkedArray):
        array = array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * np.dtype(dtype).itemsize)
