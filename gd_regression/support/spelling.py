"""How a setting is declared, and how its value is written down: as flags, as TOML, or as plain values for JSON."""

import json
import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gd_regression.support.display import exact
from gd_regression.support.part import Part

TRAINING = ("run", "animate", "fit", "sweep", "diagnose")
DESCENDING = (*TRAINING, "playground")
OWN_LOOP = ("run", "animate", "fit", "sweep", "playground")
"""The commands whose loop is this package's. `diagnose` follows a learner's, and cannot with every option."""


@dataclass(frozen=True)
class Option:
    """What goes with a setting's type and default."""

    group: str
    metavar: str
    help: str
    commands: tuple[str, ...] = TRAINING
    repeats: bool = False
    short: str | None = None
    read: Callable[[Any], Any] | None = None
    """Checks a value as users give it, and returns it as the code holds it."""
    label: Callable[[Any], str] | None = None
    """Words a value for the name of a run that it sets apart."""


def flag_of(key: str, default: object = None) -> str:
    """A switch that is on by default has a flag that turns it off."""
    return f"--{'no-' * (default is True)}{key.replace('_', '-')}"


def as_flags(values: Mapping[str, Any]) -> str:
    """Settings as they are typed in a shell. A switch is there because it is not at its default."""
    return shlex.join(word for key, value in values.items() for word in _words(key, value))


def _words(key: str, value: Any) -> Iterator[str]:
    if isinstance(value, bool):
        yield flag_of(key, not value)
        return
    for each in value if isinstance(value, list) else [value]:
        yield from (flag_of(key), as_word(each))


def as_word(value: Any) -> str:
    """One value as one word. A list repeats its flag, so values that belong together come as a tuple."""
    match value:
        case float():
            return exact(value)
        case Mapping():
            return ",".join(f"{key}={as_word(each)}" for key, each in value.items())
        case tuple():
            return ",".join(map(as_word, value))
    return str(value)


def as_toml(values: Mapping[str, Any]) -> str:
    """Settings or columns as they stand in a config, each on one line."""
    return "".join(f"{_toml_pair(key, value)}\n" for key, value in plain(values).items())


def _toml_pair(key: str, value: Any) -> str:
    name = key if re.fullmatch(r"[\w-]+", key, re.ASCII) else _toml_value(key)
    return f"{name} = {_toml_value(value)}"


def _toml_value(value: Any) -> str:
    """TOML spells texts, numbers and lists as JSON does, except that it escapes one more control character."""
    if isinstance(value, dict):
        return "{" + ", ".join(_toml_pair(key, each) for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def finite_or_none(values: Any) -> Any:
    """A number or an array for JSON, which has no infinity and no NaN."""
    numbers = np.asarray(values, dtype=np.float64)
    return np.where(np.isfinite(numbers), numbers, np.array(None)).tolist()


def plain(value: Any) -> Any:
    """A value as TOML and JSON hold it. A part has all its settings, so that no later default can alter it."""
    match value:
        case Part():
            return {"name": value.name} | plain(value.settings)
        case type() if issubclass(value, Part):
            return plain(value())
        case Mapping():
            return {str(key): plain(item) for key, item in value.items() if item is not None}
        case np.datetime64():
            return str(value)
        case list() | tuple() | range():
            return [plain(item) for item in value]
        case _ if hasattr(value, "tolist"):
            return plain(value.tolist())
        case str() | int() | float():
            return value
    return str(value)
