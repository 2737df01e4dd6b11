"""Apply a saved model to a table."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from gd_regression.data.codes import refuse_codes
from gd_regression.data.model import table_values
from gd_regression.jobs.commands.fit import FitResult
from gd_regression.jobs.config.replay import RESULT_FORMAT
from gd_regression.jobs.config.settings import Settings
from gd_regression.jobs.config.validate import checked, refuse_foreign
from gd_regression.jobs.output.destinations import check_predictions_path
from gd_regression.jobs.output.json import json_text
from gd_regression.jobs.output.model import SavedModel, rows_text, weights_in
from gd_regression.jobs.output.model_file import load_model
from gd_regression.support.arrays import Array
from gd_regression.support.display import Block, Grid, Shown, counted, number
from gd_regression.support.errors import InputError, listing
from gd_regression.support.files import PathLike, atomic, check_output
from gd_regression.support.spelling import finite_or_none
from gd_regression.tables.column import Reading, folded
from gd_regression.tables.options import ReadOptions
from gd_regression.tables.table import Table, open_table
lazy from gd_regression.jobs.output.csv import write_csv

ROWS_SHOWN = 10
TEXT_SUFFIXES = ("", ".csv", ".tsv", ".txt")


@dataclass(frozen=True, eq=False, repr=False)
class Predictions(Shown):
    """A prediction for every row of a table; NaN where a value is missing."""

    model: SavedModel
    table: Table
    columns: dict[str, Array]
    notes: tuple[str, ...]
    written: list[str] = field(default_factory=list)

    @property
    def predictions(self) -> Array:
        return self.columns["prediction"]

    @cached_property
    def classes(self) -> list[str | None] | None:
        """For a logistic model, the likelier class of each row. Its prediction is the probability of the event."""
        return self.model.classes_of(self.predictions) if self.model.classes else None

    @property
    def intervals(self) -> Array | None:
        """For least squares, each row's 95% prediction interval (low, high)."""
        return np.column_stack([self.columns["lower"], self.columns["upper"]]) if "lower" in self.columns else None

    def write(self, stream: BinaryIO) -> None:
        """Every row and column of the table, then the predictions, as CSV."""
        write_csv(stream, self.table, dict(zip(self._names(), self._added, strict=True)))

    def save(self, path: PathLike) -> Path:
        check_predictions_path(path, self.model.predicted)
        with atomic(path) as draft, draft.open("wb") as stream:
            self.write(stream)
        self.written.append(f"Wrote {counted(len(self.predictions), 'row')} to {path}.")
        return Path(path)

    def to_dict(self) -> dict[str, Any]:
        columns = {key: finite_or_none(each) for key, each in self.columns.items()}
        if self.classes:
            columns |= {"class": self.classes, "event": self.model.classes[1]}
        return {"format": RESULT_FORMAT, "command": "predict", "target": self.model.predicted} | columns

    def to_json(self) -> str:
        return json_text(self.to_dict())

    def blocks(self) -> list[Block]:
        count = len(self.predictions)
        shown = [list(map(number, values[:ROWS_SHOWN])) for values in self.columns.values()]
        shown += [[name or "" for name in self.classes[:ROWS_SHOWN]]] if self.classes else []
        rows = [[str(row), *cells] for row, cells in enumerate(zip(*shown, strict=True), 1)]
        grid = Grid(["row", *self._names()], rows)
        return [grid, f"The first {ROWS_SHOWN} of {count:,} rows."] if count > ROWS_SHOWN else [grid]

    @property
    def _added(self) -> list[Array | list[str | None]]:
        return [*self.columns.values(), *([self.classes] if self.classes else [])]

    def _names(self) -> list[str]:
        """Names for the added columns that the table does not have already."""
        taken = {folded(name) for name in self.table.all_names}
        names = [f"predicted_{self.model.predicted}", "lower_95", "upper_95"][: len(self.columns)]
        names[:0] = [f"probability_{event}" for event in self.model.classes[1:]]
        chosen, copy = names, 1
        while taken & set(map(folded, chosen)):
            copy += 1
            chosen = [f"{name}_{copy}" for name in names]
        return chosen


def predict(model: PathLike | SavedModel | FitResult, table: Any, **options: Any) -> Predictions:
    """Apply a saved model, or the result of `fit`, to a table file, a frame or a dict. `output` is a CSV to write."""
    given = checked(options)
    refuse_foreign("predict", given)
    settings = Settings(**given)
    if settings.output:
        if Path(settings.output).suffix.lower() not in TEXT_SUFFIXES:
            raise InputError(f"Cannot write {settings.output}: predict writes CSV, which Excel opens. Name it .csv.")
        check_output(settings.output, [each for each in (model, table) if isinstance(each, str | os.PathLike)])
    if isinstance(table, str) and table.endswith(".json") and not str(model).endswith(".json"):
        raise InputError(f"The model comes first, then the table: predict {table} {model}")
    saved = _saved(model)
    levels = [level for source in saved.recipe.inputs for level in source.levels]
    opened = open_table(table, ReadOptions(**settings.group("Reading"), in_place=True, levels=levels))
    _refuse_missing_columns(saved, opened)
    inputs, reading = table_values(saved.recipe, opened)
    if not isinstance(table, Mapping):
        refuse_codes(reading, [saved.ranges[place] for place in saved.recipe.used])
    weights = weights_in(opened, saved.weights)
    columns = saved.apply(inputs, weights)
    notes = (*reading.notes, *_gaps(saved, columns, inputs, reading), *saved.far_outside(inputs, reading))
    result = Predictions(saved, opened, columns, (*notes, *_on_weights(saved, weights, reading)))
    if settings.output:
        result.save(settings.output)
    return result


def _saved(model: object) -> SavedModel:
    match model:
        case FitResult():
            return model.model
        case SavedModel():
            return model
        case str() | os.PathLike():
            return load_model(model)
    raise InputError(
        f"predict takes the path of a saved model or the result of fit, not a {type(model).__name__}. "
        "A run or a least-squares fit has its own .predict(x)."
    )


def _refuse_missing_columns(model: SavedModel, table: Table) -> None:
    needed = [model.recipe.inputs[place].name for place in model.recipe.used]
    for name in needed:
        try:
            table.find(name, by_position=False)
        except InputError as error:
            raise InputError(
                f"The model predicts from {listing(needed)}. {error} --names renames the columns."
            ) from None


def _on_weights(model: SavedModel, weights: Array | None, reading: Reading) -> list[str]:
    if not model.weights:
        return []
    if weights is None:
        needed = listing(model.weights.columns)
        return [f"There are no intervals, since a row's depends on its weight. For them, add {needed} to the table."]
    if len(rows := np.flatnonzero(np.isnan(weights))):
        where = rows_text(rows, reading)
        return [f"Left the interval empty in {counted(len(rows), 'row')} with no weight above 0 ({where})."]
    return []


def _gaps(model: SavedModel, columns: dict[str, Array], inputs: list[Array], reading: Reading) -> list[str]:
    """Why some predictions are empty."""
    rest = np.flatnonzero(np.isnan(columns["prediction"]))
    recipe, found = model.recipe, {}
    gaps = np.isnan(recipe.worked_out([values[rest] for values in inputs]))
    causes = {"with a missing value": gaps[: len(inputs)].any(axis=0)}
    for place in recipe.used_variables:
        causes[f"where {recipe.variables[place].name} has no finite value"] = gaps[place]
    left = np.ones(len(rest), dtype=bool)
    for why, rows in (causes | {"where it overflows": left}).items():
        found[why] = rest[left & rows]
        left &= ~rows
    return [
        f"Left the prediction empty in {counted(len(rows), 'row')} {why} ({rows_text(rows, reading)})."
        for why, rows in found.items()
        if len(rows)
    ]
