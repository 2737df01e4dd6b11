"""A schedule's printed formula, worked as a reader would, gives the rates that the run used."""

import math
import re

import pytest

import gd_regression as gd

STEPS = 41
FUNCTIONS = {"cos": math.cos, "floor": math.floor, "mod": math.fmod, "π": math.pi}


def formulas(**options):
    (run,) = gd.descend(gd.load("ten-points"), lr=0.01, steps=STEPS, **options)
    return run, dict(gd.explain(run).formulas().pairs)


def worked(text, **letters):
    formula = re.search(r"rate = ([^;]*?), where", text)[1]
    for sign, python in {"·": "*", "−": "-", "^": "**", "√2": "2**0.5"}.items():
        formula = formula.replace(sign, python)
    return eval(formula, FUNCTIONS | {"lr": 0.01} | letters)


@pytest.mark.parametrize(
    "schedule",
    [
        *("step", "exponential", "inverse-time", "linear", "cosine", "restarts", "cyclic", "one-cycle", "silver"),
        *("step:every=7,gamma=0.5", "exponential:gamma=0.9,floor=0.1", "inverse-time:decay=0.3,power=0.5"),
        *("linear:end=0.3", "cosine:end=0.2", "restarts:period=6,end=0.1", "cyclic:period=9", "one-cycle:rise=0.5"),
    ],
)
def test_the_formula_gives_every_rate(schedule):
    run, lines = formulas(schedule=schedule)
    twos = [(count & -count).bit_length() - 1 for count in range(1, STEPS + 1)]
    assert [worked(lines["schedule"], k=k, v=twos[k]) for k in range(STEPS)] == pytest.approx(run.rates[1:], rel=1e-5)


def test_a_warmup_and_a_length_are_spelt_out():
    run, lines = formulas(schedule="cosine:warmup=5,length=20,end=0.1")
    assert lines["schedule"].startswith("rate = lr·t/5 in the warmup, for updates t = 1 to 5; then")
    assert lines["schedule"].endswith("since the warmup, up to 20")
    later = [worked(lines["schedule"], k=min(k, 20)) for k in range(STEPS - 5)]
    assert [0.01 * t / 5 for t in range(1, 6)] + later == pytest.approx(run.rates[1:])


def test_growing_periods_are_spelt_out():
    run, lines = formulas(schedule="restarts:period=6,growth=2")
    assert "starts at 6 and grows 2-fold" in lines["schedule"]
    rates = [worked(lines["schedule"], j=j, T=period) for period in (6, 12, 24) for j in range(period)]
    assert rates[:STEPS] == pytest.approx(run.rates[1:])


def test_n_is_defined():
    assert formulas()[1]["n"] == "the number of rows, 10"
    assert formulas(batch_size=4)[1]["n"] == "the number of rows in the batch, 4, or 2 in an epoch's last"
    assert "schedule" not in formulas()[1]
