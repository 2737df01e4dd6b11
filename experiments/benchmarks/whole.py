"""Contenders that draw, and whole commands. They work in the current folder."""

import json
import pickle
import subprocess
import sys
from collections.abc import Callable
from csv import DictReader
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.measure import Work

HERE = Path(__file__).parent
OURS = ("-m", "gd_regression")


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


def closed_form(output: bytes) -> Any:
    fit = json.loads(output)["closed_form"]
    return [fit["intercept"], *fit["coefficients"].values()]


def command(*arguments: str, answer: Callable[[bytes], Any] = closed_form) -> Work:
    def work() -> Any:
        done = subprocess.run([sys.executable, *arguments], capture_output=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr.decode())
        return answer(done.stdout)

    return work


def table(rows: int, features: int = 1) -> str:
    """The name of a CSV file of features and then y, written on first use. The noise has heavy tails."""
    from pyarrow import csv, float64, record_batch, schema

    path = Path(f"{rows}x{features}.csv")
    if not path.exists():
        random, names = np.random.default_rng(0), [*(f"x{place}" for place in range(features)), "y"]
        means, spreads, slopes = random.uniform(1, 5, (3, features))
        with csv.CSVWriter(path, schema(dict.fromkeys(names, float64()))) as writer:
            for first in range(0, rows, 100_000):
                x = random.normal(means, spreads, (min(100_000, rows - first), features))
                y = 2 + x @ slopes + random.standard_t(3, len(x))
                writer.write(record_batch([*x.T.round(5), y.round(5)], names))
    return path.name


def fit_command(rows: int) -> Work:
    return command(*OURS, "fit", table(rows), "--no-pictures", "--json")


def fit_script(rows: int) -> Work:
    return command(str(HERE / "fit_script.py"), table(rows))


def run_command() -> Work:
    return command(*OURS, "run", "--json")


def run_script() -> Work:
    return command(str(HERE / "run_script.py"))


def run_on(rows: int, features: int, loss: str) -> Work:
    return command(*OURS, "run", table(rows, features), "--y", "y", "--loss", loss, "--json")


def sweep_on(rows: int, features: int, loss: str) -> Work:
    arguments = ("sweep", table(rows, features), "--y", "y", "--loss", loss, "--json")
    return command(*OURS, *arguments, answer=lambda output: json.loads(output)["recommended"]["lr"])


def predict_command(rows: int, features: int) -> Work:
    name = table(rows, features)
    command(*OURS, "fit", name, "--y", "y", "--no-pictures", "--json", "--save", "model.json")()
    return command(*OURS, "predict", "model.json", name, "-o", "ours.csv", answer=lambda _: _predictions("ours.csv"))


def predict_script(rows: int, features: int) -> Work:
    import pandas as pd
    from sklearn.linear_model import LinearRegression

    frame = pd.read_csv(name := table(rows, features))
    Path("model.pickle").write_bytes(pickle.dumps(LinearRegression().fit(frame.drop(columns="y"), frame["y"])))
    arguments = (str(HERE / "predict_script.py"), "model.pickle", name, "theirs.csv")
    return command(*arguments, answer=lambda _: _predictions("theirs.csv"))


def _predictions(name: str) -> Any:
    """The first few."""
    with Path(name).open(encoding="utf-8-sig") as stream:
        return [float(row["predicted_y"]) for row in islice(DictReader(stream), 100)]
