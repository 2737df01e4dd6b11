"""The figures that a course draws, and marks that agree with the numbers at their step."""

import numpy as np
import pytest
from pictures.picture_checks import decoded, faults, shows, wording
from PIL import Image

import gd_regression as gd
from gd_regression.pictures.film.render import Film
from gd_regression.pictures.layout.text import width, wrapped
from gd_regression.pictures.panels.panel import PixelMap
from gd_regression.pictures.strokes import strokes
from gd_regression.pictures.theme import THEMES

COLOURS = THEMES["light"].colours


def marks_of(panel, run, rows, kind):
    """In the panel's pixels, with the window that they lie in."""
    window = PixelMap(*panel.view(400, 300)[:2], 0, 0, 400, 300)
    return [mark for mark in strokes(panel, window, run, np.asarray(rows), 0.5) if mark.kind == kind], window


def penguins():
    random = np.random.default_rng(0)
    level, x = np.arange(60) % 3, random.uniform(170, 230, 60)
    y = 40 * x + 500 * level + random.normal(0, 90, 60)
    return gd.load({"flipper": x, "species": np.array(["Adelie", "Chinstrap", "Gentoo"])[level], "mass": y}, y="mass")


@pytest.mark.parametrize(
    ("lesson", "size"),
    [("first_steps", None), ("first_steps", "small"), ("feature_scaling", "slide"), ("momentum", "square")],
)
def test_lessons_have_their_titles_and_no_word_is_cut(lesson, size):
    animation = gd.animate(lesson, size=size)
    figure = animation.figure()
    assert faults(figure) == []
    assert animation.style.title in wording(figure)
    assert not any("…" in words for words in wording(figure))


def test_a_title_is_plain_text_and_wraps():
    title = r"From $5 to $6: " + "a long title " * 7
    figure = gd.animate(title=title, panels="gap", steps=3).figure()
    assert " ".join(wording(figure)[:2]) == title.strip()
    assert faults(figure) == []


def test_each_column_holds_its_own_run_alone(tmp_path):
    animation = gd.animate(lr=[0.001, 0.004], steps=5, layout="per-run", panels="fit,contours")
    (still,), _ = decoded(animation.save(tmp_path / "still.png"))
    axes = np.reshape(animation.figure().axes, (2, 2))
    assert axes[1, 0].get_ylim() == axes[1, 1].get_ylim()
    for place, run in enumerate(animation.runs):
        seen = [shows(still, panel, run.path[-1], COLOURS[place]) for panel in axes[1]]
        assert seen == [column == place for column in range(2)]


def test_a_column_is_held_against_its_own_exact_fit():
    animation = gd.animate("robust_losses", layout="per-run", panels="fit,loss", steps=3)
    shown = animation.scene.shown
    for run, fit, loss in zip(animation.runs, shown[:3], shown[3:], strict=True):
        assert [guide.model for guide in fit.guides if guide.name == "exact fit"] == [run.problem.minimum]
        assert loss.levels == [run.problem.best_loss]


def test_the_fan_holds_each_earlier_line_the_oldest_palest():
    animation = gd.animate("first_steps")
    run, panel = animation.runs[0], animation.scene.shown[0]
    fan = [mark for mark in panel.marks(run, np.array([0, 3, 20])) if mark.kind == "fan"]
    lines = [np.polyfit(*mark.xy[0].T, 1)[::-1] for mark in fan]
    assert lines == pytest.approx(run.path[:20], abs=1e-9)
    assert sum(mark.upto > 0 for mark in fan).tolist() == [0, 3, 20]
    assert (np.diff([mark.opacity for mark in fan]) > 0).all()


def test_feature_scaling_sets_a_long_valley_beside_a_round_bowl():
    animation = gd.animate("feature_scaling")
    for run, panel in zip(animation.runs, animation.scene.shown, strict=False):
        assert panel.trail(run) == pytest.approx(run.trained)
    shapes = []
    for axes in animation.figure().axes[:2]:
        ring = axes.transData.transform(axes.collections[1].get_paths()[1].vertices)
        radii = np.hypot(*(ring - (ring.max(axis=0) + ring.min(axis=0)) / 2).T)
        shapes.append(radii.max() / radii.min())
    assert shapes[0] > 5
    assert shapes[1] < 1.02


@pytest.mark.parametrize("size", [None, "small", "slide", "square"])
def test_contours_close_and_keep_true_angles(size):
    fit, contours, *_ = gd.animate(size=size, steps=30).figure().axes
    assert contours.bbox.width > fit.bbox.width
    across, up = np.ptp([contours.get_xlim(), contours.get_ylim()], axis=1) / contours.bbox.size
    assert across == pytest.approx(up)
    rings = [path for path in contours.collections[1].get_paths() if np.allclose(*path.vertices[[0, -1]])]
    assert sum(all(contours.viewLim.contains(*xy) for xy in ring.vertices) for ring in rings) >= 4


def test_an_arrow_out_of_view_points_where_the_numbers_are():
    animation = gd.animate()
    run, panels = animation.runs["overshoot"], animation.scene.panels
    rows = [300, 301, 1499, 1500]
    for name in ("fit", "contours"):
        (arrows,), _ = marks_of(panels[name], run, rows, "arrows")
        upwards = arrows.xy[:, 0, 1] < arrows.xy[:, 2, 1]
        assert upwards.tolist() == (run.path[rows, 1] > 0).tolist() == [False, True, True, False]
    (dots,), window = marks_of(panels["gap"], run, rows, "dots")
    assert dots.xy[:, 0, 0] == pytest.approx(400 * window.x.share(rows))
    assert "out of view" in wording(animation.figure())
    assert "out of view" not in wording(gd.animate(lr=0.001, steps=9).figure())


def test_a_lines_marker_stands_at_its_end_and_outside_the_points():
    animation = gd.animate(steps=30)
    run = animation.runs["small"]
    (dots,), window = marks_of(animation.scene.panels["fit"], run, [30], "dots")
    assert dots.xy[0, 0, 0] > window.width
    assert 1 - dots.xy[0, 0, 1] / 300 == pytest.approx(window.y.share(run.predict([window.x.high]))[0])


def test_epochs_line_up_runs_of_different_batch_sizes():
    data = gd.load("noisy-line")
    runs = gd.descend(data, 0.01, batch_size=30, epochs=4) + gd.descend(data, 0.01, batch_size=6, epochs=4)
    animation = gd.animate(runs)
    scene = animation.scene
    halfway = scene.moments.tolist().index(2)
    assert [scene.rows(run)[halfway] for run in runs] == [4, 20]
    assert [scene.panels["loss"].trail(run)[-1] for run in runs] == pytest.approx(np.array([(4, r.loss) for r in runs]))
    assert [scene.timeline.counter(moment) for moment in (0.1, 4.0)] == ["epoch 0.10 of 4", "epoch 4 of 4"]
    assert "epoch" in wording(animation.figure())


def test_the_step_axis_grows_with_the_film(tmp_path):
    animation = gd.animate(lr=0.001, steps=1500, panels="gap", size="400x340")
    frames, _ = decoded(animation.save(tmp_path / "film.gif"))
    (axes,) = animation.figure().axes
    axes.set_xlim(np.divide(axes.get_xlim(), 81))
    assert shows(frames[15], axes, (15, animation.runs[0].gaps[15]), COLOURS[0])
    moments = animation.scene.moments
    used = moments / animation.scene.timeline.horizons(moments)
    assert used[7:].min() > 1 / 3
    assert used.max() == 1


@pytest.mark.parametrize(("optimizer", "beta"), [("gd", 0), ("momentum:beta=0.8", 0.8)])
def test_the_arrows_take_a_step_apart(optimizer, beta):
    animation = gd.animate(lr=0.004, optimizer=optimizer, steps=6)
    (run,), data = animation.runs, animation.runs.data
    (update,) = animation.scene.panels["contours"].marks(run, np.array([0, 5]))
    tail, step, velocity, gradient = update.xy[1]
    design = np.column_stack([np.ones(10), data.x])
    assert np.isnan(update.xy[0]).all()
    assert np.array([tail, step]) == pytest.approx(run.path[4:6])
    assert velocity - tail == pytest.approx(beta * (run.path[4] - run.path[3]))
    assert gradient - tail == pytest.approx(-0.004 * 2 * design.T @ (design @ tail - data.y) / 10)
    assert ("velocity" in wording(animation.figure())) == bool(beta)


def test_each_level_has_its_own_line():
    animation = gd.animate(penguins(), lr="good", panels="fit")
    (run,), panel = animation.runs, animation.scene.panels["fit"]
    lines = [np.polyfit(*mark.xy[0].T, 1) for mark in panel.marks(run, np.array([-1])) if mark.kind == "line"]
    slope, *shifts = run.coefficients
    assert lines == pytest.approx(np.array([(slope, run.intercept + shift) for shift in (0, *shifts)]))
    (axes,) = animation.figure().axes
    assert [text.get_text() for text in axes.get_legend().get_texts()] == ["Adelie", "Chinstrap", "Gentoo"]


@pytest.mark.parametrize(("loss", "cost"), [("mse", np.square), ("mae", np.abs)])
def test_the_bowls_rings_are_level_and_lie_on_the_loss(loss, cost):
    animation = gd.animate("outliers", lr=0.01, steps=3, loss=loss, panels="bowl")
    data, (a, b, height) = animation.runs.data, np.moveaxis(animation.scene.panels["bowl"].surface, -1, 0)
    assert height == pytest.approx(cost(a[..., None] + b[..., None] * data.x[:, 0] - data.y).mean(axis=-1))
    assert np.ptp(height, axis=1).max() < 0.01 * np.ptp(height)


def test_names_wrap_between_their_words():
    assert wrapped("species=Chinstrap", 80, 12) == "species=\nChinstrap"
    assert wrapped("floor area in square feet", 100, 12) == "floor area in\nsquare feet"
    assert wrapped("short", 80, 12) == "short"
    unbroken = wrapped("x" * 99, 80, 12, lines=3)
    assert (unbroken.count("\n"), unbroken.count("…")) == (2, 1)
    assert width(unbroken, 12) <= 80


def test_a_gif_is_under_half_the_size_of_pillows_on_a_plain_figure(tmp_path):
    """Matplotlib's writer hands its frames to Pillow in just this way."""
    animation = gd.animate(panels="fit", size="400x340", frames=30)
    first, *rest = (Image.fromarray(frame).convert("RGB") for frame in Film(animation.scene).frames())
    first.save(theirs := tmp_path / "theirs.gif", save_all=True, append_images=rest, duration=66, loop=0)
    assert animation.save(tmp_path / "ours.gif").stat().st_size < theirs.stat().st_size / 2


def test_frames_alternate_only_while_a_zigzag_is_in_view():
    moments = gd.animate().scene.moments
    assert (np.diff(moments[moments < 40]) % 2 == 1).all()
    assert (moments[moments > 60] % 2 == 0).all()
