"""Apply a saved model to a table."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from gd_regression.data.model import table_values
from gd_regression.jobs.config import RESULT_FORMAT, checked
from gd_regression.jobs.fit import FitResult
from gd_regression.jobs.job import refuse_foreign
from gd_regression.jobs.result import strict
from gd_regression.jobs.saved import SavedModel, load_model
from gd_regression.jobs.settings import Settings
from gd_regression.support.arrays import Array
from gd_regression.support.display import Block, Grid, Shown, counted, number
from gd_regression.support.errors import InputError
from gd_regression.support.files import PathLike, atomic, check_output
from gd_regression.tables.column import folded
from gd_regression.tables.options import ReadOptions
from gd_regression.tables.table import Table, open_table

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

    @property
    def intervals(self) -> Array | None:
        """For least squares, each row's 95% prediction interval (low, high)."""
        return np.column_stack([self.columns["lower"], self.columns["upper"]]) if "lower" in self.columns else None

    def write(self, stream: BinaryIO) -> None:
        """Every row and column of the table, then the predictions, as CSV."""
        from gd_regression.tables.write import write_csv

        write_csv(stream, self.table, dict(zip(self._names(), self.columns.values(), strict=True)))

    def save(self, path: PathLike) -> Path:
        with atomic(path) as draft, draft.open("wb") as stream:
            self.write(stream)
        self.written.append(f"Wrote {counted(len(self.predictions), 'row')} to {path}.")
        return Path(path)

    def to_dict(self) -> dict[str, Any]:
        columns = {key: values.tolist() for key, values in self.columns.items()}
        return dict(strict({"format": RESULT_FORMAT, "command": "predict", "target": self.model.target} | columns))

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)

    def blocks(self) -> list[Block]:
        count = len(self.predictions)
        rows = [
            [str(row + 1), *(number(values[row]) for values in self.columns.values())]
            for row in range(min(count, ROWS_SHOWN))
        ]
        return [
            Grid(["row", *self._names()], rows),
            *[f"The first {ROWS_SHOWN} of {count:,} rows."] * (count > ROWS_SHOWN),
        ]

    def _names(self) -> list[str]:
        """Names for the added columns that the table does not have already."""
        taken = {folded(name) for name in self.table.names}
        names = [f"predicted_{self.model.target}", "lower_95", "upper_95"][: len(self.columns)]
        suffixes = ("" if copy == 1 else f"_{copy}" for copy in range(1, len(taken) + 2))
        suffix = next(suffix for suffix in suffixes if not taken & {folded(name + suffix) for name in names})
        return [name + suffix for name in names]


def predict(model: PathLike | SavedModel | FitResult, table: Any, **options: Any) -> Predictions:
    """Apply a saved model, or the result of `fit`, to a table file, a frame or a dict. `output` is a CSV to write."""
    values = checked(options)
    refuse_foreign("predict", values)
    settings = Settings.model_construct(**values)
    if settings.output:
        if Path(settings.output).suffix.lower() not in TEXT_SUFFIXES:
            raise InputError(f"predict writes CSV, which {settings.output} would not be opened as. Name it .csv.")
        check_output(settings.output, [each for each in (model, table) if isinstance(each, str | os.PathLike)])
    saved = (
        model.model if isinstance(model, FitResult) else model if isinstance(model, SavedModel) else load_model(model)
    )
    opened = open_table(table, ReadOptions(**settings.group("Reading")))
    inputs, notes = table_values(saved.recipe, opened)
    columns = saved.apply(inputs)
    empty = int(np.isnan(columns["prediction"]).sum())
    gaps = [f"Left the prediction empty in {counted(empty, 'row')} with a missing value."] * bool(empty)
    result = Predictions(saved, opened, columns, (*notes, *gaps, *saved.far_outside(inputs)))
    if settings.output:
        result.save(settings.output)
    return result
