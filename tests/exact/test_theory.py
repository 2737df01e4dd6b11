"""Theory against a plain simulation, and the valley against the Hessian."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gd_regression as gd
from gd_regression.exact.theory import Theory, decay, fastest_rate
from gd_regression.exact.valley import Valley

EIGENVALUES, ERRORS = np.array([9.0, 2.0, 0.3]), np.array([0.5, 1.0, 2.0])
OPTIMIZERS = [gd.GD(), gd.Momentum(0.5), gd.Momentum(0.9), gd.Nesterov(0.5), gd.Nesterov(0.9)]


def simulate(optimizer, rates, steps):
    """The gap after each step, at each rate."""
    beta, error, velocity, gaps = getattr(optimizer, "beta", 0), np.outer(ERRORS, 0 * rates + 1), 0, []
    for _ in range(steps):
        gradient = EIGENVALUES[:, None] * error
        velocity = beta * velocity + gradient
        error = error - rates * (gradient + beta * velocity if isinstance(optimizer, gd.Nesterov) else velocity)
        gaps.append(np.linalg.norm(error, axis=0))
    return np.array(gaps)


def theory_of(optimizer):
    return Theory(optimizer, EIGENVALUES, ERRORS, ERRORS > 0)


@pytest.mark.parametrize("optimizer", OPTIMIZERS, ids=str)
def test_gaps_and_arrivals_are_exact_for_plain_descent_and_bounds_with_momentum(optimizer):
    theory = theory_of(optimizer)
    rates = theory.limit() * np.linspace(0.05, 0.98, 40)
    gaps = simulate(optimizer, rates, 5000)
    arrivals = len(gaps) + 1 - (gaps[::-1] > 1e-6).argmax(axis=0)
    slack = theory.arrivals(rates, 1e-6) / arrivals
    assert 1 <= slack.min() <= slack.max() <= (1 if optimizer == gd.GD() else 1.25)
    for steps in (1, 2, 7, 60):
        assert np.all(gaps[steps - 1] <= theory.gaps(rates, steps) * (1 + 1e-9))
        if optimizer == gd.GD():
            assert_allclose(theory.gaps(rates, steps), gaps[steps - 1])


@pytest.mark.parametrize("optimizer", OPTIMIZERS, ids=str)
def test_the_limit_parts_fading_from_growing(optimizer):
    theory = theory_of(optimizer)
    rates = theory.limit() * np.array([0.995, 1.005])
    below, above = simulate(optimizer, rates, 800)[-1]
    assert below < 0.1 < 10 < above
    assert theory.unstable(rates).tolist() == np.isinf(theory.arrivals(rates, 1e-6)).tolist() == [False, True]


@pytest.mark.parametrize("optimizer", [gd.GD(), gd.Momentum(0.2), gd.Nesterov(0.2)], ids=str)
def test_no_rate_beats_the_fastest(optimizer):
    fastest = fastest_rate(optimizer, Valley(np.diag(np.sqrt(EIGENVALUES / 2))))
    assert simulate(optimizer, fastest * np.array([0.98, 1, 1.02]), 600)[-1].argmin() == 1


def test_a_tiny_pull_is_not_rounded_away():
    assert_allclose(decay(gd.GD(), np.array([1e-20]), np.array([1.0])).log_ratio, -1e-20)


def test_swings_tell_a_zigzag_from_a_steady_approach():
    assert_allclose(theory_of(gd.GD()).swings(np.array([0.05, 0.22]), 200), [0, np.pi])


@pytest.mark.parametrize("ridge", [0, 0.7])
def test_eigenvalues_are_the_hessians(ridge):
    data = gd.load("plane")
    design = np.column_stack([np.ones(len(data)), data.x])
    hessian = 2 * design.T @ design / len(data) + 2 * ridge * np.diag([0, 1, 1])
    assert_allclose(gd.curvature(data, ridge=ridge).eigenvalues, np.linalg.eigvalsh(hessian)[::-1])


def test_the_flattest_direction_is_seen_beside_timestamps():
    curvature = gd.curvature(gd.Dataset(1.7e9 + np.arange(10), np.arange(10) % 3))
    assert curvature.eigenvalues.prod() == pytest.approx(4 * np.arange(10).var(), rel=1e-9)  # the determinant
