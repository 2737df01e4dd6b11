"""The manual is true: its code runs, its output is real, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from gd_regression.cli.main import main
from gd_regression.jobs.config.lessons import lessons
from gd_regression.jobs.config.settings import OPTIONS, flag

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PRELUDE = """
import gc, subprocess
gc.set_threshold(1_000_000)
from gd_regression.cli.main import main as command
from gd_regression.pictures.timeline import Timeline
Timeline.moments = lambda self, frames, moments=Timeline.moments: moments(self, min(frames, 4))
"""
"""Films keep to a few frames here. Longer ones have tests of their own."""
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [(language, code) for language, code in found if language in languages]


def as_python(shell):
    """A command that needs nothing of the shell is called directly, which spares it starting Python again."""
    for place, part in enumerate(re.split(r"(?m)^gd-regression ([\w ,.=%:/-]+?)(?: +#.*)?\n", shell)):
        if place % 2:
            yield f"assert command({part.split()}) == 0"
        elif part.strip():
            yield f"subprocess.run(['bash', '-ec', {part!r}], check=True)"


@every_page
def test_code_blocks_run_in_order(page, tmp_path):
    """One script for the page, so that Python blocks share their names and shell blocks their files."""
    lines = [PRELUDE]
    for language, code in blocks(page, "python", "sh"):
        lines += [code] if language == "python" else as_python(code)
    (tmp_path / "page.py").write_text("\n".join(lines), encoding="utf-8")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "page.py"],
        cwd=tmp_path,
        env=environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr


@every_page
def test_toml_blocks_are_valid_configs(page, tmp_path):
    from gd_regression.jobs.config.toml import Config

    for _, code in blocks(page, "toml"):
        (tmp_path / "config.toml").write_text(code, encoding="utf-8")
        assert Config.read(tmp_path / "config.toml").settings()


@every_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], target


def test_every_lesson_is_listed():
    text = (ROOT / "docs" / "lessons.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"^\| `(\w+)` \|", text, re.MULTILINE)) == sorted(lessons())


def test_the_readme_shows_real_output_and_lists_every_page(tmp_path, capsys):
    assert main(["run", "--no-pictures", "--out", str(tmp_path)]) == 0
    assert capsys.readouterr().out in [code for _, code in blocks(PAGES[0], "text")]
    assert all(f"docs/{page.name}" in PAGES[0].read_text(encoding="utf-8") for page in PAGES[1:])


def test_every_option_is_documented():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert [flag(key) for key in OPTIONS if flag(key) not in text] == []
