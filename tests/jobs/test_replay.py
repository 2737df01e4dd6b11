"""A results.json repeats its job exactly, and files of format 1 keep opening."""

import io
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gd_regression as gd

FORMAT_1 = Path(__file__).parent / "format_1"
RUNS = """
data = "homes.csv"
y = "Price"
x = "Area"
test_size = 0.2
seed = 4
scale = "standard"
[[runs]]
lr = [0.1, "30%"]
start = "random"
seed = 9
[[runs]]
name = "noisy"
lr = 0.05
batch_size = 7
epochs = 5
schedule = { name = "cosine", warmup = 2 }
[[runs]]
optimizer = "adam:beta1=0.8"
loss = "huber:delta=5"
lr = 1
steps = 30
ridge = 0.01
"""


def assert_replays(cli, command, folder):
    again = cli(command, Path(folder, "results.json"), "--out", "again")
    assert again.status == 0, again.err
    for path in [Path(folder, "results.json"), *Path(folder).glob("*.csv")]:
        assert Path("again", path.name).read_text() == path.read_text()


@pytest.mark.parametrize(
    "words",
    [
        "run",
        "run square --explain 1 --start endpoints",
        "run homes.csv --y Price --test-size 0.25 --seed 2",
        "run - --y Price --degree 2 --no-intercept --test-size 0.2 --encoding utf-8",
        "run runs.toml",
        "run runs.toml --steps 12 --seed 1",
        "run --batch-size 4 --steps 60",
        "fit homes.csv --y Price --at 90,2024-02-01,York --ridge 1",
        "fit - --y Price --x Area --line 40,2 --loss huber --steps 50",
        "fit ten-points --lr 0.01 --steps 20",
        "sweep --count 10 --steps 40",
    ],
)
def test_from_the_command_line(words, cli, homes, write, monkeypatch):
    write("runs.toml", RUNS)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path("homes.csv").read_bytes())))
    printed = cli(*words.split(), "--out", "first", "--json").json
    assert printed == json.loads(Path("first/results.json").read_text())
    assert_replays(cli, words.split()[0], "first")


def test_from_a_frame(cli, homes):
    frame = (
        pd.DataFrame(homes).assign(Town=["NA", "1", "None"] * 10, Area=homes["Area"] / 7).astype({"Town": "category"})
    )
    gd.run(frame, y="Price", out="first", pictures=False, steps=20)
    assert_replays(cli, "run", "first")


def test_other_columns_can_be_chosen_from_the_points_of_a_result(cli, refused, homes):
    gd.fit(homes, y="Price", out="first", pictures=False)
    assert cli("fit", "first", "--x", "town", "--json").json["data"]["features"] == ["Town=Leeds", "Town=York"]
    assert "Town holds categories" in refused("fit", "first", "--x", "Area", "--y", "Town")


def test_from_a_dataset_with_parts_and_arrays(cli):
    random = np.random.default_rng(0)
    data = gd.Dataset(random.normal(size=(20, 2)), random.normal(size=20), degree=2, test_size=0.2, seed=5)
    options = {"optimizer": gd.Adam(beta1=0.7), "schedule": gd.Cosine, "start": np.arange(5.0), "batch_size": 3}
    gd.run(data, lr=np.array([0.01, 0.1]), steps=20, out="first", pictures=False, **options)
    assert_replays(cli, "run", "first")


def test_from_a_fit_in_python(cli, homes):
    at = {"Sold": np.datetime64("2024-03-01")}
    gd.fit(homes, y="Price", x="Sold", at=at, line=np.array([1.0, 0.0]), pictures=False).save("first")
    assert_replays(cli, "fit", "first")


def test_a_result_saved_after_a_change_of_folder_still_names_its_table(homes, monkeypatch):
    result = gd.fit("homes.csv", y="Price", pictures=False)
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert json.loads((result.save("out") / "results.json").read_text())["config"]["data"] == "../../homes.csv"


def test_options_apply_over_a_replay(cli):
    first = cli("run", "--schedule", "cosine", "--steps", 40, "--out", "first", "--json").json["runs"]
    rates = [word for run in first for word in ("--lr", run["lr"])]
    longer = cli("run", "first", "--steps", 80, "--json").json["runs"]
    direct = cli("run", "--schedule", "cosine", "--steps", 80, "--scale", first[0]["scale"], *rates, "--json").json
    assert [run["name"] for run in longer] == ["small", "good", "overshoot"]
    assert [run["loss"] for run in longer] == [run["loss"] for run in direct["runs"]]
    assert [run["name"] for run in cli("run", "first", "--lr", 0.01, "--json").json["runs"]] == ["lr=0.01"]


def test_fit_keeps_the_objective_of_a_replayed_run(cli):
    first = cli("run", "--ridge", 3, "--out", "first", "--json").json
    assert cli("fit", "first", "--json").json["closed_form"]["intercept"] == first["closed_form"]["intercept"]


def test_a_moved_project_and_a_copied_result(cli, write, monkeypatch):
    write("project/data/d.csv", "x,y\n1,2\n2,4\n3,7\n")
    first = cli("run", "project/data/d.csv", "--out", "project/results/d", "--json").json["runs"]
    shutil.move("project", "moved")
    assert cli("run", "moved/results/d/results.json", "--json").json["runs"] == first
    shutil.copy("moved/results/d/results.json", "moved/kept.json")
    assert cli("run", "moved/kept.json", "--json").json["runs"] == first


def test_a_table_that_has_changed_or_gone(cli, refused, homes, write):
    cli("run", "homes.csv", "--x", "Area", "--y", "Price", "--out", "first")
    write("homes.csv", Path("homes.csv").read_text(encoding="utf-8") + "80,2024-01-01,York,200\n")
    assert "has changed" in refused("run", "first")
    Path("homes.csv").rename("new.csv")
    assert "with --data" in refused("run", "first")
    data = cli("run", "first", "--data", "new.csv", "--json").json["data"]
    assert (data["features"], data["rows_used"]) == (["Area"], 31)


def test_points_too_many_to_keep(refused, monkeypatch):
    monkeypatch.setattr("gd_regression.jobs.config.points.MAX_INLINE_CELLS", 5)
    gd.fit({"x": [1, 2, 3], "y": [2, 4, 7]}, out="first", pictures=False, save_config="c.toml")
    assert "--data" in refused("fit", "first")
    assert 'data = "-"' in Path("c.toml").read_text()


def test_a_result_never_says_where_to_write(cli, write):
    write("r.json", json.dumps({"format": 1, "config": {"data": "five-points", "save": "m.json", "out": "there"}}))
    assert cli("fit", "r.json").status == 0
    assert not Path("m.json").exists()
    assert not Path("there").exists()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "not JSON"),
        ('{"format": 1, "config": {"data": "pla', "not JSON"),
        ('[{"x": 1, "y": 2}]', "table as CSV"),
        ('{"format": true}', "no format number"),
        ('{"format": 2}', "Upgrade"),
        ('{"format": 1, "config": {}}', "no config"),
        ('{"format": 1, "config": {"data": "plane", "stepz": 1}}', "r.json: Unknown key 'stepz'"),
    ],
)
def test_a_damaged_result(content, message, refused, write):
    assert message in refused("run", write("r.json", content))


# The files in format_1 are never written again: they stand for those that users already have.


@pytest.mark.parametrize("name", ["config.toml", "results.json", "piped.json"])
def test_format_1_gives_the_numbers_that_it_gave(name, cli):
    stored = json.loads((FORMAT_1 / ("piped.json" if name == "piped.json" else "results.json")).read_text())
    result = cli("run", FORMAT_1 / name, "--json").json
    assert stored["data"].items() <= result["data"].items()
    for then, now in zip(stored["runs"], result["runs"], strict=True):
        assert then.keys() <= now.keys()
        assert (now["name"], now["steps"]) == (then["name"], then["steps"])
        assert now["coefficients"] == pytest.approx(then["coefficients"], rel=1e-9)


def test_a_model_of_format_1_predicts_what_least_squares_does():
    frame = pd.read_csv(FORMAT_1 / "shops.csv", parse_dates=["Opened"])
    days = (frame["Opened"] - frame["Opened"][0]).dt.days
    design = np.column_stack([days**0, frame["Area"], frame["Area"] ** 2, days, days**2, frame["Town"] == "York"])
    hat = design @ np.linalg.pinv(design)
    fitted = hat @ frame["Sales"]
    t_for_six_degrees = 2.446911851
    margins = t_for_six_degrees * np.sqrt(((fitted - frame["Sales"]) ** 2).sum() / 6 * (1 + np.diag(hat)))
    result = gd.predict(FORMAT_1 / "model.json", FORMAT_1 / "shops.csv")
    assert result.predictions == pytest.approx(fitted, rel=1e-8)
    assert result.intervals[:, 1] == pytest.approx(fitted + margins, rel=1e-8)
