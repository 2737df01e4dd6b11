"""One invocation: its source and options, merged into settings and a dataset."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from gd_regression.data.dataset import AUTO, Dataset
from gd_regression.data.examples import DEFAULT_EXAMPLE
from gd_regression.data.load import load
from gd_regression.jobs.config.merge import overridden, run_entries, still_true
from gd_regression.jobs.config.points import fingerprint, inline_table, retyped
from gd_regression.jobs.config.settings import DESTINATIONS, OPTIONS, SHAPE_KEYS, STYLE_KEYS, Settings, flag
from gd_regression.jobs.config.source import Source, read_source, table_name
from gd_regression.jobs.config.validate import Values, checked, refuse_foreign
from gd_regression.lab.options import Options
from gd_regression.penalties import KINDS
from gd_regression.pictures.style import Style
from gd_regression.support.errors import InputError
from gd_regression.support.files import is_file

LONGEST_NAME = 60


@dataclass(frozen=True, eq=False)
class Job:
    command: str
    source: Source
    options: Values
    """What was typed, or given as keywords."""
    given: Values
    """The source's settings, overridden by the options."""
    style: Style
    wants_folder: bool
    """Whether to write a results folder even if none is named."""

    @classmethod
    def of(cls, command: str, source: Any, keywords: Mapping[str, Any]) -> Job:
        """Among the keywords, `out=True` asks for the default results folder."""
        wants_folder = keywords.get("out") is True
        options = checked({**keywords, "out": None} if isinstance(keywords.get("out"), bool) else keywords)
        refuse_foreign(command, options)
        origin = read_source(source)
        if options.keys() & {"data", "points"}:
            origin = origin.with_table(table_name(options.get("data", "points")))
        origin.check_table()
        # One config serves every command, and each writes only its own kinds of file.
        others = [key for key in DESTINATIONS if command not in OPTIONS[key].commands]
        config = {key: value for key, value in origin.settings.items() if key not in others}
        given = overridden(still_true(config, command, options), options)
        style = Style.of(**{key: given.get(key) for key in STYLE_KEYS})
        return cls(command, origin, options, given, style, wants_folder)

    @cached_property
    def settings(self) -> Settings:
        """What was given, with defaults for the rest."""
        return Settings(**self.given)

    @property
    def name(self) -> str:
        """Fit to be the name of a folder on any system."""
        name = re.sub(r"[^\w.+=\[\]() -]+", "-", self.settings.name or self.source.name)
        return name[:LONGEST_NAME].strip(". -") or "data"

    @property
    def folder(self) -> Path | None:
        """The results folder, if one is to be written."""
        if self.settings.out:
            return Path(self.settings.out)
        return Path("results", self.name) if self.wants_folder else None

    @cached_property
    def table(self) -> Any:
        """A path, an example's name, a table in memory, or a dataset."""
        settings = self.settings
        if settings.points is not None:
            if settings.data:
                raise InputError("The settings have both data and points. Keep one of them.")
            return inline_table(settings.points)
        if self.source.in_memory is not None:
            return self.source.in_memory
        return settings.data or DEFAULT_EXAMPLE

    @property
    def inputs(self) -> list[Path]:
        """The files that it reads its numbers from, and so must leave where they are."""
        named = (self.table_file, self.settings.history)
        return [Path(each).resolve() for each in named if isinstance(each, str | Path) and is_file(each)]

    @cached_property
    def table_file(self) -> Path | None:
        """Where the table can be opened again, whatever the current folder is by then."""
        return Path(self.table).resolve() if isinstance(self.table, str) and is_file(self.table) else None

    @cached_property
    def data(self) -> Dataset:
        shape = {key: self.given[key] for key in SHAPE_KEYS if key in self.given}
        if isinstance(self.table, Dataset):
            if any(getattr(self.settings, key) for key in ("x", "y", "weights", "category", "names")):
                raise InputError(
                    "A Dataset has its columns already. Leave x, y and the like out, or give the table itself."
                )
            return self.table.changed(**shape)
        return self._loaded(shape) if self.settings.points is None else self._from_points(shape)

    def _load(self, y: str | int | None, **shape: Any) -> Dataset:
        settings = self.settings
        reading = settings.group("Reading")
        return load(self.table, settings.x, y, weights=settings.weights, category=settings.category, **shape, **reading)

    def _loaded(self, shape: Values) -> Dataset:
        settings = self.settings
        data = self._load(settings.y, **shape)
        if settings.fingerprint and settings.fingerprint != fingerprint(data.complete):
            raise InputError(
                f"{settings.data} has changed since this result was written, or this version reads it otherwise, so it "
                "cannot be replayed. To use the same settings on it as it is now, name it with --data."
            )
        return data

    def _from_points(self, shape: Values) -> Dataset:
        settings = self.settings
        y = "y" if settings.y is None and isinstance(settings.points, list | tuple) else settings.y
        bare = self._load(y)
        dropped = bare.rows_dropped + settings.rows_dropped
        points = retyped(bare.complete, settings.points)
        for word, lines in settings.places.items():
            if len(lines) == len(points):
                points = replace(points, lines=np.array(lines), row_word=word)
        return Dataset.of(points, dropped, bare.notes, **shape)

    @property
    def notes(self) -> tuple[str, ...]:
        if self.source.file and not self.given.keys() & {"data", "points"}:
            return (f"{self.source.file} names no data, so the example {DEFAULT_EXAMPLE} stands in.", *self._idle())
        return tuple(self._idle())

    def _idle(self) -> Iterator[str]:
        """A note on each option that has nothing to act on."""
        entries = run_entries(self.given)
        stops, penalised = (any(each.get(key) for each in entries for key in keys) for keys in (["early_stop"], KINDS))
        needs = {
            "folds": (self.selects, "auto for --ridge, --lasso or --degree"),
            "penalty_units": (penalised or self.settings.vary, "--ridge or --lasso"),
            "test_rows": (self.data.held_out or self.selects or stops, "--test-size, --early-stop or auto"),
        }
        for key, (acts, partner) in needs.items():
            if key in self.options and not acts:
                yield f"{flag(key)} does nothing without {partner}."

    @property
    def selects(self) -> bool:
        """Whether anything is left to cross-validation."""
        degree = self.source.in_memory.shape["degree"] if isinstance(self.source.in_memory, Dataset) else None
        strengths = (entry.get(kind) for entry in run_entries(self.given) for kind in KINDS)
        return AUTO in (self.given.get("degree", degree), *strengths)

    def descents(self) -> list[Options]:
        return [options for entry in run_entries(self.given) for options in Options.each(**entry)]

    @contextmanager
    def tracing_faults(self) -> Iterator[None]:
        """Where a refusal is about a name from the config, say on which line it stands."""
        try:
            yield
        except InputError as error:
            if not self.source.config:
                raise
            raise self.source.config.traced(error) from None
