"""A remedy, followed to the letter, does what it says, and changes no more than it must."""

import json
import shlex

import pytest

import gd_regression as gd
from gd_regression.cli.main import main
from gd_regression.lab.advice import remedies

CASES = [
    ("ten-points", {"lr": 0.0154, "steps": 100}, {"steps"}),
    ("ten-points", {"lr": 0.01, "steps": 1}, {"steps"}),
    ("ten-points", {"lr": 0.01, "steps": 40, "optimizer": "momentum"}, {"steps"}),
    ("plane", {"lr": 1.3, "steps": 400, "optimizer": "radam"}, {"steps"}),
    ("ten-points", {"lr": 0.1, "steps": 100}, {"lr", "steps"}),
    ("ten-points", {"lr": 0.001, "steps": 100, "optimizer": "adam", "ridge": 0.1}, {"lr", "steps"}),
    ("houses", {"lr": 0.01, "steps": 100}, {"lr", "steps", "scale"}),
    ("five-points", {"lr": 0.01, "schedule": "plateau"}, {"lr", "steps", "scale"}),
    ("outliers", {"lr": 0.1, "loss": "mae"}, {"lr", "steps", "scale", "schedule"}),
    ("noisy-line", {"lr": 0.01, "optimizer": "lion", "scale": "standard"}, {"lr", "steps", "schedule"}),
    ("ten-points", {"lr": 0.01, "optimizer": "adamw:weight_decay=2"}, {"lr", "steps", "optimizer"}),
]


@pytest.mark.parametrize(("name", "options", "changes"), CASES)
def test_a_remedy_arrives_and_changes_only_this(name, options, changes):
    data = gd.load(name)
    (run,) = gd.descend(data, **options)
    (advised,) = gd.descend(data, **run.remedy.options)
    assert run.remedy.verdict == advised.verdict == "converged"
    assert run.remedy.gap == pytest.approx(advised.gap, rel=1e-6, abs=1e-14)
    assert {key for key, value in run.remedy.options.items() if value != run.settled.keywords()[key]} == changes
    assert advised.remedy is None


@pytest.mark.parametrize("options", [{"lr": 0.05}, {"lr": 5.0}, {"lr": 1e-5, "optimizer": "adam"}])
def test_batches_are_kept_and_their_floor_is_named(options):
    data = gd.load("noisy-line")
    (run,) = gd.descend(data, batch_size=4, epochs=20, **options)
    (advised,) = gd.descend(data, **run.remedy.options)
    assert (advised.verdict, advised.gap) == (run.remedy.verdict, run.remedy.gap)
    assert advised.gap < min(run.gap, 0.01)
    assert run.remedy.options["batch_size"] == 4
    assert "epochs" in run.remedy.options


def test_batches_give_way_only_when_they_can_get_no_closer():
    data = gd.load("noisy-line")
    (run,) = gd.descend(data, 0.01, batch_size=1, steps=30_000, schedule="cosine", scale="standard", driver="numpy")
    assert (run.verdict, run.remedy.verdict) == ("stalled", "converged")
    assert run.remedy.options["batch_size"] == len(data)


def test_where_nothing_arrives_the_closest_is_given():
    data = gd.load()
    (run,) = gd.descend(data, 1e-4, steps=10, tolerance=1e-25)
    (advised,) = gd.descend(data, **run.remedy.options)
    assert (run.remedy.verdict, run.remedy.gap) == (advised.verdict, advised.gap)
    assert advised.verdict != "converged"
    assert advised.gap < 1e-9


@pytest.mark.parametrize(
    "typed",
    [
        "houses --lr 0.01",
        "outliers --lr 9 --loss mae --epochs 5 --batch-size 8",
        "outliers --lr 9 --loss mae --epochs 5",
        "sparse --lr 9 --loss mae --epochs 5 --batch-size 1000",
    ],
)
def test_the_printed_flags_give_the_remedy_in_the_json(typed, capsys, tmp_path, monkeypatch):
    def first_run(words):
        assert main(["run", *words, "--json", "--no-pictures"]) == 0
        return json.loads(capsys.readouterr().out)["runs"][0]

    monkeypatch.chdir(tmp_path)
    source, *words = typed.split()
    run = first_run(typed.split())
    advised = shlex.split(run["advice"][run["advice"].index("--lr") :].replace(",", ";").split(";")[0])
    flags = dict(zip(words[::2], words[1::2], strict=True)) | dict(zip(advised[::2], advised[1::2], strict=True))
    again = first_run([source, *(word for pair in flags.items() for word in pair)])
    assert again["verdict"] == run["remedy"]["verdict"]
    assert again["gap"] == pytest.approx(run["remedy"]["gap"], rel=1e-6)


def test_no_remedy_is_looked_for_until_it_is_asked_for(monkeypatch):
    monkeypatch.setattr(remedies.Ladder, "remedy", lambda *_: pytest.fail("searched"))
    assert gd.descend(gd.load("outliers"), 0.1, loss="mae", steps=50)[0].finding


def test_no_remedy_ends_further_off_than_more_steps_were_seen_to():
    data, options = gd.load("noisy-line"), {"lr": 0.02, "batch_size": 1, "average_from": 1000}
    (run,) = gd.descend(data, steps=3000, **options)
    assert run.remedy.gap <= gd.descend(data, steps=6000, **options)[0].gap


@pytest.mark.parametrize("schedule", ["linear:warmup=50", "cosine:warmup=80", "step:warmup=50"])
def test_more_steps_are_not_promised_to_a_run_whose_schedule_they_would_stretch(schedule):
    (run,) = gd.descend(gd.load(), 0.05, steps=50, schedule=schedule, scale="standard")
    assert gd.descend(gd.load(), **run.remedy.options)[0].verdict == run.remedy.verdict == "converged"
