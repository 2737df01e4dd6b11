"""A learner's own step or gradient, probed."""

import numpy as np
import pytest
from mistakes.learners import points

import gd_regression as gd
from gd_regression.lab.mistakes.review import review

X, Y = points(0)
DATA = gd.Dataset(X, Y)


def plain(params, x, y, lr):
    w, b = params
    dw = sum((w * xi + b - yi) * xi for xi, yi in zip(x, y, strict=True)) / len(x)
    db = sum(w * xi + b - yi for xi, yi in zip(x, y, strict=True)) / len(x)
    return w - lr * dw, b - lr * db


def with_ones(theta, x, y):
    return 2 / len(y) * x.T @ (x @ theta - y)


def in_place(theta, x, y, lr):
    theta -= lr * with_ones(theta, x, y)


def upright(theta, x, y):
    return 2 / len(y) * x.T.dot(x.dot(theta.reshape(2, 1)) - y)


def one_by_one(params, x, y, lr):
    a, b = params
    a -= lr * np.mean(a + b * x - y)
    b -= lr * np.mean((a + b * x - y) * x)
    return [a, b]


def sizes(params, x, y):
    """From zero this looks like the wrong sign."""
    error = np.abs(params[0] + params[1] * x - y)
    return error.mean(), (error * x).mean()


def only_from_below(params, x, y):
    """Right for as long as the line is too low, as it is from zero."""
    error = np.minimum(params[0] + params[1] * x - y, 0)
    return error.mean(), (error * x).mean()


@pytest.mark.parametrize(
    ("function", "names"),
    [
        *((each, ["correct"]) for each in (plain, with_ones, in_place, upright)),
        (one_by_one, ["sequential-update"]),
        (sizes, ["unsigned-error"]),
        (only_from_below, []),
    ],
)
def test_functions(function, names):
    assert review(DATA, function, lr=0.001).found.names == names


def test_a_function_with_a_memory_is_started_only_once():
    velocity = np.zeros(2)

    def step(params, x, y, lr):
        error = params[0] + params[1] * x - y
        velocity[:] = 0.9 * velocity + 2 * np.array([error.mean(), (error * x).mean()])
        return params - lr * velocity

    assert review(DATA, step, optimizer="momentum").finding == "correct"


def test_an_exception_is_shown_at_its_own_line():
    def gradient(params, x, y):
        error = params[0] + params[1] * x - y
        return error.mean(), error.avg()

    with pytest.raises(gd.InputError) as refusal:
        review(DATA, gradient)
    assert f"AttributeError at line {gradient.__code__.co_firstlineno + 2} " in str(refusal.value)
    assert "`return error.mean(), error.avg()`" in str(refusal.value)


@pytest.mark.parametrize(
    ("function", "words"),
    [(lambda p, x, y: None, "returned None"), (lambda p, x, y: x, r"shape \(12,\)"), (lambda x: x, r"step\(params")],
)
def test_a_function_of_the_wrong_form_is_refused(function, words):
    with pytest.raises(gd.InputError, match=words):
        review(DATA, function)
