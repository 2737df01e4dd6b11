"""The ranges that a hyperparameter may take, as types to annotate its field with."""

from dataclasses import dataclass
from math import inf
from numbers import Real
from typing import Annotated, Any

import numpy as np

from gd_regression.support.errors import InputError


@dataclass(frozen=True)
class Range:
    """An interval of finite numbers. `ends` says which ends belong to it, as in "[)"."""

    low: float
    high: float = inf
    ends: str = "[)"
    whole: bool = False
    word: str = ""
    """One that may stand for a number, such as `auto`."""

    def holds(self, value: object) -> bool:
        """Whether the value, or every element of an array, lies inside."""
        if isinstance(value, str):
            return bool(self.word) and value == self.word
        if isinstance(value, bool) or not isinstance(value, Real | np.ndarray):
            return False
        number = np.asarray(inf if isinstance(value, int) and abs(value) > 2**62 else value, dtype=float)
        above = number >= self.low if self.ends[0] == "[" else number > self.low
        below = number <= self.high if self.ends[1] == "]" else number < self.high
        return bool(np.all(above & below)) and not (self.whole and np.any(number % 1))

    def check(self, name: str, value: object) -> None:
        if not self.holds(value):
            shown = f"{value.min():g} to {value.max():g}" if isinstance(value, np.ndarray) else f"{value!r:.40}"
            raise InputError(f"{name} must be {self}, not {shown}.")

    def number(self, name: str, value: Any) -> float:
        """One number that lies inside, as a plain int or float."""
        self.check(name, value.tolist() if isinstance(value, np.ndarray) else value)
        return int(value) if self.whole else float(value)

    def __str__(self) -> str:
        low = f"{'at least' if self.ends[0] == '[' else 'above'} {self.low:g}"
        high = f" and {'at most' if self.ends[1] == ']' else 'below'} {self.high:.12g}" if self.high < inf else ""
        return f"{'a whole number' if self.whole else 'a number'} {low}{high}{f', or {self.word}' * bool(self.word)}"


Positive = Annotated[float, Range(0, ends="()")]
PositiveOrAuto = Annotated[float, Range(0, ends="()", word="auto")]
NonNegative = Annotated[float, Range(0)]
Memory = Annotated[float, Range(0, 1, "[)")]
Share = Annotated[float, Range(0, 1, "[]")]
Inside = Annotated[float, Range(0, 1, "()")]
Shrink = Annotated[float, Range(0, 1, "(]")]
Count = Annotated[int, Range(0, whole=True)]
Length = Annotated[int, Range(1, whole=True)]
