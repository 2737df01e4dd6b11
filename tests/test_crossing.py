"""Features crossed at random: each combination gives a right result or a clear refusal.

Every `converged` is checked against a minimum found here, from the raw rows, with nothing from the package.
"""

import json
import os

import numpy as np
import pytest
from scipy.optimize import linprog, minimize
from sklearn.model_selection import train_test_split

import gd_regression as gd
from gd_regression.cli.main import main

COSTS = {
    "mse": lambda r: r**2,
    "half-mse": lambda r: r**2 / 2,
    "sse": lambda r: r**2,
    "mae": np.abs,
    "huber": lambda r: np.where(np.abs(r) < 1, r**2 / 2, np.abs(r) - 0.5),
    "log-cosh": lambda r: np.logaddexp(r, -r) - np.log(2),
    "quantile": lambda r: np.abs(r) / 2,
}
VERDICTS = {"converged", "slow", "oscillating", "stalled", "diverged", "stopped"}
SQUARED = ("mse", "half-mse", "sse")
REFUSALS = ("endpoints", "90%", "5 rows", "3 rows", "--scale whiten", "--early-stop", "cannot determine")
REFUSALS += ("separate",)
REFUSALS += ("cannot be used with --lasso", "cannot be used with --loss mae", "cannot be used with --loss quantile")


def combination(seed):
    random = np.random.default_rng(seed)

    def pick(*choices):
        return choices[random.integers(len(choices))]

    def part(family, usual):
        return pick(usual, pick(*(name for name, each in family.choices().items() if each.is_built_in())))

    command = pick("run", "run", "fit", "fit", "sweep", "animate")
    options = {
        "optimizer": part(gd.Optimizer, None),
        "schedule": part(gd.Schedule, None),
        "loss": part(gd.Loss, "mse"),
        "batch-size": pick(None, None, 1, 4, 1000),
        "scale": pick(None, "none", "standard", "whiten"),
        "degree": pick(1, 1, 2, 3),
        "ridge": pick(0, 0, 0, 0.05),
        "start": pick(None, None, "random", "endpoints"),
        "steps": pick(None, 1, 7, 300),
        "lr": None if command == "sweep" else pick(None, None, 0.01, 1e4, "90%", "zigzag"),
        "count": 24 if command == "sweep" else None,
    }
    source, intercept = pick("five-points", "ten-points", "outliers", "plane", "houses"), pick(True, True, False)
    if options["loss"] == "logistic" or seed % 10 == 3:
        options["loss"], source = "logistic", pick("exam", "exam", "two-classes", "ring")
    models = {
        "lasso": pick(0, 0.3, "auto"),
        "ridge": pick(options["ridge"], options["ridge"], "auto"),
        "degree": pick(options["degree"], options["degree"], "auto"),
        "penalty-units": pick(None, "data", "standard"),
        "folds": 2,
        "test-size": pick(None, 0.25),
        "test-rows": pick(None, "last"),
        "early-stop": pick(None, None, True),
    }
    if options["loss"] not in SQUARED and "auto" in (models["ridge"], models["lasso"]):  # a fit for every candidate
        models |= {"degree": 1} | ({"ridge": 0} if models["lasso"] else {})
    options |= models if pick(True, False, False) else {}
    return command, source, options | {"average-from": pick(None, None, None, 1, 5, 200)}, intercept


def columns_for(seed, source):
    """Flags that may bring in expressions and weights, and the same table with those worked out by hand."""
    points = gd.load(source).points
    first, *rest = points.columns
    x, y, weights, flags = (first.name, first.values), (points.target.name, points.y), np.ones(len(points)), []
    bend_x, bend_y, weigh = np.random.default_rng([seed, 1]).random(3) < [0.3, 0.2, 0.4]
    if weigh:
        weights, flags = 2 + np.sin(x[1]), [f"--weights=2 + sin({x[0]})"]
    x = (f"sqrt(9 + {x[0]})", np.sqrt(9 + x[1])) if bend_x else x
    y = (f"log(1 + {y[0]}^2)", np.log(1 + y[1] ** 2)) if bend_y and not points.target.levels else y
    others = {
        each.name: np.array(each.levels)[each.values.astype(int)] if each.levels else each.values for each in rest
    }
    return (
        [*flags, f"--y={y[0]}", *(f"--x={name}" for name in [x[0], *others])],
        dict([x, *others.items()]),
        y[1],
        weights,
    )


def least_loss(design, y, weights, loss, objective, penalised):
    """Exact for squared and absolute loss; otherwise the best that a general minimiser finds."""
    sizes = np.linalg.norm(design, axis=0)
    if loss in ("mae", "quantile") and not penalised:
        dual = linprog(-y, A_eq=(design / sizes).T, b_eq=0 * sizes, bounds=np.outer(weights, [-1, 1]))
        return -dual.fun / weights.sum() / (2 if loss == "quantile" else 1)
    squares = np.linalg.lstsq(weights[:, None] ** 0.5 * design / sizes, weights**0.5 * y)[0] / sizes
    if loss in SQUARED and not penalised:
        return objective(squares)
    return minimize(lambda shift: objective(squares + shift * np.linalg.norm(y) / sizes), 0 * sizes).fun


@pytest.mark.parametrize("seed", range(int(os.environ.get("CROSSINGS", 90))))
def test_a_right_result_or_a_clear_refusal(seed, tmp_path, monkeypatch, capsys):
    command, source, options, intercept = combination(seed)
    arguments = [
        command,
        source,
        "--json",
        *(f"--{key}={value}".removesuffix("=True") for key, value in options.items() if value is not None),
    ]
    flags, table, y, weights = columns_for(seed, source)
    arguments += flags
    arguments += [] if intercept else ["--no-intercept"]
    arguments += ["-o", "a.gif", "--frames=3", "--size=900x400"] if command == "animate" else ["--no-pictures"]
    monkeypatch.chdir(tmp_path)
    status = main(arguments)
    out, err = capsys.readouterr()

    if status == 2:
        assert err.startswith("Error: ")
        assert err.count("\n") == 1
        assert any(cause in err for cause in REFUSALS), arguments
        assert not out
        return
    result = json.loads(out, parse_constant=pytest.fail)
    assert status == (command == "fit" and result["runs"][0]["verdict"] == "diverged")

    options |= {key.replace("_", "-"): value for key, value in result.get("selection", {}).items()}
    data = gd.Dataset(table, y, degree=options["degree"], intercept=intercept)
    columns = dict(zip(data.features, data.x.T, strict=True))
    design = np.column_stack([np.ones(len(data))] * intercept + [columns[name] for name in result["data"]["features"]])
    for share in filter(None, [options.get("test-size"), options.get("early-stop") and 0.2]):
        split = {"test_size": share, "random_state": 0, "shuffle": options["test-rows"] != "last"}
        design, y, weights = train_test_split(design, y, weights, **split)[::2]
    spreads = np.average((design - intercept * np.average(design, 0, weights)) ** 2, 0, weights)[intercept:] ** 0.5
    sizes, lasso = spreads if options.get("penalty-units") == "standard" else 1.0, options.get("lasso", 0)

    def cost(errors):
        if options["loss"] == "logistic":
            return weights @ np.logaddexp(0, np.where(y > 0, -1, 1) * (errors + y)) / weights.sum()
        return weights @ COSTS[options["loss"]](errors) / (1 if options["loss"] == "sse" else weights.sum())

    def objective(params):
        b = params[intercept:] * sizes
        return cost(design @ params - y) + options["ridge"] * np.sum(b**2) + lasso * np.abs(b).sum()

    for run in result["runs"]:
        params = np.array([run["intercept"]] * intercept + list(run["coefficients"].values()))
        assert run["verdict"] in VERDICTS
        assert "nan" not in run["advice"].split()
        assert "–" not in run["advice"]
        assert run["loss"] == pytest.approx(objective(params), rel=1e-7), arguments
        if run["verdict"] == "converged":
            least = least_loss(design, y, weights, options["loss"], objective, options["ridge"] or lasso)
            assert run["loss"] - least <= 2e-6 * cost(
                y.mean() - y if options["loss"] == "logistic" else y - y.mean()
            ), arguments
