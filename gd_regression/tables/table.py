"""Open a table of any kind, find its columns by name, and read them."""

import os
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from gd_regression.support.errors import InputError, listing, suggestion
from gd_regression.tables.column import Column, Kind, Reading, Skipped, Wanted, folded, refuse_wide
from gd_regression.tables.formats.files import open_file
from gd_regression.tables.formats.frames import Frame, open_frame, open_parquet
from gd_regression.tables.options import ReadOptions
from gd_regression.tables.values.spelling import POINT, rough_number, sort_of

if TYPE_CHECKING:
    from gd_regression.tables.formats.grid import Grid

DEFAULTS = ReadOptions()
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
INDEX_NAMES = re.compile(r"(?i)|unnamed: 0(\.\d+)*")
"""What pandas calls its index. Whole numbers there are no measurement, even if they repeat, as after `concat`."""
ROW_NAMES = re.compile(r"(?i:(.*[ _.-])?id|unnamed: \d+|row[ ._]?(names?|id)|\.\.\.1)|.*[a-z]I[Dd]")
"""Such a column is no measurement if it holds whole numbers that never repeat."""
COUNTER_NAMES = re.compile(r"(?i)\W*|index|idx|row|obs|(.*[ _.]|s|sl|sr)?(n\.?[or°º]\.?|#)|num(ber)?\.?")
"""Such a column is no measurement if it counts up in ones."""


class Table:
    """A table whose names are known and whose cells are read on request."""

    def __init__(self, source: Frame | Grid, options: ReadOptions) -> None:
        names, self._codes = options.column_names, options.codes
        refuse_wide(source.width)
        if not source.width:
            raise InputError("The table has no columns and no rows. Give one with a column for x and a column for y.")
        width, written = source.width - source.indexes, source.header or [""] * source.width
        if names is not None and len(names) != width:
            raise InputError(f"The table has {width} columns, but --names has {len(names)}. Name each of them.")
        self._source, self._has_names = source, (names or source.header) is not None
        self._written = [_tidy(name) for name in [*(names or written[:width]), *written[width:]]]
        self.all_names = _made_distinct([name or f"col{at}" for at, name in enumerate(self._written, 1)])
        self.names = self.all_names[:width]
        """Without a frame's index, which is read only if it is asked for by name."""
        self._positions = {name: position for position, name in enumerate(self.all_names)}
        self.delimiter, self.decimal = source.delimiter, source.decimal

    def find(self, key: str | int, by_position: bool = True) -> str:
        """The column with this name, or else at this position from 1."""
        if (typed := _tidy(str(key))) in self._positions:
            return typed
        alike = [name for name in self.all_names if folded(name).split() == folded(typed).split()]
        if len(alike) > 1:
            raise InputError(f"{key!r} could be {listing(map(repr, alike))}. Spell it exactly.")
        if alike:
            return alike[0]
        position = re.fullmatch("(?:col)?([0-9]{1,9})", typed)
        if by_position and position and 1 <= int(position[1]) <= len(self.names):
            return self.names[int(position[1]) - 1]
        raise InputError(f"There is no column {key!r}. {suggestion(typed, self.all_names)}")

    def read(
        self,
        required: Sequence[str],
        optional: Sequence[str] = (),
        kinds: Mapping[str, Kind] | None = None,
        known: Mapping[str, Column] | None = None,
    ) -> Reading:
        """Read the named columns, for every data row.

        An optional column that is no use is skipped, with the reason. `kinds` forces a column's type, and `known` has
        its levels and notation in a model.
        """
        wanted = []
        for name in dict.fromkeys([*required, *optional]):
            like = (known or {}).get(name) or Column(name, np.empty(0))
            notation = replace(like.notation, missing=self._codes or like.notation.missing)
            kind = (kinds or {}).get(name)
            wanted.append(Wanted(name, self._positions[name], kind, name not in required, like.levels, notation))
        loaded, lines, notes = self._source.load(wanted)
        if not len(lines):
            raise InputError(f"The table has a header ({listing(self.names)}) but no rows. Add rows of data below it.")
        columns, skipped = {}, {}
        for one, found in zip(wanted, loaded, strict=True):
            column = found if isinstance(found, Skipped) else _without_codes(found, one.notation.missing)
            if isinstance(column, Skipped):
                skipped[one.name] = column
            elif one.optional and (reason := self._why_useless(column, one.position)):
                skipped[one.name] = reason
            else:
                columns[one.name] = column
                notes += _note_on_dates(column)
                if (written := self._written[one.position]) and self._written.count(written) > 1:
                    notes.append(f"Several columns are called {written!r}; {one.name!r} is column {one.position + 1}.")
        return Reading(columns, lines, skipped, tuple(notes), self._source.row_word)

    def cells(self) -> Any:
        """Every data row and column as written, less outer spaces: a pyarrow table of text, row for row with `read`."""
        import pyarrow as pa
        import pyarrow.compute as pc

        from gd_regression.tables.arrow import hold_any

        typed_number = f"^(-?[0-9]+){POINT}([0-9]+(?:[eE][-+]?[0-9]+)?)$"
        columns = [
            pc.replace_substring_regex(text, typed_number, r"\1.\2") if hold_any(text, POINT) else text
            for text in self._source.text()
        ]
        return pa.Table.from_arrays(columns, names=list(self.all_names))

    def _why_useless(self, column: Column, position: int) -> str | None:
        values, name = column.values, self._written[position]
        if np.isnan(values).all():
            return "empty"
        if column.kind == "category" and np.isnan(values).mean() > 0.5:  # remarks, which would cost most of the rows
            return "mostly empty"
        if column.kind != "number" or len(values) < 3:
            return None
        if not self._has_names:
            counter = position == 0 and len(self.names) > 2 and values[0] in (0, 1) and (np.diff(values) == 1).all()
        elif INDEX_NAMES.fullmatch(name) and (name or position == 0):
            counter = (values == np.round(values)).all() and not 1800 <= values.min() <= values.max() <= 2100
        elif ROW_NAMES.fullmatch(name):
            counter = (values == np.round(values)).all() and len(np.unique(values)) == len(values)
        else:
            counter = bool(COUNTER_NAMES.fullmatch(name)) and (np.diff(values) == 1).all()
        return "row numbers" if counter else None


def is_table(source: object) -> bool:
    """Whether this is a table in memory: a frame or a dict of columns."""
    return isinstance(source, Mapping) or hasattr(type(source), "columns")  # a frame answers to any column's name


def open_table(source: Any, options: ReadOptions = DEFAULTS) -> Table:
    """Open a path, "-" for standard input, a frame or a dict. A file's content, not its name, says what it is."""
    if not is_table(source) and not isinstance(source, str | os.PathLike):
        raise InputError(f"Cannot read a {type(source).__name__} as a table. Give a path, a frame or a dict.")
    file = None if is_table(source) else open_file(source)
    if file and file.start(4) in WORKBOOK_SIGNATURES:
        from gd_regression.tables.formats.workbook import open_workbook

        return Table(open_workbook(file, options), options)
    if options.sheet is not None:
        raise InputError(f"{file.name if file else 'This table'} is no workbook, and has no sheets. Leave out --sheet.")
    if not file or file.start(4) == b"PAR1":
        return Table(open_parquet(file, options) if file else open_frame(source, options), options)
    from gd_regression.tables.formats.text import TextReader

    return Table(TextReader(file, options).grid(), options)


def _tidy(name: str) -> str:
    return unicodedata.normalize("NFC", re.sub(r"\s*[\r\n]\s*", " ", name)).strip().strip("\ufeff")


def _made_distinct(names: Sequence[str]) -> tuple[str, ...]:
    """A second `x` becomes `x.2`."""
    given, distinct, copies = set(names), dict[str, None](), dict.fromkeys(names, 1)
    for name in names:
        unique = name
        while unique in distinct or (unique != name and unique in given):
            copies[name] += 1
            unique = f"{name}.{copies[name]}"
        distinct[unique] = None
    return tuple(distinct)


def _without_codes(column: Column, codes: tuple[str, ...]) -> Column:
    values = column.values
    for code in codes if column.kind == "number" else ():
        if sort_of(code) == "number":  # -200 is also -200.0, and as a float32 has it
            number = rough_number(code)
            values = np.where((values == number) | (values == np.float32(number)), np.nan, values)
    return replace(column, values=values, notation=replace(column.notation, missing=codes)) if codes else column


def _note_on_dates(column: Column) -> list[str]:
    if column.kind != "date" or not np.fmax.reduce(column.values) > -np.inf:
        return []
    seconds = np.round(86_400 * np.array([np.nanmin(column.values), np.nanmax(column.values)]))
    first, last = (str(end).replace("T", " ").removesuffix(" 00:00:00") for end in seconds.astype("M8[s]"))
    what = f"dates from {first} to {last}"
    if 0 <= seconds[0] <= seconds[1] < 86_400:
        what = f"times from {first[11:] or '00:00:00'} to {last[11:] or '00:00:00'}"
    return [f"Column {column.name!r}: read as {column.notation.dates + ' ' if column.notation.dates else ''}{what}."]
