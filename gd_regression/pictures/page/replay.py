"""A config that trains the same runs again."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import tomli_w

from gd_regression.data.dataset import Dataset
from gd_regression.lab.runs import Run
from gd_regression.pictures.layout.axis import DAY
from gd_regression.tables.column import Column

MOST_CELLS = 5_000
"""So many points go into the config, if the page draws them all anyway. A page is passed on; a table may be private."""
COMMAND = "gd-regression run replay.toml"


def replay(runs: Sequence[Run]) -> tuple[str, str]:
    """The command, and the config it reads."""
    data = runs[0].plan.problem.data
    entries = [_settings(run) for run in runs]
    shared = {key: value for key, value in entries[0].items() if all(entry.get(key) == value for entry in entries)}
    shared = {key: value for key, value in shared.items() if key not in ("name", "lr", "seed")}
    tables = [_lines(_columns(data) | shared)]
    tables += [f"[[runs]]\n{_lines({key: entry[key] for key in entry if key not in shared})}" for entry in entries]
    columns = (*data.complete.columns, data.complete.target)
    drawn = len(columns) <= 3 and data.rows_used == len(data) and not any(column.levels for column in columns)
    if not drawn or len(data) * len(columns) > MOST_CELLS:
        return f"{COMMAND} --data YOUR_TABLE", "\n".join(tables)
    return COMMAND, "\n".join([*tables, f"[points]\n{_lines({column.name: _cells(column) for column in columns})}"])


def _columns(data: Dataset) -> dict[str, Any]:
    usual = {"degree": 1, "intercept": True, "test_size": None, "seed": 0}
    shape = {key: value for key, value in data.shape.items() if value != usual[key]}
    return {"x": [column.name for column in data.complete.columns], "y": data.target} | shape


def _settings(run: Run) -> dict[str, Any]:
    plan, problem = run.plan, run.plan.problem
    settings = {
        "name": run.name,
        "lr": run.lr,
        "optimizer": str(plan.optimizer),
        "schedule": str(plan.schedule),
        "loss": str(problem.loss),
        "ridge": problem.ridge,
        "steps": plan.steps,
        "start": plan.start.tolist() if plan.start.any() else "zeros",
        "scale": run.scale,
        "tolerance": plan.tolerance,
    }
    if plan.batches:
        settings |= {"batch_size": plan.batches.size, "shuffle": plan.batches.shuffle, "seed": plan.batches.seed}
    return settings


def _cells(column: Column) -> list[Any]:
    """As a reader would type them."""
    if column.kind == "date":
        moments = (column.values * DAY).round().astype(np.int64).astype("datetime64[s]")
        return [str(moment).removesuffix("T00:00:00") for moment in moments]
    return [int(value) if value.is_integer() and abs(value) < 1e15 else value for value in column.values.tolist()]


def _lines(values: dict[str, Any]) -> str:
    """A line for each key. The writer would give every item of a list a line of its own."""
    return tomli_w.dumps(values, indent=0).replace("[\n", "[").replace(",\n]", "]").replace(",\n", ", ")
