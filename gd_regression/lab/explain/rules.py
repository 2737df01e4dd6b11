"""The built-in parts as they are written on paper. A part that is not listed here is explained by its numbers alone."""

from typing import NamedTuple

from gd_regression.logistic import Logistic
from gd_regression.losses import MAE, Huber, LogCosh, Quantile
from gd_regression.optimizers import (
    Adadelta,
    Adagrad,
    Adam,
    Adamax,
    AdamW,
    AMSGrad,
    Lion,
    Momentum,
    NAdam,
    Nesterov,
    RAdam,
    RMSprop,
)


class Rule(NamedTuple):
    """An optimizer's lines, in the order they are worked: g is the gradient, p the parameter, and t counts from 1."""

    state: tuple[str, ...]
    """The name of each thing it remembers."""
    lines: dict[str, str]


PULLS: dict[type, str] = {
    MAE: "sign(r)",
    Huber: "min(max(r, −delta), delta)",
    LogCosh: "tanh(r)",
    Quantile: "1 − q if r > 0, −q if r < 0",
}

BENDS: dict[type, str] = {
    Huber: "1 if abs(r) ≤ delta, else 0",
    LogCosh: "1 − tanh(r)²",
    Logistic: "prediction·(1 − prediction)",
}

_VELOCITY = {"velocity": "beta·velocity + g"}
_MEAN = {"mean": "beta1·mean + (1 − beta1)·g"}
_MOMENTS = _MEAN | {"square": "beta2·square + (1 − beta2)·g²"}
_ADAM = "mean/(1 − beta1^t) / (√(square/(1 − beta2^t)) + eps)"

RULES: dict[type, Rule] = {
    Momentum: Rule(("velocity",), _VELOCITY | {"direction": "velocity"}),
    Nesterov: Rule(("velocity",), _VELOCITY | {"direction": "g + beta·velocity"}),
    Adagrad: Rule(("total",), {"total": "total + g²", "direction": "g / (√(total) + eps)"}),
    RMSprop: Rule(("square",), {"square": "alpha·square + (1 − alpha)·g²", "direction": "g / (√(square) + eps)"}),
    Adadelta: Rule(
        ("square", "moved"),
        {
            "square": "rho·square + (1 − rho)·g²",
            "direction": "g·√(moved + eps) / √(square + eps)",
            "moved": "rho·moved + (1 − rho)·direction²",
        },
    ),
    Adam: Rule(("mean", "square"), _MOMENTS | {"direction": _ADAM}),
    AdamW: Rule(("mean", "square"), _MOMENTS | {"direction": f"{_ADAM} + weight_decay·p"}),
    AMSGrad: Rule(
        ("mean", "square", "peak"),
        _MOMENTS | {"peak": "max(peak, square)", "direction": _ADAM.replace("square", "peak")},
    ),
    Adamax: Rule(
        ("mean", "size"),
        _MEAN | {"size": "max(beta2·size, abs(g) + eps)", "direction": "mean/(1 − beta1^t) / size"},
    ),
    NAdam: Rule(
        ("mean", "square", "product"),
        _MOMENTS
        | {
            "now": "beta1·(1 − 0.96^(t·momentum_decay)/2)",
            "next": "beta1·(1 − 0.96^((t + 1)·momentum_decay)/2)",
            "product": "product·now",
            "ahead": "(1 − now)·g/(1 − product) + next·mean/(1 − product·next)",
            "direction": "ahead / (√(square/(1 − beta2^t)) + eps)",
        },
    ),
    RAdam: Rule(
        ("mean", "square"),
        _MOMENTS
        | {
            "most": "2/(1 − beta2) − 1",
            "seen": "most − 2·t·beta2^t/(1 − beta2^t)",
            "trust": "√((seen − 4)·(seen − 2)·most / ((most − 4)·(most − 2)·seen))",
            "gain": "trust·√(1 − beta2^t)/(√(square) + eps) if seen > 5, else 1",
            "direction": "gain·mean/(1 − beta1^t)",
        },
    ),
    Lion: Rule(
        ("mean",),
        {
            "direction": "sign(beta1·mean + (1 − beta1)·g) + weight_decay·p",
            "mean": "beta2·mean + (1 − beta2)·g",
        },
    ),
}
