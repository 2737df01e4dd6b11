"""The same runs as the main job, as one animation."""

from typing import Any

from gd_regression.jobs.config import checked
from gd_regression.jobs.export import check_config_path, save_config
from gd_regression.jobs.job import Job
from gd_regression.jobs.result import Result
from gd_regression.jobs.run import RunResult
from gd_regression.lab.runs import Run, Runs
from gd_regression.pictures.animation import Animation, check_output as check_format
from gd_regression.pictures.look import Look
from gd_regression.support.errors import InputError, listing
from gd_regression.support.files import check_output

LOOK_KEYS = ("fps", "frames", "size", "panels", "theme")


def animate(source: Any = None, **options: Any) -> Animation:
    """Animate finished runs, or train the runs of any source that `run` takes.

    The animation plays in a notebook, and `.save(path)` writes it as GIF, WebP, MP4 or HTML, or its last frame as
    PNG, SVG or PDF.
    """
    runs = _finished_runs(source)
    if runs is None:
        return animated(source, options).animation
    values = checked(options)
    output = values.pop("output", None)
    if values.keys() - LOOK_KEYS:
        foreign = listing(values.keys() - LOOK_KEYS)
        raise InputError(f"These runs are trained already, so {foreign} cannot apply. Give {listing(LOOK_KEYS)} only.")
    animation = Animation(runs, Look.of(**values))
    if output:
        animation.save(output)
    return animation


def animated(source: Any, options: dict[str, Any], needs_output: bool = False) -> RunResult:
    job = Job.of("animate", source, options)
    output = job.settings.output
    if output:
        check_format(output)
        check_output(output, job.inputs)
    elif needs_output:
        raise InputError("Name the file to write with -o, as in -o descent.gif (or .webp, .mp4, .html).")
    check_config_path(job)
    result = RunResult(job)
    result.written += save_config(job)
    if output:
        result.animation.save(output)
        result.written.append(f"Wrote {output}.")
    return result


def _finished_runs(source: Any) -> Runs | None:
    if isinstance(source, Result):
        return source.runs
    if isinstance(source, Run):
        return Runs([source])
    if isinstance(source, Runs | list | tuple):
        if not source or not all(isinstance(run, Run) for run in source):
            raise InputError("Give at least one run to animate: the result of descend, or a list of its runs.")
        return source if isinstance(source, Runs) else sum((Runs([run]) for run in source[1:]), Runs(source[:1]))
    return None
