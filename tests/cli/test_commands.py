"""Exit statuses, refusals, help and plugins."""

import subprocess
import sys
from pathlib import Path

import pytest

import gd_regression as gd
from gd_regression.data.examples import EXAMPLES
from gd_regression.jobs.config.lessons import lessons
from gd_regression.jobs.config.settings import EVERY, OPTIONS, flag
from gd_regression.pictures.style import PANELS

PLUGIN = """
from dataclasses import dataclass
import gd_regression as gd

print("loading")
SHARE = 0.5

@dataclass(frozen=True)
class Timid(gd.Optimizer):
    caution: float = 1.0

    def start(self, params):
        return ()

    def direction(self, gradient, params, state, step):
        return SHARE * gradient / self.caution, state
"""


def test_a_diverged_run_is_a_finding_and_its_json_is_strict(cli):
    (run,) = cli("run", "--lr", 1e6, "--test-size", 0.2, "--json").json["runs"]
    assert (run["verdict"], run["predicted_steps"]) == ("diverged", None)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("rnu", "Did you mean 'run'"),
        ("homes.csv", "gd-regression run homes.csv"),
        ("run --stesp 3", "--steps"),
        ("run --steps 3 --steps 4", "takes one value"),
        ("run --lr 0.01 0.02", "repeat it"),
        ("run homes.csv --x Area Town", "Repeat an option"),
        ("run --lr 0", "above 0"),
        ("run --steps many", "--steps cannot be 'many'"),
        ("run --test-size 20", "between 0 and 1"),
        ("run --ridge -1", "--ridge"),
        ("run --steps 3 --epochs 3", "one of them"),
        ("run --size 4096x4096", "Lower --size"),
        ("run --explain 500", "Lower --explain"),
        ("run --out=", "takes a path"),
        ("run --out homes.csv", "not a folder"),
        ("run --out homes.csv/below", "Cannot write"),
        ("run --out " + "n" * 300, "Cannot write"),
        ("run " + "n" * 5000, "no file"),
        ("run gone.csv", "Check the path"),
        ("run ten-pionts", "Did you mean 'ten-points'"),
        ("run configs/optimizers.toml", "the lesson 'optimizers'"),
        ("run .", "Cannot open"),
        ("run homes.csv", "--y"),
        ("run homes.csv --data homes.csv", "Two tables"),
        ("run --plugin gone.py", "not a file"),
        ("animate", "-o descent.gif"),
        ("animate -o film.avi", ".gif"),
        ("animate -o homes.csv/film.gif", "Cannot write"),
        ("fit", "SOURCE"),
        ("fit ten-points --lr 0.1 --lr 0.2", "one descent"),
        ("fit ten-points --line 1,2,3", "needs 2 numbers"),
        ("fit ten-points --at many", "--at many"),
        ("fit ten-points --save models/", "not a file"),
        ("fit homes.csv --y Price --save homes.csv", "the input itself"),
        ("fit ten-points --out o --save o/results.json", "two different outputs"),
        ("fit ten-points --save a.toml --save-config a.toml", "two different outputs"),
    ],
    ids=lambda value: value[:40],
)
def test_bad_input_is_refused_before_any_training(words, message, refused, homes, monkeypatch):
    for name in ("selection.stopping.train", "self_tuned.train_until"):
        monkeypatch.setattr(f"gd_regression.lab.{name}", lambda *_: pytest.fail("trained"))
    assert message in refused(*words.split())


def test_an_option_may_be_spelt_like_its_key(cli):
    assert cli("run", "--batch_size", 5, "--epochs", 2, "--lr", 0.01, "--json").json["runs"][0]["steps"] == 4


def test_animate_writes_the_one_file_that_a_config_names(cli, write, files):
    outcome = cli("animate", write("c.toml", 'output = "last.svg"\nout = "unused"\nsteps = 3'))
    assert outcome.status == 0
    assert "overshoot" in outcome.out
    assert set(files()) == {"c.toml", "last.svg", ".last.svg.gd-regression"}


@pytest.mark.parametrize("command", EVERY)
def test_help_names_every_option_of_its_command_and_help_all_explains_them(command, cli):
    flags = {flag(key) for key, option in OPTIONS.items() if command in option.commands}
    brief, full = cli(command, "--help"), cli(command, "--help-all")
    assert brief.status == full.status == 0
    assert max(map(len, (brief.out + full.out).splitlines())) <= 80
    assert len(brief.out.splitlines()) <= 60
    assert flags <= set(brief.out.replace(",", " ").split())
    explained = {word for line in full.out.splitlines() if line.startswith("  -") for word in line.split()[:2]}
    assert explained & set(map(flag, OPTIONS)) == flags


def test_help_names_every_part_panel_example_and_lesson(cli):
    names = {*gd.Optimizer.choices(), *gd.Schedule.choices(), *gd.Loss.choices(), *PANELS, *EXAMPLES, *lessons()}
    assert names <= set(cli("run", "--help").out.replace(",", " ").split())


def test_the_bare_command_lists_the_examples_and_lessons(cli):
    assert {*EXAMPLES, *lessons()} <= set(cli().out.split())
    assert "...\n" not in cli().out.partition("Commands:")[2]
    assert cli("--version").out == f"gd-regression {gd.__version__}\n"


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        ("--version", "numpy pydantic traceback"),
        ("--help", "pydantic pyarrow scipy matplotlib"),
        ("run --help", "pyarrow scipy matplotlib"),
        ("run --no-pictures", "pyarrow scipy matplotlib jinja2 gd_regression.lab.explain"),
        ("fit homes.csv --y Price --no-pictures", "matplotlib pandas numba jinja2 tqdm scipy.stats scipy.optimize"),
    ],
)
def test_nothing_heavy_is_imported_needlessly(words, unwanted, homes):
    code = "import sys; from gd_regression.cli.main import main; assert not main(); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code, *words.split()], capture_output=True, text=True, check=True)
    assert not set(unwanted.split()) & set(done.stdout.splitlines()[-1].split())


def test_a_plugins_part_can_be_named_and_replayed(cli, write, monkeypatch):
    monkeypatch.setattr(gd.Optimizer, "registry", dict(gd.Optimizer._known()))
    plugin = ("--plugin", write("parts.py", PLUGIN), "--json")
    own = cli("run", *plugin, "--optimizer", "timid:caution=2", "--lr", 0.04, "--steps", 9, "--out", "o").json["runs"]
    plain = cli("run", "--lr", 0.01, "--steps", 9, "--json").json["runs"]
    assert own[0]["coefficients"] == pytest.approx(plain[0]["coefficients"])
    assert cli("run", "o", *plugin).json["runs"] == own
    assert not Path("__pycache__").exists()


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("x = 1\ny = z", "line 2, failed with NameError"),
        ("def (", "SyntaxError"),
        ("raise SystemExit(0)", "SystemExit"),
    ],
)
def test_a_broken_plugin(code, message, refused, write):
    assert message in refused("run", "--plugin", write("parts.py", code))
