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
