"""A run is carried on from where it stopped, for as long as its verdict is in doubt."""

import pickle

import numpy as np
import pytest
from hypothesis import given, strategies as st

import gd_regression as gd
from gd_regression.lab import train as training
from gd_regression.lab.scan import bands
from gd_regression.lab.verdicts import Cause

SCHEDULES = [name for name, part in gd.Schedule.choices().items() if part.is_built_in()]


@pytest.fixture
def updates(monkeypatch):
    """The step of every update that is made."""
    made, stepping = [], training.stepping

    def counted(*arguments):
        for move in stepping(*arguments):
            made.append(move.step)
            yield move

    monkeypatch.setattr(training, "stepping", counted)
    return made


def late_gap(data, times, **options):
    """The typical gap at the end of a run so many times as long."""
    (run,) = gd.descend(data, **options | {"steps": times * options["steps"]})
    return np.median(run.gaps[run.recorded > 0.75 * run.steps])


@given(st.sampled_from(SCHEDULES), st.integers(1, 60), st.integers(0, 70), st.sampled_from([None, 3]))
def test_being_ready_to_go_on_does_not_change_a_run(schedule, steps, warmup, batch_size):
    options = {"schedule": f"{schedule}:warmup={warmup}", "steps": steps, "batch_size": batch_size, "loss": "huber"}
    (run,) = gd.descend(gd.load(), 0.003, **options)
    assert run.path[1:].tolist() == [update.params.tolist() for update in gd.iterate(gd.load(), 0.003, **options)]


def test_each_stage_is_the_run_of_that_length():
    options = {"lr": 0.01, "optimizer": "adam", "batch_size": 4, "schedule": "plateau:patience=40"}
    (run,) = gd.descend(gd.load(), steps=50, **options)
    stages = [signs.trace for signs in run.diagnosis.onward.stages()]
    assert [stage.steps for stage in stages] == [50, 100, 150, 250, 500, 800, 1500]
    for stage in stages:
        assert stage.final_gaps[0] == gd.descend(gd.load(), steps=stage.steps, **options)[0].gap


def test_no_step_is_taken_twice_or_before_it_is_asked_for(updates):
    (run,) = gd.descend(gd.load("plane"), 1.3, optimizer="radam", steps=400)
    assert len(updates) == 400
    assert run.remedy.verdict == "converged"
    assert updates == list(range(1, len(updates) + 1))
    assert len(updates) >= run.remedy.options["steps"] > 4804


def test_a_run_that_has_shown_its_habits_goes_no_further(updates):
    (run,) = gd.descend(gd.load("noisy-line"), 0.05, batch_size=8, scale="standard", steps=1000)
    assert (run.verdict, len(updates)) == ("stalled", 1000)


def test_a_waiting_run_can_be_pickled_and_interrupted(monkeypatch):
    def run():
        return gd.descend(gd.load(), 0.03, optimizer="adam", steps=100)[0]

    def interrupt(*_):
        raise KeyboardInterrupt

    copied, interrupted = pickle.loads(pickle.dumps(run())), run()
    with monkeypatch.context() as patch:
        patch.setattr(training.Trace, "of", interrupt)
        with pytest.raises(KeyboardInterrupt):
            _ = interrupted.verdict
    assert copied.advice == interrupted.advice == run().advice


def test_a_rate_that_is_still_rising_is_followed_until_it_blows_up():
    options = {"lr": 0.2, "schedule": "constant:warmup=20000", "steps": 1000}
    (run,) = gd.descend(gd.load(), **options)
    assert run.gap < 0.1 < 1e100 < late_gap(gd.load(), 30, **options)
    assert run.verdict == "diverged"


def test_noise_that_fades_is_no_floor():
    options = {"lr": 1.0, "optimizer": "adagrad", "batch_size": 1, "scale": "standard", "steps": 300}
    data = gd.load("noisy-line")
    assert late_gap(data, 30, **options) < late_gap(data, 1, **options) / 2
    assert gd.descend(data, **options)[0].verdict == "slow"


def test_a_mean_that_settles_beside_the_minimum_is_stalled():
    options = {"lr": 2.0, "loss": "quantile:q=0.8", "scale": "standard", "average_from": 100, "steps": 400}
    (run,) = gd.descend(gd.load("outliers"), **options)
    assert late_gap(gd.load("outliers"), 30, **options) > run.gap / 1.5
    assert (run.diagnosis.causes[0], run.verdict) == (Cause.OFF_CENTRE, "stalled")


def test_a_calm_run_that_will_start_to_jump_is_not_said_to_be_jumping():
    options = {"lr": 0.1, "optimizer": "rmsprop", "steps": 40}
    (run,) = gd.descend(gd.load("plane"), **options)
    assert (np.diff(run.gaps[-15:]) < 0).all()
    assert late_gap(gd.load("plane"), 30, **options) > 10 * run.gap
    assert (run.diagnosis.causes[0], run.verdict) == (Cause.UNSETTLED, "stalled")


def test_a_run_that_more_steps_bring_home_for_a_while_is_slow():
    options = {"lr": 0.1, "optimizer": "rmsprop", "steps": 30}
    (run,) = gd.descend(gd.load(), **options)
    assert late_gap(gd.load(), 30, **options) > 10 * run.gap
    assert (run.verdict, run.remedy.verdict, run.remedy.options["lr"]) == ("slow", "converged", 0.1)


def test_a_search_that_skips_its_last_step_has_not_come_to_rest():
    options = {"optimizer": "momentum", "schedule": "backtracking", "lr": 1.0}
    (whole,) = gd.descend(gd.load(), steps=60, **options)
    (run,) = gd.descend(gd.load(), steps=int(np.flatnonzero(whole.rates == 0)[-1]), **options)
    assert run.rates[-1] == 0
    assert run.diagnosis.later(0).steps > run.steps


@pytest.mark.parametrize("options", [{"batch_size": 8}, {"optimizer": "adam"}, {"loss": "mae"}])
def test_a_sweep_agrees_with_lone_runs(options):
    options = options | {"scale": "standard", "steps": 100}
    swept = gd.sweep("noisy-line", count=100, **options).best
    lone = [gd.descend(gd.load("noisy-line"), rate, **options)[0].verdict for rate in swept.rates[::7]]
    assert swept.verdicts[::7] == lone
    assert len(set(lone)) > 1


def test_a_sweep_names_no_limit_where_every_run_comes_back():
    result = gd.sweep("ten-points", optimizer="adam", steps=10)
    assert "diverged" not in result.best.verdicts
    assert result.measured_limit is None


@given(st.lists(st.integers(0, 4), min_size=1, max_size=200))
def test_every_band_holds_runs_with_its_verdict(codes):
    assert all(band.share >= 0.2 for band in bands(np.arange(1.0, len(codes) + 1), np.array(codes)))
