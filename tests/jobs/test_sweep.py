"""The command as users meet it: what it prints and writes, and what it refuses."""

import csv
import json
import shlex
import tracemalloc

import numpy as np
import pytest

import gd_regression as gd
from gd_regression.cli.main import main
from gd_regression.lab.scan import MOST_BANDS, bands

QUICK = {"count": 30, "steps": 200}


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("source", "typed"),
    [
        ("ten-points", ""),
        ("houses", "--y Price --x SquareFeet --x Location --test-size 0.2 --seed 3"),
        ("ten-points", "--optimizer adam:beta1=0.8 --steps 600"),
        ("ten-points", "--schedule cosine:end=0.1 --loss half-mse --ridge 0.5 --start=-1,2 --tolerance 1e-8"),
        ("outliers", "--loss huber:delta=2 --no-intercept --epochs 300"),
    ],
)
def test_the_printed_options_converge_when_pasted_into_run(source, typed, capsys):
    assert main(["sweep", source, *shlex.split(typed), "--count", "40", "--no-pictures", "--out", "swept"]) == 0
    pasted = shlex.split(capsys.readouterr().out.splitlines()[-1])
    assert main(["run", source, *pasted, "--json", "--no-pictures"]) == 0
    (run,) = json.loads(capsys.readouterr().out)["runs"]
    (promised,) = gd.sweep("swept/results.json").to_dict()["runs"]
    assert run["verdict"] == "converged"
    assert run | {"name": ""} == promised | {"name": ""}


def test_an_option_that_overrides_a_config_is_carried(tmp_path):
    (tmp_path / "lesson.toml").write_text('optimizer = "adam"\nscale = "standard"\nlr = [0.1, 0.2]\n')
    result = gd.sweep("lesson.toml", optimizer="gd", scale="none", count=30)
    (run,) = gd.run("lesson.toml", **result.keywords).runs
    assert (run.verdict, run.gap) == ("converged", result.recommended.gap)


def test_the_folder_holds_every_run_and_every_picture(tmp_path):
    options = {"optimizer": ["gd", "momentum"], "vary": "beta=0:0.9:3", "range_test": True}
    gd.sweep(out="here", **options, **QUICK)
    names = {path.name for path in (tmp_path / "here").glob("[!.]*")}
    assert names == {"results.json", "sweep.csv", "sweep.png", "race.png", "map.png", "range-test.png"}
    rows = list(csv.DictReader((tmp_path / "here/sweep.csv").read_text().splitlines()))
    assert len(rows) == 30 * (2 + 3)
    assert all(bool(row["arrived_at"]) == (row["verdict"] == "converged") for row in rows)


def test_nothing_is_printed_or_written_unasked(tmp_path, capsys):
    gd.sweep(**QUICK).figure()
    assert capsys.readouterr() == ("", "")
    assert not list(tmp_path.iterdir())


def test_the_picture_draws_theory_over_the_measurements():
    result = gd.sweep()
    gaps, _, edge = result.figure().axes
    lines = {line.get_label(): line for line in gaps.lines}
    assert 10 ** lines["limit"].get_xdata()[0] == pytest.approx(0.0342259, rel=1e-5)
    assert 10 ** lines["1/λmax"].get_xdata()[0] == pytest.approx(0.0342259 / 2, rel=1e-5)
    assert 10 ** lines["fastest"].get_xdata()[0] == pytest.approx(0.0338983, rel=1e-5)
    clear = lines["gd"].get_ydata() > 1e-10
    np.testing.assert_allclose(lines["gd"].get_ydata()[clear], lines["theory"].get_ydata()[clear], rtol=1e-3)
    assert [patch.get_label() for patch in edge.patches] == ["slow", "converged", "oscillating", "diverged"]


def test_mini_batches_get_a_band_and_no_theory():
    result = gd.sweep("noisy-line", batch_size=8, repeats=3, count=30, steps=400)
    (axes,) = result.figure().axes
    assert "theory" not in [line.get_label() for line in axes.lines]
    assert [band.get_label() for band in axes.collections] == ["seeds"]
    assert not result.to_dict()["recommended"]["arrives"]
    assert "Batch noise" in " ".join(repr(result).split())


def test_a_hopeless_valley_is_told_to_scale():
    text = " ".join(repr(gd.sweep("houses", y="Price", scale="none", **QUICK)).split())
    assert "No rate arrives" in text
    assert "--scale standard" in text


def test_no_rate_is_recommended_when_all_diverge():
    result = gd.sweep(lr_range="1,10", **QUICK)
    assert result.recommended is result.to_dict()["recommended"] is result.measured_limit is None
    assert "even the lowest diverges" in repr(result)


def test_heavy_momentums_fastest_rate_is_among_the_quickest_measured():
    sweep = gd.sweep(optimizer="momentum", scale="none").best
    (run,) = gd.descend(gd.load(), sweep.curvature.fastest, optimizer="momentum")
    assert run.arrived_at < 1.1 * sweep.arrivals.min()


@pytest.mark.parametrize(
    "options",
    [{"steps": 1}, {"lr_range": "1,10"}, {"lr_range": "1e-40,1e40"}, {"start": "1,2"}, {"lr_range": "50%,110%"}],
)
def test_odd_sweeps_still_draw(options):
    exact_line = gd.Dataset([1, 2, 3], [3, 5, 7])
    result = gd.sweep(exact_line, **{"count": 5, "steps": 20} | options, vary="beta=0:0.9:2", range_test=True)
    assert all(result.figure(name).axes for name in ("sweep", "map", "range-test"))
    assert json.loads(result.to_json())["sweeps"][0]["count"] == 5
    assert "verdict" in repr(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": 10**9}, "1,000,000,000 runs is over the limit of 1,000,000"),
        ({"count": 900_000, "steps": 10**6}, "900,000,000,000 updates"),
        ({"count": 1}, "--count must be"),
        ({"repeats": 5000, "batch_size": 2}, "5,000 passes"),
        ({"repeats": 3}, "--batch-size"),
        ({"lr_range": "0.1,0.01"}, "lower rate, then a higher"),
        ({"lr_range": "0,1"}, "two rates above 0"),
        ({"lr_range": 5}, "two rates above 0"),
        ({"lr_range": "1e-200,1e200", "range_test": True}, "400 powers of ten"),
        ({"vary": "beta"}, "KEY=LOW:HIGH"),
        ({"vary": "beta=0:1"}, "below 1"),
        ({"vary": "beta=0.9:0"}, "lower number to a higher"),
        ({"vary": "beta=0:0.9", "optimizer": "adam"}, "beta1"),
        ({"vary": "batch-size=0.5:3"}, "whole number"),
    ],
)
def test_refusals_name_the_cause(options, message):
    with pytest.raises(gd.InputError, match=message):
        gd.sweep(**options)


def test_too_many_errors_are_refused():
    x = np.linspace(0, 1, 100_000)
    with pytest.raises(gd.InputError, match="500,000,000,000 errors"):
        gd.sweep(gd.Dataset(x, x**2), loss="huber", count=5000)


def test_memory_does_not_grow_with_the_paths():
    tracemalloc.start()
    sweep = gd.sweep(count=12_000, steps=1000).best
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(sweep.gaps) == 12_000
    assert peak < 150e6  # the paths and their rates alone would take 288 MB


@pytest.mark.parametrize("seed", range(20))
def test_bands_are_few_and_cover_every_rate(seed):
    random = np.random.default_rng(seed)
    count = random.integers(2, 400)
    rates, codes = np.arange(1.0, count + 1), random.integers(0, 5, count)
    found = bands(rates, codes)
    assert len(found) <= MOST_BANDS
    assert [band.low for band in found] == [1, *(band.high + 1 for band in found[:-1])]
    assert found[-1].high == count


def test_a_map_of_newtons_stride_trains_each_value_as_run_would():
    options = {"loss": "log-cosh", "scale": "standard", "steps": 30}
    (found,) = gd.sweep("outliers", optimizer="newton", vary="stride=1:2", count=6, **options).maps
    for row, stride in enumerate((1, 2)):
        (run,) = gd.descend(gd.load("outliers"), found.rates[0], optimizer=f"newton:stride={stride}", **options)
        assert found.scan.gaps[row, 0] == pytest.approx(run.gap, rel=1e-9)
