"""history.csv: every recorded step of every run."""

from pathlib import Path

import numpy as np

from gd_regression.jobs.output.records import write_records
from gd_regression.lab.runs import Run, Runs
from gd_regression.support.arrays import Array

HISTORY_FILE = "history.csv"
MEASURES = ("run", "step", "rate", "loss", "gap", "intercept")
HELD_OUT = "held_out_loss"


def write_history(runs: Runs, path: Path) -> None:
    features = list(dict.fromkeys(name for run in runs for name in run.features))
    extra = [HELD_OUT] if runs.data.held_out else []  # last, so that the other columns keep their places
    names = [
        *MEASURES,
        *(f"coefficient of {name}" if name in (*MEASURES, *extra) else name for name in features),
        *extra,
    ]
    write_records(path, names, (([run.name], _rows(run, features)) for run in runs))


def _rows(run: Run, features: list[str]) -> Array:
    coefficients = np.full((len(run.recorded), len(features)), np.nan)
    coefficients[:, [features.index(name) for name in run.features]] = run.path[:, 1:]
    rates = np.append(np.nan, run.rates[1:])  # no update led to the start
    rows = np.column_stack([run.recorded, rates, run.affordable_losses, run.gaps, run.path[:, 0], coefficients])
    if run.held_out_losses is not None:
        rows = np.column_stack([rows, run.held_out_losses])
    return rows[: run.finite_rows]
