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


def test_a_value_within_the_training_range_is_no_code(write):
    fit = gd.fit({"x": [50, 400, 800, 1200], "y": [50, 400, 800, 1200]})
    assert gd.predict(fit, write("new.csv", "x\n61\n999\n62\n63\n")).predictions == pytest.approx([61, 999, 62, 63])
    with pytest.raises(gd.InputError, match="line 3: '9999'"):
        gd.predict(fit, write("new.csv", "x\n61\n9999\n62\n63\n"))


def test_a_last_row_with_a_long_name_and_no_values_comes_out(write):
    fit = gd.fit({"x": [1, 2, 3], "y": [2, 4, 6]})
    result = gd.predict(fit, write("new.csv", "who,x\nAnn,1\nBo,2\nMary Ann van Dyke,\n"))
    assert result.predictions == pytest.approx([2, 4, np.nan], nan_ok=True)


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


KILOS = "w,y\n60 kg,6\n90 kg,9\n130 kg,13\n"
EUROS = "w;y\n500,00 €;5\n1.200,00 €;12\n2.000,00 €;20\n"
DAY_FIRST = "w,y\n15/01/2024,15\n25/01/2024,25\n14/02/2024,45\n"
MONTH_FIRST = "w,y\n01/15/2024,15\n01/25/2024,25\n02/14/2024,45\n"
DOUBLES = "w,y\n1,2\n2,4\n4,8\n"
RATINGS = "w,y\n" + "Good,3\nAverage,2\nPoor,1\nTotal,7\n" * 2
AS_FIT_DID = [
    (KILOS, [], "70 kg", 7),
    (KILOS, [], "70", 7),
    (KILOS, [], "70 KG", 7),
    ("w,y\n[kg],[m]\n50,5\n60,6\n", [], "70 kg", 7),
    ("w,y\n%,m\n0.5,5\n0.6,6\n", [], "0.7", 7),
    ("w,y\n$1k,1\n$2k,2\n", [], "$1.5k", 1.5),
    ("w,y\n00:00,0\n12:00,12\n", [], "24:00", 24),
    (EUROS, [], "1.500", 15),
    (EUROS, [], "1500,5 EUR", 15.005),
    (EUROS, [], "1500.5", 15.005),
    ("w,y\n50,5\n1.200,120\n2.000,200\n", ["--decimal", ","], "1.500", 150),
    ('w,y\n"1,000.5",1000.5\n500,500\n', [], "1,200", 1200),
    (DAY_FIRST, [], "10/02/2024", 41),
    (DAY_FIRST, [], "02/13/2024", 44),
    (DAY_FIRST, [], "2024-02-10", 41),
    (MONTH_FIRST, [], "02/10/2024", 41),
    (MONTH_FIRST, [], "02.10.2024", 41),
    (MONTH_FIRST, [], "13.02.2024", 44),
    (MONTH_FIRST, ["--date-format", "%m/%d/%Y"], "02/10/2024", 41),
    (MONTH_FIRST, ["--date-format", "%m/%d/%Y"], "2-10-2024", 41),
    (MONTH_FIRST, ["--date-format", "%m/%d/%Y"], "10 Feb 2024", 41),
    ("w,y\n24-01-15,15\n24-01-25,25\n", ["--date-format", "%y-%m-%d"], "24-02-10", 41),
    ("w,y\n10:00,1\n20:00,2\n", ["--date-format", "%M:%S"], "15:00", 1.5),
    ("w,y\n01,1\n02,5\n02,7\n", ["--category", "w"], "2", 6),
    ("w,y\n1,1\n2,5\n2,7\n", ["--category", "w"], "2.0", 6),
    ("w,y\nAA,1\nAa,5\naa,7\n", ["--category", "w"], "Aa", 5),
    ("w,y\n+,1\n-,5\n-,7\n", [], "-", 6),
    ("w,y\nclay,10\nclay,12\nloam,20\nloam,22\n", ["--no-intercept"], "clay", 11),
]


@pytest.mark.parametrize(("table", "options", "cell", "expected"), AS_FIT_DID)
def test_predict_and_at_read_as_fit_did(cli, write, table, options, cell, expected):
    fit = cli("fit", write("t.csv", table), *options, f"--at={cell}", "--save", "m.json", "--json")
    assert fit.json["at"][0]["prediction"] == pytest.approx(expected)
    assert gd.predict("m.json", write("new.csv", f"id\tw\na\t{cell}\n")).predictions == pytest.approx([expected])
    assert gd.load_model("m.json").predict([cell]) == pytest.approx([expected])


@pytest.mark.parametrize(
    ("table", "new", "message"),
    [
        (KILOS, "w\n130 lb\n", "in kg, but these values are in lb"),
        (KILOS, "id,w\na,70 kg\nb,130 lb\n", "line 3: '130 lb' is not a number in kg"),
        (KILOS, "w,id\n(lb),\n130,a\n", "in kg, but these values are in lb"),
        ("w,y\n[kg],[m]\n50,5\n60,6\n", "w\n130 lb\n", "in kg, but these values are in lb"),
        ("w,y\n$900,1\n$1500,2\n", "w\n$1.2k\n", "in $, but these values are in $k"),
        (DOUBLES, "w\n1.2k\n", "in plain numbers, but these values are in k"),
        (DAY_FIRST, "w\n10:30\n", "as dates, but these are times of day"),
        ("w,y\n06:30,1\n07:30,2\n", "w\n2024-01-01\n", "as times of day, but these are dates"),
        (EUROS, "w\n$130\n", "in €, but these values are in $"),
        ("w,y\n1 mW,1\n2 mW,2\n", "w\n3 MW\n", "in mW, but these values are in MW"),
        ("1.5,3\n2,4\n3,6\n", "id,size\n1,20\n", "no column 'col1'"),
        (DOUBLES, "w\n1\n2\n-999\n", "line 4: '-999'"),
    ],
)
def test_what_the_model_cannot_settle_is_refused(cli, refused, write, table, new, message):
    cli("fit", write("t.csv", table), "--save", "m.json")
    assert message in refused("predict", "m.json", write("new.csv", new))


@pytest.mark.parametrize("new", ["w\n60 kg\n70\n", "w\n60kg\n70 kg\n", "w\n60 kgs\n70 kgs\n"])
def test_a_lone_column_of_measures_keeps_its_name(write, new):
    assert gd.predict(gd.fit(write("t.csv", KILOS)), write("new.csv", new)).predictions == pytest.approx([6, 7])


def test_a_model_remembers_its_missing_code(cli, write):
    cli("fit", write("t.csv", DOUBLES + "-200,5\n"), "--missing=-200", "--save", "m.json")
    assert cli("predict", "m.json", write("new.csv", "w\n-200.0\n3\n"), "--json").json["prediction"] == [None, 6]


@pytest.mark.parametrize(
    ("table", "new", "expected"),
    [
        (DOUBLES, "w\n\n1\n\n3\n\n", [None, 2, None, 6]),
        (DOUBLES, 'w\n1\n""\n', [2, None]),
        (DOUBLES, "id,w\na,1\n,\nb,3\n,\nSource: us\n", [2, None, 6]),
        (DOUBLES, "id,w\n#1,1\n2,2\n# a comment\n#3,3\n", [2, 4, 6]),
        (DOUBLES, "id,w\na,1\nb,2\nc,3\n,6\n", [2, 4, 6, 12]),
        (DOUBLES, "id,w\na,1\nb,3\nc,2\nAverage,2\n", [2, 6, 4, 4]),
        (DOUBLES, "id,w\na,1\nb,2\nTotal,3\n", [2, 4]),
        (RATINGS, "id,w\n1,Good\n2,Poor\n3,Average\n", [3, 1, 2]),
        (RATINGS, "id,w\n1,Good\n2,Poor\n3,Total\n", [3, 1, 7]),
        (RATINGS, "id,w\n#1,Good\n#2,Poor\n", [3, 1]),
        (RATINGS, "w\nGood\n\nAverage\n", [3, None, 2]),
    ],
)
def test_every_row_comes_out_in_place(cli, write, table, new, expected):
    cli("fit", write("t.csv", table), "--all-rows", "--save", "m.json")
    assert cli("predict", "m.json", write("new.csv", new), "--json").json["prediction"] == pytest.approx(expected)
    assert len(rows_of(cli("predict", "m.json", "new.csv").out)) == 1 + len(expected)


def test_a_large_table_keeps_its_empty_rows_and_notes_give_lines(cli, write):
    cli("fit", write("t.csv", DOUBLES), "--save", "m.json")
    result = gd.predict("m.json", write("new.csv", "Title\nid,w\n" + ("a,2\n" * 99_999 + "\n") * 5 + "b,50\n"))
    assert np.flatnonzero(np.isnan(result.predictions)).tolist() == list(range(99_999, 500_000, 100_000))
    assert "(lines 100002, 200002," in result.notes[1]
    assert "(line 500003)" in result.notes[2]


def test_percent_is_never_mistaken_for_a_fraction(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gd.fit({"rate": ["10%", "20%", "30%"], "y": [1, 2, 3]}, save="signs.json")
    gd.fit({"rate": [0.1, 0.2, 0.3], "y": [1, 2, 3]}, save="fractions.json")
    for model, rate in (("signs.json", "12%"), ("signs.json", 12), ("fractions.json", 0.12)):
        assert gd.predict(model, {"rate": [rate]}).predictions == pytest.approx([1.2])
    for model, rate in (("signs.json", 0.12), ("fractions.json", "12%")):
        with pytest.raises(gd.InputError, match="The model was fitted to rate"):
            gd.predict(model, {"rate": [rate]})
