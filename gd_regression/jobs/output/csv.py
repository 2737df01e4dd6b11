"""Write a table back as CSV, with columns added."""

from collections.abc import Mapping, Sequence
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gd_regression.jobs.output.records import FORMULA, HARMLESS, QUOTED
from gd_regression.support.arrays import Array
from gd_regression.tables import arrow
from gd_regression.tables.table import Table

CELLS_A_BLOCK = 500_000


def write_csv(stream: BinaryIO, table: Table, added: Mapping[str, Array | list[str | None]]) -> None:
    """Write every row of `table`, then the added columns (gaps as empty), in UTF-8 and the table's own dialect."""
    cells = table.cells()
    _write_rows(stream, [_as_text(arrow.texts([name])) for name in (*table.all_names, *added)], table.delimiter)
    size = 1 + CELLS_A_BLOCK // (len(table.all_names) + len(added))
    for start in range(0, len(cells), size):
        copied = [_as_text(column) for column in cells.slice(start, size).combine_chunks().columns]
        numbers = [_spelt(values[start : start + size], table.decimal) for values in added.values()]
        _write_rows(stream, [*copied, *numbers], table.delimiter)


def _as_text(cells: arrow.Texts) -> arrow.Texts:
    """Put an apostrophe before whatever a spreadsheet would run as a formula."""
    if _are_plain_numbers(cells):
        return cells
    risky = arrow.matches(cells, FORMULA)
    for harmless in HARMLESS:
        if risky.any():
            risky = risky & ~arrow.matches(cells, harmless)
    if not risky.any():
        return cells
    return pc.if_else(arrow.from_numpy(risky), pc.utf8_replace_slice(cells, 0, 0, "'"), cells)


def _are_plain_numbers(cells: arrow.Texts) -> bool:
    """Digits and points, with a minus only in front. To see that in their bytes is far quicker than any pattern."""
    signs = arrow.end_to_end(cells).translate(None, b"0123456789.")
    return not signs or signs == b"-" * int(arrow.mask(pc.starts_with(cells, "-")).sum())


def _spelt(values: Array | list[str | None], decimal: str) -> arrow.Texts:
    if isinstance(values, list):
        return _as_text(arrow.texts([name or "" for name in values]))
    text, gaps = arrow.from_numpy(values).cast(pa.string()), np.isnan(values)
    text = text if decimal == "." else pc.replace_substring(text, ".", decimal)
    return pc.if_else(arrow.from_numpy(gaps), _scalar(""), text) if gaps.any() else text


def _write_rows(stream: BinaryIO, columns: Sequence[arrow.Texts], delimiter: str) -> None:
    *fields, last = (_quoted(column, QUOTED + delimiter) for column in columns)
    last = pc.binary_join_element_wise(last, _scalar("\n"), _scalar(""))
    stream.write(arrow.end_to_end(pc.binary_join_element_wise(*fields, last, _scalar(delimiter))))


def _quoted(cells: arrow.Texts, special: str) -> arrow.Texts:
    if not arrow.hold_any(cells, special):
        return cells
    needed, quote = arrow.matches(cells, f"[{special}]"), _scalar('"')
    wrapped = pc.binary_join_element_wise(quote, pc.replace_substring(cells, '"', '""'), quote, _scalar(""))
    return pc.if_else(arrow.from_numpy(needed), wrapped, cells)


def _scalar(text: str) -> object:
    return arrow.texts([text])[0]
