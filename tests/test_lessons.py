"""Each lesson's finding is true."""

import tomllib
from pathlib import Path

import numpy as np

import gd_regression as gd

CONFIGS = Path(__file__).parents[1] / "configs"


def lesson(name):
    return gd.run(CONFIGS / f"{name}.toml").runs


def test_every_lesson_has_a_test_and_a_finding():
    for path in CONFIGS.glob("*.toml"):
        assert f"test_{path.stem}" in globals()
        config = tomllib.loads(path.read_text(encoding="utf-8"))
        assert config["title"]
        assert config["finding"].endswith(".")


def test_a_finding_is_dropped_with_its_title_once_the_runs_are_others():
    style = gd.run("four_regimes", theme="dark").job.style
    assert style.title.startswith("Crawling")
    assert style.finding.startswith("The zig-zag")
    assert gd.run("four_regimes", title="Mine").job.style.finding == style.finding
    for other in (gd.run("four_regimes", steps=5), gd.run("four_regimes", data="plane"), gd.fit("four_regimes")):
        assert (other.job.style.title, other.job.style.finding) == ("", "")
    assert gd.run("four_regimes", steps=5, title="Mine").job.style.title == "Mine"


def test_learning_rates():
    runs = lesson("learning_rates")
    assert [run.verdict for run in runs] == ["slow", "converged", "diverged"]
    assert round(runs["overshoot"].lr / gd.curvature(runs.data).limit, 2) == 1.03


def test_four_regimes():
    runs = lesson("four_regimes")
    assert [run.verdict for run in runs] == ["slow", "converged", "converged", "diverged"]
    assert 0.45 < runs["zigzag"].arrived_at / runs["good"].arrived_at < 0.55
    slopes = np.diff(runs["zigzag"].path[:8, 1])
    assert (slopes[1:] * slopes[:-1] < 0).all()


def test_optimizers():
    runs = lesson("optimizers")
    assert all(runs[name].arrived_at < runs["gd"].arrived_at / 3 for name in ("momentum", "nesterov", "adam"))
    assert runs["lion"].verdict == "oscillating"


def test_schedules():
    constant, *scheduled = lesson("schedules")
    assert constant.verdict == "diverged"
    assert all(run.verdict == "converged" and run.gaps.max() > run.gaps[0] for run in scheduled)


def test_batch_sizes():
    runs = lesson("batch_sizes")
    assert [run.verdict for run in runs] == ["converged", "stalled", "stalled", "stalled", "slow"]
    late = {run.name: np.median(run.gaps[-100:]) for run in runs}
    assert max(late["1 row, cosine"], late["1 row, averaged"]) < late["16 rows"] < late["1 row"]


def test_beyond_the_rate():
    plain, backtracking, exact, conjugate, newton = runs = lesson("beyond_the_rate")
    assert {run.verdict for run in runs} == {"converged"}
    assert (newton.arrived_at, newton.passes, conjugate.arrived_at, conjugate.passes) == (1, 3, 2, 4)
    assert exact.passes < plain.passes
    assert backtracking.arrived_at < plain.arrived_at == plain.passes < backtracking.passes


def test_feature_scaling():
    raw, standardised = lesson("feature_scaling")
    assert raw.losses[-1] > 0.9999 * raw.losses[10]
    assert 2e8 < raw.predicted_steps < 1e9
    assert standardised.arrived_at < 10


def test_robust_losses():
    squared, *robust = runs = lesson("robust_losses")
    assert {run.verdict for run in runs} == {"converged"}
    assert round(squared.coefficients[0], 2) == 0.77
    assert all(abs(run.coefficients[0] - 1.5) < 0.1 for run in robust)


def test_first_steps():
    runs = lesson("first_steps")
    assert [run.verdict for run in runs] == ["slow", "converged", "diverged"]
    for run, factor in zip(runs, (0.96, 0.4, -1.02), strict=True):
        errors = run.path[:10, 1] - np.polyfit(runs.data.x[:, 0], runs.data.y, 1)[0]
        assert np.allclose(errors[1:] / errors[:-1], factor)


def test_momentum():
    (run,) = lesson("momentum")
    assert run.steps == 30
    assert run.gap < gd.descend(gd.load("noisy-line"), run.lr, steps=100, start=run.path[0])[0].gap
    assert (np.diff(np.sign(np.diff(run.path[:, 1]))) != 0).sum() >= 4


def test_overfitting():
    whole, stopped = lesson("overfitting")
    held_out, data = whole.held_out_losses, whole.problem.data
    exact = np.mean((gd.least_squares(data).at(data.held_out.values) - data.held_out.y) ** 2)
    assert (np.diff(whole.losses) < 0).all()
    assert 350 < whole.recorded[held_out.argmin()] < 450
    assert 1.9 < held_out[-1] / held_out.min() < 2.3
    assert 90 < exact / held_out.min() < 130
    assert stopped.held_out_losses[-1] < (held_out.min() + held_out[-1]) / 2


def test_lasso():
    lasso, *others = runs = lesson("lasso")
    assert {run.verdict for run in runs} == {"converged"}
    assert np.flatnonzero(lasso.coefficients).tolist() == [0, 1, 2]
    assert all(run.coefficients.all() for run in others)
    assert (np.abs(lasso.coefficients[:3]) < np.abs(others[1].coefficients[:3])).all()


def test_logistic():
    safe, bold, above = runs = lesson("logistic")
    curvature = safe.diagnosis.curvature
    assert [run.verdict for run in runs] == ["slow", "converged", "oscillating"]
    assert (round(curvature.safe, 2), round(curvature.limit, 2)) == (0.69, 2.44)
    assert (np.diff(safe.losses) < 0).all()
    assert (np.diff(bold.losses[:10]) > 0).any()
    assert 1 < above.gaps[-100:].max() < 10
