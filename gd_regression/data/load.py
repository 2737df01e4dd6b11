"""From a table to a dataset: choose y and x, and drop the rows with gaps."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from gd_regression.data.classes import are_words, two_classes
from gd_regression.data.codes import refuse_codes
from gd_regression.data.dataset import Dataset
from gd_regression.data.examples import DEFAULT_EXAMPLE, EXAMPLES
from gd_regression.data.expressions import Term
from gd_regression.data.points import Points
from gd_regression.support.errors import InputError, listing
from gd_regression.tables.column import Kind, Reading
from gd_regression.tables.options import ReadOptions
from gd_regression.tables.table import Table, is_table, open_table

Key = str | int


def load(
    source: Any = DEFAULT_EXAMPLE,
    x: Key | Sequence[Key] | None = None,
    y: Key | None = None,
    *,
    weights: Key | None = None,
    degree: int | Literal["auto"] | None = None,
    intercept: bool = True,
    test_size: float | None = None,
    test_rows: str | None = None,
    seed: int = 0,
    category: Key | Sequence[Key] | None = None,
    names: str | Sequence[str] | None = None,
    header: int | None = None,
    all_rows: bool = False,
    missing: str | float | Sequence[str | float] | None = None,
    sheet: Key | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    date_format: str | None = None,
) -> Dataset:
    """Read a dataset from a table file, `-` for standard input, a frame, a dict, or a built-in example's name.

    Columns are chosen by name, or by position from 1. Two columns need neither `x` nor `y`; with `y` alone, x is
    every other usable column. `weights` says how much each row counts. Each may be an expression, such as "log(z)".
    `category` marks columns whose numbers are codes, and `names` renames them all.
    `missing` lists the values that mean no value, such as -999, or is "none" if the numbers are all real.
    """
    options = ReadOptions(sheet, encoding, decimal, date_format, names, header, all_rows, missing)
    called = {"source": Path(source).name} if isinstance(source, str | Path) else {}
    if isinstance(source, str) and source in EXAMPLES and not Path(source).is_file():
        example = EXAMPLES[source]
        source = example.columns()
        y, degree = len(source) if y is None else y, example.degree if degree is None else degree
    table = open_table(source, options)
    terms = tuple(dict.fromkeys(Term.found(key, table) for key in _several(x)))
    chosen = list(dict.fromkeys(name for term in terms for name in term.columns))
    weighing = None if weights is None else _weights(weights, table)
    aside = weighing.columns if weighing else ()
    target = Term(_only_target(table, chosen, aside)) if y is None else Term.found(y, table)
    if target.steps in (term.steps for term in terms):
        raise InputError(f"{target.name} is both x and y. Choose different columns for --x and --y.")

    others = [] if chosen else [name for name in table.names if name not in target.columns + aside]
    if len(others) == 1:
        chosen, others = others, []
    kinds: dict[str, Kind] = dict.fromkeys(map(table.find, _several(category)), "category")
    as_given = isinstance(source, Mapping)
    kinds |= {weighing.name: "number"} if weighing and not weighing.formula else {}
    reading = _read(table, [*chosen, *aside], target, others, kinds)
    if not as_given:
        refuse_codes(reading)
    columns = tuple(reading.columns[name] for name in chosen + others if name in reading.columns)
    skipped = [f"Skipped {name}: {reason}." for name, reason in reading.skipped.items()]
    if not columns:
        taken = listing(dict.fromkeys(target.columns + aside))
        remedy = "Add one." if taken == target.name else "Name one with --x."
        raise InputError(" ".join([f"There is no usable column beside {taken} to be x.", *skipped, remedy]))

    given = Points(
        columns,
        target.column(reading.columns),
        weighing.column(reading.columns) if weighing else None,
        terms if any(term.formula for term in terms) else (),
    )
    given = given.copied() if is_table(source) else replace(given, lines=reading.lines, row_word=reading.row_word)
    points, dropped = given.complete()
    data = Dataset.of(
        points,
        len(given) - len(points),
        [*reading.notes, *skipped, *dropped, *(points.notes_on_codes() if as_given else ())],
        degree=1 if degree is None else degree,
        intercept=intercept,
        test_size=test_size,
        test_rows=test_rows,
        seed=seed,
    )
    data.reading = called | options.given() | ({"category": list(kinds)} if kinds else {})
    return data


def _weights(key: object, table: Table) -> Term:
    if not isinstance(key, str | int):
        raise InputError("weights names a column of the table. For an array of them, use Dataset(x, y, weights=…).")
    return Term.found(key, table)


def _several(keys: Any) -> list[Key]:
    if keys is None:
        return []
    return list(keys) if np.iterable(keys) and not isinstance(keys, str) else [keys]


def _read(table: Table, chosen: list[str], target: Term, others: list[str], kinds: dict[str, Kind]) -> Reading:
    if target.formula:
        return table.read([*chosen, *target.columns], others, kinds=kinds)
    try:
        return table.read([*chosen, target.name], others, kinds=kinds | {target.name: "number"})
    except InputError:
        if not are_words(lambda: table.read([target.name]).columns[target.name]):
            raise
    reading = table.read([*chosen, target.name], others, kinds=kinds)
    return replace(reading, columns=reading.columns | {target.name: two_classes(reading.columns[target.name])})


def _only_target(table: Table, chosen: list[str], aside: tuple[str, ...]) -> str:
    """The column to predict, where the table leaves no choice."""
    left = [name for name in table.names if name not in chosen and name not in aside]
    if len(left) == 1 or (len(left) == 2 and not chosen):
        return left[-1]
    if len(left) == 3 and not chosen and left[0] in table.read([], left[:1]).skipped:
        return left[-1]
    raise InputError(f"Say which column to predict with --y. The table has: {listing(table.names, 30)}.")
