"""Totals are left out of a file of any size, and rows that only look like them stay."""

from functools import cache

import numpy as np
import pytest

from gd_regression import InputError


@cache
def table(rows):
    random = np.random.default_rng(rows)
    x, y = random.integers(1, 900, rows), random.uniform(10, 99, rows)
    return x, y, [f"north,{one},{other:.2f}\n" for one, other in zip(x, y, strict=True)]


def total(label, x, y):
    return f"{label},{x.sum()},{y.round(2).sum():.2f}\n"


def with_subtotals(x, y, lines):
    parts = np.array_split(np.arange(len(x)), 5)
    groups = ("".join(lines[part[0] : part[-1] + 1]) + total("north Total", x[part], y[part]) for part in parts)
    return "".join(groups) + total("Grand Total", x, y)


LAYOUTS = {
    "no label": lambda x, y, lines: "".join(lines) + total("", x, y),
    "an unknown label": lambda x, y, lines: "".join(lines) + total("Yhteensä", x, y),
    "above a source": lambda x, y, lines: "".join(lines) + total("", x, y) + "\nSource: survey\n",
    "on top": lambda x, y, lines: total("World", x, y) + "".join(lines),
    "of hidden digits": lambda x, y, lines: "".join(lines) + f",,{y.sum():.2f}\n",
    "subtotals": with_subtotals,
    "one subtotal": lambda x, y, lines: "".join(
        [*lines[: len(x) // 2], total("north total", x[: len(x) // 2], y[: len(x) // 2]), *lines[len(x) // 2 :]]
    ),
    "above a second table": lambda x, y, lines: "".join(
        [*lines, total("Total", x, y), "\nLast year\nregion,x,y\n", *lines]
    ),
    "a repeated header": lambda x, y, lines: "".join([*lines[:-999], "region,x,y\n", *lines[-999:]]),
}


@pytest.mark.parametrize("rows", [40, 40_000])
@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_totals_are_left_out(table_of, layout, rows):
    x, y, lines = table(rows)
    opened = table_of("region,x,y\n" + layout(x, y, lines))
    reading = opened.read(["region", "x", "y"])
    assert reading.columns["region"].levels == ("north",)
    np.testing.assert_array_equal(reading.columns["x"].values, x)
    np.testing.assert_array_equal(reading.columns["y"].values, y.round(2))
    assert opened.cells()["x"].to_pylist() == list(map(str, x))


def test_a_total_found_late_is_reported_with_its_line(read):
    x, y, lines = table(40_000)
    notes = " ".join(read("region,x,y\n" + with_subtotals(x, y, lines)).notes)
    assert "totals on lines 8002, 16003, 24004, 32005, 40006, 40007, from 'north Total" in notes


@pytest.mark.parametrize("rows", [40, 40_000])
def test_a_huge_last_row_that_is_no_sum_stays(read, rows):
    x, y, lines = table(rows)
    reading = read("region,x,y\n" + "".join(lines) + f",{x.sum() + 7},{1.01 * y.sum():.2f}\n")
    assert reading.columns["x"].values.tolist() == [*x, x.sum() + 7]


def test_thousands_of_subtotals_are_all_left_out(read):
    groups = "".join(f"a,{n},2\nb,{n + 3},5\nGroup {n} total,{2 * n + 3},7\n" for n in range(1, 15_000))
    assert set(read("name,x,y\n" + groups).columns["y"].values) == {2, 5}


def test_coarse_numbers_get_no_slack(read):
    assert len(read("x,y\n" + "0.1,0.1\n" * 6 + "0.5,0.5\n").lines) == 7


SIX = ["A,11,12\n", "B,22,14.1\n", "C,33,16\n", "D,44,18\n", "E,55,20.2\n", "F,66,22\n"]
SUMMED_UP = {
    "deviation": [*SIX, "Mean,38.5,17.05\n", "Stdev,20.6,3.75\n", "SEM,8.4,1.53\n"],
    "a total for each group": [*SIX[:3], "Total,66,42.1\n", *SIX[3:], "Total,165,60.2\n"],
    "subtotals alone": [*SIX[:3], "Subtotal,66,42.1\n", *SIX[3:], "Subtotal,165,60.2\n"],
    "a sum beside a mean": [*SIX, "UK total,231,17.05\n"],
    "a country above its states": ["United States,231,17.4\n", *SIX],
    "a weighted mean with a gap": [*SIX, "League Average,40.2,\n"],
    "margins": [*SIX, "All,38.5,17.05\n"],
    "rounded means": [*SIX, "Class average,38.5,17\n"],
}


@pytest.mark.parametrize("lines", SUMMED_UP.values(), ids=SUMMED_UP)
def test_summary_rows_are_left_out_unless_asked_for(table_of, lines):
    text = "name,x,y\n" + "".join(lines)
    assert table_of(text).read(["x"]).columns["x"].values.tolist() == [11, 22, 33, 44, 55, 66]
    assert len(table_of(text, all_rows=True).read(["x"]).lines) == len(lines)


@pytest.mark.parametrize(
    "lines",
    [
        [*SIX, "All Saints,40,19\n"],
        [f"S{step},{100 / 2**step},{y}\n" for step, y in enumerate([0.969, 0.5, 0.25, 0.125, 0.063, 0.031])],
        [*SIX, "the old mill,,\n"],
        [*SIX[:2], "Total Recall,40,19\n", *SIX[2:]],
        [*SIX[:3], "Total,40,19\n", *SIX[3:]],
        [*SIX[:3], "G,66,42.1\n", *SIX[3:]],
        [*SIX, "Max,66,22\n"],
        [*(f"{'AB'[row % 2]},{row},3\n" for row in range(9)), "Average,9,4\n"],
        ["Z,1500,3\n", *(f"{name},{100 * size},2\n" for size, name in enumerate("ABCDE", 1))],
    ],
)
def test_rows_that_only_sound_like_summaries_stay(read, lines):
    assert len(read("name,x,y\n" + "".join(lines)).lines) == len(lines)


@pytest.mark.parametrize("y", [[2, 4, 6, 8, 10, 12], [3, 5, 8, 9, 11, 12], [123.4, 246.8, 370.2, 493.6, 617, 740.4]])
def test_a_third_row_with_a_gap_is_no_subtotal(read, y):
    rows = zip(range(1, 7), ["a", "b", "", "a", "b", ""], y, strict=True)
    assert read("x,g,y\n" + "".join(f"{x},{g},{y}\n" for x, g, y in rows)).columns["y"].values.tolist() == y


def test_a_few_small_sums_are_asked_about_in_any_number_of_columns(read):
    with pytest.raises(InputError, match=r"line 5.*--all-rows"):
        read("a,b,y\n1,2,5\n2,1,7\n3,1,9\n6,4,21\n")


def test_a_mean_passes_over_missing_cells(read):
    assert len(read("kind,x,y\nA,1,10\nA,2,NA\nB,3,20\nB,4,30\nA,5,40\nAverage,3,25\n").lines) == 5
