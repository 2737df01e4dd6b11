"""Workbooks, Parquet, frames and arrays; and writing a table back."""

import csv
import io
import re
import subprocess
import sys
import zipfile
from datetime import date, datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from gd_regression.jobs.output.csv import write_csv
from gd_regression.support.errors import InputError
from gd_regression.tables.formats.frames import column_from
from gd_regression.tables.options import ReadOptions
from gd_regression.tables.table import is_table, open_table

NAN = np.nan
COLUMNS = {"n": [25.461, None, 3.0], "day": [date(1970, 1, 2), date(1970, 1, 5), None], "zone": ["b", "A", None]}


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def save_parquet(path):
    pq.write_table(pa.table(COLUMNS), path)
    return path


@pytest.mark.parametrize(
    "make",
    [
        lambda _: COLUMNS,
        lambda _: pd.DataFrame(COLUMNS),
        lambda _: pd.DataFrame(COLUMNS).astype({"day": "datetime64[ns]", "zone": "category", "n": "Float64"}),
        lambda _: pl.DataFrame(COLUMNS),
        lambda _: pa.table(COLUMNS),
        save_parquet,
        lambda path: save_workbook(path, data=[list(COLUMNS), *zip(*COLUMNS.values(), strict=True)]),
    ],
)
def test_every_source_gives_the_same_columns(make, tmp_path):
    table = open_table(make(tmp_path / "table.xlsx"), ReadOptions(decimal=","))
    columns = table.read(table.names).columns
    assert [(column.kind, column.levels) for column in columns.values()] == [
        *(("number", ()), ("date", ()), ("category", ("A", "b")))
    ]
    np.testing.assert_array_equal(
        [column.values for column in columns.values()], [[25.461, NAN, 3], [1, 4, NAN], [1, 0, NAN]]
    )
    assert table.cells().to_pylist()[0] == {"n": "25.461", "day": "1970-01-02", "zone": "b"}


def test_sheets(tmp_path):
    data = [["Title"], [], [None, "x", "y"], [None, 1, 2.125], [None, 2, "3,5"], [None, 4, 1], [None, "Total", 6.625]]
    path = save_workbook(tmp_path / "book.xlsx", about=[["Read me"]], Data=data, other=[["a"], [1]])
    reading = open_table(path).read(["y"])
    assert (reading.columns["y"].values.tolist(), list(reading.lines)) == ([2.125, 3.5, 1], [4, 5, 6])
    assert "--sheet" in " ".join(reading.notes)
    assert [open_table(path, ReadOptions(sheet=key)).names for key in (" OTHER", 4, "4")] == [("a",)] * 3
    with pytest.raises(InputError, match="Did you mean 'Data'"):
        open_table(path, ReadOptions(sheet="date"))


def test_a_merged_cell_belongs_to_each_of_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [
        [],
        [None, "zone", "y"],
        [None, "N", 1],
        [None, None, 2],
        [None, "S", 4],
        [None, None, 9],
        [None, None, 5],
    ]:
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    book.active.merge_cells("B5:B6")
    book.save(tmp_path / "book.xlsx")
    zone = open_table(tmp_path / "book.xlsx").read(["zone"]).columns["zone"]
    np.testing.assert_array_equal(zone.values, [0, 0, 1, 1, NAN])


@pytest.mark.parametrize(("stored", "calculated"), [(b"<v/>", False), (b"<v>0</v>", False), (b"<v>6</v>", True)])
def test_formulas_that_were_never_calculated(tmp_path, stored, calculated):
    written = save_workbook(tmp_path / "a.xlsx", data=[["x", "y"], *([x, f"=2*A{x}"] for x in (2, 3, 4))])
    with zipfile.ZipFile(written) as source, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as copy:
        for name in source.namelist():
            copy.writestr(name, re.sub(b"<v ?/>|<v></v>", stored, source.read(name)))
    table = open_table(tmp_path / "b.xlsx")
    assert table.read(["x"]).columns["x"].values.tolist() == [2, 3, 4]
    if calculated:
        assert table.read(["y"]).columns["y"].values.tolist() == [6, 6, 6]
    else:
        with pytest.raises(InputError, match=r"'y', row 2.*formula that was never calculated"):
            table.read(["y"])


FREQUENCIES = ["Y", "Y-JUN", "Q", "Q-MAR", "M", "W", "W-SAT", "D", "h", "min"]
PERIODS = {freq: pd.period_range("1969-11-30 22:00", periods=3, freq=freq) for freq in FREQUENCIES}
FRAMES = {
    **{f"periods of {freq}": pd.DataFrame({"when": periods}) for freq, periods in PERIODS.items()},
    "a missing period": pd.DataFrame({"when": pd.PeriodIndex(["2024-01", None], freq="M")}),
    "integer categories": pd.DataFrame({"cylinders": pd.Categorical([8, 4, 6, None])}),
    "a named index": pd.DataFrame({"x": [1, 2], "y": [3, 5]}, index=pd.Index([7, 4], name="year")),
    "a named range": pd.DataFrame({"x": [1, 2], "y": [3, 5]}).rename_axis("step"),
    "an index of periods": pd.DataFrame({"x": [1, 2, 4]}, index=PERIODS["M"].rename("month")),
    "an index that is a column too": pd.DataFrame({"x": [1, 3], "y": [3, 5]}).set_index("x", drop=False),
    "an unnamed index": pd.DataFrame({"x": [1, 2]}, index=[7, 4]),
    "dotted names": pd.DataFrame({"a": [1, 2], "a.b": [3, 5]}),
    "one name twice": pa.table([[1, 2], [[1], [2]], [3, 5]], names=["x", "list", "x"]),
}


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_parquet_reads_as_its_frame_does(frame, tmp_path):
    pq.write_table(pa.table(frame), tmp_path / "t.parquet")
    stored, held = open_table(tmp_path / "t.parquet"), open_table(frame)
    assert (stored.names, stored.all_names) == (held.names, held.all_names)
    assert len(held.names) == frame.shape[1]
    for name in set(held.all_names) - {"list"}:
        one, other = (table.read([name]).columns[name] for table in (stored, held))
        assert (one.kind, one.levels) == (other.kind, other.levels)
        np.testing.assert_array_equal(one.values, other.values)


@pytest.mark.parametrize(("freq", "first_day"), [("Q-MAR", "2024-01-01"), ("W-SAT", "2024-02-11")])
def test_a_fiscal_quarter_or_a_week_is_its_first_day(freq, first_day):
    column = open_table(pd.DataFrame({"when": [pd.Period("2024-02-14", freq)]})).read(["when"]).columns["when"]
    assert column.values.tolist() == [np.datetime64(first_day).astype(int)]


def test_a_vast_sheet_is_refused_before_it_is_unpacked(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD20000"] = 1
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(InputError, match="over the limit"):
        open_table(tmp_path / "book.xlsx")


@pytest.mark.parametrize(
    ("values", "kind", "expected"),
    [
        (np.array([200, 100], np.uint8), "number", [200, 100]),
        ([True, False], "number", [1, 0]),
        ([10**30, None, Decimal("1.5"), pd.NA], "number", [1e30, NAN, 1.5, NAN]),
        ([1.125, "2,5", None], "number", [1.125, 2.5, NAN]),
        (np.ma.array([1, 2], mask=[False, True]), "number", [1, NAN]),
        (np.array([36, "NaT"], "m8[h]"), "number", [1.5, NAN]),
        (np.array(["1970-02", "NaT"], "M8[M]"), "date", [31, NAN]),
        (np.array(["2000-01-01"], "M8[ns]"), "date", [10957]),
        ([datetime(1970, 1, 2, 12), date(1970, 1, 1)], "date", [1.5, 0]),
        (pd.Series(pd.to_datetime(["1970-01-02 06:00+06:00", None])), "date", [1, NAN]),
        (pd.Series([8, 4, None], dtype="category"), "category", [1, 0, NAN]),
        (["b", NAN, "a"], "category", [1, NAN, 0]),
        ([], "number", []),
    ],
)
def test_column_from(values, kind, expected):
    column = column_from("x", values)
    assert column.kind == kind
    np.testing.assert_array_equal(column.values, expected)


def test_doubles_are_not_copied():
    values = np.arange(6.0)[::2]
    assert np.shares_memory(column_from("x", values).values, values)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"x": [1, np.inf]}, "row 2: 'inf'"),
        ({"x": [1, 2, "3x"]}, "row 3: '3x'"),
        ({"x": [1j]}, "real numbers"),
        ({"x": [10**400]}, "too large"),
        ({"x": [[1, 2], [3]]}, "unequal"),
        ({"x": 5}, "single int"),
        ({"x": [1], "y": [1, 2]}, "differ in length"),
        ({"x": []}, "no rows"),
        ({}, "no columns"),
        (5, "Cannot read"),
    ],
)
def test_bad_tables_in_memory(source, message):
    with pytest.raises(InputError, match=message):
        open_table(source).read(["x"])


@pytest.mark.parametrize("options", [{"decimal": ";"}, {"encoding": "klingon"}, {"date_format": "dd/mm/yyyy"}])
def test_bad_options(options):
    with pytest.raises(InputError, match=next(iter(options)).replace("_", "-")):
        ReadOptions(**options)


def test_integers_that_numpy_lacks_are_numbers():
    column = column_from("x", pl.Series([1, None, 2**100], dtype=pl.Int128))
    np.testing.assert_array_equal(column.values, [1, NAN, 2.0**100])


def test_is_table():
    assert all(map(is_table, [COLUMNS, pd.DataFrame(COLUMNS), pl.DataFrame(COLUMNS), pa.table(COLUMNS)]))
    assert not any(map(is_table, ["a.csv", [1], np.zeros((2, 2)), pd.Series({"columns": 1})]))


def test_writing_keeps_the_dialect_and_keeps_text_as_text(table_of):
    table = table_of('Title\n=name;x\n=1+1;-1,5\n"a;""b""";NA\n@cmd;-\n-2+3;2\nTotal;0,5\n')
    stream = io.BytesIO()
    write_csv(stream, table, {"fit": np.array([-0.1, NAN, 1e-20, 3])})
    assert list(csv.reader(io.StringIO(stream.getvalue().decode()), delimiter=";")) == [
        ["'=name", "x", "fit"],
        ["'=1+1", "-1,5", "-0,1"],
        ['a;"b"', "NA", ""],
        ["'@cmd", "-", "1e-20"],
        ["'-2+3", "2", "3"],
    ]


@pytest.mark.parametrize("cells", [1, 7, 100])
def test_writing_in_blocks_loses_and_misquotes_nothing(monkeypatch, cells):
    monkeypatch.setattr("gd_regression.jobs.output.csv.CELLS_A_BLOCK", cells)
    names = ["", "", "", "é", "a,b", "plain", "", 'say "x"', "two\nlines", "1·5 m"]
    stream = io.BytesIO()
    write_csv(stream, open_table({"name": names, "x": np.arange(10) + 0.5}), {"fit": np.arange(10.0)})
    rows = list(csv.reader(io.StringIO(stream.getvalue().decode())))
    assert rows == [["name", "x", "fit"], *([name, f"{at}.5", str(at)] for at, name in enumerate(names))]


def test_heavy_libraries_stay_unimported(tmp_path):
    (tmp_path / "t.csv").write_text("x,day,zone\n$5,25/01/2024,=a\n,26/01/2024,b\n")
    script = """
import io, sys
from gd_regression.tables.table import open_table
open_table({"x": [1, None]}).read(["x"])
assert "pyarrow" not in sys.modules
from gd_regression.jobs.output.csv import write_csv
table = open_table("t.csv")
write_csv(io.BytesIO(), table, {"fit": table.read(table.names).columns["x"].values})
assert "pandas" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_a_frame_has_no_sheets():
    with pytest.raises(InputError, match="Leave out --sheet"):
        open_table({"x": [1, 2]}, ReadOptions(sheet="2"))
