"""The formulas that stand above a worked run: its model, its loss and gradient, and its update."""

from gd_regression.lab.explain.arithmetic import Lines, term
from gd_regression.lab.explain.notation import Notation
from gd_regression.lab.explain.rules import BENDS, PULLS
from gd_regression.lab.explain.schedules import schedule_text
from gd_regression.lab.explain.worked import uses_hessian
from gd_regression.support.display import counted, number


def formula_lines(notation: Notation) -> Lines:
    for section in (_model, _cost, _derivatives, _update):
        yield from section(notation)


def _model(notation: Notation) -> Lines:
    run, first, symbols = notation.run, notation.first, list(notation.symbols)
    hidden = len(run.features) + first - len(symbols)
    line = " + ".join(f"{symbol}·{x}" if x else symbol for symbol, x in notation.symbols.items())
    if hidden:
        line += " + …"
    roles = [f"{symbols[0]} is the intercept"] if first else []
    if len(run.features) == 1:
        roles.append(f"{symbols[-1]} is the slope")
    if roles:
        line += f", where {' and '.join(roles)}"
    if run.model.classes:
        yield "score", line
        line = f"1/(1 + e^−score), the probability that {run.model.event}; in those rows y is 1, and elsewhere 0"
    yield "prediction", line
    scaling = run.plan.problem.scaling
    for place, (x, name) in enumerate(zip(filter(None, notation.symbols.values()), run.features, strict=False)):
        if run.scale == "standard":
            centred = f"({name} − {term(scaling.means[place])})" if first else name
            yield x, f"{centred} / {number(scaling.from_raw.diagonal()[first + place])}"
        elif run.scale == "none" and x != name:
            yield x, name
    if run.scale == "whiten":
        yield "z", "the features, mixed and rescaled so that the loss curves equally in every direction"
    if hidden:
        yield "…", f"{counted(hidden, 'more feature')}, worked the same way and not shown"
    yield "error", "r = prediction − y"


def _cost(notation: Notation) -> Lines:
    problem, loss = notation.run.problem, notation.loss
    yield "loss", problem.formula
    if weights := problem.data.points.weights:
        mean = "" if loss.summed else f", over its mean of {number(problem.data.points.mean_weight)}"
        yield "w", f"a row's weight: {weights.name}{mean}"
    if problem.is_logistic:
        yield "cost", "−log(prediction) where y is 1, and −log(1 − prediction) where it is 0; its slope is r"
    elif not loss.quadratic:
        yield "pull", f"the slope of a row's cost: {PULLS.get(type(loss), 'slope(r)')}"


def _derivatives(notation: Notation) -> Lines:
    plan, problem, loss = notation.run.plan, notation.run.problem, notation.loss
    weight = number(notation.factor) + ("" if loss.summed else "/n")
    gradient = f"g = {weight}·sum({notation.summand}·feature)"
    if problem.penalty.ridge:
        gradient += " + the slope of the ridge term"
    if notation.first:
        gradient += ", where the intercept's feature is 1"
    yield "gradient", gradient
    if uses_hessian(plan):
        if not loss.quadratic:
            yield "bend", f"how fast the slope of a row's cost changes: {BENDS.get(type(loss), 'bend(r)')}"
        ridge = " + the bend of the ridge term" if problem.penalty.ridge else ""
        yield "hessian", f"H = {weight}·sum({notation.bend}feature·feature){ridge}, for each pair of parameters"
    if plan.batches:
        last = f", or {rest:,} in an epoch's last" if (rest := len(problem.data) % plan.batches.size) else ""
        yield "n", f"the number of rows in the batch, {plan.batches.size:,}{last}"
    elif not loss.summed:
        yield "n", f"the number of rows, {len(problem.data):,}"


def _update(notation: Notation) -> Lines:
    plan, method = notation.run.plan, notation.method
    if plan.problem.penalty.lasso and not plan.optimizer.preconditions:
        yield "lasso", "g ← g + clip(p/rate − g, −price, price): a pull towards 0, but no more than lands p there"
        yield "", "a coefficient's price is what a unit of it adds to the lasso term"
    if not notation.is_plain:
        yield from _optimizer(notation)
    yield "update", f"p ← p − rate·{'g' if notation.is_plain else 'direction'}, for each parameter p"
    search = list(method.search_rule())
    if search and notation.is_plain:
        yield "direction", "g"
    yield from search
    if not plan.steady and (plan.schedule.warmup or not search):
        yield "schedule", schedule_text(plan.schedule, plan.steps)
    yield from method.averaging_rule()


def _optimizer(notation: Notation) -> Lines:
    optimizer = notation.run.plan.optimizer
    lines = notation.rule.lines if notation.rule else {}
    title = optimizer.name + "".join(f", {key} = {value}" for key, value in optimizer.settings.items())
    if "^t" in lines.get("direction", ""):
        title += "; t is the update's number"
    yield "optimizer", title
    for name, formula in lines.items():
        yield "", f"{name} ← {formula}"
    yield from notation.method.steering_rule()
