"""Each verdict names what really became of the run."""

import re

import numpy as np
import pytest

import gd_regression as gd
from gd_regression.lab.verdicts import Cause


class Plain(gd.Optimizer):
    """Plain descent that states no limit, so that its verdicts must come from its record."""

    name = ""
    elementwise = True

    def direction(self, gradient, params, state, step):
        return gradient, state


CASES = [
    ("ten-points", {"lr": 1e-12, "steps": 100}, Cause.ON_ITS_WAY),
    ("ten-points", {"lr": "99.99%", "steps": 1500, "scale": "none"}, Cause.JUMPING),
    ("ten-points", {"lr": "100%", "steps": 100, "scale": "none"}, Cause.JUMPING),
    ("ten-points", {"lr": 10.0, "steps": 2000}, Cause.GROWING),
    ("ten-points", {"lr": 0.01, "steps": 40, "optimizer": "momentum"}, Cause.RINGING),
    ("ten-points", {"lr": 1e-4, "steps": 40, "optimizer": "momentum"}, Cause.ON_ITS_WAY),
    ("ten-points", {"lr": 0.0154, "steps": 9000, "tolerance": 1e-20}, Cause.ROUNDING),
    ("ten-points", {"lr": 0.001, "optimizer": "adam"}, Cause.ON_ITS_WAY),
    ("ten-points", {"lr": 1.0, "optimizer": "adam", "steps": 200}, Cause.JUMPING),
    ("ten-points", {"lr": 0.01, "optimizer": "rmsprop", "steps": 3000}, Cause.JUMPING),
    ("ten-points", {"lr": 1e6, "optimizer": "lion"}, Cause.JUMPING),
    ("ten-points", {"lr": 0.01, "optimizer": "adamw:weight_decay=2", "steps": 2000}, Cause.WEIGHT_DECAY),
    ("ten-points", {"lr": 0.1, "loss": "mae", "steps": 3000}, Cause.JUMPING),
    ("ten-points", {"lr": 1e3, "loss": "huber"}, Cause.JUMPING),
    ("ten-points", {"lr": 0.005, "batch_size": 2, "epochs": 1000}, Cause.NOISE),
    ("ten-points", {"lr": 1e-5, "batch_size": 2, "epochs": 200}, Cause.ON_ITS_WAY),
    ("ten-points", {"lr": 0.05, "batch_size": 2, "epochs": 50}, Cause.GROWING),
    ("ten-points", {"lr": 0.01, "schedule": "exponential:gamma=0.9"}, Cause.SPENT),
    ("five-points", {"lr": 0.01, "schedule": "plateau", "steps": 1000}, Cause.SPENT),  # before its first cut
    ("ten-points", {"lr": 0.06, "schedule": "cyclic:period=40", "steps": 425}, Cause.ON_ITS_WAY),
    ("ten-points", {"lr": 0.01, "schedule": "restarts:period=100", "steps": 400}, Cause.ON_ITS_WAY),
    ("ten-points", {"lr": 0.05, "schedule": "cosine", "steps": 300}, Cause.GROWING),
    ("noisy-line", {"lr": 0.00388, "scale": "standard", "batch_size": 8}, Cause.NOISE),
    ("outliers", {"lr": 0.028, "loss": "mae", "scale": "standard", "steps": 1000}, Cause.JUMPING),
    ("plane", {"lr": 1.3, "optimizer": "radam", "steps": 400}, Cause.ON_ITS_WAY),  # thrown far, but on its way back
    ("ten-points", {"lr": 0.3, "scale": "standard", "schedule": "linear", "average_from": 1}, Cause.ON_ITS_WAY),
    ("ten-points", {"lr": 0.1, "schedule": "cyclic:low=0.02", "steps": 400}, Cause.GROWING),  # lulls and all
    ("houses", {"lr": 1e-8, "steps": 500}, Cause.ON_ITS_WAY),
    ("houses", {"lr": 0.01, "steps": 500}, Cause.GROWING),
    ("houses", {"lr": 1e-8, "batch_size": 8}, Cause.ON_ITS_WAY),
    ("houses", {"lr": 0.1, "optimizer": "adam", "scale": "standard"}, Cause.ON_ITS_WAY),
]


@pytest.mark.parametrize(("name", "options", "cause"), CASES)
def test_the_cause_of_a_runs_end(name, options, cause):
    (run,) = gd.descend(gd.load(name), **options)
    assert (Cause(run.diagnosis.causes[0]), run.verdict) == (cause, cause.verdict)
    assert not re.search(r"–|\bnan\b|\binf\b", run.finding)


def test_jitter_across_a_flat_valley_does_not_hide_that_the_run_is_far_from_its_end():
    (run,) = gd.descend(gd.load("houses", x="SquareFeet"), 1e-7, batch_size=8)
    assert run.verdict == "slow"


def test_bursts_of_batch_noise_are_not_growth():
    rates = np.linspace(0.05, 0.4, 15)
    options = {"batch_size": 4, "optimizer": "momentum", "scale": "standard", "steps": 300}
    runs, long = gd.descend(gd.load(), rates, **options), gd.descend(gd.load(), rates, **options | {"steps": 9000})
    assert [run.verdict == "diverged" for run in runs] == [run.gap > 1e3 for run in long]
    assert (runs[8].lr, runs[8].verdict, runs[-1].verdict) == (0.25, "stalled", "diverged")


@pytest.mark.parametrize("optimizer", ["adam", "nadam", "amsgrad", "adagrad", "momentum:beta=0.5"])
def test_an_arrival_that_will_not_last_says_so(optimizer):
    lr = 0.05 if optimizer.startswith("momentum") else 0.73
    options = {"optimizer": optimizer, "scale": "standard"}
    short, long = (gd.descend(gd.load("plane"), lr, steps=steps, **options)[0] for steps in (600, 18_000))
    assert short.verdict == "converged"
    assert ("will not last" in short.advice) == (long.gaps[long.recorded > 600].max() > 1e-5)


@pytest.mark.parametrize("schedule", ["constant", "constant:warmup=10"])
def test_an_arrival_ends_at_the_step_that_is_named(schedule):
    options = {"lr": 0.3, "optimizer": "adam", "schedule": schedule, "driver": "numpy"}
    (run,) = gd.descend(gd.load("plane"), steps=1000, **options)
    step = int(re.search(r"leaves again by step ([\d,]+)", run.finding)[1].replace(",", ""))
    assert gd.descend(gd.load("plane"), steps=step, **options)[0].gap > 1e-6


def test_an_arrival_that_is_not_seen_to_end_is_only_doubted():
    (run,) = gd.descend(gd.load(), 0.3, optimizer="adam", steps=1000)
    assert ("will not last" in run.finding) == (
        gd.descend(gd.load(), 0.3, optimizer="adam", steps=5000)[0].gaps[-1500:].max() > 1e-6
    )
    assert "not last" in run.finding


def test_the_steps_still_needed_are_not_those_of_a_swing_passing_through():
    data, options = gd.load("plane", intercept=False), {"optimizer": "adam", "tolerance": 0.01, "ridge": 0.1}
    (run,) = gd.descend(data, 0.06, steps=5, **options)
    more = int(re.search(r"about (\d+) more", run.finding)[1])
    assert gd.descend(data, 0.06, steps=150, **options)[0].gaps[5 + more :].max() <= 0.01


def test_the_range_of_noise_is_not_that_of_one_step():
    (run,) = gd.descend(gd.load(), 0.03, batch_size=1, steps=3)
    low, high = map(float, re.search(r"between (\S+) and (\S+)\.", run.finding).groups())
    assert low < run.gap < high


@pytest.mark.parametrize(
    ("options", "untrue"),
    [
        ({"lr": 0.0343, "start": "endpoints", "steps": 30}, "keeps growing"),  # its gap is still falling
        ({"lr": 3, "loss": "mae", "optimizer": "adagrad"}, "no constant rate"),  # AdaGrad decays its own steps
        ({"lr": 0.01, "tolerance": 1e-17}, "more steps."),  # no float is that close
        ({"lr": 0.03, "optimizer": "lion", "tolerance": 0.01, "steps": 453}, "forgets"),  # its steps never change
    ],
)
def test_a_finding_claims_no_more_than_holds(options, untrue):
    assert untrue not in gd.descend(gd.load(), **options)[0].finding


def test_weight_decay_is_not_blamed_for_batch_noise():
    (held,) = gd.descend(gd.load(), 0.01, optimizer="adamw:weight_decay=2", steps=3000)
    (noisy,) = gd.descend(gd.load("wave"), 0.082, optimizer="adamw", batch_size=4, steps=600)
    assert ("holds the gap" in held.finding, "holds the gap" in noisy.finding) == (True, False)


def test_the_mean_of_a_bounce_does_not_bounce():
    options = {"loss": "logistic", "steps": 100, "scale": "none"}
    plain, mean = (gd.descend(gd.load("exam"), "101%", average_from=first, **options)[0] for first in (0, 1))
    assert (plain.verdict, mean.verdict) == ("oscillating", "slow")


def test_just_over_the_limit_is_diverged_even_below_the_starting_gap():
    for optimizer in ("gd", Plain()):
        lr = 1.001 * gd.curvature(gd.load()).limit
        (run,) = gd.descend(gd.load(), lr, steps=200, start="6,0.45", optimizer=optimizer)
        assert run.gap < run.gaps[0]
        assert run.verdict == "diverged"


@pytest.mark.parametrize("seed", range(6))
def test_the_record_alone_reaches_theorys_verdicts(seed):
    random = np.random.default_rng(seed)
    x = random.normal(1, 1, (30, 2))
    data = gd.Dataset(x, x @ random.normal(size=2) + random.normal(2, 1, 30))
    rates = gd.curvature(data).limit * np.array([1e-6, 0.003, 0.5, 0.9999, 1.0005, 1.2, 50])
    measured, known = (gd.descend(data, rates, steps=1000, optimizer=each) for each in (Plain(), "gd"))
    assert [run.verdict for run in measured] == [run.verdict for run in known]
    assert {run.verdict for run in known} == {"slow", "converged", "oscillating", "diverged"}


def test_stable_momentum_is_never_called_diverged():
    limit = gd.curvature(gd.load(), optimizer="momentum").limit
    for steps in range(1, 40, 3):
        for schedule in ("constant", "linear:end=0.9"):
            runs = gd.descend(
                gd.load(), [0.3 * limit, 0.99 * limit], steps=steps, optimizer="momentum", schedule=schedule
            )
            assert "diverged" not in [run.verdict for run in runs]


def test_right_predictions_with_wrong_coefficients_are_pointed_out():
    random = np.random.default_rng(0)
    x = random.normal(size=50)
    twin = x + 1e-7 * random.normal(size=50)
    (run,) = gd.descend(gd.Dataset(np.column_stack([x, twin]), 3 * x - twin), 0.2, steps=200)
    assert run.verdict == "converged"
    assert abs(run.coefficients[0] - 3) > 1
    assert "collinear" in run.advice


def test_any_of_many_minima_counts_as_arriving():
    data = gd.Dataset([0, 0, 1, 1], [0, 2, 1, 5])  # any line between the two pairs has the least absolute loss
    for start in ("0.5,1", "1.5,3"):
        assert gd.descend(data, 0.01, steps=5, loss="mae", start=start)[0].verdict == "converged"
    assert gd.descend(data, 1e-4, steps=5, loss="mae", start="3,0")[0].verdict == "slow"


def test_a_long_runs_arrival_is_known_to_the_step():
    long, short = (gd.descend(gd.load(), 0.0154, steps=steps)[0] for steps in (9000, 1500))
    assert long.arrived_at == short.arrived_at == np.argmax(short.gaps <= 1e-6)


def test_scaled_runs_say_how_to_retype_their_rate():
    assert "--scale standard" in repr(gd.descend(gd.load("houses"), "good"))


def test_the_steps_still_needed_are_enough():
    for steps in (100, 900, 1371):
        (slow,) = gd.descend(gd.load(), 0.0154, steps=steps)
        more = int(re.search(r"about ([\d,]+) more", slow.finding)[1].replace(",", ""))
        assert 1372 <= steps + more < 1382


def test_the_size_of_adadeltas_steps_is_the_one_it_took():
    run = gd.descend(gd.load("houses", x="SquareFeet", y="Price"), 0.01, optimizer="adadelta", steps=500)[0]
    said = float(re.search(r"only about (\S+) a step", run.finding)[1])
    assert said == pytest.approx(np.abs(np.diff(run.path, axis=0)).max(), rel=0.5)


def test_a_fastest_rate_that_rounds_to_the_limit_is_not_printed():
    height = np.linspace(150, 195, 30)
    assert "fastest rate is just below the limit" in " ".join(str(gd.curvature(gd.Dataset(height, height))).split())
    assert "0.0338983" in str(gd.curvature(gd.load()))


def test_fit_tunes_itself_to_a_loss_steeper_than_a_parabola():
    class Fourth(gd.Loss):
        def value(self, error):
            return error**4

        def slope(self, error):
            return 4 * error**3

    assert gd.fit("ten-points", loss=Fourth()).runs[0].verdict == "converged"


def test_an_arrival_on_the_very_minimum_is_doubted_too():
    (run,) = gd.descend(gd.load(), 0.1, optimizer="adam", steps=1000)
    assert run.gap < 1e-15
    assert "not last" in run.finding


@pytest.mark.parametrize(("schedule", "steps"), [("step:every=30", 50), ("exponential:gamma=0.9", 20), ("linear", 20)])
def test_a_run_that_its_schedule_is_about_to_stop_is_stalled(schedule, steps):
    (run,) = gd.descend(gd.load(), 0.01, steps=steps, schedule=schedule, scale="standard")
    assert (run.diagnosis.causes[0], run.verdict) == (Cause.SPENT, "stalled")


def test_the_size_of_rmsprops_steps_is_not_that_of_its_first():
    (run,) = gd.descend(gd.load("houses"), 0.01, optimizer="rmsprop", steps=1000)
    assert float(re.search(r"only about (\S+) a step", run.finding)[1]) == pytest.approx(0.011, rel=0.1)


def test_an_error_that_is_past_its_peak_does_not_keep_growing():
    (run,) = gd.descend(gd.load("wave"), 1, schedule="linear:warmup=5", steps=20, scale="standard")
    assert run.gap < run.gaps.max() / 5
    assert (run.verdict, "keeps growing" in run.finding) == ("diverged", False)


def test_a_schedule_need_not_work_past_the_steps_that_were_asked_for():
    class Halving(gd.Schedule):
        name = ""

        def multiplier(self, step, length):
            return 1.0 / 2**step

    assert gd.descend(gd.load(), 0.003, steps=50, schedule=Halving())[0].verdict == "stalled"
