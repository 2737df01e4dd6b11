"""Keep compiled code in the user's cache folder, so that a later process need not wait for the compiler.

Numba's own cache will not do: it watches only the file of the outermost function, and so would miss a changed part.
"""

import pickle
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
from numba.core.compiler import CompileResult
from platformdirs import user_cache_path

from gd_regression.support.errors import InputError
from gd_regression.support.files import atomic

PACKAGE = Path(__file__).parents[2]
METHODS = ("value", "slope", "predict", "cost", "direction", "at", "multiplier", "react")


def remembered(function: Any, records: Sequence[Any], *choices: object) -> Any:
    """The same compiled function, with a cache. It was built from the parts of these records, and these choices.

    A user's own method may read anything at all, so there is no telling when it changes. It is compiled afresh.
    """
    parts = [record.part for record in records]
    codes = [getattr(part, name).__code__ for part in parts for name in METHODS if hasattr(part, name)]
    files = {Path(code.co_filename) for code in codes}
    if all(part.is_built_in() for part in parts) and all(PACKAGE in file.parents for file in files):
        # The code as it runs, as well as its files, which may have been edited since they were imported.
        running = [(code.co_code, code.co_consts, code.co_names) for code in codes]
        sources = [file.read_bytes() for file in sorted({*files, *Path(__file__).parent.glob("*.py")})]
        key = _digest(function.__name__, parts, running, sources, choices, numba.__version__, sys.version)
        function.py_func.__qualname__ += key  # two that are loaded into one process must not share a symbol
        function._cache = _Cache(key)
    return function


@dataclass(frozen=True)
class _Cache:
    """What Numba asks of a cache. A file that cannot be read or written only costs a compilation."""

    key: str
    cache_path = None

    def load_overload(self, signature: Any, context: Any) -> Any:
        with suppress(Exception):
            stored = self._path(signature, context).read_bytes()
            if stored[:32] == sha256(stored[32:]).digest():
                return CompileResult._rebuild(context, *pickle.loads(stored[32:]))
        return None

    def save_overload(self, signature: Any, result: Any) -> None:
        payload = pickle.dumps(result._reduce())
        path = self._path(signature, result.target_context)
        with suppress(InputError), atomic(path) as draft:
            draft.write_bytes(sha256(payload).digest() + payload)

    def _path(self, signature: Any, context: Any) -> Path:
        processor = context.codegen().magic_tuple()
        return user_cache_path("gd-regression", appauthor=False) / "compiled" / _digest(self.key, signature, processor)


def _digest(*things: object) -> str:
    return sha256(repr(things).encode()).hexdigest()[:32]
