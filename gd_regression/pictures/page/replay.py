"""A config that trains the same runs again."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.data.examples import EXAMPLES
from gd_regression.lab.options import Options
from gd_regression.lab.runs import Run
from gd_regression.pictures.layout.axis import DAY
from gd_regression.support.spelling import as_flags, as_toml, plain
from gd_regression.tables.column import Column

MOST_CELLS = 5_000
"""So many points go into the config, if the page draws them all anyway. A page is passed on; a table may be private."""
COMMAND = "gd-regression run replay.toml"


def replay(runs: Sequence[Run]) -> tuple[str, str]:
    """The command, and the config it reads."""
    data = runs[0].problem.data
    command, table, points = _table(data)
    usual = Options(lr=(), seed=data.shape["seed"])  # the seed that chose the held-out rows stands above the runs
    entries = [plain({"name": run.name} | run.settled.keywords(against=usual)) for run in runs]
    shared = {key: value for key, value in entries[0].items() if all(entry.get(key) == value for entry in entries)}
    shared = {key: value for key, value in shared.items() if key not in ("name", "lr", "seed")}
    tables = [as_toml(table | shared)]
    tables += ["[[runs]]\n" + as_toml({key: entry[key] for key in entry if key not in shared}) for entry in entries]
    if points:
        tables.append("[points]\n" + as_toml(points))
    return command, "\n".join(tables)


def _table(data: Dataset) -> tuple[str, dict[str, Any], dict[str, Any]]:
    """How the replay gets its data: the command, the config's keys, and any points that go into it."""
    reading, columns = dict(data.reading), data.complete.originals
    source = reading.pop("source", None)
    keys = {"x": data.complete.x_names, "y": data.target}
    keys |= {"weights": data.complete.weights.name} if data.complete.weights else {}
    usual = {"degree": EXAMPLES[source].degree if source in EXAMPLES else 1, "intercept": True, "seed": 0}
    keys |= {key: value for key, value in data.shape.items() if value != usual.get(key)}
    if source in EXAMPLES:
        return COMMAND, {"data": source} | keys | reading, {}
    if data.complete.notes_on_codes():  # numbers that were taken as they stand, though a table's would be doubted
        reading.setdefault("missing", "none")
    categories = [column.name for column in data.complete.columns if column.levels]
    drawn = len(columns) <= 3 and data.rows_used == len(data) and not categories
    if drawn and len(data) * len(columns) <= MOST_CELLS:
        keys |= {"missing": "none"} if "missing" in reading else {}
        return COMMAND, keys, {column.name: _cells(column) for column in columns}
    if not source:  # in memory, a column of numbers can be categories by its type alone
        reading["category"] = categories
    return f"{COMMAND} {as_flags({'data': source or 'YOUR_TABLE'} | reading)}", keys, {}


def _cells(column: Column) -> list[Any]:
    """As a reader would type them."""
    if column.levels:
        return [column.levels[int(code)] for code in column.values]
    if column.kind == "date":
        moments = (column.values * DAY).round().astype(np.int64).astype("datetime64[s]")
        return [str(moment).removesuffix("T00:00:00") for moment in moments]
    return [int(value) if value.is_integer() and abs(value) < 1e15 else value for value in column.values.tolist()]
