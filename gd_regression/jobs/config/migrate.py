"""Results of version 0.1.0, which read some tables otherwise, replay to the numbers that they hold.

A result's fingerprint tells whether a reading is the one that it came from, so each known difference is undone in turn.
"""

from collections.abc import Iterator
from contextlib import suppress
from itertools import compress, product
from typing import Any

from gd_regression.data.load import load
from gd_regression.jobs.config.points import MAX_INLINE_CELLS, all_inline, fingerprint
from gd_regression.jobs.config.settings import READING_KEYS
from gd_regression.jobs.config.validate import Values
from gd_regression.support.errors import InputError
from gd_regression.tables.column import folded
from gd_regression.tables.options import ReadOptions
from gd_regression.tables.table import open_table

ROWS: list[Values] = [{}, {"all_rows": True}]


def from_version_0_1(values: Values, features: list[str]) -> Values:
    """The settings that repeat an old result today. If none do, they stay as they are, and the job refuses."""
    if "data" in values and "fingerprint" in values:
        with suppress(InputError):
            values = next(_matching(values, features), values)
    if not values.get("intercept", True) and isinstance(points := values.get("points"), dict):
        categories = {
            name: column for name, column in points.items() if isinstance(column, dict) and "levels" in column
        }
        values = values | {"points": points | {name: each | {"zero_first": True} for name, each in categories.items()}}
    return values


def _matching(values: Values, features: list[str]) -> Iterator[Values]:
    for table, settings in _readings(values, features):
        with suppress(InputError):
            reading = {key: settings[key] for key in READING_KEYS if key in settings}
            data = load(table, settings.get("x"), settings.get("y"), category=settings.get("category"), **reading)
            points = data.complete
            if fingerprint(points) != values["fingerprint"]:
                continue
            zero_first = not values.get("intercept", True) and any(column.levels for column in points.columns)
            if table is values["data"] and not zero_first:
                yield settings
            of_the_file = {"data", "fingerprint", "category", *READING_KEYS}  # no option says it, so keep the points
            yield {key: value for key, value in values.items() if key not in of_the_file} | {
                "x": [column.name for column in points.columns],
                "y": data.target,
                "points": all_inline(points),
                "rows_dropped": data.rows_dropped,
            }


def _readings(values: Values, features: list[str]) -> Iterator[tuple[Any, Values]]:
    """Tables and settings to try, the plainest first."""
    yield values["data"], values
    options = {key: values[key] for key in READING_KEYS if key in values}
    used = {name for feature in features for name in (feature, feature.partition("=")[0])}
    with_counters: Values = {}
    with suppress(InputError):
        with_counters["x"] = [
            name for name in open_table(values["data"], ReadOptions(**options)).all_names if name in used
        ]
    ways = [
        {"missing": ["none"], **mark, **columns, **values}
        for columns, mark in product([{}, with_counters], [{}, {"decimal": "."}, {"decimal": ","}])
    ]
    for rows, settings in product(ROWS, ways):
        yield values["data"], settings | rows
    for rows in ROWS:
        with suppress(InputError):
            table = open_table(values["data"], ReadOptions(**options | rows))
            if (cells := table.cells()).num_rows * cells.num_columns <= MAX_INLINE_CELLS:
                for columns, settings in product(_misread(cells.to_pydict()), ways):
                    yield columns, {"decimal": table.decimal} | settings | {"sheet": None, "names": None}


def _misread(columns: dict[str, list[str]]) -> Iterator[dict[str, list[str]]]:
    """Without the rows that start with #; without a last row that adds up; with - missing and case ignored."""
    unhashed = [not cell.startswith("#") for cell in next(iter(columns.values()))]
    yield {name: list(compress(cells, unhashed)) for name, cells in columns.items()}
    yield {name: cells[:-1] for name, cells in columns.items()}
    firsts = {name: {folded(cell): cell for cell in reversed(cells)} | {"-": ""} for name, cells in columns.items()}
    yield {name: [firsts[name][folded(cell)] for cell in cells] for name, cells in columns.items()}
