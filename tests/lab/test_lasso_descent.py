"""Proximal steps: the textbook's for plain descent, and the right destination for every optimizer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import Lasso

import gd_regression as gd
from gd_regression.estimator import GDRegressor
from gd_regression.pictures.scene import Scene
from gd_regression.pictures.style import Style

RANDOM = np.random.default_rng(5)
X = (RANDOM.normal(size=(50, 4)) + 0.5 * RANDOM.normal(size=(50, 1))) * [1, 2, 0.5, 1] + 1
Y = 2 + X[:, 0] - X[:, 1] + 0.3 * RANDOM.normal(size=50)
DATA = gd.Dataset(X, Y)
THEIRS = Lasso(0.2, tol=1e-14, max_iter=10**5).fit(X, Y)


@pytest.mark.parametrize(("loss", "size", "lr"), [("mse", 50, 0.03), ("mse", 10, 0.03), ("sse", 10, 0.002)])
def test_plain_descent_steps_and_then_soft_thresholds(loss, size, lr):
    design, params, path = np.c_[np.ones(50), X], np.array([0.0, -1, 1, 0.1, -0.1]), []
    weight, price = (1, 4 * size / 50) if loss == "sse" else (1 / size, 4)
    for step in range(40):
        rows = slice(step * size % 50, step * size % 50 + size)
        params = params - lr * 2 * weight * design[rows].T @ (design[rows] @ params - Y[rows])
        params[1:] = np.sign(params[1:]) * np.maximum(np.abs(params[1:]) - lr * price, 0)
        path.append(params)
    options = {"loss": loss, "lasso": 4, "batch_size": size, "shuffle": False, "start": [0, -1, 1, 0.1, -0.1]}
    for run in (gd.descend(DATA, rates, steps=40, **options)[0] for rates in (lr, [lr, 0.001])):
        assert_allclose(run.path[1:], path, rtol=1e-10)


@pytest.mark.parametrize("optimizer", ["gd", "momentum", "nesterov", "adagrad", "adam", "amsgrad", "adamax"])
@pytest.mark.parametrize("scale", ["none", "standard"])
def test_optimizers_end_at_the_minimum_with_exact_zeros(optimizer, scale):
    lr = 0.5 if optimizer == "adagrad" else 0.04
    (run,) = gd.descend(DATA, lr, optimizer=optimizer, lasso=0.4, scale=scale, steps=900, start="random")
    assert run.verdict == "converged"
    assert_allclose(run.coefficients, THEIRS.coef_, rtol=1e-5)
    assert_array_equal(run.coefficients[2:], 0)


def test_a_rate_far_beyond_a_plain_step_does_not_throw_adam_to_zero():
    (run,) = gd.descend(gd.Dataset(100 * (X - X.mean(axis=0)), Y), 0.05, optimizer="amsgrad", lasso=40, steps=3000)
    assert_allclose(100 * run.coefficients, THEIRS.coef_, rtol=1e-5)


@pytest.mark.parametrize("loss", ["mse", "huber"])
def test_fit_arrives_with_more_features_than_rows(loss):
    x = np.c_[np.random.default_rng(0).normal(size=(15, 25)), np.ones(15)]
    result = gd.fit(gd.Dataset(x, 3 * x[:, 0] - x[:, 1]), lasso=0.2, loss=loss)
    assert result.runs[0].verdict == "converged"
    assert_array_equal(result.runs[0].coefficients == 0, result.minimum.coefficients == 0)
    assert result.to_dict()["closed_form"] is None


def test_whitening_is_refused_by_name():
    with pytest.raises(gd.InputError, match="--lasso cannot be trained with --scale whiten"):
        gd.descend(DATA, lasso=0.1, scale="whiten")


def test_the_estimator_and_a_saved_model_keep_the_lasso(tmp_path):
    assert_allclose(GDRegressor(lasso=0.4).fit(X, Y).coef_, THEIRS.coef_, rtol=1e-8)
    gd.fit(DATA, lasso=0.4, save=tmp_path / "model.json")
    model = gd.load_model(tmp_path / "model.json")
    assert_allclose(model.predict(X), THEIRS.predict(X), rtol=1e-9)
    assert (model.penalty.lasso, list(model.apply(list(X.T)))) == (0.4, ["prediction"])


def test_the_contours_are_the_true_loss_with_a_line_along_each_corner():
    plane = Scene(gd.descend(DATA, 0.04, lasso=0.4, steps=9), Style()).panels["contours"].slice
    mesh, best = plane.mesh(*plane.window), np.append(THEIRS.intercept_, THEIRS.coef_)
    assert (mesh[..., 1] == 0).any()
    points = mesh.reshape(-1, 2)[::997]
    params = np.tile(best, (len(points) + 1, 1))
    params[1:, plane.places] = points
    losses = np.mean((params[:, :1] + params[:, 1:] @ X.T - Y) ** 2, axis=1) + 0.4 * np.abs(params[:, 1:]).sum(axis=1)
    assert_allclose(plane.heights(points), losses[1:] - losses[0], atol=1e-9)


def test_explain_works_the_pull_that_lands_a_coefficient_on_zero():
    data = gd.Dataset([-1, 0, 1], [0, 1, 0])
    text = str(gd.explain(gd.descend(data, 0.1, lasso=1, start=[0, 0.03], steps=1)[0]))
    assert "0.04 + clip(0.03/0.1 − 0.04, −1, 1) = 0.3" in text
    assert "0.03 − 0.1·0.3 = 0\n" in text
