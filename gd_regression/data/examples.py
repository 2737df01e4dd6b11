"""Built-in examples. The generated ones use the legacy generator, whose numbers NumPy promises never to change."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import RandomState

Columns = dict[str, Any]


class Example(NamedTuple):
    about: str
    make: Callable[[RandomState], Columns]
    """The columns, with y last."""
    degree: int = 1
    loss: str | None = None
    """The one that the commands use for it, unless they are given another."""

    def columns(self) -> Columns:
        return self.make(RandomState(1))


def _noisy_line(random: RandomState) -> Columns:
    x = random.uniform(0, 5, 60).round(2)
    return {"x": x, "y": (4 + 3 * x + random.normal(0, 1.5, 60)).round(2)}


def _outliers(random: RandomState) -> Columns:
    x = np.linspace(0, 9.75, 40)
    y = 2 + 1.5 * x + random.normal(0, 0.7, 40)
    y[[30, 33, 36, 38]] -= random.uniform(14, 20, 4)
    return {"x": x, "y": y.round(2)}


def _houses(random: RandomState) -> Columns:
    area = random.uniform(700, 3400, 80).round(-1)
    bedrooms = np.clip(np.round(area / 700 + random.normal(0, 0.7, 80)), 1, 6)
    age = random.randint(0, 60, 80)
    place = random.randint(0, 3, 80)
    price = 60_000 + 120 * area + 4_000 * bedrooms - 700 * age + 22_000 * place + random.normal(0, 18_000, 80)
    location = [("Rural", "Suburban", "Urban")[code] for code in place]
    return {"SquareFeet": area, "Bedrooms": bedrooms, "Age": age, "Location": location, "Price": price.round(-2)}


def _plane(random: RandomState) -> Columns:
    x1, x2 = random.uniform(-2, 4, (2, 80)).round(2)
    return {"x1": x1, "x2": x2, "y": (3 + 2 * x1 - 1.5 * x2 + random.normal(0, 0.8, 80)).round(2)}


def _square(random: RandomState) -> Columns:
    x = np.linspace(-2, 3, 51).round(1)
    return {"x": x, "y": (x**2 + random.normal(0, 0.4, 51)).round(2)}


def _inverse_cube(random: RandomState) -> Columns:
    x = np.linspace(1, 3, 41).round(2)
    return {"x": x, "y": (x**-3 + random.normal(0, 0.015, 41)).round(3)}


def _wave(random: RandomState) -> Columns:
    x = np.linspace(-1, 1, 41).round(2)
    return {"x": x, "y": (np.sin(np.pi * x) + random.normal(0, 0.3, 41)).round(2)}


def _sparse(random: RandomState) -> Columns:
    x = random.normal(0, 1, (10, 30)).round(2)
    y = 1 + 3 * x[0] - 2 * x[1] + x[2] + random.normal(0, 1, 30)
    return {f"x{place}": column for place, column in enumerate(x, 1)} | {"y": y.round(2)}


def _exam(random: RandomState) -> Columns:
    hours = np.sort(random.uniform(0, 6, 40)).round(1)
    return {
        "hours": hours,
        "passed": np.where(1.3 * (hours - 2.5) + random.logistic(size=40) > 0, "yes", "no").tolist(),
    }


def _two_classes(random: RandomState) -> Columns:
    y = np.arange(100) % 2
    x1, x2 = random.normal(np.outer([1.8, 1.2], y), 1).round(2)
    return {"x1": x1, "x2": x2, "y": y}


def _ring(random: RandomState) -> Columns:
    x1, x2 = random.uniform(-2, 2, (2, 150)).round(2)
    return {"x1": x1, "x2": x2, "y": (2 * (2 - x1**2 - x2**2) + random.logistic(size=150) > 0).astype(int)}


EXAMPLES = {
    "five-points": Example("small enough to work by hand", lambda _: {"x": [1, 2, 3, 4, 5], "y": [2, 4, 5, 4, 5]}),
    "ten-points": Example("the default", lambda _: {"x": list(range(10)), "y": [1, 3, 2, 5, 7, 8, 8, 9, 10, 12]}),
    "noisy-line": Example("60 points around y = 4 + 3x", _noisy_line),
    "outliers": Example("a line, and four points far below it", _outliers),
    "houses": Example("invented prices in raw units, with a text column", _houses),
    "plane": Example("two features", _plane),
    "square": Example("y = x² and noise, fitted at degree 2", _square, degree=2),
    "inverse-cube": Example("y = x⁻³ and noise, fitted at degree 3", _inverse_cube, degree=3),
    "wave": Example("y = sin πx and noise, fitted at too high a degree, 12", _wave, degree=12),
    "sparse": Example("ten features, of which three matter", _sparse),
    "exam": Example("hours of study, and who passed or not", _exam, loss="logistic"),
    "two-classes": Example("two clouds that overlap, under logistic loss", _two_classes, loss="logistic"),
    "ring": Example("one class inside the other, at degree 2", _ring, degree=2, loss="logistic"),
}
DEFAULT_EXAMPLE = "ten-points"
