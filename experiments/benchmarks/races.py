"""Each job, with its contenders and its target."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from benchmarks import fitting, training, whole
from benchmarks.measure import Contender
from benchmarks.training import Task


class Peer(NamedTuple):
    name: str
    contender: Contender
    target: float | None
    """How many times faster we mean to be. None for a peer that is shown only for comparison."""
    agreement: float = 1e-9
    """How far the answers may differ, relative to their size."""


class Race(NamedTuple):
    name: str
    ours: Contender
    peers: Sequence[Peer] = ()
    limit: float | None = None
    """The target in seconds, for a job that has no peer."""
    second_process: bool = False
    """Time the very first call of a process, once another has filled the cache of compiled code."""


def _sweep(name: str, task: Task, target: float) -> list[Race]:
    """Twice: as it comes, and compiled against a peer that is handed our own trick."""
    plain = Peer("optax", partial(training.optax_descend, task), target)
    condensed = Peer("optax, condensed by hand", partial(training.optax_descend, task, True), 2)
    return [
        Race(name, partial(training.descend, task), [plain]),
        Race(f"{name}, driver numba", partial(training.descend, task, "numba"), [condensed]),
    ]


def _sklearn(name: str, task: Task, target: float, agreement: float = 1e-9, **settings: Any) -> Peer:
    label = ", ".join(filter(None, [name, settings.get("solver")]))
    return Peer(label, partial(fitting.estimator, task, name, **settings), target, agreement)


def _single_sample(name: str, rates: int, target: float) -> Race:
    task = Task(100_000, 10, rates)
    # The two shuffle differently, so they agree only to within the batch noise.
    peer = Peer("SGDRegressor", partial(training.sklearn_single_sample, task), target, agreement=0.03)
    return Race(name, partial(training.single_sample, task), [peer])


def _closed_form(name: str, task: Task, target: float) -> Race:
    peers = [Peer("lstsq", partial(fitting.lstsq, task), target), _sklearn("LinearRegression", task, target)]
    return Race(name, partial(fitting.closed_form, task), peers)


def _film(name: str, suffix: str, target: float) -> Race:
    peer = Peer("FuncAnimation", partial(whole.func_animation, suffix), target)
    return Race(name, partial(whole.film, suffix), [peer])


def _fit(rows: int) -> Race:
    peer = Peer("pandas, scikit-learn", partial(whole.fit_script, rows), 2)
    return Race(f"Command fit, {rows:,} rows", partial(whole.fit_command, rows), [peer])


def _robust_run(rows: int, features: int) -> Race:
    peer = Peer("our own, under mse", partial(whole.run_on, rows, features, "mse"), 1 / 2.5)
    return Race(f"Command run, Huber, {rows:,} × {features}", partial(whole.run_on, rows, features, "huber"), [peer])


ONE_RUN, TALL, MILLION = Task(100, 1, steps=10_000), Task(900_000, 18), Task(1_000_000, 1)
LASSO, CLASSES, ROBUST = Task(500_000, 20), Task(500_000, 20), Task(10_000, 10, 64, 200, huber=True)

TRAINING = [
    *_sweep("256 rates × 1,000 steps, 10,000 × 1", Task(10_000, 1, 256, 1000), 100),
    *_sweep("256 rates × 1,000 steps, 10,000 × 20", Task(10_000, 20, 256, 1000), 100),
    *_sweep("1,000 rates × 1,000 steps, 100 × 1", Task(100, 1, 1000, 1000), 5),
    Race(
        "Huber, 64 rates × 200 steps, 10,000 × 10",
        partial(training.descend, ROBUST),
        [Peer("optax", partial(training.optax_descend, ROBUST), 2)],
    ),
    Race(
        "One run of 10,000 steps, 100 × 1",
        partial(training.descend, ONE_RUN),
        [Peer("torch.optim", partial(training.torch_descend, ONE_RUN), 20)],
    ),
    Race(
        "One run of 10,000 steps, driver numba",
        partial(training.descend, ONE_RUN, "numba"),
        [Peer("optax", partial(training.optax_descend, ONE_RUN), 2)],
    ),
    Race(
        "One run, driver numba, first call of a second process",
        partial(training.descend, ONE_RUN, "numba"),
        limit=0.5,
        second_process=True,
    ),
    _single_sample("Single-sample, 5 epochs, 100,000 × 10", 1, 2),
    _single_sample("Single-sample, the same at 64 rates", 64, 10),
    Race("diagnose, 1,000 rows, 10,000 steps", partial(training.diagnose, Task(1000, 1, steps=10_000)), limit=1),
]

FITTING = [
    Race(
        "Descent to the answer, 900,000 × 18",
        partial(fitting.to_the_answer, TALL),
        [
            _sklearn("SGDRegressor", TALL, 20, agreement=0.03),
            Peer("lstsq, for the answer", partial(fitting.lstsq, TALL), None),
        ],
    ),
    _closed_form("Closed form, 900,000 × 18", TALL, 4),
    _closed_form("Closed form, 10,000,000 × 1", Task(10_000_000, 1), 2),
    Race(
        "Weighted, with standard errors, 900,000 × 18",
        partial(fitting.weighted, TALL),
        [Peer("statsmodels WLS", partial(fitting.wls, TALL), 2)],
    ),
    Race(
        "Lasso by cross-validation, 500,000 × 20",
        partial(fitting.lasso_auto, LASSO),
        # The two try different strengths, so they agree only to within the shrinkage.
        [_sklearn("LassoCV", LASSO, 10, agreement=0.01)],
    ),
    Race(
        "GDRegressor, mae, 1,000,000 × 1",
        partial(fitting.estimator, MILLION, "GDRegressor", loss="mae"),
        [Peer("statsmodels QuantReg", partial(fitting.quant_reg, MILLION), 2, agreement=1e-4)],  # it stops early
    ),
    Race(
        "GDRegressor, Huber, 1,000,000 × 1",
        partial(fitting.estimator, MILLION, "GDRegressor", loss="huber"),
        [_sklearn("HuberRegressor", MILLION, 2, agreement=1e-3)],  # it fits its own delta
    ),
    Race(
        "GDClassifier, 500,000 × 20",
        partial(fitting.estimator, CLASSES, "GDClassifier"),
        [
            _sklearn("LogisticRegression", CLASSES, 2, agreement=1e-5, alpha=0, solver=solver, tol=1e-7)
            for solver in ("lbfgs", "newton-cholesky")
        ],
    ),
]

WHOLE = [
    _film("GIF, 120 frames", ".gif", 15),
    _film("MP4, 120 frames", ".mp4", 10),
    _fit(50),
    _fit(10_000_000),
    Race(
        "Command predict, 1,000,000 × 10",
        partial(whole.predict_command, 1_000_000, 10),
        [Peer("pandas, scikit-learn", partial(whole.predict_script, 1_000_000, 10), 2)],
    ),
    Race("Command run, every output", whole.run_command, [Peer("NumPy, FuncAnimation", whole.run_script, 4)]),
    _robust_run(1_000_000, 1),
    _robust_run(10_000, 300),
    Race("Command sweep, Huber, 1,000,000 × 1", partial(whole.sweep_on, 1_000_000, 1, "huber"), limit=10),
    Race("Command sweep, 5,000 × 1,000", partial(whole.sweep_on, 5000, 1000, "mse"), limit=10),
]

RACES = [*TRAINING, *FITTING, *WHOLE]
