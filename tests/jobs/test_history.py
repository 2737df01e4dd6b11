"""history.csv on data so large that a loss at every step would cost more than the training."""

import csv

import numpy as np
import pytest

import gd_regression as gd
from gd_regression.jobs.output import history


@pytest.mark.parametrize(("loss", "cost", "thinned"), [("mae", np.abs, True), ("mse", np.square, False)])
def test_costly_losses_are_thinned_but_exact_and_every_step_stays(tmp_path, monkeypatch, loss, cost, thinned):
    monkeypatch.setattr("gd_regression.lab.runs.MOST_ERRORS", 20_000)
    x, y = np.random.default_rng(0).normal(size=(2, 200))
    runs = gd.descend(gd.Dataset(x, y), lr=0.01, steps=500, loss=loss, batch_size=8)
    history.write_history(runs, tmp_path / "history.csv")
    rows = list(csv.DictReader((tmp_path / "history.csv").read_text().splitlines()))
    assert [int(row["step"]) for row in rows] == list(range(501))
    filled = [row for row in rows if row["loss"]]
    assert (filled[0], filled[-1]) == (rows[0], rows[-1])
    assert 50 < len(filled) <= 100 if thinned else filled == rows
    for row in filled:
        assert float(row["loss"]) == pytest.approx(cost(float(row["intercept"]) + float(row["x"]) * x - y).mean())
