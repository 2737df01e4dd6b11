"""Run the loop that a reader wrote in the page, and have it diagnosed."""

from contextlib import redirect_stdout, suppress
from functools import partial
from io import StringIO
from traceback import extract_tb
from typing import Any

import numpy as np

from gd_regression.exact.problem import Problem
from gd_regression.lab.mistakes.function import probes
from gd_regression.lab.mistakes.review import review
from gd_regression.lab.mistakes.words import Review
from gd_regression.lab.options import Options
from gd_regression.lab.runs import Run
from gd_regression.support.arrays import Array
from gd_regression.support.errors import InputError

FILE = "your loop"
HARMLESS = ("lr", "steps", "epochs", "tolerance", "seed")
"""The options that plain descent can have too."""
SCAFFOLD = """\
history = [(a, b)]
for step in range(steps):
    prediction = {prediction}
    error = prediction - y
    grad_a = {factor}np.mean(error)
    grad_b = 0  # your turn
    a = a - lr * grad_a
    b = b - lr * grad_b
    history.append((a, b))
"""


def scaffold(problem: Problem) -> str:
    if problem.is_logistic:
        return SCAFFOLD.format(prediction="1 / (1 + np.exp(-(a + b * x)))", factor="")
    return SCAFFOLD.format(prediction="a + b * x", factor="2 * ")


def diagnosed(code: str, run: Run, printed: StringIO, hint: bool) -> tuple[Review, list[str]]:
    """With notes on how it was judged. Where several findings fit, it is run again from a start that may part them."""
    first, notes = _reviewed(code, run, run.plan.start, printed, hint)
    if first.found.names[1:]:
        with suppress(InputError):
            start = probes(run.problem.data)[0]
            other, more = _reviewed(code, run, start, StringIO(), hint)
            if 0 < len(other.found.names) < len(first.found.names):
                why = "since from your start several findings fit its numbers"
                return other, [*more, f"It was run again from a = {start[0]:g} and b = {start[1]:g}, {why}."]
    return first, notes


def _reviewed(code: str, run: Run, start: Array, printed: StringIO, hint: bool) -> tuple[Review, list[str]]:
    """The loop is held to the options of `run`. If they do not explain it and plain descent does, a note says so."""
    history, lr = _history(code, run, start, printed)
    data, steady = run.problem.data, run.plan.steady
    reviewed = partial(review, data, history, hint=hint, start=tuple(start.tolist()))
    unsaid = Options(scale="none", steps=run.steps if steady else None)
    stated: dict[str, Any] = run.settled.changed(start="zeros").keywords(against=unsaid) | (
        {"lr": lr} if steady else {}
    )
    plain: dict[str, Any] = {"lr": lr, "loss": "logistic" if run.problem.is_logistic else None}
    unused = [key for key in stated if key not in HARMLESS and stated[key] != plain.get(key)]
    if unused:
        with suppress(InputError):  # diagnose does not follow every option
            if (found := reviewed(**stated)).finding != "unknown":
                return found, []
        if (found := reviewed(**plain)).finding != "unknown":
            return found, [f"Your loop does not follow {run.settled.flags(*unused)}, so it is judged without that."]
    return reviewed(**stated), []


def _history(code: str, run: Run, start: Array, printed: StringIO) -> tuple[Any, float]:
    """Run the code on the points and the numbers of `run`. It may set a rate of its own."""
    data, (a, b) = run.problem.data, start.tolist()
    names: dict[str, Any] = {"np": np, "x": data.x[:, 0].copy(), "y": data.y.copy(), "a": a, "b": b}
    names |= {"lr": run.lr, "steps": run.steps, "history": [], "__name__": "__main__"}
    try:
        with redirect_stdout(printed):
            exec(compile(code, FILE, "exec"), names)
    except OverflowError:  # plain Python's way to diverge; the history so far still tells
        pass
    except BaseException as error:
        raise InputError(_failure(error)) from None
    history = names.get("history")
    if history is None or (isinstance(history, list) and not history):
        history = printed.getvalue()
        if not history.strip():
            raise InputError("Your loop left no history. After each update, add history.append((a, b)).")
    return history, names["lr"] if isinstance(names.get("lr"), int | float) else run.lr


def _failure(error: BaseException) -> str:
    if isinstance(error, SyntaxError) and error.filename == FILE:
        return f"Line {error.lineno}: {error.msg}."
    lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == FILE]
    return f"{f'Line {lines[-1]}: ' if lines else ''}{type(error).__name__}: {error!s:.500}"
