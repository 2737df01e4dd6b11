"""Before any work, refuse whatever would keep a job's files from being written."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from gd_regression.jobs.config.starter import check_starter_path
from gd_regression.jobs.job import Job
from gd_regression.jobs.output.folder import check_folder, checksum
from gd_regression.pictures.animation import check_output as check_animation_path
from gd_regression.support.errors import InputError
from gd_regression.support.files import PathLike, is_file, writing
lazy from gd_regression.jobs.output.model_file import check_model_path

LONGEST_HEADER = 1_000_000


def check_destinations(job: Job, names: Sequence[str] = ()) -> None:
    """`names` are those of the files in the results folder."""
    settings = job.settings
    paths = [Path(path) for path in (settings.save, settings.output, settings.save_config) if path]
    if job.folder:
        paths += [job.folder, *(job.folder / name for name in names)]
    _refuse_clashes(paths, job.inputs)
    if job.folder:
        check_folder(job.folder, names, job.inputs)
    if settings.save:
        check_model_path(settings.save)
    if settings.output:
        check_animation_path(settings.output)
        if "output" not in job.options:
            _refuse_strangers(Path(settings.output))
    if settings.save_config:
        check_starter_path(Path(settings.save_config))


def _refuse_clashes(paths: list[Path], inputs: list[Path]) -> None:
    places = [Path(os.path.realpath(path)) for path in paths]
    for path, place in zip(paths, places, strict=True):
        if place in inputs:
            raise InputError(f"Writing {path} would overwrite the input itself. Choose another name.")
        if places.count(place) > 1:
            raise InputError(f"{path} is named for two different outputs. Give each a name of its own.")


def check_predictions_path(path: PathLike, target: str) -> None:
    """Predictions replace only earlier predictions, known by the names of their last columns."""
    if not is_file(path):
        return
    with Path(path).open(encoding="utf-8", errors="replace") as stream:
        header = stream.readline(LONGEST_HEADER)
    added = rf'\Wpredicted_({re.escape(target)}|.*\Wlower_95(_\d+)?\Wupper_95)(_\d+)?"?$'
    if header and not re.search(added, header):
        raise InputError(f"{path} exists and holds no earlier predictions, so it stays as it is. Choose another name.")


def leave_receipt(job: Job) -> None:
    """Where a config names the animation, or is about to, record its checksum, so that the config may replace it."""
    if (path := job.settings.output) and ("output" not in job.options or job.settings.save_config):
        with writing(receipt := _receipt(Path(path))):
            receipt.unlink(missing_ok=True)  # or a link of that name would be followed
            receipt.write_text(checksum(Path(path)))


def _refuse_strangers(path: Path) -> None:
    """A config may come from anyone, so its path is no permission to replace the user's file."""
    receipt = _receipt(path)
    if path.exists() and not (is_file(receipt) and receipt.read_bytes() == checksum(path).encode()):
        raise InputError(
            f"The config would replace {path}, which it did not write. Move that file, or name the output with -o."
        )


def _receipt(path: Path) -> Path:
    return path.with_name(f".{path.name}.gd-regression")
