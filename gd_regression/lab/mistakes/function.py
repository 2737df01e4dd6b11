"""A learner's own function, made to write histories."""

from annotationlib import Format
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from inspect import signature
from numbers import Real
from traceback import extract_tb
from typing import Any, cast

import numpy as np

from gd_regression.data.dataset import Dataset
from gd_regression.descent import moves
from gd_regression.lab.options import Options
from gd_regression.objective import Objective
from gd_regression.support.arrays import Array
from gd_regression.support.display import counted
from gd_regression.support.errors import InputError

USUAL_UPDATES = 30
FORMS = "step(params, x, y, lr), which returns the next parameters, or gradient(params, x, y)"


@dataclass(frozen=True, eq=False)
class Call:
    """The function, with one way to hand it the data."""

    function: Callable[..., Any]
    takes_rate: bool
    x: Array
    y: Array
    ones: bool = False
    """Whether x begins with a column of them."""
    upright: bool = False
    """Whether the parameters and y are columns, of shape (n, 1)."""

    @property
    def name(self) -> str:
        return getattr(self.function, "__name__", "The function")

    def __str__(self) -> str:
        ones = ", its first column all ones" if self.ones else ""
        return f"{self.name} was called with x of shape {self.x.shape}{ones}, and y of shape {self.y.shape}"

    def answer(self, params: Array, *rate: float) -> Array:
        given = params[:, None].copy() if self.upright else params.copy()
        try:
            answer = self.function(given, self.x.copy(), self.y.copy(), *rate)
        except OverflowError:  # plain Python's way to diverge
            return np.full_like(params, np.inf)
        except Exception as error:
            raise InputError(self._failure(error)) from error
        if answer is None and rate and not np.array_equal(given.ravel(), params):
            answer = given
        try:
            return np.concatenate([np.ravel(each) for each in answer], dtype=np.float64).reshape(params.shape)
        except TypeError, ValueError:
            if isinstance(answer, Real) and len(params) == 1:
                return np.array([answer], dtype=np.float64)
            got = f"the shape {answer.shape}" if hasattr(answer, "shape") else f"{answer!r:.60}"
            wanted = counted(len(params), "number")
            raise InputError(f"{self.name} returned {got}. Return {wanted}, one for each parameter. {self}.") from None

    def _failure(self, error: Exception) -> str:
        frames = extract_tb(error.__traceback__)[1:]
        own = [frame for frame in frames if frame.filename == frames[0].filename]
        place = f" at line {own[-1].lineno} of {own[-1].filename}" if own else ""
        line = f", in `{own[-1].line}`" if own and own[-1].line else ""
        return f"{self.name} raised {type(error).__name__}{place}{line}: {str(error).strip().rstrip('.')}. {self}."

    def history(self, start: Array, lr: float, steps: int, options: Options) -> list[Array]:
        """A gradient is put into our own loop, and a step is called again and again."""
        path = [start]
        if self.takes_rate:
            while len(path) <= steps and np.isfinite(path[-1]).all():
                path.append(self.answer(path[-1], lr))
            return path
        run = moves(cast(Objective, _Theirs(self.answer)), start, lr, steps, options.optimizer, options.schedule)
        return path + [move.params for move in run]

    def remembers(self, start: Array, lr: float) -> bool:
        """Whether it keeps something between calls, such as a velocity, and so cannot be started afresh."""
        first, second = (self.answer(start, *[lr] * self.takes_rate) for _ in range(2))
        return not np.array_equal(first, second, equal_nan=True)


@dataclass(frozen=True)
class _Theirs:
    gradient: Callable[[Array], Array]
    penalty: None = None


def calls(function: Callable[..., Any], data: Dataset, options: Options) -> Iterator[Call]:
    """The ways in which courses lay out x and y, the plainest first."""
    takes_rate = _accepts(function, 4)
    if not takes_rate and not _accepts(function, 3):
        raise InputError(f"Cannot call {getattr(function, '__name__', function)} with those arguments. Write {FORMS}.")
    if not takes_rate and (options.batch_size or options.schedule.watches_loss):
        raise InputError("A gradient is tried on all the rows, at set rates. Leave out batch_size and such a schedule.")
    if data.points.weights is not None:
        raise InputError("A function is given x and y alone, so it cannot follow --weights. Give its history instead.")
    x, y = np.array(data.x), np.array(data.y)
    plain = Call(function, takes_rate, x[:, 0] if x.shape[1] == 1 else x, y)
    yield plain
    forms = [replace(plain, x=np.column_stack([np.ones(len(x)), x]), ones=True)] * data.recipe.intercept
    forms.append(replace(plain, x=x))
    yield from forms[: len(forms) - (x.shape[1] > 1)]
    yield from (replace(form, y=y[:, None], upright=True) for form in forms)


def _accepts(function: Callable[..., Any], count: int) -> bool:
    try:
        signature(function, annotation_format=Format.FORWARDREF).bind(*range(count))
    except TypeError, ValueError:
        return False
    return True


def probes(data: Dataset) -> list[Array]:
    """Starts at which no term vanishes, on either side of the data. Zeros hide many a mistake."""
    reach = np.linalg.norm(data.factor[:, :-1] @ data.recipe.to_centred, axis=0) / np.sqrt(len(data))
    sizes = (data.y_rms or 1.0) / reach * (1 + np.arange(len(reach)) / len(reach))
    signs = (-1) ** np.arange(len(reach))
    return [np.array([float(f"{value:.2g}") for value in side * sizes]) for side in (0.7 * signs, 1.3, -0.9 * signs)]
