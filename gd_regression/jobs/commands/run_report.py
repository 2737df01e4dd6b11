"""What `run` prints around its table of runs."""

from collections.abc import Mapping

from gd_regression.exact.closed_form import LeastSquares
from gd_regression.exact.scores import Scores
from gd_regression.jobs.wording import centred_facts, descent_traits, fit_text, loss_text
from gd_regression.lab.curvature import Curvature
from gd_regression.lab.runs import Run, Runs
from gd_regression.support.display import Block, Facts, Grid, counted, number

GAP = "the gap is a run's distance from the best fit, as a share of y's spread"


def run_facts(runs: Runs, exact: LeastSquares | None) -> Facts:
    problems = {run.plan.problem.formula: run.plan.problem for run in runs}.values()
    name = "Exact fit" if all(problem.is_least_squares for problem in problems) else "Least squares"
    facts = [(name, fit_text(exact)), *centred_facts(exact, exact.data)] if exact else []
    for problem in problems:
        facts.append(("Loss", loss_text(problem)))
        if not problem.is_least_squares:
            facts.append(
                (f"Best {problem.loss.name}", fit_text(problem.minimum) + ("" if problem.unique else ", among others"))
            )
    if _share_a_limit(runs):
        facts += Curvature(runs[0].group.rates).facts()
    shared = [trait for trait in _traits(runs[0]) if all(trait in _traits(run) for run in runs)]
    return Facts([*facts, ("Descent", f"{', '.join(shared)}; {GAP}" if shared else GAP)])


def held_out_blocks(scores: Mapping[str, Scores]) -> list[Block]:
    rows = [[name, number(each.rmse), number(each.r_squared, 4)] for name, each in scores.items()]
    return [Grid(["held-out rows", "RMSE", "R²"], rows)] if rows else []


def _share_a_limit(runs: Runs) -> bool:
    """Whether the runs differ in nothing that moves the stability limit."""
    plans = [run.plan for run in runs]
    return len({(plan.problem, str(plan.optimizer), str(plan.schedule), plan.batches) for plan in plans}) == 1


def _traits(run: Run) -> list[str]:
    return [*descent_traits(run.plan), counted(run.steps, "step")]
