"""The limits of logistic loss, and the verdicts on either side of them."""

import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

import gd_regression as gd

APART = gd.Dataset([1, 2, 3, 4, 5, 6], [0, 0, 0, 1, 1, 1])
TIED = gd.Dataset([1, 2, 3, 3, 5, 6], [0, 0, 0, 1, 1, 1])


@pytest.fixture(scope="module")
def exam():
    return gd.load("exam")


@pytest.mark.parametrize("ridge", [0, 0.05])
def test_the_limits_are_two_over_the_steepest_bend_anywhere_and_at_the_minimum(exam, ridge):
    curvature = gd.curvature(exam, loss="logistic", ridge=ridge, steps=9)
    design = np.column_stack([np.ones(40), exam.x])
    p = expit(design @ curvature.plan.problem.minimum.params)
    for rate, bends in ((curvature.safe, 1 / 4), (curvature.limit, p * (1 - p))):
        hessian = (design.T * bends) @ design / 40 + np.diag([0, 2 * ridge])
        assert rate == pytest.approx(2 / np.linalg.eigvalsh(hessian)[-1], rel=1e-10)
    assert not curvature.measured


@pytest.mark.parametrize("optimizer", ["gd", "momentum:beta=0.3", "nesterov:beta=0.3"])
def test_a_run_arrives_just_below_the_limit_and_bounces_above_it(exam, optimizer):
    runs = gd.descend(exam, ["97%", "103%", 1e5], loss="logistic", optimizer=optimizer, steps=2000, start=[-4, 1.5])
    assert [run.verdict for run in runs] == ["converged", "oscillating", "oscillating"]
    assert runs[1].gaps[-100:].min() > 0.01
    assert "bounces for ever" in runs[1].finding


def test_only_a_ridge_can_blow_a_run_up(exam):
    below, above = gd.descend(exam, [19.5, 20.5], loss="logistic", ridge=0.05, steps=1000)
    assert (below.verdict, above.verdict) == ("oscillating", "diverged")
    assert below.gap < 1e4 < 1e15 < above.gap
    assert "ridge’s own limit 20," in above.finding


def test_the_gap_is_on_the_scores(exam):
    (run,) = gd.descend(exam, 0.1, loss="logistic", steps=20)
    a, b = run.path[-1] - run.problem.minimum.params
    assert run.gap == pytest.approx(np.sqrt(np.mean((a + b * exam.x) ** 2)))


@pytest.mark.parametrize(("data", "floor"), [(APART, 0), (TIED, np.log(2) / 3)])
def test_classes_that_separate_grow_for_ever_and_are_offered_a_ridge(data, floor):
    runs = gd.descend(data, loss="logistic") + gd.descend(data, 1, loss="logistic", optimizer="newton", steps=25)
    for run in runs:
        assert (run.verdict, run.gap) == ("slow", np.inf)
        assert run.path[-1, 1] > run.path[len(run.path) // 2, 1] > 0
        assert "separate" in run.finding
    assert runs[-1].loss == pytest.approx(floor, abs=1e-9)
    assert runs[0].problem.best_loss == pytest.approx(floor, abs=1e-7)
    assert "--ridge" in runs[0].advice
    assert gd.descend(data, **runs[0].remedy.options)[0].verdict == "converged"
    with pytest.raises(gd.InputError, match="separate"):
        gd.descend(data, "50%", loss="logistic")


def test_rates_are_not_measured_on_a_sample_that_lacks_the_rare_class():
    random = np.random.default_rng(0)
    x, y = random.normal(size=2500), np.zeros(2500)
    unseen = np.setdiff1d(np.arange(2500), np.random.default_rng(0).choice(2500, 1000, replace=False))
    y[unseen[:4]] = 1
    plan = gd.curvature(gd.Dataset(x, y), loss="logistic", steps=9).plan
    assert plan.sampled is plan


def test_the_compiled_loop_takes_the_same_steps(exam):
    data = gd.Dataset(exam.x, exam.y, weights=1 + np.arange(40) % 3)
    options = {"loss": "logistic", "batch_size": 7, "ridge": 0.01, "schedule": "plateau:patience=1", "steps": 90}
    ours, compiled = (gd.descend(data, [0.1, 0.6], **options, driver=driver) for driver in ("numpy", "numba"))
    assert not compiled.notes
    for one, other in zip(ours, compiled, strict=True):
        assert_allclose(other.path, one.path, rtol=1e-9, atol=1e-12)
        assert_allclose(other.rates, one.rates)


def test_numpy_alone_is_enough():
    script = """
import sys
sys.modules.update(dict.fromkeys(["scipy", "pyarrow", "matplotlib", "pydantic", "numba", "tqdm", "sklearn"]))
import gd_regression as gd
for y in ([0, 0, 1, 0, 1, 1], [0, 0, 0, 1, 1, 1], [False, False, True, True, False, True]):
    for lasso in (0, 0.1):
        (run,) = gd.descend(gd.Dataset([1, 2, 3, 4, 5, 6], y), "good", loss="logistic", lasso=lasso, steps=30)
        run.finding, repr(run.problem.minimum), run.diagnosis.curvature.facts()
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("optimizer", ["newton", "conjugate"])
def test_a_method_that_sizes_its_steps_keeps_its_rate_of_one_where_the_classes_separate(optimizer):
    assert gd.descend(TIED, "good", loss="logistic", optimizer=optimizer)[0].lr == 1
