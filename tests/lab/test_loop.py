"""The loop against a textbook one, and against the algebra."""

import numpy as np
import pytest

import gd_regression as gd
from gd_regression.data import objectives
from gd_regression.lab.trace import checkpoints


def problem(seed, rows=40, features=3):
    random = np.random.default_rng(seed)
    x = random.normal(1, 2, (rows, features))
    return x, x @ random.normal(size=features) + 3 + random.normal(size=rows)


def textbook(x, y, lr, steps, start):
    """No arrays, no condensing: the loop as a course would write it."""
    weights, path = list(start), [list(start)]
    for _ in range(steps):
        gradient = [0.0] * len(weights)
        for row, target in zip(x.tolist(), y.tolist(), strict=True):
            row = [1.0, *row]
            error = sum(w * value for w, value in zip(weights, row, strict=True)) - target
            gradient = [g + 2 * error * value / len(y) for g, value in zip(gradient, row, strict=True)]
        weights = [w - lr * g for w, g in zip(weights, gradient, strict=True)]
        path.append(weights)
    return np.array(path)


@pytest.mark.parametrize("seed", range(4))
def test_iterates_equal_a_textbook_loop(seed):
    x, y = problem(seed)
    start = [0.5, -1, 2, 0]
    (run,) = gd.descend(gd.Dataset(x, y), 0.02, steps=60, start=start)
    expected = textbook(x, y, 0.02, 60, start)
    np.testing.assert_allclose(run.path, expected, rtol=1e-11, atol=1e-13)
    losses = ((expected[:, :1] + expected[:, 1:] @ x.T - y) ** 2).mean(axis=1)
    np.testing.assert_allclose(run.losses, losses, rtol=1e-11)


@pytest.mark.parametrize("lr", [0.001, 0.05, 0.2])
def test_iterates_follow_the_analytic_path(lr):
    x, y = problem(5)
    design = np.column_stack([np.ones(len(y)), x])
    best = np.linalg.lstsq(design, y)[0]
    shrink = np.eye(4) - lr * 2 * design.T @ design / len(y)
    (run,) = gd.descend(gd.Dataset(x, y), lr, steps=50)
    expected = [best - np.linalg.matrix_power(shrink, step) @ best for step in range(51)]
    np.testing.assert_allclose(run.path, expected, rtol=1e-9, atol=1e-12)
    gaps = np.sqrt((((expected - best) @ design.T) ** 2).mean(axis=1)) / y.std()
    np.testing.assert_allclose(run.gaps, gaps, rtol=1e-8)


@pytest.mark.parametrize("options", [{}, {"optimizer": "nesterov", "ridge": 0.3}, {"batch_size": 7}])
def test_a_batch_of_rates_equals_its_solo_runs_with_one_overflowing(options):
    data, rates = gd.Dataset(*problem(6)), [0.001, 50.0, 0.02]
    together = gd.descend(data, rates, steps=400, **options)
    assert together[1].verdict == "diverged"
    assert together[1].finite_rows < 401
    for run, lr in zip(together, rates, strict=True):
        (alone,) = gd.descend(data, lr, steps=400, **options)
        np.testing.assert_allclose(run.path, alone.path, rtol=1e-9, atol=1e-13)
        assert run.verdict == alone.verdict
        assert np.isfinite(run.path).all()
        assert np.isfinite([*run.losses, *run.gaps]).all()


def test_standard_scaling_is_the_textbook_loop_on_standardised_columns():
    x, y = problem(7)
    x = x * [1e3, 1, 1e-3] + [5e4, 0, 1]
    (run,) = gd.descend(gd.Dataset(x, y), 0.1, steps=20, scale="standard")
    expected = textbook((x - x.mean(axis=0)) / x.std(axis=0), y, 0.1, 20, [0] * 4)
    np.testing.assert_allclose(run.trained, expected, rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(run.coefficients, expected[-1, 1:] / x.std(axis=0), rtol=1e-9)
    np.testing.assert_allclose(run.predict(x), run.intercept + x @ run.coefficients, rtol=1e-9)


def test_working_in_blocks_changes_nothing(monkeypatch):
    data = gd.Dataset(*problem(8, rows=500))
    options = {"lr": [0.01, 0.05], "steps": 20, "loss": "huber", "ridge": 0.1}
    whole = gd.descend(data, **options)
    expected = whole[1].path, whole[1].losses
    monkeypatch.setattr(objectives, "CACHE_CELLS", 64)
    pieces = gd.descend(data, **options)
    np.testing.assert_allclose(pieces[1].path, expected[0], rtol=1e-12)
    np.testing.assert_allclose(pieces[1].losses, expected[1], rtol=1e-12)


def test_iterate_yields_the_same_updates_as_descend():
    x, y = problem(9, features=1)
    updates = list(gd.iterate(gd.Dataset(x, y), lr=0.01, steps=5, optimizer="momentum"))
    (run,) = gd.descend(gd.Dataset(x, y), 0.01, steps=5, optimizer="momentum")
    assert [update.step for update in updates] == [1, 2, 3, 4, 5]
    np.testing.assert_allclose([update.params for update in updates], run.path[1:])
    np.testing.assert_allclose([update.loss for update in updates], run.losses[1:])
    np.testing.assert_allclose(updates[0].gradient, [-2 * y.mean(), -2 * (x[:, 0] * y).mean()])
    np.testing.assert_allclose(updates[1].state[0], 0.9 * updates[0].gradient + updates[1].gradient)


def test_iterate_ends_at_an_overflow_and_leaves_the_callers_warnings_on():
    updates = []
    for update in gd.iterate(gd.load(), lr=10.0, steps=1000):
        assert np.geterr()["over"] == "warn"
        updates.append(update)
    assert 10 < len(updates) < 1000
    assert np.isfinite(updates[-1].loss)


def test_long_runs_are_thinned_but_keep_their_first_and_last_steps():
    assert gd.descend(gd.load(), 0.01, steps=2000)[0].recorded.tolist() == list(range(2001))
    (run,) = gd.descend(gd.load(), 1e-5, steps=9000)
    assert len(run.recorded) == len(run.path) <= 2001
    assert run.recorded[:100].tolist() == list(range(100))
    assert run.recorded[-1] == 9000
    np.testing.assert_array_equal(gd.descend(gd.load(), 1e-5, steps=int(run.recorded[900]))[0].path[-1], run.path[900])


@pytest.mark.parametrize("most", [64, 400, 2001])
def test_checkpoints_are_bounded_and_ordered(most):
    for steps in [1, most - 1, most, most + 1, 3 * most, 10**6, 10**8]:
        kept = checkpoints(steps, most)
        assert (kept[0], kept[-1]) == (0, steps)
        assert len(kept) <= most
        assert (np.diff(kept) > 0).all()


@pytest.mark.parametrize("options", [{"lr": "good"}, {"lr": 0.01, "loss": "huber"}, {"lr": 0.01, "batch_size": 3}])
def test_descent_never_reads_the_answer(options, monkeypatch):
    """Once the rate is chosen, training goes through with the minimum out of reach."""
    from gd_regression.exact.problem import Problem

    options = options | {"lr": gd.descend(gd.load(), steps=30, scale="none", **options)[0].lr}
    expected = gd.descend(gd.load(), steps=30, **options)[0].path
    monkeypatch.setattr(Problem, "minimum", property(lambda _: pytest.fail("the descent read the answer")))
    np.testing.assert_array_equal(gd.descend(gd.load(), steps=30, **options)[0].path, expected)
