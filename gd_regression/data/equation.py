"""A fit in words: its equation, how to read it, and the values of its inputs."""

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.data.features import Feature, Input, Recipe
from gd_regression.data.model import Model, terms_cancel
from gd_regression.support.display import WIDTH, counted, number

MILLISECONDS_A_DAY = 86_400_000


def value_text(value: float, source: Input, digits: int = 6) -> str:
    """A number, or a count of days as the date or time that it stands for."""
    if source.kind != "date" or not abs(value) < 1e8:
        return number(value, digits)
    moment = np.datetime64(round(value * MILLISECONDS_A_DAY), "ms")
    day, _, time = str(np.datetime_as_string(moment, unit="auto")).partition("T")
    return (time or "00:00") if source.is_clock and 0 <= value < 1 else f"{day} {time}".strip()


def is_long(model: Model) -> bool:
    """Whether the equation overruns a line, and so reads better as a table."""
    return len(model.features) > 1 and len(model.equation) > WIDTH


def fit_text(model: Model) -> str:
    """The equation, and how to read it."""
    recipe = model.recipe
    dates = [recipe.inputs[place] for place in recipe.used if recipe.inputs[place].kind == "date"]
    per_day = bool(dates) and not recipe.has_expressions
    remarks = [f"{source.name} counts days from {source.origin}" for source in dates]
    if len(model.features) == 1:
        intercept = f"intercept a = {number(model.intercept)}, " if recipe.intercept else ""
        remarks.insert(0, f"{intercept}slope b = {number(model.coefficients[0])}{' per day' * per_day}")
    elif per_day:
        remarks.append("a date's coefficient is per day")
    text = f"{counted(recipe.size, 'coefficient')}, in the table below" if is_long(model) else model.equation
    return f"{text} ({'; '.join(remarks)})" if remarks else text


def centred_facts(model: Model, data: Dataset) -> list[tuple[str, str]]:
    """Where the printed equation's terms cancel each other, as on years, the same fit in a form that can be retyped."""
    recipe = model.recipe
    if not terms_cancel(model, data):
        return []
    names = [f"·{_centred_name(recipe, *each)}" for each in zip(recipe.features, model.factors, strict=True)]
    if recipe.intercept:
        names.insert(0, "")
    terms_text = " + ".join(f"{number(value)}{name}" for value, name in zip(model.centred, names, strict=True))
    equation = f"{model.fitted} = {terms_text}".replace(" + -", " − ").replace(" = -", " = −")
    return [("Centred", f"{equation}. Predict with this form: the plain terms cancel, and lose their digits.")]


def _centred_name(recipe: Recipe, feature: Feature, name: str) -> str:
    source = recipe.variables[feature.input]
    if feature.level is not None or feature.power == feature.anchor or not source.centre:
        return name
    shift = f"({source.name} − {value_text(source.centre, source, 15)})".replace("− -", "+ ")
    powers = [
        (f"({source.name})" if source.formula else source.name, feature.anchor),
        (shift, feature.power - feature.anchor),
    ]
    return "·".join(base if power == 1 else f"{base}^{power}" for base, power in powers if power)
