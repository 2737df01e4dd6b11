"""Expressions in x and y, against the same columns worked out by hand and fitted by statsmodels."""

import json
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm

import gd_regression as gd
from gd_regression.data.expressions import Term
from gd_regression.tables.table import open_table

RANDOM = np.random.default_rng(0)
U, V, Z = RANDOM.uniform(1, 9, (3, 30)).round(2)
Y = np.exp(0.2 * U + 0.01 * U * V - np.log(Z) + RANDOM.normal(0, 0.1, 30))
TABLE = {"u": U, "v": V, "z": Z, "y": Y}
NEW = {"z": [2.0, 7.0], "v": [3.0, 4.0], "u": [5.0, 1.5]}


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def by_hand(u, v, z, **_):
    u, v, z = np.array([u, v, z])
    return np.column_stack([u**0, np.log(z), u, u * v])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("u + v*z^2", U + V * Z**2),
        ("-u^2", -(U**2)),
        ("2^-u^.5", 2 ** -(U**0.5)),
        ("u/v/z - 1e-1", U / V / Z - 0.1),
        ("u**2 - 007", U**2 - 7),
        ("log10 (U) * exp(-v) + sqrt(abs(v - z))", np.log10(U) * np.exp(-V) + np.sqrt(np.abs(V - Z))),
        ("sin(2*pi*u) - cos(v)", np.sin(2 * np.pi * U) - np.cos(V)),
        ("log(`size (m²)`) / lambda", np.log(U) / V),
        ("Sepal.Length * µ", U * Z),
        ("log(log)", np.log(Z)),
        ("u-v", Z),
        ("u - v", U - V),
        ("+".join("u" * 250), sum([U] * 250)),
    ],
)
def test_an_expression_means_what_it_does_on_paper(text, expected):
    table = TABLE | {"size (m²)": U, "lambda": V, "Sepal.Length": U, "µ": Z, "log": Z, "u-v": Z}
    data = gd.load(table, x=text, y="y")
    assert data.features == (text,)
    np.testing.assert_allclose(data.x[:, 0], expected, rtol=1e-14)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("u.__class__", "no column"),
        ("__import__('os')", "no column"),
        ("(lambda: u)()", "no column"),
        ("u[0]*2", "'\\[' has no meaning"),
        ("u*2 # v", "'#' has no meaning"),
        ("log(u, v)", "',' has no meaning"),
        ("u // v", "join columns"),
        ("2u + 1", "join columns"),
        ("log(*u)", "join columns"),
        ("log()", "join columns"),
        ("2(u)", "join columns"),
        ("ln(u)", "none of the functions log, "),
        ("log(uu)", "uu is no column.*Did you mean 'u'"),
        ("to-wn", "Did you mean 'town'"),
        ("2*3", "reads no column"),
        ("(" * 21 + "u" + ")" * 21, "limit of 20"),
        ("u+" * 300 + "u", "limit of 500"),
        ("u*town", "town holds categories"),
        ("log( y)", "both x and y"),
        ("exp(u*30)", "Change its units"),
        ("u*0", "same in every row"),
    ],
)
def test_what_is_no_expression_is_refused_with_the_reason(text, cause):
    with pytest.raises(gd.InputError, match=cause):
        gd.least_squares(gd.load(TABLE | {"town": ["a", "b"] * 15}, x=text, y="log(y)"))


@pytest.mark.parametrize("text", ["log(x)", "sqrt(x - 1)", "1/x", "1/log(x)", "(x - 1)^0.5", "exp(1000 - 999*x)"])
@pytest.mark.parametrize("side", ["x", "y"])
def test_a_value_outside_the_domain_names_its_line(text, side):
    Path("t.csv").write_text("x,other\n2,2\n,3\n\n0,4\n3,5\n4,9\n")
    with pytest.raises(gd.InputError, match="at line 5, where x is 0"):
        gd.load("t.csv", **{"x": "other", "y": "other", side: text})


def test_a_gap_in_a_column_that_is_read_drops_the_row_and_no_column_of_y_is_a_feature():
    Path("t.csv").write_text("x,cost,area\n1,2,3\n0,3,\n3,4,1\n4,5,2\n")
    data = gd.load("t.csv", y="cost/area")
    assert data.features == ("x",)
    assert data.notes == ("Dropped 1 row with a missing value in area (line 3).",)
    assert len(gd.load("t.csv", x="log(x)", y="cost/area")) == 3


@pytest.mark.parametrize(
    ("y", "forth", "back", "name"),
    [
        ("y", np.positive, np.positive, "y"),
        ("log(y)", np.log, np.exp, "y"),
        ("log10(y)", np.log10, lambda values: 10**values, "y"),
        ("sqrt(y)", np.sqrt, lambda values: values.clip(0) ** 2, "y"),
        ("1/y", np.reciprocal, np.positive, "1/y"),
    ],
)
def test_a_saved_model_needs_only_the_raw_columns_and_predicts_in_their_units(y, forth, back, name):
    result = gd.fit(TABLE, x=["log(z)", "u", "u*v"], y=y, at=["z=2,v=3,u=5"], save="m.json")
    theirs = sm.OLS(forth(Y), by_hand(**TABLE)).fit()
    np.testing.assert_allclose(result.minimum.params, theirs.params, rtol=1e-10)
    np.testing.assert_allclose(result.minimum.standard_errors, theirs.bse, rtol=1e-10)

    found, new = gd.predict("m.json", NEW), theirs.get_prediction(by_hand(**NEW))
    assert found.to_dict()["target"] == name
    rows = np.column_stack([NEW[column] for column in "zuv"])
    for predictions in (found.predictions, result.predict(NEW), found.model.predict(rows), result.predict(rows)):
        np.testing.assert_allclose(predictions, back(new.predicted_mean), rtol=1e-9)
    for intervals in (found.intervals, result.minimum.prediction_intervals(NEW)):
        np.testing.assert_allclose(intervals, back(new.conf_int(obs=True)), rtol=1e-9)
    assert result.to_dict()["at"][0]["prediction"] == pytest.approx(found.predictions[0])
    assert f"{name} = {found.predictions[0]:.6g}" in str(result)


@pytest.mark.parametrize(("x", "y", "format_"), [("u", "y", 1), ("log(u)", "y", 2), ("u", "log(y)", 2)])
def test_only_a_model_that_the_first_release_would_misread_has_format_2(x, y, format_):
    gd.fit(TABLE, x=x, y=y, save="m.json")
    assert json.loads(Path("m.json").read_text())["format"] == format_


@pytest.mark.parametrize("formula", ["", "log(`other`)", "open(`u`)", "`u`.real", "3", "-" * 5000 + "`u`"])
def test_a_model_whose_expression_was_spoilt_is_damaged(formula):
    gd.fit(TABLE, x="log(u)", y="y", save="m.json")
    Path("m.json").write_text(Path("m.json").read_text().replace("log(`u`)", formula))
    with pytest.raises(gd.InputError, match="damaged"):
        gd.predict("m.json", NEW)


def test_a_new_value_outside_the_domain_is_named():
    result = gd.fit(TABLE, x="log(u)", y="y")
    Path("new.csv").write_text("u,v\n2,1\n0,1\n,1\n")
    found = gd.predict(result, "new.csv")
    assert np.isnan(found.predictions).tolist() == [False, True, True]
    assert "Left the prediction empty in 1 row where log(u) has no finite value (line 3)." in found.notes
    assert "Left the prediction empty in 1 row with a missing value (line 4)." in found.notes
    with pytest.raises(gd.InputError, match=r"--at -1: log\(u\) has no finite value"):
        gd.fit(TABLE, x="log(u)", y="y", at=-1)


def test_powers_and_equations_keep_their_brackets_and_can_be_retyped():
    best = gd.least_squares(gd.load(TABLE, x=["u + v", "log(z)"], y="y", degree=2))
    assert best.features == ("u + v", "(u + v)^2", "log(z)", "log(z)^2")
    retyped = best.equation.removeprefix("y = ").replace("·", "*").replace("−", "-")
    np.testing.assert_allclose(Term.found(retyped, open_table(TABLE)).at(TABLE), best.predict(TABLE), atol=1e-3)


def test_an_expression_that_repeats_other_columns_is_left_out():
    result = gd.fit(TABLE, x=["u", "v", "u - v"], y="y", save="m.json")
    assert result.minimum.features == ("u", "v")
    np.testing.assert_allclose(gd.predict("m.json", NEW).predictions, result.predict(NEW))


def test_a_result_from_memory_keeps_the_raw_columns_and_replays():
    table = {name: values.copy() for name, values in TABLE.items()}
    data = gd.load(table, x=["log(Z)", "u*v"], y="log(y/u)", test_size=0.2)
    table["y"][:] = 0
    first = gd.fit(data, out="first", pictures=False).to_dict()
    assert first["config"]["points"] == {name: TABLE[name].tolist() for name in "zuvy"}
    assert gd.fit("first").to_dict() == first
