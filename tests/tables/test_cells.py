"""Numbers, dates and categories, as people write them."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from gd_regression.support.errors import InputError
from gd_regression.tables.column import Column

NAN = np.nan


@pytest.fixture
def column(read):
    def column(cells, name="x", **options):
        return read("\n".join([f"k\t{name}", *(f"{at}\t{cell}" for at, cell in enumerate(cells))]), **options).columns[
            name
        ]

    return column


def days(*moment):
    return (datetime(*moment) - datetime(1970, 1, 1)) / timedelta(days=1)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,5", "2", "1.200,25"], [1.5, 2, 1200.25]),
        (["1,200", "1,200,300", "5"], [1200, 1200300, 5]),
        (["1.200", "2.350"], [1.2, 2.35]),
        (["1", "1.125", "2", "2.375"], [1, 1.125, 2, 2.375]),
        (["850", "920.125", "1.050", "99.5"], [850, 920.125, 1.05, 99.5]),
        (["0,125", "1,200"], [0.125, 1.2]),
        (["1 200,5", "1\u202f300", "1'400"], [1200.5, 1300, 1400]),
        (["1,20,000", "5.5"], [120000, 5.5]),
        (["$1,200", "-$5", "$-6", "($7)", "$ (8)"], [1200, -5, -6, -7, -8]),
        (["5,5 EUR", "1.000 EUR"], [5.5, 1000]),
        (["12%", "7.5 %", "0"], [12, 7.5, 0]),
        (["−5", "(3.5)", "+2", ".5", "5.", "1e−3", "2E+2"], [-5, -3.5, 2, 0.5, 5, 0.001, 200]),
        (["5 kg", "6.5 kg", "7kg"], [5, 6.5, 7]),
        (["1", "", "NA", "?", "***", "#N/A", "n/a", "None", "2"], [1, *[NAN] * 7, 2]),
        (["0.1000000000000000055511151231257827", "9007199254740993"], [0.1, 9007199254740992.0]),
    ],
)
def test_numbers(column, cells, values):
    np.testing.assert_array_equal(column(cells).values, values)


@pytest.mark.parametrize(
    ("text", "decimal", "values"),
    [
        ("x;y\n1.200;1,5\n2.350;2\n", None, [1200, 2350]),
        ("x;y\n1,200;1,5\n2,350;2\n", None, [1.2, 2.35]),
        ("x;y\n1,200;1.5\n2,350;2\n", None, [1200, 2350]),
        ("x;y\n1.25;1,5\n2.350;2\n", None, [1.25, 2.35]),
        ('x,y\n25.461,"1,5"\n28.972,2\n', ",", [25461, 28972]),
        ('x,y\n25.461,"1,5"\n28.972,2\n', ".", [25.461, 28.972]),
    ],
)
def test_the_rest_of_the_file_or_the_option_settles_the_mark(table_of, text, decimal, values):
    assert table_of(text, decimal=decimal).read(["x"]).columns["x"].values.tolist() == values


@pytest.mark.parametrize(
    "text", ['x,y\n"1,200",1\n900,2\n', "x;y\n1.200;1\n2.300;2\n", 'x,y\n25.461,"1,5"\n28.972,2\n']
)
def test_a_doubtful_mark_is_asked_for(read, text):
    with pytest.raises(InputError, match=r"line 2.*--decimal"):
        read(text)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1", "15OO", "3"], "line 3: '15OO' is not a number"),
        (["1", "10²", "3"], "'10²'"),
        (["1", "2", "1,2,3"], "'1,2,3'"),
        (["1.5", "2.5", "3,5"], "line 4: '3,5'"),
        (["1", "-inf"], "line 3: '-inf' is not a finite"),
        (["1", "1e999"], "'1e999' is not a finite"),
        (["$5", "6 €"], "one unit"),
        (["50%", "0.5"], "one unit"),
        (["5 kg", "6 kg", "700 g"], "'700 g'"),
        (["<LOD"] * 30 + [f"{value}.5" for value in range(20)], "'<LOD'"),
        (["01/02/2024", "03/04/2024"], "--date-format"),
        (["13/02/2024", "02/13/2024"], "line 3: '02/13/2024'"),
        (["2024-02-28", "2024-02-30"], "'2024-02-30' is not a date"),
        (["2024-02-28", "2024-02-27", "soon"], "'soon' is not a date"),
        (["Jan-24", "Feb-24"], "--date-format"),
        (["24-01-15", "24-01-16"], "--date-format"),
        (["25/01/68", "25/01/69"], "century"),
        (["2024-01-01 10:00Z", "2024-01-01 11:00"], "time zone"),
    ],
)
def test_a_cell_that_does_not_fit_is_quoted(column, cells, message):
    with pytest.raises(InputError, match=message):
        column(cells)


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        *((cell, (2024, 1, 25)) for cell in ["2024-01-25", "2024/1/25", "25/01/2024", "1/25/2024", "25.01.2024"]),
        *((cell, (2024, 1, 25)) for cell in ["25 Jan 2024", "25-JAN-24", "Thursday, January 25th, 2024", "1/25/24"]),
        *((cell, (2024, 4, 1)) for cell in ["2024-04", "April 2024", "04/2024", "2024Q2", "2024M04", "01.04.2024"]),
        ("5. März 2024", (2024, 3, 5)),
        ("2024-01-25T06:30:15.5", (2024, 1, 25, 6, 30, 15, 500_000)),
        ("1/25/2024 12:30 AM", (2024, 1, 25, 0, 30)),
        ("2024-01-25 06:30:00+05:30", (2024, 1, 25, 1)),
        ("6:30 pm", (1970, 1, 1, 18, 30)),
    ],
)
def test_dates(column, cell, moment):
    found = column([cell, "NA", cell])
    assert found.kind == "date"
    np.testing.assert_allclose(found.values, [days(*moment), NAN, days(*moment)], rtol=1e-15)


@pytest.mark.parametrize(
    ("cell", "date_format"),
    [("03/04/2024", "day-first"), ("04/03/2024", "month-first"), ("03|04|24", "%d|%m|%y"), ("240403", "%y%m%d")],
)
def test_date_format(column, cell, date_format):
    assert column([cell, cell], date_format=date_format).values[0] == days(2024, 4, 3)


def test_another_column_settles_the_order_of_dates(read):
    assert read("a,b\n03/04/2024,25/04/2024\n").columns["a"].values[0] == days(2024, 4, 3)


def test_eight_digits_are_a_date_only_under_such_a_name(column):
    assert column(["20240131", "20240201"], name="DATE").values.tolist() == [days(2024, 1, 31), days(2024, 2, 1)]
    assert column(["20240131", "20240201"], name="price").kind == "number"


@pytest.mark.parametrize(
    ("cells", "levels", "values"),
    [
        (["Urban", " urban ", "rural", "URBAN", ""], ("rural", "Urban"), [1, 1, 0, 1, NAN]),
        (["caf\u00e9", "cafe\u0301", "bar"], ("bar", "café"), [1, 1, 0]),
        (["None", "Low", "?"], ("Low", "None"), [1, 0, NAN]),
        (["EU", "NA", "APAC"], ("APAC", "EU", "NA"), [1, 2, 0]),
        (["male", "NA", "female"], ("female", "male"), [1, NAN, 0]),
        (["YES", "NA", "NO"], ("NO", "YES"), [1, NAN, 0]),
        (["+", "-", "+", ""], ("+", "-"), [0, 1, 0, NAN]),
        (["+", "0", "-"], ("+", "-", "0"), [0, 2, 1]),
        (["A+", "-", "A-"], ("A+", "A-"), [0, NAN, 1]),
        (["Na", "K"], ("K", "Na"), [1, 0]),
        (["1", "2", "3+"] * 3, ("1", "2", "3+"), [0, 1, 2] * 3),
    ],
)
def test_categories(column, cells, levels, values):
    found = column(cells)
    assert found.levels == levels
    np.testing.assert_array_equal(found.values, values)


def test_a_column_named_a_category_keeps_its_case(table_of):
    table = table_of("gene,y\naa,1\nAA,2\nAa,3\nAA,4\n")
    assert table.read(["gene"], kinds={"gene": "category"}).columns["gene"].levels == ("AA", "Aa", "aa")
    with pytest.raises(InputError, match=r"line 3: 'AA' differs from 'aa' only in case. --category"):
        table.read(["gene"])


@pytest.mark.parametrize(
    ("cells", "note"),
    [
        ("13/01/2024 02/03/2024", "day-first dates from 2024-01-13 to 2024-03-02"),
        ("1/13/24 2/3/24", "month-first dates from 2024-01-13 to 2024-02-03"),
        ("2024-05-01T06:30 2023-01-01", "dates from 2023-01-01 to 2024-05-01 06:30:00"),
        ("06:30:00 07:15:30", "times from 06:30:00 to 07:15:30"),
    ],
)
def test_a_note_says_how_dates_were_read(read, cells, note):
    assert f"Column 'day': read as {note}." in read("day,y\n" + "".join(f"{cell},1\n" for cell in cells.split())).notes


def test_too_many_categories(column):
    with pytest.raises(InputError, match="limit of 1,000"):
        column([f"name{at}" for at in range(1001)])


def test_forced_kinds(table_of):
    table = table_of("a,b,c,d\n4,NA,TRUE,big\n")
    reading = table.read(
        ["a", "b", "c"],
        kinds={"a": "category", "b": "category", "c": "number"},
        known={"b": Column("b", [], levels=("NA",))},
    )
    assert [(column.levels, column.values[0]) for column in reading.columns.values()] == [
        *((("4",), 0), (("NA",), 0), ((), 1))
    ]
    for kind in ("number", "date"):
        with pytest.raises(InputError, match=f"line 2: 'big' is not a {kind}"):
            table.read(["d"], kinds={"d": kind})


def test_likely_slips_are_pointed_out(read):
    notes = " ".join(read("x,zone\n5,Urban\n9,Urban.\n6,Rural\n").notes)
    assert "'Urban' and 'Urban.'" in notes


def test_a_spreadsheets_error_in_the_first_column_is_no_comment(read):
    np.testing.assert_array_equal(read("x,y\n1,2\n#SPILL!,3\n#WERT!,4\n5,6\n").columns["x"].values, [1, NAN, NAN, 5])
    with pytest.raises(InputError, match="line 3: '#####' is not a number"):
        read("x,y\n1,2\n#####,3\n5,6\n")


def test_months_in_digits_are_dates(column):
    assert column(["199912", "200001"], name="Date").values.tolist() == [days(1999, 12, 1), days(2000, 1, 1)]
    assert column(["199912", "200001"], name="price").values.tolist() == [199_912, 200_001]


def test_a_log_past_midnight_is_not_taken_for_one_day(column):
    log = ["22:00", "23:00", "00:00", "01:00"]
    with pytest.raises(InputError, match="line 4: '00:00' seems to be on the next day"):
        column(log)
    assert column(log, date_format="%H:%M").values * 24 == pytest.approx([22, 23, 0, 1])
    assert column(["22:00", "01:00", "23:00", "09:00"]).values * 24 == pytest.approx([22, 1, 23, 9])


def test_cells_that_are_not_understood_do_not_become_a_category_each(column):
    with pytest.raises(InputError, match="'0 days 00:00:00' is neither a number nor a date"):
        column([f"0 days {hour:02}:00:00" for hour in range(12)])


def test_millions_beside_bare_numbers_are_refused(column):
    with pytest.raises(InputError, match="'51300' lacks the 'M'"):
        column(["6.87M", "51300", "1.2M", "3M"])


@pytest.mark.parametrize(
    ("log", "complaint"),
    [
        (["11:30", "12:00", "12:30", "1:00", "1:30"], "'1:00' seems to be past 12"),
        ([f"{hour % 24}:00" for hour in range(8, 70, 4)], "'0:00' seems to be on the next day"),
    ],
)
def test_a_clock_that_starts_again_is_refused(column, log, complaint):
    with pytest.raises(InputError, match=complaint):
        column(log)


@pytest.mark.parametrize(
    "cell",
    ["2024031420", "20240314T200000", "2024/03/14 3:00:00 PM EST", "2024/03/14 9:00 PM GMT+1", "2024-03-15 01:30+0530"],
)
def test_stamps_and_named_zones(column, cell):
    assert column([cell] * 3, name="date").values == pytest.approx([days(2024, 3, 14, 20)] * 3, abs=1e-9)
