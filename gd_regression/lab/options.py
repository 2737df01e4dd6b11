"""What the user asked for, before the open choices (scale, steps, named rates) are settled."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np

from gd_regression.data.scaling import SCALES, Scale
from gd_regression.descent import Batches
from gd_regression.exact.problem import Problem
from gd_regression.lab.check.first_use import check_on_first_use
from gd_regression.lab.plan import Plan
from gd_regression.lab.starts import Start, starting_point
from gd_regression.lab.trace import check_size
from gd_regression.losses import MSE, Loss
from gd_regression.optimizers import GD, Optimizer
from gd_regression.schedules import Constant, Schedule
from gd_regression.support.errors import InputError, suggestion
from gd_regression.support.ranges import Range

Rate = float | str
NAMED_RATES = ("small", "good", "zigzag", "overshoot")
DEFAULT_RATES = ("small", "good", "overshoot")
DRIVERS = ("auto", "numpy", "numba")
DEFAULT_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Request:
    rates: tuple[Rate, ...] = ("good",)
    optimizer: Optimizer = GD()  # noqa: RUF009 (parts are immutable)
    schedule: Schedule = Constant()  # noqa: RUF009
    loss: Loss = MSE()  # noqa: RUF009
    ridge: float = 0.0
    steps: int | None = None
    epochs: int | None = None
    batch_size: int | None = None
    shuffle: bool = True
    start: Start = "zeros"
    scale: Scale | Literal["auto"] = "auto"
    tolerance: float = DEFAULT_TOLERANCE
    seed: int = 0
    driver: str = "auto"
    name: str | list[str] | None = None
    """For all of its runs, or one for each rate."""

    @classmethod
    def of(cls, lr: Any = "good", **options: Any) -> "Request":
        """A checked request, from options as users spell them. Those that are None take their defaults."""
        given = {key: value for key, value in options.items() if value is not None}
        for key in given.keys() - cls.__dataclass_fields__.keys():
            raise InputError(f"Unknown option {key!r}. {suggestion(key, ['lr', *list(cls.__dataclass_fields__)[1:]])}")
        for key, family in (("optimizer", Optimizer), ("schedule", Schedule), ("loss", Loss)):
            if key in given:
                given[key] = family.parse(given[key])
                check_on_first_use(given[key])
        for key, lowest in (("steps", 1), ("epochs", 1), ("batch_size", 1), ("seed", 0)):
            if key in given:
                Range(lowest, whole=True).check(f"--{key.replace('_', '-')}", given[key])
                given[key] = int(given[key])
        request = cls(_rates(lr), **given)
        Range(0, ends="()").check("--tolerance", request.tolerance)
        for key, choices in (("scale", ("auto", *SCALES)), ("driver", DRIVERS)):
            if (choice := getattr(request, key)) not in choices:
                raise InputError(f"Unknown --{key} {choice!r}. {suggestion(str(choice), choices)}")
        if request.steps and request.epochs:
            raise InputError("--steps and --epochs both set the length of the run. Give one of them.")
        if isinstance(request.name, list) and len(request.name) != len(request.rates):
            raise InputError(f"Give one name for each rate: {len(request.rates)} in all, not {len(request.name)}.")
        check_size(len(request.rates), request.steps or request.epochs or 1)
        return request

    def batches(self, rows: int) -> Batches | None:
        return Batches(self.batch_size, self.seed, self.shuffle) if self.batch_size and self.batch_size < rows else None

    def asked_steps(self, rows: int) -> int | None:
        batches = self.batches(rows)
        steps = self.epochs * (batches.per_epoch(rows) if batches else 1) if self.epochs else self.steps
        check_size(len(self.rates), steps or 1)
        return steps

    def plan(self, problem: Problem, default_steps: int) -> Plan:
        rows = len(problem.data)
        start = starting_point(self.start, problem.data, self.seed)
        steps = self.asked_steps(rows) or default_steps
        return Plan(
            problem, start, self.optimizer, self.schedule, self.batches(rows), steps, self.tolerance, self.driver
        )


def parse_rate(rate: object) -> Rate:
    """A positive number, a named rate, or a share of the limit such as `95%`."""
    if isinstance(rate, float) and 0 < rate < np.inf:
        return float(rate)
    text = str(rate).strip().lower()
    if text in NAMED_RATES:
        return text
    try:
        value = float(rate if isinstance(rate, Real) and not isinstance(rate, bool) else text.removesuffix("%"))
    except ValueError:
        raise InputError(
            f"Cannot read --lr {rate!r}: give one number (0.01), a share of the limit (95%) or a name, and repeat --lr "
            f"for more. {suggestion(text, NAMED_RATES)}"
        ) from None
    if not 0 < value < np.inf:
        raise InputError(f"--lr must be a finite number above 0, not {text}.")
    return f"{value:.12g}%" if text.endswith("%") else value


def _rates(lr: Any) -> tuple[Rate, ...]:
    given: Any = [lr] if isinstance(lr, str) or not np.iterable(lr) else lr
    check_size(len(given) if hasattr(given, "__len__") else 1, 1)
    rates = tuple(map(parse_rate, given))
    if not rates:
        raise InputError("--lr is an empty list. Give at least one rate.")
    return rates
