"""The places at which `fit --at` predicts."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gd_regression.data.features import Recipe
from gd_regression.data.model import table_values
from gd_regression.support.arrays import Array
from gd_regression.support.display import counted
from gd_regression.support.errors import InputError, listing
from gd_regression.tables.options import ReadOptions
from gd_regression.tables.table import open_table


def read_places(given: Any, recipe: Recipe, reading: ReadOptions) -> tuple[list[str], list[Array]]:
    """A label for each place, and one array for each input. A place is `3`, `3,4`, `Area=3,Age=4`, a list or a dict."""
    names = [recipe.inputs[place].name for place in recipe.used]
    given = given.tolist() if isinstance(given, np.ndarray) else given
    places = list(given) if isinstance(given, list | tuple) else [given]
    if len(names) > 1 and not any(isinstance(place, list | tuple | Mapping) or "," in str(place) for place in places):
        places = [places] if len(places) > 1 else places
    labels, rows = [], []
    for place in places:
        cells = _cells(place, names)
        labels.append(", ".join(f"{name} = {cell}" for name, cell in cells.items()))
        try:
            rows.append(table_values(recipe, open_table({name: [cell] for name, cell in cells.items()}, reading))[0])
        except InputError as error:
            raise InputError(f"--at {place}: {error}") from None
        if np.isnan(rows[-1]).any():
            raise InputError(f"--at {place} lacks a value. Give one for each of {listing(names)}.")
    if not rows:
        raise InputError("--at is an empty list. Give at least one place.")
    return labels, [np.concatenate(column) for column in zip(*rows, strict=True)]


def _cells(place: Any, names: list[str]) -> Mapping[str, Any]:
    if isinstance(place, Mapping):
        return place
    if isinstance(place, str):
        pieces = [piece.strip() for piece in place.split(",")] if len(names) > 1 else [place.strip()]
        if all("=" in piece for piece in pieces):
            return {name.strip(): cell.strip() for name, _, cell in (piece.rpartition("=") for piece in pieces)}
        place = pieces
    cells = list(place) if isinstance(place, list | tuple) else [place]
    if len(cells) != len(names):
        raise InputError(f"--at needs {counted(len(names), 'value')} ({listing(names)}), not {len(cells)}.")
    return dict(zip(names, cells, strict=True))
