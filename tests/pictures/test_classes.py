"""The pictures of two classes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pictures.picture_checks import faults
from scipy.special import expit

import gd_regression as gd
from gd_regression.pictures.animation import Animation
from gd_regression.pictures.film.render import Film
from gd_regression.pictures.scene import Scene
from gd_regression.pictures.stills.fit import CalibrationPanel, fit_still
from gd_regression.pictures.style import Style

ROWS = np.array([0, 7, 40])


def marks(data, kind):
    runs = gd.descend(data, [0.3, 0.1], loss="logistic", steps=40)
    panel = Scene(runs, Style()).panels["fit"]
    return runs[0], panel, next(mark.xy for mark in panel.marks(runs[0], ROWS) if mark.kind == kind)


def test_one_feature_shows_the_sigmoid():
    run, _, xy = marks(gd.load("exam"), "line")
    a, b = run.path[ROWS].T[..., None]
    assert_allclose(xy[..., 1], expit(a + b * xy[..., 0]))


@pytest.mark.parametrize(("example", "slack"), [("two-classes", 1e-12), ("ring", 0.005)])
def test_two_features_show_where_the_classes_are_equally_likely(example, slack):
    run, _, xy = marks(gd.load(example), "edges")
    assert np.isnan(xy[0]).all()  # at the start, that is everywhere
    ends = xy[-1][~np.isnan(xy[-1, :, 0])]
    assert_allclose(run.predict(ends), 0.5, atol=slack)
    assert np.ptp(ends, axis=0).max() > 2


def test_more_features_show_each_row_s_probability():
    random = np.random.default_rng(0)
    x = random.normal(size=(60, 4))
    run, _, xy = marks(gd.Dataset(x, x[:, 0] + random.logistic(size=60) > 0), "cloud")
    assert_allclose(xy[-1, :, 1], run.predict(x))
    assert_allclose(expit(xy[-1, :, 0]), run.problem.minimum.predict(x))


def test_a_fit_shows_the_share_of_events_against_the_probability():
    result = gd.fit("exam")
    panel = fit_still(result.answer, result.data, Style(), None).panels[1]
    chances, order = result.predict(result.data.x), np.argsort(result.data.x[:, 0], kind="stable")
    assert isinstance(panel, CalibrationPanel)
    assert_allclose(panel.place(result.data.points)[0], [chances[order[:8]].mean(), result.data.y[order[:8]].mean()])


def test_classes_that_separate_show_growth_and_no_minimum(tmp_path):
    runs = gd.descend(gd.Dataset([[1, 0], [2, 1], [3, 5], [4, 2]], [0, 0, 1, 1]), 0.1, loss="logistic", steps=30)
    scene = Scene(runs, Style())
    assert list(scene.panels) == ["fit", "size", "loss"]
    assert_allclose(scene.panels["size"].values(runs[0]), np.linalg.norm(runs[0].path[:, 1:], axis=1))
    assert faults(Animation(runs).figure()) == []
    Animation(runs).save(tmp_path / "page.html")
    assert "separate" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_film_keeps_the_time_axis_under_the_still_training_curves():
    result = gd.run("exam", lr=0.5, steps=400, test_size=0.25, panels="held-out,gap")
    film = Film(result.animation.scene)
    next(film.frames())
    held_out, gap = (axes.get_xlim()[1] for axes in film.grid.figure.axes[:2])
    assert gap < 400 < held_out
