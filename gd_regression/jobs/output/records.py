"""Our own tables as CSV: a label or two, then numbers. A user's table needs pyarrow, which is slow to import."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from pydantic_core import to_json

from gd_regression.support.arrays import Array
from gd_regression.tables.values.spelling import NUMBER

FORMULA = r"^\s*[-+=@]"
"""A spreadsheet would run a cell that begins so, unless it is harmless. An apostrophe before it keeps it text."""
HARMLESS = (r"^-[0-9.]+$", f"{NUMBER['.']}|{NUMBER[',']}|^[-+]+$")
"""The second is slow to compile."""
QUOTED = '"\r\n;\t'
"""Beside the delimiter. A spreadsheet may split on semicolons and tabs unasked."""


def write_records(path: Path, names: Sequence[str], groups: Iterable[tuple[Sequence[str], Array]]) -> None:
    """Each group is some labels, and the rows of numbers that share them. NaN is left empty."""
    with path.open("wb") as stream:
        stream.write(_texts(names) + b"\n")
        for labels, rows in groups:
            start = _texts(labels)
            stream.writelines(b"%b,%b\n" % (start, _numbers(row)) for row in rows)


def _texts(cells: Sequence[str]) -> bytes:
    return ",".join(map(_text, cells)).encode(errors="replace")


def _text(cell: str) -> str:
    if re.match(FORMULA, cell) and not any(re.match(pattern, cell) for pattern in HARMLESS):
        cell = f"'{cell}"
    return '"' + cell.replace('"', '""') + '"' if set(cell) & {*QUOTED, ","} else cell


def _numbers(row: Array) -> bytes:
    """JSON has the shortest digits that read back the same, as `repr` does, in a fifth of the time."""
    cells = to_json(row.tolist())[1:-1] + b","
    return cells.replace(b".0,", b",").replace(b"NaN", b"").replace(b"Infinity", b"inf")[:-1]
