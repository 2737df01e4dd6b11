"""What a SOURCE turns out to be: a table, an example, a config, a lesson or an earlier result."""

import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gd_regression.data.dataset import Dataset
from gd_regression.data.examples import DEFAULT_EXAMPLE, EXAMPLES
from gd_regression.jobs.config.lessons import lessons
from gd_regression.jobs.config.replay import RESULT_FILE, read_replay
from gd_regression.jobs.config.settings import READING_KEYS
from gd_regression.jobs.config.toml import Config
from gd_regression.jobs.config.types import with_home
from gd_regression.jobs.config.validate import Values
from gd_regression.support.errors import InputError, suggestion
from gd_regression.support.files import is_file


@dataclass(frozen=True, eq=False)
class Source:
    name: str
    settings: Values = field(default_factory=dict)
    file: Path | None = None
    """The config or the result that held the settings."""
    config: Config | None = None
    in_memory: Any = None
    """A frame, a dict of columns or a Dataset."""

    def with_table(self, name: str) -> Source:
        """Make way for another table. Columns that were chosen from the user's own table stay chosen."""
        if not self.file:
            if self.settings or self.in_memory is not None:
                raise InputError("Two tables were given. --data is for replacing the table of a config or a result.")
            return Source(name)
        stale = {"data", "points", *READING_KEYS}
        if self.settings.get("data") in EXAMPLES:
            stale |= {"x", "y", "weights"}
        kept = {key: value for key, value in self.settings.items() if key not in stale}
        return replace(self, name=f"{kept.pop('name', self.name)}-{name}", settings=kept)

    def check_table(self) -> None:
        """Refuse a config or a result whose table is not there."""
        table = self.settings.get("data", DEFAULT_EXAMPLE)
        if not self.file or table in ("-", *EXAMPLES) or is_file(table):
            return
        if not self.config:
            raise InputError(f"{self.file} came from {table}, which is not there. Give its new place with --data.")
        path = Path(table)
        remedy = "Paths count from the config's folder." if path.suffix else suggestion(path.name, EXAMPLES)
        raise InputError(f"{self.config.where(('data',))}There is no file or example called {table!r}. {remedy}")


def read_source(source: Any) -> Source:
    if source is None:
        return Source(DEFAULT_EXAMPLE)
    if not isinstance(source, str | os.PathLike):
        settings = {"seed": source.shape["seed"]} if isinstance(source, Dataset) else {}
        return Source("data", settings, in_memory=source)
    text = with_home(os.fspath(source))
    if text == "-" or (text in EXAMPLES and not is_file(text)):
        loss = EXAMPLES[text].loss if text in EXAMPLES else None
        return Source(table_name(text), {"data": text} | ({"loss": loss} if loss else {}))
    path = _path_of(text)
    if path.suffix.lower() == ".toml":
        config = Config.read(path)
        return Source(path.stem, config.settings(), path, config)
    if path.suffix.lower() == ".json":
        return Source(path.resolve().parent.name, read_replay(path), path)
    return Source(table_name(text), {"data": str(path)})


def table_name(path: str) -> str:
    return "stdin" if path == "-" else Path(path).stem


def _path_of(text: str) -> Path:
    """A file, else a lesson, a results folder or a pipe."""
    if is_file(text):
        return Path(text)
    known = lessons()
    if lesson := known.get(text.replace("-", "_")):
        return lesson
    if text and is_file(Path(text, RESULT_FILE)):
        return Path(text, RESULT_FILE)
    with suppress(OSError):
        if text and Path(text).exists():
            return Path(text)
    raise InputError(f"There is no file, example or lesson called {text!r:.200}. {_remedy(text, known)}")


def _remedy(text: str, known: dict[str, Path]) -> str:
    path = Path(text)
    if text.replace(".", "", 1).isdecimal():
        return "To give an option several values, repeat it: --lr 0.01 --lr 0.02."
    if path.suffix == ".toml" and path.stem in known:
        return f"Did you mean the lesson {path.stem!r}?"
    return "Check the path." if path.suffix else suggestion(text, [*EXAMPLES, *known])
