"""Logistic loss through the commands."""

import json
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, log_loss
from sklearn.model_selection import KFold, cross_val_score, train_test_split

import gd_regression as gd

RANDOM = np.random.default_rng(4)
DOSE, TOWN = RANDOM.uniform(1, 9, 90).round(1), RANDOM.choice(["Leeds", "York"], 90)
X = np.column_stack([np.log(DOSE), TOWN == "York"])
Y = (X @ [2, 1] + RANDOM.logistic(size=90) > 3.5).astype(int)
FIT = ("fit", "t.csv", "--y", "cured", "--x", "log(dose)", "--x", "town", "--loss", "logistic")


@pytest.fixture
def table(write):
    def table(other="no", event="yes"):
        rows = (f"{dose},{town},{event if y else other}\n" for dose, town, y in zip(DOSE, TOWN, Y, strict=True))
        return write("t.csv", "dose,town,cured\n" + "".join(rows) + "3,York,\n")

    return table


def params(record):
    return [record["intercept"], *record["coefficients"].values()]


def test_fit_gives_the_statistics_and_scores_of_the_peers(cli, table):
    table()
    found = cli(*FIT, "--test-size", 0.3, "--at", "4,York", "--json").json
    x, x_test, y, y_test = train_test_split(X, Y, test_size=0.3, random_state=0)
    theirs = sm.Logit(y, sm.add_constant(x)).fit(disp=0)
    assert_allclose(params(found["minimum"]), theirs.params, rtol=1e-9)
    assert_allclose(params(found["minimum"]["standard_errors"]), theirs.bse, rtol=1e-8)
    assert_allclose(params(found["minimum"]["odds_ratios"]), np.exp(theirs.params), rtol=1e-9)
    chances, test = theirs.predict(sm.add_constant(x_test)), found["scores"]["test"]
    assert test["log_loss"] == pytest.approx(log_loss(y_test, chances))
    assert test["confusion"] == confusion_matrix(y_test, chances > 0.5).tolist()
    assert test["accuracy"] == np.mean(y_test == (chances > 0.5))
    assert found["at"][0]["prediction"] == pytest.approx(expit(theirs.params @ [1, np.log(4), 1]))
    assert (found["at"][0]["class"], found["data"]["event"], found["closed_form"]) == ("yes", "yes", None)
    assert found["runs"][0]["verdict"] == "converged"
    words = cli(*FIT, "--test-size", 0.3).words
    assert all(each in words for each in ("yes is the event", "odds ratio", "held out, cured = yes", "log-loss"))
    ratios = (f"{value:.4g}" for value in np.exp([theirs.params[2], *theirs.conf_int()[2]]))
    assert " ".join(["town=York", *ratios]) in words


@pytest.mark.parametrize(
    ("written", "names"),
    [(("0", "1"), "0 1"), (("FALSE", "TRUE"), "false true"), (("2", "1"), "2 1"), (("=no", "ok"), "'=no ok")],
)
def test_a_saved_model_predicts_the_probability_and_the_class(cli, table, write, written, names):
    table(*written)
    a, b, york = params(cli(*FIT, "--save", "m.json", "--json").json["minimum"])
    assert json.loads(Path("m.json").read_text())["format"] == 2
    write("new.csv", "town,dose\nLeeds,1\nYork,\nYork,1e300\n")
    for _ in range(2):  # the second replaces the first
        assert cli("predict", "m.json", "new.csv", "-o", "out.csv").status == 0
    header, low, gap, high = (line.split(",")[2:] for line in Path("out.csv").read_text().splitlines())
    other, event = names.split()
    assert (header, gap, high) == ([f"probability_{event}", "predicted_cured"], ["", ""], ["1", event])
    assert (float(low[0]), low[1]) == (pytest.approx(expit(a)), other)
    assert b > york > 0


def test_a_model_that_has_lost_its_classes_is_refused(cli, table, write, refused):
    table()
    cli(*FIT, "--save", "m.json")
    record = json.loads(Path("m.json").read_text())
    for damage in ({"classes": None}, {"classes": ["no"]}, {"loss": "mse"}):
        assert "damaged" in refused("predict", write("m.json", json.dumps(record | damage)), "t.csv")


@pytest.mark.parametrize("labels", [("no", "yes"), ("yes", "zero"), (False, True), (2, 1)])
def test_a_result_replays_from_a_file_and_from_memory(cli, table, labels):
    for source in (table(*labels), {"dose": DOSE, "cured": [labels[y] for y in Y]}):
        first = gd.fit(source, x="dose", y="cured", loss="logistic", out="first", pictures=False).to_dict()
        again = cli("fit", "first", "--json").json
        assert (again["minimum"], again["data"]) == (first["minimum"], first["data"])


def test_cross_validation_scores_a_ridge_as_scikit_learn_does():
    result = gd.fit(gd.Dataset(X, Y), loss="logistic", ridge="auto", penalty_units="data")
    curve, folds = result.selection.curves["ridge"], KFold(5, shuffle=True, random_state=0)
    peer = LogisticRegression(alpha=2 * 72 * result.problem.penalty.ridge, solver="newton-cholesky", tol=1e-12)
    assert 0 < curve.choice < len(curve.means) - 1
    assert curve.means.min() == pytest.approx(-cross_val_score(peer, X, Y, cv=folds, scoring="neg_log_loss").mean())
    assert np.isnan(result.answer.standard_errors).all()


def test_the_degree_of_a_ring_is_found_and_then_has_no_tests():
    result = gd.fit("ring", degree="auto", folds=3)
    assert result.data.shape["degree"] == 2
    assert result.to_dict()["minimum"]["standard_errors"]["intercept"] is None


def test_classes_that_separate(cli, write, refused):
    write("s.csv", "x,rare,y\n" + "".join(f"{x},{'ab'[x > 16]},{int(x > 16 or x % 3 == 0)}\n" for x in range(20)))
    options = ("s.csv", "--y", "y", "--loss", "logistic")
    for command in ("fit", "sweep"):
        assert "separate by rare=b, in part, with a boundary that sets 3 rows apart" in refused(command, *options)
    assert "--ridge" in refused("fit", *options, "--degree", "auto")
    assert "size panel" in refused("run", *options, "--lr", 0.1, "--panels", "gap", pictures=True)
    found = cli("run", *options, "--lr", 0.01, "--steps", 9, "--json").json
    assert (found["minimum"], found["runs"][0]["gap"], found["separation"]["rows_apart"]) == (None, None, 3)
    assert cli("fit", *options, "--early-stop", "--steps", 50, "--json").json["runs"][0]["verdict"] == "stopped"
    assert cli("fit", *options, "--lasso", 0.01, "--json").json["runs"][0]["verdict"] == "converged"


def test_a_method_that_is_thrown_off_classes_that_separate_has_diverged():
    data = gd.Dataset([1, 2, 3, 3, 5, 6], [0, 0, 0, 1, 1, 1])
    calm, wild = gd.descend(data, [0.5, 4], loss="logistic", optimizer="newton", steps=30)
    assert (calm.verdict, wild.verdict) == ("slow", "diverged")
    assert "blew up" in wild.advice


def test_other_losses_point_to_this_one(cli, table, refused):
    assert "--loss logistic" in refused("fit", table(), "--y", "cured")
    assert "--loss logistic" in cli("fit", table(0, 1), "--y", "cured").err
    assert "logistic" not in cli("fit", "t.csv", "--y", "dose").err + cli(*FIT).err


def test_what_makes_no_sense_is_refused_by_name(write, refused):
    assert "endpoints" in refused("run", "exam", "--start", "endpoints")
    config = 'data = "two-classes"\n[[runs]]\nloss = "mse"\n[[runs]]\nloss = "logistic"\n'
    assert "log-odds" in refused("run", write("both.toml", config))


def test_explain_works_the_sigmoid(cli):
    arguments = ("run", "exam", "--lr", 0.1, "--steps", 1, "--start", "-1,0.5", "--explain", 1)
    (update,), data = cli(*arguments, "--json").json["explanations"][0]["updates"], gd.load("exam")
    chances = expit(-1 + 0.5 * data.x[:, 0])
    assert_allclose(update["predictions"], chances[:5])
    assert_allclose(update["gradient"], [np.mean(chances - data.y), np.mean((chances - data.y) * data.x[:, 0])])
    assert "1/(1 + e^−score), the probability that passed = yes" in cli(*arguments).words


def test_explain_keeps_to_the_arithmetic_at_huge_scores_and_with_a_stride():
    data = gd.load("exam")
    (far,) = gd.descend(data, 1, loss="logistic", start=[-1000, 1000], steps=1)
    assert "e-131" not in str(gd.explain(far))
    (run,) = gd.descend(data, 1, loss="logistic", optimizer="newton:stride=4", steps=1)
    design = np.column_stack([np.ones(40), data.x])
    hessian = design[::4].T @ design[::4] / 4 / 10
    assert_allclose(run.path[1], np.linalg.solve(hessian, design.T @ (data.y - 0.5) / 40))
    assert f"1/10·{10 * hessian[1, 1]:.6g} = {hessian[1, 1]:.6g}" in str(gd.explain(run))


ERRORS = {
    "correct": lambda s, y: expit(s) - y,
    "no-sigmoid": lambda s, y: s - y,
    "flipped-sigmoid": lambda s, y: expit(-s) - y,
    "rounded-prediction": lambda s, y: (expit(s) >= 0.5) - y,
    "extra-sigmoid-slope": lambda s, y: (expit(s) - y) * expit(s) * expit(-s),
    "sum-not-mean": lambda s, y: (expit(s) - y) * len(y),
    "uphill": lambda s, y: y - expit(s),
    "broadcast": lambda s, y: expit(s) - y.mean(),
}


@pytest.mark.parametrize("finding", ERRORS)
def test_diagnose_names_the_mistakes_of_a_logistic_loop(finding):
    design, path = np.column_stack([np.ones(90), DOSE]), [np.array([0.1, -0.2])]
    for _ in range(12):
        path.append(path[-1] - 0.02 * ERRORS[finding](design @ path[-1], Y) @ design / 90)
    data = gd.Dataset(DOSE, np.where(Y, "yes", "no"))
    assert gd.diagnose(data, np.array(path), lr=0.02, loss="logistic").to_dict()["diagnosis"]["finding"] == finding
    if finding in ("correct", "sum-not-mean"):  # with a y of 0 and 1, the loss need not be named
        found = gd.diagnose(gd.Dataset(DOSE, Y), np.array(path), lr=0.02).to_dict()["diagnosis"]
        assert (found["finding"], found["loss"]) == (finding, "logistic")


def test_diagnose_takes_a_function():
    def step(params, x, y, lr):
        errors = 1 / (1 + np.exp(-(params[0] + params[1] * x))) - y
        return params - lr * np.array([errors.mean(), (errors * x).mean()])

    assert gd.diagnose(gd.load("exam"), step, loss="logistic").to_dict()["diagnosis"]["finding"] == "correct"


@pytest.mark.parametrize(
    ("options", "words"),
    [({"ridge": "auto"}, "one class alone"), ({"ridge": 0.1, "early_stop": True}, "without --early-stop")],
)
def test_a_class_that_is_lost_to_a_split_is_blamed_on_that_split(options, words):
    data = gd.Dataset(np.arange(30.0) % 7, np.arange(30) == 26, test_size=0.1, test_rows="last")
    with pytest.raises(gd.InputError, match=words):
        gd.fit(data, loss="logistic", **options)


def test_a_sweep_does_not_say_that_runs_which_diverge_keep_jumping():
    said = " ".join(str(gd.sweep("exam", optimizer="newton", steps=30)).split())
    assert "diverged" in said
    assert "above the limit none can settle" in said
