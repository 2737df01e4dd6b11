"""Every planted mistake is named, and no right loop is accused."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import Phase, given, settings, strategies as st
from mistakes.learners import adam, limit, line, matrix, momentum, points, printed

import gd_regression as gd
from gd_regression.lab.mistakes.review import review

X, Y = points(0)
DATA = gd.Dataset(X, Y)
MISTAKES = [
    *("sum-not-mean", "sequential-update", "uphill", "gradient-not-reset", "missing-x", "broadcast", "extra-x"),
    *("integer-parameters", "frozen-intercept", "aliased-history", "last-row-only", "one-x-for-all", "skipped-row"),
    *("swapped-gradients", "scaled-features", "swapped-data", "divided-twice", "intercept-not-in-prediction"),
    *("unsigned-error", "stale-gradient", "frozen-slope"),
]
loops = given(
    seed=st.integers(0, 1000),
    share=st.sampled_from([0.2, 0.5, 0.9, 1.2]),
    start=st.sampled_from([(0.0, 0.0), (1.0, 1.0), (-0.73519402, 31.40981276)]),
    digits=st.sampled_from(["", ".10g", ".6g", ".4f", ".4e"]),
    two=st.sampled_from([1, 2]),
    slope_first=st.booleans(),
    first=st.sampled_from([0, 1]),
    known=st.booleans(),
)


def planted(bugs, seed, share, start, digits, two, slope_first, first, known, every=1):
    x, y = points(seed, rows=7 + seed % 20)
    lr = float(f"{share * limit(x):.2g}")
    form = ",".join([f"{{a:{digits}}}", f"{{b:{digits}}}"][:: -1 if slope_first else 1])
    text = printed(line(x, y, lr, 12 * every, start, bugs, two), form, every=every, first=first)
    return review(gd.Dataset(x, y), text, lr=lr if known else None), lr


@pytest.mark.parametrize("every", [1, 100])
@settings(max_examples=6, derandomize=True, deadline=None, phases=[Phase.generate])
@loops
def test_no_right_loop_is_accused(every, **loop):
    found, lr = planted([], every=every, **loop)
    assert (found.finding, found.departs_at) == ("correct", None)
    if every == 1:
        assert found.lr * (2 if found.loss == "mse" else 1) == pytest.approx(lr * loop["two"], rel=1e-3)


@pytest.mark.parametrize("bug", MISTAKES)
@settings(max_examples=2, derandomize=True, deadline=None, phases=[Phase.generate])
@loops
def test_every_planted_mistake_is_named(bug, **loop):
    # The first two are only another rate, and the others' rows may stand still, which shows no rate.
    loop["known"] |= bug in ("sum-not-mean", "divided-twice", "aliased-history", "integer-parameters")
    found, _ = planted([bug], **loop)
    assert bug in found.found.names
    assert "correct" not in found.found.names


@pytest.mark.parametrize(
    ("bug", "update", "off"),
    [
        ("sequential-update", 1, ["slope"]),
        ("gradient-not-reset", 2, ["intercept", "slope"]),
        ("missing-x", 1, ["slope"]),
    ],
)
def test_the_first_departure_is_found_even_between_printed_rows(bug, update, off):
    theirs, right = line(X, Y, 0.01, 100, bugs=[bug]), line(X, Y, 0.01, 100)
    found = review(DATA, printed(theirs, "{i} {a:.5f} {b:.5f}", every=20), lr=0.01).to_dict()
    assert (found["finding"], found["departs_at"], found["off"]) == (bug, update, off)
    assert found["theirs"] == pytest.approx(theirs[update])
    assert found["right"] == pytest.approx(right[update])


@pytest.mark.parametrize(
    "bugs", [("sum-not-mean", "sequential-update"), ("uphill", "missing-x"), ("sum-not-mean", "broadcast")]
)
def test_pairs_of_mistakes(bugs):
    assert review(DATA, line(X, Y, 0.001, 10, bugs=bugs), lr=0.001).finding == "+".join(bugs)


RIGHT = {
    "single rows": (matrix(X, Y, 0.01, 40, size=1), {}),
    "single rows, by epoch": (matrix(X, Y, 0.01, 120, size=1)[::12], {}),
    "batches, the last one short": (matrix(X, Y, 0.01, 30, size=5), {}),
    "stated batches": (matrix(X, Y, 0.01, 30, size=7)[2::2], {"batch_size": 7}),
    "rows at random": (matrix(X, Y, 0.01, 40, size=1, order=np.random.default_rng(5).permutation).round(6), {}),
    "unstated momentum": (matrix(X, Y, 0.01, 20, momentum(0.8)), {}),
    "averaged momentum": (matrix(X, Y, 0.01, 20, momentum(averaged=True)), {"optimizer": "momentum"}),
    "momentum, start unseen": (matrix(X, Y, 0.01, 20, momentum(), (0.3, -1.2))[1:].round(5), {"optimizer": "momentum"}),
    "adam, start unseen": (matrix(X, Y, 0.01, 20, adam(), (0.3, -1.2))[1:].round(7), {"optimizer": "adam"}),
    "32 bits": (matrix(X, Y, 0.01, 3000, dtype=np.float32), {}),
    "begun at the minimum": (matrix(X, Y, 0.01, 9, start=np.polyfit(X, Y, 1)[::-1]).round(6), {}),
    "a list for each parameter": (matrix(X, Y, 0.01, 20).T.tolist(), {}),
    "the first, then every hundredth": (matrix(X, Y, 0.01, 400)[[1, 100, 200, 300, 400]].round(4), {}),
    "an array that NumPy cuts short": (str(matrix(X, Y, 0.01, 600)), {}),
    "only the end": (matrix(X, Y, 0.01, 500)[-1:], {"steps": 500}),
}


@pytest.mark.parametrize("name", RIGHT)
def test_other_right_loops(name):
    history, options = RIGHT[name]
    found = review(DATA, history, lr=0.01, **options)
    assert str(found).startswith("Finding: correct")
    assert "row" not in name or found.found.names == ["correct"]


def test_a_line_through_the_origin_has_one_column():
    history = line(X, Y, 0.01, 9, bugs=["frozen-intercept"])[:, 1]
    assert review(gd.Dataset(X, Y, intercept=False), history, lr=0.01).found.names == ["correct"]


def test_a_loop_that_truncates_or_explodes_is_known_without_its_rate():
    assert review(DATA, line(X, Y, 0.007, 12, bugs=["integer-parameters"])).finding == "integer-parameters"
    # An explosion shows only its growth from row to row, so with unnumbered rows several rates fit.
    found, _ = planted([], 258, 1.2, (1.0, 1.0), ".6g", 2, False, 0, known=False, every=100)
    assert found.finding == "correct"


def test_adam_is_right_long_after_rounding_has_taken_over():
    assert review(DATA, matrix(X, Y, 0.5, 3000, adam()), lr=0.5, optimizer="adam").finding == "correct"


def test_working_by_hand_with_rounded_numbers_is_right():
    history = [(0.0, 0.0)]
    for _ in range(40):
        history.append(line(X, Y, 0.01, 1, history[-1])[1].round(2))
    assert review(DATA, history, lr=0.01).finding == "correct"


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_right_loop_that_ends_in_nan_gets_its_verdict(dtype):
    with np.errstate(all="ignore"):
        history = matrix(X, Y, 1.0, 400, dtype=dtype)
    found = review(DATA, history, lr=1).to_dict()
    assert np.isnan(history[-1]).all()
    assert (found["finding"], found["verdict"]) == ("correct", "diverged")


def test_an_equation_may_end_in_nan():
    history = printed(line(X, Y, 1.0, 800), "y = {b:.3f}x + {a:.3f}", every=400, first=1) + "y = nanx + nan"
    assert review(DATA, history, lr=1).finding == "correct"


def test_a_nan_that_no_overflow_explains_is_a_departure():
    history = line(X, Y, 0.01, 10)
    history[6:] = np.nan
    found = review(DATA, history, lr=0.01)
    assert (found.finding, found.departs_at) == ("unknown", 6)


@pytest.mark.parametrize(
    ("rule", "optimizer", "finding"),
    [
        (momentum(kept=False), "momentum", "velocity-not-kept"),
        (momentum(averaged=True, kept=False), "momentum", "velocity-not-kept"),
        (adam(lambda t: np.inf), "adam", "no-bias-correction"),
        (adam(lambda t: np.inf), None, "no-bias-correction"),
        (adam(lambda t: 1), "adam", "step-not-counted"),
    ],
)
def test_mistakes_in_optimizers(rule, optimizer, finding):
    assert review(DATA, matrix(X, Y, 0.01, 15, rule), lr=0.01, optimizer=optimizer).finding == finding


def test_a_sum_is_no_mistake_under_a_summed_loss():
    assert review(DATA, line(X, Y, 0.001, 9, bugs=["sum-not-mean"]), lr=0.001, loss="sse").found.names == ["correct"]


def test_a_stated_loss_makes_the_other_convention_a_mistake():
    assert review(DATA, line(X, Y, 0.01, 9, two=1), lr=0.01, loss="mse").finding == "factor-of-two"


def test_many_features_in_any_named_order_or_with_the_intercept_last():
    x, y = points(1, 30, 4)
    data, history = gd.Dataset(x, y, names=list("pqrs")), matrix(x, y, 0.005, 12)
    named = {name: history[:, place] for name, place in zip(["r", "p", "bias", "s", "q"], [3, 1, 0, 4, 2], strict=True)}
    assert review(data, named, lr=0.005).to_dict()["columns"] == [3, 2, 5, 1, 4]
    assert review(data, np.roll(history, -1, axis=1)[1:]).to_dict()["columns"] == [5, 1, 2, 3, 4]
    assert review(data, matrix(x, y, 30 * 0.001, 12), lr=0.001).finding == "sum-not-mean"


def test_an_unnamed_mistake_still_says_when_and_where():
    history = line(X, Y, 0.01, 10)
    history[4:, 1] += 0.01
    found = review(DATA, history, lr=0.01).to_dict()
    assert (found["finding"], found["departs_at"], found["off"]) == ("unknown", 4, ["slope"])


def test_a_mistyped_rate_is_pointed_out():
    assert "rate 0.03, 3 times" in " ".join(str(review(DATA, line(X, Y, 0.03, 10), lr=0.01)).split())


def test_two_explanations_are_both_given_with_a_start_that_parts_them():
    """From zero every error is negative, so its size is the error with the wrong sign."""
    found = review(DATA, line(X, Y, 0.01, 8, bugs=["unsigned-error"]), lr=0.01)
    assert found.found.names == ["uphill", "unsigned-error"]
    start, needs_other_data = found.found.parting
    assert not needs_other_data
    assert review(DATA, line(X, Y, 0.01, 10, start, ["unsigned-error"]), lr=0.01).found.names == ["unsigned-error"]


def test_data_that_hides_a_mistake_is_said_to():
    x = np.arange(-3.0, 4)
    found = review(gd.Dataset(x, Y[:7]), line(x, Y[:7], 0.05, 8, bugs=["sequential-update"]), lr=0.05)
    assert found.found.names == ["correct", "sequential-update", "scaled-features"]  # x is centred already
    assert "Add 1 to every x" in " ".join(str(found).split())


def test_a_hint_stops_before_the_cure():
    history = line(X, Y, 0.01, 8, bugs=["missing-x"])
    told, hinted = review(DATA, history, lr=0.01), review(DATA, history, lr=0.01, hint=True)
    assert "(error * x).mean()" in told.to_dict()["cure"]
    assert ".mean()" not in f"{hinted} {hinted.to_dict()}"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"lasso": 0.1}, "--lasso"),
        ({"ridge": "auto"}, "--ridge"),
        ({"early_stop": True}, "--early-stop"),
        ({"optimizer": "newton"}, "--optimizer newton"),
        ({"schedule": "backtracking"}, "--schedule backtracking"),
        ({"lr": "good"}, "one number"),
        ({"optimizer": ["gd", "adam"]}, "one --optimizer"),
    ],
)
def test_what_cannot_be_followed_is_refused_by_name(options, words):
    with pytest.raises(gd.InputError, match=words):
        review(DATA, line(X, Y, 0.01, 8), **options)


@pytest.mark.parametrize(
    "options",
    [
        {"loss": "huber"},
        {"loss": "mae"},
        {"ridge": 0.3},
        {"schedule": "cosine"},
        {"batch_size": 4},
        {"scale": "standard"},
    ],
    ids=str,
)
def test_our_own_runs_are_right_under_their_options(options):
    (run,) = gd.descend(DATA, 0.02, steps=40, **options)
    assert review(DATA, run.path, lr=0.02, **options).finding == "correct"


def test_weights_are_followed():
    weights = 1.0 + np.arange(len(X)) % 3
    data = gd.load({"x": X, "y": Y, "w": weights}, "x", "y", weights="w")
    repeated = [np.repeat(each, weights.astype(int)) for each in (X, Y)]
    for bug in ("correct", "missing-x"):
        assert review(data, line(*repeated, 0.01, 8, bugs=[bug]), lr=0.01).finding == bug


def test_a_mistake_in_the_errors_keeps_the_weights():
    weights, theta, history = 1.0 + np.arange(len(X)) % 3, np.array([20.0, 3]), []
    for _ in range(8):
        history.append(theta)
        theta = theta - 0.02 * np.array([X**0, X]) @ (weights * np.abs(theta[0] + theta[1] * X - Y)) / weights.sum()
    assert review(gd.Dataset(X, Y, weights=weights), history, lr=0.01).finding == "unsigned-error"


@pytest.mark.parametrize(("form", "first"), [("{i} {a:.3f} {b:.3f}", 2000), ("{a:.3f} {b:.3f}", 0)])
def test_a_thinned_history_that_has_already_converged_is_not_accused(form, first):
    found = review(DATA, printed(line(X, Y, 0.03, 8000), form, every=2000, first=first), lr=0.03)
    assert (found.finding, found.to_dict()["verdict"]) == ("correct", "converged")
    assert "Unproven" in str(found)


def test_rows_that_show_only_the_minimum_prove_nothing_of_the_rate():
    found = review(DATA, [np.polyfit(X, Y, 1).round(3)] * 6)
    assert found.sentence.startswith("Nothing in these rows is wrong.")
    assert (found.to_dict()["verdict"], found.remedy) == (None, None)


def test_a_right_loop_too_slow_for_its_digits_is_not_accused():
    history = line(X, Y, 3e-7, 10, two=1)
    assert not history.round(3).any()
    assert line(X, Y, 3e-7, 10).round(3).any()
    assert review(DATA, printed(history, "{a:.3f} {b:.3f}"), lr=3e-7).finding == "correct"


def test_unnumbered_rows_may_be_thirty_apart():
    assert review(DATA, line(X, Y, 0.01, 180)[::30].round(4), lr=0.01).finding == "correct"


def test_a_right_loop_that_diverges_gets_a_remedy_that_does_as_it_says():
    found = review(DATA, line(X, Y, 0.2, 30), lr=0.2)
    (run,) = gd.descend(DATA, **found.remedy.options)
    assert run.verdict == found.to_dict()["remedy"]["verdict"] == "converged"


@pytest.mark.parametrize(
    ("finding", "error", "loss"),
    [
        ("correct", lambda p, y: p - y, None),
        ("uphill", lambda p, y: y - p, None),
        ("no-sigmoid", lambda p, y: np.log(p / (1 - p)) - y, "logistic"),
        ("flipped-sigmoid", lambda p, y: 1 - p - y, "logistic"),
        ("extra-sigmoid-slope", lambda p, y: (p - y) * p * (1 - p), "logistic"),
        ("rounded-prediction", lambda p, y: (p > 0.5) - y, "logistic"),
        ("rounded-prediction", lambda p, y: (p >= 0.5) - y, "logistic"),
    ],
)
def test_logistic_loops(finding, error, loss):
    design, y, history = np.column_stack([X**0, X]), 1.0 * (np.arange(len(X)) % 3 == 0), [np.zeros(2)]
    for _ in range(12):
        history.append(history[-1] - 0.05 * design.T @ error(1 / (1 + np.exp(-design @ history[-1])), y) / len(y))
    found = review(gd.Dataset(X, y), np.round(history, 6), lr=0.05, loss=loss)
    assert (found.finding, found.loss) == (finding, "logistic")


def test_the_finding_and_its_words_need_numpy_alone():
    code = """
import sys
sys.modules |= dict.fromkeys(["pydantic", "pyarrow", "scipy", "matplotlib", "click", "chardet"])
from gd_regression.data.dataset import Dataset
from gd_regression.lab.mistakes.review import review
for sign in (1, -1):
    gradient = lambda p, x, y: [sign * (p[0] + p[1] * x - y) @ v / 3 for v in (x**0, x)]
    print(review(Dataset([1, 2, 4], [2, 3, 7]), gradient))
"""
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", check=True).stdout
    assert [each for each in output.splitlines() if "Finding" in each] == ["Finding: correct", "Finding: uphill"]
