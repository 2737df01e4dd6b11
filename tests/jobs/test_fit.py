"""What `fit` reports."""

import re
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.model_selection import train_test_split

import gd_regression as gd

HOMES = ("fit", "homes.csv", "--y", "Price")


def test_statistics_and_predictions_equal_statsmodels(cli, homes):
    days = homes["Sold"].astype(float)
    design = np.column_stack([np.ones(30), homes["Area"], days, homes["Town"] == "Leeds", homes["Town"] == "York"])
    peer = sm.OLS(homes["Price"], design).fit()
    result = cli(*HOMES, "--at", "100,2024-06-01,york", "--json").json
    for key, expected in {"standard_errors": peer.bse, "t": peer.tvalues, "p": peer.pvalues}.items():
        found = result["closed_form"][key]
        assert [found["intercept"], *found["coefficients"].values()] == pytest.approx(expected, rel=1e-6)
    there = peer.get_prediction([1, 100, np.datetime64("2024-06-01").astype(float), 0, 1])
    (at,) = result["at"]
    assert at["x"] == {"Area": 100, "Sold": "2024-06-01", "Town": "York"}
    assert [at["prediction"], at["lower"], at["upper"]] == pytest.approx([*there.predicted, *there.conf_int(True)[0]])


@pytest.mark.parametrize(
    "at", ["100,York", " town = York , AREA=100", [100, "York"], [[100, "York"]], {"Town": "York", "Area": 100}]
)
def test_ways_to_write_a_place(at, homes):
    result = gd.fit(homes, x=["Area", "Town"], y="Price", at=at)
    (found,) = result.to_dict()["at"]
    assert found["prediction"] == pytest.approx(result.minimum.params @ [1, 100, 0, 1])


@pytest.mark.parametrize(
    ("at", "level"), [("2,<=50K", "<=50K"), ("x=2,g=<=50K", "<=50K"), ("g=Leeds, UK,x=2", "Leeds, UK")]
)
def test_levels_with_commas_and_signs(at, level):
    table = {"x": [1, 2, 3, 4, 5, 6], "g": ["<=50K", "Leeds, UK"] * 3, "y": [1, 5, 3, 8, 5, 9]}
    assert gd.fit(table, y="y", at=at).to_dict()["at"][0]["x"] == {"x": 2, "g": level}


@pytest.mark.parametrize(
    ("at", "message"),
    [
        ("100", "2 values (Area, Town), not 1"),
        ("Aera=100,Town=York", "Did you mean 'Area'"),
        ("Area=100", "a value for Town too"),
        ("100,Yrok", "Did you mean 'York'"),
        ("many,York", "'many'"),
        ("inf,York", "finite"),
        (",York", "lacks a value"),
    ],
)
def test_bad_places(at, message, refused, homes):
    assert message in refused(*HOMES, "--x", "Area", "--x", "Town", "--at", at)


def test_a_place_is_shown_as_it_was_understood(cli, refused):
    assert "Repeat --at" in refused("fit", "five-points", "--at", "2,5")
    outcome = cli("fit", "five-points", "--at", "2,5", "--at", "-40", "--decimal", ",")
    assert "At x = 2.5 y = 3.7;" in outcome.words
    assert "x is far outside the training range (1 to 5) in 1 row" in outcome.err


def test_a_line_of_ones_own(cli):
    assert cli("fit", "five-points", "--line", "intercept=3,slope=0.3", "--json").json["line"]["sse"] == pytest.approx(
        3.35
    )
    words = cli("fit", "five-points", "--line", "3,0.3").words
    assert "1 2 3.3 -1.3 2.8 -0.8" in words
    assert "3 5 3.9 1.1 4 1" in words
    assert "A residual is y − prediction." in words


def test_held_out_scores_are_on_the_rows_of_scikit_learn(cli, homes):
    x, test_x, y, test_y = train_test_split(homes["Area"], homes["Price"], test_size=0.3, random_state=8)
    errors = np.polyval(np.polyfit(x, y, 1), test_x) - test_y
    words = (*HOMES, "--x", "Area", "--test-size", 0.3, "--seed", 8)
    scores = cli(*words, "--json").json["scores"]["test"]
    assert (scores["rows"], scores["sse"]) == (9, pytest.approx(errors @ errors))
    assert "held out 9" in cli(*words).words


def test_dates_read_as_dates(cli, write):
    write("d.csv", "day,y\n2024-03-01,10\n2024-03-02,12\n2024-03-04,16.5\n2024-03-07,22\n")
    words = cli("fit", "d.csv", "--line", "0,0").words
    assert "Means day 2024-03-03, y 15.125" in words
    assert re.search(r"slope b = 2\.0\d+ per day", words)
    assert "·(day − 2024-03-04)" in words
    assert "2024-03-07 22 0 22" in words
    write("t.csv", "time,y\n2024-03-01 10:00,1\n2024-03-01 11:00,2\n2024-03-01 13:30,4\n")
    assert "Means time 2024-03-01 11:30," in cli("fit", "t.csv").words


def test_times_with_no_date_are_shown_without_one(cli, write):
    write("t.csv", "time,y\n00:00,1\n06:00,2\n18:00,4\n")
    words = cli("fit", "t.csv", "--at", "12:00", "--line", "0,4").words
    assert "slope b = 4 per day; time counts days from midnight" in words
    assert "Means time 08:00," in words
    assert "00:00 1 0 1" in words
    assert "At time = 12:00 y = 3" in words
    assert "1970" not in words


def test_dates_around_1970_keep_their_day(cli, write):
    write("t.csv", "day,y\n1969-12-31,1\n1970-01-01,2\n1970-01-02,4\n")
    words = cli("fit", "t.csv").words
    assert "day counts days from 1970-01-01" in words
    assert "Means day 1970-01-01," in words


@pytest.mark.parametrize("loss", ["mse", "huber", "mae"])
def test_the_printed_descent_is_repeated_by_run(loss, cli):
    job = ("ten-points", "--loss", loss)
    printed = re.search("Descent (.*) Verdict", cli("fit", *job, "--start", "zeros").words)[1].split()
    (fitted,) = cli("fit", *job, "--json").json["runs"]
    (repeated,) = cli("run", *job, *printed, "--json").json["runs"]
    assert repeated["steps"] == fitted["steps"]
    assert repeated["coefficients"] == pytest.approx(fitted["coefficients"], rel=1e-12)


@pytest.mark.parametrize("options", [{"degree": 8}, {"degree": 5, "intercept": False}])
def test_the_centred_equation_on_years_can_be_retyped(options):
    year = np.arange(1980.0, 2020)
    result = gd.fit({"year": year, "v": np.sin(year / 6)}, **options)
    equation = re.search(r"Centred v = (.*?)\. Predict", " ".join(str(result).split()))[1]
    retyped = eval(equation.replace("−", "-").replace("·", "*").replace("^", "**"), {"year": year})
    assert retyped == pytest.approx(result.predict(year), abs=1e-4)
    assert "Centred" not in str(gd.fit("square"))


@pytest.mark.parametrize(
    ("table", "options", "caveat"),
    [
        ("1,2\n2,5", "", "undefined"),
        ("1,3\n2,3\n4,3", "", "R² is undefined"),
        ("1,2\n2,5\n4,6", "--ridge 1", "do not apply under ridge"),
        ("1,2\n2,5\n4,6", "--loss mae --steps 20", "do not apply under mae"),
    ],
)
def test_an_undefined_statistic_is_named_and_has_no_number(table, options, caveat, cli, write):
    words = ("fit", write("d.csv", f"x,y\n{table}\n"), "--at", 3, *options.split())
    printed = cli(*words).words
    assert caveat in printed
    assert "nan" not in printed
    assert cli(*words, "--json").json["at"][0]["prediction"] > 0


def test_ridge_fits_more_features_than_rows(cli, write):
    write("d.csv", "a,b,c,y\n1,5,2,1\n2,3,9,4\n")
    assert cli("fit", "d.csv", "--y", "y", "--ridge", 1, "--json").json["runs"][0]["verdict"] == "converged"


def test_a_diverged_fit_gives_status_1_and_saves_nothing(cli):
    outcome = cli("fit", "ten-points", "--lr", 5, "--save", "m.json")
    assert outcome.status == 1
    assert "m.json was not written" in outcome.err
    result = gd.fit("ten-points", lr=5, save="m.json")
    assert any("not written" in note for note in result.notes)
    with pytest.raises(gd.InputError, match="diverged"):
        result.save_model("m.json")
    assert not Path("m.json").exists()


def test_the_answer_leads_with_its_score_and_one_table():
    random = np.random.default_rng(0)
    table = {f"feature_{place}": random.normal(size=200) for place in range(8)}
    table["y"] = sum(table.values()) + random.normal(size=200)
    result = gd.fit(table, y="y", test_size=0.2)
    text = str(result)
    assert len(text.splitlines()) <= 25
    assert text.index(f"R² {result.scores['test'].r_squared:.4g} and RMSE") < text.index("estimate")
    assert "on the 40 held-out rows" in text
    assert all(text.count(f"{value:.6g}") == 1 for value in result.minimum.coefficients)
    assert re.fullmatch(r"Descent +converged, with a gap of \S+ after \d+ steps", text.splitlines()[-1])


@pytest.mark.parametrize("options", [{"lr": 0.01}, {"steps": 500}, {"scale": "standard"}, {"explain": 1}])
def test_descent_options_bring_the_descent_in_full(options):
    assert re.search(r"Descent +--lr .*Verdict.*closed form +descent", str(gd.fit("five-points", **options)), re.DOTALL)
    assert "Verdict" not in str(gd.fit("five-points", loss="half-mse", ridge=1, seed=3))
