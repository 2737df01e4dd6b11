"""Sums as they are written on paper."""

import re
from collections.abc import Iterator
from typing import Any

from gd_regression.support.display import number

Lines = Iterator[tuple[str, str]]


def term(value: float) -> str:
    """A number that can follow an operator."""
    return f"({number(value)})" if value < 0 else number(value)


def filled(formula: str, known: dict[str, Any]) -> str:
    """The formula with a number for each name, or nothing if it rests on a value that the loop does not hand out."""
    text = re.sub(r"\b[a-z][a-z0-9_]*+(?!\()", lambda word: term(known[word[0]]) if word[0] in known else "?", formula)
    return "" if "?" in text else re.sub(r"\(\(([^()]*)\)\)", r"(\1)", text)


def equals(working: str, value: float) -> str:
    return f"{working} = {number(value)}" if working and working != term(value) else number(value)
