"""No label overlaps another or is cut off, and each says what it should."""

import numpy as np
import pytest
from pictures.picture_checks import faults, wording

import gd_regression as gd
from gd_regression.data.examples import EXAMPLES
from gd_regression.pictures.animation import Animation
from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.layout.text import fitted, width
from gd_regression.pictures.style import PANELS, Style

OPTIMIZERS = [f"adam:beta1=0.8{digit}2345,beta2=0.98765,eps=1e-7" for digit in range(10)] + ["gd", "momentum"]
LONG = "Ελληνικά Цена 价格 and a name that goes on and on and on and on and on and on and on, number "


def awkward(columns):
    x = np.random.default_rng(0).normal(size=(30, columns))
    names = [f"{LONG}{place}" for place in range(columns)]
    return gd.Dataset(1e5 * (x - 9), 1e5 * (x.sum(axis=1) - 9), names=names, target=LONG + "y", test_size=0.2)


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_examples(example):
    assert faults(Animation(gd.descend(gd.load(example), loss=EXAMPLES[example].loss)).figure()) == []


@pytest.mark.parametrize(("columns", "size"), [(1, None), (2, "small"), (2, "slide"), (14, None), (1, "300x300")])
def test_twelve_runs_and_long_names(columns, size):
    runs = gd.descend(awkward(columns), lr=0.1, optimizer=OPTIMIZERS, steps=3, scale="standard")
    assert faults(Animation(runs, Style(size=size)).figure()) == []


def test_every_panel_at_once():
    runs = gd.descend(gd.load("houses", x=["SquareFeet", "Age"], test_size=0.2))
    assert faults(Animation(runs, Style(panels=list(PANELS))).figure()) == []


def test_long_and_short_tick_labels_do_not_meet_on_a_3d_box():
    x = np.array([(-1.5, -1), (-1.5, 2), (1.5, -1), (1.5, 2)])
    runs = gd.descend(gd.Dataset(1e6 * x, x @ [1, 0.5]), lr="good", steps=1)
    assert faults(Animation(runs, Style(panels="fit", size="460x340")).figure()) == []


def test_names_stay_plain_text(tmp_path):
    name = r"$\frac <b>_1$"
    animation = Animation(gd.descend(gd.Dataset({name: [1, 2, 4]}, [1, 3, 4], target="a\nb"), lr=0.01, steps=2))
    assert {name, "a b"} <= set(wording(animation.figure()))
    assert "<b>" not in animation.save(tmp_path / "still.svg").read_text(encoding="utf-8")


def test_the_legend_gives_rate_and_verdict():
    runs = gd.descend(gd.load())
    words = wording(Animation(runs).figure())
    for run, verdict in zip(runs, ["slow", "converged", "diverged"], strict=True):
        assert words[words.index(run.name) + 1] == f"rate {run.lr:.4g}, {verdict}"


def test_dates_show_as_dates_and_the_slope_is_per_day():
    days = np.datetime64("2019-06-01") + np.arange(0, 1400, 50)
    runs = gd.descend(gd.Dataset({"Day": days}, np.arange(28.0) % 9 + np.arange(28)))
    figure = Animation(runs).figure()
    assert "slope b (per day)" in wording(figure)
    ticks = {tick.get_text(): tick.get_position()[0] for tick in figure.axes[0].get_xticklabels()}
    assert ticks["2021"] == np.datetime64("2021-01-01").astype(int)


@pytest.mark.parametrize("seed", range(40))
def test_tick_labels_read_as_their_places(seed):
    random = np.random.default_rng(seed)
    span = 10 ** random.uniform(-60, 60) if seed % 2 else 10 ** random.uniform(-4, 8)
    low = span * random.choice([-1e6, -0.4, 0, 30, 1e9])
    places, labels = Axis("", low, low + span).ticks(300, upright=bool(seed % 3))
    assert places
    read = [float(label.replace("−", "-").replace(",", "")) for label in labels]
    assert read == pytest.approx(places, rel=0, abs=1e-4 * span)


@pytest.mark.parametrize("ratio", [12, 31, 80, 101, 1e4])
def test_a_log_axis_has_ticks_of_one_digit(ratio):
    places, _ = Axis("", 1.15, 1.15 * ratio, "log").ticks(280, upright=True)
    assert len(places) >= 2
    assert places == [float(f"{place:.0e}") for place in places]


@pytest.mark.parametrize("days", [0.001, 0.2, 1.2, 3, 40, 400, 40_000])
def test_dates_have_ticks_at_any_span(days):
    places, labels = Axis("", 19_000.3, 19_000.3 + days, "date").ticks(400, upright=False)
    assert len(set(labels)) >= 2
    assert np.datetime64(labels[0].replace(" ", "T"), "s").astype(int) == round(places[0] * 86_400)


def test_a_long_name_keeps_both_its_ends():
    short = fitted(LONG + "17", 200, 13)
    assert short.startswith("Ελλη")
    assert short.endswith("17")
    assert 150 < width(short, 13) <= 200


def test_times_without_a_date_show_none():
    assert Axis("", -0.01, 0.6, "clock").ticks(300, upright=False)[1] == ["00:00", "03:00", "06:00", "09:00", "12:00"]
