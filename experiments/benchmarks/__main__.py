"""Run the races whose names hold any of the given words (by default all), and print a Markdown table."""

import argparse
import os
import platform
import sys
from compileall import compile_dir
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import SLOW_SECONDS, Measurement, measure
from benchmarks.races import RACES, Race

PACKAGES = ("numpy", "numba", "optax", "jax", "torch", "scikit-learn", "statsmodels", "pandas", "matplotlib")
MOST_CALLS = 50


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def cost(measured: Measurement) -> str:
    return f"{duration(measured.seconds)} | {duration(measured.first)} | {measured.megabytes:,.0f}"


def show(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def hold(race: Race, calls: int) -> bool:
    """Print a row for each peer, or one against the clock. False if any peer got another answer."""
    ours, agreed = measure(race.ours, calls), True
    if race.second_process:
        ours = measure(race.ours, 1)
    if race.limit:
        show(race.name, cost(ours), *[""] * 5, duration(race.limit) + ", missed" * (ours.seconds > race.limit), "")
    for peer in race.peers:
        theirs = measure(peer.contender, calls, SLOW_SECONDS)
        sizes = np.abs(theirs.answer).max(axis=-1, keepdims=True)
        apart = float(np.max(np.abs(ours.answer - theirs.answer) / sizes))
        ratio, same = theirs.seconds / ours.seconds, apart <= peer.agreement
        target = "" if peer.target is None else f"{peer.target:g}×{'' if ratio >= peer.target else ', missed'}"
        cells = [race.name, cost(ours), peer.name, cost(theirs), f"**{ratio:.3g}×**", target]
        show(*cells, f"{apart:.0e}{'' if same else ' DISAGREE'}")
        agreed &= same
    return agreed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--once", action="store_true", help="call each contender once, to see only that all agree")
    words, once = (given := parser.parse_args()).words, given.once
    races = [race for race in RACES if not words or any(word.lower() in race.name.lower() for word in words)]
    if not races:
        parser.error("no job has such a word in its name. They are:\n" + "\n".join(race.name for race in RACES))
    versions = ", ".join(f"{package} {version(package)}" for package in PACKAGES)
    print(f"{platform.machine()}, {os.cpu_count()} cores; Python {platform.python_version()}, {versions}\n")
    print("| Job | Ours | first call | MB | Peer | Theirs | first call | MB | Ratio | Target | Answers apart |")
    print("|---" * 11 + "|")
    # pip compiles what it installs, the peers included, but not a checkout; and Python may be told to keep no bytecode.
    compile_dir(Path(__file__).parents[2] / "gd_regression", quiet=1)
    sys.path.insert(0, str(Path(__file__).parents[1]))  # the contenders' processes start in another folder
    with TemporaryDirectory() as folder, chdir(folder):
        agreed = [hold(race, 1 if once else MOST_CALLS) for race in races]
        for film in sorted(Path().glob("*.gif")) + sorted(Path().glob("*.mp4")):
            if film.stem in ("ours", "theirs"):
                print(f"\n{film.name}: {film.stat().st_size / 1e3:,.0f} kB", end="")
    print()
    return int(not all(agreed))


if __name__ == "__main__":
    sys.exit(main())
