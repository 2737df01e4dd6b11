"""A file that is named as an output is replaced only where the user can have meant it."""

import os
import sys
from pathlib import Path

import pytest

import gd_regression as gd

TABLE = "x,y\n1,2\n2,4\n3,7\n"
FILM = 'steps = 2\nlr = 0.01\nsize = "400x330"\npanels = "gap"\n'


@pytest.mark.parametrize("content", [TABLE, "x,predicted_z\n1,2\n", "x,predicted_y,checked\n1,2,yes\n", b"\xff\xfe"])
def test_predict_leaves_any_other_file(content, cli, refused, write):
    cli("fit", write("t.csv", TABLE), "--save", "m.json")
    assert "no earlier predictions" in refused("predict", "m.json", "t.csv", "-o", write("mine.csv", content))
    with pytest.raises(gd.InputError, match="no earlier predictions"):
        gd.predict("m.json", {"x": [1]}).save("mine.csv")


@pytest.mark.parametrize("loss", ["mse", "mae"])
@pytest.mark.parametrize("header", ["x", "x;predicted_y (a, b)"])
def test_predict_replaces_earlier_predictions(loss, header, cli, write):
    cli("fit", write("t.csv", TABLE.replace("y", '"y (a, b)"')), "--loss", loss, "--save", "m.json")
    write("out.csv", "")
    for x in "56":
        table = write("new.csv", f"{header}\n{x}{';1' * header.count(';')}\n")
        assert cli("predict", "m.json", table, "-o", "out.csv").status == 0
        assert Path("out.csv").read_text().splitlines()[1].startswith(x)


def test_a_config_replaces_only_the_animation_that_it_wrote(cli, refused, write):
    write("lesson/c.toml", FILM + 'output = "../photo.png"')
    write("photo.png", "mine")
    assert "did not write" in refused("animate", "lesson/c.toml")
    Path("photo.png").unlink()
    assert [cli("animate", "lesson/c.toml", "--steps", steps).status for steps in (1, 2)] == [0, 0]
    write("photo.png", "retouched")
    assert "did not write" in refused("animate", "lesson/c.toml")
    assert cli("animate", "lesson/c.toml", "-o", "photo.png", "--save-config", "saved.toml").status == 0
    assert cli("animate", "saved.toml").status == 0


@pytest.mark.parametrize("line", ['save = "mine.json"', 'save_config = "mine.toml"', 'out = "."'])
def test_no_other_path_of_a_config_replaces_a_users_file(line, refused, write):
    for name in ("mine.json", "mine.toml", "history.csv"):
        write(name, "mine")
    assert refused("fit", write("c.toml", line))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems forbid such names")
@pytest.mark.parametrize("name", ["a\tb", os.fsdecode(b"caf\xe9")], ids=["tab", "latin-1"])
def test_any_file_name_serves(name, cli, write):
    table = write(f"{name}/{name}.csv", TABLE)
    assert cli("fit", table, "--save", f"{name}.json", "--out", "o").status == 0
    assert cli("fit", "o", "--json").json["closed_form"]["coefficients"] == {"x": 2.5}
    assert cli("predict", f"{name}.json", table, "-o", f"{name}.csv").status == 0
    assert cli("animate", write(f"{name}/{name}.toml", FILM + 'output = "a.html"')).status == 0
    saving = cli("fit", table, "--save-config", "c.toml")
    if "\t" in name:
        assert cli("fit", "c.toml").status == 0
    else:
        assert (saving.status, "not UTF-8" in saving.err) == (2, True)
