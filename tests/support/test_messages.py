"""Suggestions, limits, ranges and progress bars."""

import sys

import numpy as np
import pytest

from gd_regression.support.errors import InputError, listing, refuse_above, suggestion
from gd_regression.support.progress import progress
from gd_regression.support.ranges import Range


def test_the_nearest_spelling():
    assert suggestion("adma", ["adamax", "adam"]).startswith("Did you mean 'adam'?")
    assert suggestion("PRISE", ["Area", "Price"]).startswith("Did you mean 'Price'?")
    assert suggestion("zzz", ["Area", "Price"]) == "Choose from: Area, Price."
    assert listing(range(1003), 3) == "0, 1, 2 and 1,000 more"
    assert listing(range(4), 3) == "0, 1, 2, 3"


def test_a_limit_gives_both_sizes():
    refuse_above(1000, 1000, "rows", "")
    with pytest.raises(InputError, match="1,001 rows is over the limit of 1,000"):
        refuse_above(1000, 1001, "rows", "")


@pytest.mark.parametrize(
    "value",
    [-0.1, 1, np.nan, np.inf, True, "0.5", None, 10**400, np.array([0.5, 1.0])],
    ids=lambda value: repr(value)[:9],
)
def test_what_lies_outside_a_range(value):
    with pytest.raises(InputError, match="beta must be a number at least 0 and below 1, not"):
        Range(0, 1).check("beta", value)


def test_what_lies_inside_a_range():
    assert all(map(Range(0, 1).holds, [0, np.float32(0.5), np.array([0, 0.9])]))
    assert [Range(1, whole=True).holds(value) for value in (2.0, 2.5)] == [True, False]


@pytest.mark.parametrize(("terminal", "slow"), [(True, True), (True, False), (False, True)])
def test_a_bar_is_for_slow_work_that_someone_watches(terminal, slow, monkeypatch, capsys):
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setattr("gd_regression.support.progress.PATIENCE_SECONDS", -1 if slow else 1e9)
    with progress(10, "Training") as advance:
        advance(4)
    out, err = capsys.readouterr()
    assert (out, "4/10" in err) == ("", terminal and slow)
