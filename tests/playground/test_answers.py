"""What the playground's Python tells the page, against independent answers."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from playground.asking import RIGHT, X, Y, ask, state

import gd_regression as gd
from gd_regression.cli.main import main
from gd_regression.pictures.playground.answers import menus
from gd_regression.pictures.playground.page import own_files

DESIGN = np.column_stack([np.ones(len(X)), X])
CLASSES = [0, 0, 1, 0, 1]
WITHOUT_HEAVY_LIBRARIES = """
import os, sys
from importlib.abc import MetaPathFinder

class OnlyWhatThePageCarries(MetaPathFinder):
    def find_spec(self, name, path, target=None):
        if name.split(".")[0] not in {*sys.stdlib_module_names, "numpy", "lazy_loader", "gd_regression", "asking"}:
            raise ModuleNotFoundError(name, name=name)

sys.meta_path.insert(0, OnlyWhatThePageCarries())
from gd_regression.pictures.playground.answers import QUESTIONS, menus
from asking import RIGHT, ask, state

def sound(question, given, **values):
    reply = ask(question, given, **values)
    assert "error" not in reply, (question, given, reply)
    asked.add(question)
    return reply

asked = set()
for family, parts in menus()["parts"].items():
    for part in filter(lambda part: part["listed"], parts):
        given = state(y=[0, 0, 1, 0, 1], steps=10, **{family: {"name": part["name"]}})
        sound("picture", given, row=1)
        sound("verdict", given)
for name in menus()["examples"]:
    sound("copies", sound("points", state(), name=name)["state"])
sound("remedy", sound("points", state(), text="x\\tpassed\\n1\\tno\\n2\\tyes\\n3\\tno\\n4\\tyes")["state"])
sound("remedy", state(batch_size=2))
sound("rate", state(loss="huber", ridge=0.1, lasso=0.1), name="good")
sound("switch", state(optimizer="newton"), before=state()["options"])
sound("remedy", state(y=[0, 0, 0, 1, 1], loss="logistic"))
sound("remedy", state(loss="mae"))
sound("picture", state(ridge="auto", average_from=9))
sound("link", state())
sound("loop", state(code=RIGHT.replace("mean", "sum")))
assert asked == set(QUESTIONS)
ours = [module.__file__ for name, module in sys.modules.items() if name.startswith("gd_regression")]
assert all(file.startswith(os.getcwd()) for file in ours if file)
"""


def test_no_question_needs_more_than_the_page_carries(tmp_path):
    """No SciPy, pyarrow, matplotlib, pydantic or click, which a browser lacks; and no file of ours that is left out."""
    for name, content in [*own_files(), ("asking.py", Path(__file__).with_name("asking.py").read_bytes())]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    done = subprocess.run([sys.executable, "-c", WITHOUT_HEAVY_LIBRARIES], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_the_picture_is_that_of_a_textbook_loop():
    picture = ask("picture", state(start=[3, -1]), row=2)
    path = [np.array([3.0, -1.0])]
    for _ in range(60):
        path.append(path[-1] - 0.02 * 2 * DESIGN.T @ (DESIGN @ path[-1] - Y) / len(X))
    assert np.allclose(picture["runs"][0]["path"], path, rtol=1e-12)
    assert np.allclose(picture["update"]["arrows"]["downhill"], (path[3] - path[2]) / 0.02)
    assert picture["update"]["blocks"][0]["text"].startswith("Update 3,")
    x, y = np.transpose(picture["fit"]["curve"])
    assert np.allclose(y, path[2][0] + path[2][1] * x)
    assert np.allclose(picture["landscape"]["best"], np.polyfit(X, Y, 1)[::-1])
    stiffest = np.linalg.eigvalsh(2 * DESIGN.T @ DESIGN / len(X))[-1]
    assert [each["rate"] for each in picture["landmarks"].values()] == pytest.approx([1 / stiffest, 2 / stiffest])


@pytest.mark.parametrize(
    ("options", "cost", "within"),
    [
        ({}, lambda score, y: (score - y) ** 2, 1e-6),
        ({"scale": "standard"}, lambda score, y: (score - y) ** 2, 1e-6),
        ({"loss": "mae"}, lambda score, y: np.abs(score - y), 0.1),
        ({"loss": "logistic"}, lambda score, y: np.logaddexp(0, score) - y * score, 0.1),
    ],
)
def test_contours_are_level(options, cost, within):
    land = ask("picture", state(y=CLASSES, **options))["landscape"]

    def loss(trained):
        return cost(np.array(trained) @ np.transpose(land["toRaw"]) @ DESIGN.T, np.array(CLASSES)).mean(axis=-1)

    heights = loss(land["contours"]) - loss(land["best"])
    assert heights.min() > 0
    assert (np.ptp(heights, axis=1) < within * heights.mean(axis=1)).all()


def test_a_pinned_run_on_scaled_data_ends_at_the_same_place_on_the_map():
    picture = ask("picture", state(pins=[{"lr": 0.4, "steps": 60, "scale": "standard"}]))
    assert np.allclose(picture["runs"][1]["path"][-1], picture["landscape"]["best"])
    assert picture["runs"][1]["name"] == "scale standard, rate 0.4"


def test_frames_stay_put_until_they_no_longer_serve():
    before = ask("picture", state())["frames"]
    assert ask("picture", state(lr=0.03, y=[2.1, *Y[1:]]), before=before)["frames"] == before
    assert ask("picture", state(y=[-9, *Y[1:]]), before=before, held=True)["frames"] == before
    assert ask("picture", state(y=[-9, *Y[1:]]), before=before)["frames"]["y"][0] < -9


@pytest.mark.parametrize(
    "given",
    [
        state(lr=1e300),
        state(lr=50, steps=3000),
        state(y=[0] * 5),
        state(x=[1, 2], y=[1, 3], start=[-1, 2]),
        state(y=[0, 0, 0, 1, 1], loss="logistic"),
    ],
)
def test_awkward_runs_are_drawn_and_judged(given):
    for row in (None, 0, 2000):
        frames = ask("picture", given, row=row)["frames"]
        assert all(low < high for low, high in frames.values())
    assert ask("verdict", given)["verdict"]


def test_with_no_single_best_fit_none_is_claimed():
    classes = np.array([0, 0, 0, 1, 1])
    apart = ask("picture", state(y=classes.tolist(), loss="logistic"))
    assert apart["exact"] is apart["landscape"]["best"] is None
    scores = np.array(apart["runs"][0]["path"]) @ DESIGN.T
    assert np.allclose(apart["runs"][0]["heights"], (np.logaddexp(0, scores) - classes * scores).mean(axis=1))
    level = ask("picture", state(x=[0, 0, 1, 1], y=[0, 1, 0, 1], loss="mae"))
    assert level["exact"]["equation"].startswith("one of many")


def test_pinned_runs_are_named_by_what_differs_and_blamed_for_their_own_refusal():
    usual = state()["options"]
    runs = ask("picture", state(pins=[usual | {"start": [1, 2]}]))["runs"]
    assert [run["name"] for run in runs] == ["from (0, 0), rate 0.02", "from (1, 2), rate 0.02"]
    assert ask("picture", state(pins=[usual | {"loss": "logistic"}]))["error"].startswith("Unpin")
    assert "log-odds" in ask("picture", state(y=CLASSES, loss="logistic", pins=[usual]))["error"]


@pytest.mark.parametrize(
    ("before", "after", "lr"),
    [
        ({}, {"optimizer": "momentum"}, None),
        ({}, {"optimizer": "newton"}, 1),
        ({}, {"scale": "standard"}, 0.45),
        ({"optimizer": "newton", "loss": "mae"}, {"optimizer": "newton"}, 1),
    ],
)
def test_a_rate_is_kept_only_while_it_keeps_its_meaning(before, after, lr):
    reply = ask("switch", state(**after), before=state(**before)["options"])
    assert (reply["state"]["options"]["lr"] if reply else None) == lr


def test_a_challenge_gives_no_rate_away():
    scene = menus()["challenges"]["limit"]["scene"] | {"challenge": "limit"}
    assert "as a number" in ask("rate", scene, name="96%")["error"]
    assert ask("switch", scene | {"options": {"lr": 0.1, "scale": "standard"}}, before=scene["options"]) == {}


def test_every_part_that_a_remedy_brings_is_known_to_the_menus():
    assert {part["name"] for part in menus()["parts"]["optimizer"] if not part["listed"]} == {"active-set", "vertex"}


def test_the_remedy_arrives():
    given = state(lr=0.5)
    assert ask("verdict", given)["verdict"] == "diverged"
    assert ask("verdict", given | {"options": ask("remedy", given)["options"]})["verdict"] == "converged"


@pytest.mark.parametrize(
    "given",
    [
        state(names=['a "b"', "=1+1"], optimizer={"name": "momentum", "beta": 0.5}, start=[-1.5, 2], batch_size=2),
        state(
            y=CLASSES,
            names=["z", "z"],
            loss="logistic",
            schedule="cosine",
            pins=[{"lr": 0.1, "steps": 9, "loss": "logistic"}],
        ),
        ask("points", state(), name="houses")["state"],
    ],
)
def test_the_command_and_the_config_make_the_same_run(given, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    copies, picture = ask("copies", given), ask("picture", given)
    Path("page.toml").write_text(copies["config"], encoding="utf-8")
    if copies["table"]:
        Path(copies["table"]["name"]).write_text(copies["table"]["text"])
    end = np.array(picture["landscape"]["toRaw"]) @ picture["runs"][0]["path"][-1]
    for words, count in ((shlex.split(copies["command"])[1:], 1), (["run", "page.toml"], len(picture["runs"]))):
        assert main([*words, "--json", "--no-pictures"]) == 0
        runs = json.loads(capsys.readouterr().out)["runs"]
        assert len(runs) == count
        assert [runs[-1]["intercept"], *runs[-1]["coefficients"].values()] == pytest.approx(end, rel=1e-11)


@pytest.mark.parametrize(
    ("text", "x", "y", "names"),
    [
        ("1\t2\r\n3\t4.5\r\n", [1, 3], [2, 4.5], ["x", "y"]),
        ("\ufeffArea (m²)\tPrice\n1,200\t$1,500.50\n900\t−$20\n\n", [1200, 900], [1500.5, -20], ["Area (m²)", "Price"]),
        ("t;v\n1,5;1.234,5\n2,25;7", [1.5, 2.25], [1234.5, 7], ["t", "v"]),
        ('"a, b",<i>c\n1,2\n3e2,4', [1, 300], [2, 4], ["a, b", "<i>c"]),
        ("1  10%\n2  30%", [1, 2], [10, 30], ["x", "y"]),
    ],
)
def test_pasted_columns(text, x, y, names):
    pasted = ask("points", state(), text=text)["state"]
    assert (pasted["x"], pasted["y"], pasted["names"]) == (x, y, names)


def test_pasted_classes_give_logistic_regression_and_gaps_are_named():
    reply = ask("points", state(), text="hours\tpassed\n1\tNo\n2\tyes\n3\t\n4\tno\n5\tYes")
    assert (reply["state"]["y"], reply["state"]["options"]["loss"]) == ([0, 1, 0, 1], {"name": "logistic"})
    assert reply["notes"][0].endswith("on line 4.")
    assert "1 stands for yes" in reply["notes"][1]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "at least 2"),
        ("1\t2\t3\n4\t5\t6", "Line 1 has 3 cells"),
        ("1\n2\n3", "Line 1 has 1 cell"),
        ("1\t2\n2\t(5)\n3\t1", "line 2: '(5)'"),
        ("2024-01-05\t2\n2024-01-06\t3\n2024-01-07\t5", "line 1: '2024-01-05'"),
        ("1O\t2\n2\t3\n3\t5", "line 1: '1O'"),
        ("1\t2\n2\t1e999", "line 2: '1e999'"),
        ("1,234\t2\n2,500\t3", "decimal comma, or thousands"),
        ("1\t2\n1\t3", "different x"),
        ("".join(f"{row}\t1\n" for row in range(501)), "501 points is over the limit of 500"),
    ],
    ids=range(10),
)
def test_a_bad_paste_is_refused_with_its_cause(text, cause):
    assert cause in ask("points", state(), text=text)["error"]


@pytest.mark.parametrize(
    ("code", "finding"),
    [
        (RIGHT, "correct"),
        ("lr = 0.001\n" + RIGHT, "correct"),
        (RIGHT.replace("history.append((a, b))", "print(step, a, b)"), "correct"),
        (RIGHT.replace("- lr", "+ lr"), "uphill"),
        (None, "frozen-slope"),
    ],
)
def test_a_loop_is_diagnosed(code, finding):
    reply = ask("loop", state(code=code, start=[1, 2]))
    assert reply["finding"] == finding
    assert len(reply["runs"]) == 1 + (finding != "correct")


@pytest.mark.parametrize(
    ("options", "flags"),
    [({"scale": "standard"}, "--scale standard"), ({"optimizer": "newton"}, "--optimizer newton"), ({}, None)],
)
def test_a_plain_loop_is_right_whatever_the_page_is_set_to(options, flags):
    reply = ask("loop", state(code=RIGHT, steps=8, **options))
    notes = [f"Your loop does not follow {flags}, so it is judged without that."] if flags else []
    assert (reply["finding"], [each["text"] for each in reply["ending"][1:]]) == ("correct", notes)


@pytest.mark.parametrize("name", ["houses", "two-classes"])
def test_the_scaffold_lacks_only_the_slope_even_where_the_start_hides_that(name):
    given = ask("points", state(), name=name)["state"]
    given["options"]["steps"] = 8
    assert ask("loop", given)["finding"] == "frozen-slope"
    code = ask("picture", given)["scaffold"].replace("0  # your turn", "grad_a / np.mean(error) * np.mean(error * x)")
    given["options"] |= {"start": [1, 1], "scale": "none"}
    assert ask("loop", given | {"code": code})["finding"] == "correct"


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("print('hi')\nfor", "Line 2: invalid syntax."),
        ("def f():\n    return q\nf()", "Line 2: NameError"),
        ("raise SystemExit", "Line 1: SystemExit"),
        ("a = 1", "no history"),
    ],
)
def test_a_loop_that_fails_is_told_where(code, error):
    assert error in ask("loop", state(code=code))["error"]


def test_only_the_loop_question_runs_code(capsys):
    given = state(code="print('ran')", challenge="mend")
    for question in ("link", "picture", "verdict", "remedy", "copies"):
        assert "ran" not in str(ask(question, given).get("printed"))
    assert capsys.readouterr().out == ""
    assert ask("loop", given)["printed"] == "ran\n"


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (None, "damaged"),
        (state(x=[1, 2]), "damaged"),
        (state(x=[None] * 5), "damaged"),
        (state(names=[1, 2]), "damaged"),
        (state(lr=[1, 2]), "one number"),
        (state(optimizer="adma"), "Did you mean 'adam'?"),
        (state(pins=[{}] * 8), "over the limit"),
    ],
)
def test_a_bad_link_is_refused(given, cause):
    assert cause in ask("link", given)["error"]


def test_the_menus_are_the_registries():
    offered = menus()["parts"]
    for family, usual in ((gd.Optimizer, "gd"), (gd.Loss, "mse"), (gd.Schedule, "constant")):
        names = [part["name"] for part in offered[family.family] if part["listed"]]
        assert names == [name for name, part in family.choices().items() if part.is_built_in()]
        assert names[0] == usual  # the page takes the first for the default


@pytest.mark.parametrize(
    ("name", "failing", "solving"),
    [
        ("arrive", [{"lr": 0.15}, {"lr": 0.28}, {"lr": 0.4, "scale": "standard"}], {"lr": 0.23}),
        ("limit", [{"lr": 0.032}, {"lr": 0.0343}], {"lr": 0.034}),
        ("rescue", [{"lr": 1e-7}, {"lr": 0.1, "scale": "standard", "steps": 999}], {"lr": 0.1, "scale": "standard"}),
    ],
)
def test_challenges_mark_themselves(name, failing, solving):
    scene = menus()["challenges"][name]["scene"] | {"challenge": name}
    tries = [scene | {"options": scene["options"] | each} for each in ({}, *failing, solving)]
    assert [ask("verdict", each)["mark"][0] for each in tries] == [False] * (len(tries) - 1) + [True]


def test_the_loop_to_mend_has_two_mistakes_and_gives_only_hints():
    scene = menus()["challenges"]["mend"]["scene"] | {"challenge": "mend"}
    half = scene["code"].replace("sum", "mean")
    replies = [ask("loop", scene | {"code": code}) for code in (scene["code"], half, RIGHT)]
    assert [each["finding"] for each in replies] == ["sum-not-mean+sequential-update", "sequential-update", "correct"]
    assert [each["mark"][0] for each in replies] == [False, False, True]
    assert [label for label, _ in replies[1]["ending"][0]["pairs"]] == ["Hint"]
