"""Each verdict names the right remedy."""

import re

import numpy as np
import pytest

import gd_regression as gd


class Plain(gd.Optimizer):
    """Plain descent that states no limit, so that its verdicts must come from its record."""

    name = ""
    elementwise = True

    def direction(self, gradient, params, state, step):
        return gradient, state


CASES = [
    ("ten-points", {"lr": 1e-12, "steps": 100}, "slow", "--lr 0.0154"),
    ("ten-points", {"lr": "99.99%", "steps": 1500, "scale": "none"}, "oscillating", "--lr 0.0154"),
    ("ten-points", {"lr": "100%", "steps": 100, "scale": "none"}, "oscillating", "--schedule"),
    ("ten-points", {"lr": 10.0, "steps": 2000}, "diverged", "limit 0.03423"),
    ("ten-points", {"lr": 0.01, "steps": 40, "optimizer": "momentum"}, "oscillating", "beta"),
    ("ten-points", {"lr": 1e-4, "steps": 40, "optimizer": "momentum"}, "slow", "more steps"),
    ("ten-points", {"lr": 0.0154, "steps": 9000, "tolerance": 1e-20}, "stalled", "Rounding"),
    ("ten-points", {"lr": 0.001, "optimizer": "adam"}, "slow", "try --lr"),
    ("ten-points", {"lr": 0.01, "optimizer": "rmsprop", "steps": 3000}, "oscillating", "--schedule"),
    ("ten-points", {"lr": 1e6, "optimizer": "lion"}, "oscillating", "--lr"),
    ("ten-points", {"lr": 0.1, "optimizer": "adamw", "steps": 2000}, "stalled", "weight_decay"),
    ("ten-points", {"lr": 0.1, "loss": "mae", "steps": 3000}, "oscillating", "--schedule"),
    ("ten-points", {"lr": 1e3, "loss": "huber"}, "oscillating", "--lr"),
    ("ten-points", {"lr": 0.005, "batch_size": 2, "epochs": 1000}, "stalled", "Batch noise"),
    ("ten-points", {"lr": 1e-5, "batch_size": 2, "epochs": 200}, "slow", "more steps"),
    ("ten-points", {"lr": 0.05, "batch_size": 2, "epochs": 50}, "diverged", "measured limit"),
    ("ten-points", {"lr": 0.01, "schedule": "exponential:gamma=0.9"}, "stalled", "spent"),
    ("ten-points", {"lr": 0.06, "schedule": "cyclic:period=40", "steps": 425}, "slow", "more steps"),
    ("ten-points", {"lr": 0.01, "schedule": "restarts:period=100", "steps": 400}, "slow", "more steps"),
    ("ten-points", {"lr": 0.05, "schedule": "cosine", "steps": 300}, "diverged", "blew up"),
    ("noisy-line", {"lr": 0.00388, "scale": "standard", "batch_size": 8}, "stalled", "Batch noise"),
    ("houses", {"lr": 1e-8, "steps": 500}, "slow", "--scale standard"),
    ("houses", {"lr": 0.01, "steps": 500}, "diverged", "--scale standard"),
    ("houses", {"lr": 1e-8, "batch_size": 8}, "slow", "--scale standard"),
    ("houses", {"lr": 0.1, "optimizer": "adam", "scale": "standard"}, "slow", "Price's scale"),
    ("houses", {"lr": 0.1, "loss": "huber", "scale": "standard"}, "slow", "delta of 1"),
]


@pytest.mark.parametrize(("name", "options", "verdict", "words"), CASES)
def test_verdict_and_advice(name, options, verdict, words):
    (run,) = gd.descend(gd.load(name), **options)
    assert run.verdict == verdict
    assert words in run.advice


def test_jitter_across_a_flat_valley_does_not_hide_that_the_run_is_far_from_its_end():
    (run,) = gd.descend(gd.load("houses", x="SquareFeet"), 1e-7, batch_size=8)
    assert run.verdict == "slow"
    assert "--scale standard" in run.advice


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


def test_following_the_advice_works():
    data = gd.load("houses")
    for lr in (1e-8, 0.01):
        rate, scale = re.search(r"--lr (\S+) --scale (\w+)", gd.descend(data, lr, steps=100)[0].advice).groups()
        assert gd.descend(data, float(rate), scale=scale)[0].verdict == "converged"
    (slow,) = gd.descend(gd.load(), 0.012, steps=900)
    more = int(re.search(r"about ([\d,]+) more", slow.advice)[1].replace(",", ""))
    assert gd.descend(gd.load(), 0.012, steps=900 + more)[0].verdict == "converged"
    assert gd.descend(gd.load(), 0.012, steps=899 + more)[0].verdict == "slow"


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


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("houses", {"lr": 0.004, "scale": "whiten", "batch_size": 16, "steps": 2000}),
        ("houses", {"lr": 0.002, "scale": "whiten", "batch_size": 16, "schedule": "cosine"}),
        ("houses", {"lr": 0.1, "optimizer": "adam"}),
        ("houses", {"lr": 1.0, "batch_size": 4}),
        ("noisy-line", {"lr": 0.05, "loss": "mae"}),
        ("noisy-line", {"lr": 0.01, "optimizer": "lion"}),
        ("noisy-line", {"lr": 0.01, "optimizer": "rmsprop"}),
        ("noisy-line", {"lr": 1e-4, "schedule": "cosine"}),
        ("noisy-line", {"lr": 1.0, "batch_size": 1}),
    ],
)
def test_measured_advice_typed_as_it_stands_ends_closer(name, options):
    data = gd.load(name)
    (before,) = gd.descend(data, **options)
    advised = dict(re.findall(r"--(lr|scale|schedule) ([\w.+-]*\w)", before.advice.split(", or ")[0]))
    assert "lr" in advised
    (after,) = gd.descend(data, **options | advised)
    assert np.median(after.gaps[-10:]) < 0.7 * np.median(before.gaps[-10:])


def test_a_long_runs_arrival_is_the_step_that_other_advice_promises():
    small, good = gd.descend(gd.load(), [1e-4, 0.0154], steps=9000)
    assert "arrives in 1,372 steps" in small.advice
    assert good.advice.startswith("Arrived at step 1,372 ")


def test_scaled_runs_say_how_to_retype_their_rate():
    assert "--scale standard" in repr(gd.descend(gd.load("houses"), "good"))


def test_absolute_loss_at_a_constant_rate_is_not_told_to_wait():
    run = gd.descend(gd.load("outliers"), 0.028, loss="mae", scale="standard", steps=1000)[0]
    assert (run.verdict, "--schedule cosine" in run.advice) == ("oscillating", True)


def test_weight_decay_is_named_before_it_has_begun_to_bite():
    houses = gd.load("houses", x="SquareFeet", y="Price")
    assert "weight_decay=0" in gd.descend(houses, 0.01, optimizer="adamw", steps=100)[0].advice


def steps_asked_for(run):
    return int(re.search(r"([\d,]+) more steps", run.advice)[1].replace(",", ""))


def test_swings_that_are_dying_down_need_only_more_steps():
    short, long = (gd.descend(gd.load(), 1.0, optimizer="adam", steps=steps)[0] for steps in (200, 500))
    assert (short.verdict, long.verdict) == ("oscillating", "converged")
    assert short.advice.endswith("raise --steps.")
    assert 0.5 < steps_asked_for(short) / (long.arrived_at - 200) < 2


def test_steps_still_needed_allow_for_the_length_of_the_valley():
    x = np.linspace(1, 10, 25)
    data = gd.Dataset(x, 30 + 6 * x + np.random.default_rng(0).normal(0, 3, 25))
    short = gd.descend(data, 0.001, batch_size=5, steps=50)[0]
    long = gd.descend(data, 0.001, batch_size=5, steps=50 + steps_asked_for(short))[0]
    assert long.gap < short.gap / 20


def test_the_size_of_adadeltas_steps_is_the_one_it_took():
    run = gd.descend(gd.load("houses", x="SquareFeet", y="Price"), 0.01, optimizer="adadelta", steps=500)[0]
    said = float(re.search(r"only about (\S+) a step", run.advice)[1])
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
