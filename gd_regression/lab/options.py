"""The options of a descent. Each is one field here, which makes it a keyword, a flag and a config key.

Replays, remedies, the slider's stops and the names of runs are all printed from these fields.
"""

# ruff: noqa: RUF009 (parts are immutable, so they can be defaults)

from annotationlib import Format, get_annotations
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import TYPE_CHECKING, Annotated, Any, Literal, get_origin

import numpy as np

from gd_regression.data.dataset import AUTO, Dataset
from gd_regression.data.scaling import SCALES, Scale
from gd_regression.descent import Batches
from gd_regression.exact.problem import Problem, read_for
from gd_regression.lab.check.first_use import check_on_first_use
from gd_regression.lab.starts import Start
from gd_regression.losses import MSE, Loss
from gd_regression.optimizers import GD, Optimizer
from gd_regression.penalties import UNITS, Penalty, Units
from gd_regression.schedules import Constant, Schedule
from gd_regression.searches import Exact
from gd_regression.second_order import Conjugate
from gd_regression.support.display import number
from gd_regression.support.errors import InputError, refuse_above, suggestion
from gd_regression.support.part import Part
from gd_regression.support.ranges import Range
from gd_regression.support.spelling import DESCENDING, OWN_LOOP, TRAINING, Option, as_flags, flag_of

if TYPE_CHECKING:
    from gd_regression.lab.selection.selection import Selection

Rate = float | str
Strength = float | Literal["auto"]
NAMED_RATES = ("small", "good", "zigzag", "overshoot")
DEFAULT_RATES = ("small", "good", "overshoot")
DRIVERS = ("auto", "numpy", "numba")
WHOLE, COUNT = Range(0, whole=True), Range(1, whole=True)

MAX_STEPS = 100_000_000
MAX_RUNS = 1_000_000
MAX_FOLDS = 1_000
MAX_UPDATES = 20_000_000_000


def check_size(runs: int, steps: int) -> None:
    refuse_above(MAX_RUNS, runs, "runs", "Ask for fewer.")
    refuse_above(MAX_STEPS, steps, "steps", "Lower --steps or --epochs.")
    refuse_above(MAX_UPDATES, runs * steps, "updates (runs × steps)", "Ask for fewer runs or steps.")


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


def usual_schedule(optimizer: Optimizer) -> Schedule:
    """The one that it runs with unless another is named. Directions are conjugate only after an exact search."""
    return Exact() if isinstance(optimizer, Conjugate) else Constant()


def _rates(lr: Any) -> tuple[Rate, ...]:
    given: Any = [lr] if isinstance(lr, str) or not np.iterable(lr) else lr
    check_size(len(given) if hasattr(given, "__len__") else 1, 1)
    if not (rates := tuple(map(parse_rate, given))):
        raise InputError("--lr is an empty list. Give at least one rate.")
    return rates


def _frozen(start: Any) -> Any:
    """Numbers that their owner can no longer change, and that compare as one value."""
    if isinstance(start, Mapping):
        return dict(start)
    return tuple(np.asarray(start, dtype=object).tolist()) if np.ndim(start) == 1 else start


def _option(metavar: str, help: str, commands: tuple[str, ...] = DESCENDING, **more: Any) -> Option:
    return Option("Descent", metavar, help, commands, **more)


def _part(family: type[Part], help: str, **more: Any) -> Option:
    def read(given: Any) -> Part:
        check_on_first_use(part := family.parse(given))
        return part

    return _option("NAME", help, read=read, label=str, **more)


def _strength(kind: str, help: str, commands: tuple[str, ...] = DESCENDING) -> Option:
    def read(given: Any) -> Any:
        return AUTO if isinstance(given, str) and given == AUTO else Range(0).number(flag_of(kind), given)

    return _option("L", f"{help} auto chooses L by cross-validation.", commands, read=read, label=_labelled(kind))


def _labelled(word: str, if_none: str = "") -> Callable[[Any], str]:
    return lambda value: if_none if value is None else f"{word} {number(value) if isinstance(value, float) else value}"


@dataclass(frozen=True)
class Options:
    """What was asked for. Those of a `Plan` are settled: they name a scale and a length, and nothing is auto."""

    lr: Annotated[
        tuple[Rate, ...],
        _option(
            "RATE",
            "A number, a share of the stability limit (95%), or small, good, zigzag or overshoot.",
            commands=("run", "animate", "fit", "diagnose", "playground"),
            repeats=True,
            read=_rates,
        ),
    ] = ("good",)
    optimizer: Annotated[
        Optimizer, _part(Optimizer, "gd (default), or as in adam or momentum:beta=0.5.", repeats=True)
    ] = GD()
    schedule: Annotated[Schedule, _part(Schedule, "How the rate changes, as in cosine or step:every=50,warmup=5.")] = (
        Constant()
    )
    loss: Annotated[
        Loss, _part(Loss, "mse (default) is mean(r²); half-mse has 1/2m in front; logistic is for two classes.")
    ] = MSE()
    ridge: Annotated[Strength, _strength("ridge", "Add L·|b|² to the loss, sparing the intercept.")] = 0.0
    lasso: Annotated[Strength, _strength("lasso", "Add L·sum|b|, which sets weak coefficients to 0.", OWN_LOOP)] = 0.0
    penalty_units: Annotated[
        Units | None,
        UNITS,
        _option(
            "HOW",
            "data, or standard (the default for auto): penalise each b times its feature's deviation.",
            label=_labelled("units"),
        ),
    ] = None
    folds: Annotated[
        int | None,
        Range(2, MAX_FOLDS, "[]", whole=True),
        _option("N", "The folds of cross-validation, for auto (5).", OWN_LOOP),
    ] = None
    early_stop: Annotated[
        bool,
        _option(
            "",
            "Keep the step that does best on a fifth of the training rows, set aside.",
            ("run", "animate", "fit", "sweep"),
            label=lambda on: "early stop" if on else "",
        ),
    ] = False
    batch_size: Annotated[
        int | None, COUNT, _option("N", "Rows in each update. By default, all.", label=_labelled("batch", "full batch"))
    ] = None
    shuffle: Annotated[bool, _option("", "Take batches in the order of the rows.")] = True
    average_from: Annotated[
        int,
        WHOLE,
        _option(
            "N",
            "Report the mean of the iterates from update N on, which cancels batch noise.",
            OWN_LOOP,
            label=lambda first: f"averaged from {first}" if first else "",
        ),
    ] = 0
    scale: Annotated[
        Scale | Literal["auto"],
        ("auto", *SCALES),
        _option(
            "HOW", "auto (default), none, standard or whiten. Results stay in your units.", label=_labelled("scale")
        ),
    ] = "auto"
    steps: Annotated[int | None, COUNT, _option("N", "Updates to make. By default, enough to arrive.")] = None
    epochs: Annotated[int | None, COUNT, _option("N", "Passes over the rows, in place of --steps.")] = None
    start: Annotated[
        Start, _option("START", "a,b or intercept=3,slope=0.3; zeros (default), random or endpoints.", read=_frozen)
    ] = "zeros"
    tolerance: Annotated[float, Range(0, ends="()"), _option("T", "The gap that counts as arrived (1e-6).")] = 1e-6
    seed: Annotated[int, WHOLE, _option("N", "Fixes held-out rows, shuffling and random starts (0).")] = 0
    driver: Annotated[
        str, DRIVERS, _option("NAME", "numpy, numba, or auto (default): numba for long runs, if installed.", TRAINING)
    ] = "auto"
    name: str | list[str] | None = None
    """For all of its runs, or one for each rate. It is no flag."""
    selection: Selection | None = field(default=None, repr=False, compare=False)
    """How cross-validation settled what was `auto`."""

    @classmethod
    def of(cls, name: str | list[str] | None = None, **given: Any) -> Options:
        """Checked options, from values as users spell them. Those that are None take their defaults."""
        options = cls(name=name, **{key: _read(key, value) for key, value in given.items() if value is not None})
        if given.get("schedule") is None:
            options = replace(options, schedule=usual_schedule(options.optimizer))
        if options.steps and options.epochs:
            raise InputError("--steps and --epochs both set the length of the run. Give one of them.")
        if isinstance(name, list) and len(name) != len(options.lr):
            raise InputError(f"Give one name for each rate: {len(options.lr)} in all, not {len(name)}.")
        check_size(len(options.lr), options.steps or options.epochs or 1)
        return options

    @classmethod
    def each(cls, lr: Any = None, optimizer: Any = None, **given: Any) -> list[Options]:
        """Options for each optimizer. With no rate given, a lone one gets the usual three, and several race."""
        optimizers = list(optimizer) if isinstance(optimizer, list | tuple) else [optimizer]
        if not optimizers:
            raise InputError("--optimizer is an empty list. Give at least one.")
        if lr is None:
            lr = DEFAULT_RATES if len(optimizers) == 1 else "good"
        return [cls.of(lr=lr, optimizer=each, **given) for each in optimizers]

    def changed(self, **values: Any) -> Options:
        """Steps and epochs say the same thing, so either displaces the other."""
        length: dict[str, Any] = {"steps": None, "epochs": None} if values.keys() & {"steps", "epochs"} else {}
        return replace(self, **length | values)

    @property
    def penalty(self) -> Penalty:
        return Penalty(float(self.ridge), float(self.lasso), self.penalty_units or "data")

    def problem(self, data: Dataset, known: Iterable[Problem] = ()) -> Problem:
        """The problem that they pose on the data. It shares all it can with those that are `known`."""
        scale = "none" if self.scale == "auto" else self.scale
        data = read_for(self.loss, data.whole)
        posed = Problem.of(data.validating(self.seed) if self.early_stop else data, self.loss, self.penalty)
        alike = sorted(filter(posed.shares_minimum, known), key=lambda other: other.scale != scale)
        return next(iter(alike), posed).scaled(scale)

    def batches(self, rows: int) -> Batches | None:
        return Batches(self.batch_size, self.seed, self.shuffle) if self.batch_size and self.batch_size < rows else None

    def length(self, rows: int) -> int | None:
        """The number of steps, if they set one."""
        batches = self.batches(rows)
        return self.epochs * (batches.per_epoch(rows) if batches else 1) if self.epochs else self.steps

    def values(self) -> dict[str, Any]:
        """Every option that has a value."""
        return {key: value for key in OPTIONS if (value := getattr(self, key)) is not None}

    def keywords(self, against: Options | None = None) -> dict[str, Any]:
        """As `descend` takes them: all, or those that differ from `against`. A built-in part is spelt out."""
        if against and against.schedule == usual_schedule(against.optimizer):  # left unsaid, it follows the optimizer
            against = replace(against, schedule=usual_schedule(self.optimizer))
        return {
            key: _spelt(key, value)
            for key, value in self.values().items()
            if against is None or value != getattr(against, key)
        }

    def flags(self, *keys: str) -> str:
        """As they are typed: those that are not at their defaults, or only some of those."""
        # A number given as a rate leaves the data unscaled, with no word about it.
        unsaid = self.scale == "none" and any(isinstance(rate, float) for rate in self.lr)
        typed = self.keywords(against=Options(lr=(), scale="none" if unsaid else "auto"))
        return as_flags({key: value for key, value in typed.items() if key in (keys or OPTIONS)})

    def labels(self) -> dict[str, str]:
        """A word or two for each option by which runs are named."""
        return {key: option.label(getattr(self, key)) for key, option in OPTIONS.items() if option.label}


_DECLARED: dict[str, Any] = get_annotations(Options, format=Format.FORWARDREF)
HINTS = {key: hint for key, hint in _DECLARED.items() if get_origin(hint) is Annotated}
OPTIONS: dict[str, Option] = {key: hint.__metadata__[-1] for key, hint in HINTS.items()}


def _read(key: str, value: Any) -> Any:
    """Put a value to what stands beside its field's type: a range, a tuple of choices, or a reader."""
    if key not in OPTIONS:
        raise InputError(f"Unknown option {key!r}. {suggestion(key, OPTIONS)}")
    match HINTS[key].__metadata__[0]:
        case Range() as allowed:
            return allowed.number(flag_of(key), value)
        case tuple() as choices if value not in choices:
            raise InputError(f"Unknown {flag_of(key)} {value!r}. {suggestion(str(value), choices)}")
    read = OPTIONS[key].read
    return read(value) if read else value


def _spelt(key: str, value: Any) -> Any:
    if key == "lr":
        return value[0] if len(value) == 1 else list(value)
    return str(value) if isinstance(value, Part) and value.is_built_in() else value
