"""A TOML config: its settings, and the line on which each stands."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gd_regression.data.examples import EXAMPLES
from gd_regression.jobs.config.settings import DESTINATIONS
from gd_regression.jobs.config.validate import Location, Values, checked, located
from gd_regression.jobs.output.json import read_text
from gd_regression.support.errors import InputError
from gd_regression.support.files import is_file

RUN_HEADER = re.compile(r"^[ \t]*\[\[\s*runs\s*\]\]", re.MULTILINE)


@dataclass(frozen=True)
class Config:
    path: Path
    text: str

    @classmethod
    def read(cls, path: Path) -> Config:
        return cls(path, read_text(path, "config"))

    def settings(self) -> Values:
        """Checked, and with paths that count from the config's folder."""
        values = checked(self._parsed(), self.where)
        for key in values.keys() & {"data", *DESTINATIONS}:
            if re.search(r"[\x00-\x1f]", values[key]) and not is_file(beside(self.path, values[key])):
                raise InputError(
                    f"{self.where((key,))}{key} cannot be {values[key]!r}: it holds a control character. Put a Windows "
                    "path in single quotes."
                )
        values |= {key: beside(self.path, values[key]) for key in DESTINATIONS if key in values}
        if isinstance(history := values.get("history"), str) and "\n" not in history:
            values["history"] = beside(self.path, history)
        if "data" in values:
            values["data"] = table_beside(self.path, values["data"])
        return values

    def where(self, location: Location) -> str:
        """The TOML reader keeps no positions, so look for the key again."""
        start = 0
        if len(location) == 3 and isinstance(location[1], int):
            starts = [header.start() for header in RUN_HEADER.finditer(self.text)]
            if location[1] >= len(starts):  # the runs are written inline
                return f"{self.path}, run {location[1] + 1}: "
            start = starts[location[1]]
        key = re.escape(str(location[-1]).removeprefix("as_")).replace("_", "[-_]")
        pattern = re.compile(rf"^[ \t]*\[*[\"']?(no[-_])?{key}[\"']?[ \t]*[=.\]]", re.MULTILINE)
        if not (found := pattern.search(self.text, start)):
            return f"{self.path}: "
        line = self.text.count("\n", 0, found.start()) + 1
        return f"{self.path}, line {line}: "

    def traced(self, error: InputError) -> InputError:
        """A name that proves unknown only once the data is open, such as a column's, gets its line too."""
        if unknown := re.search(r"'(.*?)'.* Choose from: ", str(error)):
            for location, value in located(checked(self._parsed())):
                if value == unknown[1] or (isinstance(value, list) and unknown[1] in value):
                    return InputError(f"{self.where(location)}{error}")
        return error

    def _parsed(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{self.path} is not valid TOML: {error}. Write each key once, numbers as in 0.5, text in straight "
                "quotes, and a Windows path in single ones: 'C:\\data.csv'."
            ) from None


def beside(file: Path, path: str) -> str:
    """A path that was written in `file`, perhaps on Windows."""
    return str(file.parent / path.replace("\\", "/"))


def table_beside(file: Path, table: str) -> str:
    """The same for a table, which may also be an example or standard input."""
    path = beside(file, table)
    return table if table in ("-", *EXAMPLES) and not is_file(path) else path
