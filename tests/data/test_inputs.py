"""Whatever users hand to Dataset, load and predict gives the clean result or one clear message."""

from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import train_test_split

import gd_regression as gd
from gd_regression.data.examples import EXAMPLES

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
X, Y = [20, 40, 60, 80, 100], [2, 4, 5, 4, 5]
LINE = [2.2, 0.03]


def fitted(x, y=Y, **shape):
    return gd.least_squares(gd.Dataset(x, y, **shape))


@pytest.mark.parametrize(
    "form",
    [
        list,
        tuple,
        pd.Series,
        pl.Series,
        np.ma.array,
        lambda values: [[value] for value in values],
        lambda values: np.c_[values],
        lambda values: list(map(str, values)),
        lambda values: {"x": values},
        lambda values: pd.DataFrame({"x": values}, dtype="Int64"),
        lambda values: pl.DataFrame({"x": values}),
        *(
            lambda values, kind=kind: np.array(values, kind)
            for kind in ["i1", "u1", "i4", "u8", "f2", "f4", ">f8", "O"]
        ),
    ],
)
def test_every_container_and_number_type_gives_the_same_fit(form):
    best = fitted(form(X), form(Y), degree=2)
    assert_array_equal(best.params, fitted(X, degree=2).params)
    assert_array_equal(best.predict(form(X)), best.predict(X))


def test_bools_count_as_0_and_1():
    assert_allclose(fitted(np.array(X) > 50).params, [3, 5 / 3])


@pytest.mark.parametrize("form", [list, pd.to_datetime, pl.Series, lambda days: np.array(days, "M8[ns]")])
def test_dates_count_days_from_1970(form):
    best = fitted(form([date(1970, 1, day) for day in range(2, 7)]))
    assert_allclose(best.params, [2.2, 0.6])
    assert_allclose([best.predict("1970-01-11"), best.predict(date(1970, 1, 11))], 8.2)


def test_text_becomes_categories_with_the_first_level_as_baseline():
    best = fitted({"town": ["York", "Ely", "York", "Ely", "Bath"]})
    assert best.to_dict()["coefficients"] == {"town=Ely": -1, "town=York": -1.5}
    assert_allclose(best.predict([" ely", None, "Bath"]), [4, np.nan, 5])
    with pytest.raises(gd.InputError, match="Did you mean 'York'"):
        best.predict("Yrok")


def test_rows_given_as_dicts_are_read_by_their_keys():
    best = fitted([{"size": value} for value in X])
    assert best.features == ("size",)
    assert_allclose(best.predict([{"size": 0}, {"size": 100}]), [2.2, 5.2])


@pytest.mark.parametrize(
    "row",
    [
        [3, 1],
        [[3, 1]],
        {"b": 1, "a": 3},
        pd.Series({"b": 1, "a": 3}),
        pd.Series([3, 1]),
        pl.DataFrame({"B": 1, "a": 3}),
    ],
)
def test_one_row_goes_by_its_labels_or_else_by_position(row):
    best = fitted({"a": [0, 1, 0], "b": [0, 0, 1]}, [0, 10, 1])
    assert_allclose(best.predict(row), [31])


@pytest.mark.parametrize(
    "x",
    [
        [*X, None],
        np.array([*X, np.nan]),
        np.ma.array([*X, 7], mask=[0] * 5 + [1]),
        np.ma.array(np.c_[[*X, 7.0]], mask=[0] * 5 + [1]),
        pd.Series([*X, pd.NA], dtype="Int64"),
        pl.DataFrame({"x": [*X, None]}),
    ],
)
def test_a_missing_value_drops_its_row_and_gets_no_prediction(x):
    best = fitted(x, [*Y, 99])
    assert_allclose(best.params, LINE)
    assert (best.data.rows_used, best.data.rows_dropped) == (5, 1)
    assert "row 6" in best.notes[0]
    assert np.isnan(best.predict(x)).tolist() == [False] * 5 + [True]


@pytest.mark.parametrize(
    ("x", "y", "options", "words"),
    [
        (X, Y[:4], {}, "5 rows but y has 4"),
        ([1], [1], {}, "at least 2"),
        ([], [], {}, "at least 2"),
        ([None, 1], [1, None], {}, "No rows are left"),
        (None, Y, {}, "NoneType"),
        (set(X), Y, {}, "type set"),
        (np.ones((5, 0)), Y, {}, "no columns"),
        (np.ones((5, 1, 1)), Y, {}, "shape"),
        ([[1, 2], [1]], [1, 2], {}, "one length"),
        (X, np.c_[Y, Y], {}, "one column"),
        (X, list("abcde"), {}, "holds categories"),
        (np.array(X) + 1j, Y, {}, "real numbers"),
        (np.array([1, np.inf, -np.inf, 4, 5]), Y, {}, "row 2.*finite"),
        (X, [1, 2, np.inf, 4, 5], {}, "row 3.*finite"),
        (np.array(X) * 1e306, Y, {}, "units"),
        (np.array(X) * 1e-200, Y, {}, "units"),
        (X, np.array(Y) * 1e200, {}, "units"),
        (np.array(X) * 1e90, Y, {"degree": 4}, "units"),
        (np.arange(1e5) * 1e200, np.arange(1e5), {}, "units"),
        (np.eye(1001), np.arange(1001), {}, "limit of 1,000"),
        ({"x": X, "x^2": Y}, Y, {"degree": 2}, "Two features"),
        *((X, Y, {"degree": degree}, "--degree") for degree in (0, 21, 1.5, "2")),
        *((X, Y, {"test_size": size}, "--test-size") for size in (1, -0.1, 0.9, np.nan, "0.2")),
        (X, Y, {"test_size": 0.2, "seed": -1}, "--seed"),
        (X, Y, {"intercept": "no"}, "True or False"),
        (X, Y, {"names": ["a", "b"]}, "2 names"),
    ],
)
def test_bad_input_is_named(x, y, options, words):
    with pytest.raises(gd.InputError, match=words):
        gd.Dataset(x, y, **options)


@pytest.mark.parametrize(("x", "words"), [([[1, 2]], "needs 1 value"), ([np.inf], "finite"), ({"z": 1}, "no column")])
def test_bad_input_to_predict_is_named(x, words):
    with pytest.raises(gd.InputError, match=words):
        fitted(X).predict(x)


@pytest.mark.parametrize("rows", [5, 1_000_000])
@pytest.mark.parametrize("make", [gd.Dataset, lambda x, y: gd.load({"x": x, "y": y})])
def test_a_dataset_is_a_snapshot_at_every_size(make, rows):
    x = np.arange(float(rows))
    y = 2 * x
    data = make(x, y)
    x[1], y[2] = -1, -1
    assert_array_equal(data.x[:, 0], np.arange(rows))
    assert_array_equal(data.y, 2 * np.arange(rows))


@pytest.mark.parametrize("test_size", [None, 0.4])
def test_a_datasets_own_arrays_cannot_be_changed(test_size):
    data = gd.Dataset(X, Y, test_size=test_size)
    for values in (data.y, data.points.values[0], (data.held_out or data.complete).y):
        with pytest.raises(ValueError, match="read-only"):
            values[0] = 0


@pytest.mark.parametrize(
    "make",
    [
        gd.Dataset,
        lambda x, y: gd.Dataset(x.to_frame(), y.to_frame()),
        lambda x, y: gd.Dataset({"x": x}, y),
        lambda x, y: gd.Dataset({"x": x, "again": y}, Y),
        lambda x, y: gd.load({"x": x, "y": y}),
    ],
)
def test_series_with_different_indexes_are_not_paired_by_position(make):
    with pytest.raises(gd.InputError, match="different indexes"):
        make(pd.Series(X), pd.Series(Y)[::-1])


def test_series_pair_when_their_indexes_agree_or_only_one_has_any():
    x, y = pd.Series(X)[::-1], pd.Series(Y)
    assert_allclose(fitted(x, y.loc[x.index]).params, LINE)
    assert_allclose(fitted(x, Y[::-1]).params, LINE)


def test_a_dataset_keeps_the_readers_notes():
    x, y = ["20 kg", "40 kg", "60 kg", "80 kg", "100 kg"], ["2%", "4%", "5%", "4%", "5%"]
    notes = gd.load({"x": x, "y": y}).notes
    assert len(notes) == 2
    assert gd.Dataset(x, y).notes == gd.Dataset({"x": x}, y).notes == notes


@pytest.mark.parametrize(
    ("rows", "share", "seed"), [(10, 0.3, 0), (10, 0.7, 1.0), (101, 0.25, 42), (30, 0.1, 2**32 - 1)]
)
def test_splits_equal_scikit_learns(rows, share, seed):
    y = np.arange(float(rows))
    data = gd.Dataset(y**2, y, test_size=share, seed=seed)
    train, test = train_test_split(y, test_size=share, random_state=int(seed))
    assert (data.y.tolist(), data.held_out.y.tolist(), data.rows_used) == (train.tolist(), test.tolist(), rows)


def test_a_held_out_category_that_training_lacks_is_not_scored():
    towns = np.array(["a", "b"] * 5)
    towns[train_test_split(np.arange(10), test_size=0.2, random_state=0)[1][0]] = "c"
    data = gd.Dataset(towns, range(10), test_size=0.2)
    assert (data.features, len(data.held_out)) == (("x=b",), 1)
    assert "Not scoring 1" in data.notes[0]


def test_changing_a_dataset_starts_from_all_its_rows():
    data = gd.Dataset(X, Y, test_size=0.4)
    assert_allclose(gd.least_squares(data.changed(test_size=None)).params, LINE)
    with pytest.raises(gd.InputError, match="Did you mean 'degree'"):
        data.changed(degre=2)


@pytest.mark.parametrize("x", ["a", " A", 1, np.int64(1), ["a", "a"], np.array(["a"])])
def test_load_finds_columns_by_name_or_position(x):
    assert gd.load({"a": X, "b": Y, "c": Y}, x=x, y="c").features == ("a",)


@pytest.mark.parametrize(
    ("options", "words"), [({}, "Say which"), ({"x": "a", "y": "a"}, "both"), ({"x": 1.5, "y": "a"}, "no column")]
)
def test_load_refuses_an_unclear_choice(options, words):
    with pytest.raises(gd.InputError, match=words):
        gd.load({"a": X, "b": Y, "c": Y}, **options)


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_loads_with_a_trend_to_find(name):
    data = gd.load(name)
    assert (
        gd.fit(name).scores["train"].accuracy > 0.8 if EXAMPLES[name].loss else gd.least_squares(data).r_squared > 0.1
    )
    assert not data.independent().notes


@pytest.mark.parametrize("rows", [slice(2, 50), slice(None, None, -2), np.array([3, 0]), np.arange(5) % 2 == 1])
def test_rows_know_their_places_however_they_are_picked(rows):
    points = gd.Dataset(np.arange(5.0), np.arange(5.0) ** 2).points
    assert points.lines_of(rows).tolist() == np.arange(1, 6)[rows].tolist()
