"""Sweeps against answers worked out independently: eigenvalues from NumPy, and a textbook loop."""

import numpy as np
import pytest

import gd_regression as gd

X, Y = np.arange(10.0), np.array([1, 3, 2, 5, 7, 8, 8, 9, 10, 12.0])
LIMITS = {
    "gd": lambda beta: 2,
    "momentum": lambda beta: 2 * (1 + beta),
    "nesterov": lambda beta: 2 * (1 + beta) / (1 + 2 * beta),
}


def stiffest(x):
    design = np.column_stack([np.ones(len(x)), x])
    return np.linalg.eigvalsh(2 * design.T @ design / len(x))[-1]


def problem(seed):
    random = np.random.default_rng(seed)
    rows, features = random.integers(15, 80), random.integers(1, 5)
    x = random.normal(random.uniform(-1, 1, features), random.uniform(0.5, 2.5, features), (rows, features))
    y = 10.0 ** random.uniform(-3, 4) * (random.normal() + x @ random.normal(size=features) + random.normal(size=rows))
    return x, y, round(random.uniform(0.2, 0.95), 2)


def textbook(rates, steps, beta=0.0):
    """The loss and the gap after each step, with rates[step] the rate of each."""
    design = np.column_stack([np.ones(10), X])
    best = design @ np.linalg.lstsq(design, Y)[0]
    params, velocity, losses, gaps = np.zeros(2), np.zeros(2), [], []
    for rate in np.broadcast_to(rates, steps):
        velocity = beta * velocity + 2 * design.T @ (design @ params - Y) / 10
        params = params - rate * velocity
        losses.append(np.mean((design @ params - Y) ** 2))
        gaps.append(np.sqrt(np.mean((design @ params - best) ** 2)) / Y.std())
    return np.array(losses), np.array(gaps)


@pytest.mark.parametrize("name", LIMITS)
@pytest.mark.parametrize("seed", range(5))
def test_limit_steps_and_recommendation_on_random_problems(name, seed):
    x, y, beta = problem(seed)
    data, optimizer = gd.Dataset(x, y), name if name == "gd" else f"{name}:beta={beta}"
    result = gd.sweep(data, optimizer=optimizer, scale="none", count=100)
    limit = LIMITS[name](beta) / stiffest(x)
    assert result.measured_limit == pytest.approx(limit, rel=0.02)
    assert result.recommended.lr < 0.81 * limit
    assert gd.run(data, **result.keywords).runs[0].verdict == "converged"
    assert gd.run(data, lr=result.recommended.lr, optimizer=optimizer).runs[0].verdict == "converged"

    arrived = np.isfinite(result.best.arrivals)
    measured, predicted = result.best.arrivals[arrived], result.best.predicted_steps[arrived]
    assert len(measured) > 10
    if name == "gd":
        np.testing.assert_allclose(predicted, measured, rtol=0.1)


def test_the_limit_is_measured_and_not_read_from_the_optimizer(monkeypatch):
    monkeypatch.setattr("gd_regression.lab.check.first_use._try_out", lambda part: None)  # or the claim is refused

    class Boastful(gd.Optimizer):
        name = ""
        elementwise = True

        def direction(self, gradient, params, state, step):
            return gradient, state

        def limit(self, curvature):
            return 3 / curvature

    result = gd.sweep(optimizer=Boastful(), scale="none", steps=300, count=30)
    assert result.measured_limit == pytest.approx(2 / stiffest(X), rel=0.005)


def test_gaps_and_arrivals_are_those_of_a_textbook_loop():
    sweep = gd.sweep(lr_range=(0.001, 0.0345), count=6, steps=1500).best
    for rate, gap, arrival in zip(sweep.rates, sweep.gaps, sweep.arrivals, strict=True):
        gaps = textbook(rate, 1500)[1]
        assert gap == pytest.approx(gaps[-1], rel=1e-6)
        assert arrival == (np.argmax(gaps <= 1e-6) + 1 if gaps[-1] <= 1e-6 else np.inf)


def test_verdicts_come_in_their_order_and_repeat():
    first, second = gd.sweep(), gd.sweep()
    assert [band.verdict for band in first.best.bands] == ["slow", "converged", "oscillating", "diverged"]
    assert first.to_json() == second.to_json()


@pytest.mark.parametrize("name", ["momentum", "nesterov"])
def test_the_map_breaks_where_theory_says(name):
    (found,) = gd.sweep(optimizer=name, vary="beta=0:0.9:4", lr_range=(0.01, 0.1), count=120, steps=300).maps
    np.testing.assert_allclose(found.values, [0, 0.3, 0.6, 0.9])
    limits = LIMITS[name](found.values) / stiffest(X)
    np.testing.assert_allclose(found.theory_limits, limits)
    np.testing.assert_allclose(found.measured_limits, limits, rtol=0.02)


def test_each_cell_of_a_map_is_its_own_run():
    (found,) = gd.sweep(vary="beta=0.2:0.8:3", lr_range=(0.001, 0.03), count=3, steps=40).maps
    expected = [[textbook(rate, 40, beta)[1][-1] for rate in found.rates] for beta in (0.2, 0.5, 0.8)]
    np.testing.assert_allclose(found.scan.gaps, expected, rtol=1e-8)


@pytest.mark.parametrize(
    ("vary", "shared", "last"),
    [
        ("beta2=0.9:0.99:2", {"optimizer": "adam"}, {"optimizer": "adam:beta2=0.99"}),
        ("every=5:20:3", {"schedule": "step"}, {"schedule": "step:every=20"}),
        ("delta=0.5:2:2", {"loss": "huber"}, {"loss": "huber:delta=2"}),
        ("ridge=0:3:2", {}, {"ridge": 3}),
        ("batch-size=1:4", {}, {"batch_size": 4}),
    ],
)
def test_any_setting_can_be_varied(vary, shared, last):
    data = gd.Dataset(X, Y)
    (found,) = gd.sweep(data, vary=vary, lr_range=(0.001, 0.01), count=3, steps=30, **shared).maps
    alone = gd.descend(data, lr=found.rates, steps=30, **last)
    np.testing.assert_allclose(found.scan.gaps[-1], [run.gap for run in alone], rtol=1e-9)


def test_the_range_test_is_one_rising_run():
    (test,) = gd.sweep(range_test=True, count=30, steps=100, scale="none").range_tests
    ratios = test.rates[1:] / test.rates[:-1]
    np.testing.assert_allclose(ratios, ratios[0])
    losses = textbook(test.rates, len(test.rates))[0]
    np.testing.assert_allclose(test.losses, losses, rtol=1e-3)
    assert test.suggestion == test.rates[1 + np.diff(losses).argmin()]
    assert test.suggestion < 2 / stiffest(X) < test.took_off


def test_repeats_give_the_median_over_seeds():
    data, options = gd.Dataset(X, Y), {"batch_size": 3, "steps": 60}
    sweep = gd.sweep(data, lr_range=(0.001, 0.01), count=4, repeats=3, seed=5, **options).best
    gaps = [[run.gap for run in gd.descend(data, lr=sweep.rates, seed=seed, **options)] for seed in (5, 6, 7)]
    np.testing.assert_allclose(sweep.gaps, np.median(gaps, axis=0))


def test_a_rate_that_a_schedule_rescues_does_not_move_the_limit():
    # Cut to a tenth, rate 5 becomes 0.5, which on a round valley lands on the answer in one step.
    result = gd.sweep(schedule="plateau", scale="standard", steps=200)
    first = next(band for band in result.best.bands if band.verdict == "diverged")
    assert 1 < result.measured_limit <= first.low < 5


def test_a_race_is_fair_and_ranked():
    result = gd.sweep(optimizer=["lion", "gd", "momentum:beta=0.7"], count=100, steps=1000, scale="none")
    assert [sweep.name for sweep in result.sweeps] == ["momentum:beta=0.7", "gd", "lion"]
    assert {(len(sweep.rates), sweep.plan.steps) for sweep in result.sweeps} == {(100, 1000)}
    assert [run.verdict == "converged" for run in result.runs] == [True, True, False]
    assert "rates that arrive" in repr(result)
