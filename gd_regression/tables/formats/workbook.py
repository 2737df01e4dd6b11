"""Excel and OpenDocument workbooks."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from gd_regression.support.errors import InputError, listing, refuse_above, suggestion
from gd_regression.tables.column import folded
from gd_regression.tables.formats.files import File
from gd_regression.tables.formats.grid import Block, Grid, last_block
from gd_regression.tables.formats.rows import Row
from gd_regression.tables.layout.find import find_layout
from gd_regression.tables.layout.foot import Extras, totals_and_notes
from gd_regression.tables.options import ReadOptions
from gd_regression.tables.values.spelling import is_value, spelt

MAX_BYTES = 1_000_000_000
"""Unpacked."""
MAX_CELLS = 20_000_000
REMEDY = "Save the sheet as CSV, which has no such limit."


def open_workbook(file: File, options: ReadOptions) -> Grid:
    try:
        _refuse_large(file)
        with file.open() as stream:
            rows, notes = _read_sheet(
                CalamineWorkbook.from_filelike(stream), options.sheet, large=file.size > 1_000_000
            )
    except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError) as error:
        raise InputError(
            f"Cannot read {file.name} as a workbook ({error}). If it is an archive, unpack it; otherwise save it "
            "again, without a password, as xlsx or CSV."
        ) from None
    layout = find_layout(rows, "row", options.header)
    layout = replace(layout, notes=(*notes, *layout.notes))
    data = [row for row in rows if layout.is_data(row)]
    extras = Extras() if options.all_rows else totals_and_notes(data, layout)

    def blocks(positions: Sequence[int]) -> Iterator[Block]:
        yield last_block(data, layout, positions, extras)

    return Grid(layout, data, blocks, ",", options)


def _refuse_large(file: File) -> None:
    """Go by the sizes that the file declares, before anything is unpacked."""
    refuse_above(MAX_BYTES, file.size, "bytes of workbook", REMEDY)
    if file.start(2) != b"PK":
        return
    with file.open() as stream, zipfile.ZipFile(stream) as archive:
        refuse_above(MAX_BYTES, sum(part.file_size for part in archive.infolist()), "bytes of workbook", REMEDY)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as sheet:
                    corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})([0-9]{1,9})"', sheet.read(4096))
                if corner:
                    columns = sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(corner[1][::-1]))
                    # Formatting alone can stretch a sheet to its last row, so this first look is lenient.
                    refuse_above(5 * MAX_CELLS, columns * int(corner[2]), "cells spanned by a sheet", REMEDY)


def _read_sheet(book: CalamineWorkbook, key: str | int | None, large: bool) -> tuple[list[Row], list[str]]:
    """The sheet asked for, or else the first visible one that holds data. In a `large` book no other is opened."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if key is not None:
        return _rows(book, _find_sheet([sheet.name for sheet in sheets], key)), []
    names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    chosen, rows = "", list[Row]()
    for name in names:
        found = _rows(book, name)
        has_data = sum(len(row.filled) > 1 and any(map(is_value, row.cells)) for row in found[:1000]) > 2
        if has_data or not rows:
            chosen, rows = name, found
        if has_data:
            break
    others = [repr(name) for name in names if name != chosen and (large or _sheet(book, name).height)]
    return rows, [f"Read the sheet {chosen!r}; --sheet chooses another: {listing(others)}."] if others else []


def _find_sheet(names: Sequence[str], key: str | int) -> str:
    named = [name for name in names if folded(name) == folded(str(key))]
    in_range = str(key).isdecimal() and 1 <= int(key) <= len(names)
    if in_range and (isinstance(key, int) or not named):
        return names[int(key) - 1]
    if not named:
        raise InputError(f"There is no sheet {key!r}. {suggestion(str(key), names)}")
    return named[0]


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about merged cells, unused here
        return book.get_sheet_by_name(name)


def _rows(book: CalamineWorkbook, name: str) -> list[Row]:
    sheet = _sheet(book, name)
    refuse_above(MAX_CELLS, sheet.height * sheet.width, f"cells in the sheet {name!r}", REMEDY)
    first = sheet.start[0] + 1 if sheet.start else 1
    rows = (Row(line, list(map(spelt, values))) for line, values in enumerate(sheet.to_python(), first))
    return [row for row in rows if any(row.cells)]
