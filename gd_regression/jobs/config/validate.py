"""Check settings as users spell them, and word the first fault."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from gd_regression.jobs.config.settings import (
    OPTIONS,
    ORIGIN,
    READING_KEYS,
    RUN_KEYS,
    STYLE_KEYS,
    RunSettings,
    Settings,
    flag,
    is_on_by_default,
    our_name,
    spelling,
)
from gd_regression.lab.options import Options
from gd_regression.penalties import KINDS
from gd_regression.pictures.style import Style
from gd_regression.support.errors import InputError, listing, refuse_above, suggestion
from gd_regression.tables.options import ReadOptions
lazy from gd_regression.lab.explain.explanation import MAX_EXPLAINED

Values = dict[str, Any]
"""Settings that were given, by key. Under `runs` is a list of the same."""
Location = tuple[int | str, ...]
"""A key, as in ("steps",), or a run's key, as in ("runs", 0, "steps")."""
Locator = Callable[[Location], str]
"""Words a location, to go in front of a message."""

ALIASES = {"json": "as_json", "source": "data"}
OPPOSITES = {spelling(key): key for key in OPTIONS if is_on_by_default(key)}


def checked(given: Mapping[str, Any], where: Locator | None = None) -> Values:
    """The settings that were given, validated and converted. Those from a file come with `where`."""
    try:
        settings = Settings(**_by_field(given))
    except ValidationError as failure:
        raise InputError(_worded(failure.errors()[0], where)) from None
    values = _values(settings)
    if "runs" in values:
        values["runs"] = [_values(run) for run in settings.runs]
    for location, value in located(values):
        try:
            _check_meaning(str(location[-1]), value)
        except InputError as error:
            raise InputError(f"{where(location) if where else ''}{error}") from None
    return values


def located(values: Values) -> list[tuple[Location, Any]]:
    """Every value, those inside runs too, with its location."""
    found: list[tuple[Location, Any]] = [((key,), value) for key, value in values.items() if key != "runs"]
    for index, run in enumerate(values.get("runs", [])):
        found += [(("runs", index, key), value) for key, value in run.items()]
    return found


def refuse_foreign(command: str, options: Values) -> None:
    for key in options:
        if key in OPTIONS and command not in OPTIONS[key].commands:
            raise InputError(f"{flag(key)} is an option of {listing(OPTIONS[key].commands)}, not of {command}.")


def _values(settings: BaseModel) -> Values:
    return {key: value for key, value in settings if key in settings.model_fields_set}


def _by_field(given: Mapping[str, Any]) -> Values:
    """Keys as the models know them: `batch-size` is `batch_size`, and `no_intercept = true` is `intercept = false`."""
    values: Values = {}
    for typed, value in given.items():
        if value is None:
            continue
        key = str(typed).replace("-", "_")
        key = ALIASES.get(key, key)
        if key in OPPOSITES:
            key, value = OPPOSITES[key], _opposite(value)
        if key == "runs" and isinstance(value, list | tuple):
            value = [_by_field(run) if isinstance(run, Mapping) else run for run in value]
        if key in values:
            raise InputError(f"{typed} is set twice, under two spellings. Keep one.")
        values[key] = value
    return values


def _opposite(switch: Any) -> Any:
    try:
        return not TypeAdapter(bool).validate_python(switch)
    except ValidationError:
        return switch  # the model refuses it, and names its place


def _check_meaning(key: str, value: Any) -> None:
    """Put one value to the code that will use it, so that a fault can be traced to its key."""
    if key in RUN_KEYS:
        Options.each(**{key: value})
    elif key in STYLE_KEYS:
        Style.of(**{"frames": 2} | {key: value})  # alone, no size is too large for the number of frames
    elif key in READING_KEYS:
        ReadOptions(**{key: value})
    elif key == "explain":
        refuse_above(MAX_EXPLAINED, value, "updates to explain", "Lower --explain.")


def _worded(error: ErrorDetails, where: Locator | None) -> str:
    location = error["loc"][: 3 if error["loc"][0] == "runs" else 1]
    key, place = str(location[-1]), where(location) if where else ""
    if error["type"] == "extra_forbidden":
        return place + _unknown(key, in_run=len(location) > 1)
    if location[0] == "runs" and len(location) < 3:
        return f"{place}runs must be a list of tables. In a config, begin each run with [[runs]], in double brackets."
    if key in ("x", "y", "data") and not where and error["type"] != "value_error":
        return f"{key} takes a name. For values in memory, give Dataset(x, y), a frame or a dict as the source."
    reason = error["msg"].removeprefix("Value error, ").split(", unable")[0].replace("Input should", "it should")
    name = flag(key) if key in OPTIONS and not where else key
    if key in ("degree", *KINDS):
        reason += ", or auto"
    return f"{place}{name} cannot be {error['input']!r:.60}: {reason}."


def _unknown(key: str, in_run: bool) -> str:
    if in_run and key in Settings.model_fields:
        return f"{spelling(key)!r} is shared by all runs. Move it above the first [[runs]]."
    if key == "plugin":
        return "Only --plugin runs a file of code; a config never does. In Python, import the file."
    valid = [spelling(name) for name in (RunSettings if in_run else Settings).model_fields if name not in ORIGIN]
    return f"Unknown key {key!r}. {suggestion(our_name(key), valid, most=50)}"
