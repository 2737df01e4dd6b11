"""Decode the files, and look for each run where its parameters say it should be."""

import sys

import matplotlib
import numpy as np
import pytest
from pictures.picture_checks import decoded, shows

import gd_regression as gd
from gd_regression.lab.trace import checkpoints
from gd_regression.pictures.animation import Animation
from gd_regression.pictures.film import encode
from gd_regression.pictures.film.render import Film
from gd_regression.pictures.style import Style
from gd_regression.pictures.theme import THEMES
from gd_regression.pictures.timeline import frame_steps

RATES, STEPS = (0.001, 0.004), 12
COLOURS = THEMES["light"].colours


@pytest.fixture(scope="module")
def animation():
    return Animation(gd.descend(gd.load(), lr=RATES, steps=STEPS), Style(fps=10, panels="fit,contours,gap"))


@pytest.fixture(scope="module")
def axes(animation):
    return animation.figure().axes


def textbook(lr):
    data, a, b = gd.load(), 0.0, 0.0
    x, y = data.x[:, 0], data.y
    best = np.polyval(np.polyfit(x, y, 1), x)
    for step in range(STEPS + 1):
        yield step, a, b, np.sqrt(np.mean((a + b * x - best) ** 2)) / y.std()
        errors = a + b * x - y
        a, b = a - lr * 2 * errors.mean(), b - lr * 2 * (errors * x).mean()


def check_marks(frames, axes, tolerance=12):
    """`frames` maps steps to pictures."""
    for lr, colour in zip(RATES, COLOURS, strict=False):
        for step, a, b, gap in textbook(lr):
            if step in frames:
                places = [(4.4, a + b * 4.4), (a, b), (step, gap)]
                for panel, xy in zip(axes, places, strict=True):
                    assert shows(frames[step], panel, xy, colour, 2, tolerance), (lr, step, xy)


@pytest.mark.parametrize("suffix", [".gif", ".webp"])
def test_every_frame_has_each_run_in_its_place(animation, axes, tmp_path, suffix):
    frames, durations = decoded(animation.save(tmp_path / f"film{suffix}"))
    assert len(frames) == STEPS + 1
    assert frames[0].shape == (450, 1200, 3)
    check_marks({step: frames[step] for step in range(2, STEPS + 1)}, axes)
    assert durations[-3:] == [100, 100, 2000]
    _, a, b, _ = list(textbook(RATES[1]))[2]
    assert not shows(frames[-1], axes[0], (4.4, a + b * 4.4), COLOURS[1]), "an earlier line was left behind"


def test_mp4(animation, axes, tmp_path):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    about, *frames = ffmpeg.read_frames(str(animation.save(tmp_path / "film.mp4")))
    assert (about["size"], about["fps"]) == ((1200, 450), 10)
    pictures = [np.frombuffer(frames[at], np.uint8).reshape(450, 1200, 3).astype(np.int16) for at in (-21, -20, -1)]
    check_marks({STEPS - 1: pictures[0], STEPS: pictures[1]}, axes, tolerance=60)
    assert np.abs(pictures[1] - pictures[2]).mean() < 1


def test_mp4_of_an_odd_size_is_trimmed_and_not_stretched(tmp_path):
    ffmpeg = pytest.importorskip("imageio_ffmpeg")
    odd = Animation(gd.descend(gd.load(), lr=0.01, steps=1), Style(size="403x333", panels="gap", fps=2))
    assert next(ffmpeg.read_frames(str(odd.save(tmp_path / "odd.mp4"))))["size"] == (402, 332)


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for ffmpeg is a shell script")
@pytest.mark.parametrize("reading", ["cat >/dev/null", ":"], ids=["after the last frame", "before the first"])
def test_a_failed_mp4_leaves_the_earlier_one(reading, tmp_path, monkeypatch):
    pytest.importorskip("imageio_ffmpeg")
    ffmpeg, film = tmp_path / "ffmpeg", tmp_path / "film.mp4"
    ffmpeg.write_text(f'#!/bin/sh\n{reading}\nfor last; do :; done\necho half >"$last"\necho Disk full >&2\nexit 1\n')
    ffmpeg.chmod(0o755)
    monkeypatch.setenv("IMAGEIO_FFMPEG_EXE", str(ffmpeg))
    film.write_text("good")
    with pytest.raises(gd.InputError, match=r"film\.mp4: ffmpeg failed with status 1 \(Disk full\)"):
        Animation(gd.descend(gd.load(), lr=0.01, steps=1), Style(size="400x330", panels="gap", fps=2)).save(film)
    assert film.read_text() == "good"


def test_the_still_is_the_last_frame(animation, axes, tmp_path):
    (still,), _ = decoded(animation.save(tmp_path / "summary.png"))
    check_marks({STEPS: still}, axes)
    figure = animation.figure()
    figure.canvas.draw()
    assert np.array_equal(np.asarray(figure.canvas.buffer_rgba())[..., :3], still)


@pytest.mark.parametrize("theme", THEMES)
def test_a_gif_keeps_the_colours_of_every_frame(tmp_path, theme):
    animation = Animation(gd.descend(gd.load("plane")), Style(frames=4, theme=theme))
    frames, _ = decoded(path := animation.save(tmp_path / "film.gif"))
    for shown, true in zip(frames, Film(animation.scene).frames(), strict=True):
        errors = np.abs(shown - true[..., :3]).max(axis=-1)
        assert errors.mean() < 1
        assert (errors > 40).mean() < 1e-3
    content = path.read_bytes()
    assert content.startswith(b"GIF89a")
    assert content.endswith(b"\0;")
    assert b"NETSCAPE2.0" in content


@pytest.mark.parametrize(("suffix", "start"), [(".svg", b"<?xml"), (".PDF", b"%PDF")])
def test_vector_stills(animation, tmp_path, suffix, start):
    assert animation.save(tmp_path / f"still{suffix}").read_bytes().startswith(start)


def test_a_run_that_overflows_waits_at_the_edge_and_flattens_nothing(tmp_path):
    alone, both = (Animation(gd.descend(gd.load(), lr=lr, steps=400)) for lr in ([0.01], [0.01, 1e6]))
    assert both.runs[1].finite_rows < 400
    (still,), _ = decoded(both.save(tmp_path / "still.png"))
    axes = both.figure().axes
    for panel, calm in zip(axes[:2], alone.figure().axes, strict=False):
        assert panel.get_ylim() == pytest.approx(calm.get_ylim())
    for panel in axes:
        left, bottom, right, top = panel.bbox.extents.astype(int)
        window = still[len(still) - top : len(still) - bottom, left : right + 30]
        assert (np.abs(window - (0, 0x9E, 0x73)).max(axis=-1) < 10).sum() > 60


def test_one_step_and_runs_that_never_move(tmp_path):
    runs = gd.descend(gd.Dataset([1, 2, 3], [0, 0, 0]), lr=0.1, steps=1)
    assert len(decoded(Animation(runs).save(tmp_path / "film.gif"))[0]) == 2


def test_a_failure_leaves_the_earlier_file_whole(animation, tmp_path, monkeypatch):
    def interrupted(film, path):
        path.write_bytes(b"half")
        raise KeyboardInterrupt

    (target := tmp_path / "film.gif").write_bytes(b"earlier")
    monkeypatch.setitem(encode.WRITERS, ".gif", interrupted)
    with pytest.raises(KeyboardInterrupt):
        animation.save(target)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]


def test_the_users_matplotlib_settings_are_neither_changed_nor_obeyed(animation, tmp_path):
    (usual,), _ = decoded(animation.save(tmp_path / "usual.png"))
    odd = {"text.usetex": True, "font.size": 30, "font.family": "serif", "axes.grid": True, "figure.autolayout": True}
    with matplotlib.rc_context(odd | {"axes.facecolor": "red", "xtick.minor.visible": True, "savefig.bbox": "tight"}):
        before = dict(matplotlib.rcParams.copy())
        (still,), _ = decoded(Animation(animation.runs, animation.style).save(tmp_path / "odd.png"))
        assert dict(matplotlib.rcParams.copy()) == before
    assert np.array_equal(still, usual)


@pytest.mark.parametrize("frames", [2, 3, 10, 120, 600])
@pytest.mark.parametrize("steps", [1, 2, 50, 120, 121, 1500, 10**7])
def test_frames_are_bounded_and_start_one_by_one(steps, frames):
    recorded = checkpoints(steps, 2001)
    shown = frame_steps(recorded, frames)
    assert (shown[0], shown[-1]) == (0, steps)
    assert 0.9 * min(frames, steps + 1) <= len(shown) <= frames
    assert np.isin(shown, recorded).all()
    assert (np.diff(shown) > 0).all()
    assert (np.diff(shown[: frames // 5]) == 1).all()


def test_frames_show_both_sides_of_a_zigzag():
    assert (np.diff(frame_steps(np.arange(1501), 120)[:-1]) % 2 == 1).all()
