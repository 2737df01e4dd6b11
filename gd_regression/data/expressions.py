"""Terms: a column, or an expression of columns such as log(z) or u*v.

An expression is parsed, checked against a list of what is allowed, and turned into a row of NumPy functions. It is
never run as code.
"""

import ast
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Self

import numpy as np

from gd_regression.support.arrays import Array, Indices, Mask
from gd_regression.support.errors import InputError, listing, refuse_above, suggestion
from gd_regression.tables.column import Column
from gd_regression.tables.table import Table

MAX_LENGTH = 500
MAX_NESTING = 20
FUNCTIONS: dict[str, np.ufunc] = {
    name: getattr(np, name) for name in ("log", "log10", "exp", "sqrt", "abs", "sin", "cos")
}
INVERSES: dict[np.ufunc, Callable[[Array], Array]] = {
    np.log: np.exp,
    np.log10: lambda values: 10**values,
    np.sqrt: lambda values: np.maximum(values, 0) ** 2,
}
OPERATORS: dict[type[ast.AST], np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.UAdd: np.positive,
    ast.USub: np.negative,
}
WORD = re.compile(
    r"`(?P<quoted>[^`]+)`"
    r"|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<name>[^\W\d][\w.]*)(?P<call>(?=\s*\())?"
)
GRAMMAR = "join columns and numbers with + - * / ^ and brackets, and put a name with spaces or signs in `backticks`."

Step = str | float | np.ufunc
"""A column's name, a number, or a function of the results before it."""


@dataclass(frozen=True)
class Term:
    name: str
    """The column's name, or the expression as it was typed."""
    formula: str = ""
    """For an expression: the same, with each column in backticks and spelt as the table has it."""

    @classmethod
    def found(cls, key: str | int, table: Table) -> Self:
        """The column of this name or position. Failing that, an expression of the table's columns."""
        try:
            return cls(table.find(key))
        except InputError:
            if not isinstance(key, str) or not re.search("[-+*/^(`]", key):
                raise
        refuse_above(MAX_LENGTH, len(key), "characters in an expression", "Shorten it, or add it to the table.")
        try:
            term = cls(key.strip(), WORD.sub(lambda word: _spelt(word, table), key.strip()))
            if not term.columns:
                raise InputError("it reads no column.")
        except InputError as error:
            hint = "" if "Choose from" in str(error) else f" {suggestion(key, table.names)}"
            raise InputError(f"There is no column {key!r}, nor is it an expression: {error}{hint}") from None
        return term if len(term.steps) > 1 else cls(term.columns[0])

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        """In the order of working: u*v is u, v, multiply."""
        return tuple(_parsed(self.formula)) if self.formula else (self.name,)

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that it reads."""
        return tuple(dict.fromkeys(step for step in self.steps if isinstance(step, str)))

    @property
    def inverse(self) -> Callable[[Array], Array] | None:
        """For the log or the root of one column: the way back to that column's units."""
        last = self.steps[-1]
        return INVERSES.get(last) if len(self.steps) == 2 and isinstance(last, np.ufunc) else None

    def raised(self, power: int) -> str:
        """The name of a power of it."""
        if power == 1:
            return self.name
        return f"({self.name})^{power}" if self.steps[-1] in OPERATORS.values() else f"{self.name}^{power}"

    @property
    def is_sum(self) -> bool:
        """Whether it needs brackets to be multiplied."""
        return self.steps[-1] in (np.add, np.subtract, np.negative, np.positive)

    def at(self, values: Mapping[str, Array]) -> Array:
        """Its value in each row. NaN wherever a step has no finite one, even if a later step would hide that."""
        results: list[Array] = []
        sound: Mask | bool = True
        with np.errstate(all="ignore"):
            for step in self.steps:
                if isinstance(step, np.ufunc):
                    results[-step.nin :] = [step(*results[-step.nin :])]
                else:
                    results.append(np.asarray(values[step] if isinstance(step, str) else step, dtype=float))
                sound = sound & np.isfinite(results[-1])
        return results[0] if np.all(sound) else np.where(sound, results[0], np.nan)

    def column(self, columns: Mapping[str, Column]) -> Column:
        """Its column, from those that it reads."""
        if not self.formula:
            return columns[self.name]
        sources = tuple(columns[name] for name in self.columns)
        for source in sources:
            if source.kind == "category":
                raise InputError(
                    f"{self.name} needs numbers, but {source.name} holds categories ({listing(source.levels, 4)}). "
                    "Give it an --x of its own."
                )
        values = self.at({source.name: source.values for source in sources})
        return Computed(self.name, values, formula=self.formula, sources=sources)


@dataclass(frozen=True, eq=False)
class Computed(Column):
    """The values of an expression, with the columns that they came from."""

    formula: str = ""
    sources: tuple[Column, ...] = ()

    def take(self, rows: Indices | Mask | slice) -> Self:
        return replace(super().take(rows), sources=tuple(source.take(rows) for source in self.sources))


def spelling(name: str) -> str:
    """A column's name as an expression must have it."""
    return name if (word := WORD.fullmatch(name)) and word["name"] else f"`{name}`"


def term_of(column: Column) -> Term:
    return Term(column.name, column.formula if isinstance(column, Computed) else "")


def sources_of(column: Column) -> tuple[Column, ...]:
    """The table's own columns behind this one."""
    return column.sources if isinstance(column, Computed) else (column,)


def _spelt(word: re.Match[str], table: Table) -> str:
    if word["number"] or word["call"] is not None:
        return word[0]
    try:
        return f"`{table.find(word['quoted'] or word['name'], by_position=False)}`"
    except InputError:
        if word[0] == "pi":
            return word[0]
        hints = [suggestion(text, table.names) for text in (word[0].strip("`"), word.string)]
        hint = max(hints, key=lambda each: each.startswith("Did you mean"))
        raise InputError(f"{word[0]} is no column, and a name with spaces or signs needs `backticks`. {hint}") from None


def _parsed(formula: str) -> list[Step]:
    """Python parses only the signs. Each word is swapped for a label, so that no name is one of its keywords."""
    words: dict[str, Step] = {}

    def labelled(word: re.Match[str]) -> str:
        words[label := f"w{len(words)}"] = _meaning(word)
        return f" {label} "

    if odd := re.search(r"[^-+*/^()\s]", WORD.sub("", formula)):
        raise InputError(f"{odd[0]!r} has no meaning in one; {GRAMMAR}")
    signs = " ".join(WORD.sub(labelled, formula).replace("^", "**").split())
    if max(accumulate((sign == "(") - (sign == ")") for sign in signs), default=0) > MAX_NESTING:
        raise InputError(f"its brackets are nested beyond the limit of {MAX_NESTING}.")
    try:
        return _steps(ast.parse(signs, mode="eval").body, words)
    except SyntaxError, RecursionError:
        raise InputError(GRAMMAR) from None


def _meaning(word: re.Match[str]) -> Step:
    if word["call"] is not None:
        if word["name"] not in FUNCTIONS:
            raise InputError(f"{word['name']} is none of the functions {listing(FUNCTIONS)}.")
        return FUNCTIONS[word["name"]]
    if word["number"]:
        return float(word["number"])
    return word["quoted"] or (np.pi if word["name"] == "pi" else word["name"])


def _steps(node: ast.expr, words: Mapping[str, Step]) -> list[Step]:
    match node:
        case ast.Name(label):
            return [words[label]]
        case ast.Call(ast.Name(label), [argument], []) if isinstance(words[label], np.ufunc):
            return [*_steps(argument, words), words[label]]
        case ast.UnaryOp(sign, operand):
            return [*_steps(operand, words), OPERATORS[type(sign)]]
        case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
            return [*_steps(left, words), *_steps(right, words), OPERATORS[type(sign)]]
    raise SyntaxError
