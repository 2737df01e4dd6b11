"""Headers made of numbers, and the option that says where the header is."""

import numpy as np
import pandas as pd
import pytest

import gd_regression as gd

RANDOM = np.random.default_rng(0)
FRAMES = {
    "whole numbers": RANDOM.integers([1000, 290_000], [2700, 460_000], (30, 2)),
    "steps from zero": np.column_stack([1.5 * np.arange(30), RANDOM.normal(size=30)]),
    "around zero": RANDOM.normal(size=(30, 2)),
    "a dummy": np.column_stack([RANDOM.normal(size=(30, 2)), RANDOM.integers(0, 2, 30)]),
}
BODY = "".join(f"{5 + row / 4},{row % 7 / 2}\n" for row in range(12))


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("values", FRAMES.values(), ids=FRAMES)
def test_the_header_that_pandas_writes_is_no_row(table_of, values, index):
    reading = table_of(pd.DataFrame(values).to_csv(index=index)).read(["0", "1"])
    np.testing.assert_array_equal(reading.columns["1"].values, values[:, 1])


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("0,1\n" + "".join(f"{x / 10},{np.exp(x / 10):.3f}\n" for x in range(1, 9)), 9),
        ("0,0\n" + "".join(f"{100 + x},{200 + x}\n" for x in range(8)), 9),
        ("".join(f"{1990 + x},{2000 + 3 * x}\n" for x in range(9)), 9),
        ("a,b,c\n0,1,2\n0.5,1.5,2.5\n1.5,2.5,0.5\n", 3),
    ],
)
def test_a_first_row_that_belongs_to_the_data_stays(read, text, rows):
    assert len(read(text).lines) == rows


@pytest.mark.parametrize("names", ["2019,2020", "2022,2015"])
def test_years_are_names(read, names):
    assert ",".join(read(f"{names}\n{BODY}").columns) == names


def test_other_numbers_far_from_their_columns_ask(read):
    with pytest.raises(gd.InputError, match=r"--header 1 if it names the columns, or --header 0"):
        read("450,600\n" + BODY)
    assert read("450,600\n" + BODY, header=1).columns["450"].values[0] == 5
    assert read("450,600\n" + BODY, header=0).columns["col1"].values[0] == 450


def test_the_header_can_be_any_line(read):
    reading = read("old,names\n1,2\n# x,y\n" + BODY, header=3)
    assert (list(reading.columns), list(reading.lines)) == (["x", "y"], list(range(4, 16)))
    assert read("town\nRome\n", header=0).columns["col1"].levels == ("Rome", "town")
    with pytest.raises(gd.InputError, match="--header 40: that line is empty"):
        read(BODY, header=40)


def test_a_frames_integer_labels_come_before_positions():
    x = RANDOM.normal(size=(20, 2))
    data = gd.load(pd.DataFrame(np.column_stack([x, x @ [3, 5]])), x=[0, 1], y=2)
    assert gd.least_squares(data).coefficients == pytest.approx([3, 5])


def test_an_index_with_repeats_and_a_column_of_remarks_are_no_features(tmp_path):
    half = pd.DataFrame({"x": RANDOM.normal(size=9), "remark": ["redo", *[None] * 8]})
    pd.concat([half, half]).eval("y = 4 * x").to_csv(tmp_path / "joined.csv")
    data = gd.load(tmp_path / "joined.csv", y="y")
    assert (data.features, len(data)) == (("x",), 18)


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("City,old,new\nAustin,1850,1920\nBoston,2900,3050\nWaco,950,990\n", "City old new", 3),
        (",Age,Age\nCountry,2019,2015\nChad,54.2,53.1\nPeru,76.7,75.8\n", "Country 2019 2015", 2),
        ("Student,1,2\n" + "".join(f"{'AB'[n % 2]},{60 + n},{90 - 2 * n}\n" for n in range(6)), "Student 1 2", 6),
        ("0,1\n1,0.61\n2,0.37\n3,0.22\n4,0.14\n5,0.08\n", "col1 col2", 6),
        ("0,1\n1.0,18.2\n2.0,15.9\n3.0,14.1\n4.0,12.0\n5.0,9.8\n", "0 1", 5),
        ("Price,Close,Open\nTicker,AB,AB\nDate,,\n2024-01-02,5.5,5\n2024-01-03,6.5,6\n", "Date Close Open", 2),
        ("# id,a,b,c,y\n" + "7,,,,1\n" * 2 + "7,3,5,4,2\n" * 3, "id a b c y", 5),
        ("days,kind,y\n8,a|2,9\n5,b|1,4\n3,a|2,7\n", "days kind y", 3),
    ],
)
def test_the_header_is_found(read, text, names, rows):
    reading = read(text)
    assert (list(reading.columns), len(reading.lines)) == (names.split(), rows)
