"""The first updates of a run, as a student would work them on paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from gd_regression.lab.explain.arithmetic import Lines, equals, filled, term
from gd_regression.lab.explain.methods import Method
from gd_regression.lab.explain.rules import BENDS, PULLS, RULES, Rule
from gd_regression.lab.explain.schedules import schedule_text
from gd_regression.lab.explain.worked import Bending, Sheet, Worked, uses_hessian, work
from gd_regression.lab.runs import Run, Runs
from gd_regression.losses import Loss
from gd_regression.optimizers import GD
from gd_regression.support.arrays import State
from gd_regression.support.display import Block, Facts, Grid, Heading, Shown, counted, number
from gd_regression.support.errors import InputError, refuse_above
from gd_regression.support.ranges import Range

MAX_EXPLAINED = 100
MOST_FEATURES = 3


def explain(run: Run, updates: int = 1) -> Explanation:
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
                hessian = self._method.hessian(update, self._pull[1])
                lines = [*self._gradient(update), *hessian, *self._direction(update), *self._step(update)]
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
            | ({"hessian": _strict(update.sheet.bending.hessian)} if update.sheet.bending else {})
            | ({"looks": update.looks} if self.run.plan.schedule.searches else {})
            | ({} if update.mean is None else {"mean": _strict(update.mean)})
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

    @cached_property
    def _method(self) -> Method:
        return Method(self.run.plan, list(self._symbols))

    @property
    def _bend(self) -> str:
        """What multiplies the features in the Hessian's sums."""
        return self._w + "bend·" * (not self._loss.quadratic)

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
                centred = f"({name} − {term(scaling.means[place])})" if self._first else name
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
        if uses_hessian(plan):
            if not self._loss.quadratic:
                yield "bend", f"how fast the slope of a row's cost changes: {BENDS.get(type(self._loss), 'bend(r)')}"
            ridge = " + the bend of the ridge term" * (problem.penalty.ridge > 0)
            yield "hessian", f"H = {weight}·sum({self._bend}feature·feature){ridge}, for each pair of parameters"
        if plan.batches:
            last = f", or {rest:,} in an epoch's last" if (rest := len(problem.data) % plan.batches.size) else ""
            yield "n", f"the number of rows in the batch, {plan.batches.size:,}{last}"
        elif not self._loss.summed:
            yield "n", f"the number of rows, {len(problem.data):,}"
        if problem.penalty.lasso and not plan.optimizer.preconditions:
            yield "lasso", "g ← g + clip(p/rate − g, −price, price): a pull towards 0, but no more than lands p there"
            yield "", "a coefficient's price is what a unit of it adds to the lasso term"
        if not self._plain:
            settings = "".join(f", {key} = {value}" for key, value in plan.optimizer.settings.items())
            yield "optimizer", plan.optimizer.name + settings + "; t is the update's number" * self._counts_steps
            for name, formula in self._on_paper.lines.items() if self._on_paper else ():
                yield "", f"{name} ← {formula}"
            yield from self._method.steering_rule()
        yield "update", f"p ← p − rate·{'g' if self._plain else 'direction'}, for each parameter p"
        if search := list(self._method.search_rule()):
            yield from [("direction", "g")] * self._plain + search
        if not plan.steady and (plan.schedule.warmup or not search):
            yield "schedule", schedule_text(plan.schedule, plan.steps)
        yield from self._method.averaging_rule()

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
        if sheet.bending:
            columns |= self._bending_columns(sheet, sheet.bending)
        rows = [
            [str(row + 1), *(number(cells[place]) for cells, _ in columns.values())]
            for place, row in enumerate(sheet.rows)
        ]
        if sheet.count > len(rows):
            rows.append([f"{sheet.count - len(rows):,} more", *["…"] * len(columns)])
        rows.append(["sum", *("" if total is None else number(total) for _, total in columns.values())])
        return Grid(["row", *columns], rows)

    def _bending_columns(self, sheet: Sheet, bending: Bending) -> dict[str, tuple[Any, float | None]]:
        """What the Hessian sums. Beyond two parameters there is room only for each row's bend."""
        names, bends, sums = list(self._symbols.values()), bending.bends / self._pull[1], bending.sums / self._pull[1]
        columns: dict[str, tuple[Any, float | None]] = {}
        for row, column in self._method.pairs if len(names) <= 2 else ():
            product = f"{names[row]}²" * bool(names[row]) if row == column else "·".join(filter(None, names))
            cells = bends * sheet.design[:, row] * sheet.design[:, column]
            columns[(self._bend + product).removesuffix("·")] = cells, sums[row, column]
        return {name: each for name, each in ({self._bend[:-1]: (bends, None)} | columns).items() if name}

    def _gradient(self, update: Worked) -> Lines:
        sheet, factor, square = update.sheet, self._pull[1], self._loss.quadratic or 1.0
        over = "" if self._loss.summed else f"/{sheet.count}"
        costs = f"{number(square)}·" * (square != 1) + number(sheet.cost / square) + over
        ridge = "" if sheet.penalty is None else f" + {number(float(update.before @ sheet.penalty @ update.before))}"
        lasso = "" if sheet.prices is None else f" + {number(float(sheet.prices @ np.abs(update.before)))}"
        yield "loss", equals(costs + ridge + lasso, update.loss)
        for place, name in enumerate(self._symbols):
            working = f"{number(factor)}{over}·{term(sheet.sums[place] / factor)}"
            if sheet.penalty is not None and place >= self._first:
                row = sheet.penalty[place]
                alone = np.count_nonzero(row) == 1  # whitening mixes the coefficients
                slope = f"2·{number(row[place])}·{term(update.before[place])}"
                working += f" + {slope if alone else term(2 * row @ update.before)}"
            if sheet.prices is None or place < self._first or self.run.plan.optimizer.preconditions:
                yield f"g for {name}", equals(working, update.gradient[place])
                continue
            g, price = sheet.slope[place], number(sheet.prices[place])
            yield f"g for {name}", equals(working, g)
            pull = f"clip({number(update.before[place])}/{number(update.lr)} − {term(g)}, −{price}, {price})"
            yield "with the lasso", equals(f"{number(g)} + {pull}", update.gradient[place])

    def _direction(self, update: Worked) -> Lines:
        if self._method.steers:
            yield from self._method.direction(update)
        if self._plain or self._method.steers:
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
                    yield f"{name} for {symbol}", equals(filled(formula, known), value)
                    known[name] = value

    def _step(self, update: Worked) -> Lines:
        run, rate = self.run, number(update.lr)
        if run.plan.schedule.searches:
            yield from self._method.search(update)
        elif not run.plan.steady:
            yield "rate", f"{number(run.lr)}·{number(update.lr / run.lr)} = {rate}, under {run.plan.schedule}"
        for name, before, direction, after in zip(
            self._symbols, update.before, update.direction, update.after, strict=False
        ):
            if after == 0 and abs(before - update.lr * direction) > 1e-12 * abs(before):
                yield f"new {name}", "0, where the lasso holds it"
            else:
                yield f"new {name}", equals(f"{number(before)} − {rate}·{term(direction)}", after)
        if run.scale != "none":
            raw = run.plan.problem.model(update.after).raw
            names = (name.removesuffix("′") for name in self._symbols)
            yield "in data units", ", ".join(f"{name} = {number(p)}" for name, p in zip(names, raw, strict=False))
        yield "new loss", number(update.loss_after) + ", on all the rows" * bool(run.plan.batches)
        yield from self._method.average(update)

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


def _strict(values: Any) -> Any:
    """Plain numbers for JSON, with None for any that overflowed."""
    numbers = np.asarray(values, dtype=np.float64)
    return np.where(np.isfinite(numbers), numbers.astype(object), np.array(None)).tolist()
