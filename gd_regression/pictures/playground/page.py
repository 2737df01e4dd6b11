"""Put the playground into one file: its scripts, a first picture, and all that Python needs to run."""

import gzip
import re
import tarfile
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import distribution
from inspect import getfile
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import lazy_loader

from gd_regression.pictures import timeline
from gd_regression.pictures.page import prose
from gd_regression.pictures.playground import answers, runtime
from gd_regression.pictures.playground.state import MAX_POINTS, Json, State
from gd_regression.support.errors import InputError
from gd_regression.support.files import PathLike, atomic, check_writable

ASSETS = Path(__file__).parent / "assets"
PACKAGE = Path(__file__).parents[2]
PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json", "python_stdlib.zip")
ABOVE_LAB = ("__main__.py", "cli", "estimator.py", "jobs", "pictures")
NEVER_RUN = re.compile(r"/(tests|f2py|include)/|\.(pyi|pxd|a)$|_tests\.cpython")
"""The half of NumPy's wheel that the page can do without."""


def check_output(path: PathLike) -> None:
    if Path(path).suffix.lower() != ".html":
        raise InputError(f"The playground is a web page, so it cannot be written as {path}. Name it .html.")
    check_writable(path)


@dataclass(frozen=True, repr=False)
class Playground:
    state: State
    """What the reader first sees."""
    title: str
    theme: str
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"A playground on {len(self.state.x):,} points. Write it with .save('playground.html')."

    def save(self, path: PathLike) -> Path:
        check_output(path)
        html = self.html()
        with atomic(path) as draft:
            draft.write_text(html, encoding="utf-8")
        return Path(path)

    def html(self) -> str:
        from jinja2 import ChoiceLoader, FileSystemLoader
        from jinja2.utils import htmlsafe_json_dumps

        from gd_regression.pictures.page.render import templates

        shared = templates()
        assert shared.loader
        pyodide, numpy = runtime.PYODIDE.content(), ZipFile(BytesIO(runtime.NUMPY.content()))
        template = shared.overlay(loader=ChoiceLoader([FileSystemLoader(ASSETS), shared.loader]))
        return template.get_template("playground.html").render(
            title=self.title,
            theme=self.theme,
            opening=htmlsafe_json_dumps(self._opening()),
            modules={path.name: _address(path) for path in sorted(ASSETS.glob("*.js"))},
            parts={name: b64encode(gzip.compress(part, 6, mtime=0)).decode() for name, part in _parts(pyodide, numpy)},
            licences=dict(_licences(numpy)),
            runtime=runtime,
            max_points=MAX_POINTS,
        )

    def _opening(self) -> Json:
        """The answers to the page's first questions, to show while its own Python starts."""
        state = self.state
        first = {"picture": answers.picture(state), "verdict": answers.verdict(state), "remedy": answers.remedy(state)}
        return {
            "state": state.to_dict(),
            "menus": answers.menus(),
            "notes": self.notes,
            **first,
        }


def _address(script: Path) -> str:
    return f"data:text/javascript;charset=utf-8;base64,{b64encode(script.read_bytes()).decode()}"


def _parts(pyodide: bytes, numpy: ZipFile) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(fileobj=BytesIO(gzip.decompress(pyodide))) as archive:
        for name in PYODIDE_FILES:
            file = archive.extractfile(f"package/{name}")
            assert file
            yield name, file.read()
    packages = BytesIO()
    with ZipFile(packages, "w") as archive:  # uncompressed, since a browser unpacks faster than its Python can
        for name, content in _packages(numpy):
            archive.writestr(ZipInfo(name), content)
    yield "packages.zip", packages.getvalue()


def _packages(numpy: ZipFile) -> Iterator[tuple[str, bytes]]:
    yield from ((name, numpy.read(name)) for name in numpy.namelist() if not NEVER_RUN.search(name))
    yield "lazy_loader.py", Path(lazy_loader.__file__).read_bytes()
    yield from own_files()


def own_files() -> Iterator[tuple[str, bytes]]:
    """What the page carries of this package. It must be valid in the page's Python, which is older than ours."""
    below = [path for path in PACKAGE.rglob("*.py") if path.relative_to(PACKAGE).parts[0] not in ABOVE_LAB]
    borrowed = [Path(getfile(module)) for module in (prose, timeline)]
    for path in sorted([PACKAGE / "__init__.pyi", *below, *borrowed, *ASSETS.parent.glob("*.py")]):
        yield path.relative_to(PACKAGE.parent).as_posix(), path.read_bytes()


def _licences(numpy: ZipFile) -> Iterator[tuple[str, str]]:
    for path in sorted(ASSETS.glob("LICENSE-*")):
        yield path.name.removeprefix("LICENSE-"), path.read_text(encoding="utf-8")
    for name in numpy.namelist():
        if inner := name.partition(".dist-info/licenses/")[2]:
            yield f"NumPy: {inner}", numpy.read(name).decode(errors="replace")
    for file in distribution("lazy-loader").files or ():
        if file.name.startswith("LICENSE"):
            yield f"lazy-loader: {file.name}", file.read_text(encoding="utf-8")
