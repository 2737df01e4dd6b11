"""The cautions of `fit` in words: what was found, and the thing to try."""

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.data.expressions import spelling
from gd_regression.exact.cautions import Cautions
from gd_regression.exact.closed_form import least_squares
from gd_regression.exact.problem import Problem
from gd_regression.support.display import Block, Facts, number
from gd_regression.support.errors import InputError, listing
from gd_regression.support.spelling import as_flags

MOST_NAMED = 6


def caution_blocks(cautions: Cautions | None, problem: Problem, degree_is_open: bool) -> list[Block]:
    """A penalty is the remedy for features that overlap, so a fit that has one is not told of them."""
    if cautions is None:
        return []
    sentences = [_influence(cautions, problem)] if len(cautions.rows) else []
    sentences += [_curve(cautions, degree_is_open)] if cautions.curved else []
    sentences += [_overlap(cautions)] if cautions.collinear and not problem.penalty else []
    return [Facts([("Caution", sentence) for sentence in sentences])] if sentences else []


def _influence(cautions: Cautions, problem: Problem) -> str:
    one = len(cautions.rows) == 1
    where = cautions.fit.data.points.where(cautions.rows, MOST_NAMED).capitalize()
    it = "it" if one else "them"
    if np.isinf(cautions.distances).all():
        verb = "alone decides" if one else "each alone decide"
        return f"{where} {verb} a coefficient, so no other row can check {it}. Add rows like {it}, or leave {it} out."
    sizes = listing(number(each, 3) if each < np.inf else "∞" for each in cautions.distances[:MOST_NAMED])
    fit = "the fit" if problem.is_least_squares else "the least-squares fit"
    found = f"{where} {'sways' if one else 'each sway'} {fit} (Cook's distance {sizes}){_without(cautions, it)}."
    if 3 * cautions.fit.recipe.size >= len(cautions.fit.data):
        return f"{found} Among so few rows that is common; more would steady it."
    # No loss tames a row that is far out in x: the fit comes to it, and leaves it a small residual.
    if cautions.leverages.max() > 0.5:
        return f"{found} Check {it} for a slip; an x so far out needs more rows near it, or a log."
    remedy = "; if there is none, try --loss huber:delta=auto" if problem.loss.quadratic else ""
    return f"{found} Check {it} for a slip{remedy}."


def _without(cautions: Cautions, it: str) -> str:
    fit, data = cautions.fit, cautions.fit.data
    others = data.points.take(np.delete(np.arange(len(data)), cautions.rows))
    try:
        rest = least_squares(Dataset.of(others, 0, (), degree=data.shape["degree"], intercept=fit.recipe.intercept))
    except InputError:
        return ""
    if not rest.uncertainty or rest.features != fit.features or np.isnan(rest.r_squared):
        return ""
    pairs = {"the slope": (rest.params[1], fit.params[1])} if len(fit.features) == 1 else {}
    pairs["R²"] = rest.r_squared, fit.r_squared
    changes = (f"{name} is {number(now, 3)}, not {number(was, 3)}" for name, (now, was) in pairs.items())
    return f": without {it} {', and '.join(changes)}"


def _curve(cautions: Cautions, degree_is_open: bool) -> str:
    fit = cautions.fit
    chance = f"p = {number(cautions.curve_p, 2)}" if cautions.curve_p > 1e-15 else "p < 1e-15"
    inputs = [fit.recipe.inputs[place] for place in fit.recipe.used]
    numbers = [source for source in inputs if source.kind != "category"]
    tries = [f"--degree {fit.data.shape['degree'] + 1}"] if numbers and degree_is_open else []
    if fit.recipe.has_expressions:  # their powers may be among the features already
        tries = ["one more --x, such as a power"]
    if len(numbers) > 1:
        tries.append("a product of two columns")
    if not fit.recipe.target and fit.data.y.min() > 0:
        tries.append(as_flags({"y": f"log({spelling(fit.target)})"}))
    if not fit.recipe.intercept:
        tries.insert(0, "a fit with an intercept")
    remedy = ", or ".join(tries) or ("one more --x" if numbers else "a column for each pair of levels")
    return f"The residuals follow a curve that the fit misses ({chance}). Try {remedy}."


def _overlap(cautions: Cautions) -> str:
    worst = sorted(cautions.inflations.items(), key=lambda each: -each[1])
    names = listing((name for name, _ in worst), MOST_NAMED)
    size, whose = ("", "its coefficient is") if len(worst) == 1 else ("up to ", "their coefficients are")
    return (
        f"The other features nearly repeat {names} (variance inflation {size}{number(worst[0][1], 3)}), so {whose} "
        "unsteady, though predictions are not. Leave one out, or try --ridge auto."
    )
