"""Mini-batches, against a loop written the long way."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gd_regression as gd

RANDOM = np.random.default_rng(5)
X = RANDOM.normal(size=(11, 2))
Y = 1 + X @ [2.0, -1.0] + RANDOM.normal(size=11)
DATA = gd.Dataset(X, Y)


def naive(lr, size, epochs, seed=0, summed=False, ridge=0.0, multiplier=lambda step: 1):
    random, path = np.random.default_rng(seed), [np.zeros(3)]
    for _ in range(epochs):
        order = random.permutation(len(Y))
        for first in range(0, len(Y), size):
            rows, params, gradient = order[first : first + size], path[-1], np.zeros(3)
            for row in rows:
                features = np.array([1, *X[row]])
                gradient += 2 * (features @ params - Y[row]) * features / (1 if summed else len(rows))
            gradient[1:] += 2 * ridge * params[1:] * (len(rows) / len(Y) if summed else 1)
            path.append(params - lr * multiplier(len(path) - 1) * gradient)
    return np.array(path)


@pytest.mark.parametrize("size", [1, 4, 10])
@pytest.mark.parametrize("loss", ["mse", "sse"])
@pytest.mark.parametrize("ridge", [0.0, 0.6])
def test_matches_a_naive_loop(size, loss, ridge):
    (run,) = gd.descend(DATA, 0.01, batch_size=size, epochs=4, seed=7, loss=loss, ridge=ridge)
    path = naive(0.01, size, 4, seed=7, summed=loss == "sse", ridge=ridge)
    assert_allclose(run.path, path, atol=1e-13)

    squares = (path[:, :1] + path[:, 1:] @ X.T - Y) ** 2
    on_all_rows = squares.sum(axis=1) / (1 if loss == "sse" else 11) + ridge * (path[:, 1:] ** 2).sum(axis=1)
    assert_allclose(run.losses, on_all_rows, rtol=1e-12)


def test_an_epoch_of_summed_batches_adds_up_to_one_full_step():
    options = {"loss": "sse", "ridge": 3.0, "start": [1, 2, 3], "epochs": 1}
    (batched,), (whole,) = (gd.descend(DATA, 1e-8, batch_size=size, **options) for size in (4, None))
    assert_allclose(batched.path[-1] - [1, 2, 3], whole.path[-1] - [1, 2, 3], rtol=1e-5)


def test_all_runs_see_the_same_batches():
    runs = gd.descend(DATA, [0.01, 0.05], optimizer=["gd", "momentum:beta=0"], batch_size=3, epochs=3, seed=2)
    assert len(runs) == 4
    for run in runs:
        assert_allclose(run.path, naive(run.lr, 3, 3, seed=2), atol=1e-13)


def test_the_seed_decides_the_batches():
    first, again, other = (gd.descend(DATA, 0.05, batch_size=3, epochs=2, seed=seed)[0].path for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_schedules_count_updates_across_epochs():
    (run,) = gd.descend(DATA, 0.05, batch_size=4, epochs=3, schedule="linear")
    assert_allclose(run.path, naive(0.05, 4, 3, multiplier=lambda step: 1 - step / 9), atol=1e-13)


def test_plateau_decides_only_between_epochs():
    (run,) = gd.descend(DATA, 0.2, batch_size=4, epochs=30, schedule="plateau:patience=0,factor=0.5")
    by_epoch = run.rates[1:].reshape(30, 3)
    assert (by_epoch == by_epoch[:, :1]).all()
    assert by_epoch[-1, 0] < 0.2


@pytest.mark.parametrize("size", [11, 500])
def test_a_batch_of_everything_is_plain_descent(size):
    (batched,), (plain,) = gd.descend(DATA, 0.05, batch_size=size, epochs=9), gd.descend(DATA, 0.05, steps=9)
    assert_allclose(batched.path, plain.path, atol=1e-14)
