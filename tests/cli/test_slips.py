"""Natural slips are understood, or answered with what was meant."""

import json

import pytest

from gd_regression.cli.main import main


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("run --save m.json", "--save is an option of fit, not of run"),
        ("run -o a.gif", "--out"),
        ("sweep --lr 0.1", "--lr-range"),
        ("run --learning-rate 0.1", "Did you mean --lr?"),
        ("run --iterations 5", "Did you mean --steps?"),
        ("run --optimizer gd,adam", "repeated"),
        ("run houses --x SquareFeet,Age", "repeated"),
        ("fit houses --y Location", "holds categories (Rural, Suburban, Urban)"),
        ("run --names a,b,c", "has 2 columns"),
        ("predict new.csv model.json", "The model comes first"),
    ],
)
def test_the_remedy_is_named(typed, words, capsys):
    assert main(typed.split()) == 2
    assert words in capsys.readouterr().err


def test_numbers_may_be_typed_as_they_are_printed(capsys):
    assert main(["run", "--steps", "1,500", "--test-size", "20%", "--json", "--no-pictures"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["runs"][0]["steps"], result["data"]["rows_trained"]) == (1500, 8)


def test_a_descent_that_has_not_arrived_shows_its_own_prediction(capsys):
    assert main(["fit", "five-points", "--lr", "0.01", "--steps", "1", "--at", "10", "--no-pictures"]) == 0
    assert "own fit gives 2.72" in " ".join(capsys.readouterr().out.split())  # 0.08 + 0.264 · 10


def test_a_headerless_table_can_be_named_and_its_codes_made_categories(tmp_path, capsys):
    (tmp_path / "t.txt").write_text("1,1,3\n2,2,15\n3,3,2\n4,1,9\n5,2,21\n6,3,8\n")  # 1 + 2·size, +10 or −5 by site
    words = ["t.txt", "--names", "size,site,cost", "--json"]
    assert main(["fit", *words, "--y", "cost", "--category", "site", "--save", "m.json", "--no-pictures"]) == 0
    fitted = json.loads(capsys.readouterr().out)["closed_form"]
    assert fitted["coefficients"] == pytest.approx({"size": 2, "site=2": 10, "site=3": -5})
    assert main(["fit", "results/t", "--json", "--no-pictures"]) == 0
    assert json.loads(capsys.readouterr().out)["closed_form"] == fitted
    assert main(["predict", "m.json", *words]) == 0
    assert json.loads(capsys.readouterr().out)["prediction"] == pytest.approx([3, 15, 2, 9, 21, 8])
