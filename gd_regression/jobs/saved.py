"""The saved model: a small, readable JSON file with everything needed to predict."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gd_regression.data.features import Feature, Input, Recipe
from gd_regression.data.model import Model
from gd_regression.exact.closed_form import LeastSquares
from gd_regression.exact.goal import Goal
from gd_regression.exact.uncertainty import Uncertainty
from gd_regression.jobs.config import read_json
from gd_regression.support.arrays import Array
from gd_regression.support.display import counted, number
from gd_regression.support.errors import InputError
from gd_regression.support.files import PathLike, atomic, check_writable
from gd_regression.tables.column import Kind

MODEL_FORMAT = 1
KIND = "gd-regression model"
FAR = 0.25
"""A value is far outside once it is this share of the training range beyond its ends."""


class _Record(BaseModel):
    model_config = ConfigDict(defer_build=True, allow_inf_nan=False)


class _Column(_Record):
    name: str
    kind: Kind
    powers: list[int] = []
    centre: float = 0.0
    range: tuple[float, float] | None = None
    levels: list[str] = []
    marked: list[str] = []
    """The levels that have a coefficient."""


class _Spread(_Record):
    variance: float = Field(ge=0)
    freedom: int = Field(ge=1)
    inverse: list[list[float]]


class _File(_Record):
    format: int
    kind: Literal["gd-regression model"]
    equation: str
    target: str
    loss: str
    ridge: float
    has_intercept: bool
    intercept: float
    coefficients: dict[str, float]
    columns: list[_Column] = Field(min_length=1)
    centred: list[float]
    uncertainty: _Spread | None


@dataclass(frozen=True, eq=False, repr=False)
class SavedModel(Model):
    loss: str
    ridge: float
    ranges: Sequence[tuple[float, float] | None]
    """Of each numeric input in training."""
    uncertainty: Uncertainty | None

    @classmethod
    def of(cls, goal: Goal) -> "SavedModel":
        best, points = goal.minimum, goal.data.points
        ranges = [None if column.levels else span for column, span in zip(points.columns, points.ranges, strict=False)]
        uncertainty = best.uncertainty if isinstance(best, LeastSquares) else None
        return cls(best.recipe, best.target, best.raw, best.centred, str(goal.loss), goal.ridge, ranges, uncertainty)

    def apply(self, values: Sequence[Array]) -> dict[str, Array]:
        """The prediction for each row and, for least squares, its 95% prediction interval."""
        predictions = self.at(values)
        predictions[np.isinf(predictions)] = np.nan
        if not self.uncertainty:
            return {"prediction": predictions}
        margins = self.uncertainty.margins(self.recipe, values, of_new_point=True)
        return {"prediction": predictions, "lower": predictions - margins, "upper": predictions + margins}

    def far_outside(self, values: Sequence[Array]) -> list[str]:
        """A note for each column with values at which the model can only extrapolate."""
        notes = []
        for place in self.recipe.used:
            source, span = self.recipe.inputs[place], self.ranges[place]
            if span:
                low, high = span
                count = int(np.sum(np.abs(values[place] - (low + high) / 2) > (0.5 + FAR) * (high - low)))
                ends = [np.datetime64(int(end), "D") if source.kind == "date" else number(end) for end in span]
                notes += [
                    f"{source.name} is far outside the training range ({ends[0]} to {ends[1]}) in "
                    f"{counted(count, 'row')}, where the prediction is an extrapolation."
                ] * bool(count)
        return notes

    def save(self, path: PathLike) -> None:
        check_model_path(path)
        spread = self.uncertainty
        record = _File(
            format=MODEL_FORMAT,
            kind="gd-regression model",
            equation=self.equation,
            target=self.target,
            loss=self.loss,
            ridge=self.ridge,
            has_intercept=self.recipe.intercept,
            **self.to_dict(),
            columns=[self._column(place) for place in self.recipe.used],
            centred=self.centred.tolist(),
            uncertainty=_Spread(**vars(spread) | {"inverse": spread.inverse.tolist()}) if spread else None,
        )
        with atomic(path) as draft:
            text = json.dumps(record.model_dump(exclude_defaults=True), indent=2, ensure_ascii=False)
            draft.write_text(text + "\n", encoding="utf-8")

    def _column(self, place: int) -> _Column:
        source = self.recipe.inputs[place]
        features = [feature for feature in self.recipe.features if feature.input == place]
        return _Column(
            name=source.name,
            kind=source.kind,
            powers=[feature.power for feature in features if feature.level is None],
            centre=source.centre,
            range=self.ranges[place],
            levels=list(source.levels),
            marked=[source.levels[feature.level] for feature in features if feature.level is not None],
        )


def load_model(path: PathLike) -> SavedModel:
    """Read a model that `fit --save` wrote."""
    content = read_json(Path(path), "model", MODEL_FORMAT)
    if content.get("kind") != KIND:
        raise InputError(f"{path} is not a saved model. Make one with: gd-regression fit TABLE --save model.json")
    try:
        return _model(_File(**content))
    except ValidationError as failure:
        error = failure.errors()[0]
        fault = f"{'.'.join(map(str, error['loc']))}: {error['msg'].lower()}"
    except (ValueError, OverflowError) as error:
        fault = str(error)
    raise InputError(f"{path} is damaged ({fault}). Save the model again with fit --save.")


def check_model_path(path: PathLike) -> None:
    """A model replaces only an earlier model."""
    check_writable(path)
    if Path(path).is_file() and Path(path).stat().st_size:
        with Path(path).open("rb") as stream:
            if KIND.encode() not in stream.read(200):
                raise InputError(f"{path} exists and is not a saved model, so it stays as it is. Choose another name.")


def _model(record: _File) -> SavedModel:
    inputs, features = [], []
    for place, column in enumerate(record.columns):
        inputs.append(Input(column.name, column.kind, column.centre, tuple(column.levels)))
        features += [Feature(place, power) for power in column.powers]
        features += [Feature(place, level=column.levels.index(level)) for level in column.marked]
    recipe = Recipe(tuple(inputs), (), record.has_intercept).keeping(features)
    if set(recipe.names) != set(record.coefficients) or len(record.centred) != recipe.size:
        raise ValueError("its coefficients do not match its columns")
    raw = np.array([record.intercept] * recipe.intercept + [record.coefficients[name] for name in recipe.names])
    centred = np.array(record.centred)
    with np.errstate(all="ignore"):
        slack = 1e-9 * (np.abs(recipe.to_raw) @ np.abs(centred)) + 1e-20 * np.abs(centred).max()
        if not np.all(np.abs(recipe.to_raw @ centred - raw) <= slack):
            raise ValueError("its coefficients and their centred form disagree")
    spread, uncertainty = record.uncertainty, None
    if spread:
        inverse = np.array(spread.inverse).reshape(recipe.size, recipe.size)
        uncertainty = Uncertainty(spread.variance, spread.freedom, inverse)
    ranges = [column.range for column in record.columns]
    return SavedModel(recipe, record.target, raw, centred, record.loss, record.ridge, ranges, uncertainty)
