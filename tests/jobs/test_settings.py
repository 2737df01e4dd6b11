"""Options, config keys and keywords: one meaning, and one order of precedence."""

from pathlib import Path

import numpy as np
import pytest
import tomli_w

import gd_regression as gd
from gd_regression.jobs.config.settings import OPTIONS, flag, spelling
from gd_regression.jobs.job import Job

# For each setting: as it is typed (None for a switch), and as TOML and Python hold it.
SAMPLES = {
    "lr": ("95%", "95%"),
    "optimizer": ("adam:beta1=0.8", "adam:beta1=0.8"),
    "schedule": ("cosine", "cosine"),
    "loss": ("huber", "huber"),
    "ridge": ("0.5", 0.5),
    "lasso": ("auto", "auto"),
    "penalty_units": ("standard", "standard"),
    "folds": ("3", 3),
    "early_stop": (None, True),
    "test_rows": ("last", "last"),
    "steps": ("1.5e3", 1500),
    "batch_size": ("4", 4),
    "epochs": ("3", 3),
    "shuffle": (None, True),
    "average_from": ("5", 5),
    "start": ("1,2", "1,2"),
    "scale": ("whiten", "whiten"),
    "tolerance": ("1e-3", 0.001),
    "seed": ("7", 7),
    "driver": ("numpy", "numpy"),
    "data": ("plane", "plane"),
    "y": ("x", "x"),
    "x": ("y", "y"),
    "degree": ("2", 2),
    "intercept": (None, True),
    "test_size": ("0.2", 0.2),
    "weights": ("SquareFeet", "SquareFeet"),
    "category": ("site", "site"),
    "names": ("a,b", "a,b"),
    "header": ("2", 2),
    "all_rows": (None, True),
    "missing": ("-999", ["-999"]),
    "sheet": ("Sales", "Sales"),
    "encoding": ("cp1250", "cp1250"),
    "decimal": (",", ","),
    "date_format": ("day-first", "day-first"),
    "explain": ("2", 2),
    "at": ("3", ["3"]),
    "line": ("1,2", "1,2"),
    "save": ("m.json", "m.json"),
    "lr_range": ("0.1,1", "0.1,1"),
    "count": ("20", 20),
    "vary": ("beta=0:0.9", "beta=0:0.9"),
    "range_test": (None, True),
    "repeats": ("3", 3),
    "history": ("printed.txt", "printed.txt"),
    "hint": (None, True),
    "fps": ("10", 10),
    "frames": ("5", 5),
    "panels": ("fit,gap", "fit,gap"),
    "layout": ("per-run", "per-run"),
    "title": ("Three rates", "Three rates"),
    "size": ("slide", "slide"),
    "theme": ("dark", "dark"),
    "stills": ("svg", "svg"),
    "pictures": (None, True),
    "output": ("a.gif", "a.gif"),
    "out": ("here", "here"),
    "as_json": (None, True),
    "save_config": ("c.toml", "c.toml"),
}


@pytest.mark.parametrize("key", OPTIONS)
def test_every_option_is_a_key_and_a_keyword(key, cli, write, monkeypatch):
    command, (typed, value) = OPTIONS[key].commands[0], SAMPLES[key]
    write("empty.toml", "")
    write("dashes.toml", tomli_w.dumps({flag(key)[2:]: value}))
    write("underscores.toml", tomli_w.dumps({spelling(key): value}))
    jobs = [Job.of(command, "empty.toml", {spelling(key): value})]
    jobs += [Job.of(command, config, {}) for config in ("dashes.toml", "underscores.toml")]

    def caught(cls, job):
        jobs.append(job)
        raise gd.InputError("Far enough.")

    monkeypatch.setattr(gd.Result, "of", classmethod(caught))
    assert "Far enough" in cli(command, "empty.toml", flag(key), *filter(None, [typed]), pictures=True).err
    assert all(job.settings == jobs[0].settings for job in jobs)
    assert jobs[0].settings != Job.of(command, "empty.toml", {}).settings


def test_an_option_beats_a_run_which_beats_a_shared_key(cli, write):
    write("c.toml", 'lr = 0.01\nsteps = 10\n[[runs]]\nname = "own"\nsteps = 20\n[[runs]]\nname = "shared"\nlr = 0.02\n')

    def runs(*options):
        return [(run["name"], run["lr"], run["steps"]) for run in cli("run", "c.toml", "--json", *options).json["runs"]]

    assert runs() == [("own", 0.01, 20), ("shared", 0.02, 10)]
    assert runs("--tolerance", 0.1) == runs()
    assert [run[1:] for run in runs("--steps", 5)] == [(0.01, 5), (0.02, 5)]
    assert [run[1:] for run in runs("--lr", 0.03)] == [(0.03, 20), (0.03, 10)]
    assert [run[2] for run in runs("--epochs", 3, "--batch-size", 5)] == [6, 6]
    assert [run.steps for run in gd.run("c.toml", steps=5).runs] == [5, 5]


def test_runs_that_an_option_makes_alike_become_one(cli):
    assert [run["name"] for run in cli("run", "learning_rates", "--lr", 0.01, "--json").json["runs"]] == ["lr=0.01"]


def test_a_name_goes_with_the_setting_that_it_described(write):
    write("c.toml", 'lr = 0.01\nsteps = 9\n[[runs]]\nname = "huber"\nloss = "huber"\n[[runs]]\nloss = "mse"\n')
    assert [run.name for run in gd.run("c.toml", loss="mse").runs] == ["lr=0.01"]


@pytest.mark.parametrize(
    ("line", "has_intercept"),
    [("no_intercept = true", False), ("no-intercept = false", True), ('no_intercept = "false"', True)],
)
def test_a_switch_reads_the_right_way_round(line, has_intercept, write):
    assert Job.of("fit", write("c.toml", line), {}).settings.intercept is has_intercept


def test_keywords_take_the_values_of_python_and_numpy(homes):
    result = gd.run(
        Path("homes.csv"),
        x=np.array(["Area"]),
        y=np.int64(4),
        lr=(rate for rate in np.array([1e-5, 2e-5])),
        steps=np.int32(7),
        no_intercept=np.True_,
        optimizer=gd.Momentum(0.5),
        out=False,
    )
    assert [(run.lr, run.steps, run.intercept) for run in result.runs] == [(1e-5, 7, 0), (2e-5, 7, 0)]


def test_points_may_be_an_array():
    assert gd.fit(points=np.array([[1, 3], [2, 5], [4, 9]])).minimum.params == pytest.approx([1, 2])


def test_another_table_keeps_the_columns_chosen_from_the_users_own(cli, homes, write):
    write("c.toml", 'data = "last-year.csv"\nx = "Area"\ny = "Price"')
    assert cli("fit", "c.toml", "--data", "homes.csv", "--json").json["data"]["features"] == ["Area"]
    write("lesson.toml", 'data = "houses"\nx = "SquareFeet"\ny = "Price"')
    assert cli("fit", "lesson.toml", "--data", "five-points", "--json").json["data"]["features"] == ["x"]


def test_fit_takes_what_the_runs_of_a_config_agree_on(cli, write):
    write("c.toml", "[[runs]]\nridge = 2\nlr = 0.001\n[[runs]]\nridge = 2\nlr = 0.5\n")
    outcome = cli("fit", "c.toml", "--json")
    assert outcome.json["closed_form"] == cli("fit", "ten-points", "--ridge", 2, "--json").json["closed_form"]
    assert outcome.json["runs"][0]["verdict"] == "converged"
    assert "differ in: lr." in outcome.err


def test_each_command_writes_only_its_own_kinds_of_file(cli, write, files):
    write("c.toml", 'save = "m.json"\noutput = "a.gif"\nout = "here"\nsteps = 5')
    assert cli("run", "c.toml").status == 0
    assert {name for name in files() if "/" not in name} == {"c.toml", "here"}


def test_the_hint_on_half_mse_is_for_a_typed_rate_with_no_loss_named(cli, write):
    assert "--loss half-mse" in cli("run", "--lr", 0.01).err
    assert "--loss half-mse" in cli("fit", "ten-points", "--lr", 0.01).err
    assert "half-mse" not in cli("run", "--lr", "50%").err
    assert "half-mse" not in cli("run", write("c.toml", '[[runs]]\nlr = 0.01\nloss = "mse"')).err


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"learning_rate": 0.1}, "Did you mean 'lr'"),
        ({"max_iter": 5}, "Did you mean 'steps'"),
        ({"ridge": True}, "--ridge cannot be True"),
        ({"y": True}, "--y cannot be True"),
        ({"x": [1, 2, 3], "y": [2, 4, 7]}, "give Dataset"),
        ({"at": 3}, "--at is an option of fit, not of run"),
        ({"plugin": "parts.py"}, "import the file"),
        ({"intercept": True, "no_intercept": True}, "set twice"),
    ],
)
def test_bad_keywords(keywords, message):
    with pytest.raises(gd.InputError, match=message):
        gd.run(**keywords)


def test_the_library_neither_prints_nor_writes_unasked(homes, files, capsys):
    before = files()
    fit = gd.fit("homes.csv", y="Price", json=True, at="100,2031-01-01,York")
    results = [fit, gd.run(steps=5), gd.predict(fit, "homes.csv"), gd.animate(steps=5), gd.animate(fit)]
    assert all(map(repr, results))
    assert fit.notes
    assert capsys.readouterr() == ("", "")
    assert files() == before


def test_finished_runs_are_animated_with_the_look_they_were_given():
    result = gd.run(steps=5, theme="dark")
    style = gd.animate(result, fps=5).style
    assert (style.theme, style.fps) == ("dark", 5)
    assert len(gd.animate([result.runs[:2], result.runs[2]]).runs) == 3
    with pytest.raises(gd.InputError, match="trained already"):
        gd.animate(result, steps=9)
