"""A web page in which this package runs, opened on a source's points and runs."""

from typing import Any

from gd_regression.data.dataset import Dataset
from gd_regression.jobs.config.merge import run_entries
from gd_regression.jobs.job import Job
from gd_regression.lab.options import Options
from gd_regression.pictures.playground.page import Playground, check_output
from gd_regression.pictures.playground.state import MAX_PINS, OFFERED, State, class_notes
from gd_regression.support import files
from gd_regression.support.errors import InputError, listing, refuse_above

TITLE = "Gradient descent, in your hands"


def playground(source: Any = None, **options: Any) -> Playground:
    """A page on which to drag points, tune a descent and write your own, as `gd-regression playground` makes it.

    `source` is as for `run`, with one x. Give `output="playground.html"`, or call `.save(path)` on the result.
    """
    job = Job.of("playground", OFFERED[0] if source is None else source, options)
    output = job.options.get("output")  # a config's own is its animation
    if output:
        check_output(output)
        files.check_output(output, filter(None, [job.table_file]))
    with job.tracing_faults():
        points = _points(job.data)
        usual = {"lr": "zigzag" if source is None else "good", "loss": points.usual_loss}
        asked = [each for entry in run_entries(job.given) for each in Options.each(**usual | entry)]
        refuse_above(MAX_PINS + 1, sum(len(each.lr) for each in asked), "runs", "Give the playground fewer.")
        state, notes = points.settled(asked)
    notes = tuple(dict.fromkeys([*job.notes, *job.data.notes, *class_notes(job.data.points.target), *notes]))
    page = Playground(state, job.style.title or TITLE, job.style.theme, notes)
    if output:
        page.save(output)
    return page


def _points(data: Dataset) -> State:
    unshown = {
        "--degree": data.shape["degree"] > 1,
        "--no-intercept": not data.recipe.intercept,
        "--weights": data.weights is not None,
        "--test-size": data.held_out is not None,
    }
    if asked := [flag for flag, is_set in unshown.items() if is_set]:
        raise InputError(f"The playground fits a plain line to all its points, so it cannot show {listing(asked)}.")
    if len(data.features) > 1:
        raise InputError(f"The playground draws one x, and this has {listing(data.features)}. Choose one with --x.")
    return State.of(State(tuple(data.x[:, 0]), tuple(data.y), (data.features[0], data.target)).to_dict())
