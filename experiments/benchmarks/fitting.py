"""Contenders that go all the way to the answer, from bare arrays."""

from typing import Any

import numpy as np

from benchmarks.measure import Work
from benchmarks.training import Task


def to_the_answer(task: Task) -> Work:
    import gd_regression as gd

    x, y = task.data()
    return lambda: gd.fit(gd.Dataset(x, y)).runs[0].model.params


def lasso_auto(task: Task) -> Work:
    import gd_regression as gd

    x, y = task.data()
    return lambda: gd.fit(gd.Dataset(x, y), lasso="auto").answer.params


def closed_form(task: Task) -> Work:
    import gd_regression as gd

    x, y = task.data()
    return lambda: gd.least_squares(gd.Dataset(x, y)).params


def weighted(task: Task) -> Work:
    import gd_regression as gd

    (x, y), weights = task.data(), task.weights()

    def work() -> Any:
        fit = gd.least_squares(gd.Dataset(x, y, weights=weights))
        return [fit.params, fit.standard_errors]

    return work


def estimator(task: Task, name: str, **settings: Any) -> Work:
    """One of ours, or of scikit-learn's."""
    if name.startswith("GD"):
        from gd_regression import estimator as models
    else:
        from sklearn import linear_model as models  # type: ignore[no-redef]
    from sklearn.base import is_classifier

    model = getattr(models, name)(**settings)
    x, y = task.classes() if is_classifier(model) else task.data()
    return lambda: np.append(model.fit(x, y).intercept_, model.coef_)


def lstsq(task: Task) -> Work:
    x, y = task.data()
    return lambda: np.linalg.lstsq(np.column_stack([np.ones(len(y)), x]), y)[0]


def quant_reg(task: Task) -> Work:
    from statsmodels.api import QuantReg, add_constant

    x, y = task.data()
    return lambda: QuantReg(y, add_constant(x)).fit().params


def wls(task: Task) -> Work:
    from statsmodels.api import WLS, add_constant

    (x, y), weights = task.data(), task.weights()

    def work() -> Any:
        fit = WLS(y, add_constant(x), weights).fit()
        return [fit.params, fit.bse]

    return work
