"""Named rates show their behaviour on any data, and theory says what they will do."""

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

import gd_regression as gd

ALL_FOUR = ["small", "good", "zigzag", "overshoot"]
FATES = ["slow", "converged", "converged", "diverged"]


@st.composite
def datasets(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    features = draw(st.one_of(st.integers(1, 3), st.integers(1, 30)))
    rows = features + draw(st.integers(1, 80))
    z = random.normal(size=(rows, features)) + draw(st.sampled_from([0, 1, 30])) * random.normal(size=(rows, 1))
    offsets = draw(st.sampled_from([0, 1, 1e3, 1e7])) * random.normal(size=features)
    low = draw(st.integers(-9, 12))
    units = 10.0 ** random.integers(low, draw(st.integers(low, 12)) + 1, features)
    y = z @ random.normal(size=features) + draw(st.sampled_from([0, 0.1, 5])) * random.normal(size=rows)
    y = (y + draw(st.sampled_from([0, 3, 1e4, 1e9]))) * 10.0 ** draw(st.integers(-9, 12))
    return gd.Dataset((z + offsets) * units, y, intercept=draw(st.sampled_from([True, True, True, False])))


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(datasets())
def test_the_default_runs_end_slow_converged_diverged(data):
    runs = gd.descend(data)
    assert [run.verdict for run in runs] == ["slow", "converged", "diverged"]
    small, good, overshoot = runs
    assert 50 <= good.steps <= 10_000
    assert good.lr < gd.curvature(data, scale=good.scale).zigzag
    assert small.gap < 0.9 * small.gaps[0]
    assert overshoot.gap > overshoot.gaps.min()
    assert all(any(map(str.isdigit, run.advice)) for run in runs)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(datasets(), st.sampled_from(["gd", "momentum", "nesterov:beta=0.5"]), st.sampled_from(["zeros", "random"]))
def test_all_four_names_hold_wherever_theory_is_exact(data, optimizer, start):
    assert [run.verdict for run in gd.descend(data, ALL_FOUR, optimizer=optimizer, start=start)] == FATES


def test_overshoot_finds_the_direction_in_which_the_start_is_wrong():
    x = np.linspace(-1, 1, 5)
    runs = gd.descend(gd.Dataset(x, 2 * x))  # the intercept is the stiffer direction, and starts exact
    assert 2 / (2 * (x**2).mean()) < runs[2].lr < 1.05 * 2 / (2 * (x**2).mean())
    assert runs[2].gap > runs[2].gaps[0]


@pytest.mark.parametrize("y", [[7.1] * 10, np.arange(10) * 1e-9 + 1])
def test_a_flat_y_still_shows_all_three(y):
    assert [run.verdict for run in gd.descend(gd.Dataset(range(10), y))] == ["slow", "converged", "diverged"]


def test_a_start_at_the_answer_is_reported_as_such():
    for runs in (gd.descend(gd.load("five-points"), start="2.2,0.6"), gd.descend(gd.Dataset([1, 2, 3], [0, 0, 0]))):
        assert all(run.verdict == "converged" and "started at the answer" in run.advice for run in runs)


@pytest.mark.parametrize(("loss", "factor"), [("mse", 2), ("half-mse", 1), ("sse", 20)])
def test_curvature_is_the_hessians(loss, factor):
    design = np.column_stack([np.ones(10), np.arange(10)])
    low, high = np.linalg.eigvalsh(factor * design.T @ design / 10)
    found = gd.curvature(gd.load(), loss=loss)
    expected = (2 / high, 1 / high, 2 / (high + low), high / low)
    assert (found.limit, found.zigzag, found.fastest, found.condition_number) == pytest.approx(expected, rel=1e-12)
    assert gd.descend(gd.load(), "95%", loss=loss)[0].lr == pytest.approx(0.95 * 2 / high, rel=1e-12)


@pytest.mark.parametrize("lr", [0.005, 0.02, 0.034])
def test_predicted_steps_are_the_steps_taken(lr):
    (run,) = gd.descend(gd.load(), lr, steps=2000, tolerance=1e-3)
    assert run.predicted_steps == run.arrived_at == np.flatnonzero(run.gaps > 1e-3)[-1] + 1


def test_a_printed_rate_can_be_retyped():
    data = gd.load("houses")
    good = gd.descend(data)["good"]
    _, lr, _, scale = good.options.split()
    np.testing.assert_allclose(gd.descend(data, float(lr), scale=scale, steps=good.steps)[0].path, good.path, rtol=1e-9)


def test_auto_takes_the_mildest_scale_that_arrives_and_leaves_numbers_alone():
    chosen = [gd.descend(gd.load(name)) for name in ("ten-points", "houses", "inverse-cube")]
    assert [runs[0].scale for runs in chosen] == ["none", "standard", "whiten"]
    assert "--scale standard" in chosen[1].notes[0]
    assert {run.scale for run in gd.descend(gd.load("houses"), ["good", 1e-9], steps=5)} == {"none"}


@pytest.mark.parametrize(
    "options",
    [
        {"optimizer": "adam"},
        {"optimizer": "adagrad"},
        {"loss": "huber"},
        {"schedule": "cosine"},
        {"schedule": "silver"},
    ],
)
@pytest.mark.parametrize("name", ["ten-points", "houses"])
def test_measured_good_arrives_and_small_does_not(name, options):
    data = gd.load(name)
    if options.get("loss"):
        options = {"loss": gd.Huber(data.y.std() / 4)}
    small, good, overshoot = gd.descend(data, **options)
    assert good.verdict == "converged"
    assert small.verdict in ("slow", "stalled")
    assert small.lr < good.lr < overshoot.lr


def test_a_measured_limit_parts_the_runs_that_diverge_from_the_rest():
    options = {"batch_size": 2, "steps": 1000}
    found = gd.curvature(gd.load(), **options)
    below, above = gd.descend(gd.load(), [0.8 * found.limit, 1.2 * found.limit], **options)
    assert found.measured
    assert below.verdict != "diverged"
    assert above.verdict == "diverged"


def test_a_share_of_a_limit_that_does_not_exist_is_refused():
    assert gd.curvature(gd.load(), optimizer="adam").limit is None
    with pytest.raises(gd.InputError, match="adam"):
        gd.descend(gd.load(), "95%", optimizer="adam")


def test_rates_measured_on_a_sample_hold_on_all_the_rows():
    random = np.random.default_rng(0)
    x = random.normal(5, 2, (6000, 2))
    data = gd.Dataset(x, x @ [1, -2] + random.standard_t(2, 6000))
    assert [run.verdict for run in gd.descend(data, ["small", "good"], loss="huber")] == ["slow", "converged"]


def test_a_stray_rate_that_a_schedule_rescues_does_not_move_the_limit():
    options = {"schedule": "plateau", "scale": "standard", "steps": 1000}
    below = np.geomspace(0.5, 0.7 * gd.curvature(gd.load(), **options).limit, 8)
    assert "diverged" not in [run.verdict for run in gd.descend(gd.load(), below, **options)]


def test_a_faint_error_along_the_valley_is_given_its_steps():
    """Beside an intercept that is 1e9 off, the flat direction's error is faint, but still above the tolerance."""
    x = np.array([[1, 1.2], [2, 1.9], [3, 3.1], [4, 3.8], [5, 5.1]])
    (run,) = gd.descend(gd.Dataset(x, 1e9 + x @ [1.01, 0.99]), "good", scale="standard")
    assert run.verdict == "converged"
