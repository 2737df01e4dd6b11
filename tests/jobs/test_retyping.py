"""Whatever is printed can be retyped, and gives the same run."""

import io
import json
import re
import shlex
import tomllib
from contextlib import redirect_stdout
from dataclasses import fields
from html import unescape
from inspect import signature
from pathlib import Path

import numpy as np
import pytest
import tomli_w
from hypothesis import HealthCheck, Phase, assume, example, given, settings, strategies as st

import gd_regression as gd
from gd_regression.cli.main import main
from gd_regression.estimator import GDRegressor
from gd_regression.jobs.config.settings import OPTIONS
from gd_regression.lab.options import Options
from gd_regression.pictures.page.replay import replay
from gd_regression.pictures.page.stops import slider_stops

SHARES = st.floats(0.01, 0.99)
DESCENT = {
    "lr": st.floats(1e-9, 1e-2) | st.just("good"),
    "optimizer": st.builds(gd.Momentum, SHARES) | st.sampled_from(["adam:beta1=0.8", "nesterov"]),
    "schedule": st.builds(gd.Cosine, SHARES, warmup=st.integers(0, 3)),
    "loss": st.builds(gd.Huber, SHARES) | st.sampled_from(["half-mse", "huber:delta=auto"]),
    "ridge": SHARES,
    "lasso": SHARES,
    "folds": st.just(2),
    "early_stop": st.booleans(),
    "penalty_units": st.sampled_from(["data", "standard"]),
    "batch_size": st.integers(1, 20),
    "shuffle": st.booleans(),
    "average_from": st.integers(1, 4),
    "scale": st.sampled_from(["none", "standard", "whiten"]),
    "epochs": st.integers(1, 4),
    "start": st.just("random") | st.builds(dict, day=st.floats(-5, 5)),
    "tolerance": SHARES,
    "seed": st.integers(0, 99),
    "driver": st.just("numpy"),
}
SHAPE = {
    "degree": st.just(2),
    "test_rows": st.just("last"),
    "intercept": st.booleans(),
    "test_size": st.just(0.2),
    "category": st.just("grade"),
}
READINGS = {
    "plain.csv": {},
    "coded.csv": {"missing": [-999, "2.125"]},
    "no header.csv": {"names": ["day", "grade", "it's y"], "y": "it's y", "date_format": "day-first"},
    "odd.txt": {"header": 2, "decimal": ",", "encoding": "cp1250", "all_rows": True, "date_format": "%d/%m/%Y"},
}


@pytest.fixture(autouse=True)
def tables(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = [(row % 12 + 1, row % 3, row * row % 7 + 1.125) for row in range(18)]
    Path("plain.csv").write_text("day,grade,y\n" + "".join(f"{day},{grade},{y}\n" for day, grade, y in rows))
    Path("coded.csv").write_text(Path("plain.csv").read_text() + "4,1,-999\n")
    Path("no header.csv").write_text("".join(f"{day}/1/2020,{grade},{y}\n" for day, grade, y in rows))
    body = "".join(f"{day}/1/2020;{grade};{y}\n" for day, grade, y in rows).replace(".", ",")
    Path("odd.txt").write_text(f"a;b;c\ndzień;grade;y\n{body}", encoding="cp1250")


@pytest.fixture(autouse=True)
def no_remedies(monkeypatch):
    """They take longer than these short runs, and have tests of their own."""
    monkeypatch.setattr("gd_regression.lab.advice.remedies.Ladder.remedy", lambda *_: None)
    monkeypatch.setattr("gd_regression.lab.onward._stage_ends", lambda *_: [])


def typed(line):
    with redirect_stdout(io.StringIO()) as out:
        assert main([*shlex.split(line.removeprefix("gd-regression ")), "--json", "--no-pictures"]) == 0, line
    return json.loads(out.getvalue())["runs"]


def assert_same(found, run):
    assert (found["lr"], found["steps"], found["scale"]) == (run.lr, run.steps, run.scale)
    assert (found["verdict"], tuple(found["coefficients"])) == (run.verdict, run.features)
    # A rate trained on its own rounds differently from one trained beside others.
    np.testing.assert_allclose(list(found["coefficients"].values()), run.coefficients, rtol=1e-8, atol=1e-12)


def test_every_option_is_tried_here_and_is_a_flag_and_a_parameter_of_the_estimator():
    keys = {field.name for field in fields(Options)} - {"name", "selection"}
    assert keys == {*DESCENT, "steps"} <= OPTIONS.keys()
    assert keys - {"seed"} <= signature(GDRegressor).parameters.keys()


@settings(
    max_examples=40,
    phases=[Phase.explicit, Phase.generate],
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(
    table=st.sampled_from(list(READINGS)),
    descent=st.fixed_dictionaries({}, optional=DESCENT),
    shape=st.fixed_dictionaries({}, optional=SHAPE),
)
@example(table="plain.csv", descent={"lasso": "auto", "early_stop": True, "seed": 3}, shape={"test_size": 0.2})
@example(table="coded.csv", descent={"ridge": "auto", "loss": "huber", "folds": 2}, shape={"test_rows": "last"})
@example(table="odd.txt", descent={"ridge": "auto", "penalty_units": "data"}, shape={"degree": "auto"})
@example(table="plain.csv", descent={"optimizer": "conjugate", "lr": "95%", "average_from": 3}, shape={})
@example(table="plain.csv", descent={"optimizer": "conjugate", "schedule": "constant"}, shape={})
@example(table="coded.csv", descent={"optimizer": "newton", "schedule": "backtracking:c=0.3", "lr": 4}, shape={})
@example(table="plain.csv", descent={"schedule": "exact", "loss": "huber", "lr": "good", "batch_size": 9}, shape={})
@example(table="plain.csv", descent={"lr": "95%"}, shape={"category": "grade"})
def test_flags_keywords_and_replays_give_the_same_run(table, descent, shape):
    assume(not ("lasso" in descent and descent.get("scale") == "whiten"))
    assume(not (table == "odd.txt" and isinstance(descent.get("start"), dict)))  # its day has another name
    length = {} if "epochs" in descent else {"steps": 9}
    saved = {"out": "first", "pictures": False}
    result = gd.run(table, **{"y": "y", "lr": 1e-3} | READINGS[table] | shape | descent | length, **saved)
    (run,) = result.runs

    assert_same(gd.descend(result.data, **run.settled.keywords())[0].to_dict(), run)
    assert_same(typed("run first")[0], run)
    command, config = replay(result.runs)
    Path("replay.toml").write_text(config, encoding="utf-8")
    assert_same(typed(command)[0], run)
    of_data = {key: value for key, value in tomllib.loads(config).items() if key not in {*DESCENT, "steps", "runs"}}
    Path("data.toml").write_text(tomli_w.dumps(of_data), encoding="utf-8")
    assert_same(typed(f"{command.replace('replay', 'data')} {run.settled.flags()}")[0], run)


@pytest.mark.parametrize(
    "options",
    [
        {"lasso": "auto", "early_stop": True, "test_size": 0.2, "batch_size": 4},
        {"ridge": "auto", "degree": "auto", "intercept": False},
    ],
)
def test_the_page_holds_the_command_for_what_was_chosen(options):
    result = gd.run("plain.csv", y="y", lr=1e-3, steps=9, frames=2, out="first", **options)
    assert replay(result.runs)[0] in unescape(Path("first/report.html").read_text(encoding="utf-8"))


@pytest.mark.parametrize("in_memory", [False, True])
@pytest.mark.parametrize(
    "columns",
    [
        {"x": "log(day)", "y": "sqrt(y)"},
        {"x": "day", "y": "y", "weights": "grade"},
        {"x": ["`Day` * grade", "grade"], "y": "y/day", "weights": "1/day^2"},
    ],
)
def test_expressions_and_weights_are_replayed_and_retyped(columns, in_memory):
    rows = np.genfromtxt("plain.csv", delimiter=",", names=True)
    table = {name: rows[name] for name in rows.dtype.names} if in_memory else "plain.csv"
    result = gd.run(table, **columns, lr="good", steps=9, batch_size=4, out="first", pictures=False)
    assert_same(typed("run first")[0], result.runs[0])
    command, config = replay(result.runs)
    Path("replay.toml").write_text(config, encoding="utf-8")
    assert_same(typed(command)[0], result.runs[0])
    swept = gd.sweep(table, **columns, count=5, steps=20, save_config="saved.toml")
    assert_same(typed(f"run plain.csv {swept.options}")[0], swept.recommended)
    assert gd.sweep("saved.toml").recommended.coefficients.tolist() == swept.recommended.coefficients.tolist()


@pytest.mark.parametrize("in_memory", [False, True])
@pytest.mark.parametrize("labels", [("no", "yes"), ("yes", "zero"), (2, 1), (False, True)])
def test_two_classes_are_replayed_and_retyped(labels, in_memory):
    table = {"x": list(range(12)), "y": [labels[x % 3 == 0 or x > 8] for x in range(12)]}
    Path("two.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(*table.values(), strict=True)))
    source = table if in_memory else "two.csv"
    result = gd.run(source, loss="logistic", lr="80%", steps=9, out="first", pictures=False)
    assert_same(gd.descend(result.data, **result.runs[0].settled.keywords())[0].to_dict(), result.runs[0])
    assert_same(typed("run first")[0], result.runs[0])
    command, config = replay(result.runs)
    Path("replay.toml").write_text(config, encoding="utf-8")
    assert_same(typed(command)[0], result.runs[0])
    swept = gd.sweep(source, loss="logistic", count=5, steps=20)
    assert_same(typed(f"run two.csv {swept.options}")[0], swept.recommended)


@pytest.mark.parametrize("table", READINGS)
def test_a_sweeps_options_give_its_recommended_run(table):
    result = gd.sweep(table, **{"y": "y"} | READINGS[table], category="grade", count=5, steps=20, intercept=False)
    assert_same(typed(f"run {shlex.quote(table)} {result.options}")[0], result.recommended)


def test_the_page_replays_an_example_by_its_name_and_keeps_its_categories():
    result = gd.run("houses", y="Price", x=["SquareFeet", "Bedrooms"], category="Bedrooms", lr="good")
    command, config = replay(result.runs)
    Path("replay.toml").write_text(config)
    assert "--data" not in command
    assert any(re.fullmatch(r"Bedrooms=\d", name) for name in result.runs[0].features)
    assert_same(typed(command)[0], result.runs[0])


def test_each_stop_of_the_slider_ends_as_it_says_when_retyped():
    for stops in slider_stops(gd.run("houses").runs):
        for run in stops.runs[::8]:
            (found,) = typed(f"run houses {run.settled.flags()}")
            assert (found["lr"], found["steps"], found["verdict"]) == (run.lr, run.steps, run.verdict)
            if run.plan.exact or run.verdict == "slow":  # Adam's bursts are chaotic, and grow from the last digit
                assert_same(found, run)
