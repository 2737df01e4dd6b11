"""The page that `fit` writes."""

import re
from html import unescape

import numpy as np
import pytest
import statsmodels.api as sm

import gd_regression as gd
from gd_regression.pictures.page.fit import MOST_EFFECTS, Effects
from gd_regression.support.display import respelt


def table(features, rows=120):
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, features)) * 10.0 ** (np.arange(features) % 3)
    y = x[:, 0] - 0.2 * x[:, 1] + random.normal(size=rows)
    return {f"x{place}": column for place, column in enumerate(x.T)} | {"y": y}, x, y


def test_the_page_says_all_that_the_terminal_does_as_text(tmp_path):
    name = "<img src=x> {{7*7}}"
    result = gd.fit({name: [1, 2, 3, 4, 9], "y": [2, 4, 5, 4, 15]}, line="1,1", at=3, explain=1, out=tmp_path / "fit")
    page = (tmp_path / "fit" / "report.html").read_text(encoding="utf-8")
    words, texts = unescape(re.sub("<[^>]*>", "", page)), []
    for block in result.blocks():
        respelt(block, lambda text: texts.append(text) or text)
    assert [text for text in texts if text not in words] == []
    assert "<img" not in page
    assert all(title in words for title in ("The line", "Residuals against fitted", "Your line: SSE"))


def test_coefficients_are_drawn_per_deviation_with_the_intervals_of_statsmodels():
    columns, x, y = table(3)
    peer = sm.OLS(y, sm.add_constant(x)).fit()
    fit = gd.fit(columns, y="y")
    effects, (low, high) = Effects(fit.answer, fit.problem), peer.conf_int()[1:].T
    axis = np.polyfit(*zip(*((at, float(label.replace("−", "-"))) for at, label in effects.ticks), strict=True), 1)
    drawn = np.polyval(axis, np.array([row.places for row in effects.rows]))
    assert drawn == pytest.approx(np.column_stack([low, peer.params[1:], high]) * x.std(axis=0)[:, None])
    assert [row.spans_zero for row in effects.rows] == list((low < 0) & (high > 0)) == [False, False, True]


def test_under_ridge_there_are_no_intervals_and_only_the_largest_are_drawn():
    fit = gd.fit(table(MOST_EFFECTS + 5)[0], y="y", ridge=0.1)
    effects = Effects(fit.answer, fit.problem)
    assert not effects.has_intervals
    assert len(effects.rows) == MOST_EFFECTS
    assert [row.name for row in effects.rows[:2]] == ["x0", "x1"]
