"""The first updates of a run, as a student would work them on paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from gd_regression.lab.explain.arithmetic import Lines, equals, filled, term
from gd_regression.lab.explain.formulas import formula_lines
from gd_regression.lab.explain.notation import Notation
from gd_regression.lab.explain.worked import Bending, Sheet, Worked, work
from gd_regression.lab.runs import Run, Runs
from gd_regression.support.arrays import Array, State
from gd_regression.support.display import Block, Facts, Grid, Heading, Shown, counted, number
from gd_regression.support.errors import InputError, refuse_above
from gd_regression.support.ranges import Range
from gd_regression.support.spelling import finite_or_none

MAX_EXPLAINED = 100

Columns = dict[str, tuple[Array, float | None]]
"""Each column's cells and, where the working uses it, their sum over all the rows."""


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
        return Facts(list(formula_lines(self._notation)))

    def working(self) -> list[Block]:
        blocks: list[Block] = []
        with np.errstate(all="ignore"):
            for update in self.updates:
                hessian = self._notation.method.hessian(update, self._notation.factor)
                lines = [*self._gradient(update), *hessian, *self._direction(update), *self._step(update)]
                blocks += [Heading(self._title(update)), self._table(update.sheet), Facts(lines)]
        if len(self.updates) < self.asked:
            ending = "ends" if len(self.updates) == self.run.steps else "overflows"
            blocks.append(f"The run {ending} after {counted(len(self.updates), 'update')}.")
        return blocks

    def to_dict(self) -> dict[str, Any]:
        """Every parameter is here, as trained, but only the rows that are printed."""
        names = self.run.problem.data.recipe.parameter_names
        updates = list(map(self._record, self.updates))
        return {"run": self.run.name, "scale": self.run.scale, "parameters": names, "updates": updates}

    def _record(self, update: Worked) -> dict[str, Any]:
        sheet = update.sheet
        record = {
            "step": update.step,
            "batch_size": sheet.count,
            "rows": (sheet.rows + 1).tolist(),
            "predictions": finite_or_none(sheet.predictions),
            "errors": finite_or_none(sheet.errors),
            "loss": finite_or_none(update.loss),
            "before": finite_or_none(update.before),
            "gradient": finite_or_none(update.gradient),
            "state": {name: finite_or_none(value) for name, value in self._named(update.state).items()},
            "direction": finite_or_none(update.direction),
            "lr": finite_or_none(update.lr),
            "after": finite_or_none(update.after),
            "loss_after": finite_or_none(update.loss_after),
        }
        if sheet.bending:
            record["hessian"] = finite_or_none(sheet.bending.hessian)
        if self.run.plan.schedule.searches:
            record["looks"] = update.looks
        if update.mean is not None:
            record["mean"] = finite_or_none(update.mean)
        return record

    @cached_property
    def _notation(self) -> Notation:
        return Notation(self.run)

    def _title(self, update: Worked) -> str:
        values = ", ".join(
            f"{name} = {number(p)}" for name, p in zip(self._notation.symbols, update.before, strict=False)
        )
        batch = f", on a batch of {counted(update.sheet.count, 'row')}" if self.run.plan.batches else ""
        return f"Update {update.step}{batch}, from {values}"

    def _table(self, sheet: Sheet) -> Grid:
        notation = self._notation
        summand, factor, square = notation.summand, notation.factor, notation.loss.quadratic or 1.0
        features = {x: place for place, x in enumerate(notation.symbols.values()) if x}
        columns: Columns = {x: (sheet.design[:, at], None) for x, at in features.items()}
        columns["y"] = sheet.target, None
        if self.run.problem.is_logistic:
            columns["score"] = sheet.scores, None
        columns["prediction"] = sheet.predictions, None
        columns["r"] = sheet.errors, None
        if sheet.weights is not None:
            columns["w"] = sheet.weights, None
        columns[notation.w + ("r²" if notation.loss.quadratic else "cost")] = sheet.costs / square, sheet.cost / square
        columns[summand] = sheet.pulls / factor, (sheet.sums[0] / factor if notation.first else None)
        for x, place in features.items():
            columns[f"{summand}·{x}"] = (sheet.pulls / factor * sheet.design[:, place], sheet.sums[place] / factor)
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

    def _bending_columns(self, sheet: Sheet, bending: Bending) -> Columns:
        """What the Hessian sums. Beyond two parameters there is room only for each row's bend."""
        notation = self._notation
        names = list(notation.symbols.values())
        bends, sums = bending.bends / notation.factor, bending.sums / notation.factor
        columns: Columns = {notation.bend.removesuffix("·"): (bends, None)}
        for row, column in notation.method.pairs if len(names) <= 2 else ():
            product = _product(names[row], names[column])
            cells = bends * sheet.design[:, row] * sheet.design[:, column]
            columns[(notation.bend + product).removesuffix("·")] = cells, sums[row, column]
        return {name: each for name, each in columns.items() if name}

    def _gradient(self, update: Worked) -> Lines:
        notation, sheet = self._notation, update.sheet
        factor, square = notation.factor, notation.loss.quadratic or 1.0
        over = "" if notation.loss.summed else f"/{sheet.count}"
        outside = "" if square == 1 else f"{number(square)}·"
        costs = outside + number(sheet.cost / square) + over
        ridge = "" if sheet.penalty is None else f" + {number(float(update.before @ sheet.penalty @ update.before))}"
        lasso = "" if sheet.prices is None else f" + {number(float(sheet.prices @ np.abs(update.before)))}"
        yield "loss", equals(costs + ridge + lasso, update.loss)
        for place, name in enumerate(notation.symbols):
            working = f"{number(factor)}{over}·{term(sheet.sums[place] / factor)}"
            if sheet.penalty is not None and place >= notation.first:
                row = sheet.penalty[place]
                alone = np.count_nonzero(row) == 1  # whitening mixes the coefficients
                slope = f"2·{number(row[place])}·{term(update.before[place])}"
                working += f" + {slope if alone else term(2 * row @ update.before)}"
            if sheet.prices is None or place < notation.first or self.run.plan.optimizer.preconditions:
                yield f"g for {name}", equals(working, update.gradient[place])
                continue
            g, price = sheet.slope[place], number(sheet.prices[place])
            yield f"g for {name}", equals(working, g)
            pull = f"clip({number(update.before[place])}/{number(update.lr)} − {term(g)}, −{price}, {price})"
            yield "with the lasso", equals(f"{number(g)} + {pull}", update.gradient[place])

    def _direction(self, update: Worked) -> Lines:
        notation = self._notation
        if notation.method.steers:
            yield from notation.method.direction(update)
        if notation.is_plain or notation.method.steers:
            return
        results = self._named(update.state) | {"direction": update.direction}
        lines = notation.rule.lines if notation.rule else dict.fromkeys(results, "")
        for place, symbol in enumerate(notation.symbols):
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
            yield from self._notation.method.search(update)
        elif not run.plan.steady:
            yield "rate", f"{number(run.lr)}·{number(update.lr / run.lr)} = {rate}, under {run.plan.schedule}"
        for name, before, direction, after in zip(
            self._notation.symbols, update.before, update.direction, update.after, strict=False
        ):
            if after == 0 and abs(before - update.lr * direction) > 1e-12 * abs(before):
                yield f"new {name}", "0, where the lasso holds it"
            else:
                yield f"new {name}", equals(f"{number(before)} − {rate}·{term(direction)}", after)
        if run.scale != "none":
            raw = run.plan.problem.model(update.after).raw
            names = (name.removesuffix("′") for name in self._notation.symbols)
            yield "in data units", ", ".join(f"{name} = {number(p)}" for name, p in zip(names, raw, strict=False))
        where = ", on all the rows" if run.plan.batches else ""
        yield "new loss", number(update.loss_after) + where
        yield from self._notation.method.average(update)

    def _named(self, state: State) -> dict[str, Any]:
        """The parts of a state that are one number, or a number for each parameter."""
        if self._notation.rule:
            return dict(zip(self._notation.rule.state, state, strict=True))
        size = self.run.plan.origin.shape
        parts: Sequence[Any] = state if isinstance(state, tuple | list) else [state]
        return {
            f"state[{place}]": part
            for place, part in enumerate(parts)
            if isinstance(part, int | float | np.ndarray) and np.shape(part) in ((), size)
        }


def _product(one: str, other: str) -> str:
    """Of two features. The intercept's has no name."""
    return f"{one}²" if one and one == other else "·".join(filter(None, [one, other]))


def _own(value: Any, place: int) -> float:
    return float(value[place] if np.ndim(value) else value)
