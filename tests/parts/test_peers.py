"""The same iterates as PyTorch, optax and scikit-learn. record_references.py writes the recorded ones."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gd_regression as gd

SETUP, *CASES = map(json.loads, Path(__file__).with_name("references.jsonl").read_text("utf-8").splitlines())


def label(case):
    return " ".join(f"{key}={value}" for key, value in case["options"].items())


@pytest.mark.parametrize("beside_others", [False, True], ids=["alone", "beside-others"])
@pytest.mark.parametrize("case", CASES, ids=label)
def test_matches_the_recorded_trajectory(case, beside_others):
    options = dict(case["options"])
    rates = [options.pop("lr"), *[0.001, 50.0] * beside_others]
    run = gd.descend(gd.Dataset(SETUP["x"], SETUP["y"]), rates, steps=100, start=SETUP["start"], **options)[0]
    assert_allclose(run.path[SETUP["kept"]], case["path"], rtol=0, atol=1e-10)
    assert run.loss == pytest.approx(case["loss"], rel=0, abs=1e-10)
    assert_allclose(run.rates[1:], case.get("rates", rates[0]), rtol=1e-10, atol=1e-16)


def test_the_recorded_plateaus_do_cut_the_rate():
    plateaus = [case for case in CASES if case["options"].get("schedule", "").startswith("plateau")]
    assert len(plateaus) == 3
    assert all(len(set(case["rates"])) > 2 for case in plateaus)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {"learning_rate": "constant"}),
        ({"schedule": "inverse-time:decay=1,power=0.25"}, {"learning_rate": "invscaling"}),
        ({"schedule": "inverse-time:decay=1,power=0.6"}, {"learning_rate": "invscaling", "power_t": 0.6}),
        ({"loss": "huber:delta=0.7"}, {"learning_rate": "constant", "loss": "huber", "epsilon": 0.7}),
        ({"loss": "mae"}, {"learning_rate": "constant", "loss": "epsilon_insensitive", "epsilon": 0}),
        ({"ridge": 0.15}, {"learning_rate": "constant", "penalty": "l2", "alpha": 0.3}),
    ],
    ids=str,
)
@pytest.mark.parametrize("epochs", [1, 3])
def test_unshuffled_epochs_match_sgd_regressor(ours, theirs, epochs):
    linear_model = pytest.importorskip("sklearn.linear_model")
    random = np.random.default_rng(1)
    x = random.normal(size=(30, 3))
    y = 2 + x @ [1.0, -2.0, 0.5] + random.normal(size=30)
    settings = {"penalty": None, "eta0": 0.02, "shuffle": False, "max_iter": epochs, "tol": None} | theirs
    peer = linear_model.SGDRegressor(**settings).fit(x, y)
    options = {"loss": "half-mse"} | ours
    (run,) = gd.descend(gd.Dataset(x, y), 0.02, batch_size=1, epochs=epochs, shuffle=False, **options)
    assert_allclose(run.path[-1], [*peer.intercept_, *peer.coef_], rtol=0, atol=1e-10)
