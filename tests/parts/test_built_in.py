"""What holds for every built-in part. A new class is picked up here by itself."""

import pickle
import re
from dataclasses import FrozenInstanceError
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gd_regression as gd

FAMILIES = {"loss": gd.Loss, "optimizer": gd.Optimizer, "schedule": gd.Schedule}


def test_the_families_are_whole():
    assert set(gd.Loss.choices()) >= {"mse", "half-mse", "sse", "mae", "huber", "log-cosh", "quantile"}
    assert set(gd.Optimizer.choices()) >= {
        *("gd", "momentum", "nesterov", "adagrad", "rmsprop", "adadelta", "adam", "adamw", "amsgrad", "adamax"),
        *("nadam", "radam", "lion"),
    }
    assert set(gd.Schedule.choices()) >= {
        *("constant", "step", "exponential", "inverse-time", "linear", "cosine", "restarts", "cyclic", "one-cycle"),
        *("plateau", "silver"),
    }


def test_passes_its_own_check(each_part):
    assert f"{each_part.name} passes" in repr(gd.check(each_part))


def test_is_an_immutable_record_that_reads_back(each_part):
    assert FAMILIES[each_part.family].parse(str(each_part)) == each_part == pickle.loads(pickle.dumps(each_part))
    with pytest.raises(FrozenInstanceError):
        each_part.anything = 1


def test_every_key_refuses_what_no_range_holds(each_part):
    for key in each_part.defaults():
        for bad in ("-1", "nan", "inf", "abc", "true"):
            with pytest.raises(gd.InputError, match=f"{each_part.name}'s {key} must be a (whole )?number"):
                FAMILIES[each_part.family].parse(f"{each_part.name}:{key}={bad}")


@pytest.mark.parametrize("batch_size", [None, 4])
def test_a_run_is_the_same_alone_and_beside_others(each_part, ten, batch_size):
    options = {each_part.family: each_part, "steps": 40, "batch_size": batch_size, "start": [0.31, -0.17]}
    together = gd.descend(ten, [0.0003, 0.002, 1e200], **options)
    for run in together[:2]:
        (alone,) = gd.descend(ten, run.lr, **options)
        assert_allclose(run.path, alone.path, rtol=1e-10, atol=1e-12)
        assert_allclose(run.rates, alone.rates, rtol=1e-14)
        assert run.loss < run.losses[0]


def test_slope_matches_finite_differences(each_loss):
    errors = np.random.default_rng(0).normal(size=300) * np.logspace(-2, 3, 300)
    width = 1e-6 * np.abs(errors)
    rise = (each_loss.value(errors + width) - each_loss.value(errors - width)) / (2 * width)
    assert_allclose(each_loss.slope(errors), rise, rtol=1e-7)


@pytest.mark.parametrize("ridge", [0.0, 0.7])
def test_gradient_matches_finite_differences_of_the_objective(each_loss, ridge):
    random = np.random.default_rng(2)
    x, y, start = random.normal(size=(9, 2)), 3 * random.normal(size=9), random.normal(size=3)

    def objective(params):
        costs = each_loss.value(params[0] + x @ params[1:] - y)
        return (costs.sum() if each_loss.summed else costs.mean()) + ridge * params[1:] @ params[1:]

    update = next(gd.iterate(gd.Dataset(x, y), 0.01, steps=1, loss=each_loss, ridge=ridge, start=start))
    rises = [(objective(start + nudge) - objective(start - nudge)) / 2e-6 for nudge in 1e-6 * np.eye(3)]
    assert_allclose(update.gradient, rises, rtol=1e-6)
    assert update.loss == pytest.approx(objective(update.params), rel=1e-12)


def test_log_cosh_keeps_its_digits_at_both_ends():
    values = gd.LogCosh().value(np.array([1e-10, 1.0, -1e6]))
    assert_allclose(values, [5e-21, np.log(np.cosh(1)), 1e6 - np.log(2)], rtol=1e-14)


def test_settings_broadcast_across_runs(each_optimizer):
    gradients = np.random.default_rng(3).normal(size=(12, 2, 3))

    def last_direction(optimizer, gradients):
        params = gradients[0]
        state = optimizer.start(params)
        for step, gradient in enumerate(gradients, 1):
            direction, state = optimizer.direction(gradient, params, state, step)
        return direction

    values = np.array([0.2, 0.6, 0.95])
    for key in each_optimizer.defaults().keys() - {"stride"}:  # which chooses rows, and so takes a pass for each value
        together = last_direction(each_optimizer.changed(**{key: values}), gradients)
        for run, value in enumerate(values):
            alone = last_direction(each_optimizer.changed(**{key: value}), gradients[..., run])
            assert_allclose(together[:, run], alone, rtol=1e-12)


def test_warmup_climbs_and_then_hands_over(each_schedule):
    warm = each_schedule.changed(warmup=4)
    expected = [0.25, 0.5, 0.75, 1.0] + [each_schedule.at(step, 30) for step in range(30)]
    assert [warm.at(step, 34) for step in range(34)] == expected


def test_a_finished_schedule_holds_still(each_schedule):
    short = each_schedule.changed(length=20)
    assert [short.at(step, 100) for step in range(20)] == [each_schedule.at(step, 20) for step in range(20)]
    assert len({short.at(step, 100) for step in range(20, 100)}) == 1


def test_any_length_of_run_will_do(each_schedule):
    for steps in range(1, 14):
        for warmup in (0, 1, steps, steps + 3):
            assert all(0 <= each_schedule.changed(warmup=warmup).at(step, steps) < 10 for step in range(steps + 1))


def test_finished_restarts_do_not_restart_once_more():
    schedule = gd.Restarts(length=40, period=10)
    assert schedule.at(70, 100) == schedule.at(39, 100) < 0.03


def test_exponential_stops_at_its_floor():
    assert [gd.Exponential(gamma=0.5, floor=0.2).at(step, 9) for step in range(5)] == [1, 0.5, 0.25, 0.2, 0.2]


def test_silver_is_the_published_sequence():
    root = 2**0.5
    expected = [root, 2, root, 2 + root, root, 2, root, 4 + 2 * root]
    assert_allclose([gd.Silver().at(step, 100) for step in range(8)], expected)


def test_silver_arrives_four_times_sooner_on_ten_points(ten):
    design = np.column_stack([np.ones(10), np.arange(10)])
    rate = 0.9 / np.linalg.eigvalsh(2 * design.T @ design / 10).max()
    (silver,), (plain,) = (gd.descend(ten, rate, steps=2000, schedule=name) for name in ("silver", "constant"))
    assert silver.verdict == plain.verdict == "converged"
    assert silver.arrived_at == pytest.approx(320, rel=0.05)
    assert plain.arrived_at == pytest.approx(1370, rel=0.05)


def test_plateau_is_decided_for_each_run(ten):
    gentle, wild = gd.descend(ten, [0.0001, 0.04], steps=60, schedule="plateau:patience=3")
    assert set(gentle.rates) == {0.0001}
    assert wild.rates[-1] < 0.005


def test_the_documented_keys_and_defaults_are_the_real_ones():
    page = (Path(__file__).parents[2] / "docs" / "formulas.md").read_text("utf-8")
    rows = re.findall(r"^\| (loss|optimizer|schedule) \| `([a-z-]+)` \|[^|]*\|([^|]*)\|", page, re.MULTILINE)
    assert len(rows) >= 31
    for family, name, cell in rows:
        stated = {key: float(value) if value else None for key, value in re.findall(r"`(\w+)=?([^`]*)`", cell)}
        shared = gd.Constant.defaults() if family == "schedule" else {}
        assert stated | shared == FAMILIES[family].choices()[name].defaults()
