"""The saved model: a small, readable JSON file with everything needed to predict."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gd_regression.data.dataset import MAX_DEGREE
from gd_regression.data.expressions import Term
from gd_regression.data.features import Feature, Input, Recipe
from gd_regression.exact.uncertainty import Uncertainty
from gd_regression.jobs.output.json import json_text, read_json
from gd_regression.jobs.output.model import SavedModel
from gd_regression.logistic import Logistic
from gd_regression.penalties import Penalty, Units
from gd_regression.support.errors import InputError
from gd_regression.support.files import PathLike, atomic, check_writable
from gd_regression.tables.column import Kind, Notation
from gd_regression.tables.options import ReadOptions

MODEL_FORMAT = 2
"""Only a model that version 0.1 would misread is given this one."""
KIND = "gd-regression model"
REMEDY = "Make one with: gd-regression fit TABLE --save model.json"


class _Record(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)


class _Column(_Record):
    name: str
    kind: Kind
    powers: list[Annotated[int, Field(ge=1, le=MAX_DEGREE)]] = []
    centre: float = 0.0
    notation: Notation = Notation()
    percent: bool = False
    """All that version 0.1 kept of the notation."""
    range: tuple[float, float] | None = None
    levels: list[str] = []
    marked: list[str] = []
    """The levels that have a coefficient."""
    formula: str = ""


class _Spread(_Record):
    variance: float = Field(ge=0)
    freedom: int = Field(ge=1, lt=2**53)
    inverse: list[list[float]]


class _File(_Record):
    format: int
    kind: str
    equation: str
    target: str
    target_formula: str = ""
    classes: tuple[str, str] | None = None
    """Of a logistic model: the other class, then the event."""
    weights: str = ""
    weights_formula: str = ""
    loss: str
    ridge: float
    lasso: float = 0.0
    penalty_units: Units = "data"
    has_intercept: bool
    intercept: float
    coefficients: dict[str, float] = Field(min_length=1)
    columns: list[_Column]
    expressions: list[_Column] = []
    order: list[str] = []
    """Of the features in `centred`, if there are expressions among them."""
    centred: list[float]
    uncertainty: _Spread | None


def check_model_path(path: PathLike) -> None:
    """A model replaces only an earlier model."""
    check_writable(path)
    if Path(path).is_file() and Path(path).stat().st_size:
        with Path(path).open("rb") as stream:
            if f'"kind": "{KIND}"'.encode() not in stream.read(200):
                raise InputError(f"{path} exists and is not a saved model, so it stays as it is. Choose another name.")


def save_model(model: SavedModel, path: PathLike) -> None:
    check_model_path(path)
    recipe = model.recipe
    record = _File(
        format=MODEL_FORMAT if recipe.has_expressions or recipe.target or recipe.classes else 1,
        kind=KIND,
        equation=model.equation,
        target=model.target,
        target_formula=recipe.target.formula if recipe.target else "",
        classes=(recipe.classes[0], recipe.classes[1]) if recipe.classes else None,
        weights=model.weights.name if model.weights else "",
        weights_formula=model.weights.formula if model.weights else "",
        loss=model.loss,
        ridge=model.penalty.ridge,
        lasso=model.penalty.lasso,
        penalty_units=model.penalty.units,
        has_intercept=recipe.intercept,
        **model.to_dict(),
        columns=[_column(model, place) for place in recipe.used],
        expressions=[_column(model, place) for place in recipe.used_variables if recipe.variables[place].formula],
        order=list(recipe.names) if recipe.has_expressions else [],
        centred=model.centred.tolist(),
        uncertainty=_spread(model.uncertainty) if model.uncertainty else None,
    )
    with atomic(path) as draft:
        draft.write_text(json_text(record.model_dump(exclude_defaults=True), ascii_only=False) + "\n", encoding="utf-8")


def _column(model: SavedModel, place: int) -> _Column:
    source = model.recipe.variables[place]
    features = [feature for feature in model.recipe.features if feature.input == place]
    return _Column(
        name=source.name,
        kind=source.kind,
        powers=[feature.power for feature in features if feature.level is None],
        centre=source.centre,
        notation=source.notation,
        percent=source.notation.unit == "%",
        range=None if source.formula else model.ranges[place],
        levels=list(source.levels),
        marked=[source.levels[feature.level] for feature in features if feature.level is not None],
        formula=source.formula,
    )


def _spread(uncertainty: Uncertainty) -> _Spread:
    return _Spread(variance=uncertainty.variance, freedom=uncertainty.freedom, inverse=uncertainty.inverse.tolist())


def load_model(path: PathLike) -> SavedModel:
    """Read a model that `fit --save` wrote."""
    content = read_json(Path(path), "saved model", MODEL_FORMAT, REMEDY)
    if content.get("kind") != KIND:
        raise InputError(f"{path} is not a saved model. {REMEDY}")
    try:
        return _model(_File.model_validate(content))
    except ValidationError as failure:
        error = failure.errors()[0]
        fault = f"{'.'.join(map(str, error['loc']))}: {error['msg'].lower()}"
    except (ValueError, OverflowError) as error:
        fault = str(error)
    raise InputError(f"{path} is damaged ({fault}). Save the model again with fit --save.")


def _model(record: _File) -> SavedModel:
    recipe = _recipe(record)
    if sorted(recipe.names) != sorted(record.coefficients) or len(record.centred) != recipe.size:
        raise ValueError("its coefficients do not match its columns")
    if (record.loss == Logistic.name and record.format > 1) != bool(recipe.classes):
        raise ValueError("its loss and its classes disagree")
    params = np.array([record.intercept, *(record.coefficients[name] for name in recipe.names)])
    raw, centred = params[-recipe.size :], np.array(record.centred)
    # Predictions use the centred form, so an edit to the readable one would otherwise go unheeded.
    with np.errstate(all="ignore"):
        slack = 1e-9 * (np.abs(recipe.to_raw) @ np.abs(centred)) + 1e-20 * np.abs(centred).max()
        if not np.all(np.abs(recipe.to_raw @ centred - raw) <= slack):
            raise ValueError("its coefficients and their centred form disagree")
    ranges = [column.range for column in record.columns]
    uncertainty = _uncertainty(record.uncertainty, recipe.size) if record.uncertainty else None
    penalty = Penalty(record.ridge, record.lasso, record.penalty_units)
    weights = _term(record.weights, record.weights_formula) if record.weights else None
    return SavedModel(recipe, record.target, raw, centred, record.loss, penalty, ranges, uncertainty, weights)


def _recipe(record: _File) -> Recipe:
    inputs, features = [], []
    for place, column in enumerate(record.columns + record.expressions):
        is_category = column.kind == "category"
        if (column.powers if is_category else column.levels) or not set(column.marked) <= set(column.levels):
            raise ValueError(f"the kind, powers and levels of {column.name!r} disagree")
        notation = replace(column.notation, unit="%") if column.percent else column.notation
        ReadOptions(decimal=notation.decimal or None, date_format=notation.dates or None)  # refuses what is neither
        inputs.append(Input(column.name, column.kind, column.centre, tuple(column.levels), notation, column.formula))
        features += [Feature(place, power) for power in column.powers]
        features += [Feature(place, level=column.levels.index(level)) for level in column.marked]
    count = len(record.columns)
    numeric = {source.name for source in inputs[:count] if source.kind != "category" and not source.formula}
    for source in inputs[count:]:
        if not source.formula or source.levels or not set() < set(source.term.columns) <= numeric:
            raise ValueError(f"{source.name!r} is not an expression of its columns")
    target = _term(record.target, record.target_formula) if record.target_formula else None
    recipe = Recipe(tuple(inputs[:count]), tuple(features), record.has_intercept, tuple(inputs[count:]), target)
    if record.order:
        features = [features[recipe.names.index(name)] for name in record.order]
    return replace(recipe, classes=record.classes or ()).keeping(features)


def _term(name: str, formula: str) -> Term:
    if not (term := Term(name, formula)).columns:
        raise ValueError(f"{name!r} reads no column")
    return term


def _uncertainty(spread: _Spread, size: int) -> Uncertainty:
    if [len(row) for row in spread.inverse] != [size] * size:
        raise ValueError("its uncertainty does not match its coefficients")
    return Uncertainty(spread.variance, spread.freedom, np.array(spread.inverse))
