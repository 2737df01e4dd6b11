"""The places at which `fit --at` predicts."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.data.equation import value_text
from gd_regression.data.expressions import Term, term_of
from gd_regression.data.features import Recipe
from gd_regression.data.model import table_values
from gd_regression.jobs.output.model import SavedModel, weights_in
from gd_regression.support.arrays import Array
from gd_regression.support.display import counted
from gd_regression.support.errors import InputError, listing, suggestion
from gd_regression.support.spelling import plain
from gd_regression.tables.column import Notation, folded
from gd_regression.tables.table import open_table
from gd_regression.tables.values.spelling import marks_fitting

NAMED = re.compile(r"[^,=]*[^,=<>]=")
"""As in Area=1500, but not the level <=50K."""
NEXT_NAME = re.compile(f",(?={NAMED.pattern})")
"""A comma before a name. Any other belongs to a value, as in Town=Leeds, UK."""


@dataclass(frozen=True, eq=False)
class Places:
    recipe: Recipe
    values: list[Array]
    """One array for each of the recipe's inputs."""
    weights: Array | None = None
    """In a weighted fit, those of the new points: NaN where none was given."""

    @property
    def lacks_weight(self) -> bool:
        return self.weights is not None and bool(np.isnan(self.weights).any())

    def texts(self, row: int) -> dict[str, str]:
        """A place's values as they were understood, by column."""
        texts = {}
        for used in self.recipe.used:
            source, value = self.recipe.inputs[used], self.values[used][row]
            texts[source.name] = source.levels[int(value)] if source.levels else value_text(value, source, 12)
        return texts

    def predicted_by(self, model: SavedModel) -> list[dict[str, Any]]:
        """A record for each place. In it a number stays a number, and a date or a level is text."""
        inputs = [(self.recipe.inputs[used], self.values[used]) for used in self.recipe.used]
        columns = model.apply(self.values, self.weights)
        records: list[dict[str, Any]] = []
        for row in range(len(self.values[0])):
            numbers = {source.name: float(values[row]) for source, values in inputs if source.kind == "number"}
            records.append({"x": self.texts(row) | numbers} | {key: float(columns[key][row]) for key in columns})
        if model.classes:
            for record, name in zip(records, model.classes_of(columns["prediction"]), strict=True):
                record["class"] = name
        return records


def read_places(given: Any, data: Dataset, decimal: str | None = None, date_format: str | None = None) -> Places:
    """One place or a list of them. A place is `3`, `3,4`, `Area=3,Age=4`, a list or a dict."""
    places, recipe = plain(given), data.recipe
    if not isinstance(places, list) or (len(recipe.used) > 1 and _are_bare_values(places)):
        places = [places]
    if not places:
        raise InputError("--at is an empty list. Give at least one place.")
    inputs = (replace(each, notation=_told(each.notation, decimal, date_format)) for each in recipe.inputs)
    told = replace(recipe, inputs=tuple(inputs))
    weights = term_of(data.points.weights) if data.points.weights else None
    rows = [_row(place, told, weights) for place in places]
    *values, weighing = (np.concatenate(column) for column in zip(*rows, strict=True))
    return Places(recipe, values, weighing if weights else None)


def _told(notation: Notation, decimal: str | None, date_format: str | None) -> Notation:
    """The options describe the table, so for a place they settle only what it leaves in doubt."""
    return replace(notation, decimal=notation.decimal or decimal or "", dates=notation.dates or date_format or "")


def _are_bare_values(items: list[Any]) -> bool:
    """Whether the list is one place, as [1500, "Leeds"] is."""
    return len(items) > 1 and not any(isinstance(item, list | dict) or re.search("[,=]", str(item)) for item in items)


def _row(place: Any, recipe: Recipe, weights: Term | None) -> list[Array]:
    """Its value of each input, then its weight: NaN, unless it gives what the weights were made from."""
    names = [recipe.inputs[used].name for used in recipe.used]
    try:
        cells = _cells(place, names)
        _check_names(
            cells, names, known=[*(each.name for each in recipe.inputs), *(weights.columns if weights else ())]
        )
        _check_commas(cells, recipe)
        table = open_table({name: [cell] for name, cell in cells.items()})
        row, weight = table_values(recipe, table)[0], weights_in(table, weights)
    except InputError as error:
        raise InputError(f"--at {place}: {error}") from None
    if np.isnan(row).any():
        raise InputError(f"--at {place} lacks a value. Give one for each of {listing(names)}.")
    variables = recipe.worked_out(row)
    if undefined := [recipe.variables[used].name for used in recipe.used_variables if np.isnan(variables[used][0])]:
        raise InputError(f"--at {place}: {undefined[0]} has no finite value there. Choose another place.")
    if weight is not None and np.isnan(weight[0]):
        raise InputError(f"--at {place}: a new point needs a weight above 0. Choose another place.")
    return [*row, np.full(1, np.nan) if weight is None else weight]


def _cells(place: Any, names: list[str]) -> Mapping[str, Any]:
    if isinstance(place, dict):
        return place
    if isinstance(place, str):
        if NAMED.match(place):
            pairs = (piece.partition("=") for piece in NEXT_NAME.split(place))
            return {name.strip(): cell.strip() for name, _, cell in pairs}
        place = place.split(",") if len(names) > 1 else [place]
    cells = place if isinstance(place, list) else [place]
    if len(cells) != len(names):
        raise InputError(f"a place has {counted(len(names), 'value')} ({listing(names)}), not {len(cells)}.")
    return dict(zip(names, cells, strict=True))


def _check_commas(cells: Mapping[str, Any], recipe: Recipe) -> None:
    """For one x, 3,4 may mean 3.4 or two places, unless the table wrote its numbers so."""
    marks = {folded(source.name): source.notation.decimal for source in recipe.inputs if source.kind == "number"}
    with_comma = [(marks.get(folded(name)), str(cell)) for name, cell in cells.items() if "," in str(cell)]
    if any(mark == "" or (mark == "." and marks_fitting(cell) == ",") for mark, cell in with_comma):
        raise InputError("a comma in a number leaves doubt. Repeat --at for each place, or name the mark: --decimal ,")


def _check_names(cells: Mapping[str, Any], needed: list[str], known: list[str]) -> None:
    for name in cells:
        if folded(name) not in map(folded, known):
            raise InputError(f"the fit has no column {name!r}. {suggestion(name, needed)}")
    if missing := [name for name in needed if folded(name) not in map(folded, cells)]:
        raise InputError(f"give a value for {listing(missing)} too, with commas between them.")
