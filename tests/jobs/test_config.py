"""Configs as people write and save them, and as `--save-config` writes them."""

import io
import sys
import tomllib
from pathlib import Path

import pytest

CONFIG = '# Größe und Preis, in €\ndata = "maße.csv"\nx = "Größe"\nlr = 0.01\nsteps = 5\n\n[[runs]]\nname = "früh"\n'


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_as_notepad_saves_it(encoding, newline, cli, write):
    write("maße.csv", "Größe,Preis\n1,2\n2,4\n3,7\n")
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    write("c.toml", (mark + CONFIG).replace("\n", newline).encode(encoding))
    result = cli("run", "c.toml", "--json").json
    assert (result["data"]["features"], result["runs"][0]["name"]) == (["Größe"], "früh")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("text", "line", "remedy"),
    [
        ("# stepz = 1\n\nstepz = 3", 3, "Did you mean 'steps'"),
        ("learning-rate = 0.1", 1, "Did you mean 'lr'"),
        ("lr = 0.1\n[[runs]]\nlr = 0.2\n[[runs]]\n\nlr = -1", 6, "above 0"),
        ('[[runs]]\n[[runs]]\noptimizer = "adma"', 3, "Did you mean 'adam'"),
        ('\noptimizer = { name = "adam", beta_1 = 0.8 }', 2, "Did you mean 'beta1'"),
        ("[[runs]]\nlr = 0.1\ndegree = 2", 3, "Move it above"),
        ("steps = 3\n[runs]\nlr = 0.1", 2, "double brackets"),
        ("[[run]]\nlr = 0.1", 1, "Did you mean 'runs'"),
        ('\ndata = "ten-pionts"', 2, "Did you mean 'ten-points'"),
        ('\ndata = "gone.csv"', 2, "config's folder"),
        ('data = "~$book.xlsx"', 1, "config's folder"),
        ('data = "data\\new.csv"', 1, "single quotes"),
        ('data = "houses"\nx = ["Age", "SquareFet"]', 2, "Did you mean 'SquareFeet'"),
        ('\n\nstart = "randon"', 3, "Did you mean 'random'"),
        ('\ntheme = "drak"', 2, "Did you mean 'dark'"),
        ('\nstills = "jpg"', 2, "'png'"),
        ('\ndecimal = ";"', 2, "must be"),
        ('\nno_intercept = "perhaps"', 2, "boolean"),
        ("steps = 2.5", 1, "integer"),
        ("ridge = nan", 1, "finite"),
        ('plugin = "parts.py"', 1, "never does"),
    ],
)
def test_a_fault_is_given_its_line_and_remedy(text, line, remedy, newline, refused, write):
    message = refused("run", write("c.toml", text.replace("\n", newline)))
    assert f"c.toml, line {line}: " in message
    assert remedy in message


def test_a_fault_in_inline_runs_is_given_its_run(refused, write):
    assert "c.toml, run 2: " in refused("run", write("c.toml", "lr = 0.1\nruns = [{ lr = 0.1 }, { lr = -1 }]"))


@pytest.mark.parametrize("text", ["lr = .5", "loss = mse", "loss = “mse”", "a = " + "[" * 5000, "seed = " + "9" * 5000])
def test_bad_toml(text, refused, write):
    assert "not valid TOML" in refused("run", write("c.toml", text))


def test_a_config_with_no_data_says_what_stands_in(cli, write):
    assert "c.toml names no data" in cli("run", write("c.toml", "")).err
    assert "no data" not in cli("run", "c.toml", "--data", "plane").err


def test_paths_count_from_the_config(cli, write):
    write("project/data/d.csv", "x,y\n1,2\n2,4\n3,7\n")
    write("project/c.toml", "data = 'data\\d.csv'\nout = 'out'\nsave = 'm.json'")
    assert cli("fit", "project/c.toml").status == 0
    assert Path("project/out/results.json").exists()
    assert Path("project/m.json").exists()


@pytest.mark.parametrize(
    ("points", "slopes"),
    [
        ("points = [[1, 3], [2, 5], [4, 9]]", {"x": 2}),
        ("points = [[1, 0, 3], [2, 1, 8], [4, 0, 9], [0, 0, 1]]", {"x1": 2, "x2": 3}),
        ("[points]\nhours = [1, 2, 4]\nscore = [3, 5, 9]", {"hours": 2}),
        ("points = { day = [1970-01-02, 1970-01-03, 1970-01-05], y = [3, 5, 9] }", {"day": 2}),
    ],
)
def test_inline_points(points, slopes, cli, write):
    exact = cli("fit", write("c.toml", points), "--json").json["closed_form"]
    assert exact["intercept"] == pytest.approx(1)
    assert exact["coefficients"] == pytest.approx(slopes)


@pytest.mark.parametrize(
    "text",
    [
        "points = []",
        "points = 3",
        "points = [1, 2, 3]",
        "points = [[1, 2], [3]]",
        "points = [[1, 2]]",
        'points = [[1, 2], [2, "many"], [3, 4]]',
        "points = [[1, 2], [2, inf], [3, 4]]",
        "points = { x = [1, 2, 3], y = [1, 2] }",
        "points = { x = 1, y = 2 }",
        "points = { x = { days = 3 }, y = [1, 2] }",
        'points = { x = { levels = ["a"], codes = [0, 4] }, y = [1, 2] }',
        'data = "plane"\npoints = [[1, 2], [2, 3]]',
    ],
)
def test_bad_points(text, refused, write):
    assert refused("run", write("c.toml", text))


@pytest.mark.parametrize(
    "words",
    [
        "run",
        "run homes.csv --y Price --x Area --x Town --lr 0.1 --lr 50% --scale standard --test-size 0.2 --seed 3",
        "run --optimizer gd --optimizer momentum:beta=0.5 --steps 40 --no-intercept",
        "run learning_rates --lr 0.01 --epochs 4 --batch-size 3 --no-shuffle",
        "run earlier/results.json --lr 0.02",
        "run - --y Price --x Sold --x Town --steps 20",
        "fit homes.csv --y Price --x Area --at 100 --at 120 --line 40,2 --ridge 0.1",
        "sweep --count 12 --steps 30",
    ],
)
def test_a_saved_config_repeats_the_job(words, cli, homes, monkeypatch):
    cli("run", "--out", "earlier")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("homes.csv").read_bytes())))
    first = cli(*words.split(), "--json", "--save-config", "configs/c.toml").json
    second = cli(words.split()[0], "configs/c.toml", "--json").json
    for key in ("closed_form", "curvature", "runs", "at", "line"):
        assert second.get(key) == first.get(key)


def test_a_saved_config_keeps_the_destinations_that_were_named(cli):
    cli("fit", "ten-points", "--out", "o", "--save", "m.json", "--save-config", "configs/c.toml")
    saved = tomllib.loads(Path("configs/c.toml").read_text())
    assert saved == {"data": "ten-points", "pictures": False, "out": "../o", "save": "../m.json"}


def test_the_suggestions_in_a_starter_work(cli):
    cli("run", "--save-config", "c.toml")
    lines = Path("c.toml").read_text().splitlines()
    Path("c.toml").write_text("\n".join(line.removeprefix("# ") if " = " in line else line for line in lines))
    assert {run["steps"] for run in cli("run", "c.toml", "--json").json["runs"]} == {200}


def test_a_config_is_never_overwritten_or_misnamed(refused, write):
    assert "never overwrites" in refused("run", "--save-config", write("c.toml", "# mine"))
    assert "Name it .toml" in refused("run", "--save-config", "c.txt")
