"""The saved model, and `predict`."""

import csv
import io
import json
import sys
from pathlib import Path

import numpy as np
import pytest

import gd_regression as gd


@pytest.fixture
def model(homes):
    return gd.fit("homes.csv", x=["Area", "Town"], y="Price", save="m.json")


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.mark.parametrize(
    "options",
    [{}, {"ridge": 2}, {"loss": "huber:delta=3", "steps": 5}, {"degree": 6}, {"degree": 3, "intercept": False}],
)
def test_a_saved_model_predicts_what_the_fit_does(options, homes):
    fit = gd.fit("homes.csv", y="Price", save="m.json", **options)
    result = gd.predict("m.json", homes)
    assert np.array_equal(result.predictions, fit.predict(homes))
    assert (result.intervals is None) == ("ridge" in options or "loss" in options)
    assert np.array_equal(gd.load_model("m.json").params, fit.minimum.params)


def test_a_robust_model_holds_the_robust_fit(cli, write):
    write("d.csv", "x,y\n0,0\n1,2\n2,4\n3,60\n4,8\n5,10\n")
    cli("fit", "d.csv", "--loss", "mae", "--steps", 5, "--save", "m.json")
    assert cli("predict", "m.json", write("new.csv", "x\n3\n"), "--json").json["prediction"] == pytest.approx([6])


def test_degree_ten_on_years_survives_saving(cli):
    year = np.arange(1950.0, 2020)
    y = np.sin(year / 9)
    gd.fit({"year": year, "y": y}, degree=10, save="m.json")
    expected = np.polynomial.Chebyshev.fit(year, y, 10)(year)
    assert gd.predict("m.json", {"year": year}).predictions == pytest.approx(expected, abs=1e-9)


def test_a_column_that_was_left_out_is_not_needed(cli):
    gd.fit({"a": [1, 2, 3, 5], "twice": [2, 4, 6, 10], "y": [3, 5, 7, 11]}, y="y", save="m.json")
    assert gd.predict("m.json", {"a": [4]}).predictions == pytest.approx([9])


def test_every_row_and_column_is_kept(model, cli, write):
    table = 'Note,TOWN,Zip,area\n"big, old",york,00123,100\n=1+1,Köln,-5,\n@home,Leeds,+44 1,9000\n'
    outcome = cli("predict", "m.json", write("new.csv", table))
    header, *rows = rows_of(outcome.out)
    assert header == ["Note", "TOWN", "Zip", "area", "predicted_Price", "lower_95", "upper_95"]
    assert rows[0][:4] == ["big, old", "york", "00123", "100"]
    assert float(rows[0][4]) == pytest.approx(model.minimum.params @ [1, 100, 0, 1])
    assert rows[1] == ["'=1+1", "Köln", "-5", "", "", "", ""]
    assert rows[2][:4] == ["'@home", "Leeds", "'+44 1", "9000"]
    assert "empty in 1 row with a missing value" in outcome.err
    assert "Area is far outside the training range" in outcome.err
    assert cli("predict", "m.json", "new.csv", "-o", "out.csv").out == ""
    assert Path("out.csv").read_text(encoding="utf-8") == outcome.out
    assert cli("predict", "m.json", "new.csv", "--json").json["prediction"][1] is None


def test_predicting_twice_adds_columns_with_new_names(model, cli):
    cli("predict", "m.json", "homes.csv", "-o", "once.csv")
    assert rows_of(cli("predict", "m.json", "once.csv").out)[0][-3:] == [
        "predicted_Price_2",
        "lower_95_2",
        "upper_95_2",
    ]


def test_an_overflow_is_not_called_a_missing_value(cli, write):
    cli("fit", "square", "--save", "m.json")
    outcome = cli("predict", "m.json", write("new.csv", "x\n1\n1e200\n1e100\n"))
    assert "inf" not in outcome.out
    assert "1 row where it overflows" in outcome.err
    assert "missing" not in outcome.err


def test_a_terminal_is_shown_the_first_rows(model, cli, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "The first 10 of 31 rows" in cli("predict", "m.json", "homes.csv").out
    assert len(rows_of(cli("predict", "m.json", "homes.csv", "-o", "-").out)) == 32
    assert not Path("-").exists()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("Area,Town\n90,York\n\n100,Yrok\n", "never seen Town 'Yrok' (line 4)"),
        ("Area,Town\n100,Yrok\n", "never seen Town 'Yrok' (line 2). Did you mean 'York'"),
        ("Area,City\n100,York\n", "The model predicts from Area, Town. There is no column 'Town'"),
        ("Area,Town\n100,York\nbig,York\n", "line 3"),
    ],
)
def test_a_table_that_does_not_suit(table, message, model, refused, write):
    assert message in refused("predict", "m.json", write("new.csv", table), "-o", "out.csv")


def test_inputs_are_never_overwritten(model, refused, write):
    assert "overwrite the input" in refused("predict", "m.json", "homes.csv", "-o", "./homes.csv")
    assert "Name it .csv" in refused("predict", "m.json", "homes.csv", "-o", "out.xlsx")
    assert "stays as it is" in refused(
        "fit", "ten-points", "--save", write("notes.json", '{"on": "gd-regression model"}')
    )


def test_a_model_replaces_an_earlier_model(model, cli):
    assert cli("fit", "ten-points", "--save", "m.json").status == 0
    assert gd.load_model("m.json").target == "y"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_model_that_notepad_saved_again(encoding, homes, write):
    fit = gd.fit("homes.csv", x="Town", y="Price", save="m.json")
    write("m.json", Path("m.json").read_text(encoding="utf-8").replace("−", "-").replace("\n", "\r\n").encode(encoding))
    assert gd.predict("m.json", {"Town": ["Köln"]}).predictions == pytest.approx([fit.minimum.intercept])


def test_what_is_no_model(model, cli, refused, write):
    cli("fit", "ten-points", "--out", "o")
    text = Path("m.json").read_text(encoding="utf-8")
    assert "not a saved model" in refused("predict", "o/results.json", "homes.csv")
    assert "model comes first" in refused("predict", "homes.csv", "m.json")
    assert "Cannot open" in refused("predict", "gone.json", "homes.csv")
    assert "damaged" in refused("predict", write("cut.json", text[:300]), "homes.csv")
    assert "Upgrade" in refused("predict", write("new.json", text.replace('"format": 1', '"format": 3')), "homes.csv")
    with pytest.raises(gd.InputError, match="has its own"):
        gd.predict(model.runs[0], "homes.csv")


def test_an_edited_coefficient_is_not_passed_over(model, refused, write):
    content = json.loads(Path("m.json").read_text(encoding="utf-8"))
    content["coefficients"]["Area"] += 0.001
    assert "disagree" in refused("predict", write("m.json", json.dumps(content)), "homes.csv")


def damaged(value):
    """Copies of a JSON value, each with one part removed or replaced."""
    yield from [None, "text", -1, 10**30, [], {}]
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 2)):
            copy = value.copy()
            del copy[key]
            yield copy
            for other in damaged(value[key]):
                copy = value.copy()
                copy[key] = other
                yield copy


def test_any_damage_is_refused_or_harmless(model, write):
    table = {"Area": [100], "Town": ["York"]}
    refusals = 0
    for content in damaged(json.loads(Path("m.json").read_text(encoding="utf-8"))):
        try:
            result = gd.predict(write("damaged.json", json.dumps(content)), table)
        except gd.InputError:
            refusals += 1
        else:
            assert result.predictions == pytest.approx(model.predict(table)), content
    assert refusals > 200


def test_percent_is_never_mistaken_for_a_fraction(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gd.fit({"rate": ["10%", "20%", "30%"], "y": [1, 2, 3]}, save="signs.json")
    gd.fit({"rate": [0.1, 0.2, 0.3], "y": [1, 2, 3]}, save="fractions.json")
    for model, rate in (("signs.json", "12%"), ("signs.json", 12), ("fractions.json", 0.12)):
        assert gd.predict(model, {"rate": [rate]}).predictions == pytest.approx([1.2])
    for model, rate in (("signs.json", 0.12), ("fractions.json", "12%")):
        with pytest.raises(gd.InputError, match="The model was fitted to rate"):
            gd.predict(model, {"rate": [rate]})
