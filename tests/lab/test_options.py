"""Starts, names and refusals."""

import numpy as np
import pytest

import gd_regression as gd


@pytest.mark.parametrize(
    "start", ["3,0.3", "intercept=3, slope=0.3", "b=0.3,a=3", "X=0.3,Intercept=3", [3, 0.3], {"a": 3, "slope": 0.3}]
)
@pytest.mark.parametrize("scale", ["none", "standard", "whiten"])
def test_a_start_is_in_the_datas_units(start, scale):
    (run,) = gd.descend(gd.load("five-points"), 1e-300, steps=1, start=start, scale=scale)
    np.testing.assert_allclose(run.path, [[3, 0.3]] * 2)
    assert run.losses[0] == pytest.approx(3.35 / 5)


def test_endpoints_go_through_the_lowest_and_highest_x():
    (run,) = gd.descend(gd.Dataset([3, 9, 1, 4], [0, 21, 5, 7]), 0.01, steps=1, start="endpoints")
    assert run.path[0].tolist() == [3, 2]


def test_a_random_start_follows_the_seed_and_the_units_but_not_the_scale():
    data = gd.load("houses", x="SquareFeet")
    first, scaled, other = (
        gd.descend(data, 1e-9, steps=1, start="random", seed=seed, scale=scale)[0]
        for seed, scale in [(1, "none"), (1, "whiten"), (2, "none")]
    )
    assert first.path[0].tolist() == scaled.path[0].tolist() != other.path[0].tolist()
    assert 0.01 < first.gaps[0] < 5


def test_without_an_intercept_the_path_still_starts_with_one():
    (run,) = gd.descend(gd.load(intercept=False), "good", start="2")
    assert run.path[0].tolist() == [0, 2]
    assert not run.path[:, 0].any()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"lr": 0}, "above 0"),
        ({"lr": -0.1}, "above 0"),
        ({"lr": float("nan")}, "above 0"),
        ({"lr": "god"}, "'good'"),
        ({"lr": "0.1,0.2"}, "repeat --lr"),
        ({"lr": []}, "at least one"),
        ({"steps": 0}, "--steps"),
        ({"steps": 2.5}, "whole"),
        ({"steps": 10**12}, "limit"),
        ({"steps": 5, "epochs": 5}, "one of them"),
        ({"lr": np.full(100_000, 0.01), "steps": 10**7}, "limit"),
        ({"batch_size": 0}, "--batch-size"),
        ({"ridge": -1}, "--ridge"),
        ({"tolerance": 0}, "--tolerance"),
        ({"scale": "standart"}, "'standard'"),
        ({"driver": "gpu"}, "numba"),
        ({"start": "zero"}, "'zeros'"),
        ({"start": "1,2,3"}, "2 numbers"),
        ({"start": "1,two"}, "Cannot read"),
        ({"start": "slop=1"}, "'slope'"),
        ({"start": "inf,0"}, "finite"),
    ],
)
def test_bad_options_are_refused(options, words):
    with pytest.raises(gd.InputError, match=words):
        gd.descend(gd.load(), **options)


def test_runs_are_named_by_what_sets_them_apart():
    data = gd.load()
    assert [run.name for run in gd.descend(data, [0.01, "good", "95%", 0.01], steps=3)] == [
        "lr=0.01",
        "good",
        "95%",
        "lr=0.01 (2)",
    ]
    race = gd.descend(data, optimizer=["gd", gd.Momentum(0.5)], steps=3)
    assert [run.name for run in race] == ["gd", "momentum:beta=0.5"]
    both = gd.descend(data, 0.01, steps=3) + gd.descend(data, 0.01, steps=3, optimizer="adam")
    assert [run.name for run in both] == ["gd lr=0.01", "adam lr=0.01"]
    assert both["adam lr=0.01"] is both[1]
    assert len({run.name for run in race + race + race}) == 6


@pytest.mark.parametrize("name", ["ten-points", "houses"])
def test_runs_print_within_80_columns_and_escape_their_html(name):
    runs = gd.descend(gd.load(name), [1e-12, "good", "zigzag", 1e9])
    assert max(map(len, repr(runs).splitlines())) <= 80
    assert all(run.verdict in repr(runs) for run in runs)
    named = gd.descend(gd.Dataset({"<b>": [1, 2, 3, 5], "z": [1, 0, 1, 0]}, [1, 2, 2, 4]))
    assert "&lt;b&gt;" in named._repr_html_()
