import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from gd_regression.cli.main import main


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=pytest.fail)

    @property
    def words(self):
        """The output without its layout."""
        return " ".join(self.out.split())


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder. Pictures are slow, so they are left out unless asked for."""
    monkeypatch.chdir(tmp_path)

    def cli(*words, pictures=False):
        quick = [] if pictures or words[:1] not in [("run",), ("fit",), ("sweep",)] else ["--no-pictures"]
        status = main([*map(str, words), *quick])
        return Outcome(status, *capsys.readouterr())

    return cli


@pytest.fixture
def files(tmp_path):
    """Everything in the folder, hidden files too, with its content."""

    def files():
        return {str(path.relative_to(tmp_path)): path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    return files


@pytest.fixture
def refused(cli, files):
    """Run a command that must give one message and status 2, and leave the folder as it was. Returns the message."""

    def refused(*words, **how):
        before = files()
        outcome = cli(*words, **how)
        assert (outcome.status, outcome.out) == (2, ""), outcome.err
        assert outcome.err.startswith("Error: ")
        assert outcome.err.count("\n") == 1
        assert files() == before
        return outcome.err

    return refused


@pytest.fixture
def write(cli):
    def write(name, content):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def homes(write):
    """homes.csv: a number, a date, a category and a price, with one incomplete row after the thirty returned."""
    random = np.random.default_rng(5)
    columns = {
        "Area": random.integers(50, 200, 30).astype(float),
        "Sold": np.datetime64("2024-01-01") + random.integers(0, 300, 30),
        "Town": np.array(["Leeds", "Köln", "York"] * 10),
    }
    columns["Price"] = (40 + 2 * columns["Area"] + 25 * (columns["Town"] == "York") + random.normal(0, 9, 30)).round(2)
    rows = [list(columns), *zip(*columns.values(), strict=True), ["", "2024-05-05", "York", 100]]
    write("homes.csv", "".join(",".join(map(str, row)) + "\n" for row in rows))
    return columns
