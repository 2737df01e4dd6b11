from itertools import pairwise

import numpy as np
import pytest
from pictures.picture_checks import wording

import gd_regression as gd
from gd_regression.pictures.animation import Animation
from gd_regression.pictures.layout.axis import Axis
from gd_regression.pictures.panels.projection import Space
from gd_regression.pictures.panels.steps import GapPanel
from gd_regression.pictures.scene import Scene
from gd_regression.pictures.style import PANELS, Style


def scene_of(runs, **options):
    return Animation(runs, Style(**options)).scene


@pytest.mark.parametrize(
    ("source", "options", "titles"),
    [
        ({}, {}, ["The line", "Loss contours"]),
        ({"intercept": False}, {}, ["The line", "Loss curve"]),
        ({"source": "houses", "x": "SquareFeet"}, {}, ["The line", "Loss curve"]),
        ({"source": "houses", "x": "SquareFeet"}, {"lr": 1e-8}, ["The line", "Loss contours"]),
        ({}, {"scale": "standard", "optimizer": "adam", "lr": 0.1}, ["The line", "Loss contours"]),
        ({"source": "square"}, {}, ["The curve", "Loss contours"]),
        ({"source": "plane"}, {}, ["The plane", "Loss contours"]),
        ({"source": "houses"}, {}, ["Predicted against actual", "Coefficients", "Loss contours"]),
    ],
)
def test_the_panels_suit_the_data(source, options, titles):
    panels = scene_of(gd.descend(gd.load(**source), **options)).panels
    assert [panel.title for panel in panels.values()] == [*titles, "Loss", "Gap to the best fit"]


def test_a_schedule_brings_the_rate_panel():
    runs = gd.descend(gd.load(), lr=0.01, steps=20, schedule="cosine")
    assert np.array_equal(scene_of(runs).panels["rate"].trail(runs[0])[:, 1], runs[0].rates)


def test_a_run_that_flies_off_without_diverging_flattens_nothing():
    runs = gd.descend(gd.load(), lr=[0.01, 1e30], steps=9, loss="huber", schedule="cosine")
    assert runs[1].gap > 1e20
    assert scene_of(runs).panels["gap"].y.high < 1e5


def test_the_surface_of_one_parameter_is_its_parabola():
    runs = gd.descend(gd.load(intercept=False))
    assert list(Scene(runs, Style(panels="contours,bowl,gap")).panels) == ["parabola", "gap"]


@pytest.mark.parametrize(
    ("source", "lr", "loss", "cost"),
    [
        ({}, 0.01, "mse", np.square),
        ({"source": "houses", "x": "SquareFeet"}, 1e-8, "mse", np.square),
        ({"source": "outliers"}, 0.01, "mae", np.abs),
    ],
)
def test_each_contour_has_one_loss(source, lr, loss, cost):
    data = gd.load(**source)
    (axes,) = Animation(gd.descend(data, lr=lr, loss=loss, steps=30), Style(panels="contours")).figure().axes
    contours, excesses = axes.collections[1], []
    for path in contours.get_paths():
        a, b = path.vertices.T
        excesses.append(cost(a[:, None] + b[:, None] * data.x[:, 0] - data.y).mean(axis=1))
    assert len(excesses) > 6
    for lower, higher in pairwise(excesses):
        assert np.ptp(higher) < 0.25 * (higher.mean() - lower.mean())


def test_a_narrow_valley_says_that_it_is_stretched():
    runs = gd.descend(gd.load("houses", x="SquareFeet"), lr=1e-8, steps=30)
    figure = Animation(runs, Style(panels="contours")).figure()
    (axes,) = figure.axes
    across, up = np.ptp([axes.get_xlim(), axes.get_ylim()], axis=1) / axes.bbox.size
    (note,) = [text for text in wording(figure) if "stretched" in text]
    assert float(note.split()[-1][:-1]) == pytest.approx(across / up, rel=0.05)


def test_points_hop_on_the_parabola_at_their_own_slope_and_loss():
    runs = gd.descend(gd.load("houses", x="SquareFeet"))
    panel = scene_of(runs).panels["parabola"]
    for run in runs:
        assert panel.trail(run) == pytest.approx(np.column_stack([run.path[:, 1], run.losses]), rel=1e-9, abs=1e-9)


def test_a_slice_shrinks_along_its_axes_as_theory_says():
    data = gd.load("plane")
    design = np.column_stack([np.ones(len(data)), data.x])
    curvatures = np.linalg.eigvalsh(2 * design.T @ design / len(data))[[0, -1]]
    runs = gd.descend(data, lr=0.02, steps=5)
    trail = scene_of(runs).panels["contours"].trail(runs[0])
    assert trail[1:] / trail[:-1] == pytest.approx(np.tile(1 - 0.02 * curvatures, (5, 1)))


def test_runs_of_different_scalings_and_lengths_meet_in_the_datas_units():
    data = gd.load()
    runs = gd.descend(data, lr=0.01, steps=9) + gd.descend(data, lr=0.1, steps=4, scale="standard")
    scene = scene_of(runs)
    for run in runs:
        assert scene.panels["contours"].trail(run) == pytest.approx(run.path)
    assert scene.rows(runs[1]).tolist() == [0, 1, 2, 3, 4, 4, 4, 4, 4, 4]


def test_ridge_keeps_a_column_that_its_neighbour_leaves_out():
    x = np.random.default_rng(0).normal(size=(20, 3))
    data = gd.Dataset(np.column_stack([x[:, 0], 2 * x[:, 0], x[:, 1:]]), x.sum(axis=1) + 1)
    runs = gd.descend(data, lr=0.05, steps=9) + gd.descend(data, lr=0.05, steps=9, ridge=0.1)
    dots = scene_of(runs).panels["coefficients"].marks(runs[0], np.array([-1]))[-1].xy[0, ::-1, 0]
    assert dots == pytest.approx(np.insert(runs[0].coefficients, 1, 0) * data.x.std(axis=0))


def test_a_lone_run_shows_its_residuals():
    data = gd.load()
    runs = gd.descend(data, lr=0.01, steps=3)
    (xy,) = [mark.xy for mark in scene_of(runs).panels["fit"].marks(runs[0], np.array([3])) if mark.kind == "sticks"]
    assert xy[0, 1::2, 1] - xy[0, ::2, 1] == pytest.approx(runs[0].predict(data.x) - data.y)


def test_a_perfect_plane_passes_through_its_points():
    x = np.random.default_rng(0).normal(size=(9, 2))
    runs = gd.descend(gd.Dataset(x, 1 + x @ [2, -3]), lr="good")
    panel = scene_of(runs).panels["fit"]
    residuals = panel.marks(runs[0], np.array([-1]))[1].xy[0]
    assert residuals == pytest.approx(np.repeat(panel.place(runs.data.points), 2, axis=0), abs=1e-5)


def test_segments_are_cut_at_the_floor_and_the_ceiling():
    space = Space(*[Axis("", 0, 1)] * 3)
    cut = space.segments(np.array([[0, 0, -1.0], [0, 0, 2]]), np.array([[1, 1, 3.0], [1, 1, 2]]))
    assert cut[:2] == pytest.approx(space.project(np.array([[0.25, 0.25, 0], [0.5, 0.5, 1]])))
    assert np.isnan(cut[2:]).all()


def test_a_robust_run_has_least_squares_beside_its_own_target():
    data = gd.load("outliers")
    figure = Animation(gd.descend(data, lr=0.01, steps=5, loss="huber"), Style(panels="fit")).figure()
    slopes = {line.get_label(): np.polyfit(*line.get_xydata().T, 1)[0] for line in figure.axes[0].lines}
    assert slopes["least squares"] == pytest.approx(np.polyfit(data.x[:, 0], data.y, 1)[0])
    assert slopes["exact fit"] == pytest.approx(1.5, abs=0.2)


def test_many_points_become_a_density_that_keeps_a_lone_outlier():
    x, y = np.random.default_rng(0).normal(size=(2, 100_000))
    x[0], y[0] = 9, 30
    (axes,) = Animation(gd.descend(gd.Dataset(x, y), lr=0.1, steps=2), Style(panels="fit")).figure().axes
    opacity = axes.images[0].get_array()[..., 3]
    column, row = (axes.transLimits.transform((9, 30)) * opacity.shape[::-1]).astype(int)
    assert opacity[row, column] > 0.2
    assert max(len(line.get_xdata()) for line in axes.lines) < 1000


def test_hundreds_of_runs_show_as_twelve_each_with_its_own_colour_and_shape():
    runs = gd.descend(gd.load(), lr=np.geomspace(1e-4, 0.05, 200), steps=5)
    scene = scene_of(runs)
    assert (scene.runs[0], scene.runs[-1]) == (runs[0], runs[199])
    assert "12 of 200 runs" in scene.settings
    assert [len(set(cue)) for cue in zip(*scene.pens, strict=True)] == [12, 12]


@pytest.mark.parametrize("seed", range(12))
def test_the_window_holds_the_start_and_the_optimum_in_any_units(seed):
    random = np.random.default_rng(seed)
    width, (unit, y_unit) = random.choice([1, 1, 2, 4]), 10.0 ** random.uniform(-9, 12, 2)
    x = random.normal(size=(20, width)) + random.choice([0, 3, 1e4])
    data = gd.Dataset(x * unit, (x.sum(axis=1) + random.normal(size=20)) * y_unit, test_size=0.2)
    start, scale = random.choice(["zeros", "random"]), random.choice(["none", "standard", "whiten"])
    runs = gd.descend(data, lr=["50%", "102%", "900%"], steps=200, start=str(start), scale=str(scale))
    scene = scene_of(runs)
    for name in PANELS:
        panel = scene.panel(name)
        x_axis, y_axis, _ = panel.view(320, 300)
        for run in runs:
            trail = panel.trail(run)
            marks = [mark.xy[0] for mark in panel.marks(run, np.array([0])) if mark.kind in ("dots", "tags")]
            points = np.vstack(marks + ([] if trail is None else [trail[:1]]))
            if name == "contours":
                points = np.vstack([points, panel.slice.centre])
            shares = np.array([x_axis.share(points[:, 0]), y_axis.share(points[:, 1])])
            assert ((shares >= 0) & (shares <= 1)).all(), name


def test_a_lone_blow_up_is_followed_far_and_the_steps_end_with_it():
    runs = gd.descend(gd.load(), 50.0, steps=10_000)
    panel = GapPanel(runs)
    assert runs[0].finite_rows < panel.x.high < 2 * runs[0].finite_rows
    assert runs[0].gap > panel.y.high > 1e30
