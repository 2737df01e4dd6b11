"""Output survives any pipe, encoding and name."""

import io
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gd_regression.cli.main import main

QUICK = ["--no-pictures", "--steps", "9"]


@pytest.mark.parametrize("encoding", ["cp1252", "ascii", "cp437"])
@pytest.mark.parametrize("words", ["run --explain 1 --ridge 1", "fit square --test-size 0.2 --line 0,0,1", "sweep"])
def test_a_narrow_encoding_gets_readable_aligned_text(words, encoding, cli, monkeypatch):
    stream = io.TextIOWrapper(io.BytesIO(), encoding)
    monkeypatch.setattr(sys, "stdout", stream)
    assert main([*words.split(), *QUICK]) == 0
    lines = stream.buffer.getvalue().decode(encoding).splitlines()
    assert not any("?" in line or len(line) > 80 for line in lines)
    rules = [place for place, line in enumerate(lines) if re.fullmatch("[-─]+(  [-─]+)+", line)]
    assert rules
    assert all(len(lines[place - 1]) == len(lines[place]) for place in rules)


@pytest.mark.parametrize(
    "words", ["run --no-pictures", "run --no-pictures --json", "predict m.json homes.csv", "run -h", "-h"]
)
def test_a_closed_pipe_is_no_error(words, cli, homes, monkeypatch):
    cli("fit", "homes.csv", "--y", "Price", "--save", "m.json")
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as stream:
        monkeypatch.setattr(sys, "stdout", stream)
        assert main(words.split()) == 0


def test_with_no_streams_at_all_the_files_are_still_written(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["run", *QUICK]) == 0
    assert Path("results/ten-points/results.json").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk(cli, monkeypatch):
    with Path("/dev/full").open("w") as stream:
        monkeypatch.setattr(sys, "stdout", stream)
        outcome = cli("run")
    assert outcome.status == 2
    assert "Free some space" in outcome.err


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_in_a_real_process(write, files):
    write("ready.py", "import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)\nprint(flush=True)")
    words = ["run", "--plugin", "ready.py", "--lr", "1e-9", "--steps", "1e7", "--driver", "numpy"]
    with subprocess.Popen(
        [sys.executable, "-m", "gd_regression", *words], stderr=subprocess.PIPE, text=True
    ) as process:
        process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.stderr.read().strip() == "Stopped. No file was left half-written."
    assert process.returncode == 130
    assert list(files()) == ["ready.py"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_sigterm_while_writing_leaves_no_draft(write, files):
    stop = "import signal\nfrom gd_regression.jobs import result\n"
    write("stop.py", stop + "result.write_history = lambda *_: signal.raise_signal(signal.SIGTERM)")
    process = subprocess.run([sys.executable, "-m", "gd_regression", "run", "--plugin", "stop.py", *QUICK])
    assert (process.returncode, list(files())) == (143, ["stop.py"])


def test_a_notebooks_backend_is_not_inherited(cli, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "one-that-only-the-notebook-has")
    subprocess.run([sys.executable, "-m", "gd_regression", "fit", "five-points"], check=True)
    assert Path("results/five-points/fit.png").exists()


def test_control_characters_never_reach_the_terminal(cli, write):
    write(
        "d.csv",
        'a\x1b[2Jb,g,y\x07\n1,"\x1b]0;x",2\n2,v\u202e,4\n3,v\u202e,7\n,v\u202e,1\n5,"\x1b]0;x",9\n6,v\u202e,9\n',
    )
    for words in ["run --y 3", "fit --y 3 --line 0,1,0", "fit --y 3 --json", "fit --y absent"]:
        outcome = cli(*words.split(), "d.csv")
        assert outcome.status == (2 if "absent" in words else 0)
        assert not re.search("[\x00-\x09\x0b-\x1f\u202e]", outcome.out + outcome.err)


@pytest.mark.parametrize("features", [1, 14])
@pytest.mark.parametrize(
    "stem", ["Average daily temperature at the northern weather station in degrees Celsius ", "n" * 90]
)
def test_long_names_and_many_features_fit_80_columns(stem, features, cli, write):
    rows = [
        [f"{stem}{place}" for place in range(features + 1)],
        *np.random.default_rng(1).normal(size=(20, features + 1)),
    ]
    write("d.csv", "".join(",".join(map(str, row)) + "\n" for row in rows))
    ones = ",".join("1" * features)
    for words in ["run --test-size 0.1 --explain 1", f"fit --at {ones} --line 0,{ones} --ridge 1", "fit"]:
        outcome = cli(*words.split(), "d.csv", "--y", 1)
        assert outcome.status == 0, outcome.err
        assert max(map(len, outcome.out.splitlines())) <= 80
