"""How many digits of NIST's certified regressions does each solver get right?

    python experiments/benchmarks/digits.py FOLDER

FOLDER holds a NAME.csv for each set (a header, then y and the predictors) and certified.json, which maps each NAME to
its "degree", "intercept", "coefficients" and "standard_errors". The certified values have 15 digits.
"""

import argparse
import json
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LinearRegression
from statsmodels.api import OLS

import gd_regression as gd

Array = NDArray[np.float64]
CERTIFIED_DIGITS = 15

PEERS: dict[str, Callable[[Array, Array, bool], Any]] = {
    "numpy lstsq": lambda x, y, intercept: np.linalg.lstsq(with_ones(x, intercept), y)[0],
    "scikit-learn": lambda x, y, intercept: params_of(LinearRegression(fit_intercept=intercept).fit(x, y)),
    "statsmodels": lambda x, y, intercept: OLS(y, with_ones(x, intercept)).fit().params,
    "statsmodels QR": lambda x, y, intercept: OLS(y, with_ones(x, intercept)).fit(method="qr").params,
}


def with_ones(x: Array, intercept: bool) -> Array:
    return np.column_stack([np.ones(len(x)), x]) if intercept else x


def params_of(model: Any) -> Array:
    return np.array([model.intercept_] * model.fit_intercept + list(model.coef_))


def digits(found: Array, certified: list[str]) -> float:
    """Correct digits of the worst value: −log10 of its relative error, or of its size where the truth is 0."""
    truth = np.array(certified, dtype=float)
    error = np.max(np.abs(found - truth) / np.where(truth == 0, 1, np.abs(truth)))
    return max(0.0, float(-np.log10(max(error, 10.0**-CERTIFIED_DIGITS))))


def measure(table: Path, facts: dict[str, Any]) -> list[float]:
    """Digits of our coefficients, of each peer's, and of our standard errors."""
    rows = np.loadtxt(table, delimiter=",", skiprows=1)
    data = gd.Dataset(rows[:, 1:], rows[:, 0], degree=facts["degree"], intercept=facts["intercept"])
    best = gd.least_squares(data)
    with warnings.catch_warnings(action="ignore"):
        fits = [best.raw, *(peer(data.x, data.y, facts["intercept"]) for peer in PEERS.values())]
    errors = best.standard_errors[-len(best.raw) :]
    return [*(digits(fit, facts["coefficients"]) for fit in fits), digits(errors, facts["standard_errors"])]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    certified = json.loads((folder / "certified.json").read_text(encoding="utf-8"))
    results = {name: measure(folder / f"{name}.csv", facts) for name, facts in certified.items()}
    results["**Worst**"] = np.min(list(results.values()), axis=0).tolist()
    header = ["Set", "gd-regression", *PEERS, "gd-regression's standard errors"]
    lines = [[name, *(f"{value:.1f}" for value in values)] for name, values in results.items()]
    for cells in [header, ["---", *["--:"] * (len(header) - 1)], *lines]:
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
