"""Contenders that draw, and whole commands. They work in the current folder."""

import json
import subprocess
import sys
from compileall import compile_dir
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import Work

HERE = Path(__file__).parent


def film(suffix: str) -> Work:
    import gd_regression as gd

    runs = gd.descend(gd.load())

    def work() -> Any:
        gd.animate(runs, frames=120, size=(1200, 450), panels="fit,contours,gap").save(f"ours{suffix}")
        return [run.model.params for run in runs]

    return work


def func_animation(suffix: str) -> Work:
    import matplotlib
    from imageio_ffmpeg import get_ffmpeg_exe

    from benchmarks import run_script

    matplotlib.rcParams["animation.ffmpeg_path"] = get_ffmpeg_exe()
    paths = {name: run_script.descend(lr) for name, lr in run_script.RATES.items()}

    def work() -> Any:
        run_script.animation(paths)[1].save(
            f"theirs{suffix}", writer="pillow" if suffix == ".gif" else "ffmpeg", fps=20
        )
        return [path[-1] for path in paths.values()]

    return work


def command(*arguments: str) -> Work:
    # pip compiles what it installs, the peers included, but not a checkout; and Python may be told to keep no bytecode.
    compile_dir(HERE.parents[1] / "gd_regression", quiet=1)

    def work() -> Any:
        output = subprocess.run([sys.executable, *arguments], capture_output=True, check=True).stdout
        fit = json.loads(output)["closed_form"]
        return [fit["intercept"], fit["coefficients"]["x"]]

    return work


def table(rows: int) -> str:
    """The name of a CSV file with so many rows, written on first use."""
    path = Path(f"{rows}.csv")
    if not path.exists():
        random = np.random.default_rng(0)
        with path.open("w") as stream:
            stream.write("x,y\n")
            for first in range(0, rows, 100_000):
                x = random.uniform(500, 4000, min(100_000, rows - first))
                y = 50_000 + 120 * x + random.normal(0, 20_000, len(x))
                stream.writelines(f"{a:.3f},{b:.2f}\n" for a, b in zip(x.tolist(), y.tolist(), strict=True))
    return path.name


def fit_command(rows: int) -> Work:
    return command("-m", "gd_regression", "fit", table(rows), "--no-pictures", "--json")


def fit_script(rows: int) -> Work:
    return command(str(HERE / "fit_script.py"), table(rows))


def run_command() -> Work:
    return command("-m", "gd_regression", "run", "--json")


def run_script() -> Work:
    return command(str(HERE / "run_script.py"))
