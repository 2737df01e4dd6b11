"""Run the loop that a reader wrote in the page, and have it diagnosed."""

from contextlib import redirect_stdout
from io import StringIO
from traceback import extract_tb
from typing import Any

import numpy as np

from gd_regression.lab.mistakes.review import review
from gd_regression.lab.mistakes.words import Review
from gd_regression.lab.options import Options
from gd_regression.lab.runs import Run
from gd_regression.support.errors import InputError

FILE = "your loop"
SCAFFOLD = """\
history = [(a, b)]
for step in range(steps):
    error = a + b * x - y
    grad_a = 2 * np.mean(error)
    grad_b = 0  # your turn
    a = a - lr * grad_a
    b = b - lr * grad_b
    history.append((a, b))
"""


def diagnosed(code: str, run: Run, printed: StringIO, hint: bool) -> Review:
    """The code is given the points and the numbers of `run`, and is held to its options."""
    data, (a, b) = run.problem.data, run.plan.start.tolist()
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
    stated = run.settled.keywords(against=Options(scale="none", steps=run.steps if run.plan.steady else None))
    if run.plan.steady and isinstance(names.get("lr"), int | float):  # it may have set a rate of its own
        stated["lr"] = names["lr"]
    return review(data, history, hint=hint, **stated | {"start": (a, b)})


def _failure(error: BaseException) -> str:
    if isinstance(error, SyntaxError) and error.filename == FILE:
        return f"Line {error.lineno}: {error.msg}."
    lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == FILE]
    return f"{f'Line {lines[-1]}: ' if lines else ''}{type(error).__name__}: {error!s:.500}"
