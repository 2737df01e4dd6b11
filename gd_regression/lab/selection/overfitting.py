"""What rows that a run was not trained on say about it, in words."""

from typing import TYPE_CHECKING

import numpy as np

from gd_regression.support.display import counted, number

if TYPE_CHECKING:
    from gd_regression.lab.runs import Run

WORSE = 1.1
"""Most paths pass a little under the minimum's held-out loss by chance. It takes this many times to be worth a word."""


def stop_text(run: Run) -> str:
    rows = counted(len(run.problem.data.validation or ()), "validation row")
    kept = f"Kept step {run.stopped_at:,} of {run.steps:,}, which did best on the {rows}."
    if run.stopped_at == run.steps and run.gap > run.plan.tolerance:
        return f"{kept} It was the last, so more --steps may do better."
    return kept


def held_out_text(run: Run) -> str:
    """A warning if the minimum predicts the held-out rows worse than this run does, or did on its way."""
    problem, losses = run.problem, run.held_out_losses
    if losses is None or not problem.held_out or run.verdict == "diverged" or problem.separation:
        return ""
    arrived, row = float(problem.held_out.losses(problem.best[:, None])[0]), int(np.nanargmin(losses))
    # Where the fit is perfect, all that differs is rounding.
    if not arrived > WORSE * losses[row] or run.gaps[row] <= run.plan.tolerance:
        return ""
    there = f"{number(arrived, 3)} at the minimum"
    guard = " Try --early-stop." if problem.penalty else " Try --early-stop, or --ridge auto."
    if arrived > WORSE * losses[-1]:
        worse = f"Arriving would predict worse: the held-out loss is {number(losses[-1], 3)} now, and {there}."
        return worse if run.stopped_at else worse + guard
    if run.stopped_at:
        return ""
    on_the_way = f"{number(losses[row], 3)} at step {run.recorded[row]:,}"
    return f"It predicted better on its way: the held-out loss was {on_the_way}, and is {there}.{guard}"
