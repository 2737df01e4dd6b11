"""Python and NumPy for the browser, fetched once through the user's own npm and pip, and held to their checksums."""

import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from shutil import which

from platformdirs import user_cache_path

from gd_regression.support.errors import InputError
from gd_regression.support.files import drafts_in, writing

PYODIDE_VERSION, PYTHON_VERSION, NUMPY_VERSION = "314.0.8", "3.14", "2.6.0"
PLATFORM = "pyemscripten_2026_0_wasm32"


@dataclass(frozen=True)
class Download:
    name: str
    file: str
    checksum: str
    command: Sequence[str]
    """It ends with the option that names a folder."""

    def content(self) -> bytes:
        path = user_cache_path("gd-regression", appauthor=False) / self.file
        if not self._is(path):
            with writing(path), drafts_in(path.parent) as drafts:
                self._fetch(drafts)
                if not self._is(drafts / self.file):
                    raise self._failure(drafts, "what came has another checksum than expected")
                (drafts / self.file).replace(path)
        return path.read_bytes()

    def _is(self, path: Path) -> bool:
        return path.is_file() and sha256(path.read_bytes()).hexdigest() == self.checksum

    def _fetch(self, folder: Path) -> None:
        program, *arguments = self.command
        if not (found := which(program)):
            raise self._failure(folder, f"{program} is not installed; it comes with Node.js")
        done = subprocess.run([found, *arguments, folder], capture_output=True, errors="replace", check=False)
        if done.returncode:
            said = next(filter(str.strip, done.stderr.splitlines()), f"status {done.returncode}")
            raise self._failure(folder, f"{said.strip():.200}; the first playground needs a network")

    def _failure(self, drafts: Path, reason: str) -> InputError:
        return InputError(
            f"Cannot fetch {self.name} for the playground ({reason}). Mend that, or copy {self.file} into "
            f"{drafts.parent} from a machine that has it."
        )


PYODIDE = Download(
    f"Pyodide {PYODIDE_VERSION}",
    f"pyodide-{PYODIDE_VERSION}.tgz",
    "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    [
        *("npm", "pack", f"pyodide@{PYODIDE_VERSION}", "--ignore-scripts"),
        *("--fetch-retries", "0", "--loglevel", "error", "--pack-destination"),
    ],
)
NUMPY = Download(
    f"NumPy {NUMPY_VERSION}",
    f"numpy-{NUMPY_VERSION}-cp314-cp314-{PLATFORM}.whl",
    "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
    [
        *(sys.executable, "-m", "pip", "download", f"numpy=={NUMPY_VERSION}", "--no-deps", "--only-binary", ":all:"),
        *("--python-version", PYTHON_VERSION, "--platform", PLATFORM, "--retries", "0", "--dest"),
    ],
)
