"""The config inside a results.json, which repeats the job."""

from itertools import dropwhile
from pathlib import Path, PurePosixPath

from gd_regression.data.examples import EXAMPLES
from gd_regression.jobs.config.migrate import from_version_0_1
from gd_regression.jobs.config.settings import DESTINATIONS
from gd_regression.jobs.config.toml import beside, table_beside
from gd_regression.jobs.config.validate import Values, checked
from gd_regression.jobs.output.json import read_json
from gd_regression.support.errors import InputError
from gd_regression.support.files import is_file

RESULT_FORMAT = 1
RESULT_FILE = "results.json"
EARLIER = "earlier"
"""Jobs move into this subfolder unchanged, so their paths still count from the results folder."""
REMEDY = "Give a results.json that gd-regression wrote, a TOML config, or a table as CSV, Excel or Parquet."


def read_replay(path: Path) -> Values:
    result = read_json(path, "result", RESULT_FORMAT, REMEDY)
    config = result.get("config")
    if not isinstance(config, dict) or not config.keys() & {"data", "points"}:
        raise InputError(f"{path} holds no config to replay. {REMEDY}")
    values = {key: value for key, value in checked(config, lambda _: f"{path}: ").items() if key not in DESTINATIONS}
    if "data" in values:
        values["data"] = _found(path, values["data"])
    if result.get("version") == "0.1.0" and isinstance(data := result.get("data"), dict):
        return from_version_0_1(values, [*map(str, data.get("features") or ())])
    return values


def _found(result: Path, table: str) -> str:
    """A result that was copied out of its folder has lost its bearings. The fingerprint vouches for a second try."""
    shelf = result.resolve().parent.parent
    if shelf.name == EARLIER and is_file(path := beside(shelf, table)):
        return path
    path = table_beside(result, table)
    if path in EXAMPLES:
        return path
    within_project = Path(*dropwhile(lambda part: part == "..", PurePosixPath(table).parts))
    return str(next(filter(is_file, [Path(path), result.parent / within_project, within_project]), path))
