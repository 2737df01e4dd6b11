"""All that the page asks of Python. Each question is a function here, of the page's state."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from inspect import getdoc, isabstract
from io import StringIO

import numpy as np

from gd_regression.data.scaling import SCALES
from gd_regression.exact.problem import Problem
from gd_regression.lab.curvature import Curvature
from gd_regression.lab.options import Options
from gd_regression.lab.runs import Run
from gd_regression.losses import Loss
from gd_regression.optimizers import Optimizer
from gd_regression.pictures.page.prose import PENS, pieces
from gd_regression.pictures.playground import drawing, own_loop, pasted, retyping
from gd_regression.pictures.playground.challenges import CHALLENGES
from gd_regression.pictures.playground.frames import SHAPE, Frames, frames, map_frames
from gd_regression.pictures.playground.state import (
    MAX_PINS,
    MAX_POINTS,
    MAX_STEPS,
    OFFERED,
    Json,
    State,
    example,
    keywords,
)
from gd_regression.schedules import Schedule
from gd_regression.support.arrays import Array
from gd_regression.support.display import counted, number
from gd_regression.support.errors import InputError
from gd_regression.support.part import Part

MOST_PRINTED = 4_000


def answer(question: str, values: str) -> str:
    """The way in from JavaScript: JSON goes in, and JSON comes out. A refusal is an `error`."""
    given = json.loads(values)
    try:
        with np.errstate(all="ignore"):
            reply = QUESTIONS[question](State.of(given.pop("state")), **given)
    except InputError as error:
        reply = {"error": str(error), "pieces": list(pieces(str(error)))}
    return json.dumps(reply, allow_nan=False)


def picture(state: State, before: Frames | None = None, held: bool = False, row: int | None = None) -> Json:
    """Everything to draw, at a row of the path or else at its end. It must be quick, so it judges nothing.

    `before` has the frames of the last picture. While something is `held`, they do not move.
    """
    run, pinned = state.run, state.pinned
    problem, curvature, rows = run.problem, run.diagnosis.curvature, run.finite_rows
    framed = before if before and held else frames(run, before or {})
    row = row if row is not None and row < rows - 1 else None
    params = run.trained[rows - 1 if row is None else row]
    runs = [{"name": _name(each, [run, *pinned]), **drawing.trail(each, problem)} for each in (run, *pinned)]
    return {
        "frames": framed,
        "row": row,
        "lr": run.lr,
        "steps": run.steps,
        "tolerance": run.plan.tolerance,
        "example": state.example,
        "scaffold": own_loop.scaffold(problem),
        "schedule": run.plan.schedule.name,
        "start": run.plan.start.tolist(),
        "landmarks": None if curvature.measured else _landmarks(curvature),
        "landscape": drawing.landscape(problem, framed),
        "runs": runs,
        "exact": _exact(problem, framed),
        "fit": _fit(problem, params, framed),
        "pinnedCurves": [drawing.curve(each.problem, each.trained[-1], framed) for each in pinned],
        "update": drawing.update(run, row),
    }


def _fit(problem: Problem, params: Array, framed: Frames) -> Json:
    return {"equation": problem.model(params).equation, "curve": drawing.curve(problem, params, framed)}


def _exact(problem: Problem, framed: Frames) -> Json | None:
    if problem.separation:
        return None
    fit = _fit(problem, problem.best, framed)
    return fit if problem.unique else fit | {"equation": f"one of many: {fit['equation']}"}


def _name(run: Run, among: list[Run]) -> str:
    """Its rate, after whatever else tells it from the others."""

    def labels(each: Run) -> dict[str, str]:
        start = ", ".join(number(value, 3) for value in each.plan.start)
        return each.settled.labels() | {"start": f"from ({start})", "steps": counted(each.steps, "step")}

    others = list(map(labels, among))
    telling = [label for key, label in labels(run).items() if label and any(each[key] != label for each in others)]
    return ", ".join([*telling, f"rate {number(run.lr)}"])


def _landmarks(curvature: Curvature) -> Json:
    found = {"zig-zag": curvature.zigzag, "limit": curvature.limit}
    about, digits = ("about ", 2) if curvature.measured else ("", 3)
    return {name: {"rate": rate, "text": about + number(rate, digits)} for name, rate in found.items() if rate}


def verdict(state: State) -> Json:
    """Off theory this carries the run on, and measures its limit."""
    run, challenge = state.run, CHALLENGES.get(state.challenge or "")
    return {
        "verdict": run.verdict,
        "finding": list(pieces(run.finding)),
        "pinned": [each.verdict for each in state.pinned],
        "landmarks": _landmarks(run.diagnosis.curvature),
        "mark": challenge and challenge.mark(state),
    }


def remedy(state: State) -> Json:
    run = state.run
    fits_here = run.remedy and (run.remedy.settled.length(len(state.x)) or 0) <= MAX_STEPS
    return {
        "cure": list(pieces(run.advice.removeprefix(run.finding).strip())),
        "options": keywords(run.remedy.settled) if run.remedy and fits_here else None,
    }


def rate(state: State, name: str) -> Json:
    """The state at a named rate."""
    if state.challenge:
        raise InputError("In a challenge, give the rate as a number above 0.")
    tuned, notes = state.settled([Options.of(**state.options | {"lr": name})])
    return {"state": replace(tuned, pins=state.pins).to_dict(), "notes": notes}


def switch(state: State, before: Json) -> Json:
    """The state after a menu changed it from the options `before`. A rate that has lost its meaning becomes `good`."""

    def meaning(each: State) -> object:
        return each.plan.problem.loss.name, each.plan.problem.scale, each.plan.sizes_its_steps

    with suppress(InputError):  # coming from a refused pair, there is no rate worth keeping
        if meaning(state) == meaning(replace(state, options=before)):
            return {}
    return {} if state.challenge else rate(state, "good")


def points(state: State, name: str | None = None, text: str = "") -> Json:
    """A fresh start on an example or on pasted text, at a rate and a scale that suit it."""
    fresh, notes = (example(name), []) if name else pasted.read(text)
    fresh, more = replace(fresh, code=state.code).settled([Options.of(loss=fresh.usual_loss)])
    return {"state": fresh.to_dict(), "notes": [*notes, *more]}


def link(state: State) -> Json:
    """The state of a link, once it is known to be sound."""
    options, *pins = (keywords(each) for each in map(_one_run, (state.options, *state.pins)))
    challenge = state.challenge if state.challenge in CHALLENGES else None
    return {"state": replace(state, options=options, pins=tuple(pins), challenge=challenge).to_dict()}


def _one_run(given: Json) -> Options:
    options = Options.of(**given)
    if len(options.lr) > 1 or isinstance(options.lr[0], str):
        raise InputError("This link is damaged: a run's rate must be one number.")
    return options


def loop(state: State, hint: bool = False) -> Json:
    """Run the reader's code, and set its path beside a right one."""
    printed, challenge = StringIO(), CHALLENGES.get(state.challenge or "")
    code = own_loop.scaffold(state.plan.problem) if state.code is None else state.code
    try:
        review, notes = own_loop.diagnosed(code, state.run, printed, hint or challenge is not None)
    except InputError as error:
        return {"error": str(error), "printed": printed.getvalue()[:MOST_PRINTED]}
    right, (*found, ending) = review.runs[0], review.blocks()
    return {
        "finding": review.finding,
        "blocks": drawing.blocks(found),
        "ending": drawing.blocks([ending, *notes, *review.notes]),
        "printed": printed.getvalue()[:MOST_PRINTED],
        "landscape": drawing.landscape(right.problem, map_frames(right, {})),
        "runs": [drawing.trail(run, right.problem) for run in review.runs],
        "mark": challenge.mark(state, review) if challenge and not challenge.judge else None,
    }


def copies(state: State) -> Json:
    table = None if state.example else {"name": retyping.TABLE, "text": retyping.table(state)}
    return {"command": retyping.command(state), "config": retyping.config(state), "table": table}


QUESTIONS: dict[str, Callable[..., Json]] = {
    each.__name__: each for each in (picture, verdict, remedy, rate, switch, points, link, loop, copies)
}


def menus() -> Json:
    """What the page offers. It never changes, so it is asked once, as the page is built."""
    families: list[type[Part]] = [Optimizer, Loss, Schedule]
    return {
        "parts": {family.family: _menu(family) for family in families},
        "scales": SCALES,
        "examples": OFFERED,
        "challenges": {name: each.to_dict() for name, each in CHALLENGES.items()},
        "verdictPens": PENS,
        "shape": SHAPE,
        "maxPoints": MAX_POINTS,
        "maxPins": MAX_PINS,
    }


def _menu(family: type[Part]) -> list[Json]:
    """A part that is not `listed` is not offered, but a remedy can still bring it."""
    listed = family.choices()
    return [
        {"name": name, "about": (getdoc(part) or "").partition("\n")[0], "settings": part.defaults()}
        | {"listed": name in listed}
        for name, part in family.registry.items()
        if part.is_built_in() and not isabstract(part)
    ]
