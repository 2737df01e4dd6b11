"""Cautions and Huber's own delta, against statsmodels."""

from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from statsmodels.stats.diagnostic import linear_reset

import gd_regression as gd

X = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
ANSCOMBE = [  # F. J. Anscombe (1973)
    (X, [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68]),
    (X, [9.14, 8.14, 8.74, 8.77, 9.26, 8.10, 6.13, 3.10, 9.13, 7.26, 4.74]),
    (X, [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73]),
    ([8] * 7 + [19] + [8] * 3, [6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.50, 5.56, 7.91, 6.89]),
]


def said(result):
    return " ".join(str(result).split())


def noisy(seed, rows=60):
    random = np.random.default_rng(seed)
    u, v = random.normal(3, 1, (2, rows))
    return {"u": u, "v": v, "y": 1 + u - v + random.normal(0, 0.5, rows)}


@pytest.mark.parametrize(
    ("place", "lines", "curved", "words"),
    [(0, [], False, None), (1, [], True, "--degree 2"), (2, [3], False, "huber:delta=auto"), (3, [8], False, "alone")],
)
def test_anscombes_sets_are_told_apart(place, lines, curved, words):
    result = gd.fit(dict(zip("xy", ANSCOMBE[place], strict=True)))
    assert result.to_dict()["cautions"] == {"influential_lines": lines, "curved": curved, "collinear": []}
    assert words in said(result) if words else "Caution" not in said(result)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("intercept", [True, False])
def test_the_measures_are_the_textbook_ones(intercept, weighted):
    table = noisy(0)
    table["w"] = table["u"] + table["v"] + np.random.default_rng(1).normal(0, 0.3, 60)
    table["w"][7] += 1.5
    table["y"][7] += 4
    roots = np.sqrt(weights := 1 + np.arange(60) % 3 * weighted)
    found = gd.fit(table | {"n": weights}, y="y", weights="n", intercept=intercept).cautions

    design = np.column_stack([np.ones(60)] * intercept + [table[name] for name in "uvw"])
    theirs = sm.OLS(roots * table["y"], roots[:, None] * design).fit()
    cook = theirs.get_influence().cooks_distance[0]
    assert found.rows.tolist() == np.flatnonzero(cook > 1).tolist() == [7]
    np.testing.assert_allclose(found.distances, cook[7])

    wider = np.column_stack([design, (design @ theirs.params)[:, None] ** [2, 3]])
    reset = sm.OLS(roots * table["y"], roots[:, None] * wider).fit().compare_f_test(theirs)[1]
    assert found.curve_p == pytest.approx(reset)
    if not weighted:
        assert found.curve_p == pytest.approx(linear_reset(theirs, 3, use_f=True).pvalue)

    each = {
        name: 1 / (1 - sm.WLS(design[:, at], np.delete(design, at, 1), weights).fit().rsquared)
        for at, name in enumerate("uvw", intercept)
    }
    assert found.inflations == pytest.approx({name: value for name, value in each.items() if value > 10})
    assert found.collinear


def test_powers_of_a_column_are_compared_only_with_other_columns():
    table = noisy(2)
    assert gd.fit(table, y="y", degree=3).cautions.collinear == []
    assert gd.fit(table, y="y", x=["u", "u^2", "v"]).cautions.collinear == []
    table["v"] = table["u"] + 0.1 * table["v"]
    others = sm.add_constant(np.column_stack([table["v"], table["v"] ** 2]))
    expected = 1 / (1 - sm.OLS(table["u"] ** 2, others).fit().rsquared)
    result = gd.fit(table, y="y", degree=2)
    assert result.cautions.inflations["u^2"] == pytest.approx(expected)
    assert "nearly repeat" in said(result)
    assert "nearly repeat" not in said(gd.fit(table, y="y", degree=2, ridge=1))


def test_a_slip_is_named_by_its_line_whatever_was_dropped_or_held_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = noisy(3)
    kept = gd.Dataset(np.arange(60), table["y"], test_size=0.2).x[:, 0].astype(int)
    table["u"][row := kept[0]] *= 30
    body = "".join(f"{u},{v},{y}\n" for u, v, y in zip(*table.values(), strict=True))
    Path("t.csv").write_text(f"# a remark\nu,v,y\n1,,2\n\n{body}")
    result = gd.fit("t.csv", y="y", test_size=0.2)
    assert result.cautions.influential_lines == [row + 5]
    rest = sm.OLS(table["y"][kept[1:]], sm.add_constant(np.column_stack([table["u"], table["v"]])[kept[1:]])).fit()
    assert f"Line {row + 5} sways the fit" in said(result)
    assert f"without it R² is {rest.rsquared:.3g}" in said(result)


@pytest.mark.parametrize(
    "table",
    [
        *map(noisy, range(5)),
        {"x": 1e6 + np.arange(9), "y": 0.1 * np.arange(9) + 0.3},
        {"x": [1, 2], "y": [3, 5]},
        {"x": np.arange(9), "y": [4.0] * 9},
        {"x": ["a", "b", "c"] * 20, "y": noisy(0)["y"]},
        {"x": [0, 1] * 30, "y": noisy(0)["y"]},
    ],
)
def test_a_sound_fit_gets_none(table):
    assert gd.fit(table, y="y").to_dict()["cautions"] == {"influential_lines": [], "curved": False, "collinear": []}


def test_a_replay_from_the_results_own_points_names_the_same_row(tmp_path):
    x, y = ANSCOMBE[2]
    first = gd.fit({"x": [None, *x], "y": [1, *y]}, out=tmp_path / "first", pictures=False)
    assert first.cautions.influential_lines == gd.fit(tmp_path / "first").cautions.influential_lines == [4]


def test_a_slip_is_found_among_very_many_rows():
    table = noisy(5, 50_000)
    table["u"][41_234] = 900
    assert gd.fit(table, y="y").cautions.influential_lines == [41_235]


def test_a_level_line_through_a_parabola_is_curved():
    assert gd.fit({"x": np.arange(-9, 10), "y": np.arange(-9, 10) ** 2}).cautions.curved


def test_auto_delta_gives_the_fit_of_a_robust_linear_model():
    table = noisy(4)
    table["y"] = 1e5 * table["y"] + np.where(np.arange(60) < 5, 4e6, 0)
    theirs = sm.RLM(table["y"], sm.add_constant(np.column_stack([table["u"], table["v"]]))).fit(tol=1e-14, maxiter=200)
    result = gd.fit(table, y="y", loss="huber:delta=auto")
    assert result.problem.loss.delta == pytest.approx(1.345 * theirs.scale, rel=5e-4)
    np.testing.assert_allclose(result.minimum.params, theirs.params, rtol=1e-3)
    assert result.runs[0].verdict == "converged"
    assert f"huber:delta={result.problem.loss.delta:.0f}" in result.runs[0].settled.flags()
    assert not result.notes
    for command in (gd.fit, gd.run):
        assert any("huber:delta=auto" in note for note in command(table, y="y", loss="huber", steps=5).notes)

    counts = 1 + np.arange(60) % 3
    copies = gd.fit({name: np.repeat(values, counts) for name, values in table.items()}, y="y", loss=gd.Huber("auto"))
    assert (
        gd.fit(table | {"n": counts}, y="y", weights="n", loss="huber:delta=auto").problem.loss == copies.problem.loss
    )


@pytest.mark.parametrize(("y", "cause"), [([2, 4, 6, 8, 10, 12, 14], "no noise"), ([2, 5], "more rows")])
def test_auto_delta_needs_noise(y, cause):
    with pytest.raises(gd.InputError, match=cause):
        gd.fit({"x": np.arange(len(y)), "y": y}, loss="huber:delta=auto")
