"""The command, and the fetching of the runtime. Here npm is a script that the test writes."""

import hashlib
import sys
from dataclasses import replace

import pytest

import gd_regression as gd
from gd_regression.cli.main import main
from gd_regression.pictures.playground import runtime

CONTENT = b"a runtime"


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache"


def download(script):
    command = [sys.executable, "-c", f"import sys, pathlib; file = pathlib.Path(sys.argv[1], 'part'); {script}"]
    return replace(runtime.PYODIDE, file="part", checksum=hashlib.sha256(CONTENT).hexdigest(), command=command)


def test_a_download_is_kept_and_a_damaged_one_is_fetched_again(cache):
    working, offline = download(f"file.write_bytes({CONTENT})"), download("sys.exit('no network')")
    assert working.content() == offline.content() == CONTENT
    (cache / "part").write_bytes(b"a runt")
    assert working.content() == CONTENT
    assert [path.name for path in cache.iterdir()] == ["part"]


@pytest.mark.parametrize(
    ("script", "cause"), [("file.write_bytes(b'other')", "another checksum"), ("sys.exit('no route')", "no route")]
)
def test_a_failed_download_names_its_cause_and_keeps_nothing(cache, script, cause):
    with pytest.raises(gd.InputError, match=cause):
        download(script).content()
    assert not cache.exists()


def test_without_npm_there_is_one_error_and_the_earlier_page_stays(cache, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", str(tmp_path))
    (page := tmp_path / "page.html").write_text("earlier")
    assert main(["playground", "-o", str(page)]) == 2
    (message,) = capsys.readouterr().err.split("Error: ")[1:]
    assert "npm is not installed" in message
    assert page.read_text() == "earlier"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("", "Name the file to write"),
        ("-o page.gif", "Name it .html"),
        ("houses -o page.html", "Choose one with --x"),
        ("square -o page.html", "cannot show --degree"),
        ("--test-size 0.2 -o page.html", "not of playground"),
        ("--steps 60000 -o page.html", "over the limit of 50,000"),
        ("long.html -o page.html", "501 points is over the limit"),
        ("long.html -o long.html", "overwrite the input"),
    ],
)
def test_what_the_page_cannot_show_is_refused_by_name(words, cause, cache, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "long.html").write_text("u,v\n" + "".join(f"{row / 2},{row % 7}\n" for row in range(501)))
    assert main(["playground", *words.split()]) == 2
    assert cause in " ".join(capsys.readouterr().err.split())
    assert [path.name for path in tmp_path.iterdir()] == ["long.html"]


def test_a_lesson_opens_with_its_other_runs_pinned():
    state, runs = gd.playground("four_regimes").state, gd.run("four_regimes").runs
    assert [each["lr"] for each in (*state.pins, state.options)] == [run.lr for run in runs]


def test_words_for_y_open_as_logistic_regression():
    page = gd.playground({"hours": [1, 2, 3, 4], "passed": ["no", "yes", "no", "yes"]})
    assert (page.state.y, page.state.options["loss"]) == ((0, 1, 0, 1), {"name": "logistic"})
    assert "In passed, 1 stands for yes and 0 for no." in page.notes
