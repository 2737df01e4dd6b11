"""From a learner's history or function to a finding. This path needs NumPy alone."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from gd_regression.data.dataset import Dataset, require_dataset
from gd_regression.exact.problem import read_for
from gd_regression.lab.mistakes.finding import Finding
from gd_regression.lab.mistakes.function import USUAL_UPDATES, Call, calls, probes
from gd_regression.lab.mistakes.printout import Printout, as_text
from gd_regression.lab.mistakes.readings import MAX_UPDATES, readings
from gd_regression.lab.mistakes.search import Search
from gd_regression.lab.mistakes.words import Review
from gd_regression.lab.options import OPTIONS, Options
from gd_regression.lab.starts import starting_point
from gd_regression.support.arrays import Array
from gd_regression.support.display import rounded
from gd_regression.support.errors import InputError, listing, refuse_above
from gd_regression.support.part import Part
from gd_regression.support.spelling import flag_of


def review(data: Dataset, loop: Any, *, hint: bool = False, **stated: Any) -> Review:
    """`loop` is a history (text, a list, an array or columns) or a function. The keywords are its options."""
    stated = {key: value for key, value in stated.items() if value is not None}
    options = _checked(require_dataset(data), stated)
    data = read_for(options.loss, data)
    stated |= {"optimizer": options.optimizer} if "optimizer" in stated else {}
    with np.errstate(all="ignore"):
        if callable(loop):
            return Review(_of_function(data, loop, options, stated), hint)
        text = loop if isinstance(loop, str) else as_text(loop, data.recipe.size)
        return Review(_of_history(data, text, stated), hint)


def is_followed(part: Part) -> bool:
    """A learner's loop is not followed through a Hessian or a line search."""
    return not (getattr(part, "preconditions", False) or getattr(part, "searches", False))


def _checked(data: Dataset, stated: dict[str, Any]) -> Options:
    options, *others = Options.each(**{"lr": "good"} | stated)
    if others:
        raise InputError("diagnose takes the one --optimizer that your loop was meant to be.")
    if foreign := [key for key in stated if not _can_follow(key, stated[key])]:
        raise InputError(f"diagnose cannot follow a loop with {listing(map(flag_of, foreign))}. Leave that out.")
    if not (is_followed(options.optimizer) and is_followed(options.schedule)):
        method = options.flags("optimizer", "schedule")
        raise InputError(f"diagnose cannot follow a loop with {method}. Hold it against run --explain instead.")
    if "lr" in stated and (len(options.lr) > 1 or isinstance(options.lr[0], str)):
        raise InputError("diagnose takes the one number that your loop uses as --lr. Leave it out to have it found.")
    refuse_above(MAX_UPDATES, options.length(len(data)) or 0, "steps of history", "Give its earlier rows.")
    if spare := [name for name in data.features if name not in options.problem(data).data.features]:
        raise InputError(f"{listing(spare)} is constant, or a combination of other columns. Leave it out with --x.")
    return options


def _can_follow(key: str, value: Any) -> bool:
    """A config may hold any option, and `auto` names no loop unless it is the default."""
    if key not in OPTIONS or "diagnose" not in OPTIONS[key].commands:
        return False
    return not (isinstance(value, str) and value == "auto") or getattr(Options, key) == "auto"


def _of_history(data: Dataset, text: str, stated: dict[str, Any], blames: bool = True) -> Finding:
    options = Options.of(**stated)
    printout = Printout.of(text, data.recipe.size)
    start = starting_point(options.start, data, options.seed)
    lr = float(options.lr[0]) if "lr" in stated else None
    ways = readings(printout, data, start, options.steps or options.epochs)
    search = Search(data, options, frozenset(stated), lr, ways, blames)
    explanations = search.explanations()
    return Finding(search, text, stated, explanations, explanations[0] if explanations else search.nearest())


def _of_function(data: Dataset, function: Callable[..., Any], options: Options, stated: dict[str, Any]) -> Finding:
    """It was written for any layout of the data under which it is right, or else for the first that runs."""
    stated = {"lr": rounded(0.5 / options.problem(data).valley.stiffest, 1)} | stated
    found: list[Finding] = []
    failures = []
    for call in calls(function, data, options):
        try:
            found.append(_probed(data, call, stated, blames=not found))
        except InputError as failure:
            failures.append(failure)
            continue
        if found[-1].name == "correct":
            return found[-1]
    if not found:
        # A shape that it was not written for raises ValueError or the like. Any other error is its own.
        own = [each for each in failures if not isinstance(each.__cause__, ValueError | IndexError | TypeError)]
        raise next((each for each in own if each.__cause__), (own or failures)[0])
    return found[0]


def _probed(data: Dataset, call: Call, stated: dict[str, Any], blames: bool) -> Finding:
    """Its history from the start, unless another start shows more."""
    options = Options.of(**stated)
    lr = float(options.lr[0])

    def from_start(start: Array, steps: int) -> Finding:
        path = call.history(start, lr, steps, options)
        text = as_text(list(enumerate(path)), len(start))
        return replace(_of_history(data, text, stated | {"start": start.tolist()}, blames), call=call)

    steps = options.steps or options.epochs or USUAL_UPDATES
    first = from_start(starting_point(options.start, data, options.seed), steps)
    others = probes(data)
    if call.remembers(others[0], lr) or first.name == "unknown":
        return first
    for start in others:
        with suppress(InputError):
            other = from_start(start, steps if options.steps else min(steps, 8))
            if other.name not in first.names or len(other.names) < len(first.names):
                return other
    return first
