"""A fitted model: a recipe of features and a value for each parameter."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from gd_regression.data.condense import row_blocks
from gd_regression.data.dataset import Dataset
from gd_regression.data.features import Input, Recipe
from gd_regression.data.gather import as_array, by_column
from gd_regression.logistic import sigmoid
from gd_regression.support.arrays import Array
from gd_regression.support.display import Block, Shown, counted, number
from gd_regression.support.errors import InputError, listing, suggestion
from gd_regression.tables.column import Column, Lines, Reading, folded
from gd_regression.tables.formats.frames import column_from
from gd_regression.tables.table import Table, is_table, open_table

CURRENCY_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "JPY": "¥", "INR": "₹"}


@dataclass(frozen=True, eq=False, repr=False)
class Model(Shown):
    recipe: Recipe
    target: str
    raw: Array
    """The parameters in the data's own units."""
    centred: Array
    """The same fit on centred features. Predictions use these, since raw powers cancel each other's digits."""

    @property
    def features(self) -> tuple[str, ...]:
        return self.recipe.names

    @property
    def params(self) -> Array:
        """The intercept (0 for a fit through the origin), then the coefficients."""
        return self.recipe.with_intercept(self.raw)

    @property
    def intercept(self) -> float:
        return float(self.params[0])

    @property
    def coefficients(self) -> Array:
        return self.params[1:]

    def predict(self, x: Any) -> Array:
        """The prediction for each row of `x`, given like the x of a dataset. A missing value gives NaN.

        For two classes, it is the probability of the event.
        """
        return self.restored(self.at(input_values(self.recipe, x)))

    @property
    def classes(self) -> tuple[str, ...]:
        """For a logistic fit: the other class, then the event."""
        return self.recipe.classes

    @property
    def event(self) -> str:
        return f"{self.target} = {self.classes[1]}"

    @property
    def fitted(self) -> str:
        """What the equation gives."""
        return f"log-odds({self.event})" if self.classes else self.target

    @property
    def predicted(self) -> str:
        """What `predict` gives: under log(y) or sqrt(y), y itself."""
        target = self.recipe.target
        return target.columns[0] if target and target.inverse else self.target

    def restored(self, fitted: Array) -> Array:
        """Values of the target, in the units of what is `predicted`."""
        inverse = self.recipe.target and self.recipe.target.inverse
        with np.errstate(over="ignore"):
            return inverse(fitted) if inverse else self.on_y(fitted)

    def on_y(self, fitted: Array) -> Array:
        """What fitted values are compared with y as: themselves or, for two classes, the event's probability."""
        return sigmoid(fitted) if self.classes else fitted

    def classes_of(self, probabilities: Array) -> list[str | None]:
        """The likelier class at each probability of the event."""
        names = np.array([*self.classes, None])
        return list(names[np.where(np.isnan(probabilities), -1, probabilities > 0.5)])

    def at(self, values: Sequence[Array]) -> Array:
        """The fitted target from one array for each input, with categories as positions in the recipe's levels."""
        numeric, params = self._numeric_part
        predictions = np.empty(len(values[0]))
        with np.errstate(over="ignore", invalid="ignore"):
            for rows in row_blocks(len(predictions), max(numeric.size, 1)):
                predictions[rows] = numeric.design([x[rows] for x in values]) @ params
            for place, effects in self._effects.items():
                predictions += effects[np.nan_to_num(values[place], nan=-1).astype(np.intp)]
        return predictions

    @cached_property
    def _numeric_part(self) -> tuple[Recipe, Array]:
        """The recipe and its centred parameters without the categories."""
        kept = [feature.level is None for feature in self.recipe.features]
        recipe = replace(self.recipe, features=tuple(compress(self.recipe.features, kept)))
        return recipe, self.centred[[True] * recipe.intercept + kept]

    @cached_property
    def _effects(self) -> dict[int, Array]:
        """What each level of each category adds, then NaN for a missing one. A look-up spares a column per level."""
        inputs = {place: self.recipe.inputs[place] for place in self.recipe.used}
        effects = {
            place: np.append(np.zeros(len(each.levels)), np.nan) for place, each in inputs.items() if each.levels
        }
        for feature, value in zip(self.recipe.features, self.centred[self.recipe.intercept :], strict=True):
            if feature.level is not None:
                effects[feature.input][feature.level] = value
        return effects

    @property
    def factors(self) -> list[str]:
        """The features as they stand after a coefficient: a sum needs brackets."""
        sums = {source.name for source in self.recipe.expressions if source.term.is_sum}
        return [f"({name})" if name in sums else name for name in self.features]

    @property
    def equation(self) -> str:
        terms = [(self.intercept, "")] * self.recipe.intercept
        terms += [(float(value), f"·{name}") for value, name in zip(self.coefficients, self.factors, strict=True)]
        text = "".join(f" {'−' if value < 0 else '+'} {number(abs(value))}{name}" for value, name in terms)
        return f"{self.fitted} = {'−' * (terms[0][0] < 0)}{text[3:]}"

    def by_name(self, values: Array) -> dict[str, Any]:
        """A value for each of `params`."""
        intercept, *rest = values.tolist()
        return {"intercept": intercept, "coefficients": dict(zip(self.features, rest, strict=True))}

    def to_dict(self) -> dict[str, Any]:
        return self.by_name(self.params)

    def blocks(self) -> list[Block]:
        return [self.equation]


def terms_cancel(model: Model, data: Dataset) -> bool:
    """Whether the equation's terms are so much larger than y's spread that their sum loses half its printed digits."""
    sizes = np.linalg.norm(data.factor[:, :-1] @ model.recipe.to_centred, axis=0) / np.sqrt(len(data))
    terms = (np.abs(model.raw) * sizes)[model.recipe.intercept :]
    return bool(terms.sum() > 1_000 * data.y_scale) and not np.array_equal(model.raw, model.centred)


def model_of(recipe: Recipe, target: str, raw: Array) -> Model:
    return Model(recipe, target, raw, recipe.to_centred @ raw)


def input_values(recipe: Recipe, x: Any) -> list[Array]:
    """New rows as one array for each of the recipe's inputs: by name from a table, else by position."""
    x = by_column(x)
    if len(recipe.inputs) > 1 and _is_labelled_row(x, recipe):
        x = dict(x.items())
    if isinstance(x, Mapping):
        x = {name: [cell] if np.ndim(cell) == 0 else cell for name, cell in x.items()}
    if is_table(x):
        return table_values(recipe, open_table(x))[0]
    width = len(recipe.inputs)
    array = as_array(x)
    if array.ndim < 2:
        array = array.reshape((-1, 1) if width == 1 else (1, -1))
    names = [source.name for source in recipe.inputs]
    if array.ndim != 2 or array.shape[1] != width:
        raise InputError(
            f"Each row needs {counted(width, 'value')} ({listing(names)}), but the shape given is {array.shape}."
        )
    columns = [cells.tolist() if cells.dtype == object else cells for cells in array.T]
    if array.dtype.kind in "OUS":
        return table_values(recipe, open_table(dict(zip(names, columns, strict=True))))[0]
    return [
        _coded(column_from(source.name, cells, source.kind), source, range(1, len(array) + 1))
        for source, cells in zip(recipe.inputs, columns, strict=True)
    ]


def _is_labelled_row(x: Any, recipe: Recipe) -> bool:
    """Whether this is one row taken from a frame, whose values go by their labels and not by their order."""
    labels = {folded(str(label)) for label in x.index} if hasattr(x, "iloc") and x.ndim == 1 else set()
    return any(folded(source.name) in labels for source in recipe.inputs)


def table_values(recipe: Recipe, table: Table) -> tuple[list[Array], Reading]:
    """The recipe's inputs from a table's columns of their names, read as in training. Unused inputs may be absent."""
    names = {place: table.find(recipe.inputs[place].name, by_position=False) for place in recipe.used}
    known = {name: recipe.inputs[place].without_rows() for place, name in names.items()}
    reading = table.read(list(known), kinds={name: like.kind for name, like in known.items()}, known=known)
    values: list[Array] = [np.zeros(len(reading.lines))] * len(recipe.inputs)
    for place, name in names.items():
        column, source = reading.columns[name], recipe.inputs[place]
        _refuse_other_unit(column, source)
        _refuse_doubtful_percent(column, source)
        _refuse_times_for_dates(column, source)
        values[place] = _coded(column, source, reading.lines, reading.row_word)
    return values, reading


def _coded(column: Column, source: Input, lines: Lines, row_word: str = "row") -> Array:
    """A category's cells as positions in the model's levels: spelt exactly so, or else like just one of them."""
    if source.kind != "category":
        return column.values
    exact = {level: [code] for code, level in enumerate(source.levels)}
    alike = defaultdict(list)
    for code, level in enumerate(source.levels):
        alike[_loosely(level)].append(code)
    codes = []
    for position, level in enumerate(column.levels):
        found = exact.get(level) or alike[_loosely(level)]
        if len(found) != 1:
            line = lines[int(np.argmax(column.values == position))]
            place = f" ({row_word} {line})" if len(lines) > 1 or row_word == "line" else ""
            advice = f"Spell it as one of {listing(source.levels)}." if found else suggestion(level, source.levels)
            raise InputError(f"The model has never seen {source.name} {level!r}{place}. {advice}")
        codes += found
    return np.array([*codes, np.nan])[np.nan_to_num(column.values, nan=-1).astype(np.intp)]


def _loosely(level: str) -> str | Decimal:
    """A level apart from its case and its padding: 2 is 02 and 2.0."""
    return Decimal(level) if re.fullmatch(r"[-+]?[0-9]+(\.[0-9]*)?", level) else folded(level)


def _refuse_other_unit(column: Column, source: Input) -> None:
    ours, theirs = source.notation.unit, column.notation.unit
    is_thousands = re.fullmatch(r"\W*k", theirs)  # as in 1.2k or $1.2k
    if theirs and (ours or is_thousands) and _plain_unit(ours) != _plain_unit(theirs):
        fitted = f"{source.name} in {ours or 'plain numbers'}"
        raise InputError(f"The model was fitted to {fitted}, but these values are in {theirs}. Convert them.")


def _refuse_times_for_dates(column: Column, source: Input) -> None:
    """A time with no date lies on the first day of 1970, decades from any date."""
    if source.kind == "date" and len(days := column.values[~np.isnan(column.values)]):
        were_times, are_times = 0 < source.centre < 1, 0 < days.mean() < 1
        if were_times != are_times and abs(days.mean() - source.centre) > 3650:
            ours, theirs = ("times of day", "dates") if were_times else ("dates", "times of day")
            raise InputError(f"The model was fitted to {source.name} as {ours}, but these are {theirs}. Give {ours}.")


def _plain_unit(unit: str) -> str:
    """One spelling for lb, LB and lbs, or for € and EUR. Milli and mega stay apart."""
    unit = CURRENCY_SIGNS.get(unit, unit)
    unit = unit.removesuffix("s") if len(unit) > 2 else unit
    return "M" * unit.startswith("M") + unit.lower()


def _refuse_doubtful_percent(column: Column, source: Input) -> None:
    """12% is 12 in a text file and 0.12 in a workbook. Where only one side has the sign, the other may be fractions."""
    signed, fitted_signed = column.notation.unit == "%", source.notation.unit == "%"
    if signed == fitted_signed:
        return
    if signed and abs(source.centre) < 1:
        raise InputError(
            f"The model was fitted to {source.name} without percent signs, around {number(source.centre)}, so 12% "
            "could be 12 or 0.12. Write the values as the training table stores them."
        )
    sizes = np.abs(column.values[~np.isnan(column.values)])
    if fitted_signed and len(sizes) and 0 < (typical := np.median(sizes)) < 1:
        raise InputError(
            f"The model was fitted to {source.name} in percent, where 12% is 12, but {number(typical)} looks "
            "like a fraction, as a workbook stores it. Write the percent sign, or save the sheet as CSV."
        )
