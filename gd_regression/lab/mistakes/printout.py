"""A history as any language prints it, turned into columns of numbers that know how many digits they have."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from gd_regression.support.arrays import Array
from gd_regression.support.display import counted
from gd_regression.support.errors import InputError, listing, refuse_above

MAX_CHARACTERS = 20_000_000
TOKEN = re.compile(
    r"([-+]?(?:(?:\d+\.?\d*|\.\d+)(?:[ed][-+]?\d+)?|(?:nan|inf(?:inity)?|na|null)\b|∞)|#(?:num|value|div/0)!)"
    r"|([^\W\d]\w*(?:\^\d+)?)",
    re.IGNORECASE,
)
ELISION = r"\n *\.\.\.,?\r?\n *\[ *[-\d]"
"""How NumPy prints the middle of a long array."""
CLUTTER = [
    (r"−", "-"),
    (r"(?i)\b(nan|inf)x\b", r"\1 x"),  # y = nanx + nan
    (r"(?<=\d)·(?=\d)", "."),  # as a workbook's numbers are spelt
    (r"\x1b\[[\d;]*m", ""),  # colours
    (r"(?m)^\[1\] (?!.*=)", ""),  # R's place in a vector
    (r"\b(?:np\.\w+|array|tensor|Array)\(|\b(?:dtype|grad_fn|requires_grad|device)=[^,)]+", " "),
    (r"(?<=[^\W\d])[\[(](\d+)[\])](?= *[=:])", r"\1"),  # theta[0] = is a name
    (r"(?<=\d)(?: */ *| of )\d+\b(?![.,]\d)", ""),  # epoch 10/500
    (r"(?:\d{4}-\d\d-\d\d[ T])?\d\d:\d\d:\d\d(?:[.,]\d+)?", ""),  # the time in a log
    (r"([-+]) (?=\d)(?<=\d . )|([-+]) (?=\d)(?<=x . )", r"\1\2"),  # y = 2x - 3
]


class Line(NamedTuple):
    number: int
    labels: tuple[str, ...]
    """For each cell, the last word before it."""
    cells: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Printout:
    names: tuple[str, ...]
    values: Array
    slack: Array
    """Half a unit in each number's last digit."""
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: str, size: int) -> Printout:
        """Each row must hold at least `size` numbers."""
        refuse_above(MAX_CHARACTERS, len(text), "characters of history", "Give its first few thousand rows.")
        text, *after_gap = re.split(ELISION, text, maxsplit=1)
        texts = _tidied(text).splitlines()
        lines = [line for place, each in enumerate(texts, 1) if (line := _line(place, each)).cells]
        if len(lines) > 1 and _is_numbering(*lines[:2]):
            lines = lines[1:]
        # Only brackets, words or gaps can tie lines into one row. A bare list of losses is not pairs of parameters.
        bare = "[" not in text and bool(lines) and lines[-1].number - lines[0].number < len(lines)
        rows, used = _rows(lines, 1 if bare else size, size)
        if not rows:
            raise InputError(f"The history has no rows of numbers. Print the {counted(size, 'parameter')} each update.")
        header = next((at for at in range(rows[0].number - 1, 0, -1) if re.search(r"\w", texts[at - 1])), 0)
        names = _header(texts[header - 1], len(rows[0].cells)) if header and not any(rows[0].labels) else None
        unused = [line.number for line in lines if line.number not in used and not (names and line.number == header)]
        note = f"Left out of the history, being unlike its other rows: line {listing(unused, 6)}."
        gap = f"The history was read as far as the ... on line {len(texts) + 1}, which hides how many rows it skips."
        notes = (note,) * bool(unused) + (gap,) * bool(after_gap)
        numbers = np.array([_number(cell) for row in rows for cell in row.cells]).reshape(len(rows), -1, 2)
        return cls(names or rows[0].labels, numbers[..., 0], numbers[..., 1], notes)


def _tidied(text: str) -> str:
    for pattern, replacement in CLUTTER:
        text = re.sub(pattern, replacement, text)
    if "\n" not in text.strip():  # a whole list, printed at once
        text = re.sub(r"(?<=[\])}]), *(?=[\[({])", "\n", text)
    # A comma is part of a number only if something else keeps the numbers apart.
    last = [line for line in text.splitlines() if re.search(r"\d,\d", line)][-3:]
    apart = all(re.search(r"\d[^\d]*(?:[;\s|]|\",|,\")[^\d]*\d", line) for line in last)
    if last and apart and not re.search(r"\.\d*,[-\d]", text):
        if re.search(r"(?<![\d.])\d+\.\d+(?![\d.]*,\d)", text):
            return re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
        return re.sub(r"(?<=\d),(?=\d)", ".", re.sub(r"(?<=\d)\.(?=\d)", "", text))
    return text


def _line(number: int, text: str) -> Line:
    label, labels, cells = "", [], []
    for cell, word in TOKEN.findall(text):
        if word:
            label = word
        else:
            labels.append(label)
            cells.append(cell)
    return Line(number, tuple(labels), tuple(cells))


def _is_numbering(first: Line, second: Line) -> bool:
    """A frame with no names writes 0,1,2 above its start row."""
    starts = all(re.fullmatch(r"-?\d+(\.0)?", cell) for cell in second.cells) and "." in second.cells[-1]
    return starts and first.cells == tuple(map(str, range(len(first.cells)))) and not any(first.labels)


def _rows(lines: list[Line], fewest: int, size: int) -> tuple[list[Line], set[int]]:
    """The rows of the usual shape, and the lines in them. One row may be printed over several lines."""
    counts = Counter(line.labels for line in lines)
    most = max(counts.values(), default=0)
    usual = {labels for labels, count in counts.items() if count >= max(most / (size + 1), 2)}
    lines = [line for line in lines if line.labels in (usual or {max(reversed(counts), key=len)})]
    groups: list[list[Line]] = []
    for line in lines:
        blanks = not any(line.labels) and len(line.cells) >= fewest and not any(lines[0].labels)
        begins = blanks or line.labels == lines[0].labels
        if not groups or (begins and (any(line.labels) or sum(len(each.cells) for each in groups[-1]) >= fewest)):
            groups.append([])
        groups[-1].append(line)
    rows = [group[0] if len(group) == 1 else _joined(group) for group in groups]
    shapes = Counter(row.labels for row in rows).most_common(1)
    kept = [place for place, row in enumerate(rows) if row.labels == shapes[0][0]]
    return [rows[place] for place in kept], {line.number for place in kept for line in groups[place]}


def _joined(lines: list[Line]) -> Line:
    return Line(lines[0].number, sum((line.labels for line in lines), ()), sum((line.cells for line in lines), ()))


def _header(text: str, width: int) -> tuple[str, ...] | None:
    """The names of the columns. That of an index in front may be missing."""
    for separator in (r"\t", r";", r"\|", r",", r"\s{2,}", r"\s"):
        names = [name for piece in re.split(separator, text) if (name := piece.strip(" \t\"'#\ufeff"))]
        if len(names) == width or len(names) == width - 1 > 1:
            return ("",) * (width - len(names)) + tuple(names)
    return None


def _number(cell: str) -> tuple[float, float]:
    """Its value, and half a unit in its last digit."""
    if not (cell[-1].isdigit() or cell[-1] == "."):
        return np.nan, 0.0
    digits, _, power = cell.lower().replace("d", "e").partition("e")
    whole, point, decimals = digits.partition(".")
    # R's signif and a spreadsheet pad a long number with zeros, which are not known digits.
    zeros = 0 if point or len(whole) < 6 else len(whole) - len(whole.rstrip("0"))
    return float(f"{digits}e{power or 0}"), float(f"0.5e{int(power or 0) - len(decimals) + zeros}")


def as_text(history: Any, size: int) -> str:
    """A list, an array, a dict of columns or a frame, as it would be printed in full."""
    if hasattr(history, "columns"):
        history = {name: history[name] for name in history.columns}
    if isinstance(history, Mapping):
        if len({len(column) if hasattr(column, "__len__") else -1 for column in history.values()} - {-1}) != 1:
            raise InputError("The history's columns must be lists of one length. Give a value for every step in each.")
        columns = {name: column for name, column in history.items() if hasattr(column, "__len__")}
        rows = [list(_cells(row)) for row in zip(*columns.values(), strict=True)]
        names = [str(name) for name, column in columns.items() for first in list(column)[:1] for _ in _cells(first)]
        named = all(isinstance(name, str) for name in columns)
        return "\n".join("\t".join(row) for row in [names] * named + rows)
    if not np.iterable(history):
        raise InputError(
            f"A {type(history).__name__} is no history. Give a list, an array, text, a file or a function."
        )
    rows = [list(_cells(row)) for row in history]
    if len({len(row) for row in rows}) == 1 and len(rows) <= size + 2 < len(rows[0]) - 3:  # a list for each parameter
        rows = [list(row) for row in zip(*rows, strict=True)]
    return "\n".join("\t".join(row) for row in rows)


def _cells(value: Any) -> Iterator[str]:
    if isinstance(value, Real | str):
        yield str(value)
    elif isinstance(value, Mapping):
        yield from (f"{key} = {' '.join(_cells(each))}" for key, each in value.items())
    elif hasattr(value, "tolist"):
        yield from _cells(value.tolist())
    elif np.iterable(value):
        yield from (cell for each in value for cell in _cells(each))
    else:
        yield "nan" if value is None else str(value)
