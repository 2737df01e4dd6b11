"""Settle each `auto`: which values to try, and which of them wins."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gd_regression.data.dataset import AUTO, MAX_FEATURES, Dataset, require_dataset
from gd_regression.data.features import Recipe
from gd_regression.data.points import MAX_MAGNITUDE
from gd_regression.exact.lasso import Slopes
from gd_regression.exact.problem import Problem, read_for
from gd_regression.lab.options import Options
from gd_regression.lab.selection.folds import Folds
from gd_regression.lab.selection.selection import Curve, Selection
from gd_regression.penalties import KINDS, Penalty
from gd_regression.support.arrays import Array
from gd_regression.support.display import rounded
from gd_regression.support.errors import InputError

FOLDS = 5
HIGHEST_DEGREE = 12
FINE, COARSE = 100, 16
"""How many strengths are tried: many where a whole path costs one fit, and few where each is a fit of its own."""


def chosen(data: Dataset, asked: Sequence[Options]) -> tuple[Dataset, list[Options]]:
    """The same, with a number for each `auto`. Runs share their data, so the first of them chooses its degree."""
    found: dict[str, Selection] = {}
    answered, data = [], require_dataset(data).whole
    first = _search(data.changed(degree=1), asked[0], tries_degrees=True) if data.shape["degree"] == AUTO else None
    if first:
        data, found[_question(asked[0])] = data.changed(degree=first.degree), first
    for options in asked:
        if AUTO in (options.ridge, options.lasso):
            if (question := _question(options)) not in found:
                found[question] = _search(data, options)
            penalty = found[question].penalty
            options = options.changed(ridge=penalty.ridge, lasso=penalty.lasso, penalty_units=penalty.units)
            answered.append(options.changed(folds=None, selection=found[question]))
        else:
            answered.append(options.changed(folds=None, selection=first) if first else options)
    return data, answered


def _question(options: Options) -> str:
    return repr([getattr(options, key) for key in ("loss", *KINDS, "penalty_units", "folds", "seed")])


def _search(data: Dataset, options: Options, tries_degrees: bool = False) -> Selection:
    """The penalty with the least error, at the lowest degree that is within one standard error of the least."""
    data = read_for(options.loss, data)
    recipes = [data.recipe]
    folds = Folds.of(data, options.loss, data.recipe, options.folds or FOLDS, options.seed)
    if tries_degrees:
        highest = _highest_degree(folds, penalised=bool(options.ridge or options.lasso))
        recipes += [data.points.recipe(degree, data.recipe.intercept) for degree in range(2, highest + 1)]
        folds = replace(folds, recipe=recipes[-1])

    penalised = [_penalised(folds, recipe, options) for recipe in recipes]
    curves, place = {}, 0
    if tries_degrees:
        by_degree = Curve(np.arange(1.0, len(recipes) + 1), np.array([errors for _, errors, _ in penalised]))
        # Where several degrees fit perfectly, their errors differ by rounding alone.
        rounding = float(folds.loss.value(np.array([1e-9 * data.y_scale + 1e-13 * data.y_rms]))[0])
        least = int(by_degree.means.argmin())
        place = int(np.argmax(by_degree.means <= by_degree.means[least] + by_degree.spreads[least] + rounding))
        curves["degree"] = replace(by_degree, choice=place)
    penalty, errors, of_penalty = penalised[place]
    if not np.isfinite(errors).all() and data.recipe.classes:
        if penalty:  # then two classes always have a minimum
            raise InputError("Some fold trains on one class alone, so it has no fit. Add rows, or use no auto.")
        raise InputError(
            "In some fold the classes separate, or one of them is missing, so it has no fit. Add --ridge auto, raise "
            "--folds, or use no auto."
        )
    if not np.isfinite(errors).all():
        raise InputError("The folds have too few rows to fit these features. Add rows, raise --folds, or use no auto.")
    return Selection(folds, recipes[place], penalty, curves | of_penalty)


def _highest_degree(folds: Folds, penalised: bool) -> int:
    """One that stays within the limits, and that without a penalty leaves each fold more rows than coefficients."""
    data = folds.data
    sizes = [np.abs(column.values).max() for column in data.points.x_columns if column.kind != "category"]
    if not sizes:
        return 1
    fewest = min(len(seen) for seen, _ in folds.rows())
    room = (MAX_FEATURES if penalised else min(MAX_FEATURES, fewest - 1)) - data.recipe.size
    spreads = [np.ptp(column.values) for column in data.points.x_columns if column.kind != "category"]
    digits = np.abs(np.log10([size for size in (*sizes, *spreads) if size] + [10])).max()
    return max(min(HIGHEST_DEGREE, 1 + room // len(sizes), int(np.log10(MAX_MAGNITUDE) / digits)), 1)


def _penalised(folds: Folds, recipe: Recipe, options: Options) -> tuple[Penalty, Array, dict[str, Curve]]:
    """The best penalty for this recipe, its error in each fold, and the curve of each strength that was open."""
    asked = {kind: getattr(options, kind) for kind in KINDS}
    units = options.penalty_units or ("standard" if AUTO in asked.values() else "data")
    tried = {kind: np.array([strength]) for kind, strength in asked.items() if strength != AUTO}
    if len(tried) < len(KINDS):
        slopes, steepness = Slopes.of(folds.whole(recipe), units), Problem(folds.data, folds.loss).steepness
        for kind in asked.keys() - tried.keys():
            quick = folds.loss.quadratic and (kind == "lasso" or not options.lasso)
            tried[kind] = _strengths(steepness * np.array(_span(kind, slopes)), FINE if quick else COARSE)
    penalties = [Penalty(ridge, lasso, units) for ridge in tried["ridge"].tolist() for lasso in tried["lasso"].tolist()]
    errors = folds.errors(recipe, penalties).reshape(len(tried["ridge"]), len(tried["lasso"]), -1)
    ridge, lasso = divmod(best := int(errors.mean(axis=-1).argmin()), len(tried["lasso"]))
    curves = {
        "ridge": Curve(tried["ridge"], errors[:, lasso], ridge),
        "lasso": Curve(tried["lasso"], errors[ridge], lasso),
    }
    return penalties[best], errors[ridge, lasso], {kind: curves[kind] for kind in KINDS if asked[kind] == AUTO}


def _span(kind: str, slopes: Slopes) -> tuple[float, float]:
    """Against mean(r²): from a strength that leaves next to nothing of any coefficient, to one that hardly shows."""
    # Ridge acts along the valley's own directions, and the lasso along each feature.
    sizes = np.linalg.svd(slopes.design, compute_uv=False) if kind == "ridge" else np.linalg.norm(slopes.design, axis=0)
    stiffest = float(sizes.max()) or 1.0
    narrowness = max(sizes[sizes > 1e-12 * stiffest].min(initial=stiffest) / stiffest, 1e-5)
    if kind == "ridge":
        return 1e3 * stiffest**2, 1e-4 * (narrowness * stiffest) ** 2
    all_zero = 2 * float(np.abs(slopes.target @ slopes.design).max()) or 1.0
    return 2 * all_zero, 1e-5 * narrowness * all_zero


def _strengths(span: Array, count: int) -> Array:
    """The strongest first, in few enough digits to retype."""
    return np.unique([rounded(strength, 2) for strength in np.geomspace(span[0], span[1], count)])[::-1]
