"""`--plugin`: run a Python file of the user's, so that the parts it defines can be named."""

import sys
from contextlib import redirect_stdout
lazy import runpy
lazy from traceback import extract_tb

from gd_regression.support.errors import InputError
from gd_regression.support.files import is_file


def load_plugin(path: str) -> None:
    if not is_file(path):
        raise InputError(f"--plugin {path} is not a file. Give the path of a Python file.")
    try:
        with redirect_stdout(sys.stderr):  # standard output is for the result alone
            runpy.run_path(path, run_name="plugin")
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == path]
        place = f"{path}, line {lines[-1]}," if lines else path
        raise InputError(f"--plugin {place} failed with {type(error).__name__}: {error}. Mend the file.") from None
