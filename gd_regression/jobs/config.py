"""Read settings from a TOML config or an earlier result, and say where in the file any fault lies."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gd_regression.data.examples import EXAMPLES
from gd_regression.jobs.settings import OPTIONS, RunSettings, Settings, flag, normalised, spelling
from gd_regression.lab.experiment import requests_for
from gd_regression.support.errors import InputError, suggestion

RESULT_FORMAT = 1
PATH_KEYS = ("data", "out", "output", "save", "save_config")
Location = tuple[int | str, ...]


def read_config(path: Path) -> dict[str, Any]:
    text = read_text(path)
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path} is not valid TOML: {error}. Text needs quotes, and a Windows path single ones: 'C:\\data.csv'."
        ) from None
    return _beside(path, checked(values, lambda location: f"{path}{_line(text, location)}: "))


def read_replay(path: Path) -> dict[str, Any]:
    result = read_json(path, "result", RESULT_FORMAT)
    if not isinstance(result.get("config"), dict):
        raise InputError(f"{path} holds no config to replay. Give a results.json, a TOML config or a table.")
    values = checked(result["config"], lambda _: f"{path}: ")
    if "data" not in values and "points" not in values:
        values["points"] = {}
    return _beside(path, values)


def read_json(path: Path, what: str, newest: int) -> dict[str, Any]:
    """One of our versioned files."""
    try:
        content = json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(
            f"{path} is damaged, or not a saved {what}: it is not JSON ({error}). Write it again."
        ) from None
    if not isinstance(content, dict) or not isinstance(content.get("format"), int):
        raise InputError(f"{path} is not a saved {what}: it has no format number. Give one that gd-regression wrote.")
    if content["format"] > newest:
        raise InputError(
            f"{path} has format {content['format']}, newer than this version's {newest}. Upgrade to read it."
        )
    return content


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror}. Check the path.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def checked(given: Mapping[str, Any], where: Callable[[Location], str] | None = None) -> dict[str, Any]:
    """The settings that were given, validated and converted. `where` names a place in their file, if they have one."""
    values = normalised(given)
    if isinstance(values.get("runs"), list | tuple):
        values["runs"] = [normalised(run) if isinstance(run, Mapping) else run for run in values["runs"]]
    try:
        settings = Settings(**values)
    except ValidationError as failure:
        error = failure.errors()[0]
        location = error["loc"][: 3 if error["loc"][0] == "runs" else 1]
        key, place = str(location[-1]), where(location) if where else ""
        if error["type"] == "extra_forbidden":
            raise InputError(place + _unknown(key, in_run=len(location) > 1)) from None
        reason = error["msg"].removeprefix("Value error, ").split(", unable")[0].replace("Input should", "it should")
        name = flag(key) if key in OPTIONS and not where else key
        raise InputError(f"{place}{name} cannot be {error['input']!r:.60}: {reason}.") from None

    for prefix, entry in [((), settings), *((("runs", index), run) for index, run in enumerate(settings.runs))]:
        for key in sorted(entry.model_fields_set & RunSettings.model_fields.keys() - {"name"}):
            try:
                requests_for(**{key: getattr(entry, key)})
            except InputError as error:
                raise InputError(f"{where((*prefix, key)) if where else ''}{error}") from None
    return {key: getattr(settings, key) for key in settings.model_fields_set}


def _unknown(key: str, in_run: bool) -> str:
    if in_run and key in Settings.model_fields:
        return f"{key!r} is shared by all runs. Move it above the first [[runs]]."
    valid = [spelling(name) for name in (RunSettings if in_run else Settings).model_fields if name != "fingerprint"]
    return f"Unknown key {key!r}. {suggestion('lr' if 'rate' in key or key == 'alpha' else key, valid, most=50)}"


def _line(text: str, location: Location) -> str:
    """Where a key stands, as ", line N". The TOML reader keeps no positions."""
    start = 0
    if len(location) == 3 and isinstance(location[1], int):
        starts = [match.start() for match in re.finditer(r"^[ \t]*\[\[\s*runs\s*\]\]", text, re.MULTILINE)]
        start = starts[location[1]] if location[1] < len(starts) else 0
    key = re.escape(str(location[-1])).replace("_", "[-_]")
    match = re.compile(rf"^[ \t]*\[*[\"']?(no[-_])?{key}[\"']?[ \t]*[=.\]]", re.MULTILINE).search(text, start)
    return f", line {text.count(chr(10), 0, match.start()) + 1}" if match else ""


def _beside(path: Path, values: dict[str, Any]) -> dict[str, Any]:
    """Paths in a file count from that file's folder."""
    for key in PATH_KEYS:
        if key in values:
            beside = path.parent / Path(values[key]).expanduser()
            if key != "data" or beside.is_file() or values[key] not in ("-", *EXAMPLES):
                values[key] = str(beside)
    return values
