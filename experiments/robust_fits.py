"""Does the descent that `fit` tunes arrive under robust losses?

The problems have heavy tails, overlapping columns, ties, weights, penalties, and units of y from 1e-3 to 1e5.
"""

import sys
from collections import Counter
from typing import Any

import numpy as np

import gd_regression as gd
from gd_regression.lab.api import one_descent

LOSSES = ("mae", "quantile:q=0.9", "huber", "log-cosh")


def case(seed: int) -> tuple[gd.Dataset, dict[str, Any]]:
    random = np.random.default_rng(seed)

    def pick(*choices: Any) -> Any:
        return choices[random.integers(len(choices))]

    rows, width = pick(15, 40, 200, 1000), pick(1, 2, 5, 10)
    x = random.normal(size=(rows, width)) + pick(0, 1, 5) * random.normal(size=(rows, 1)) + pick(0, 0, 20)
    y = x @ random.normal(size=width) + random.standard_t(pick(1, 2, 5), rows)
    x, y = pick((x, y), (x, y), (x.round(), y.round()))
    data = gd.Dataset(
        x * 10 ** random.uniform(-2, 2, width),
        y * 10.0 ** random.integers(-3, 6),
        weights=pick(None, None, random.uniform(0.1, 5, rows)),
    )
    return data, {"loss": pick(*LOSSES), **pick({}, {}, {}, {"ridge": 0.01}, {"lasso": 0.01})}


def main(problems: int = 500, first: int = 0) -> Counter[str]:
    verdicts: Counter[str] = Counter()
    for seed in range(first, first + problems):
        data, options = case(seed)
        (run,) = one_descent(data, options)
        verdicts[run.verdict] += 1
        if run.verdict != "converged":
            print(f"seed {seed}: {run.verdict} at a gap of {run.gap:.2g} after {run.steps} steps, with {options}")
    print(dict(verdicts))
    return verdicts


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
