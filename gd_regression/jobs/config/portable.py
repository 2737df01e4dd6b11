"""A job's settings in a form that repeats it from a file: for results.json, and for `--save-config`."""

import os
from pathlib import Path
from typing import Any

from gd_regression.data.examples import EXAMPLES
from gd_regression.jobs.config.points import as_inline
from gd_regression.jobs.config.settings import DESTINATIONS, ORIGIN, Settings
from gd_regression.jobs.job import Job
from gd_regression.lab.options import parse_rate
from gd_regression.support.spelling import plain

NOT_CARRIED = {*DESTINATIONS, *ORIGIN, "as_json", "pictures", "data", "points"}
OF_A_FILE = {"sheet", "encoding", "names", "category", "missing"}


def portable(job: Job, folder: Path) -> dict[str, Any]:
    """The settings for a file in `folder`. They say what to compute, and nothing of where to put it."""
    values = {key: plain(value) for key, value in job.given.items() if key not in NOT_CARRIED}
    if "lr" in values:
        values["lr"] = [parse_rate(rate) for rate in values["lr"]]
    if job.table_file:
        return {"data": relative(job.table_file, folder)} | values
    if isinstance(job.table, str) and job.table in EXAMPLES:
        return {"data": job.table} | values
    return {key: value for key, value in values.items() if key not in OF_A_FILE} | _with_points(job)


def _with_points(job: Job) -> dict[str, Any]:
    """Data from memory or a pipe cannot be opened again, so the points themselves are kept."""
    points = job.data.complete
    columns = {"y": points.target.name, "x": points.x_names}
    columns |= {"weights": points.weights.name} if points.weights else {}
    return dict(plain(job.data.shape | columns)) | {"points": as_inline(points)}


def in_order(values: dict[str, Any]) -> dict[str, Any]:
    """One order, however the settings were given: the table first, and the long entries last."""
    keys = dict.fromkeys(["name", "data", "y", "x", *Settings.model_fields])
    return {key: values[key] for key in sorted(keys, key=lambda key: key in ("runs", "points")) if key in values}


def relative(path: Path, folder: Path) -> str:
    """Relative, so that a project can be moved or shared."""
    try:
        return Path(os.path.relpath(path.resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return path.resolve().as_posix()
