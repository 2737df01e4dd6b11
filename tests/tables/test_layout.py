"""Finding the table in a file: dialects, headers, and what stands above and below."""

import io
import sys

import numpy as np
import pytest

from gd_regression.support.errors import InputError
from gd_regression.tables.table import open_table

X, Y = [1, 2, 4, 7], [2.5, 3.5, 9.25, 8]
BODY = "1,2.5\n2,3.5\n4,9.25\n7,8\n"
LABELLED = "a,1,2.5\nb,2,3.5\nc,4,9.25\nMax,7,8\n"

SAME = {
    "clean": "x,y\n" + BODY,
    "windows": ("x,y\n" + BODY).replace("\n", "\r\n"),
    "old mac": ("x,y\n" + BODY).replace("\n", "\r"),
    "tabs": ("x,y\n" + BODY).replace(",", "\t"),
    "doubled tabs": "x\ty\n1\t\t2.5\n2\t3.5\n4\t9.25\n7\t8\n",
    "semicolons": "x;y\n1;2,5\n2;3,5\n4;9,25\n7;8\n",
    "spaces and decimal commas": "x y\n1 2,5\n2 3,5\n4 9,25\n7 8\n",
    "spaces after commas": 'x, "y"\n1, "2.5"\n2, 3.5\n4, 9.25\n7, 8\n',
    "aligned, with a title": "Survey 2024\n\n  x     y\n---  ----\n  1   2.5\n  2   3.5\n  4  9.25\n  7     8\n",
    "spaces within cells": "home town  x  y\nNew York  1  2.5\nRome  2  3.5\nSan Jose  4  9.25\nLa Paz  7  8\n",
    "markdown": "| x | y |\n|---|---|\n| 1 | 2.5 |\n| 2 | 3.5 |\n| 4 | 9.25 |\n| 7 | 8 |\n",
    "declared separator": "sep=;\nx;y\n" + BODY.replace(",", ";"),
    "title": "Sales, by year, in full\n\nx,y\n" + BODY,
    "padded title": "Sales,\n,\nx,y\n" + BODY,
    "export details": "Operator,Bob\nSamples,4\nDate:,2024-01-05\n\nx,y\n" + BODY,
    "a title as wide as the table": "Anomalies, January\nUnits: Celsius\nMissing: -999\nx,y\n" + BODY,
    "details as wide as the table": "Station,Alpha\nLatitude,52.1\nx,y\n" + BODY,
    "aligned units": "x y\nsq ft  USD\n" + BODY.replace(",", " "),
    "long preamble": "Some words about the data\n" * 30 + "x,y\n" + BODY,
    "comments": '# say, "hello\n# 1,2\nx,y\n1,2.5\n# 3,3\n2,3.5\n4,9.25\n7,8\n# end\n',
    "commented header": "# x y\n" + BODY.replace(",", " "),
    "commented header and units": "#x y\n#m s\n" + BODY.replace(",", " "),
    "hash as a name": "#,x,y\n1,1,2.5\n2,2,3.5\n3,4,9.25\n4,7,8\n",
    "hash in labels": "rank,x,y\n#1,1,2.5\n#2,2,3.5\n#3,4,9.25\n#4,7,8\n",
    "units": "x,y\n(m),kg\n" + BODY,
    "dashes for units": "x,y\n-,-\n" + BODY,
    "unheard-of units": "x,y\nfurlongs,bushels\n" + BODY,
    "group names": ",Measured,\nname,x,y\n" + LABELLED,
    "row names as R writes them": '"x" "y"\n"1" 1 2.5\n"2" 2 3.5\n"3" 4 9.25\n"4" 7 8\n',
    "trailing separators": "x,y,\n" + BODY.replace("\n", ",\n"),
    "trailing separators on rows": "x,y\n" + BODY.replace("\n", ",\n"),
    "trailing separator on header": "x,y,\n" + BODY,
    "empty rows": "\n\nx,y\n\n1,2.5\n,\n2,3.5\n  \n4,9.25\n7,8\n,\n\n",
    "repeated header": "x,y\n1,2.5\n2,3.5\nx,y\n4,9.25\n7,8\n",
    "remarks left off": "x,y,remark\n1,2.5,ok\n2,3.5\n4,9.25\n7,8\n",
    "line break in a cell": 'x,y,remark\n1,2.5,"a\n5,5,b"\n2,3.5,5\'11"\n4,9.25,c\n7,8,d\n',
    "numbers within text": "address,x,y\n12 Main St,1,2.5\n13 Elm St,2,3.5\n9 Oak Rd,4,9.25\n1 High St,7,8\n",
    "spans of time": "x,y,took\n" + BODY.replace("\n", ",0 days 01:00:00 2 laps\n"),
    "semicolons within text": "x,y,tags\n1,2.5,a;b\n2,3.5,a;c\n4,9.25,a;d\n7,8,b;c\n",
    "total": "name,x,y\n" + LABELLED + "Total,14,23.25\n",
    "total in a column of numbers": "x,y\n" + BODY + "TOTAL:,23.25\n",
    "total without a label": "name,x,y\n" + LABELLED + ",14,23.25\n",
    "total on top": "name,x,y\nTotal,14,23.25\n" + LABELLED,
    "subtotals": "n,x,y\na,1,2.5\na,2,3.5\na Total,3,6\nb,4,9.25\nb,7,8\nb Total,11,17.25\nGrand Total,14,23.25\n",
    "statistics": "name,x,y\n" + LABELLED + "Mean,3.5,5.8\nMin,1,2.5\n",
    "source": "x,y\n" + BODY + "\nSource: Statistics Office, 2024\n* provisional figures\n",
    "order numbers": "order,x,y\n#1001,1,2.5\n#1002,2,3.5\n1003,4,9.25\n1004,7,8\n",
    "one order number": "order,x,y\n1001,1,2.5\n1002,2,3.5\n1003,4,9.25\n#1004,7,8\n",
    "order numbers and a total": "order,x,y\n#1,1,2.5\n#2,2,3.5\n#3,4,9.25\n#4,7,8\nTotal,14,23.25\n",
    "spaced ranks": "rank,x,y\n# 1,1,2.5\n# 2,2,3.5\n# 3,4,9.25\n# 4,7,8\n",
    "colours": "hue,x,y\n#ff0000,1,2.5\nred,2,3.5\n#00f,4,9.25\nblue,7,8\n",
    "a row commented out": "x,y\n1,2.5\n#3,100\n2,3.5\n4,9.25\n7,8\n",
    "a labelled row commented out": "name,x,y\n# z,3,100\n" + LABELLED,
    "commented header above a bare #": "# Station 4\n#\n# x,y\n#\n" + BODY,
    "commented header above a rule": "# x y\n# ------\n" + BODY.replace(",", " "),
    "footnote marks": "x,y\n1*,2.5\n2,3.5#\n4,9.25 †\n7[a],8**\n",
    "a remark after the last column": "x  y\n1  2.5\n2  3.5\n4  9.25  Provisional\n7  8  (to be checked)\n",
    "a remark after most rows": "x y\n1 2.5 not checked\n2 3.5\n4 9.25 not checked\n7 8 not checked\n",
    "remarks below sparse units": "n x y\n  m kg\n5 1 2.5\n5 2 3.5*\n5 4 9.25# Provisional\n5 7 8# Provisional\n",
    "comments after rows": "x y\n1 2.5 # first\n2 3.5\n4 9.25\n7 8 # 2 tries\n",
    "footnotes under several columns": "n,x,y\n" + LABELLED + ",Rounded down,Taken mid-month\n",
    "footnotes under every column": "x,y\n" + BODY + "x is rounded,y is an estimate\n",
    "row names without quotes": "x\ty\n1\t1\t2.5\n2\t2\t3.5\n3\t4\t9.25\n4\t7\t8\n",
    "row names of a subset": '"x","y"\n"8",1,2.5\n"2",2,3.5\n"31",4,9.25\n"4",7,8\n',
    "row names beside text": '"x";"y";"z"\n"a";1;2,5;"u"\n"b";2;3,5;"v"\n"c";4;9,25;"u"\n"d";7;8;"v"\n',
    "a total, then working": "n,x,y\n" + LABELLED + "Sum,14,23.25\nslope,0.9,\nb0,2.4,\n",
    "a total, then short rows": "n,x,y\n" + LABELLED + "Total,14,23.25\n\nb,0.9\na,2.4\n",
    "a total, then a mean in Polish": "n,x,y\n" + LABELLED + "Razem,14,23.25\nŚrednia,3.5,5.81\n",
    "a total and a mean without labels": "x,y\n" + BODY + "14,23.25\n3.5,5.8125\n",
    "a total, a mean and a full row": "n,x,y\n" + LABELLED + "Σ,14,23.25\nMittel,3.5,5.8\nStreuung,2.6,3.3\n",
    "a subtotal alone": "n,x,y\na,1,2.5\nb,2,3.5\nSubtotal,3,6\nc,4,9.25\nd,7,8\n",
    "a group's total alone": "n,x,y\na,1,2.5\nb,2,3.5\nNorth total,3,6\nc,4,9.25\nd,7,8\n",
    "a total for one group": "n,x,y\na,1,2.5\na,2,3.5\nTotal,3,6\nb,4,9.25\nb,7,8\n",
    "a subtotal without a label": "n,x,y\na,1,2.5\nb,2,3.5\n,3,6\nc,4,9.25\nd,7,8\n",
    "a subtotal in the second column": "g,n,x,y\nN,a,1,2.5\nN,b,2,3.5\nN,Total,3,6\nS,a,4,9.25\nS,b,7,8\n",
    "a labelled total on top": "n,x,y\nTotal,14,5.8\n" + LABELLED,
    "a title with a colon after a gap": "n,x,y\na,1,2.5\nb,2,3.5\nc,4,9.25\n\nStar Wars: A new hope,7,8\n",
    "a second table": "x,y\n" + BODY + "\nYearly\nx,y\n10,20\n30,45\n",
    "a second table with other names": "x,y\n" + BODY + "\nu,v\n10,20\n30,45\n",
    "a longer, wider second table": "x,y\n" + BODY + "\nAll of it\nu,v,w\n" + "10,20,30\n" * 9,
    "a second table under a padded title": "x,y\n" + BODY + "Total,23.25\n,\nYearly,\nx,y\n10,20\n",
    "a second table of years": "n,x,y\n" + LABELLED + "\nn,2019,2020\na,10,20\nb,30,45\n",
    "a second table of spaces": "x y\n" + BODY.replace(",", " ") + "\nWhole years\nx y\n10 20\n30 45\n",
    "a repeated header after a gap": "x,y\n1,2.5\n2,3.5\n4,9.25\n\nx,y\n7,8\n",
    "total and source": "name,x,y\n" + LABELLED + "Sum,14,23.25\n,,\nSource: survey,,\n",
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_an_ordinary_file_reads_as_a_clean_one(table_of, text):
    table = table_of(text)
    reading = table.read(["x", "y"])
    assert reading.columns["x"].values.tolist() == X
    assert reading.columns["y"].values.tolist() == Y
    assert len(table.cells()) == 4


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_usual_encodings(table_of, encoding):
    assert table_of(("Größe,Preis €\n" + BODY).encode(encoding)).names == ("Größe", "Preis €")


@pytest.mark.parametrize("names", [("BMI", "y"), ("m²", "€")])
def test_names_that_have_misled_detectors(table_of, names):
    assert table_of(",".join(names) + "\n" + BODY).names == names


def test_named_encoding(table_of):
    assert table_of(("面積,価格\n" + BODY).encode("shift-jis"), encoding="shift-jis").names == ("面積", "価格")
    with pytest.raises(InputError, match="--encoding"):
        table_of(("é,y\n" + BODY).encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize("above", ["", "My data\n", "# measured on Monday\n"])
def test_no_header(read, above):
    reading = read(above + BODY)
    assert reading.columns["col1"].values.tolist() == X
    assert reading.columns["col2"].values.tolist() == Y


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("Country,2019,2020\nChad,1.5,2\nPeru,3,4\n", ("Country", "2019", "2020"), 2),
        ("0,1,2\n0.5,1.5,2.5\n1.5,2.5,0.5\n", ("0", "1", "2"), 2),
        ("0,1\n1,3\n2,5\n", ("col1", "col2"), 3),
        ("m,s\n1,2\n3,4\n", ("m", "s"), 2),
        ("?,5\n1,2\n3,4\n", ("col1", "col2"), 3),
        ("M,0.5,15\nF,0.3,7\nM,0.4,9\n", ("col1", "col2", "col3"), 3),
        ("x,x,,y\n1,2,3,4\n5,6,7,9\n", ("x", "x.2", "col3", "y"), 2),
        (",x,y\n,1,2\n,3,4\n", ("x", "y"), 2),
        ("Square Feet\n1200\n1300\n", ("Square Feet",), 2),
        ("area\n1,5\n2,25\n", ("area",), 2),
        ("town\nNew York\nRome\n", ("town",), 2),
        ("town,size\nNew York,big\n", ("town", "size"), 1),
        ("a,b,y\nc,d,1\ne,f,2\n\nRome,g,NA\n", ("a", "b", "y"), 3),
        ("time,y\n18.00.00,1\n19.00.00,2\n", ("time", "y"), 2),
        ("x,y\n1,\n", ("x", "y"), 1),
        ("#a,1,5\nb,2,6\na,3,8\n", ("col1", "col2", "col3"), 3),
        ("Student,1,2,Total\nAnn,1,3,4\nBob,2,2,4\n", ("Student", "1", "2", "Total"), 2),
        ("body weight\n70 kg\n80 kg\n", ("body weight",), 2),
        ("c,a\n0,0\n10,0.11\n20,0.22\n30,0.33\n40,0.44\n100,1.10\n", ("c", "a"), 6),
        ("x,y\n1,1\n2,1\n3,2\n5,3\n8,5\n", ("x", "y"), 5),
        ("sex,n\nMale,1\nTotal,3\nMale,2\nTotal,5\n", ("sex", "n"), 4),
    ],
)
def test_names_and_rows(read, text, names, rows):
    reading = read(text)
    assert (tuple(reading.columns), len(reading.lines)) == (names, rows)


def test_lines_count_everything_above_them(read):
    assert list(read('# note\nx,y,z\n\n1,2,"a\nb"\n3,4,c\n').lines) == [4, 6]


def test_what_is_left_out_is_reported(read):
    notes = " ".join(read("Title\nx,y\nm,kg\n" + BODY + "Total,23.25\nSource: us\n").notes)
    for words in ("Title", "units on line 3", "totals on line 8", "note on line 9"):
        assert words in notes


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y\n1,2\n3,4,5\n6,7\n", "3 fields on line 3"),
        ("x,y\n3,4,5\n1,2\n6,7\n", "3 fields on line 2"),
        ("x,y\n1,5,2,5\n2,5,3,5\n", "4 fields on line 2"),
        ("x,y\n1,2,5\n2,3,5\n", "3 fields on line 2"),
        ("x,y,z\n1,2,3\n4,5\n6,7,8\n", "2 fields on line 3"),
        ("x y z\n1 2 3\n4   5\n6 7 8\n", "2 fields on line 3"),
        ("x\ty\tz\n1\t\t2\n3\t4\t1\n5\t6\n", "2 fields on line 4"),
        ("x,y\n1,2\n3,4\n5", "1 field on line 4"),
        ('x,y,z\n1,2,"a\n3,4,b\n5,6,"c"\n', "line 2 has a quote"),
        ("name,y\na,oops\nb,2\nc,3\nd,4\n", "line 2: 'oops'"),
        ("15OO,2\n1,2\n3,4\n", "line 1: '15OO'"),
        ("x,y\n1,2\n3,4\noops,5\n", "line 4: 'oops'"),
        ("Ann,1,absent\nBob,2,5\nCy,3,7\n", "absent.*--header 1 if it names the columns, or --header 0"),
        ("x;y\n170;65;31\n182;80;45\n165;58;28\n", "3 fields on line 2"),
        ("name;age\nAnn;65;31\nBob;80;45\n", "3 fields on line 2"),
        ("day temp\n1 65 31\n2 80 45\n3 58 28\n", "3 fields on line 2"),
        ("x\ty\n2001\t65\t31\n2002\t80\t45\n", "3 fields on line 2"),
        ("x y\n1 2\n3 700 g\n4 5\n", "3 fields on line 3"),
        ("town n y\nRome 1 2\nNew York 3 4\nOslo 4 5\n", "4 fields on line 3"),
        ("x,y\n" + BODY + "u,v\n5,6\n", "second table, from line 6.*--header 6"),
        ("x,y\n1,2\n2,4\n3,5\n4,4\n10,15\n", "line 6.*--all-rows"),
        ("n,x,y\n" + LABELLED + "Total,14,23.25\nb,5,6\n", "line 6.*rows below"),
        ("x,y\n1,2.5\n2,3.5 E\n3,4\n", "line 3: '3.5 E'"),
        ("x,y\n1,850\n2,920\n3,1.050\n4,1.130\n", "line 4: '1.050'.*--decimal"),
        ("x,y\n1.5,850\n2.5,920\n3.5,1.000\n", "line 4: '1.000'.*--decimal"),
        ("x;y\n1,5;850\n2,5;920\n3,5;1,050\n", "line 4: '1,050'.*--decimal"),
        ("n,y\na,1\nb,2\nc,3\nd,\ne,absent\nf,4\n", "line 6: 'absent'"),
        ("x,y\n", "no rows"),
        ("", "empty"),
        ("<!DOCTYPE html>\n<html>", "web page"),
        (bytes(range(256)) * 4, "not text"),
        (b"PK\x03\x04broken", "workbook"),
        (b"PAR1broken", "Parquet"),
        pytest.param("x,y\n1," + "a" * 200_000 + "\n", "limit", id="long cell"),
        pytest.param("1," * 20_000 + "1\n", "limit of 10,000", id="wide"),
    ],
)
def test_refusals(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_find(table_of):
    table = table_of("Area ,PRICE,price,1\n1,2,3,4\n5,6,7,8\n")
    assert [table.find(key) for key in (" area", "price", "PRICE", "1", 1, "2")] == [
        *("Area", "price", "PRICE", "1", "1", "PRICE")
    ]
    with pytest.raises(InputError, match="Spell it exactly"):
        table.find("Price")
    with pytest.raises(InputError, match="Did you mean 'Area'"):
        table.find("aera")


def test_useless_optional_columns_are_skipped(table_of):
    rows = [f"{row},{100 + 3 * row},name {row}{'abc'[row % 3]},,{'ab'[row % 2]},{2000 + row}" for row in range(30)]
    table = table_of("\n".join([",ID,name,blank,group,year", *rows]))
    reading = table.read([], table.names)
    assert reading.skipped == {"col1": "row numbers", "ID": "row numbers", "name": "free text", "blank": "empty"}
    assert list(reading.columns) == ["group", "year"]


@pytest.mark.parametrize("name", ["%", "N°", "Nº", "#", "StudentID", "student_id", "Sr. No.", "week", "paid", "dose"])
def test_a_counter_is_known_by_its_name(table_of, name):
    reading = table_of(f"{name},x,y\n1,3,2\n2,1,3\n3,4,6\n4,9,7\n").read([], [name])
    assert (name in reading.columns) == (name in ("week", "paid", "dose"))


def test_a_group_that_starts_with_numbers_like_years_is_no_second_table(read):
    lives = "n,born,died\na,1750,1799\nb,1760,1820\nc,1770,1830\n\nd,1850,1910\ne,1780,1840\nf,1700,1760\n"
    assert list(read(lives).lines) == [2, 3, 4, 6, 7, 8]


@pytest.mark.parametrize("gap", ["", "\n"])
def test_a_row_of_missing_codes_is_no_second_table(read, gap):
    reading = read(f"n,x,y\n{LABELLED}{gap}e,absent,Sick\nf,5,8\ng,6,7\n", missing=["absent", "sick"])
    assert len(reading.lines) == 7


def test_a_row_that_may_be_commented_out_is_pointed_at(table_of):
    reading = table_of("a,x,y\n1,1,10\n#2,2,12\n3,3,15\n#4,4,9\n5,5,11\n").read(["x", "y"])
    assert len(reading.lines) == 5
    assert reading.notes == ("Kept line 3 as data: '#2, 2, 12'. A comment has a space after #.",)


def test_header_chooses_a_second_table(read):
    text = "x,y\n" + BODY + "\nYearly\nx,y\n10,20\n30,45\n\nMore\nx,y\n1,1\n"
    assert "second table, from line 7 on: 'Yearly'. --header 8" in " ".join(read(text).notes)
    assert read(text, header=8).columns["x"].values.tolist() == [10, 30]
    assert read(text, header=1).columns["x"].values.tolist() == X


def test_standard_input_and_missing_files(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"x,y\n" + BODY.encode())))
    np.testing.assert_array_equal(open_table("-").read(["y"]).columns["y"].values, Y)
    for path in (tmp_path / "absent.csv", tmp_path):
        with pytest.raises(InputError, match="Cannot open"):
            open_table(path)
