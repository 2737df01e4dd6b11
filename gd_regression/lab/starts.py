"""Where a run begins, and lines that users give in the same way."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.data.scaling import scaling
from gd_regression.support.arrays import Array
from gd_regression.support.display import counted
from gd_regression.support.errors import InputError, listing, suggestion
from gd_regression.tables.column import folded

Start = str | Sequence[float] | Mapping[str, float] | Array
NAMED_STARTS = ("zeros", "random", "endpoints")


def starting_point(start: Start, data: Dataset, seed: int) -> Array:
    """Raw parameters for `zeros`, `random`, `endpoints`, or given values."""
    word = start.strip().lower() if isinstance(start, str) else ""
    if word == "zeros":
        return np.zeros(data.recipe.size)
    if word == "random":
        return _random(data, seed)
    if word == "endpoints":
        return _through_endpoints(data)
    if word.isalpha():
        raise InputError(f"Unknown --start {start!r}. {suggestion(word, NAMED_STARTS)} Or give numbers, as in 3,0.5.")
    return given_params(start, data, "--start")


def given_params(given: Start, data: Dataset, option: str) -> Array:
    """Raw parameters from `a,b,…` or `intercept=a,slope=b`, as text or as values. Names left out are zero."""
    names = data.recipe.parameter_names
    values: Any = given
    if isinstance(given, str):
        pairs = [piece.rpartition("=") for piece in given.replace("−", "-").strip("()[] ").split(",")]
        values = {key: text for key, _, text in pairs} if all(key for key, _, _ in pairs) else map("".join, pairs)
    if isinstance(values, Mapping):
        values = _in_order(values, names, data, option)
    try:
        params = np.array([float(value) for value in values])
    except TypeError, ValueError:
        raise InputError(
            f"Cannot read {option} {given!r}. Write numbers, as in 3,0.5 or intercept=3,slope=0.5."
        ) from None
    if not data.recipe.intercept and len(params) == len(names) + 1 and params[0] == 0:
        params = params[1:]
    if len(params) != len(names):
        raise InputError(f"{option} needs {counted(len(names), 'number')} ({listing(names)}), not {len(params)}.")
    with np.errstate(all="ignore"):
        if not np.all(np.abs(params) * np.abs(data.factor[:, :-1] @ data.recipe.to_centred).max(axis=0) < 1e120):
            raise InputError(f"{option} {given!r} is too large to compute with. Give finite numbers nearer the data.")
    return params


def _in_order(values: Mapping[str, Any], names: list[str], data: Dataset, option: str) -> list[Any]:
    aliases = {"a": 0} if data.recipe.intercept else {}
    if len(data.features) == 1:
        aliases |= {"slope": len(names) - 1, "b": len(names) - 1}
    places = aliases | {folded(name): place for place, name in enumerate(names)}
    ordered = [0.0] * len(names)
    for key, value in values.items():
        if folded(key) not in places:
            raise InputError(
                f"{option} has no parameter {key!r}. {suggestion(key, [*names, *aliases.keys() - {'a', 'b'}])}"
            )
        ordered[places[folded(key)]] = value
    return ordered


def _random(data: Dataset, seed: int) -> Array:
    """A line that crosses the picture whatever the units: it is drawn for standardised features."""
    draw = np.random.default_rng(seed).normal(0, data.y_scale / np.sqrt(data.recipe.size), data.recipe.size)
    if data.recipe.intercept and not data.recipe.classes:
        draw[0] += data.points.mean(data.y)
    with np.errstate(all="ignore"):  # a constant feature, kept under ridge, has no deviation to divide by
        return np.nan_to_num(scaling(data, "standard").to_raw, posinf=0.0, neginf=0.0) @ draw


def _through_endpoints(data: Dataset) -> Array:
    if data.recipe.classes:
        raise InputError("--start endpoints draws a line through two values of y, which classes lack. Use zeros.")
    first = data.recipe.features[0]
    if len(data.recipe.used_variables) > 1 or first.level is not None or not data.recipe.intercept:
        raise InputError("--start endpoints needs one numeric x and an intercept. Use zeros, random or numbers.")
    x, y = data.recipe.worked_out(data.points.values)[first.input], data.y
    low, high = x.argmin(), x.argmax()
    slope = (y[high] - y[low]) / (x[high] - x[low])
    return np.concatenate([[y[low] - slope * x[low], slope], np.zeros(data.recipe.size - 2)])
