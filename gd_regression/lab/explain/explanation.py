"""The first updates of a run, as a student would work them on paper."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from gd_regression.lab.explain.rules import PULLS, RULES, Rule
from gd_regression.lab.explain.schedules import schedule_text
from gd_regression.lab.explain.worked import Sheet, Worked, work
from gd_regression.lab.runs import Run, Runs
from gd_regression.losses import Loss
from gd_regression.optimizers import GD
from gd_regression.support.arrays import State
from gd_regression.support.display import Block, Facts, Grid, Heading, Shown, counted, number
from gd_regression.support.errors import InputError, refuse_above
from gd_regression.support.ranges import Range

MAX_EXPLAINED = 100
MOST_FEATURES = 3

Lines = Iterator[tuple[str, str]]


def explain(run: Run, updates: int = 1) -> "Explanation":
    """Work the run's first updates in full: predictions, errors, the gradient's sums, and the step."""
    if isinstance(run, Runs) and len(run) == 1:
        run = run[0]
    if not isinstance(run, Run):
        raise InputError(f"explain works one run, not a {type(run).__name__}. Pick one, as in explain(runs[0]).")
    Range(1, whole=True).check("--explain", updates)
    refuse_above(MAX_EXPLAINED, min(updates, run.steps), "updates to explain", "Lower --explain.")
    with np.errstate(all="ignore"):
        worked = tuple(islice(work(run.plan, run.lr), int(min(updates, run.steps))))
    return Explanation(run, worked, int(updates))


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Shown):
    run: Run
    updates: tuple[Worked, ...]
    asked: int

    def blocks(self) -> list[Block]:
        return [Heading(f"Run {self.run.name}, worked by hand"), self.formulas(), *self.working()]

    def formulas(self) -> Facts:
        return Facts([*self._model(), *self._rule()])

    def working(self) -> list[Block]:
        blocks: list[Block] = []
        with np.errstate(all="ignore"):
            for update in self.updates:
                lines = [*self._gradient(update), *self._direction(update), *self._step(update)]
                blocks += [Heading(self._title(update)), self._table(update.sheet), Facts(lines)]
        if len(self.updates) < self.asked:
            ending = "ends" if len(self.updates) == self.run.steps else "overflows"
            blocks.append(f"The run {ending} after {counted(len(self.updates), 'update')}.")
        return blocks

    def to_dict(self) -> dict[str, Any]:
        """Every parameter is here, as trained, but only the rows that are printed."""
        updates = [
            {
                "step": update.step,
                "batch_size": update.sheet.count,
                "rows": (update.sheet.rows + 1).tolist(),
                "predictions": _strict(update.sheet.predictions),
                "errors": _strict(update.sheet.errors),
                "loss": _strict(update.loss),
                "before": _strict(update.before),
                "gradient": _strict(update.gradient),
                "state": {name: _strict(value) for name, value in self._named(update.state).items()},
                "direction": _strict(update.direction),
                "lr": _strict(update.lr),
                "after": _strict(update.after),
                "loss_after": _strict(update.loss_after),
            }
            for update in self.updates
        ]
        names = ["intercept"] * self._first + list(self.run.features)
        return {"run": self.run.name, "scale": self.run.scale, "parameters": names, "updates": updates}

    @property
    def _loss(self) -> Loss:
        return self.run.plan.problem.loss

    @property
    def _first(self) -> int:
        """Where the coefficients begin among the parameters."""
        return int(self.run.plan.problem.data.recipe.intercept)

    @cached_property
    def _symbols(self) -> dict[str, str]:
        """Each parameter that is shown, with the feature it multiplies. A prime marks one on scaled features."""
        count = len(self.run.features)
        prime, letter = ("", "x") if self.run.scale == "none" else ("′", "z")
        marks = [""] if count == 1 else [str(place + 1) for place in range(min(count, MOST_FEATURES))]
        return dict([(f"a{prime}", "")] * self._first + [(f"b{mark}{prime}", letter + mark) for mark in marks])

    @property
    def _pull(self) -> tuple[str, float]:
        """What is summed, and its factor in a cost's slope. On paper the 2 of a square goes outside the sum."""
        if self.run.problem.is_logistic:
            return f"{self._w}r", 1.0
        return (f"{self._w}r", 2 * self._loss.quadratic) if self._loss.quadratic else (f"{self._w}pull", 1.0)

    @property
    def _w(self) -> str:
        """What goes before each thing that is summed."""
        return "w·" if self.run.problem.data.points.weights else ""

    @property
    def _on_paper(self) -> Rule | None:
        return RULES.get(type(self.run.plan.optimizer))

    @property
    def _plain(self) -> bool:
        return type(self.run.plan.optimizer) is GD

    def _model(self) -> Lines:
        run, symbols = self.run, list(self._symbols)
        hidden = len(run.features) + self._first - len(symbols)
        terms = [f"{symbol}·{x}" if x else symbol for symbol, x in self._symbols.items()] + ["…"] * (hidden > 0)
        roles = [f"{symbols[0]} is the intercept"] * self._first + [f"{symbols[-1]} is the slope"] * (
            len(run.features) == 1
        )
        line = " + ".join(terms) + (f", where {' and '.join(roles)}" if roles else "")
        if run.model.classes:
            yield "score", line
            line = f"1/(1 + e^−score), the probability that {run.model.event}; in those rows y is 1, and elsewhere 0"
        yield "prediction", line
        scaling = run.plan.problem.scaling
        for place, (x, name) in enumerate(zip(filter(None, self._symbols.values()), run.features, strict=False)):
            if run.scale == "standard":
                centred = f"({name} − {_term(scaling.means[place])})" if self._first else name
                yield x, f"{centred} / {number(scaling.from_raw.diagonal()[self._first + place])}"
            elif run.scale == "none" and x != name:
                yield x, name
        if run.scale == "whiten":
            yield "z", "the features, mixed and rescaled so that the loss curves equally in every direction"
        if hidden:
            yield "…", f"{counted(hidden, 'more feature')}, worked the same way and not shown"
        yield "error", "r = prediction − y"

    def _rule(self) -> Lines:
        plan, problem = self.run.plan, self.run.plan.problem
        yield "loss", problem.formula
        if weights := problem.data.points.weights:
            mean = f", over its mean of {number(problem.data.points.mean_weight)}"
            yield "w", f"a row's weight: {weights.name}{'' if self._loss.summed else mean}"
        if problem.is_logistic:
            yield "cost", "−log(prediction) where y is 1, and −log(1 − prediction) where it is 0; its slope is r"
        elif not self._loss.quadratic:
            yield "pull", f"the slope of a row's cost: {PULLS.get(type(self._loss), 'slope(r)')}"
        weight = f"{number(self._pull[1])}{'' if self._loss.summed else '/n'}"
        notes = (
            " + the slope of the ridge term" * (problem.penalty.ridge > 0)
            + ", where the intercept's feature is 1" * self._first
        )
        yield "gradient", f"g = {weight}·sum({self._pull[0]}·feature){notes}"
        if plan.batches:
            last = f", or {rest:,} in an epoch's last" if (rest := len(problem.data) % plan.batches.size) else ""
            yield "n", f"the number of rows in the batch, {plan.batches.size:,}{last}"
        elif not self._loss.summed:
            yield "n", f"the number of rows, {len(problem.data):,}"
        if problem.penalty.lasso:
            yield "lasso", "g ← g + clip(p/rate − g, −price, price): a pull towards 0, but no more than lands p there"
            yield "", "a coefficient's price is what a unit of it adds to the lasso term"
        if not self._plain:
            settings = "".join(f", {key} = {value}" for key, value in plan.optimizer.settings.items())
            yield "optimizer", plan.optimizer.name + settings + "; t is the update's number" * self._counts_steps
            for name, formula in self._on_paper.lines.items() if self._on_paper else ():
                yield "", f"{name} ← {formula}"
        yield "update", f"p ← p − rate·{'g' if self._plain else 'direction'}, for each parameter p"
        if not plan.steady:
            yield "schedule", schedule_text(plan.schedule, plan.steps)

    @property
    def _counts_steps(self) -> bool:
        return self._on_paper is not None and "^t" in self._on_paper.lines["direction"]

    def _title(self, update: Worked) -> str:
        values = ", ".join(f"{name} = {number(p)}" for name, p in zip(self._symbols, update.before, strict=False))
        batch = f", on a batch of {counted(update.sheet.count, 'row')}" if self.run.plan.batches else ""
        return f"Update {update.step}{batch}, from {values}"

    def _table(self, sheet: Sheet) -> Grid:
        pull, factor = self._pull
        features = {x: place for place, x in enumerate(self._symbols.values()) if x}
        # Each column is its cells and, where the working uses it, their sum over all the rows.
        columns: dict[str, tuple[Any, float | None]] = {x: (sheet.design[:, at], None) for x, at in features.items()}
        columns["y"] = sheet.target, None
        columns |= {"score": (sheet.scores, None)} if self.run.problem.is_logistic else {}
        columns |= {"prediction": (sheet.predictions, None), "r": (sheet.errors, None)}
        square = self._loss.quadratic or 1.0
        columns |= {} if sheet.weights is None else {"w": (sheet.weights, None)}
        columns[self._w + ("r²" if self._loss.quadratic else "cost")] = (sheet.costs / square, sheet.cost / square)
        columns[pull] = (sheet.pulls / factor, sheet.sums[0] / factor if self._first else None)
        for x, place in features.items():
            columns[f"{pull}·{x}"] = (sheet.pulls / factor * sheet.design[:, place], sheet.sums[place] / factor)
        rows = [
            [str(row + 1), *(number(cells[place]) for cells, _ in columns.values())]
            for place, row in enumerate(sheet.rows)
        ]
        if sheet.count > len(rows):
            rows.append([f"{sheet.count - len(rows):,} more", *["…"] * len(columns)])
        rows.append(["sum", *("" if total is None else number(total) for _, total in columns.values())])
        return Grid(["row", *columns], rows)

    def _gradient(self, update: Worked) -> Lines:
        sheet, factor, square = update.sheet, self._pull[1], self._loss.quadratic or 1.0
        over = "" if self._loss.summed else f"/{sheet.count}"
        costs = f"{number(square)}·" * (square != 1) + number(sheet.cost / square) + over
        ridge = "" if sheet.penalty is None else f" + {number(float(update.before @ sheet.penalty @ update.before))}"
        lasso = "" if sheet.prices is None else f" + {number(float(sheet.prices @ np.abs(update.before)))}"
        yield "loss", _equals(costs + ridge + lasso, update.loss)
        for place, name in enumerate(self._symbols):
            working = f"{number(factor)}{over}·{_term(sheet.sums[place] / factor)}"
            if sheet.penalty is not None and place >= self._first:
                row = sheet.penalty[place]
                alone = np.count_nonzero(row) == 1  # whitening mixes the coefficients
                slope = f"2·{number(row[place])}·{_term(update.before[place])}"
                working += f" + {slope if alone else _term(2 * row @ update.before)}"
            if sheet.prices is None or place < self._first:
                yield f"g for {name}", _equals(working, update.gradient[place])
                continue
            g, price = sheet.slope[place], number(sheet.prices[place])
            yield f"g for {name}", _equals(working, g)
            pull = f"clip({number(update.before[place])}/{number(update.lr)} − {_term(g)}, −{price}, {price})"
            yield "with the lasso", _equals(f"{number(g)} + {pull}", update.gradient[place])

    def _direction(self, update: Worked) -> Lines:
        if self._plain:
            return
        results = self._named(update.state) | {"direction": update.direction}
        lines = self._on_paper.lines if self._on_paper else dict.fromkeys(results, "")
        for place, symbol in enumerate(self._symbols):
            known = self.run.plan.optimizer.settings | {"t": update.step}
            known |= {"g": update.gradient[place], "p": update.before[place]}
            known |= {name: _own(value, place) for name, value in self._named(update.remembered).items()}
            for name, formula in lines.items():
                if name in results:
                    value = _own(results[name], place)
                    yield f"{name} for {symbol}", _equals(_filled(formula, known), value)
                    known[name] = value

    def _step(self, update: Worked) -> Lines:
        run, rate = self.run, number(update.lr)
        if not run.plan.steady:
            yield "rate", f"{number(run.lr)}·{number(update.lr / run.lr)} = {rate}, under {run.plan.schedule}"
        for name, before, direction, after in zip(
            self._symbols, update.before, update.direction, update.after, strict=False
        ):
            if after == 0 and abs(before - update.lr * direction) > 1e-12 * abs(before):
                yield f"new {name}", "0, where the lasso holds it"
            else:
                yield f"new {name}", _equals(f"{number(before)} − {rate}·{_term(direction)}", after)
        if run.scale != "none":
            raw = run.plan.problem.model(update.after).raw
            names = (name.removesuffix("′") for name in self._symbols)
            yield "in data units", ", ".join(f"{name} = {number(p)}" for name, p in zip(names, raw, strict=False))
        yield "new loss", number(update.loss_after) + ", on all the rows" * bool(run.plan.batches)

    def _named(self, state: State) -> dict[str, Any]:
        """The parts of a state that are one number, or a number for each parameter."""
        if self._on_paper:
            return dict(zip(self._on_paper.state, state, strict=True))
        size = self.run.plan.origin.shape
        parts: Sequence[Any] = state if isinstance(state, tuple | list) else [state]
        return {
            f"state[{place}]": part
            for place, part in enumerate(parts)
            if isinstance(part, int | float | np.ndarray) and np.shape(part) in ((), size)
        }


def _own(value: Any, place: int) -> float:
    return float(value[place] if np.ndim(value) else value)


def _term(value: float) -> str:
    """A number that can follow an operator."""
    return f"({number(value)})" if value < 0 else number(value)


def _filled(formula: str, known: dict[str, Any]) -> str:
    """The formula with a number for each name, or nothing if it rests on a value that the loop does not hand out."""
    filled = re.sub(
        r"\b[a-z][a-z0-9_]*+(?!\()", lambda word: _term(known[word[0]]) if word[0] in known else "?", formula
    )
    return "" if "?" in filled else re.sub(r"\(\(([^()]*)\)\)", r"(\1)", filled)


def _equals(working: str, value: float) -> str:
    return f"{working} = {number(value)}" if working and working != _term(value) else number(value)


def _strict(values: Any) -> Any:
    """Plain numbers for JSON, with None for any that overflowed."""
    numbers = np.asarray(values, dtype=np.float64)
    return np.where(np.isfinite(numbers), numbers.astype(object), np.array(None)).tolist()
