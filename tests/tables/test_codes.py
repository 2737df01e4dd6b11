"""Numbers such as -999 that stand for no value, and numbers that only look like them."""

import numpy as np
import pandas as pd
import pytest

import gd_regression as gd


@pytest.fixture
def load(tmp_path):
    def load(cells, **options):
        (tmp_path / "t.csv").write_text("x;y\n" + "".join(f"{x};{y}\n" for x, y in enumerate(cells.split())))
        return gd.load(tmp_path / "t.csv", all_rows=True, **options)

    return load


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        ("12.1 -200 14.6 17.2 19.8", "-200"),
        ("647 -200 2040 -200 1100 1350 900 1700", "-200"),
        ("-1,9 -200,0 4,5 12,0 20,1 31,7 44,6 8,2 15,5", "-200"),
        ("1100 -200 1300 950 1250 1400 1020", "-200"),
        ("315.7 -99.99 317.4 316.2", "-99.99"),
        ("-30 -99.9 35 12 -8 3 21", "-99.9"),
        ("0.4 -9.99 0.2 0.7", "-9.99"),
        ("120000 -999 450000 300000", "-999"),
        ("5 -999 5 5", "-999"),
        ("2 9999 6.1 7.9 10.2", "9999"),
        ("1013 9999.9 998 1020", "9999.9"),
        ("1 99 2 5 4 3", "99"),
        ("34 -1 51 -1 27 45", "-1"),
        ("310 -32768 -4 1200", "-32768"),
    ],
)
def test_a_code_is_asked_about(load, cells, code):
    with pytest.raises(gd.InputError, match=f"'y', line 3: '{code}'.*--missing={code} .*--missing none"):
        load(cells)
    values = [float(cell.replace(",", ".")) for cell in cells.split()]
    assert load(cells, missing=code).y.tolist() == [value for value in values if value != float(code)]
    assert load(cells, missing="none").y.tolist() == values


@pytest.mark.parametrize(
    "cells",
    [
        "649 799 999 999 1299",
        "199 249 299 999",
        "4.99 9.99 14.99 99.99",
        "9 99 999 9999",
        "4.99 9.99 12.99 99.99 14.99 7.99 19.99 2.99",
        "19 29 49 999 15 99 25 39 59 120",
        " ".join(map(str, [*range(10, 400, 10), 750, 1500, 4200, 9999])),
        "55 72 88 99 99",
        "-200 -100 0 100 200",
        "-200 150 420 610 900",
        "-999 -870 -640 -300",
        "-999 -420 130 760 1500",
        "-100 -20 -18 -15 -12 -10",
        "-1 1 -1 1",
        "-1 0 1 2 -1",
        "0 99 0 99",
        "2 4 6 8 1000",
    ],
)
def test_numbers_that_belong_stay(load, cells):
    data = load(cells)
    assert (data.y.tolist(), data.notes) == (list(map(float, cells.split())), ())


def test_each_of_two_codes_is_asked_about(load):
    with pytest.raises(gd.InputError, match="'-999'"):
        load("3 -999 5 -888 4")
    with pytest.raises(gd.InputError, match="'-888'"):
        load("3 -999 5 -888 4", missing=-999)
    assert load("3 -999 5 -888 4 M", missing=[-999, -888.0, "m"]).y.tolist() == [3, 5, 4]


def test_arrays_are_taken_as_given_but_a_frame_is_a_table():
    columns = {"x": np.arange(4.0), "y": np.array([2, -99.99, 3, 5], np.float32)}
    for data in (gd.Dataset(*columns.values()), gd.load(columns)):
        assert len(data) == 4
        assert data.notes == ("Column 'y': -99.99 was read as a number. If it means missing, put NaN in its place.",)
    with pytest.raises(gd.InputError, match="row 2"):
        gd.load(pd.DataFrame(columns))
    assert gd.load(pd.DataFrame(columns), missing=-99.99).y.tolist() == [2, 3, 5]
    assert columns["y"][1] < 0
