"""The same runs as the main job, as one animation."""

from dataclasses import asdict
from functools import reduce
from operator import add
from typing import Any

from gd_regression.jobs.commands.run import RunResult
from gd_regression.jobs.config.settings import STYLE_KEYS
from gd_regression.jobs.config.validate import checked
from gd_regression.jobs.output.destinations import leave_receipt
from gd_regression.jobs.result import Result
from gd_regression.lab.runs import Run, Runs
from gd_regression.pictures.animation import Animation
from gd_regression.pictures.style import Style
from gd_regression.support.errors import InputError, listing


class AnimateResult(RunResult):
    """The runs of `run`, written as one file in place of a folder."""

    command = "animate"

    def write_outputs(self) -> None:
        if path := self.job.settings.output:
            self.animation.save(path)
            leave_receipt(self.job)
            self.written.append(f"Wrote {path}.")


def animate(source: Any = None, **options: Any) -> Animation:
    """Animate finished runs, or train the runs of any source that `run` takes.

    The animation plays in a notebook, and `.save(path)` writes it as GIF, WebP, MP4 or HTML, or its last frame as
    PNG, SVG or PDF.
    """
    if isinstance(source, Result):
        return _of_finished(source.runs, source.job.style, options)
    if isinstance(source, Run | Runs | list | tuple):
        return _of_finished(_gathered(source), Style(), options)
    return AnimateResult.perform(source, options).animation


def _of_finished(runs: Runs, style: Style, options: dict[str, Any]) -> Animation:
    given = checked(options)
    output = given.pop("output", None)
    if foreign := [key for key in given if key not in STYLE_KEYS]:
        raise InputError(
            f"These runs are trained already, so {listing(foreign)} cannot apply. Give only {listing(STYLE_KEYS)}."
        )
    animation = Animation(runs, Style.of(**asdict(style) | given))
    if output:
        animation.save(output)
    return animation


def _gathered(source: Run | Runs | list[Any] | tuple[Any, ...]) -> Runs:
    if isinstance(source, Runs):
        return source
    items = [source] if isinstance(source, Run) else source
    if not items or not all(isinstance(item, Run | Runs) for item in items):
        raise InputError("Give at least one run to animate: the result of descend, or a list of its runs.")
    return reduce(add, (Runs([item]) if isinstance(item, Run) else item for item in items))
