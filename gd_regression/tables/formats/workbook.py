"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
import zlib
from collections.abc import Sequence
from typing import BinaryIO

import python_calamine as calamine
from python_calamine import CalamineError, CalamineWorkbook

from gd_regression.support.errors import InputError, listing, refuse_above, suggestion
from gd_regression.tables.column import folded
from gd_regression.tables.formats.files import File
from gd_regression.tables.formats.grid import Grid, last_block
from gd_regression.tables.formats.rows import Row
from gd_regression.tables.layout.find import Layout, lay_out
from gd_regression.tables.layout.foot import leave_out_totals
from gd_regression.tables.options import ReadOptions
from gd_regression.tables.values.spelling import UNCALCULATED, is_value, spelt

MAX_BYTES = 1_000_000_000
"""Unpacked."""
MAX_CELLS = 20_000_000
REMEDY = "Save the sheet as CSV, which has no such limit."


def read_rows(file: File, sheet: str | int | None) -> tuple[list[Row], list[str]]:
    """The rows of one sheet as text, and notes on the choice of it."""
    refuse_above(MAX_BYTES, file.size, "bytes of workbook", REMEDY)
    try:
        with file.open() as stream:
            book = CalamineWorkbook.from_filelike(_unpacked(stream) if file.start(2) == b"PK" else stream)
            return _read_sheet(book, sheet, large=file.size > 1_000_000)
    except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError) as error:
        raise InputError(
            f"Cannot read {file.name} as a workbook ({error}). If it is an archive, unpack it; otherwise save it "
            "again, without a password, as xlsx or CSV."
        ) from None


def open_workbook(file: File, options: ReadOptions) -> Grid:
    rows, notes = read_rows(file, options.sheet)
    layout = Layout(options, "row", remarks=notes)
    lay_out(layout, rows)
    data = layout.data(rows)
    if not options.all_rows:
        leave_out_totals(data, layout)
    return Grid(layout, data, lambda positions: iter([last_block(data, layout, positions)]), ",")


def _unpacked(stream: BinaryIO) -> BinaryIO:
    """Refuse a large book by the sizes that it declares, and mark the formulas that were never calculated.

    A program that writes a formula leaves its result out, or writes 0 and asks Excel to calculate.
    """
    with zipfile.ZipFile(stream) as archive:
        refuse_above(MAX_BYTES, sum(part.file_size for part in archive.infolist()), "bytes of workbook", REMEDY)
        names, marked = archive.namelist(), {}
        asks = "xl/workbook.xml" in names and re.search(rb'fullCalcOnLoad="[1t]', archive.read("xl/workbook.xml"))
        for name in filter(re.compile("xl/worksheets/").match, names):
            with archive.open(name) as part:
                if corner := re.search(rb'<dimension ref="\w+:([A-Z]{1,3})([0-9]{1,9})"', sheet := part.read(4096)):
                    columns = sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(corner[1][::-1]))
                    # Formatting alone can stretch a sheet to its last row, so this first look is lenient.
                    refuse_above(5 * MAX_CELLS, columns * int(corner[2]), "cells spanned by a sheet", REMEDY)
                if b"</f>" in (sheet := sheet + part.read()):
                    zero = b"0?" if asks and not re.search(rb"</f><v>(?!0?<)", sheet) else b""
                    cell = rb'(<c r="\w+")(?![^>]*t="str")[^>]*><f(?:[^>]*/|[^<]*</f)>(?:<v ?/>|<v>%b</v>)?</c>' % zero
                    marked[name] = re.sub(cell, rb'\1 t="str"><v>%b</v></c>' % UNCALCULATED.encode(), sheet)
        if any(UNCALCULATED.encode() in sheet for sheet in marked.values()):
            with zipfile.ZipFile(stream := io.BytesIO(), "w") as copy:
                for name in names:
                    copy.writestr(name, marked.get(name) or archive.read(name))
    stream.seek(0)
    return stream


def _read_sheet(book: CalamineWorkbook, key: str | int | None, large: bool) -> tuple[list[Row], list[str]]:
    """The sheet asked for, or else the first visible one that holds data. In a `large` book no other is opened."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    if key is not None:
        return _rows(book, _find_sheet([sheet.name for sheet in sheets], key)), []
    names = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
    chosen, rows = "", list[Row]()
    for name in names:
        found = _rows(book, name)
        has_data = sum(len(row.filled) > 1 and any(map(is_value, row.cells)) for row in found[:1000]) > 2
        if has_data or not any(row.cells for row in rows):
            chosen, rows = name, found
        if has_data:
            break
    others = [repr(name) for name in names if name != chosen and (large or _rows(book, name))]
    return rows, [f"Read the sheet {chosen!r}; --sheet chooses another: {listing(others)}."] if others else []


def _find_sheet(names: Sequence[str], key: str | int) -> str:
    named = [name for name in names if folded(name) == folded(str(key))]
    if str(key).isdecimal() and 1 <= int(key) <= len(names) and (isinstance(key, int) or not named):
        return names[int(key) - 1]
    if not named:
        raise InputError(f"There is no sheet {key!r}. {suggestion(str(key), names)}")
    return named[0]


def _rows(book: CalamineWorkbook, name: str) -> list[Row]:
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:  # in OpenDocument
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    refuse_above(MAX_CELLS, sheet.height * sheet.width, f"cells in the sheet {name!r}", REMEDY)
    first, margin = sheet.start or (0, 0)
    rows = [Row(line, list(map(spelt, values))) for line, values in enumerate(sheet.to_python(), first + 1)]
    for (top, left), (bottom, _) in merged:  # a cell that spans rows belongs to each of them
        spanned = rows[top - first : bottom - first + 1] if top >= first and 0 <= left - margin < sheet.width else []
        for row in spanned[1:]:
            if any(row.cells):
                row.cells[left - margin] = spanned[0].cells[left - margin]
    return [row if any(row.cells) else Row(row.line, []) for row in rows]
