import numpy as np
import pytest
from pictures.picture_checks import decoded, faults, wording
from scipy import stats

import gd_regression as gd
from gd_regression.data.model import model_of
from gd_regression.pictures.layout.figure import save_figure
from gd_regression.pictures.stills.fit import fit_still, line_still
from gd_regression.pictures.style import Style


def fit_figure(model, data, style=None, cautions=None):
    return fit_still(model, data, style or Style(), cautions).figure(style or Style())


def line_figure(best, own, data):
    return line_still(best, own, data, Style()).figure(Style())


def drawn(axes, label):
    (artist,) = [artist for artist in axes.get_children() if artist.get_label() == label]
    return artist


def test_the_band_is_the_textbook_one():
    data = gd.load()
    x, y = data.x[:, 0], data.y
    line = np.polyfit(x, y, 1)
    at, edge = drawn(fit_figure(gd.least_squares(data), data).axes[0], "band").get_paths()[0].vertices.T
    noise = np.sqrt(np.sum((np.polyval(line, x) - y) ** 2) / 8)
    margins = stats.t.ppf(0.975, 8) * noise * np.sqrt(1 / 10 + (at - x.mean()) ** 2 / (10 * x.var()))
    assert np.abs(edge - np.polyval(line, at)) == pytest.approx(margins)


def test_held_out_points_are_set_apart_and_have_their_own_residuals():
    data = gd.load("noisy-line", test_size=0.25)
    line, x, y = np.polyfit(data.x[:, 0], data.y, 1), data.held_out.values[0], data.held_out.y
    fit, residuals = fit_figure(gd.least_squares(data), data).axes
    assert len(drawn(fit, "data").get_xdata()) == 45
    assert drawn(fit, "held out").get_xydata() == pytest.approx(np.column_stack([x, y]))
    fitted = np.polyval(line, x)
    assert drawn(residuals, "held out").get_xydata() == pytest.approx(np.column_stack([fitted, y - fitted]))


def test_another_fit_has_least_squares_beside_it_and_no_band():
    data = gd.load("outliers")
    figure = fit_figure(model_of(data.recipe, "y", np.array([2, 1.5])), data)
    lines = [np.polyfit(*drawn(figure.axes[0], name).get_xydata().T, 1) for name in ("fit", "least squares")]
    assert lines[0] == pytest.approx([1.5, 2])
    assert lines[1] == pytest.approx(np.polyfit(data.x[:, 0], data.y, 1))
    assert not figure.axes[0].collections


def test_the_users_line_has_its_residuals_intercept_and_sse():
    data = gd.load("five-points")
    figure = line_figure(gd.least_squares(data), model_of(data.recipe, "y", np.array([3, 0.3])), data)
    own, best = figure.axes
    assert {"Your line: SSE 3.35", "Best line: SSE 2.4", "intercept\na = 3", "intercept\na = 2.2"} <= set(
        wording(figure)
    )
    assert drawn(own, "residuals").get_segments()[0] == pytest.approx(np.array([(1, 2), (1, 3.3)]))
    assert drawn(own, "intercept").get_xydata().tolist() == [[0, 3]]
    assert own.get_xlim()[0] < 0
    assert (own.get_xlim(), own.get_ylim()) == (best.get_xlim(), best.get_ylim())


CASES = {
    "curve": lambda: gd.load("inverse-cube"),
    "plane": lambda: gd.load("plane", test_size=0.2),
    "many": lambda: gd.load("houses"),
    "category": lambda: gd.load("houses", x="Location"),
    "origin": lambda: gd.load(intercept=False),
    "two rows": lambda: gd.Dataset([1, 2], [3, 5]),
    "constant": lambda: gd.Dataset([2001, 2002, 2003], [7, 7, 7]),
}


@pytest.mark.parametrize("case", CASES)
def test_no_label_overlaps(case):
    data = CASES[case]()
    best = gd.least_squares(data)
    assert faults(fit_figure(best, data, Style(theme="dark"))) == []
    assert faults(line_figure(best, model_of(best.recipe, best.target, 0.8 * best.raw), data)) == []


def test_a_figure_is_saved_at_the_size_asked(tmp_path):
    data = gd.load()
    figure = fit_figure(gd.least_squares(data), data, Style(size="1001x477"))
    assert decoded(save_figure(figure, tmp_path / "new" / "fit.png"))[0][0].shape == (477, 1001, 3)
    with pytest.raises(gd.InputError, match=r"\.png, \.svg, \.pdf"):
        save_figure(figure, tmp_path / "fit.gif")


def test_an_equation_that_cannot_be_retyped_is_not_the_heading():
    years = np.arange(1960.0, 2020.0)
    data = gd.Dataset(years, np.exp((years - 1960) / 30), degree=3)
    figure = fit_figure(gd.least_squares(data), data)
    assert "y from x, x^2, x^3" in [text.get_text() for text in figure.texts]
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_an_expression_is_drawn_against_its_column_and_a_point_as_large_as_its_weight():
    x, weights = np.linspace(0.01, 5, 12), np.arange(1.0, 13)
    data = gd.load({"x": x, "w": weights, "y": np.log(x) + np.cos(9 * x)}, x="log(x)", y="y", weights="w")
    slope, intercept = np.polyfit(np.log(x), data.y, 1, w=np.sqrt(weights))
    fit, residuals = fit_figure(gd.least_squares(data), data).axes
    along, heights = drawn(fit, "least squares").get_xydata().T
    assert heights == pytest.approx(intercept + slope * np.log(along))
    sizes = drawn(fit, "data").get_sizes()
    assert sizes / sizes[0] == pytest.approx(weights)
    expected = np.sqrt(weights) * (data.y - intercept - slope * np.log(x))
    assert np.asarray(drawn(residuals, "data").get_offsets())[:, 1] == pytest.approx(expected)


def test_a_row_that_sways_the_fit_is_ringed_and_named():
    result = gd.fit({"x": np.arange(12), "y": [*np.arange(11) + np.cos(np.arange(11)), 90]})
    fit, residuals = fit_figure(result.minimum, result.data, cautions=result.cautions).axes
    assert drawn(fit, "influential").get_xydata().tolist() == [[11, 90]]
    assert all("row 12" in [text.get_text() for text in axes.texts] for axes in (fit, residuals))
