import subprocess
import sys

import pytest

import gd_regression as gd
from gd_regression.pictures.animation import Animation, check_output
from gd_regression.pictures.style import Style


@pytest.mark.parametrize(
    ("typed", "size"),
    [("1200x450", (1200, 450)), (" 800 × 600", (800, 600)), ("Slide", (1920, 1080)), ([640, 480], (640, 480))],
)
def test_sizes(typed, size):
    assert Style(size=typed).size == size


@pytest.mark.parametrize("typed", ["fit,gap", " Fit, gap,fit,", ["fit", "gap"], ("fit,gap",)])
def test_panels(typed):
    assert Style(panels=typed).panels == ("fit", "gap")


def test_options_left_out_keep_their_defaults():
    assert Style.of(fps=None, frames=30, size=None, panels=None, theme=None) == Style(frames=30)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fps": 0}, "--fps"),
        ({"fps": float("nan")}, "--fps"),
        ({"frames": 1}, "at least 2"),
        ({"frames": 10**9}, "at most 600"),
        ({"frames": 2.5}, "whole"),
        ({"size": "big"}, "1200x450"),
        ({"size": 800}, "1200x450"),
        ({"size": "10x10"}, "at least 300"),
        ({"size": "4000x4000", "frames": 600}, "limit"),
        ({"panels": "contour"}, "Did you mean 'contours'"),
        ({"panels": []}, "no panel"),
        ({"theme": "drak"}, "Did you mean 'dark'"),
        ({"colour": "red"}, "no option"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(gd.InputError, match=message):
        Style.of(**options)


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(gd.InputError, match=r"\.gif"):
        check_output(tmp_path / "descent.avi")


def test_mp4_without_ffmpeg_is_refused_before_any_drawing(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "imageio_ffmpeg", None)
    animation = Animation(gd.descend(gd.load(), lr=0.01, steps=3))
    with pytest.raises(gd.InputError, match="pip install"):
        animation.save(tmp_path / "descent.mp4")
    assert "scene" not in vars(animation)


def test_options_are_checked_without_matplotlib():
    code = "import sys, gd_regression.pictures.animation; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
