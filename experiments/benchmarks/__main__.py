"""Run the races whose names hold any of the given words (by default all), and print a Markdown table."""

import os
import platform
import sys
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.measure import Measurement, measure
from benchmarks.races import RACES, Race

PACKAGES = ("numpy", "numba", "optax", "jax", "torch", "scikit-learn", "pandas", "matplotlib")


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def cost(measured: Measurement) -> str:
    return f"{duration(measured.seconds)} | {duration(measured.first)} | {measured.megabytes:,.0f}"


def hold(race: Race) -> bool:
    """Print a row for each peer. False if any got another answer."""
    ours, agreed = measure(race.ours), True
    for peer in race.peers:
        theirs = measure(peer.contender)
        sizes = np.abs(theirs.answer).max(axis=-1, keepdims=True)
        apart = float(np.max(np.abs(ours.answer - theirs.answer) / sizes))
        ratio, same = theirs.seconds / ours.seconds, apart <= peer.agreement
        target = "" if peer.target is None else f"{peer.target:g}×{'' if ratio >= peer.target else ', missed'}"
        cells = [race.name, cost(ours), peer.name, cost(theirs), f"**{ratio:.3g}×**", target]
        print("|", " | ".join([*cells, f"{apart:.0e}{'' if same else ' DISAGREE'}"]), "|", flush=True)
        agreed &= same
    return agreed


def main(words: list[str]) -> int:
    races = [race for race in RACES if not words or any(word.lower() in race.name.lower() for word in words)]
    versions = ", ".join(f"{package} {version(package)}" for package in PACKAGES)
    print(f"{platform.machine()}, {os.cpu_count()} cores; Python {platform.python_version()}, {versions}\n")
    print("| Job | Ours | first call | MB | Peer | Theirs | first call | MB | Ratio | Target | Answers apart |")
    print("|---" * 11 + "|")
    sys.path.insert(0, str(Path(__file__).parents[1]))  # the contenders' processes start in another folder
    with TemporaryDirectory() as folder, chdir(folder):
        agreed = [hold(race) for race in races]
        for film in sorted(Path().glob("*.gif")) + sorted(Path().glob("*.mp4")):
            if film.stem in ("ours", "theirs"):
                print(f"\n{film.name}: {film.stat().st_size / 1e3:,.0f} kB", end="")
    print()
    return int(not all(agreed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
