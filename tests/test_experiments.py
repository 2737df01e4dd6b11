"""Each experiment at a small size: its finding holds, and it leaves its figure."""

import runpy
from pathlib import Path

import pytest

EXPERIMENTS = Path(__file__).parents[1] / "experiments"


@pytest.fixture
def experiment(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(EXPERIMENTS)

    def perform(name, **size):
        finding = runpy.run_path(str(EXPERIMENTS / f"{name}.py"))["main"](**size)
        assert (tmp_path / "results" / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        return finding

    return perform


def test_descent_breaks_where_theory_says(experiment):
    assert experiment("where_descent_breaks", problems=2) < 0.02


def test_momentum_takes_the_root_of_the_condition_number(experiment):
    powers = experiment("steps_and_condition", largest=200, count=3)
    assert powers == pytest.approx({"plain descent": 1.0, "momentum": 0.5}, abs=0.1)


def test_the_noise_floor_goes_as_the_root_of_rate_over_batch(experiment):
    assert experiment("noise_floor", steps=4000) == pytest.approx((0.5, -0.5), abs=0.1)


def test_adaptive_steps_and_momentum_forgive_more_than_plain_descent(experiment):
    decades = experiment("forgiving_optimizers", count=40)
    assert min(decades["adagrad"], decades["amsgrad"]) > decades["momentum"] > decades["gd"] > decades["rmsprop"]


def test_the_closed_form_has_more_digits(experiment):
    digits = experiment("descent_or_closed_form", rows=(100, 1000), features=(2, 20))
    assert digits["closed form"] > 12 > digits["descent"] > 8


def test_a_slice_of_the_audit_finds_nothing_false():
    shares = runpy.run_path(str(EXPERIMENTS / "audit.py"))["main"](problems=6)
    assert shares["verdicts that are true"] == shares["failed runs with a remedy"] == 1
    assert shares["remedies that do as stated"] == shares["full-batch remedies that arrive"] == 1


@pytest.mark.parametrize(
    "seed",
    [10066, 10884, 10632, 10056],
    ids=["exact search on batches", "jitter while receding", "Newton on a flat loss", "drift at a spent rate"],
)
def test_a_verdict_is_true_where_the_truth_shows_late(seed):
    assert next(runpy.run_path(str(EXPERIMENTS / "audit.py"))["checks"](seed)) == ("verdicts that are true", True)


def test_fit_arrives_under_robust_losses_even_where_the_minimum_is_a_range():
    assert runpy.run_path(str(EXPERIMENTS / "robust_fits.py"))["main"](problems=8, first=352) == {"converged": 8}
