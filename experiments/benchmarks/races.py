"""Each job, with its contenders and its target."""

from functools import partial
from typing import NamedTuple

from benchmarks import training, whole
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
    peers: list[Peer]


def _sweep(name: str, task: Task, target: float) -> Race:
    peers = [Peer("optax", partial(training.optax_descend, task), target)]
    if not task.huber:
        peers.append(Peer("optax, condensed by hand", partial(training.optax_descend, task, True), None))
    return Race(name, partial(training.descend, task), peers)


def _single_sample(name: str, rates: int, target: float) -> Race:
    task = Task(100_000, 10, rates)
    # The two shuffle differently, so they agree only to within the batch noise.
    peer = Peer("SGDRegressor", partial(training.sklearn_single_sample, task), target, agreement=0.03)
    return Race(name, partial(training.single_sample, task), [peer])


def _closed_form(name: str, task: Task, target: float) -> Race:
    peers = [
        Peer("lstsq", partial(training.lstsq, task), target),
        Peer("LinearRegression", partial(training.sklearn_fit, task, "LinearRegression"), target),
    ]
    return Race(name, partial(training.closed_form, task), peers)


def _film(name: str, suffix: str, target: float) -> Race:
    return Race(
        name, partial(whole.film, suffix), [Peer("FuncAnimation", partial(whole.func_animation, suffix), target)]
    )


def _fit(name: str, rows: int) -> Race:
    return Race(
        name, partial(whole.fit_command, rows), [Peer("pandas, scikit-learn", partial(whole.fit_script, rows), 2)]
    )


ONE_RUN, TALL = Task(100, 1, steps=10_000), Task(1_000_000, 20)

RACES = [
    _sweep("256 rates × 1,000 steps, 10,000 × 1", Task(10_000, 1, 256, 1000), 100),
    _sweep("256 rates × 1,000 steps, 10,000 × 20", Task(10_000, 20, 256, 1000), 100),
    _sweep("1,000 rates × 1,000 steps, 100 × 1", Task(100, 1, 1000, 1000), 5),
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
    _sweep("Huber, 64 rates × 200 steps, 10,000 × 10", Task(10_000, 10, 64, 200, huber=True), 2),
    _single_sample("Single-sample, 5 epochs, 100,000 × 10", 1, 2),
    _single_sample("Single-sample, the same at 64 rates", 64, 10),
    Race(
        "Descent to the answer, 1,000,000 × 20",
        partial(training.to_the_answer, TALL),
        [
            Peer("SGDRegressor", partial(training.sklearn_fit, TALL, "SGDRegressor"), 20, agreement=0.03),
            Peer("lstsq, for the answer", partial(training.lstsq, TALL), None),
        ],
    ),
    _closed_form("Closed form, 1,000,000 × 20", TALL, 4),
    _closed_form("Closed form, 10,000,000 × 1", Task(10_000_000, 1), 2),
    Race(
        "Lasso by cross-validation, 500,000 × 20",
        partial(training.lasso_auto, Task(500_000, 20)),
        # The two try different strengths, so they agree only to within the shrinkage.
        [Peer("LassoCV", partial(training.sklearn_fit, Task(500_000, 20), "LassoCV"), 10, agreement=0.01)],
    ),
    _film("GIF, 120 frames", ".gif", 15),
    _film("MP4, 120 frames", ".mp4", 10),
    _fit("Command fit, 50 rows", 50),
    _fit("Command fit, 10,000,000 rows", 10_000_000),
    Race("Command run, every output", whole.run_command, [Peer("NumPy, FuncAnimation", whole.run_script, 4)]),
]
