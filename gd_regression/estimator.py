"""Gradient descent as a scikit-learn regressor and classifier. Needs the `sklearn` extra."""

import warnings
from dataclasses import KW_ONLY, dataclass, field
from numbers import Integral, Real
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from gd_regression.data.dataset import Dataset
from gd_regression.lab.api import one_descent
from gd_regression.lab.runs import Run
from gd_regression.logistic import Logistic, sigmoid
from gd_regression.losses import Loss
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


@dataclass(eq=False, repr=False)
class _Descent(BaseEstimator):  # type: ignore[misc]
    """What both estimators share. Its fields are their parameters."""

    lr: float | str | None = None
    _: KW_ONLY
    optimizer: Any = None
    schedule: Any = None
    ridge: float | str = 0.0
    lasso: float | str = 0.0
    penalty_units: str | None = None
    folds: int | None = None
    early_stop: bool = False
    steps: int | None = None
    batch_size: int | None = None
    epochs: int | None = None
    shuffle: bool = True
    average_from: int | None = None
    start: Any = "zeros"
    scale: str = "auto"
    tolerance: float = 1e-6
    fit_intercept: bool = True
    random_state: int | np.random.RandomState | None = 0
    driver: str = "auto"

    def _validated(self, X: Any, y: Any, sample_weight: Any, **checks: Any) -> tuple[Array, Any, Array | None]:
        _refuse_masked(X=X, y=y, sample_weight=sample_weight)
        # Steps of a pipeline may number X's rows afresh, so only y's own labels in another order show a mix-up.
        for name, values in {"y": y, "sample_weight": sample_weight}.items():
            if hasattr(X, "iloc") and hasattr(values, "iloc") and X.index.isin(values.index).all():
                refuse_unaligned([("X", X), (name, values)])
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_min_samples=2, **checks)
        return X, y, None if sample_weight is None else _weights(sample_weight, len(y))

    def _descend(self, X: Array, y: Any, weights: Array | None, **options: Any) -> None:
        names = [f"x{place}" for place in range(X.shape[1])]
        options |= self.get_params(deep=False)
        data = _Lenient(X, y, weights=weights, intercept=options.pop("fit_intercept"), names=names)
        state = options.pop("random_state")
        options["seed"] = state if isinstance(state, Integral) else check_random_state(state).randint(2**31 - 1)
        (run,) = one_descent(data, options)
        # Under a loss that is not squared, the exact minimum costs more than a descent that saw itself arrive.
        separation = run.problem.separation
        deferred = run.self_checked and not (run.problem.loss.quadratic or separation)
        if not deferred and run.verdict == "diverged":
            raise DivergenceError(f"The descent diverged. {run.advice}")
        if not deferred and run.verdict not in ("converged", "stopped"):
            why = f"{separation}, so the loss has no minimum. Give a ridge." if separation else run.advice
            warnings.warn(f"The descent has not arrived ({run.verdict}). {why}", ConvergenceWarning, stacklevel=3)

        self.path_ = np.zeros((len(run.path), 1 + len(names)))
        self.path_[:, [0, *(1 + names.index(name) for name in run.features)]] = run.path
        self.ridge_, self.lasso_ = run.problem.penalty.ridge, run.problem.penalty.lasso
        self.n_iter_, self.recorded_ = run.stopped_at or run.steps, run.recorded
        self._record = _Record(run)
        if not deferred:
            self._record.judge()

    @property
    def verdict_(self) -> str:
        return self._record.judge().verdict

    @property
    def loss_curve_(self) -> Array:
        return self._record.judge().losses

    @property
    def gaps_(self) -> Array:
        return self._record.judge().gaps

    def _line_at(self, X: Any) -> Array:
        check_is_fitted(self)
        _refuse_masked(X=X)
        line: Array = validate_data(self, X, dtype=np.float64, reset=False) @ self.coef_.ravel() + self.intercept_
        return line


@dataclass(eq=False, repr=False)
class GDRegressor(RegressorMixin, _Descent):  # type: ignore[misc]
    """Linear regression by gradient descent. The parameters are those of `descend`.

    With no `lr`, `optimizer`, `schedule` or `batch_size`, the descent tunes itself and stops on the gradient.
    After `fit`: `coef_` (0 for a column that was left out), `intercept_`, `n_iter_`, `verdict_`, the `ridge_` and
    `lasso_` that were used, and the history in `recorded_`, `path_`, `loss_curve_` and `gaps_`.
    """

    loss: Any = field(default="mse", kw_only=True)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        if isinstance(Loss.parse(self.loss), Logistic):
            raise InputError("GDRegressor fits numbers. For logistic loss, use GDClassifier.")
        self._descend(*self._validated(X, y, sample_weight, y_numeric=True))
        self.intercept_, self.coef_ = float(self.path_[-1, 0]), self.path_[-1, 1:].copy()
        return self

    def predict(self, X: Any) -> Array:
        return self._line_at(X)


class GDClassifier(ClassifierMixin, _Descent):  # type: ignore[misc]
    """Logistic regression for two classes, by descent, with no penalty unless one is given.

    It has the parameters and the attributes of `GDRegressor`, except `loss`. The event is `classes_[1]`, and `coef_`
    and `intercept_` have the shapes that they have in `LogisticRegression`.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y, weights = self._validated(X, y, sample_weight)
        pair = np.unique(y[[0, np.argmax(y != y[0])]])
        self.classes_ = pair if np.isin(y, pair).all() else np.unique(y)  # which takes as long as a step
        check_classification_targets(self.classes_)
        if len(self.classes_) != 2:
            count = len(self.classes_)
            raise InputError(f"Only binary classification is supported, and y has {count} class{'es' * (count > 1)}.")
        self._descend(X, y == self.classes_[1], weights, loss=Logistic())
        self.intercept_, self.coef_ = self.path_[-1, :1].copy(), self.path_[-1:, 1:].copy()
        return self

    def decision_function(self, X: Any) -> Array:
        """The log-odds of `classes_[1]`."""
        return self._line_at(X)

    def predict_proba(self, X: Any) -> Array:
        return sigmoid(np.outer(self._line_at(X), [-1, 1]))

    def predict_log_proba(self, X: Any) -> Array:
        return -np.logaddexp(0, np.outer(self._line_at(X), [1, -1]))

    def predict(self, X: Any) -> Any:
        is_event = self._line_at(X) > 0
        return self.classes_[is_event.astype(np.intp)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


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
