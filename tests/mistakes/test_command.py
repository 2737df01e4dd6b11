"""The command, its results folder and its replay."""

import json
from pathlib import Path

import pytest
from mistakes.learners import line, points, printed

import gd_regression as gd
from gd_regression.cli.main import main

X, Y = points(0)
WRONG = line(X, Y, 0.01, 20, bugs=["missing-x"])
COMMAND = ["diagnose", "points.csv", "--history", "printed.txt", "--lr", "0.01", "--no-pictures", "--json"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("points.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(X, Y, strict=True)))
    Path("printed.txt").write_text(printed(WRONG, "epoch {i}: θ0 = {a:.5f}, θ1 = {b:.5f}"), encoding="utf-16")


def result(capsys, *arguments):
    assert main(arguments) == 0
    return json.loads(capsys.readouterr().out)


def test_a_result_replays_after_its_history_is_gone(capsys):
    first = result(capsys, *COMMAND)
    assert (first["diagnosis"]["finding"], first["diagnosis"]["departs_at"]) == ("missing-x", 1)
    assert [run["name"] for run in first["runs"]] == ["right loop", "your loop"]
    Path("printed.txt").unlink()
    assert result(capsys, "diagnose", "results/points/results.json", "--no-pictures", "--json") == first


@pytest.mark.parametrize("option", ["--lasso 1", "--folds 3", "--early-stop", "--average-from 2"])
def test_an_option_that_is_refused_is_not_offered(option, capsys):
    flag, *value = option.split()
    assert main([*COMMAND, flag, *value]) == 2
    assert f"{flag} is an option of run" in capsys.readouterr().err
    assert main(["diagnose", "--help-all"]) == 0
    assert flag not in capsys.readouterr().out


def test_a_method_that_is_refused_is_not_offered(capsys):
    assert main(["diagnose", "--help"]) == 0
    offered = set(capsys.readouterr().out.replace(",", " ").split())
    assert offered & {"adam", "cosine", "newton", "backtracking"} == {"adam", "cosine"}


def test_a_saved_config_finds_its_history(capsys):
    Path("configs").mkdir()
    first = result(capsys, *COMMAND, "--save-config", "configs/mine.toml")
    assert result(capsys, "diagnose", "configs/mine.toml", "--json")["diagnosis"] == first["diagnosis"]


def test_a_function_replays_as_the_history_that_it_wrote():
    first = gd.diagnose("points.csv", lambda p, x, y: [(p[0] + p[1] * x - y).mean()] * 2, out="out", pictures=False)
    assert gd.diagnose("out/results.json").finding == first.finding == "missing-x"


def test_a_workbook_holds_a_history():
    book = pytest.importorskip("openpyxl").Workbook()
    for row in [["My descent"], ["step", "m", "b"], *([step, b, a] for step, (a, b) in enumerate(WRONG.tolist()))]:
        book.active.append(row)
    book.save("history.xlsx")
    assert gd.diagnose("points.csv", "history.xlsx", lr=0.01).finding == "missing-x"


def test_both_paths_are_drawn():
    found = gd.diagnose("points.csv", WRONG, lr=0.01)
    right, theirs = gd.animate(found).runs
    assert theirs.path == pytest.approx(WRONG)
    assert right.path == pytest.approx(line(X, Y, 0.01, 20))
    assert all(words in found._repr_html_() for words in ("Finding: missing-x", "right loop"))


def test_no_history_is_an_error(capsys):
    assert main(["diagnose", "points.csv"]) == 2
    assert "--history" in capsys.readouterr().err
    assert main(["diagnose", "points.csv", "printed.txt"]) == 2
    assert "Put --history before" in capsys.readouterr().err


def test_a_program_is_not_taken_for_its_history():
    Path("homework.py").write_text("a = b = 0\nfor i in range(1500):\n    if i % 100 == 0: print(f'{a:.4f} {b:.4f}')\n")
    with pytest.raises(gd.InputError, match=r"homework\.py is a program"):
        gd.diagnose("points.csv", "homework.py")
