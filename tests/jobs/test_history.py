"""history.csv: its spelling, and data so large that a loss at every step would cost more than the training."""

import csv
import io

import numpy as np
import pytest

import gd_regression as gd
from gd_regression.jobs.output import history
from gd_regression.jobs.output.csv import write_csv
from gd_regression.jobs.output.records import write_records
from gd_regression.tables.table import open_table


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


def test_our_own_tables_spell_text_as_a_users_does_and_numbers_so_that_they_read_back(tmp_path):
    names = ["plain", "=1+1", " @a", "-2", "-2-2", "+1,5", "--", 'a "b"', "a,b", "a;b", "a\tb", "a\nb", "é", "-"]
    row = [0.1, 10.0, -0.0, 1e-7, 1e22, 100.05, 5e-324, -1 / 3, np.inf, -np.inf, np.nan, 2.0**53, 1e10]
    write_records(tmp_path / "own.csv", names, [(["=run"], np.array([row]))])
    theirs = io.BytesIO()
    write_csv(theirs, open_table({"plain": ["=run"]}), dict(zip(names[1:], np.array(row)[:, None], strict=True)))
    (head, cells), (their_head, their_cells) = (
        csv.reader(io.StringIO(text.decode())) for text in ((tmp_path / "own.csv").read_bytes(), theirs.getvalue())
    )
    assert head == their_head
    assert [name for name in head if name.startswith("'")] == ["'=1+1", "' @a", "'-2-2"]
    assert cells[:3] == their_cells[:3] == ["'=run", "0.1", "10"]
    np.testing.assert_array_equal([float(cell) if cell else np.nan for cell in cells[1:]], row)


@pytest.mark.parametrize("cell", ["-1-1", "1\n-2", "+1+1"])
def test_a_formula_among_plain_numbers_is_still_caught(cell):
    stream = io.BytesIO()
    write_csv(stream, open_table({"x": ["-1.5", cell, "2"]}), {"fit": np.zeros(3)})
    written = [row[0] for row in csv.reader(io.StringIO(stream.getvalue().decode()))]
    assert written == ["x", "-1.5", cell if cell[0] == "1" else f"'{cell}", "2"]
