"""Gradient descent as a scikit-learn regressor. Needs the `sklearn` extra."""

import warnings
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from gd_regression.data.dataset import Dataset
from gd_regression.lab.api import one_descent
from gd_regression.lab.runs import Run
from gd_regression.support.arrays import Array
from gd_regression.support.errors import InputError
from gd_regression.tables.formats.frames import refuse_unaligned


class DivergenceError(ValueError):
    """The descent diverged, so there is no fit."""


class _Lenient(Dataset):
    """scikit-learn expects a fit from wide or constant data too, so columns that add nothing are simply left out."""

    def _undetermined(self, reason: str) -> None:
        if not self.recipe.intercept and not self.factor[:, :-1].any():  # then there is nothing at all to train
            super()._undetermined(reason)


class _Judgement(NamedTuple):
    verdict: str
    losses: Array
    gaps: Array


class _Record:
    """A run until it is judged, and from then on only the judgement. A run holds its rows, so it is never pickled."""

    def __init__(self, held: Run | _Judgement) -> None:
        self.held = held

    def judge(self) -> _Judgement:
        self.held = _Judgement(self.held.verdict, self.held.losses, self.held.gaps)
        return self.held

    def __reduce__(self) -> tuple[type, tuple[_Judgement]]:
        return _Record, (self.judge(),)


class GDRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Linear regression by gradient descent. The parameters are those of `descend`.

    With no `lr`, `optimizer`, `schedule` or `batch_size`, the descent tunes itself and stops on the gradient.
    After `fit`: `coef_` (0 for a column that was left out), `intercept_`, `n_iter_`, `verdict_`, the `ridge_` and
    `lasso_` that were used, and the history in `recorded_`, `path_`, `loss_curve_` and `gaps_`.
    """

    def __init__(
        self,
        lr: float | str | None = None,
        *,
        optimizer: Any = None,
        schedule: Any = None,
        loss: Any = "mse",
        ridge: float | str = 0.0,
        lasso: float | str = 0.0,
        penalty_units: str | None = None,
        folds: int | None = None,
        early_stop: bool = False,
        steps: int | None = None,
        batch_size: int | None = None,
        epochs: int | None = None,
        shuffle: bool = True,
        average_from: int | None = None,
        start: Any = "zeros",
        scale: str = "auto",
        tolerance: float = 1e-6,
        fit_intercept: bool = True,
        random_state: int | np.random.RandomState | None = 0,
        driver: str = "auto",
    ) -> None:
        self.lr = lr
        self.optimizer = optimizer
        self.schedule = schedule
        self.loss = loss
        self.ridge = ridge
        self.lasso = lasso
        self.penalty_units = penalty_units
        self.folds = folds
        self.early_stop = early_stop
        self.steps = steps
        self.batch_size = batch_size
        self.epochs = epochs
        self.shuffle = shuffle
        self.average_from = average_from
        self.start = start
        self.scale = scale
        self.tolerance = tolerance
        self.fit_intercept = fit_intercept
        self.random_state = random_state
        self.driver = driver

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        _refuse_masked(X=X, y=y, sample_weight=sample_weight)
        # Steps of a pipeline may number X's rows afresh, so only y's own labels in another order show a mix-up.
        for name, values in {"y": y, "sample_weight": sample_weight}.items():
            if hasattr(X, "iloc") and hasattr(values, "iloc") and X.index.isin(values.index).all():
                refuse_unaligned([("X", X), (name, values)])
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True, ensure_min_samples=2)
        names = [f"x{place}" for place in range(X.shape[1])]
        options = self.get_params(deep=False)
        weights = None if sample_weight is None else _weights(sample_weight, len(y))
        data = _Lenient(X, y, weights=weights, intercept=options.pop("fit_intercept"), names=names)
        state = options.pop("random_state")
        options["seed"] = state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1)
        (run,) = one_descent(data, options)
        # Under a loss that is not squared, the exact minimum costs more than a descent that saw itself arrive.
        deferred = run.self_checked and not run.problem.loss.quadratic
        if not deferred and run.verdict == "diverged":
            raise DivergenceError(f"The descent diverged. {run.advice}")
        if not deferred and run.verdict not in ("converged", "stopped"):
            warnings.warn(
                f"The descent has not arrived ({run.verdict}). {run.advice}", ConvergenceWarning, stacklevel=2
            )

        self.path_ = np.zeros((len(run.path), 1 + len(names)))
        self.path_[:, [0, *(1 + names.index(name) for name in run.features)]] = run.path
        self.intercept_, self.coef_ = float(self.path_[-1, 0]), self.path_[-1, 1:].copy()
        self.ridge_, self.lasso_ = run.problem.penalty.ridge, run.problem.penalty.lasso
        self.n_iter_, self.recorded_ = run.stopped_at or run.steps, run.recorded
        self._record = _Record(run)
        if not deferred:
            self._record.judge()
        return self

    @property
    def verdict_(self) -> str:
        return self._record.judge().verdict

    @property
    def loss_curve_(self) -> Array:
        return self._record.judge().losses

    @property
    def gaps_(self) -> Array:
        return self._record.judge().gaps

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        _refuse_masked(X=X)
        predictions: Array = validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_ + self.intercept_
        return predictions


def _weights(given: Any, rows: int) -> Array:
    """As elsewhere in scikit-learn, one number serves every row and NaN is refused."""
    weights: Array = check_array(
        np.full(rows, given) if isinstance(given, Real) else given, ensure_2d=False, input_name="sample_weight"
    )
    return weights


def _refuse_masked(**arrays: Any) -> None:
    """scikit-learn refuses NaN, but drops a mask and uses whatever lay under it."""
    for name, values in arrays.items():
        if isinstance(values, np.ma.MaskedArray) and values.mask.any():
            raise InputError(f"{name} has masked values, which are missing ones. Fill them, or leave those rows out.")
