"""One invocation: its source and options, merged into settings and a dataset."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from gd_regression.data.dataset import Dataset
from gd_regression.data.examples import DEFAULT_EXAMPLE, EXAMPLES
from gd_regression.data.load import load
from gd_regression.jobs.config import checked, read_config, read_replay
from gd_regression.jobs.inline import fingerprint, inline_table
from gd_regression.jobs.lessons import lessons
from gd_regression.jobs.settings import OPTIONS, RunSettings, Settings, flag
from gd_regression.lab.experiment import requests_for
from gd_regression.lab.request import Request
from gd_regression.pictures.look import Look
from gd_regression.support.errors import InputError, listing, suggestion

RUN_KEYS = RunSettings.model_fields.keys() - {"name"}
SHAPE_KEYS = ("degree", "intercept", "test_size", "seed")
DATA_KEYS = {"data", "points", "x", "y", "sheet", "encoding", "decimal", "date_format"}


@dataclass(frozen=True, eq=False)
class Job:
    command: str
    name: str
    settings: Settings
    """The shared keys of the config, overridden by the options."""
    options: dict[str, Any]
    source: Any
    """A path, an example's name, a table in memory, or a dataset."""
    inputs: list[Path] = field(default_factory=list)

    @classmethod
    def of(cls, command: str, source: Any, given: Mapping[str, Any]) -> "Job":
        """`out=True` asks for the default results folder."""
        default_out = given.get("out") is True
        options = checked({key: value for key, value in given.items() if not (key == "out" and default_out)})
        refuse_foreign(command, options)
        name, shared, inputs = _read_source(source)
        if options.keys() & {"data", "points"}:
            if not inputs and source is not None:
                raise InputError("Two tables were given. --data is for replacing the table of a config or a lesson.")
            shared = {key: value for key, value in shared.items() if key not in DATA_KEYS}
            name = "-".join([name] * bool(inputs) + [Path(options.get("data", "points")).stem])
        if options.keys() & DATA_KEYS:
            shared.pop("fingerprint", None)
        values = _merged(shared, options)
        name = re.sub(r"[^\w.+=\[\]() -]+", "-", str(values.get("name") or name)).strip(". -") or "data"
        if default_out:
            values.setdefault("out", str(Path("results", name)))
        settings = Settings.model_construct(**values)
        table = _table(settings, source, from_config=bool(inputs))
        job = cls(command, name, settings, options, table, [*inputs, Path(table)] if isinstance(table, str) else inputs)
        job.look  # noqa: B018 (refuse bad picture options before any work)
        return job

    @cached_property
    def data(self) -> Dataset:
        settings = self.settings
        shape = {key: getattr(settings, key) for key in SHAPE_KEYS if key in settings.model_fields_set}
        if isinstance(self.source, Dataset):
            if settings.x or settings.y:
                raise InputError("A Dataset has its x and y already. Leave them out, or give the table itself.")
            return self.source.changed(**shape)
        y = settings.y
        if y is None and isinstance(settings.points, list | tuple):
            y = "y"
        data = load(self.source, settings.x, y, **shape, **settings.group("Reading"))
        if settings.fingerprint and settings.fingerprint != fingerprint(data.complete):
            raise InputError(
                f"{settings.data} has changed since this result was written, so it cannot be replayed. To use the same "
                "settings on it as it is now, name it with --data, and its columns with --x and --y."
            )
        return data

    @cached_property
    def look(self) -> Look:
        pictures = self.settings.group("Pictures")
        if (stills := pictures.pop("stills")) not in ("png", "svg", "pdf"):
            raise InputError(f"--stills must be png, svg or pdf, not {stills!r}.")
        del pictures["pictures"]
        return Look.of(**pictures)

    @property
    def descent(self) -> dict[str, Any]:
        """The shared settings of the descent that were given."""
        return _given(self.settings, RUN_KEYS)

    def requests(self) -> list[Request]:
        """An option beats a `[[runs]]` value, which beats a shared key."""
        options = {key: value for key, value in self.options.items() if key in RUN_KEYS}
        entries: list[dict[str, Any]] = []
        for run in self.settings.runs or [RunSettings()]:
            own = _given(run, RunSettings.model_fields)
            if own.keys() & options.keys() & {"lr", "optimizer"}:
                own.pop("name", None)  # it described what has just been overridden
            entry = _merged({"lr": "good"} if len(self.settings.runs) > 1 else {}, self.descent, own, options)
            if repr(sorted(entry.items())) not in (repr(sorted(other.items())) for other in entries):
                entries.append(entry)
        return [request for entry in entries for request in requests_for(**entry)]


def refuse_foreign(command: str, options: Mapping[str, Any]) -> None:
    for key in options.keys() & OPTIONS.keys():
        if command not in OPTIONS[key].commands:
            raise InputError(f"{flag(key)} is an option of {listing(OPTIONS[key].commands)}, not of {command}.")


def _given(settings: RunSettings, keys: Any) -> dict[str, Any]:
    return {key: getattr(settings, key) for key in keys if key in settings.model_fields_set}


def _merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win. Steps and epochs say the same thing, so either displaces the other."""
    values: dict[str, Any] = {}
    for layer in layers:
        if layer.keys() & {"steps", "epochs"}:
            values = {key: value for key, value in values.items() if key not in ("steps", "epochs")}
        values |= layer
    return values


def _read_source(source: Any) -> tuple[str, dict[str, Any], list[Path]]:
    """The source's name, the settings that it holds, and the config file that they came from."""
    if source is None:
        return DEFAULT_EXAMPLE, {}, []
    if not isinstance(source, str | os.PathLike):
        return "data", {"seed": source.shape["seed"]} if isinstance(source, Dataset) else {}, []
    text = os.fspath(source)
    path = Path(text)
    if text == "-" or (text in EXAMPLES and not path.is_file()):
        return "stdin" if text == "-" else text, {"data": text}, []
    if not os.path.isfile(path):  # noqa: PTH113 (unlike the method, it takes any text, however long)
        path = _not_a_file(text)
    if path.suffix.lower() == ".toml":
        return path.stem, read_config(path), [path]
    if path.suffix.lower() == ".json":
        return path.resolve().parent.name, read_replay(path), [path]
    return path.stem, {"data": str(path)}, []


def _not_a_file(text: str) -> Path:
    """A lesson, a results folder, or a pipe."""
    known = lessons()
    if text.replace("-", "_") in known:
        return known[text.replace("-", "_")]
    if os.path.isfile(Path(text, "results.json")):  # noqa: PTH113
        return Path(text, "results.json")
    if os.path.exists(text):  # noqa: PTH110
        return Path(text)
    remedy = "Check the path." if Path(text).suffix else suggestion(text, [*EXAMPLES, *known])
    raise InputError(f"There is no file, example or lesson called {text!r}. {remedy}")


def _table(settings: Settings, source: Any, from_config: bool) -> Any:
    if settings.data is not None and settings.points is not None:
        raise InputError("The settings have both data and points. Keep one of them.")
    if settings.points is not None:
        return inline_table(settings.points)
    return settings.data or (DEFAULT_EXAMPLE if from_config or source is None else source)
