"""Settings as the plain values that TOML and JSON hold."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gd_regression.support.part import Part


def plain(value: Any) -> Any:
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
