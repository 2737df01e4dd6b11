"""Before any work, refuse whatever would keep a job's files from being written."""

import os
from collections.abc import Sequence
from pathlib import Path

from gd_regression.jobs.config.starter import check_starter_path
from gd_regression.jobs.job import Job
from gd_regression.jobs.output.folder import check_folder
from gd_regression.jobs.output.model_file import check_model_path
from gd_regression.pictures.animation import check_output as check_animation_path
from gd_regression.support.errors import InputError


def check_destinations(job: Job, names: Sequence[str] = ()) -> None:
    """`names` are those of the files in the results folder."""
    settings = job.settings
    paths = [Path(path) for path in (settings.save, settings.output, settings.save_config) if path]
    if job.folder:
        paths += [job.folder, *(job.folder / name for name in names)]
    _refuse_clashes(paths, job.table_file)
    if job.folder:
        check_folder(job.folder, names)
    if settings.save:
        check_model_path(settings.save)
    if settings.output:
        check_animation_path(settings.output)
    if settings.save_config:
        check_starter_path(Path(settings.save_config))


def _refuse_clashes(paths: list[Path], table: Path | None) -> None:
    places = [Path(os.path.realpath(path)) for path in paths]
    for path, place in zip(paths, places, strict=True):
        if place == table:
            raise InputError(f"Writing {path} would overwrite the table itself. Choose another name.")
        if places.count(place) > 1:
            raise InputError(f"{path} is named for two different outputs. Give each a name of its own.")
