"""The results folder holds one job's outputs, whole, and never loses a file of the user's."""

import csv
import errno
import json
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from itertools import count
from pathlib import Path
from shutil import copytree

import numpy as np
import pytest

import gd_regression as gd
from gd_regression.jobs.output.folder import check_folder, write_folder
from gd_regression.support.files import atomic


def shown(folder):
    return sorted(path.name for path in Path(folder).iterdir() if not path.name.startswith(".gd-regression"))


def test_what_each_job_writes_and_that_two_never_mix(cli, write):
    write("results/five-points/notes.txt", "mine")
    assert cli("run", "five-points", "--steps", 3, "--size", "small", pictures=True).status == 0
    run = ["convergence.gif", "history.csv", "notes.txt", "report.html", "results.json", "summary.png"]
    assert shown("results/five-points") == run
    outcome = cli("fit", "five-points", "--line", "2,1", "--stills", "svg", pictures=True)
    assert shown("results/five-points") == [
        "earlier",
        "fit.svg",
        "history.csv",
        "line.svg",
        "notes.txt",
        "report.html",
        "results.json",
    ]
    assert shown("results/five-points/earlier/1-run") == [name for name in run if name != "notes.txt"]
    assert f"Moved the earlier job to {Path('results/five-points/earlier/1-run')}." in outcome.err
    assert cli("fit", "five-points", "--line", "2,1", "--stills", "svg").status == 0
    assert "fit.svg" in shown("results/five-points/earlier/2-fit")


def contents(folder):
    return {name: Path(folder, name).read_bytes() for name in shown(folder) if name != "earlier"}


def test_every_different_job_is_kept_whole_and_replays(cli, write, monkeypatch):
    write("a/data.csv", "x,y\n1,2\n2,4\n3,7\n")
    write("b/data.csv", "x,y\n1,9\n2,5\n3,0\n")
    jobs = [("run", "a/data.csv"), ("fit", "a/data.csv"), ("fit", "b/data.csv"), ("sweep", "b/data.csv", "--count", 9)]
    written = []
    for job in [*jobs, ("run", "a/data.csv", "--steps", 3)]:
        assert cli(*job).status == 0
        written.append(contents("results/data"))
    assert shown("results/data/earlier") == ["1-run", "2-fit", "3-fit", "4-sweep"]
    monkeypatch.chdir("a")
    for place, files in zip(sorted(Path("../results/data/earlier").iterdir()), written, strict=False):
        assert contents(place) == files
        replayed = cli(place.name[2:], place, "--json").json
        assert replayed["runs"] == json.loads(files["results.json"])["runs"]


def test_only_an_identical_job_is_replaced(cli):
    for source in ("five-points", "five-points", "results/five-points"):
        assert "Moved" not in cli("run", source).err
    assert shown("results/five-points") == ["history.csv", "results.json"]


def test_a_replay_with_other_options_keeps_the_result_it_came_from(cli):
    cli("run", "five-points", "--out", "o")
    before = contents("o")
    assert cli("run", "o", "--steps", 3, "--out", "o").status == 0
    assert contents("o/earlier/1-run") == before


def test_a_folder_of_format_1_moves_whole_and_replays(cli):
    copytree(Path(__file__).parent / "format_1", "o")
    stored = Path("o/results.json").read_bytes()
    Path("o/.gd-regression.json").write_text(json.dumps({"results.json": sha256(stored).hexdigest()}))
    assert cli("fit", "five-points", "--out", "o").status == 0
    assert contents("o/earlier/1-run") == {"results.json": stored}
    for ours, theirs in zip(
        cli("run", "o/earlier/1-run", "--json").json["runs"], json.loads(stored)["runs"], strict=True
    ):
        assert ours["coefficients"] == pytest.approx(theirs["coefficients"], rel=1e-12)


def test_numbers_carry_on_after_some_earlier_jobs_are_deleted(cli, write, refused):
    write("o/earlier/12-fit/notes.txt", "mine")
    write("p/earlier", "mine")
    for folder in "op":
        cli("run", "--steps", 1, "--out", folder)
    cli("run", "--steps", 2, "--out", "o")
    assert shown("o/earlier") == ["12-fit", "13-run"]
    assert "not a folder" in refused("run", "--steps", 2, "--out", "p")


def test_history_follows_the_textbook_loop(cli):
    cli("run", "five-points", "--lr", 0.01, "--steps", 4, "--out", "o")
    with Path("o/history.csv").open() as stream:
        rows = list(csv.DictReader(stream))
    assert list(rows[0]) == ["run", "step", "rate", "loss", "gap", "intercept", "x"]
    assert [row["rate"] for row in rows] == ["", "0.01", "0.01", "0.01", "0.01"]
    x, y, a, b = np.arange(1, 6), np.array([2, 4, 5, 4, 5]), 0, 0
    for step, row in enumerate(rows):
        r = a + b * x - y
        assert [float(row[key]) for key in ("step", "loss", "intercept", "x")] == pytest.approx([step, r @ r / 5, a, b])
        a, b = a - 0.02 * r.mean(), b - 0.02 * (r * x).mean()


def test_names_in_history_stay_text_and_distinct(cli, write):
    write("d.csv", "=cmd(),rate,y\n1,5,2\n2,3,4\n3,9,7\n4,1,7\n")
    cli("run", write("c.toml", 'data = "d.csv"\ny = "y"\n[[runs]]\nname = "@SUM(A1)"\nlr = 0.001\nsteps = 1'))
    header, first, _ = Path("results/c/history.csv").read_text().splitlines()
    assert header.endswith(",'=cmd(),coefficient of rate")
    assert first.startswith("'@SUM(A1),0,")


def test_a_users_file_is_never_overwritten_or_removed(cli, refused, write):
    write("theirs/history.csv", "mine")
    assert "not from an earlier run" in refused("run", "--out", "theirs")
    cli("run", "--out", "o")
    write("o/history.csv", "my annotations")
    assert "has been edited" in refused("run", "--out", "o")
    assert cli("sweep", "--count", 10, "--out", "o").status == 0
    assert Path("o/history.csv").read_text() == "my annotations"


@pytest.mark.parametrize("manifest", ["", "[1]", "null", '{"../outside.txt": "x", "results.json": 3}'])
def test_a_damaged_manifest_claims_nothing(manifest, cli, refused, write):
    cli("run", "--out", "o")
    write("o/.gd-regression.json", manifest)
    assert "would be overwritten" in refused("run", "--out", "o")


def test_bad_input_leaves_nothing_in_a_users_folder(refused, write):
    write("theirs/notes.txt", "mine")
    assert refused("run", "houses", "--x", "Nothing", "--out", "theirs")


def test_the_table_is_not_overwritten_even_if_we_wrote_it(cli, refused):
    cli("run", "--out", "o")
    assert "the input itself" in refused("fit", "o/history.csv", "--x", "step", "--y", "x", "--out", "o")
    assert "the input itself" in refused("diagnose", "five-points", "--history", "o/history.csv", "--out", "o")
    assert "the input itself" in refused("sweep", "o/history.csv", "--x", "step", "--y", "x", "--out", "o")
    with pytest.raises(gd.InputError, match="the input itself"):
        gd.fit("o/history.csv", x="step", y="x", pictures=False).save("o")


@pytest.mark.parametrize(
    ("name", "folder"), [("../../up", "up"), ("a/b:c", "a-b-c"), ("..", "data"), ("n" * 300, "n" * 60)]
)
def test_any_name_makes_one_folder_under_results(name, folder, cli, write):
    assert cli("run", write("c.toml", f'name = "{name}"\nsteps = 2')).status == 0
    assert shown("results") == [folder]


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), PermissionError(errno.EACCES, "Permission denied")])
@pytest.mark.parametrize("once_done", [False, True])
def test_a_failure_at_any_move_leaves_the_earlier_results(failure, once_done, cli, files, monkeypatch):
    cli("run", "--steps", 3, "--out", "o")
    before, replace = files(), Path.replace
    for failing in range(7):  # three files leave, their folder moves, and three arrive
        calls = count()

        def unreliable(source, target, calls=calls, failing=failing):
            fails = next(calls) == failing
            if once_done or not fails:
                replace(source, target)
            if fails:
                raise failure

        monkeypatch.setattr(Path, "replace", unreliable)
        outcome = cli("run", "--steps", 4, "--out", "o")
        assert outcome.status == (2 if isinstance(failure, OSError) else 130)
        assert outcome.status == 130 or ("Close it" in outcome.err and "draft" not in outcome.err)
        assert files() == before


@pytest.mark.parametrize("earlier", [False, True])
def test_a_full_disk(earlier, cli, refused, monkeypatch):
    def fill(runs, path):
        with atomic(path) as draft:
            draft.write_text("half")
            raise OSError(errno.ENOSPC, "No space left on device")

    if earlier:
        cli("run", "--steps", 3, "--out", "deep/o")
    monkeypatch.setattr("gd_regression.jobs.result.write_history", fill)
    message = refused("run", "--out", "deep/o", "--save-config", "c.toml")
    assert f"Cannot write {Path('deep/o/history.csv')}: No space left on device. Free some space" in message


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    def slow(path):
        (tmp_path / "a.txt").write_text("mine")
        path.write_text("ours")

    with pytest.raises(gd.InputError, match="would be overwritten"):
        write_folder(tmp_path, {"a.txt": slow})
    assert (tmp_path / "a.txt").read_text() == "mine"


def test_jobs_at_once_leave_the_whole_of_one(tmp_path):
    folder = tmp_path / "o"

    def job(number):
        writers = dict.fromkeys(["a", "b", f"only {number}"], lambda path: path.write_text(json.dumps(number)))
        check_folder(folder, writers)
        write_folder(folder, writers)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(job, range(16)))
    winner = (folder / "a").read_text()
    assert shown(folder) == ["a", "b", "earlier", f"only {winner}"]
    assert sorted(int(path.read_text()) for path in folder.rglob("b")) == list(range(16))
    assert (folder / "b").read_text() == winner
