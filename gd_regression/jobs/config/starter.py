"""`--save-config`: a job's settings as a TOML config to edit."""

from pathlib import Path
from typing import Any

lazy import tomli_w

from gd_regression.jobs.config.portable import in_order, portable, relative
from gd_regression.jobs.job import Job
from gd_regression.lab.options import DEFAULT_RATES
from gd_regression.support.errors import InputError
from gd_regression.support.files import atomic, check_writable, is_file

SUGGESTED = {
    "optimizer": '"momentum:beta=0.5"',
    "schedule": '"cosine"',
    "loss": '"half-mse"',
    "steps": "200",
    "batch_size": "8",
    "start": '"random"',
    "scale": '"standard"',
}


def check_starter_path(path: Path) -> None:
    check_writable(path)
    if path.exists() or path.is_symlink():
        raise InputError(f"{path} exists already, and --save-config never overwrites. Choose another name.")
    if path.suffix.lower() != ".toml":
        raise InputError(f"A config is known by its ending, so {path} would be taken for a table. Name it .toml.")


def write_starter(job: Job, path: Path) -> None:
    values = _settings(job, path.parent)
    lines = [
        f"# Use with: gd-regression {job.command} THIS_FILE",
        "# Any option may be a key here, and each [[runs]] table overrides them for one run. For example:",
        *(f"# {key} = {example}" for key, example in SUGGESTED.items() if key not in values),
    ]
    if values.get("points") == {}:
        del values["points"]
        values["data"] = "-"
        lines.append("# The table was too large to keep here. Pipe it in, or put its path after data.")
    try:
        content = "\n".join([*lines, "", tomli_w.dumps(in_order(values))]).encode()
    except UnicodeEncodeError:
        raise InputError(f"Cannot write {path}: TOML cannot hold a file name that is not UTF-8. Rename it.") from None
    with atomic(path) as draft:
        draft.write_bytes(content)
        check_starter_path(path)  # again, since the work took time


def _settings(job: Job, folder: Path) -> dict[str, Any]:
    values = portable(job, folder)
    if job.command in ("run", "animate") and not values.keys() & {"lr", "runs"} and len(job.descents()) == 1:
        values["lr"] = list(DEFAULT_RATES)
    if job.command == "diagnose":
        if not isinstance(history := job.settings.history, str | Path) or not is_file(history):
            raise InputError("A config names its history's file. Give it as one, or leave out --save-config.")
        values["history"] = relative(Path(history), folder)
    if not job.settings.pictures:
        values["pictures"] = False
    return values | {
        key: relative(Path(job.given[key]), folder) for key in ("out", "output", "save") if key in job.given
    }
