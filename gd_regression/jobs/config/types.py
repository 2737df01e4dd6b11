"""The types of settings. Each takes a value as it is typed, or as Python and TOML hold it."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator


def _listed(value: Any) -> Any:
    """One value where several may stand."""
    value = _unpacked(value)
    return list(value) if isinstance(value, list | tuple | range | Iterator) else [value]


def _unpacked(value: Any) -> Any:
    """An array as the lists that TOML would give."""
    return value.tolist() if hasattr(value, "tolist") else value


def _not_a_switch(value: Any) -> Any:
    """Python would take true for 1."""
    if isinstance(value, bool):
        raise ValueError("it is not a switch, and takes a value")
    return value


def _from_percent(value: Any) -> Any:
    return float(value[:-1]) / 100 if isinstance(value, str) and re.fullmatch(r"\d+(\.\d+)?%", value) else value


def _in_digits(value: Any) -> Any:
    """A count may be written 1e4, or 1,500 as it is printed."""
    if isinstance(value, str) and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", value):
        return value.replace(",", "")
    return float(value) if isinstance(value, str) and re.fullmatch(r"\d+(\.\d+)?[eE]\+?\d+", value) else value


def _as_text(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _usable_path(text: str) -> str:
    if not text or "\0" in text:
        raise ValueError("it takes a path")
    return with_home(text)


def with_home(path: str) -> str:
    """The path with a leading ~ spelt out, as a shell would have it."""
    return str(Path.home() / path[2:]) if path.startswith(("~/", "~\\")) else path


Several = BeforeValidator(_listed)
Rows = Annotated[Any, BeforeValidator(_unpacked)]
Number = Annotated[float, BeforeValidator(_not_a_switch)]
Whole = Annotated[int, BeforeValidator(_not_a_switch), BeforeValidator(_in_digits)]
Share = Annotated[Number, BeforeValidator(_from_percent)]
ColumnKey = Annotated[str | int, BeforeValidator(_not_a_switch)]
FilePath = Annotated[str, BeforeValidator(_as_text), AfterValidator(_usable_path)]
