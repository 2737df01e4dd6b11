"""Settings as plain values: for the config inside a result, and for `--save-config`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gd_regression.data.examples import EXAMPLES
from gd_regression.jobs.inline import as_inline
from gd_regression.jobs.job import SHAPE_KEYS, Job
from gd_regression.jobs.settings import RunSettings, Settings
from gd_regression.lab.request import DEFAULT_RATES, parse_rate
from gd_regression.support.errors import InputError
from gd_regression.support.files import atomic, check_writable
from gd_regression.support.part import Part

NOT_CARRIED = ("out", "output", "save", "save_config", "as_json", "pictures", "fingerprint", "data", "points")
STARTER_KEYS = {
    "optimizer": '"momentum:beta=0.5"',
    "schedule": '"cosine"',
    "loss": '"half-mse"',
    "steps": "200",
    "batch_size": "8",
    "start": '"random"',
    "scale": '"standard"',
}


def exported(job: Job, folder: Path) -> dict[str, Any]:
    """The job's settings, for a file in `folder`."""
    values = {key: value for key, value in _plain(job.settings).items() if key not in NOT_CARRIED}
    for run in values.get("runs", []):
        for key in run.keys() & _overridden(job):
            del run[key]
    if "lr" in values:
        values["lr"] = [parse_rate(rate) for rate in values["lr"]]
    if isinstance(job.source, str) and job.source in EXAMPLES and not Path(job.source).is_file():
        return {"data": job.source} | values
    if isinstance(job.source, str) and Path(job.source).is_file():
        return {"data": _relative(job.source, folder)} | values
    # Data from memory or a pipe cannot be opened again, so the points themselves are kept.
    data = job.data
    values = {key: value for key, value in values.items() if key not in job.settings.group("Reading")}
    shape = {key: data.shape[key] for key in SHAPE_KEYS if data.shape[key] is not None}
    columns = {"y": data.target, "x": [column.name for column in data.complete.columns]}
    return shape | values | columns | {"points": as_inline(data.complete) or {}}


def check_config_path(job: Job) -> None:
    path = job.settings.save_config
    if path:
        check_writable(path)
        if os.path.lexists(path):
            raise InputError(f"{path} exists already, and --save-config never overwrites. Choose another name.")


def save_config(job: Job) -> list[str]:
    """Write the config if one was asked for, and say so."""
    path = job.settings.save_config
    if not path:
        return []
    import tomli_w

    values = exported(job, Path(path).parent)
    if job.command in ("run", "animate") and not values.keys() & {"lr", "runs"} and len(job.requests()) == 1:
        values["lr"] = list(DEFAULT_RATES)
    hints = "".join(f"# {key} = {example}\n" for key, example in STARTER_KEYS.items() if key not in values)
    head = (
        f"# Use with: gd-regression {job.command} THIS_FILE\n"
        "# Any option may be a key here, and each [[runs]] table overrides them for one run. For example:\n"
    )
    check_config_path(job)
    with atomic(path) as draft:
        draft.write_text(f"{head}{hints}\n{tomli_w.dumps(values)}", encoding="utf-8")
    return [f"Wrote the config {path}."]


def plain(value: Any) -> Any:
    """A value made of what TOML and JSON hold."""
    match value:
        case RunSettings():
            return _plain(value)
        case Part():
            return {"name": value.name} | plain(value.settings)
        case type():
            return plain(value())
        case Mapping():
            return {key: plain(item) for key, item in value.items() if item is not None}
        case list() | tuple():
            return [plain(item) for item in value]
        case np.ndarray() | np.generic():
            return plain(value.tolist())
    return value if isinstance(value, str | int | float) else str(value)


def _plain(settings: RunSettings) -> dict[str, Any]:
    keys = [key for key in Settings.model_fields if key in settings.model_fields_set and key != "points"]
    return {key: plain(getattr(settings, key)) for key in keys}


def _overridden(job: Job) -> set[str]:
    keys = set(job.options) - {"name"}
    return keys | ({"steps", "epochs"} if keys & {"steps", "epochs"} else set())


def _relative(path: str, folder: Path) -> str:
    """Relative, so that a project can be moved or shared, and tells nothing of the machine it was made on."""
    try:
        return Path(os.path.relpath(Path(path).resolve(), folder.resolve())).as_posix()
    except ValueError:  # on another Windows drive
        return Path(path).resolve().as_posix()
